//! What a session can be asked. Nothing here changes it.

use glam::DVec3;

use super::{Places, Session, Settings};
use crate::model::{
    Attendance, Footprint, Handle, LocalTime, Moment, Motion, PeerId, Pose, ReplicaStats,
    USUAL_HOST, WorldTime,
};
use crate::net::Stats;
use crate::record::{Build, Extent, Sketch};
use crate::roster::Register;
use crate::vehicle::{Fleet, Presence, Vehicle, VehicleStats};
use crate::wire::LineQuality;

/// The peer.
impl Session {
    /// The world time for the game. A client that has yet to hear from its host gives 0, since its own
    /// time may be far ahead, and would make a race begin.
    pub fn world_time(&self, now: LocalTime) -> f64 {
        if self.net.awaits_time() { 0.0 } else { self.net.clock().show(now).0 }
    }

    /// The host's time at `local`. Unlike the shared clock, it runs on evenly when the host changes.
    pub fn host_time(&self, local: LocalTime) -> f64 {
        self.at(local).shared.0 - self.net.clock().skipped()
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The instant `local` on all three clocks.
    pub fn at(&self, local: LocalTime) -> Moment {
        self.net.clock().at(local)
    }

    /// Its last tick.
    pub fn last_tick(&self) -> Moment {
        self.net.clock().last_tick()
    }

    /// The time that its world shows at `local`, once the clock is good enough to tell.
    pub fn settled_time(&self, local: LocalTime) -> Option<WorldTime> {
        let now = self.at(local);
        let has_joined = self.net.has_joined() && !now.is_settling;
        (self.is_host() || has_joined).then_some(now.world)
    }

    /// Whether it keeps the ledger: it is the host, or offline.
    pub fn is_host(&self) -> bool {
        self.register().is_host()
    }

    /// The peer that is the host, or that will be once it is connected.
    pub fn host(&self) -> PeerId {
        self.net.host()
    }

    /// Whether `peer` is this one, or is connected to it.
    pub fn is_connected(&self, peer: PeerId) -> bool {
        let attendance = self.net.attendance(peer, self.last_tick().local);
        let is_there = matches!(attendance, Attendance::Present | Attendance::Silent);
        if self.is_offline() { peer == USUAL_HOST } else { is_there }
    }

    /// Whether it is neither a host nor a client.
    pub fn is_offline(&self) -> bool {
        self.net.own_id().is_none()
    }

    /// Its id, or the one that it had when it was last connected.
    pub fn last_id(&self) -> PeerId {
        self.last_id.unwrap_or(USUAL_HOST)
    }

    /// Counters and measurements of its connections.
    pub fn stats(&self) -> Stats {
        self.net.stats()
    }

    /// Any player's way to the host.
    pub fn line_quality(&self, peer: PeerId) -> LineQuality {
        self.net.line_quality(peer)
    }

    /// Its vehicles' seats, and the host's notices.
    pub fn register(&self) -> &Register {
        self.roster.register()
    }

    /// Its vehicles.
    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// The file of all that the flight recorder holds. `reason` is for whoever opens it.
    pub fn recording(&self, reason: &str) -> Vec<u8> {
        self.observer.file(self.last_id(), reason, Extent::All, |handle| self.build_of(handle))
    }

    /// A file of only the last seconds, which is enough to show a bug.
    pub fn recent_recording(&self, reason: &str) -> Vec<u8> {
        self.observer.file(self.last_id(), reason, Extent::Recent, |handle| self.build_of(handle))
    }

    /// The vehicles that have a driver, and the avatars, each with the peer that simulates it.
    pub fn players(&self) -> impl Iterator<Item = (PeerId, Motion)> {
        let driven = self.register().driven();
        let driven =
            driven.filter_map(|(id, seat)| Some((seat.authority, self.places().shown(id)?)));
        let avatars = self.roster.avatars().map(|(peer, position)| {
            (peer, Motion { pose: Pose { position, ..Pose::default() }, ..Motion::default() })
        });
        let own_id = self.register().own_id();
        driven.chain(avatars).filter(move |(peer, _)| *peer == own_id || self.net.is_greeted(*peer))
    }

    /// The largest of each figure among the replicas.
    pub fn worst_stats(&self, now: LocalTime) -> ReplicaStats {
        let now = self.at(now).world;
        let all = self.fleet.iter().filter_map(|(_, vehicle)| vehicle.replica_stats(now));
        all.fold(ReplicaStats::default(), |worst, one| ReplicaStats {
            offset: worst.offset.max(one.offset),
            error: worst.error.max(one.error),
            local_weight: worst.local_weight.max(one.local_weight),
            ..worst
        })
    }

    pub(super) fn build_of(&self, handle: Handle) -> Build {
        let vehicle = self.fleet.get(handle);
        Build { hull: vehicle.hull(), centre_of_mass: vehicle.centre_of_mass() }
    }

    pub(super) fn places(&self) -> Places<'_> {
        Places { register: self.register(), fleet: &self.fleet }
    }
}

