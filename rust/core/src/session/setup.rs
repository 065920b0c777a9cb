//! What the game says: settings, vehicles, connections, and its own calls and verdicts.

use glam::DVec3;

use super::{Session, Settings};
use crate::model::{
    Config, DropReason, HOST, Handle, LocalTime, Motion, NOBODY, PeerId, VehicleId,
};
use crate::roster::{AddError, Host, NotHost};
use crate::wire::Message;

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

/// The peer and its connections.
impl Session {
    /// Changes the peer's settings.
    pub fn configure_peer(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.roster.set_rules(self.settings.rules);
        self.observer.configure(self.settings.recording, self.settings.trajectories);
    }

    /// Starts afresh as peer `own_id`, or offline. The ledger and the clock are cleared, and
    /// vehicles that were another peer's become the host's.
    pub fn connect(&mut self, own_id: Option<PeerId>) {
        self.last_id = own_id.or(self.last_id);
        self.net.connect(own_id);
        self.with_roster(|roster| roster.connect(own_id));
    }

    /// In a mesh: another client can be reached directly, so snapshots go to it that way.
    pub fn peer_in_reach(&mut self, peer: PeerId) {
        self.net.note_in_reach(peer);
    }

    /// A peer has disconnected. The host takes over its vehicles.
    pub fn peer_left(&mut self, peer: PeerId, now: LocalTime) {
        let now = self.at(now);
        self.net.disconnect(peer);
        self.with_roster(|roster| roster.part_from(peer, now));
    }

    /// Tells the other peers that this one's network node is going away.
    pub fn say_goodbye(&mut self) {
        self.net.broadcast(&Message::Goodbye, NOBODY);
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
        self.observer.remove(handle, self.fleet.get(handle).hull());
        self.fleet.remove(handle);
        self.events.forget(handle);
    }

    /// Changes a vehicle's settings.
    pub fn configure(&mut self, handle: Handle, change: impl FnOnce(&mut Config)) {
        let (last_tick, vehicle) = (self.last_tick(), self.fleet.wake(handle));
        vehicle.configure(change);
        let terms = vehicle.config().terms;
        self.with_roster(|roster| roster.set_terms(handle, terms, last_tick));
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
        if self.fleet.teleport(handle, origin, now, &mut self.events) {
            self.observer.note_jump(handle);
            return Ok(());
        }
        let placed = self.on_entry(handle, now, |host, id| host.place(id, origin));
        placed.map_err(|NotHost| TeleportError::NotAllowed)
    }

    /// Sends the value of reliable property `index`, unless the ledger has it already.
    pub fn publish_value(&mut self, handle: Handle, index: u8, bytes: Vec<u8>) {
        self.with_roster(|roster| roster.publish_value(handle, index, bytes));
    }

    /// The game's verdict on the value in an [`Event::Value`] that came from client `peer`.
    pub fn judge_value(
        &mut self,
        handle: Handle,
        peer: PeerId,
        index: u8,
        bytes: Option<Vec<u8>>,
        now: LocalTime,
    ) {
        let is_refused = bytes.is_none();
        let judged =
            self.on_entry(handle, now, |host, id| host.judge_value(id, peer, index, bytes));
        if is_refused && judged.is_ok() {
            self.net.count_drop(DropReason::Violation);
        }
    }

    /// The game's verdict on an [`Event::TeleportAsked`]: `None` if it has no opinion, which leaves
    /// the teleport to the check of jumps.
    pub fn judge_teleport(&mut self, handle: Handle, allowed: Option<bool>, now: LocalTime) {
        let asked = self.on_entry(handle, now, |host, id| host.take_teleport(id));
        let Ok(Some((peer, record))) = asked else { return };
        let snapshot = record.snapshot();
        let evidence = self.evidence(record.id, &snapshot);
        match self.as_host(now, |host| host.judge_teleport((peer, &record), allowed, &evidence)) {
            Ok(Ok(())) => self.accept((&record, &snapshot), 0, &self.at(now)),
            Ok(Err(reason)) => self.net.count_drop(reason),
            Err(NotHost) => {}
        }
    }

    /// A client's vehicles have `waited` this much longer, if there is a host to wait for.
    pub(super) fn list_new_vehicles(&mut self, waited: f64) {
        if self.is_host() || self.net.greeted(HOST).is_some() {
            let last_tick = self.last_tick();
            self.with_roster(|roster| roster.list_new_vehicles(waited, last_tick));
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
