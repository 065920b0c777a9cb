//! What host and client keep alike: the ledger, this peer's vehicles, and the ties between the two.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use slab::Slab;

use super::heritage::Heritage;
use super::ledger::Ledger;
use super::remakes::Vintage;
use super::seat::Seat;
use super::values::{Listing, Stray};
use super::{Change, Seating};
use crate::model::{
    Event, Handle, LocalTime, NOBODY, Notices, PeerId, SeatTerms, SharedTime, USUAL_HOST,
    VehicleId, Viewers,
};
use crate::wire::{MAX_KEY_BYTES, MAX_VEHICLES, Player};

/// Why a vehicle cannot join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddError {
    /// The vehicle with this handle has the same key.
    #[error("another vehicle has the same id. Give each its own vehicle_id, or leave it empty")]
    Taken(Handle),
    /// The key does not fit in a message.
    #[error("its id is longer than {MAX_KEY_BYTES} bytes. Give it a shorter vehicle_id")]
    KeyTooLong,
    /// The ledger is full.
    #[error("the game already has {MAX_VEHICLES} vehicles. Free some first")]
    Full,
}

/// Where a peer stands in a game with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    /// Its id.
    pub own_id: PeerId,
    /// The host's.
    pub host: PeerId,
    /// Whether another peer takes over when the host leaves.
    pub has_heirs: bool,
}

/// One of this peer's vehicles.
#[derive(Debug, Default)]
pub(super) struct Member {
    pub key: String,
    pub terms: SeatTerms,
    /// The multiplayer authority that its node has.
    pub claimed: PeerId,
    /// Whether it was another peer's when the connection was lost, and so has no driver.
    pub is_orphan: bool,
    /// On a client: a request to get in or out that no host has answered.
    pub seat_wish: Option<bool>,
    /// Its reliable properties.
    pub listings: Vec<Listing>,
    /// As its node has them.
    pub viewers: Viewers,
    /// Whether another peer has last simulated it, on this connection.
    was_replica: bool,
    /// On a client: how long it has been waiting for its first entry; none once it has had one.
    pub unlisted_for: Option<f64>,
    /// On a client, after the host has closed its entry: until when it joins no new one.
    pub closing_until: SharedTime,
    pub vintage: Vintage,
    id: Option<VehicleId>,
    /// The driver and the authority that the game has last been told of.
    announced: (PeerId, PeerId),
}

/// The ledger and this peer's vehicles.
#[derive(Debug, Default)]
pub struct Register {
    /// None while offline.
    standing: Option<Standing>,
    /// The time of the last tick.
    pub(super) now: LocalTime,
    pub(super) ledger: Ledger,
    pub(super) notices: Notices,
    /// On the host, and in a mesh on all peers.
    pub(super) players: BTreeMap<PeerId, Player>,
    pub(super) heritage: Heritage,
    pub(super) strays: VecDeque<Stray>,
    members: Slab<Member>,
    handles: HashMap<String, Handle>,
    unlisted: BTreeSet<Handle>,
    changes: VecDeque<Change>,
}

/// Questions.
impl Register {
    /// This peer's id. Offline, it is the host.
    pub fn own_id(&self) -> PeerId {
        self.standing.map_or(USUAL_HOST, |standing| standing.own_id)
    }

    /// The host's id.
    pub fn host(&self) -> PeerId {
        self.standing.map_or(USUAL_HOST, |standing| standing.host)
    }

    /// Whether this peer keeps the ledger: it is the host, or offline.
    pub fn is_host(&self) -> bool {
        self.own_id() == self.host()
    }

    /// How many vehicles this peer has.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// Whether the handle names one of them.
    pub fn has(&self, handle: Handle) -> bool {
        self.members.contains(handle.0)
    }

    /// The host's notices.
    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    /// A vehicle's entry, if it has one.
    pub fn id_of(&self, handle: Handle) -> Option<VehicleId> {
        self.member(handle).id
    }

    /// An entry's vehicle, if this peer has it.
    pub fn handle_of(&self, id: VehicleId) -> Option<Handle> {
        self.ledger.get(id)?.handle
    }

    /// The seat of an entry.
    pub fn seat(&self, id: VehicleId) -> Option<&Seat> {
        self.ledger.get(id).map(|entry| entry.seat())
    }

    /// The peer that simulates an entry's vehicle. That is this one from the moment that it claims a prop.
    pub fn simulator(&self, id: VehicleId) -> Option<PeerId> {
        let entry = self.ledger.get(id)?;
        Some(if entry.is_claimed { self.own_id() } else { entry.seat().authority })
    }

