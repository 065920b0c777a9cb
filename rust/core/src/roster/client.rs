//! A client's side of the roster: copying the host's ledger, and tying its vehicles to that.

use std::collections::{BTreeMap, BTreeSet};

use super::seat::Seat;
use super::values::Reliables;
use super::{Change, Register};
use crate::model::{
    DropReason, Event, LocalTime, Notices, PeerId, Placement, SharedTime, VehicleId, WorldTime,
};
use crate::wire::{MAX_VEHICLES, Message, Player};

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
    /// Whether the present host's whole ledger has come.
    pub is_complete: bool,
    /// Some while a ledger is coming in over that of the host before.
    handover: Option<Handover>,
}

/// The old ledger stays in force until the new one is whole, so that nothing blinks meanwhile.
#[derive(Debug, Default)]
struct Handover {
    /// The entries that the new host has not named yet.
    unconfirmed: BTreeSet<VehicleId>,
    /// Those that this peer has simulated all along, whose nodes have the newest values.
    own: BTreeSet<VehicleId>,
    notices: Notices,
    players: BTreeMap<PeerId, Player>,
}

impl ClientState {
    /// For a peer whose game goes on under another host, at that shared `time`.
    pub fn continuing(host_time: SharedTime) -> Self {
        Self { host_time, ..Self::default() }
    }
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

    /// The host has answered, and its ledger follows.
    pub fn begin_ledger(&mut self) {
        let unconfirmed = self.register.ledger.ids().into_iter().collect();
        self.state.handover = Some(Handover { unconfirmed, ..Handover::default() });
        self.state.is_complete = false;
    }

    /// Has a vehicle that is not here yet start from `placement` when it comes.
    pub fn keep_placement(&mut self, id: VehicleId, placement: Placement) {
        if let Some(entry) = self.register.ledger.get_mut(id) {
            entry.placement = Some(placement);
        }
    }

    /// Takes a message from the host.
    pub(super) fn obey(&mut self, message: Message, now: LocalTime) -> Result<(), DropReason> {
        match message {
            Message::Entry { id, key, authority, driver, epoch } => {
                self.learn_entry(id, &key, Seat::new(driver, authority), epoch);
            }
            Message::Close { id } => {
                self.register.outdate(id);
                self.close_entry(id);
            }
            Message::Dropped { id } => self.close_entry(id),
            Message::Notice { name, value } => match &mut self.state.handover {
                Some(handover) => handover.notices.set(&name, value)?,
                None => self.register.notices.set(&name, value)?,
            },
            Message::Rebuffed { id } => self.register.drop_claim(id),
            Message::Sight { id, is_concealed } => self.learn_sight(id, is_concealed)?,
            Message::Complete => self.complete_ledger(),
            Message::Player { peer, player } => self.learn_player(peer, player)?,
            Message::Limit { id, speed } => {
                self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?.limit = speed;
                self.register.follow_limit(id);
            }
            Message::Terms { id, terms } => {
                let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
                entry.terms = Some(terms);
            }
            Message::Viewers { id, viewers } => self.register.ledger.set_viewers(id, viewers),
            Message::Settings(settings) => self.register.heritage.settings = Some(settings),
            Message::Timers { id, returns_at, kept } => {
                let mut seat = self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.clone();
                seat.set_timers((returns_at, kept));
                self.register.ledger.set_seat(id, seat);
            }
            Message::Place { id, epoch, time, motion, is_centre } => {
                let placement = Placement { time: WorldTime(time), origin: motion, is_centre };
                self.place(id, epoch, placement)?;
            }
            Message::Refused { id, reason } => {
                if let Some(handle) = self.register.handle_of(id) {
                    self.register.member_mut(handle).seat_wish = None;
                    self.register.announce(Event::SeatRefused(handle, reason));
                }
            }
            Message::Value { id, name, bytes } => {
                let is_own = self.state.handover.as_ref().is_some_and(|it| it.own.contains(&id));
                self.register.copy_value((id, name, bytes), is_own, now)?;
            }
            _ => return Err(DropReason::NotAuthority),
        }
        Ok(())
    }

