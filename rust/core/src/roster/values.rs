//! The reliable values in the ledger, and their way to and from the vehicles that list them.

use std::collections::BTreeMap;

use super::{Change, Host, Register};
use crate::model::{
    DropReason, Event, Flaw, Handle, LocalTime, PeerId, Problem, PropertyName, VehicleId, Verdict,
    Violation, check_variant,
};
use crate::wire::{MAX_RELIABLE_VALUES, Message};

/// The most values that an entry keeps. A vehicle may list others as time goes on.
const MAX_KEPT: usize = 4 * MAX_RELIABLE_VALUES;
/// After this many seconds, a value that its vehicle does not list is reported. A game may set its
/// lists up a moment apart on each peer.
const STRAY_PATIENCE: f64 = 2.0;

/// A reliable property in a vehicle's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Its name on every peer.
    pub name: PropertyName,
    /// The engine's id of the node that it is on, if this peer has that.
    pub node: Option<u64>,
}

/// Why a value of this peer's is not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    /// It has more bytes than this.
    #[error(
        "it is larger than {0} bytes. Keep it small, or raise the VehicleNetwork's max_reliable_bytes"
    )]
    TooLarge(usize),
    /// No peer would take it.
    #[error(transparent)]
    Flawed(#[from] Flaw),
}

/// One entry's values.
#[derive(Debug, Default)]
pub(super) struct Reliables {
    /// The latest of each, and whether this peer's own node is the source of that.
    latest: BTreeMap<PropertyName, (Vec<u8>, bool)>,
    /// On the host: what the authority has offered for properties that are not listed here yet.
    offers: BTreeMap<PropertyName, Vec<u8>>,
}

impl Reliables {
    pub fn messages(&self, id: VehicleId) -> impl Iterator<Item = Message> {
        let values = self.latest.iter();
        values.map(move |(name, (bytes, _))| Message::Value {
            id,
            name: *name,
            bytes: bytes.clone(),
        })
    }

    pub fn names(&self) -> Vec<PropertyName> {
        self.latest.keys().copied().collect()
    }

    pub fn forget_offers(&mut self) {
        self.offers.clear();
    }

    fn keep(&mut self, name: PropertyName, bytes: &[u8], is_own: bool) -> Result<(), DropReason> {
        if self.latest.len() >= MAX_KEPT && !self.latest.contains_key(&name) {
            return Err(DropReason::Flood);
        }
        self.latest.insert(name, (bytes.to_vec(), is_own));
        Ok(())
    }

    fn get(&self, name: PropertyName) -> Option<&Vec<u8>> {
        self.latest.get(&name).map(|(bytes, _)| bytes)
    }
}

/// A value that has come for a property which its vehicle did not list then.
#[derive(Debug)]
pub(super) struct Stray {
    id: VehicleId,
    name: PropertyName,
    since: LocalTime,
}

impl Register {
    /// Takes a vehicle's list. What is new in it gets the value that has come for it so far.
    pub(super) fn list_values(&mut self, handle: Handle, listings: Vec<Listing>) {
        let old = std::mem::replace(&mut self.member_mut(handle).listings, listings.clone());
        for listing in listings.iter().filter(|listing| !old.contains(listing)) {
            self.id_of(handle).inspect(|id| self.replay_value(*id, listing.name));
        }
    }

    /// Gives an entry's vehicle what other peers have sent for one property.
    pub(super) fn replay_value(&mut self, id: VehicleId, name: PropertyName) {
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let authority = entry.seat().authority;
        let offer = entry.values.offers.remove(&name).map(|bytes| (Some(authority), bytes));
        let latest = entry.values.latest.get(&name).filter(|(_, is_own)| !is_own);
        if let Some((client, bytes)) = offer.or(latest.map(|(bytes, _)| (None, bytes.clone()))) {
            self.deliver_value(id, client, name, bytes);
        }
    }

    /// Notes a value and tells the others, unless the ledger has it already. It is from peer `origin`.
    pub(super) fn spread_value(
        &mut self,
        id: VehicleId,
        name: PropertyName,
        bytes: Vec<u8>,
        origin: PeerId,
    ) {
        let is_own = origin == self.own_id();
        if let Some(entry) = self.ledger.get_mut(id)
            && entry.values.get(name) != Some(&bytes)
            && entry.values.keep(name, &bytes, is_own).is_ok()
        {
            let message = Message::Value { id, name, bytes };
            self.push(match self.is_host() {
                true => Change::Broadcast(message, origin),
                false => Change::Send(self.host(), message),
            });
        }
    }

