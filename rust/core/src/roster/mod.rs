//! Which vehicles there are, who drives each and who simulates it, and whether to believe a client.
//!
//! The roster touches no body and no connection. Each call leaves [`Change`]s, which the session
//! takes with [`Roster::poll_change`] and carries out.

mod change;
mod checks;
mod client;
mod host;
mod ledger;
mod police;
mod register;
mod rulings;
mod seat;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use glam::DVec3;

pub use change::{Change, Seating};
pub use checks::CheckRules;
pub use client::Client;
pub use host::{Host, NotHost};
pub use police::Evidence;
pub use register::{AddError, Register};
pub use seat::{Seat, SeatRules, Whereabouts};

use client::ClientState;
use host::HostState;

use crate::model::{
    DropReason, HOST, Handle, MAX_LEAD, Moment, NOBODY, PeerId, SeatTerms, SharedTime, VehicleId,
    Violation,
};
use crate::wire::{Message, Record};

/// How far a sender's clock may be ahead of ours, in seconds.
pub const MAX_CLOCK_ERROR: f64 = 0.1;
/// The oldest snapshot that is used, in seconds.
const MAX_AGE: f64 = 3.0;

/// The numbers that the host decides by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// For seats.
    pub seats: SeatRules,
    /// For the checks of clients' vehicles.
    pub checks: CheckRules,
    /// The largest value of a reliable property.
    pub max_reliable_bytes: usize,
}

impl Default for Rules {
    fn default() -> Self {
        Self { seats: Default::default(), checks: Default::default(), max_reliable_bytes: 16_384 }
    }
}

#[derive(Debug)]
enum Side {
    /// Also a peer that is offline.
    Host(HostState),
    Client(ClientState),
}

impl Default for Side {
    fn default() -> Self {
        Self::Host(HostState::default())
    }
}

/// One peer's roster. The default is offline.
#[derive(Debug, Default)]
pub struct Roster {
    register: Register,
    side: Side,
    rules: Rules,
    /// Where each peer's avatar is; none in a game that registers no avatars.
    avatars: Option<BTreeMap<PeerId, DVec3>>,
}

impl Roster {
    /// For questions about vehicles and seats.
    pub fn register(&self) -> &Register {
        &self.register
    }

