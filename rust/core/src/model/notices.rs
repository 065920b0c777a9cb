//! Small facts that the host posts under a name, and that every peer gets, however late it joins.

use std::collections::BTreeMap;

use super::DropReason;

/// The most notices at a time.
const MAX_NOTICES: usize = 1 << 16;

/// One peer's copy of them.
#[derive(Debug, Default)]
pub struct Notices {
    posted: BTreeMap<String, u64>,
    edition: u64,
}

impl Notices {
    /// Posts a notice, or with no value takes it down.
    pub fn set(&mut self, name: &str, value: Option<u64>) -> Result<(), DropReason> {
        match value {
            None => _ = self.posted.remove(name),
            Some(_) if self.posted.len() >= MAX_NOTICES => return Err(DropReason::Flood),
            Some(value) => _ = self.posted.insert(name.to_owned(), value),
        }
        self.edition += 1;
        Ok(())
    }

    /// Takes all down, and posts those of `other`.
    pub fn replace(&mut self, other: Notices) {
        self.posted = other.posted;
        self.edition += 1;
    }

    /// Those whose names begin with `prefix`, in order, by the rest of their names.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, u64)> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        let notices = self.posted.range::<str, _>(from);
        notices.map_while(move |(name, value)| Some((name.strip_prefix(prefix)?, *value)))
    }

    /// A number that changes whenever the notices do.
    pub fn edition(&self) -> u64 {
        self.edition
    }
}