    /// On a client: takes a value from the host. If this peer's own node `knows_better`, it only
    /// notes what the host has.
    pub(super) fn copy_value(
        &mut self,
        (id, name, bytes): (VehicleId, PropertyName, Vec<u8>),
        knows_better: bool,
        now: LocalTime,
    ) -> Result<(), DropReason> {
        let entry = self.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        check_variant(&bytes).or(Err(DropReason::Malformed))?;
        entry.values.keep(name, &bytes, knows_better)?;
        if !knows_better && !self.deliver_value(id, None, name, bytes) {
            self.note_stray(id, name, now);
        }
        Ok(())
    }

    /// Reports the values that have long had no property to go to.
    pub(super) fn report_strays(&mut self, now: LocalTime) {
        while let Some(stray) = self.strays.pop_front_if(|it| now - it.since > STRAY_PATIENCE) {
            if let Some(handle) = self.handle_of(stray.id)
                && !self.lists(handle, stray.name)
            {
                self.announce(Event::Problem(Some(handle), Problem::StrayValue));
            }
        }
    }

    fn note_stray(&mut self, id: VehicleId, name: PropertyName, since: LocalTime) {
        self.strays.push_back(Stray { id, name, since });
    }

    fn lists(&self, handle: Handle, name: PropertyName) -> bool {
        self.member(handle).listings.iter().any(|listing| listing.name == name)
    }

    /// Returns whether the entry has a vehicle here that lists the property.
    fn deliver_value(
        &mut self,
        id: VehicleId,
        client: Option<PeerId>,
        name: PropertyName,
        bytes: Vec<u8>,
    ) -> bool {
        let handle = self.handle_of(id).filter(|handle| self.lists(*handle, name));
        handle.map(|handle| self.announce(Event::Value { handle, client, name, bytes })).is_some()
    }
}

impl Host<'_> {
    /// Takes the game's verdict on a value that `client` has offered.
    pub fn judge_value(
        &mut self,
        id: VehicleId,
        (client, name, bytes): (PeerId, PropertyName, Vec<u8>),
        verdict: Verdict,
    ) {
        match verdict {
            Verdict::Allowed | Verdict::Unasked => {
                self.register.spread_value(id, name, bytes, client)
            }
            Verdict::Refused => self.refuse_value(id, name, client),
            Verdict::Unable => self.restore_value(id, name, client),
        }
    }

    pub(super) fn receive_value(
        &mut self,
        from: PeerId,
        (id, name, bytes): (VehicleId, PropertyName, Vec<u8>),
    ) -> Result<(), DropReason> {
        if from != self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.authority {
            // Not a hijack: a value carries no epoch, and may be from just before a transfer.
            return Err(DropReason::NotAuthority);
        } else if let Err(error) = self.rules.check_value(&bytes) {
            self.refuse_value(id, name, from);
            return Err(match error {
                ValueError::TooLarge(_) => DropReason::Oversized,
                ValueError::Flawed(_) => DropReason::Violation,
            });
        } else if self.register.deliver_value(id, Some(from), name, bytes.clone()) {
            return Ok(());
        }
        let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        let offers = &mut entry.values.offers;
        if offers.len() >= MAX_RELIABLE_VALUES && !offers.contains_key(&name) {
            return Err(DropReason::Flood);
        } else if offers.insert(name, bytes).is_none() {
            self.register.note_stray(id, name, self.now.local);
        }
        Ok(())
    }

    /// Gives `peer` the ledger's value again, in place of its own.
    pub(super) fn restore_value(&mut self, id: VehicleId, name: PropertyName, peer: PeerId) {
        let entry = self.register.ledger.get(id);
        let Some(bytes) = entry.and_then(|entry| entry.values.get(name)).cloned() else { return };
        if peer == self.register.own_id() {
            self.register.deliver_value(id, None, name, bytes);
        } else {
            self.register.push(Change::Send(peer, Message::Value { id, name, bytes }));
        }
    }

    fn refuse_value(&mut self, id: VehicleId, name: PropertyName, client: PeerId) {
        self.accuse(id, client, Violation::Property);
        self.restore_value(id, name, client);
    }
}
