//! Who is in the game: connections, vehicles, and which peer simulates each.

use super::ledger::{Entry, Ledger};
use super::vehicle::{Role, Vehicle};
use super::{Event, Handle, Problem, Session};
use crate::clock::SharedClock;
use crate::following::Follower;
use crate::wire::{MAX_KEY_BYTES, MAX_VEHICLES, Message};
use crate::{HOST, PeerId};

/// After this many seconds without a ledger entry, a client's vehicle is reported.
const UNLISTED_PATIENCE: f64 = 10.0;

/// When a client frees a vehicle, the host is likely to do so too, as in a level reload. A new node
/// of the same key keeps off the old entry until the host has run this many seconds more.
const CLOSING_TIME: f64 = 1.0;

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

impl Session {
    /// Starts afresh as peer `local`, or offline. The ledger and the clock are cleared, and
    /// vehicles that were another peer's become this one's.
    pub fn connect(&mut self, local: Option<PeerId>) {
        let before = std::mem::replace(&mut self.local, local);
        self.strangers.clear();
        self.last_hello = None;
        self.outbox.clear();
        for handle in self.all_handles().into_iter().filter(|_| before.is_some()) {
            let vehicle = &self.vehicles[handle.0];
            if vehicle.follower().is_some() {
                self.events.push_back(Event::Abandoned(handle));
            }
            let was_ours = Some(vehicle.claimed) == before;
            self.impose(handle, local.filter(|_| was_ours && before != Some(HOST)).unwrap_or(HOST));
        }
        self.forget_host();
    }

    /// Tells the other peers that this one's network node is going away.
    pub fn say_goodbye(&mut self) {
        self.broadcast(&Message::Goodbye);
    }

    /// A peer has disconnected. The host takes over its vehicles.
    pub fn peer_left(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
        self.strangers.retain(|stranger| *stranger != peer);
        self.outbox.cancel(peer);
        if !self.is_host() {
            return;
        }
        for handle in self.all_handles() {
            if self.vehicles[handle.0].claimed == peer {
                self.transfer(handle, HOST);
                self.events.push_back(Event::Abandoned(handle));
            }
        }
    }

    /// Adds the vehicle that every peer knows as `key`, whose node has the multiplayer `authority`.
    pub fn add_vehicle(&mut self, key: &str, authority: PeerId) -> Result<Handle, AddError> {
        if let Some(holder) = self.handles.get(key) {
            return Err(AddError::Taken(*holder));
        } else if key.len() > MAX_KEY_BYTES {
            return Err(AddError::KeyTooLong);
        } else if self.vehicles.len() >= MAX_VEHICLES {
            return Err(AddError::Full);
        }
        let handle = Handle(self.vehicles.insert(Vehicle::new(key.to_owned(), authority)));
        self.handles.insert(key.to_owned(), handle);
        self.movers.resize(self.movers.len().max(handle.0 + 1), None);
        self.restart(handle);
        Ok(handle)
    }

    /// Removes a vehicle for good. On the host this closes its ledger entry.
    pub fn remove_vehicle(&mut self, handle: Handle) {
        let Some(vehicle) = self.vehicles.try_remove(handle.0) else { return };
        self.handles.remove(&vehicle.key);
        self.movers[handle.0] = None;
        self.events.retain(|event| event.vehicle() != Some(handle));
        let Some(id) = vehicle.id else { return };
        if self.is_host() {
            self.ledger.retire(id);
            self.broadcast(&Message::Close { id });
        } else if let Some(entry) = self.ledger.get_mut(id) {
            entry.closing_until = self.host_heard + CLOSING_TIME;
        }
    }

    /// Notes the multiplayer authority that the game has given the vehicle's node. Once there is a
    /// ledger entry, a change is a transfer on the host and is undone anywhere else.
    pub fn claim(&mut self, handle: Handle, authority: PeerId) {
        let vehicle = &mut self.vehicles[handle.0];
        let before = std::mem::replace(&mut vehicle.claimed, authority);
        if before == authority {
            return;
        }
        match vehicle.id {
            None => self.restart(handle),
            Some(_) if self.local == Some(HOST) && authority > 0 => {
                self.transfer(handle, authority)
            }
            Some(_) => self.impose(handle, before),
        }
    }

