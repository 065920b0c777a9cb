//! Which vehicles there are, who drives each and who simulates it, and whether to believe a client.
//!
//! The roster touches no body and no connection. Each call leaves [`Change`]s, which the session
//! takes with [`Roster::poll_change`] and carries out.

mod attendance;
mod change;
mod checks;
mod claims;
mod client;
mod heritage;
mod host;
mod ledger;
mod placing;
mod police;
mod register;
mod remakes;
mod rulings;
mod seat;
mod sight;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;

use glam::DVec3;

pub use change::{Change, Seating};
pub use checks::{CheckRules, Menace, Surroundings};
pub use client::Client;
pub use host::{Host, NotHost};
pub use police::Evidence;
pub use register::{AddError, Register, Standing};
pub use seat::{Seat, SeatRules, Whereabouts};
pub use values::{Listing, ValueError};

use client::ClientState;
use host::HostState;

use crate::model::{
    Attendance, DropReason, Handle, LocalTime, MAX_LEAD, Moment, NOBODY, PeerId, PropertyName,
    SeatTerms, SharedTime, VehicleId, check_variant,
};
use crate::wire::{Message, Record};

/// How far a sender's clock may be ahead of ours, in seconds.
const MAX_CLOCK_ERROR: f64 = 0.1;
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

impl Rules {
    fn check_value(&self, bytes: &[u8]) -> Result<(), ValueError> {
        if bytes.len() > self.max_reliable_bytes {
            return Err(ValueError::TooLarge(self.max_reliable_bytes));
        }
        Ok(check_variant(bytes).map(drop)?)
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
    pub fn set_rules(&mut self, rules: Rules, now: Moment) {
        if std::mem::replace(&mut self.rules, rules).checks != rules.checks
            && let Ok(mut host) = self.host(now)
        {
            host.register.ledger.ids().into_iter().for_each(|id| host.publish_terms(id));
        }
    }

    /// Whether this peer is the host, or has its whole ledger.
    pub fn has_ledger(&self) -> bool {
        !matches!(self.side, Side::Client(ClientState { is_complete: false, .. }))
    }

    /// Whether `peer` is known to hold the whole ledger.
    pub fn can_inherit(&self, peer: PeerId) -> bool {
        self.register.players.get(&peer).is_some_and(|player| player.can_inherit)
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

    /// Starts afresh in another game, or offline. Players that were named offline stay so.
    pub fn connect(&mut self, standing: Option<Standing>) {
        if standing.is_some() || self.register.is_online() {
            self.register.connect(standing);
            self.side = match self.register.is_host() {
                true => Side::default(),
                false => Side::Client(ClientState::default()),
            };
            self.register.forget_host();
        }
    }

    /// Goes on in the same game under another host, which may be this peer.
    pub fn change_host(&mut self, host: PeerId, now: Moment) {
        let last_host = self.register.host();
        self.register.ledger.ids().into_iter().for_each(|id| self.register.drop_claim(id));
        self.register.set_host(host);
        self.side = match self.register.is_host() {
            true => Side::default(),
            false => Side::Client(ClientState::continuing(now.shared)),
        };
        self.host(now).iter_mut().for_each(|host| host.take_over(last_host));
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

    /// A client's network node has gone, and it may make another.
    pub fn see_off(&mut self, peer: PeerId, now: Moment) {
        self.host(now).iter_mut().for_each(|host| host.see_off(peer));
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
        if before != terms
            && let (Some(id), Ok(mut host)) = (self.register.id_of(handle), self.host(now))
        {
            host.publish_terms(id);
        }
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
                    self.register.impose(handle, self.register.host());
                }
            }
            (Some(_), _) => self.register.impose(handle, before),
        }
    }

    /// On the host, opens the entries of new vehicles. A client's have `waited` this much longer.
    /// `attendance` says whether a peer is there.
    pub fn list_new_vehicles(
        &mut self,
        waited: f64,
        attendance: impl Fn(PeerId) -> Attendance,
        now: Moment,
    ) {
        match self.host(now) {
            Ok(mut host) => host.list_new_vehicles(attendance),
            Err(NotHost) => self.client().iter_mut().for_each(|it| it.list_new_vehicles(waited)),
        }
    }

    /// Lets the time pass. `attendance` says whether a peer is there.
    pub fn advance(&mut self, attendance: impl Fn(PeerId) -> Attendance, now: Moment) {
        self.register.now = now.local;
        self.register.report_strays(now.local);
        if let Ok(mut host) = self.host(now) {
            host.advance_searches();
            host.advance_seats();
            host.call_roll(attendance);
        }
    }

