//! The host's side of the roster: writing the ledger, and deciding seats.

use std::collections::BTreeSet;

use super::attendance::Roll;
use super::heritage::Searches;
use super::police::Police;
use super::seat::{Seat, Whereabouts};
use super::{Change, Register, Rules};
use crate::model::{
    Attendance, DropReason, Event, HostTerms, Moment, NOBODY, PeerId, SeatTerms, VehicleId,
    Violation,
};
use crate::wire::Message;

/// A call that only the host may make, made elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "only the host may do that. Call it on the peer whose id is the VehicleNetwork's host_peer"
)]
pub struct NotHost;

/// What only the host keeps.
#[derive(Debug, Default)]
pub(super) struct HostState {
    pub police: Police,
    pub roll: Roll,
    pub searches: Searches,
    /// The entries whose seats wait for a time.
    pub timed_seats: BTreeSet<VehicleId>,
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
        self.take_back(peer);
        self.change_player(self.register.own_id(), |host| host.can_inherit = true);
        let Register { ledger, notices, players, .. } = &*self.register;
        let mut messages: Vec<_> =
            ledger.ids().into_iter().flat_map(|id| ledger.messages(id)).collect();
        messages.extend(
            notices
                .under("")
                .map(|(name, value)| Message::Notice { name: name.into(), value: Some(value) }),
        );
        if self.register.has_heirs() {
            messages.extend(self.register.heritage.settings.map(Message::Settings));
            messages.extend(self.state.timed_seats.iter().filter_map(|id| self.timers(*id)));
            messages
                .extend(players.iter().map(|(&peer, &player)| Message::Player { peer, player }));
        }
        messages.push(Message::Complete);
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
        if whereabouts == Whereabouts::Unknown {
            self.register.miss_avatar();
        }
        match result {
            Ok(()) => {}
            Err(reason) if peer == self.register.own_id() => {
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
        let (now, rules) = (self.now.shared.0, self.rules.seats);
        self.change_seat(id, |seat| match driver {
            NOBODY => seat.vacate(now, &rules),
            _ => *seat = Seat::new(driver, driver),
        });
    }

    /// Has `authority` simulate the vehicle with nobody in its seat.
    pub fn assign_authority(&mut self, id: VehicleId, authority: PeerId) {
        self.change_seat(id, |seat| *seat = Seat::new(NOBODY, authority));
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
            Message::Value { id, name, bytes } => self.receive_value(from, (id, name, bytes)),
            Message::Released { id } => self.renew(id, from),
            Message::Complete => {
                self.change_player(from, |player| player.can_inherit = true);
                Ok(())
            }
            Message::Entry { id, .. } | Message::Close { id } | Message::Place { id, .. } => {
                self.accuse(id, from, Violation::Hijack);
                Err(DropReason::NotAuthority)
            }
            _ => Err(DropReason::NotAuthority),
        }
    }

    /// `attendance` says whether a peer is there.
    pub(super) fn list_new_vehicles(&mut self, attendance: impl Fn(PeerId) -> Attendance) {
        for handle in self.register.unlisted() {
            if self.register.is_outdated(handle) {
                continue;
            }
            let key = self.register.member(handle).key.clone();
            // An entry without a node is from the host before.
            let id = match self.register.ledger.id_of(&key) {
                Some(id) => id,
                None => {
                    let Some(id) = self.register.ledger.free_id(self.now.local) else { return };
                    let seat = self.first_seat(handle, &attendance);
                    self.register.ledger.open(id, &key, seat);
                    self.note_hands(id);
                    self.note_jump(id);
                    self.broadcast_entry(id);
                    id
                }
            };
            self.register.list(handle, id);
            if let Some(entry) = self.register.ledger.get(id) {
                // A node that has come late must not give away what the last host has hidden.
                let own = self.register.viewers(handle);
                let viewers = if own.is_restricted { own } else { entry.viewers() };
                self.inherit_terms(id, viewers.clone());
            }
            self.publish_viewers(id);
            self.change_seat(id, |_| {});
            self.publish_terms(id);
        }
    }

    /// Tells everyone an entry's speed limit, and any heirs its terms, if those have changed.
    pub(super) fn publish_terms(&mut self, id: VehicleId) {
        let Some(handle) = self.register.handle_of(id) else { return };
        let SeatTerms { is_locked, expected_top_speed, is_served, .. } =
            self.register.member(handle).terms;
        let speed = self.rules.checks.hitting_limit(expected_top_speed);
        let terms = self.register.has_heirs().then_some(HostTerms {
            is_locked,
            expected_top_speed,
            is_served,
        });
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        let before = (
            std::mem::replace(&mut entry.limit, speed),
            std::mem::replace(&mut entry.terms, terms),
        );
        if before.0 != speed {
            self.broadcast(Message::Limit { id, speed });
            self.register.follow_limit(id);
        }
        if let Some(terms) = terms
            && before.1 != Some(terms)
        {
            self.broadcast(Message::Terms { id, terms });
        }
    }