    /// What only the host may do.
    pub fn host(&mut self, now: Moment) -> Result<Host<'_>, NotHost> {
        let Side::Host(state) = &mut self.side else { return Err(NotHost) };
        Ok(Host { state, register: &mut self.register, rules: &self.rules, now })
    }

    /// What only a client does.
    pub fn client(&mut self) -> Option<Client<'_>> {
        let Side::Client(state) = &mut self.side else { return None };
        Some(Client { state, register: &mut self.register })
    }

    /// The next thing to carry out.
    pub fn poll_change(&mut self) -> Option<Change> {
        self.register.pop()
    }

    /// Takes the host's numbers.
    pub fn set_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// Says where `peer`'s avatar is, or that it has none. From the first call on, a peer needs an
    /// avatar to get a seat.
    pub fn set_avatar(&mut self, peer: PeerId, position: Option<DVec3>) {
        let avatars = self.avatars.get_or_insert_default();
        match position {
            Some(position) => avatars.insert(peer, position),
            None => avatars.remove(&peer),
        };
    }

    /// Each avatar's peer and place.
    pub fn avatars(&self) -> impl Iterator<Item = (PeerId, DVec3)> {
        self.avatars.iter().flatten().map(|(peer, position)| (*peer, *position))
    }

    /// Starts afresh as peer `own_id`, or offline.
    pub fn connect(&mut self, own_id: Option<PeerId>) {
        self.side = match (own_id.unwrap_or(HOST), std::mem::take(&mut self.side)) {
            (HOST, Side::Host(state)) if !self.register.is_online() => {
                Side::Host(state.keeping_keys())
            }
            (HOST, _) => Side::default(),
            _ => Side::Client(ClientState::default()),
        };
        self.register.connect(own_id);
        self.register.forget_host();
    }

    /// On a client: the host's network node has gone, and its ledger with it.
    pub fn forget_host(&mut self) {
        self.side = Side::Client(ClientState::default());
        self.register.forget_host();
    }

    /// A client has gone. The host takes over its vehicles.
    pub fn part_from(&mut self, peer: PeerId, now: Moment) {
        let Ok(mut host) = self.host(now) else { return };
        host.part_from(peer);
        self.avatars.iter_mut().for_each(|avatars| _ = avatars.remove(&peer));
    }

    /// Adds the vehicle that every peer knows as `key`, whose node has the multiplayer `authority`.
    pub fn add(&mut self, key: &str, authority: PeerId) -> Result<Handle, AddError> {
        self.register.add(key, authority)
    }

    /// Removes a vehicle for good. On the host this closes its ledger entry.
    pub fn remove(&mut self, handle: Handle, now: Moment) {
        let Some(id) = self.register.remove(handle) else { return };
        match self.host(now) {
            Ok(mut host) => host.release(id),
            Err(NotHost) => self.client().iter_mut().for_each(|client| client.release(id)),
        }
    }

    /// Takes those of a vehicle's settings that bear on its seat.
    pub fn set_terms(&mut self, handle: Handle, terms: SeatTerms, now: Moment) {
        let before = std::mem::replace(&mut self.register.member_mut(handle).terms, terms);
        if before.is_served == terms.is_served {
            return;
        }
        match (self.register.id_of(handle), self.host(now)) {
            (Some(id), Ok(mut host)) => host.change_seat(id, |seat| {
                if seat.driver != NOBODY {
                    seat.authority = seat.driver;
                }
            }),
            (Some(_), Err(NotHost)) => {}
            (None, _) => self.register.unlist(handle),
        }
    }

    /// Notes the multiplayer authority that the game has given the vehicle's node. Once there is a
    /// ledger entry, a change is a transfer on the host and is undone anywhere else.
    pub fn claim(&mut self, handle: Handle, authority: PeerId, now: Moment) {
        let member = self.register.member_mut(handle);
        let before = std::mem::replace(&mut member.claimed, authority);
        if before == authority {
            return;
        }
        member.is_orphan = false;
        let (is_served, is_online) = (member.terms.is_served, self.register.is_online());
        match (self.register.id_of(handle), self.host(now)) {
            (None, _) => self.register.unlist(handle),
            (Some(_), _) if !is_online => {}
            (Some(id), Ok(mut host)) if authority > 0 => {
                host.change_seat(id, |seat| {
                    let driver = if seat.driver == NOBODY { NOBODY } else { authority };
                    *seat = Seat::new(driver, authority);
                });
                if is_served {
                    self.register.impose(handle, HOST);
                }
            }
            (Some(_), _) => self.register.impose(handle, before),
        }
    }

    /// On the host, opens the entries of new vehicles. A client's have `waited` this much longer.
    pub fn list_new_vehicles(&mut self, waited: f64, now: Moment) {
        match self.host(now) {
            Ok(mut host) => host.list_new_vehicles(),
            Err(NotHost) => self.client().iter_mut().for_each(|it| it.list_new_vehicles(waited)),
        }
    }

    /// On the host: lets the seats' timers run.
    pub fn advance_seats(&mut self, now: Moment) {
        self.host(now).iter_mut().for_each(Host::advance_seats);
    }

    /// This peer asks for the driver's seat of a vehicle at `position`, or leaves it. A vehicle
    /// with no entry yet asks once it has one.
    pub fn use_seat(&mut self, handle: Handle, enter: bool, position: Option<DVec3>, now: Moment) {
        let whereabouts = whereabouts(self.avatars.as_ref(), HOST, position);
        match (self.register.id_of(handle), self.host(now)) {
            (None, _) => self.register.member_mut(handle).seat_wish = Some(enter),
            (Some(id), Ok(mut host)) if enter => host.request_seat(id, HOST, whereabouts),
            (Some(id), Ok(mut host)) => host.leave_seat(id, HOST),
            (Some(id), _) => self.register.push(Change::Send(HOST, Message::Seat { id, enter })),
        }
    }

    /// Sends the value of a vehicle's reliable property `index`, unless the ledger has it already.
    pub fn publish_value(&mut self, handle: Handle, index: u8, bytes: Vec<u8>) {
        if let Some(id) = self.register.id_of(handle) {
            self.register.spread_value(id, index, bytes, self.register.own_id());
        }
    }

    /// Takes a message. `position_of` says where an entry's vehicle is.
    pub fn handle_message(
        &mut self,
        from: PeerId,
        message: Message,
        position_of: impl FnOnce(&Register, VehicleId) -> Option<DVec3>,
        now: Moment,
    ) -> Result<(), DropReason> {
        let Self { register, side, rules, avatars } = self;
        match side {
            Side::Host(state) => {
                Host { state, register, rules, now }.serve(from, message, |it, id| {
                    whereabouts(avatars.as_ref(), from, position_of(it, id))
                })
            }
            Side::Client(state) if from == HOST => Client { state, register }.obey(message),
            Side::Client(_) => Err(DropReason::NotAuthority),
        }
    }

    /// Checks against the ledger and the clock that `from` may say this, in a packet `sent` then.
    pub fn admit(
        &mut self,
        from: PeerId,
        record: &Record,
        sent: SharedTime,
        now: Moment,
    ) -> Result<(), DropReason> {
        let (id, time) = (record.id, record.quantised.seconds());
        let authority = self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.authority;
        if record.epoch != self.register.ledger.epoch(id) || time < now.shared.0 - MAX_AGE {
            Err(DropReason::Stale)
        } else if authority == self.register.own_id() || (from != HOST && from != authority) {
            self.host(now).iter_mut().for_each(|host| host.accuse(id, from, Violation::Hijack));
            Err(DropReason::NotAuthority)
        } else if sent > now.shared + MAX_CLOCK_ERROR || time > sent.0 + MAX_LEAD {
            Err(DropReason::FutureDated)
        } else {
            Ok(())
        }
    }

    /// Notes that an entry's authority has been heard from, so that no placement is needed any
    /// more. Returns its vehicle.
    pub fn note_heard(&mut self, id: VehicleId) -> Option<Handle> {
        let entry = self.register.ledger.get_mut(id)?;
        entry.placement = None;
        entry.handle
    }
}

/// Where `peer` is, as seen from a vehicle at `position`.
fn whereabouts(
    avatars: Option<&BTreeMap<PeerId, DVec3>>,
    peer: PeerId,
    position: Option<DVec3>,
) -> Whereabouts {
    match avatars.map(|avatars| avatars.get(&peer)) {
        None => Whereabouts::Anywhere,
        Some(None) => Whereabouts::Unknown,
        Some(Some(avatar)) => {
            Whereabouts::Away(position.map_or(f64::INFINITY, |position| position.distance(*avatar)))
        }
    }
}
