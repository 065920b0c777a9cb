//! Vehicles coming and going, and following their ledger entries.

use super::ledger::Placement;
use super::vehicle::Vehicle;
use super::{Event, Handle, Problem, Session};
use crate::checks::Watch;
use crate::seats::{NOBODY, Seat};
use crate::vehicle::{Replica, Transition};
use crate::wire::{MAX_KEY_BYTES, MAX_VEHICLES, Message};
use crate::{HOST, PeerId};

/// After this many seconds without a ledger entry, a client's vehicle is reported.
const UNLISTED_PATIENCE: f64 = 10.0;

/// When one side frees a vehicle, the other is likely to do so too, as in a level reload. So on a
/// client, a new node keeps off the old entry of its key, and an old node off the new entry, until
/// the host has run this many seconds more.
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
        self.added = self.added.wrapping_add(1);
        self.vehicles[handle.0].observed.number = self.added;
        self.handles.insert(key.to_owned(), handle);
        self.movers.resize(self.movers.len().max(handle.0 + 1), None);
        self.restart(handle);
        Ok(handle)
    }

    /// Removes a vehicle for good. On the host this closes its ledger entry.
    pub fn remove_vehicle(&mut self, handle: Handle) {
        if !self.vehicles.contains(handle.0) {
            return;
        }
        self.recorder.depart(self.describe(handle));
        let vehicle = self.vehicles.remove(handle.0);
        self.handles.remove(&vehicle.key);
        self.movers[handle.0] = None;
        self.passing.remove(handle.0);
        self.events.retain(|event| event.vehicle() != Some(handle));
        let Some(id) = vehicle.id else { return };
        if self.is_host() {
            self.ledger.retire(id);
            self.broadcast(&Message::Close { id });
        } else if let Some(entry) = self.ledger.get_mut(id) {
            (entry.handle, entry.closing_until) = (None, self.host_heard + CLOSING_TIME);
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
        vehicle.orphaned = false;
        match (vehicle.id, self.local) {
            (Some(_), None) => {}
            (None, _) => self.restart(handle),
            (Some(id), Some(HOST)) if authority > 0 => {
                self.change_seat(id, |seat, _| {
                    *seat = Seat::new(
                        if seat.driver == NOBODY { NOBODY } else { authority },
                        authority,
                    );
                });
                if self.vehicles[handle.0].served {
                    self.impose(handle, HOST);
                }
            }
            (Some(_), _) => self.impose(handle, before),
        }
    }

    /// Whether this peer simulates the vehicle.
    pub fn is_local(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].mode.replica().is_none()
    }

    /// Whether the vehicle is a replica that has had no pose yet.
    pub fn is_hidden(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].is_hidden()
    }

    /// On the host, opens the entries of new vehicles. On a client, waits for that.
    pub(super) fn list_new_vehicles(&mut self, step: f64) {
        let unlisted = self.vehicles.iter().filter(|(_, vehicle)| vehicle.id.is_none());
        let waiting = self.is_host() || !self.peers.is_empty();
        for handle in
            unlisted.filter(|_| waiting).map(|(index, _)| Handle(index)).collect::<Vec<_>>()
        {
            let (seat, is_host) = (self.first_seat(handle), self.is_host());
            let vehicle = &mut self.vehicles[handle.0];
            let is_open = |id: &u16| {
                self.ledger.get(*id).is_some_and(|entry| {
                    entry.closing_until.max(vehicle.closing_until) <= self.host_heard
                })
            };
            if let Some(id) = self.ledger.id_of(&vehicle.key).filter(is_open) {
                self.bind(handle, id);
            } else if !is_host {
                vehicle.unlisted_for = vehicle.unlisted_for.map(|waited| waited + step);
                if vehicle.is_hidden() && vehicle.unlisted_for > Some(UNLISTED_PATIENCE) {
                    self.report(handle, Problem::Unlisted);
                }
            } else if let Some(id) = self.ledger.open(&vehicle.key, seat) {
                self.ledger
                    .get(id)
                    .map(|entry| entry.message(id))
                    .inspect(|message| self.broadcast(message));
                self.bind(handle, id);
            }
        }
    }

    /// On a client: takes an entry from the host.
    pub(super) fn learn_entry(&mut self, id: u16, key: &str, seat: Seat, epoch: u8) {
        if let Some(known) = self.ledger.get_mut(id).filter(|known| known.key == key) {
            let transferred = (known.seat.authority, known.epoch) != (seat.authority, epoch);
            known.seat = seat;
            if transferred {
                // A vehicle that becomes ours before it has had a pose starts from the last one
                // heard.
                let unplaced =
                    known.handle.is_none_or(|handle| self.vehicles[handle.0].is_hidden());
                let last = known.feed.latest().filter(|last| {
                    unplaced && last.carrier.is_none() && self.local == Some(known.seat.authority)
                });
                known.placement = last.map(|last| Placement {
                    time: last.time,
                    origin: last.motion,
                    is_centre: true,
                });
                known.set_epoch(epoch);
                if let Some(handle) = known.handle.filter(|_| known.placement.is_some()) {
                    self.vehicles[handle.0].placement = known.placement.take();
                }
            }
            return self.follow_entry(id, transferred);
        }
        self.close_entry(id);
        if let Some(other) = self.ledger.id_of(key) {
            self.close_entry(other);
        }
        self.ledger.insert(id, key, seat).set_epoch(epoch);
        if let Some(handle) = self
            .handles
            .get(key)
            .filter(|handle| self.vehicles[handle.0].closing_until <= self.host_heard)
        {
            self.bind(*handle, id);
        }
    }

    /// On a client: the host has freed the vehicle.
    pub(super) fn close_entry(&mut self, id: u16) {
        if let Some(handle) = self.ledger.close(id) {
            self.restart(handle);
            self.vehicles[handle.0].closing_until = self.host_heard + CLOSING_TIME;
        }
    }

    pub(super) fn report(&mut self, handle: Handle, problem: Problem) {
        if self.vehicles[handle.0].is_new(&problem) {
            self.events.push_back(Event::Problem(Some(handle), problem));
        }
    }

    /// Puts a vehicle back to where it has no entry and its node says who simulates it.
    pub(super) fn restart(&mut self, handle: Handle) {
        let vehicle = &mut self.vehicles[handle.0];
        (vehicle.id, vehicle.placement, vehicle.teleport_asked) = (None, None, None);
        vehicle.closing_until = 0.0;
        let authority = if vehicle.served { HOST } else { vehicle.claimed };
        if self.local.is_none_or(|local| local == authority) {
            vehicle.transition(Transition::Simulate);
        } else {
            vehicle.transition(Transition::Follow(Box::default()));
        }
    }

    /// Joins a vehicle to its entry, and gives it all that has come for it so far.
    fn bind(&mut self, handle: Handle, id: u16) {
        let (own_id, online) = (self.own_id(), self.local.is_some());
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let vehicle = &mut self.vehicles[handle.0];
        (entry.handle, vehicle.id, vehicle.unlisted_for) = (Some(handle), Some(id), None);
        vehicle.placement = entry.placement.take();
        let is_replica = entry.seat.authority != own_id && online;
        if let Some(replica) = vehicle.mode.replica_mut()
            && is_replica
            && replica.is_foretold()
        {
            entry.feed.latest().inspect(|snapshot| _ = replica.receive(snapshot, snapshot.time));
        } else if is_replica {
            let mut replica = Replica::default();
            entry.feed.latest().inspect(|snapshot| replica.place_at(**snapshot));
            vehicle.transition(Transition::Follow(Box::new(replica)));
        } else if vehicle.mode.replica().is_some() {
            vehicle.transition(Transition::Simulate);
        }
        let values = entry.values.iter().map(|(index, bytes)| Event::Value {
            handle,
            peer: HOST,
            index: *index,
            bytes: bytes.clone(),
        });
        self.events.extend(values);
        if let Some(enter) = vehicle.seat_wish.take() {
            self.outbox.send_message(HOST, &Message::Seat { id, enter });
        }
        self.follow_entry(id, false);
    }

    /// Brings a vehicle in line with its entry. It is `transferred` if that has a new epoch.
    pub(super) fn follow_entry(&mut self, id: u16, transferred: bool) {
        let (own_id, clock_offset) = (self.own_id(), self.world_offset(self.last_tick));
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let (Some(handle), Seat { driver, authority, .. }) = (entry.handle, &entry.seat) else {
            return;
        };
        let (driver, authority, vehicle) = (*driver, *authority, &mut self.vehicles[handle.0]);
        if vehicle.mode.is_connected() && vehicle.announced != (driver, authority) {
            vehicle.parting = Some((vehicle.announced.0, self.last_tick));
        }
        if transferred && self.local.is_some() {
            if authority == own_id {
                vehicle.transition(Transition::Simulate);
            } else if let Some(replica) = vehicle.mode.replica_mut() {
                replica.transfer();
            } else if let Some(publisher) = vehicle.mode.publisher() {
                let last = publisher.last(&vehicle.inputs.values, clock_offset);
                entry.watch = last
                    .filter(|last| last.carrier.is_none())
                    .map_or_else(Watch::default, |last| {
                        Watch::starting_at(last.motion.pose, last.time)
                    });
                vehicle.transition(Transition::Follow(Box::new(Replica::taking_over_from(last))));
            }
        }
        self.connect_ends(handle, driver, authority);
        let vehicle = &mut self.vehicles[handle.0];
        let (was_driver, was_authority) =
            std::mem::replace(&mut vehicle.announced, (driver, authority));
        let lost_its_driver = was_driver != NOBODY && driver != was_driver;
        if self.local.is_some() {
            self.impose(handle, authority);
        }
        if authority == own_id
            && (lost_its_driver || (transferred && driver == NOBODY && own_id == HOST))
        {
            self.events.push_back(Event::Abandoned(handle));
        }
        self.events.extend((authority != was_authority).then_some(Event::AuthorityChanged(
            handle,
            was_authority,
            authority,
        )));
        self.events.extend(
            (driver != was_driver).then_some(Event::DriverChanged(handle, was_driver, driver)),
        );
    }

    pub(super) fn impose(&mut self, handle: Handle, authority: PeerId) {
        self.vehicles[handle.0].claimed = authority;
        self.events.push_back(Event::Authority(handle, authority));
    }

    pub(super) fn all_handles(&self) -> Vec<Handle> {
        self.vehicles.iter().map(|(index, _)| Handle(index)).collect()
    }
}
