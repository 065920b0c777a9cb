//! A client's side of the roster: copying the host's ledger, and tying its vehicles to that.

use super::seat::Seat;
use super::{Change, Register};
use crate::model::{DropReason, Event, HOST, Placement, SharedTime, VehicleId, WorldTime};
use crate::wire::Message;

/// After this many seconds without a ledger entry, a vehicle is reported.
const UNLISTED_PATIENCE: f64 = 10.0;

/// When one side frees a vehicle, the other is likely to do so too, as in a level reload. So a new
/// node keeps off the old entry of its key, and an old node off the new entry, until the host has
/// run this many seconds more.
const CLOSING_TIME: f64 = 1.0;

/// What only a client keeps.
#[derive(Debug, Default)]
pub(super) struct ClientState {
    /// The time in the host's latest packet.
    host_time: SharedTime,
}

/// The roster of a client.
#[derive(Debug)]
pub struct Client<'a> {
    pub(super) state: &'a mut ClientState,
    pub(super) register: &'a mut Register,
}

impl Client<'_> {
    /// Notes how far the host has run.
    pub fn hear_host(&mut self, time: SharedTime) {
        self.state.host_time = time;
    }

    /// Has a vehicle that is not here yet start from `placement` when it comes.
    pub fn keep_placement(&mut self, id: VehicleId, placement: Placement) {
        if let Some(entry) = self.register.ledger.get_mut(id) {
            entry.placement = Some(placement);
        }
    }

    /// Takes a message from the host.
    pub(super) fn obey(&mut self, message: Message) -> Result<(), DropReason> {
        match message {
            Message::Entry { id, key, authority, driver, epoch } => {
                self.learn_entry(id, &key, Seat::new(driver, authority), epoch);
            }
            Message::Close { id } => self.close_entry(id),
            Message::Notice { name, value } => self.register.notices.set(&name, value)?,
            Message::Place { id, epoch, time, motion } => {
                let placement =
                    Placement { time: WorldTime(time), origin: motion, is_centre: false };
                self.place(id, epoch, placement)?;
            }
            Message::Refused { id, reason } => {
                if let Some(handle) = self.register.handle_of(id) {
                    self.register.announce(Event::SeatRefused(handle, reason));
                }
            }
            Message::Value { id, index, bytes } => {
                let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
                entry.values.insert(index, bytes.clone());
                if let Some(handle) = entry.handle {
                    self.register.announce(Event::Value { handle, peer: HOST, index, bytes });
                }
            }
            _ => return Err(DropReason::NotAuthority),
        }
        Ok(())
    }

    /// Ties vehicles to the entries that have come for them. The rest have waited `step` longer.
    pub(super) fn list_new_vehicles(&mut self, step: f64) {
        for handle in self.register.unlisted() {
            let (member, ledger) = (self.register.member(handle), &self.register.ledger);
            let is_open = |id: &VehicleId| {
                ledger.get(*id).is_some_and(|entry| self.has_passed(entry.closing_until))
                    && self.has_passed(member.closing_until)
            };
            if let Some(id) = ledger.id_of(&member.key).filter(is_open) {
                self.register.list(handle, id);
            } else if let Some(waited) = &mut self.register.member_mut(handle).unlisted_for {
                *waited += step;
                if *waited > UNLISTED_PATIENCE {
                    self.register.push(Change::Overdue(handle));
                }
            }
        }
    }

    /// This peer has freed the vehicle of an entry.
    pub(super) fn release(&mut self, id: VehicleId) {
        if let Some(entry) = self.register.ledger.get_mut(id) {
            entry.closing_until = self.state.host_time + CLOSING_TIME;
        }
    }

    fn learn_entry(&mut self, id: VehicleId, key: &str, seat: Seat, epoch: u8) {
        if self.register.ledger.id_of(key) == Some(id) {
            return self.update_entry(id, seat, epoch);
        }
        self.close_entry(id);
        if let Some(other) = self.register.ledger.id_of(key) {
            self.close_entry(other);
        }
        self.register.ledger.open(id, key, seat);
        self.register.begin_epoch(id, epoch);
        if let Some(handle) = self.register.find(key)
            && self.has_passed(self.register.member(handle).closing_until)
        {
            self.register.list(handle, id);
        }
    }

    fn update_entry(&mut self, id: VehicleId, seat: Seat, epoch: u8) {
        let (authority, old_epoch) = (seat.authority, self.register.ledger.epoch(id));
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        let is_transferred = (entry.seat().authority, old_epoch) != (authority, epoch);
        if is_transferred {
            entry.placement = None;
            if authority == self.register.own_id() {
                self.register.push(Change::Inherited(id));
            }
            self.register.begin_epoch(id, epoch);
        }
        self.register.ledger.set_seat(id, seat);
        self.register.follow_entry(id, is_transferred);
    }

    fn close_entry(&mut self, id: VehicleId) {
        if let Some(handle) = self.register.close(id) {
            self.register.unlist(handle);
            self.register.member_mut(handle).closing_until = self.state.host_time + CLOSING_TIME;
        }
    }

    fn place(&mut self, id: VehicleId, epoch: u8, placement: Placement) -> Result<(), DropReason> {
        let old_epoch = self.register.ledger.epoch(id);
        let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        if std::mem::replace(&mut entry.was_placed, true) && old_epoch == epoch {
            return Ok(());
        }
        let handle = entry.handle;
        entry.placement = handle.is_none().then_some(placement);
        self.register.begin_epoch(id, epoch);
        if let Some(handle) = handle {
            self.register.push(Change::Placed(handle, placement));
        }
        Ok(())
    }

    fn has_passed(&self, time: SharedTime) -> bool {
        time <= self.state.host_time
    }
}
