//! What the game says: settings, vehicles, and its own calls and verdicts.

use glam::DVec3;

use super::{Session, Settings};
use crate::model::{
    Config, DropReason, Event, Handle, Legend, LocalTime, Motion, PeerId, PropertyName, VehicleId,
    Verdict,
};
use crate::roster::{AddError, Host, Listing, NotHost, ValueError};
use crate::vehicle::PartListing;

/// Why a teleport was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TeleportError {
    /// The destination is unsafe for a physics engine.
    #[error(
        "the transform or velocity is not finite, or beyond 1,000 km or 2,000 m/s. Check what is passed in"
    )]
    OutOfRange,
    /// This peer has no say.
    #[error("this peer is neither the vehicle's authority nor the host. Call it on one of those")]
    NotAllowed,
}

/// The peer.
impl Session {
    /// Changes the peer's settings.
    pub fn configure_peer(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        let (rules, last_tick) = (self.settings.rules, self.last_tick());
        self.roster.bequeath(self.settings.of_host());
        self.with_roster(|roster| roster.set_rules(rules, last_tick));
        self.observer.configure(self.settings.recording, self.settings.trajectories);
    }

    /// Says how fast the game runs, against real time. Call it before each tick.
    pub fn set_time_scale(&mut self, time_scale: f64) {
        if let Err(problem) = self.net.clock_mut().set_time_scale(time_scale) {
            self.events.push(Event::Problem(None, problem));
        }
    }

    /// Names a further place that this peer looks from, or none.
    pub fn set_viewpoint(&mut self, position: Option<DVec3>) {
        self.net.set_viewpoint(position.filter(|it| it.length() < Motion::MAX_DISTANCE));
    }

    /// Says where `peer`'s avatar is, or that it has none.
    pub fn set_avatar(&mut self, peer: PeerId, position: Option<DVec3>) {
        self.roster.set_avatar(peer, position);
    }
}

/// Vehicles.
impl Session {
    /// Adds the vehicle that every peer knows as `key`, whose node has the multiplayer `authority`.
    pub fn add_vehicle(&mut self, key: &str, authority: PeerId) -> Result<Handle, AddError> {
        let handle = self.roster.add(key, authority)?;
        self.fleet.add(handle);
        self.observer.add(handle, key);
        self.settle();
        Ok(handle)
    }

    /// Removes a vehicle for good. On the host this closes its ledger entry.
    pub fn remove_vehicle(&mut self, handle: Handle) {
        let last_tick = self.last_tick();
        self.with_roster(|roster| roster.remove(handle, last_tick));
        self.observer.remove(handle, self.build_of(handle));
        self.fleet.remove(handle);
        self.gates.forget(handle);
        self.referee.forget(handle);
        self.journal.forget(handle);
        self.unrecorded.retain(|other| *other != handle);
        self.events.forget(handle);
    }

    /// Changes a vehicle's settings.
    pub fn configure(&mut self, handle: Handle, change: impl FnOnce(&mut Config)) {
        self.fleet.configure(handle, change);
        let (last_tick, terms) = (self.last_tick(), self.fleet.get(handle).config().terms);
        self.with_roster(|roster| roster.set_terms(handle, terms, last_tick));
    }

    /// Takes a vehicle's attached bodies. Those that it has had go on as they were.
    pub fn set_parts(&mut self, handle: Handle, parts: &[PartListing]) {
        let register = self.roster.register();
        self.fleet.set_parts(handle, parts, |part| register.key_of(part).to_owned());
    }

    /// Gives new vehicles their ledger entries now, rather than in the next tick.
    pub fn list_vehicles(&mut self) {
        self.list_new_vehicles(0.0);
    }

    /// Notes the multiplayer authority that the game has given the vehicle's node.
    pub fn claim(&mut self, handle: Handle, authority: PeerId) {
        let last_tick = self.last_tick();
        self.with_roster(|roster| roster.claim(handle, authority, last_tick));
    }

    /// Asks for the driver's seat, or leaves it.
    pub fn use_seat(&mut self, handle: Handle, enter: bool, now: LocalTime) {
        self.list_vehicles();
        let (now, id) = (self.at(now), self.fleet.get(handle).id());
        let position = id.and_then(|id| self.places().position(id, self.net.feeds().latest(id)));
        self.with_roster(|roster| roster.use_seat(handle, enter, position, now));
    }

    /// Seats `driver` whatever the lock and the distance, or with [`NOBODY`] empties the seat.
    pub fn assign_driver(
        &mut self,
        handle: Handle,
        driver: PeerId,
        now: LocalTime,
    ) -> Result<(), NotHost> {
        self.on_entry(handle, now, |host, id| host.assign_driver(id, driver))
    }