    /// This peer asks for the driver's seat of a vehicle at `position`, or leaves it. A vehicle
    /// with no entry or no host yet asks once it has both.
    pub fn use_seat(&mut self, handle: Handle, enter: bool, position: Option<DVec3>, now: Moment) {
        let (own_id, has_ledger) = (self.register.own_id(), self.has_ledger());
        let whereabouts = whereabouts(&self.register, self.avatars.as_ref(), own_id, position);
        match (self.register.id_of(handle), self.host(now)) {
            (Some(id), Ok(mut host)) if enter => host.request_seat(id, own_id, whereabouts),
            (Some(id), Ok(mut host)) => host.leave_seat(id, own_id),
            (Some(id), _) if has_ledger => {
                let is_so = (self.register.seat_of(handle).driver == own_id) == enter;
                let wish = &mut self.register.member_mut(handle).seat_wish;
                *wish = (!is_so || wish.is_some()).then_some(enter);
                self.register.push(Change::Send(self.register.host(), Message::Seat { id, enter }));
            }
            _ => self.register.member_mut(handle).seat_wish = Some(enter),
        }
    }

    /// Takes the list of a vehicle's reliable properties.
    pub fn list_values(&mut self, handle: Handle, listings: Vec<Listing>) {
        self.register.list_values(handle, listings);
    }

    /// Sends the value of a vehicle's reliable property, unless the ledger has it already.
    pub fn publish_value(
        &mut self,
        handle: Handle,
        name: PropertyName,
        bytes: Vec<u8>,
    ) -> Result<(), ValueError> {
        self.rules.check_value(&bytes)?;
        if let Some(id) = self.register.id_of(handle) {
            self.register.spread_value(id, name, bytes, self.register.own_id());
        }
        Ok(())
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
                    whereabouts(it, avatars.as_ref(), from, position_of(it, id))
                })
            }
            Side::Client(state) if from == register.host() => {
                Client { state, register }.obey(message, now.local)
            }
            Side::Client(_) => Err(DropReason::NotAuthority),
        }
    }

    /// Checks against the ledger and the clock that `from` may say this, in a packet `sent` then.
    /// It knows of all changes from before `informed_until`.
    pub fn admit(
        &mut self,
        (from, informed_until): (PeerId, LocalTime),
        record: &Record,
        sent: SharedTime,
        now: Moment,
    ) -> Result<(), DropReason> {
        let (id, time) = (record.id, record.quantised.seconds());
        let entry = self.register.ledger.get(id).ok_or(DropReason::UnknownVehicle)?;
        let (authority, is_unwanted) =
            (entry.seat().authority, entry.is_claimed || entry.is_concealed);
        if record.epoch != self.register.ledger.epoch(id)
            || time < now.shared.0 - MAX_AGE
            || is_unwanted
        {
            Err(DropReason::Stale)
        } else if authority == self.register.own_id()
            || (from != self.register.host() && from != authority)
        {
            let refuse = |mut host: Host| host.refuse_intruder(id, from, informed_until);
            Err(self.host(now).map_or(DropReason::NotAuthority, refuse))
        } else if sent > now.shared + MAX_CLOCK_ERROR || time > sent.0 + MAX_LEAD {
            Err(DropReason::FutureDated)
        } else {
            Ok(())
        }
    }

    /// Notes that an entry's authority has been heard from, so that no placement is needed any
    /// more. Returns its vehicle.
    pub fn note_heard(&mut self, id: VehicleId) -> Option<Handle> {
        let epoch = self.register.ledger.epoch(id);
        let entry = self.register.ledger.get_mut(id)?;
        (entry.placement, entry.is_heard, entry.placing.heard_epoch) = (None, true, epoch);
        entry.handle
    }
}

/// Where `peer` is, as seen from a vehicle at `position`.
fn whereabouts(
    register: &Register,
    avatars: Option<&BTreeMap<PeerId, DVec3>>,
    peer: PeerId,
    position: Option<DVec3>,
) -> Whereabouts {
    match avatars.map(|avatars| avatars.get(&peer)) {
        None if register.lacking_hooks().avatars => Whereabouts::Unknown,
        None => Whereabouts::Anywhere,
        Some(None) => Whereabouts::Unknown,
        Some(Some(avatar)) => {
            Whereabouts::Away(position.map_or(f64::INFINITY, |position| position.distance(*avatar)))
        }
    }
}
