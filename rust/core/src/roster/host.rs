//! The host's side of the roster: writing the ledger, and deciding seats and reliable values.

use std::collections::{BTreeMap, BTreeSet};

use super::police::Police;
use super::seat::{Seat, Whereabouts};
use super::{Change, Register, Rules};
use crate::model::{
    DropReason, Event, HOST, Moment, Motion, NOBODY, PeerId, Placement, VehicleId, Violation,
};
use crate::wire::{MAX_RELIABLE_VALUES, Message};

/// A call that only the host may make, made elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("only the host may do that. Call it where multiplayer.is_server() is true")]
pub struct NotHost;

/// What only the host keeps.
#[derive(Debug, Default)]
pub(super) struct HostState {
    pub police: Police,
    player_keys: BTreeMap<PeerId, String>,
    /// The entries whose seats wait for a time.
    timed_seats: BTreeSet<VehicleId>,
}

impl HostState {
    /// For a peer that goes online, which keeps the names that the game has given meanwhile.
    pub fn keeping_keys(self) -> Self {
        Self { player_keys: self.player_keys, ..Self::default() }
    }
}

/// The roster of the host, or of a peer that is offline, at one moment.
#[derive(Debug)]
pub struct Host<'a> {
    pub(super) state: &'a mut HostState,
    pub(super) register: &'a mut Register,
    pub(super) rules: &'a Rules,
    pub(super) now: Moment,
}