    /// Whether this peer simulates the vehicle.
    pub fn is_local(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].follower().is_none()
    }

    /// Whether the vehicle is a replica that has had no pose yet.
    pub fn is_hidden(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].is_hidden()
    }

    /// On the host, opens the entries of new vehicles. On a client, waits for that.
    pub(super) fn list_new_vehicles(&mut self, step: f64) {
        let unlisted = self.vehicles.iter().filter(|(_, vehicle)| vehicle.id.is_none());
        let waiting = self.is_host() || !self.peers.is_empty();
        for index in unlisted.filter(|_| waiting).map(|(index, _)| index).collect::<Vec<_>>() {
            let vehicle = &mut self.vehicles[index];
            let is_open = |id: &u16| {
                self.ledger.get(*id).is_some_and(|entry| entry.closing_until <= self.host_heard)
            };
            if let Some(id) = self.ledger.id_of(&vehicle.key).filter(is_open) {
                self.bind(Handle(index), id);
            } else if self.local != Some(HOST) {
                vehicle.unlisted_for = vehicle.unlisted_for.map(|waited| waited + step);
                if vehicle.is_hidden() && vehicle.unlisted_for > Some(UNLISTED_PATIENCE) {
                    self.report(Handle(index), Problem::Unlisted);
                }
            } else if let Some(id) = self.ledger.open(&vehicle.key, vehicle.claimed.max(HOST)) {
                self.announce(id);
                self.bind(Handle(index), id);
            }
        }
    }

    /// On a client: takes an entry from the host.
    pub(super) fn learn_entry(&mut self, id: u16, entry: Entry) {
        if let Some(known) = self.ledger.get(id).filter(|known| known.key == entry.key) {
            if (known.authority, known.epoch) == (entry.authority, entry.epoch) {
                return;
            }
        } else {
            self.close_entry(id);
            if let Some(other) = self.ledger.id_of(&entry.key) {
                self.close_entry(other);
            }
        }
        let handle = self.handles.get(&entry.key).copied();
        self.ledger.insert(id, entry);
        if let Some(handle) = handle {
            self.bind(handle, id);
        }
    }

    /// On a client: the host has freed the vehicle.
    pub(super) fn close_entry(&mut self, id: u16) {
        if let Some(handle) = self.ledger.remove(id).and_then(|entry| self.handles.get(&entry.key))
        {
            self.restart(*handle);
        }
    }

    /// Forgets all that came from the host, or was told as the host.
    pub(super) fn forget_host(&mut self) {
        self.peers.clear();
        self.host_heard = 0.0;
        self.ledger = Ledger::default();
        self.clock = SharedClock::default();
        for handle in self.all_handles() {
            self.restart(handle);
        }
    }

    pub(super) fn handle_of(&self, id: u16) -> Option<Handle> {
        let handle = *self.handles.get(&self.ledger.get(id)?.key)?;
        (self.vehicles[handle.0].id == Some(id)).then_some(handle)
    }

    pub(super) fn report(&mut self, handle: Handle, problem: Problem) {
        if self.vehicles[handle.0].is_new(&problem) {
            self.events.push_back(Event::Problem(Some(handle), problem));
        }
    }

    /// Puts a vehicle back to where it has no entry and its node says who simulates it.
    fn restart(&mut self, handle: Handle) {
        let vehicle = &mut self.vehicles[handle.0];
        (vehicle.id, vehicle.placement) = (None, None);
        vehicle.role = if self.local.is_none_or(|local| local == vehicle.claimed) {
            Role::Local(Box::default())
        } else {
            Role::Replica(Box::default())
        };
    }

    /// Makes a vehicle follow its entry, which is new or has a new epoch.
    fn bind(&mut self, handle: Handle, id: u16) {
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let vehicle = &mut self.vehicles[handle.0];
        let was_listed = vehicle.id.replace(id).is_some();
        vehicle.unlisted_for = None;
        match &mut vehicle.role {
            role if self.local == Some(entry.authority) => *role = Role::Local(Box::default()),
            Role::Replica(follower) => follower.forget(),
            role if was_listed => *role = Role::Replica(Box::new(Follower::in_place())),
            role => *role = Role::Replica(Box::default()),
        }
        if let (Role::Replica(follower), Some(snapshot)) = (&mut vehicle.role, entry.waiting.take())
        {
            follower.place_at(snapshot);
        }
        vehicle.placement = entry.placement.take();
        let authority = entry.authority;
        self.impose(handle, authority);
    }

    /// On the host: gives a vehicle to another peer.
    fn transfer(&mut self, handle: Handle, authority: PeerId) {
        let id = self.vehicles[handle.0].id;
        let Some((id, entry)) = id.and_then(|id| Some((id, self.ledger.get_mut(id)?))) else {
            self.impose(handle, authority);
            return self.restart(handle);
        };
        entry.authority = authority;
        entry.next_epoch();
        self.announce(id);
        self.bind(handle, id);
    }

    fn announce(&mut self, id: u16) {
        if let Some(message) = self.ledger.get(id).map(|entry| entry.message(id)) {
            self.broadcast(&message);
        }
    }

    fn impose(&mut self, handle: Handle, authority: PeerId) {
        self.vehicles[handle.0].claimed = authority;
        self.events.push_back(Event::Authority(handle, authority));
    }

    fn all_handles(&self) -> Vec<Handle> {
        self.vehicles.iter().map(|(index, _)| Handle(index)).collect()
    }
}