    /// The seat of a vehicle, or the one that its entry will open with.
    pub fn seat_of(&self, handle: Handle) -> Seat {
        let member = self.member(handle);
        if let Some(seat) = member.id.and_then(|id| self.seat(id)) {
            return seat.clone();
        }
        let claimant = if self.is_online() { member.claimed.max(USUAL_HOST) } else { USUAL_HOST };
        let has_driver =
            member.terms.starts_with_driver && !member.terms.is_prop && !member.is_orphan;
        Seat::new(
            if has_driver { claimant } else { NOBODY },
            if member.terms.is_served { self.host() } else { claimant },
        )
    }

    /// The entries that have a driver.
    pub fn driven(&self) -> impl Iterator<Item = (VehicleId, &Seat)> {
        self.ledger.driven().filter_map(|id| Some((id, self.seat(id)?)))
    }

    pub(super) fn is_online(&self) -> bool {
        self.standing.is_some()
    }

    pub(super) fn has_heirs(&self) -> bool {
        self.standing.is_some_and(|standing| standing.has_heirs)
    }

    pub(super) fn member(&self, handle: Handle) -> &Member {
        &self.members[handle.0]
    }

    /// The name by which every peer knows a vehicle.
    pub fn key_of(&self, handle: Handle) -> &str {
        &self.member(handle).key
    }

    pub(super) fn find(&self, key: &str) -> Option<Handle> {
        self.handles.get(key).copied()
    }

    /// The vehicles that have no entry.
    pub(super) fn unlisted(&self) -> Vec<Handle> {
        self.unlisted.iter().copied().collect()
    }
}

/// Changes, which only the roster makes.
impl Register {
    pub(super) fn member_mut(&mut self, handle: Handle) -> &mut Member {
        &mut self.members[handle.0]
    }

    pub(super) fn push(&mut self, change: Change) {
        self.changes.push_back(change);
    }

    pub(super) fn announce(&mut self, event: Event) {
        self.push(Change::Event(event));
    }

    pub(super) fn pop(&mut self) -> Option<Change> {
        self.changes.pop_front()
    }

    pub(super) fn add(&mut self, key: &str, claimed: PeerId) -> Result<Handle, AddError> {
        if let Some(holder) = self.find(key) {
            return Err(AddError::Taken(holder));
        } else if key.len() > MAX_KEY_BYTES {
            return Err(AddError::KeyTooLong);
        } else if self.members.len() >= MAX_VEHICLES {
            return Err(AddError::Full);
        }
        let member = Member {
            key: key.to_owned(),
            claimed,
            unlisted_for: Some(0.0),
            vintage: Vintage::made_at(self.now),
            ..Member::default()
        };
        let handle = Handle(self.members.insert(member));
        self.handles.insert(key.to_owned(), handle);
        self.unlist(handle);
        Ok(handle)
    }

    /// Returns the entry that it had.
    pub(super) fn remove(&mut self, handle: Handle) -> Option<VehicleId> {
        let member = self.members.remove(handle.0);
        self.handles.remove(&member.key);
        self.unlisted.remove(&handle);
        if member.id.is_none()
            && let Some(id) = self.ledger.id_of(&member.key)
        {
            self.expect_node(id);
        }
        self.ledger.get_mut(member.id?)?.handle = None;
        member.id
    }

    /// Goes on in another game, or offline. After a connection, vehicles that were another peer's
    /// become the host's.
    pub(super) fn connect(&mut self, standing: Option<Standing>) {
        let Some(before) = std::mem::replace(&mut self.standing, standing) else { return };
        self.players.clear();
        self.heritage = Heritage::default();
        for handle in self.all() {
            let member = self.member(handle);
            let was_ours = member.claimed == before.own_id
                || (member.id.is_some() && self.seat_of(handle).driver == before.own_id);
            let member = self.member_mut(handle);
            (member.is_orphan, member.seat_wish, member.was_replica) = (!was_ours, None, false);
            if !was_ours {
                self.announce(Event::Abandoned(handle));
            }
            let stays_ours = was_ours && before.own_id != before.host;
            self.impose(handle, if stays_ours { self.own_id() } else { self.host() });
        }
    }

    /// Goes on in the same game under another host.
    pub(super) fn set_host(&mut self, host: PeerId) {
        self.standing.iter_mut().for_each(|standing| standing.host = host);
    }

    /// Forgets all that came from the host, or was told as the host.
    pub(super) fn forget_host(&mut self) {
        self.ledger = Ledger::default();
        self.notices.replace(Notices::default());
        for handle in self.all() {
            self.member_mut(handle).vintage.forget_host();
            self.unlist(handle);
        }
    }

    /// Puts a vehicle back to where it has no entry and its node says who simulates it.
    pub(super) fn unlist(&mut self, handle: Handle) {
        let (host, member) = (self.host(), self.member_mut(handle));
        (member.id, member.closing_until) = (None, SharedTime::default());
        let authority = if member.terms.is_served { host } else { member.claimed };
        self.unlisted.insert(handle);
        self.push(Change::Limited(handle, None));
        self.push(Change::Unlisted { handle, is_own: self.is_own(authority) });
    }