    /// Has `authority` simulate the vehicle with nobody in its seat.
    pub fn assign_authority(&mut self, handle: Handle, authority: PeerId) -> Result<(), NotHost> {
        self.on_entry(handle, self.last_tick().local, |host, id| {
            host.assign_authority(id, authority)
        })
    }

    /// Announces a jump of the body's origin to `origin`. If this succeeds, the caller moves the
    /// body there.
    pub fn teleport(
        &mut self,
        handle: Handle,
        origin: Motion,
        now: LocalTime,
    ) -> Result<(), TeleportError> {
        if !origin.is_sane() {
            return Err(TeleportError::OutOfRange);
        }
        self.list_vehicles();
        // Only a new epoch voids the claims on a prop that are on their way to the host.
        let may_be_claimed =
            self.is_host() && !self.is_offline() && self.fleet.get(handle).is_loose_prop();
        let vehicle = self.fleet.get(handle);
        if !self.is_host() && vehicle.is_local() && vehicle.is_being_placed() {
            // The host's teleport has just come, and wins as it does over one that it crosses on the way.
            return Ok(());
        }
        if !may_be_claimed && self.fleet.teleport(handle, origin, now, &mut self.events) {
            self.observer.note_jump(handle);
            _ = self.on_entry(handle, now, |host, id| host.note_teleport(id, origin));
            return Ok(());
        }
        let placed = self.on_entry(handle, now, |host, id| host.place(id, origin));
        placed.map_err(|NotHost| TeleportError::NotAllowed)
    }

    /// Takes the list of a vehicle's reliable properties.
    pub fn list_values(&mut self, handle: Handle, listings: Vec<Listing>) {
        self.with_roster(|roster| roster.list_values(handle, listings));
    }

    /// Takes what a vehicle's values mean, for recordings.
    pub fn set_legend(&mut self, handle: Handle, legend: Legend) {
        self.observer.set_legend(handle, legend);
    }

    /// Sends the value of a reliable property, unless the ledger has it already.
    pub fn publish_value(
        &mut self,
        handle: Handle,
        name: PropertyName,
        bytes: Vec<u8>,
    ) -> Result<(), ValueError> {
        self.observer.note_reliable(handle, (name, &bytes), self.last_tick().local);
        self.with_roster(|roster| roster.publish_value(handle, name, bytes))
    }

    /// The game's verdict on what a client has offered in an [`Event::Value`].
    pub fn judge_value(
        &mut self,
        handle: Handle,
        offer: (PeerId, PropertyName, Vec<u8>),
        verdict: Verdict,
        now: LocalTime,
    ) {
        if matches!(verdict, Verdict::Allowed | Verdict::Unasked) {
            self.observer.note_reliable(handle, (offer.1, &offer.2), now);
        }
        let judged = self.on_entry(handle, now, |host, id| host.judge_value(id, offer, verdict));
        if verdict == Verdict::Refused && judged.is_ok() {
            self.net.count_drop(DropReason::Violation);
        }
    }

    /// The game's verdict on an [`Event::TeleportAsked`].
    pub fn judge_teleport(&mut self, handle: Handle, verdict: Verdict, now: LocalTime) {
        let asked = self.on_entry(handle, now, |host, id| host.take_teleport(id));
        let Ok(Some((peer, record))) = asked else { return };
        let snapshot = self.snapshot_of(&record);
        let evidence = self.evidence(record.id, &snapshot);
        match self.as_host(now, |host| host.judge_teleport((peer, &record), verdict, &evidence)) {
            Ok(Ok(())) => self.accept(&record, &snapshot, 0, &self.at(now)),
            Ok(Err(reason)) => self.net.count_drop(reason),
            Err(NotHost) => {}
        }
    }

    /// A client's vehicles have `waited` this much longer, if there is a host to wait for.
    pub(super) fn list_new_vehicles(&mut self, waited: f64) {
        if self.is_host() || self.net.has_joined() {
            let now = self.last_tick();
            self.roster.list_new_vehicles(waited, |peer| self.net.attendance(peer, now.local), now);
            self.settle();
        }
    }

    fn on_entry<R>(
        &mut self,
        handle: Handle,
        now: LocalTime,
        call: impl FnOnce(&mut Host, VehicleId) -> R,
    ) -> Result<R, NotHost> {
        self.list_vehicles();
        let id = self.fleet.get(handle).id().ok_or(NotHost)?;
        self.as_host(now, |host| call(host, id))
    }
}