    /// Ties vehicles to the entries that have come for them. The rest have waited `step` longer.
    pub(super) fn list_new_vehicles(&mut self, step: f64) {
        for handle in self.register.unlisted() {
            if self.register.is_outdated(handle) {
                self.register.report_outdated(handle);
                continue;
            }
            let (member, ledger) = (self.register.member(handle), &self.register.ledger);
            let is_open = |id: &VehicleId| {
                ledger
                    .get(*id)
                    .is_some_and(|entry| !entry.is_released && self.has_passed(entry.closing_until))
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

    /// This peer has freed the vehicle of an entry. If it simulated that, the host must know that a
    /// new node will start from somewhere else.
    pub(super) fn release(&mut self, id: VehicleId) {
        let (own_id, host) = (self.register.own_id(), self.register.host());
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        entry.closing_until = self.state.host_time + CLOSING_TIME;
        if entry.seat().authority == own_id {
            entry.is_released = true;
            self.register.push(Change::Send(host, Message::Released { id }));
        }
    }

    /// A new host has an entry too, with `seat`. All else about it is about to be said again.
    fn confirm_entry(&mut self, id: VehicleId, seat: &Seat) {
        let own_id = self.register.own_id();
        if let Some(handover) = &mut self.state.handover
            && handover.unconfirmed.remove(&id)
            && let Some(entry) = self.register.ledger.get_mut(id)
        {
            (entry.values, entry.limit, entry.is_concealed) = (Reliables::default(), None, false);
            if [entry.seat().authority, seat.authority] == [own_id; 2] && entry.handle.is_some() {
                handover.own.insert(id);
            }
        }
    }

    fn complete_ledger(&mut self) {
        let Some(Handover { unconfirmed, notices, players, .. }) = self.state.handover.take()
        else {
            return;
        };
        unconfirmed.into_iter().for_each(|id| self.close_entry(id));
        self.register.notices.replace(notices);
        (self.register.players, self.state.is_complete) = (players, true);
        if self.register.has_heirs() {
            self.register.push(Change::Send(self.register.host(), Message::Complete));
        }
        self.register.all().into_iter().for_each(|handle| self.register.repeat_wish(handle));
    }

    fn learn_player(&mut self, peer: PeerId, player: Player) -> Result<(), DropReason> {
        let players = match &mut self.state.handover {
            Some(handover) => &mut handover.players,
            None => &mut self.register.players,
        };
        if player == Player::default() {
            players.remove(&peer);
        } else if players.len() < MAX_VEHICLES {
            players.insert(peer, player);
        } else {
            return Err(DropReason::Flood);
        }
        Ok(())
    }

    fn learn_entry(&mut self, id: VehicleId, key: &str, seat: Seat, epoch: u8) {
        if self.register.ledger.id_of(key) == Some(id) {
            self.confirm_entry(id, &seat);
            return self.update_entry(id, seat, epoch);
        }
        self.close_entry(id);
        if let Some(other) = self.register.ledger.id_of(key) {
            self.close_entry(other);
        }
        self.register.ledger.open(id, key, seat);
        self.register.begin_epoch(id, epoch);
        if self.state.is_complete {
            self.register.expect_node(id);
        }
        if let Some(handle) = self.register.find(key)
            && !self.register.is_outdated(handle)
            && self.has_passed(self.register.member(handle).closing_until)
        {
            self.register.list(handle, id);
        }
    }

    fn update_entry(&mut self, id: VehicleId, seat: Seat, epoch: u8) {
        let (authority, old_epoch) = (seat.authority, self.register.ledger.epoch(id));
        if authority != self.register.own_id() {
            self.register.drop_claim(id);
        }
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        let is_granted = std::mem::take(&mut entry.is_claimed);
        let is_transferred = (entry.seat().authority, old_epoch) != (authority, epoch);
        entry.is_released = false;
        if is_transferred {
            if authority != entry.seat().authority
                && authority == self.register.own_id()
                && !is_granted
            {
                self.register.push(Change::Inherited(id));
            }
            self.register.begin_epoch(id, epoch);
        }
        self.register.ledger.set_seat(id, seat);
        self.register.follow_entry(id, is_transferred && !is_granted);
    }

    fn close_entry(&mut self, id: VehicleId) {
        if let Some(Handover { unconfirmed, own, .. }) = &mut self.state.handover {
            unconfirmed.remove(&id);
            own.remove(&id);
        }
        if let Some(handle) = self.register.close(id) {
            self.register.unlist(handle);
            self.register.member_mut(handle).closing_until = self.state.host_time + CLOSING_TIME;
        }
    }

    fn place(&mut self, id: VehicleId, epoch: u8, placement: Placement) -> Result<(), DropReason> {
        self.register.drop_claim(id);
        let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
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