    /// This peer has freed the vehicle of an entry.
    pub(super) fn release(&mut self, id: VehicleId) {
        self.close(id);
        self.broadcast(Message::Close { id });
    }

    /// This peer has inherited an entry, and has no node for it.
    pub(super) fn drop_entry(&mut self, id: VehicleId) {
        self.close(id);
        self.broadcast(Message::Dropped { id });
    }

    fn close(&mut self, id: VehicleId) {
        self.register.close(id);
        self.register.ledger.retire(id, self.now.local);
        self.state.police.forget_vehicle(id);
        self.state.timed_seats.remove(&id);
        self.state.searches.remove(&id);
    }

    /// Lets the seats' timers run.
    pub(super) fn advance_seats(&mut self) {
        let now = self.now.shared.0;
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
        let is_served = match entry.handle {
            Some(handle) => self.register.member(handle).terms.is_served,
            None => entry.terms.is_some_and(|terms| terms.is_served),
        };
        if is_served || seat.authority == NOBODY {
            seat.authority = self.keeper_of(id, &Seat::new(seat.driver, before.authority));
        }
        let (timed, is_timed) = (&mut self.state.timed_seats, seat.is_due(f64::INFINITY));
        _ = if is_timed { timed.insert(id) } else { timed.remove(&id) };
        let has_new_hands = (seat.driver, seat.authority) != (before.driver, before.authority);
        // A client drops the timers with each entry.
        let has_new_timers =
            if has_new_hands { is_timed } else { seat.timers() != before.timers() };
        self.register.ledger.set_seat(id, seat);
        if has_new_hands {
            self.hand_over(id, before.authority);
        }
        if has_new_timers && self.register.has_heirs() {
            self.timers(id).into_iter().for_each(|message| self.broadcast(message));
        }
    }

    /// Notes that an entry's driver and authority are new to the clients.
    pub(super) fn note_hands(&mut self, id: VehicleId) {
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        entry.changed = self.now.local;
        self.state.roll.add(entry.seat(), self.now.local);
    }

    /// Makes an entry's snapshots stale by beginning its next epoch. A client that has just claimed a prop
    /// already sends in that one, and is no intruder for it.
    pub(super) fn outdate_snapshots(&mut self, id: VehicleId) {
        let register = &self.register;
        let is_prop = register.handle_of(id).is_some_and(|it| register.member(it).terms.is_prop);
        if let Some(entry) = self.register.ledger.get_mut(id).filter(|_| is_prop) {
            entry.changed = self.now.local;
        }
        self.register.begin_next_epoch(id);
    }

    /// Carries out a new driver or authority of an entry that `last_authority` has simulated.
    fn hand_over(&mut self, id: VehicleId, last_authority: PeerId) {
        self.note_hands(id);
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        let (authority, names) = (entry.seat().authority, entry.values.names());
        let jumped = entry.placing.jumped;
        let (is_transferred, is_renewed) =
            (authority != last_authority, std::mem::take(&mut entry.is_released));
        if is_transferred {
            entry.values.forget_offers();
            if is_renewed {
                entry.values = Default::default();
            }
            self.pass_placement(id, authority);
            self.outdate_snapshots(id);
        }
        self.broadcast_entry(id);
        self.register.follow_entry(id, is_transferred);
        if is_transferred {
            // The old authority may have changed some too late.
            names.into_iter().for_each(|name| self.restore_value(id, name, last_authority));
            if is_renewed {
                self.start_new_node(id);
            } else if authority != self.register.own_id() {
                self.register.push(Change::Entrusted {
                    id,
                    from: last_authority,
                    to: authority,
                    jumped,
                });
            }
        }
    }

    /// Client `from` has freed its node of an entry, and may make another somewhere else.
    fn renew(&mut self, id: VehicleId, from: PeerId) -> Result<(), DropReason> {
        if from != self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.authority {
            return Err(DropReason::NotAuthority);
        }
        self.outdate_snapshots(id);
        self.broadcast_entry(id);
        self.register.follow_entry(id, true);
        self.start_new_node(id);
        Ok(())
    }

    fn timers(&self, id: VehicleId) -> Option<Message> {
        let (returns_at, kept) = self.register.seat(id)?.timers();
        Some(Message::Timers { id, returns_at, kept })
    }

    fn broadcast_entry(&mut self, id: VehicleId) {
        self.register.ledger.message(id).into_iter().for_each(|message| self.broadcast(message));
    }

    pub(super) fn broadcast(&mut self, message: Message) {
        self.register.push(Change::Broadcast(message, NOBODY));
    }
}
