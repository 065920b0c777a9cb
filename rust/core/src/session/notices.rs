//! Small facts that the host posts under a name, and that every peer gets, however late it joins.

use std::collections::BTreeMap;

use super::Session;
use crate::wire::{DropReason, Message};

/// The most notices at a time.
const MAX_NOTICES: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct Notices {
    posted: BTreeMap<String, u64>,
    /// Counts changes.
    edition: u64,
}

impl Notices {
    pub fn set(&mut self, name: &str, value: Option<u64>) -> Result<(), DropReason> {
        match value {
            None => _ = self.posted.remove(name),
            Some(_) if self.posted.len() >= MAX_NOTICES => return Err(DropReason::Flood),
            Some(value) => _ = self.posted.insert(name.to_owned(), value),
        }
        self.edition += 1;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.posted.clear();
        self.edition += 1;
    }

    /// For a peer that joins. A name comes after all that begin with it, and so can head them.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let notices = self.posted.iter().rev();
        notices.map(|(name, value)| Message::Notice { name: name.clone(), value: Some(*value) })
    }
}

impl Session {
    /// On the host: posts a notice, or with no value takes it down.
    pub fn post(&mut self, name: &str, value: Option<u64>) {
        if self.is_host() && self.notices.set(name, value).is_ok() {
            self.broadcast(&Message::Notice { name: name.to_owned(), value });
        }
    }

    /// The notices whose names begin with `prefix`, by the rest of their names.
    pub fn notices<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, u64)> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        let notices = self.notices.posted.range::<str, _>(from);
        notices.map_while(move |(name, value)| Some((name.strip_prefix(prefix)?, *value)))
    }

    /// A number that changes whenever the notices do.
    pub fn notice_edition(&self) -> u64 {
        self.notices.edition
    }
}