/// One vehicle.
impl Session {
    /// Its own state.
    pub fn vehicle(&self, handle: Handle) -> &Vehicle {
        self.fleet.get(handle)
    }

    /// The peer in its driver's seat, or [`NOBODY`].
    pub fn driver(&self, handle: Handle) -> PeerId {
        self.register().seat_of(handle).driver
    }

    /// Whether this peer is its driver.
    pub fn is_driven_here(&self, handle: Handle) -> bool {
        self.driver(handle) == self.register().own_id()
    }

    /// Whether it is a replica whose present authority has sent nothing of it.
    pub fn is_unheard(&self, handle: Handle) -> bool {
        let vehicle = self.fleet.get(handle);
        !vehicle.is_local() && vehicle.id().and_then(|id| self.net.feeds().latest(id)).is_none()
    }

    /// How its bodies are to be.
    pub fn presence(&self, handle: Handle) -> Presence {
        let vehicle = self.fleet.get(handle);
        let own = vehicle.presence(|carrier| {
            self.register().handle_of(carrier).is_none_or(|it| self.fleet.get(it).is_hidden())
        });
        let tug = vehicle.tug().map(|tug| self.fleet.get(tug).presence(|_| false));
        Presence { is_frozen: own.is_frozen || tug.is_some_and(|it| it.are_parts_frozen), ..own }
    }

    /// Whether this peer should send its reliable values now. It first takes any that the host
    /// holds, which a player who returns must not overwrite.
    pub fn may_publish_values(&self, handle: Handle) -> bool {
        let vehicle = self.fleet.get(handle);
        let is_up_to_date = self.roster.has_ledger() && !self.events.has_value_for(handle);
        vehicle.id().is_some() && vehicle.is_local() && is_up_to_date
    }

    /// Adds the memory that its next step reads.
    pub fn trace(&self, handle: Handle, footprint: &mut Footprint) {
        self.fleet.trace(handle, footprint);
        self.observer.trace(handle, footprint);
    }

    /// Its diagnostics.
    pub fn vehicle_stats(&self, handle: Handle, now: LocalTime) -> VehicleStats {
        self.fleet.get(handle).stats(self.fleet.nearby().outlook(handle), self.at(now).world)
    }

    /// Where its trajectory ends, while the settings ask for trajectories and it is not hidden.
    pub fn trajectory_end(&self, handle: Handle) -> Option<DVec3> {
        let trajectory = self.observer.trajectory(handle)?;
        if self.fleet.get(handle).is_hidden() { None } else { trajectory.end() }
    }

    /// What the overlay shows of it, likewise.
    pub fn sketch(&self, handle: Handle, now: LocalTime) -> Option<Sketch> {
        let (trajectory, vehicle) = (self.observer.trajectory(handle)?, self.fleet.get(handle));
        let weight = vehicle.replica_stats(self.at(now).world).map(|stats| stats.local_weight);
        trajectory.sketch(&vehicle.hull(), vehicle.config().profile.prediction, weight)
    }
}