    /// Joins a vehicle to its entry, and gives it all that has come for that so far.
    pub(super) fn list(&mut self, handle: Handle, id: VehicleId) {
        let Some(entry) = self.ledger.get_mut(id) else { return };
        entry.handle = Some(handle);
        let (placement, authority) = (entry.placement.take(), entry.seat().authority);
        let names = entry.values.names();
        let (is_own, member) = (self.is_own(authority), self.member_mut(handle));
        (member.id, member.unlisted_for) = (Some(id), None);
        let is_sent_home = is_own && member.was_replica;
        self.unlisted.remove(&handle);
        self.date_node(handle, id);
        self.push(Change::Listed { handle, id, is_own, placement });
        if is_sent_home && placement.is_none() {
            self.push(Change::SentHome(handle));
            self.announce(Event::Restarted(handle));
        }
        names.into_iter().for_each(|name| self.replay_value(id, name));
        self.follow_entry(id, false);
        self.repeat_wish(handle);
    }

    /// Has a vehicle ask again for what no host has answered.
    pub(super) fn repeat_wish(&mut self, handle: Handle) {
        if let Some(enter) = self.member_mut(handle).seat_wish.take() {
            self.push(Change::Wished(handle, enter));
        }
    }

    /// Closes an entry, and returns the vehicle that it had here.
    pub(super) fn close(&mut self, id: VehicleId) -> Option<Handle> {
        let entry = self.ledger.close(id)?;
        self.begin_next_epoch(id);
        entry.handle
    }

    /// Makes every snapshot of an entry that is still on its way stale.
    pub(super) fn begin_epoch(&mut self, id: VehicleId, epoch: u8) {
        let epoch = self.ledger.set_epoch(id, epoch);
        self.push(Change::EpochBegan(id, epoch));
    }

    pub(super) fn begin_next_epoch(&mut self, id: VehicleId) {
        self.begin_epoch(id, self.ledger.next_epoch(id));
    }

    /// Brings a vehicle in line with its entry, which `is_transferred` if it has a new authority.
    pub(super) fn follow_entry(&mut self, id: VehicleId, is_transferred: bool) {
        let Some((handle, seat)) = self.handle_of(id).zip(self.seat(id)) else { return };
        let (driver, authority, own_id) = (seat.driver, seat.authority, self.own_id());
        let member = self.member_mut(handle);
        let (was_driver, was_authority) =
            std::mem::replace(&mut member.announced, (driver, authority));
        member.was_replica = authority != own_id;
        member.seat_wish.take_if(|enter| *enter == (driver == own_id));
        if is_transferred && self.is_online() {
            self.push(Change::Transferred { handle, is_own: authority == own_id });
        }
        let is_driven_remotely = self.is_online() && driver != NOBODY && driver != authority;
        let seating = Seating {
            has_driver: driver != NOBODY,
            is_an_end: is_driven_remotely && [driver, authority].contains(&own_id),
            is_new: (driver, authority) != (was_driver, was_authority),
        };
        self.push(Change::Seated(handle, seating));
        self.follow_limit(id);
        if self.is_online() {
            self.impose(handle, authority);
        }
        let has_lost_driver = was_driver != NOBODY && driver != was_driver;
        let has_returned_empty = is_transferred && driver == NOBODY && self.is_host();
        if authority == own_id && (has_lost_driver || has_returned_empty) {
            self.announce(Event::Abandoned(handle));
        }
        if authority != was_authority {
            self.announce(Event::AuthorityChanged(handle, was_authority, authority));
        }
        if driver != was_driver {
            self.announce(Event::DriverChanged(handle, was_driver, driver));
        }
    }

    /// Gives a vehicle's nodes their multiplayer authority.
    pub(super) fn impose(&mut self, handle: Handle, authority: PeerId) {
        self.member_mut(handle).claimed = authority;
        self.announce(Event::Authority(handle, authority));
    }

    /// Tells a vehicle its entry's speed limit, which holds only while a client simulates it.
    pub(super) fn follow_limit(&mut self, id: VehicleId) {
        let Some(entry) = self.ledger.get(id) else { return };
        let limit = if entry.seat().authority == self.host() { None } else { entry.limit };
        entry.handle.into_iter().for_each(|handle| self.push(Change::Limited(handle, limit)));
    }

    fn is_own(&self, authority: PeerId) -> bool {
        !self.is_online() || authority == self.own_id()
    }

    /// All of this peer's vehicles.
    pub fn all(&self) -> Vec<Handle> {
        self.members.iter().map(|(index, _)| Handle(index)).collect()
    }
}