impl Host<'_> {
    /// Tells a peer that has joined all that it needs to know.
    pub fn greet(&mut self, peer: PeerId) {
        // A name comes after all that begin with it, and so can head them.
        let mut notices: Vec<_> = self.register.notices.under("").collect();
        notices.reverse();
        let notice =
            |(name, value): (&str, u64)| Message::Notice { name: name.into(), value: Some(value) };
        let messages: Vec<_> =
            self.register.ledger.messages().chain(notices.into_iter().map(notice)).collect();
        messages.into_iter().for_each(|message| self.register.push(Change::Send(peer, message)));
    }

    /// Posts a notice, or with no value takes it down.
    pub fn post(&mut self, name: &str, value: Option<u64>) {
        if self.register.notices.set(name, value).is_ok() {
            self.broadcast(Message::Notice { name: name.to_owned(), value });
        }
    }

    /// `peer` asks for a seat, from `whereabouts`.
    pub fn request_seat(&mut self, id: VehicleId, peer: PeerId, whereabouts: Whereabouts) {
        let Some(handle) = self.register.handle_of(id) else { return };
        let (is_locked, rules) = (self.register.member(handle).terms.is_locked, self.rules.seats);
        let mut result = Ok(());
        self.change_seat(id, |seat| result = seat.request(peer, is_locked, whereabouts, &rules));
        match result {
            Ok(()) => {}
            Err(reason) if peer == HOST => {
                self.register.announce(Event::SeatRefused(handle, reason))
            }
            Err(reason) => self.register.push(Change::Send(peer, Message::Refused { id, reason })),
        }
    }

    /// `peer` gets out, if it drives.
    pub fn leave_seat(&mut self, id: VehicleId, peer: PeerId) {
        if self.register.seat(id).is_some_and(|seat| seat.driver == peer) {
            self.assign_driver(id, NOBODY);
        }
    }

    /// Seats `driver` whatever the lock and the distance, or with [`NOBODY`] empties the seat.
    pub fn assign_driver(&mut self, id: VehicleId, driver: PeerId) {
        let (now, rules) = (self.now.local.0, self.rules.seats);
        self.change_seat(id, |seat| match driver {
            NOBODY => seat.vacate(now, &rules),
            _ => *seat = Seat::new(driver, driver),
        });
    }

    /// Has `authority` simulate the vehicle with nobody in its seat.
    pub fn assign_authority(&mut self, id: VehicleId, authority: PeerId) {
        self.change_seat(id, |seat| *seat = Seat::new(NOBODY, authority));
    }

    /// Names the player behind `peer`, who gets back any seat that was kept under that name.
    pub fn set_player_key(&mut self, peer: PeerId, key: &str) {
        self.state.player_keys.insert(peer, key.to_owned());
        for id in self.state.timed_seats.clone() {
            self.change_seat(id, |seat| seat.recognise(peer, key));
        }
    }

    /// Teleports the origin of a vehicle that another peer simulates.
    pub fn place(&mut self, id: VehicleId, origin: Motion) {
        let placement = Placement { time: self.now.world, origin, is_centre: false };
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        entry.placement = Some(placement);
        let handle = entry.handle;
        self.state.police.start_over(id, Some((origin.pose, placement.time)));
        self.register.begin_next_epoch(id);
        let epoch = self.register.ledger.epoch(id);
        self.broadcast(Message::Place { id, epoch, time: placement.time.0, motion: origin });
        if let Some(handle) = handle {
            self.register.push(Change::Placed(handle, placement));
        }
    }

    /// Takes the game's verdict on a reliable value from client `peer`: its bytes, or none.
    pub fn judge_value(&mut self, id: VehicleId, peer: PeerId, index: u8, bytes: Option<Vec<u8>>) {
        match bytes {
            Some(bytes) => self.register.spread_value(id, index, bytes, peer),
            None => {
                self.accuse(id, peer, Violation::Property);
                self.restore_value(id, index, peer);
            }
        }
    }

    /// Takes a message from a client. `whereabouts` says where that is, as seen from a vehicle.
    pub(super) fn serve(
        &mut self,
        from: PeerId,
        message: Message,
        whereabouts: impl FnOnce(&Register, VehicleId) -> Whereabouts,
    ) -> Result<(), DropReason> {
        match message {
            Message::Seat { id, enter } => {
                self.register.seat(id).ok_or(DropReason::UnknownVehicle)?;
                match enter {
                    true => self.request_seat(id, from, whereabouts(self.register, id)),
                    false => self.leave_seat(id, from),
                }
                Ok(())
            }
            Message::Value { id, index, bytes } => self.receive_value(from, id, index, bytes),
            Message::Entry { id, .. } | Message::Close { id } | Message::Place { id, .. } => {
                self.accuse(id, from, Violation::Hijack);
                Err(DropReason::NotAuthority)
            }
            _ => Err(DropReason::NotAuthority),
        }
    }

    pub(super) fn list_new_vehicles(&mut self) {
        for handle in self.register.unlisted() {
            let Some(id) = self.register.ledger.free_id() else { return };
            let (key, seat) =
                (self.register.member(handle).key.clone(), self.register.seat_of(handle));
            self.register.ledger.open(id, &key, seat);
            self.broadcast_entry(id);
            self.register.list(handle, id);
        }
    }

    /// This peer has freed the vehicle of an entry.
    pub(super) fn release(&mut self, id: VehicleId) {
        self.register.close(id);
        self.register.ledger.retire(id);
        self.state.police.forget_vehicle(id);
        self.state.timed_seats.remove(&id);
        self.broadcast(Message::Close { id });
    }

    /// Takes over the vehicles of a peer that has gone.
    pub(super) fn part_from(&mut self, peer: PeerId) {
        self.list_new_vehicles();
        self.state.police.forget_peer(peer);
        let (key, rules) = (self.state.player_keys.remove(&peer), self.rules.seats);
        let now = self.now.local.0;
        for id in self.register.ledger.ids() {
            self.change_seat(id, |seat| seat.disconnect(peer, key.as_deref(), now, &rules));
        }
    }

    /// Lets the seats' timers run.
    pub(super) fn advance_seats(&mut self) {
        let now = self.now.local.0;
        let is_due = |id: &VehicleId| self.register.seat(*id).is_some_and(|seat| seat.is_due(now));
        for id in self.state.timed_seats.iter().copied().filter(is_due).collect::<Vec<_>>() {
            self.change_seat(id, |seat| seat.advance(now));
        }
    }

    /// Changes a seat, and tells everyone if that changes the entry. Every transfer comes this way.
    pub(super) fn change_seat(&mut self, id: VehicleId, change: impl FnOnce(&mut Seat)) {
        let Some(entry) = self.register.ledger.get(id) else { return };
        let (mut seat, before) = (entry.seat().clone(), entry.seat().clone());
        change(&mut seat);
        if entry.handle.is_some_and(|handle| self.register.member(handle).terms.is_served) {
            seat.authority = HOST;
        }
        let timed = &mut self.state.timed_seats;
        _ = if seat.is_due(f64::INFINITY) { timed.insert(id) } else { timed.remove(&id) };
        let Seat { driver, authority, .. } = seat;
        self.register.ledger.set_seat(id, seat);
        if (driver, authority) == (before.driver, before.authority) {
            return;
        } else if before.driver != NOBODY && before.driver != before.authority {
            self.state.police.note_parting(id, before.driver, self.now.local);
        }
        let is_transferred = authority != before.authority;
        if is_transferred {
            self.register.ledger.get_mut(id).into_iter().for_each(|entry| entry.placement = None);
            self.register.begin_next_epoch(id);
        }
        self.broadcast_entry(id);
        self.register.follow_entry(id, is_transferred);
        if is_transferred {
            // The old authority may have changed some too late.
            for index in 0..MAX_RELIABLE_VALUES as u8 {
                self.restore_value(id, index, before.authority);
            }
            if authority != HOST {
                self.register.push(Change::Entrusted(id, authority));
            }
        }
    }

    fn receive_value(
        &mut self,
        from: PeerId,
        id: VehicleId,
        index: u8,
        bytes: Vec<u8>,
    ) -> Result<(), DropReason> {
        if from != self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.authority {
            // Not a hijack: a value carries no epoch, and may be from just before a transfer.
            return Err(DropReason::NotAuthority);
        } else if bytes.len() > self.rules.max_reliable_bytes {
            self.accuse(id, from, Violation::Property);
            return Err(DropReason::Oversized);
        }
        if let Some(handle) = self.register.handle_of(id) {
            self.register.announce(Event::Value { handle, peer: from, index, bytes });
        }
        Ok(())
    }

    /// Gives `peer` the ledger's value again, in place of its own.
    fn restore_value(&mut self, id: VehicleId, index: u8, peer: PeerId) {
        let Some(entry) = self.register.ledger.get(id) else { return };
        let Some(bytes) = entry.values.get(&index).cloned() else { return };
        if peer != HOST {
            self.register.push(Change::Send(peer, Message::Value { id, index, bytes }));
        } else if let Some(handle) = entry.handle {
            self.register.announce(Event::Value { handle, peer, index, bytes });
        }
    }

    fn broadcast_entry(&mut self, id: VehicleId) {
        self.register.ledger.message(id).into_iter().for_each(|message| self.broadcast(message));
    }

    fn broadcast(&mut self, message: Message) {
        self.register.push(Change::Broadcast(message, NOBODY));
    }
}
