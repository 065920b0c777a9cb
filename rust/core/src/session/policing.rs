//! The host's checks of what clients say, and the verdicts that it leaves to the game.

use super::{Event, Handle, Session};
use crate::PeerId;
use crate::checks::{Surroundings, Violation, Watch};
use crate::motion::{Motion, Pose, Twist};
use crate::snapshot::Snapshot;
use crate::wire::DropReason;

/// Seconds between reports of one kind of violation for one vehicle.
const REPORT_INTERVAL: f64 = 1.0;

/// A stall excuses moves for this many seconds, which is ample for the clients' clocks to follow.
const EXCUSE_TIME: f64 = 2.0;
/// And no other is believed for this many.
const STALL_INTERVAL: f64 = 5.0;
/// The longest stall that is believed, in seconds. Connections time out before that.
const MAX_STALL: f64 = 30.0;

impl Session {
    /// On the host: a packet from `from` is stamped `ahead` of the clock. If every client's are, it
    /// is the host that has stalled. So one client among others cannot claim that.
    pub(super) fn suspect_stall(&mut self, from: PeerId, ahead: f64, local: f64) {
        if let Some(peer) = self.peers.get_mut(&from) {
            peer.ahead = Some((ahead.min(MAX_STALL), local));
        }
        let recent = |peer: &super::Peer| {
            peer.ahead
                .filter(|(_, when)| local - when < EXCUSE_TIME)
                .map_or(0.0, |(ahead, _)| ahead)
        };
        let lost = self.peers.values().map(recent).fold(MAX_STALL, f64::min);
        match &mut self.stall {
            Some((most, when)) if local - *when < STALL_INTERVAL => *most = most.max(lost),
            stall => *stall = (lost > 0.0).then_some((lost, local)),
        }
    }

    /// The game's verdict on an [`Event::TeleportAsked`]: `None` if it has no opinion, which leaves
    /// the teleport to the check of jumps.
    pub fn judge_teleport(&mut self, handle: Handle, allowed: Option<bool>, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        let (Some(id), Some((peer, epoch, snapshot))) =
            (vehicle.id, vehicle.teleport_asked.take().map(|asked| *asked))
        else {
            return;
        };
        let Some(entry) = self.ledger.get_mut(id).filter(|entry| entry.epoch == epoch) else {
            return;
        };
        let verdict = match allowed {
            Some(true) => {
                entry.watch = snapshot.landing.map_or_else(Watch::default, |landing| {
                    Watch::starting_at(landing.origin, snapshot.time - landing.age)
                });
                self.watch(id, &snapshot, local)
            }
            Some(false) => Err(Violation::Teleport),
            None => self.watch(id, &snapshot, local),
        };
        if let Some(entry) = self
            .ledger
            .get_mut(id)
            .filter(|_| allowed == Some(false) && !self.settings.checks.enforced)
        {
            entry.watch = Watch::starting_at(snapshot.motion.pose, snapshot.time);
        }
        let result = self
            .sentence(id, peer, verdict, local)
            .and_then(|()| self.accept(id, &snapshot, 0, local));
        self.count(result);
    }

    /// Checks the newest snapshot of a client's vehicle. Returns whether to use it now.
    pub(super) fn police(
        &mut self,
        id: u16,
        peer: PeerId,
        snapshot: &Snapshot,
        local: f64,
    ) -> Result<bool, DropReason> {
        let Some((entry, handle)) = self.ledger.get(id).zip(self.handle_of(id)) else {
            return Ok(true);
        };
        let count = entry.feed.latest().map_or(0, |last| last.teleports);
        let pose = self.world_pose(snapshot);
        let vehicle = &mut self.vehicles[handle.0];
        if vehicle.teleport_asked.is_some() {
            return Err(DropReason::Stale);
        }
        if let Some(Pose { position, rotation }) = pose.filter(|_| snapshot.teleports != count) {
            vehicle.teleport_asked = Some(Box::new((peer, entry.epoch, *snapshot)));
            let origin =
                Pose { position: position - rotation * vehicle.inputs.centre_of_mass, rotation };
            self.events.push_back(Event::TeleportAsked(
                handle,
                peer,
                snapshot.landing.map_or(origin, |landing| landing.origin),
            ));
            return Ok(false);
        }
        let verdict = self.watch(id, snapshot, local);
        self.sentence(id, peer, verdict, local).map(|()| true)
    }

    /// Reports a violation, unless the same has just been reported.
    pub(super) fn accuse(&mut self, id: u16, peer: PeerId, violation: Violation, local: f64) {
        let Some(handle) = self.handle_of(id) else { return };
        let last = &mut self.vehicles[handle.0].accused[violation as usize];
        if last.is_none_or(|last| local - last >= REPORT_INTERVAL) {
            let first = last.replace(local).is_none();
            self.events.push_back(Event::Violation { handle, peer, violation, first });
        }
    }

    fn watch(&mut self, id: u16, snapshot: &Snapshot, local: f64) -> Result<(), Violation> {
        let pose = self.world_pose(snapshot);
        let (Some(handle), Some(pose)) = (self.handle_of(id), pose) else { return Ok(()) };
        let inputs = &self.vehicles[handle.0].inputs;
        let around = Surroundings {
            expected_top_speed: inputs.expected_top_speed,
            unsupported: inputs.unsupported && !inputs.profile.can_fly,
            carrier_radius: snapshot
                .carrier
                .and_then(|id| self.handle_of(id))
                .map_or(0.0, |carrier| self.vehicles[carrier.0].inputs.hull.radius()),
            lost_time: self
                .stall
                .filter(|(_, when)| local - when < EXCUSE_TIME)
                .map_or(0.0, |(lost, _)| lost),
        };
        self.ledger.get_mut(id).map_or(Ok(()), |entry| {
            entry.watch.check(snapshot, pose, around, &self.settings.checks)
        })
    }

    /// Reports a failed check. If checks are enforced, it puts the vehicle back and refuses.
    fn sentence(
        &mut self,
        id: u16,
        peer: PeerId,
        verdict: Result<(), Violation>,
        local: f64,
    ) -> Result<(), DropReason> {
        let Err(violation) = verdict else { return Ok(()) };
        self.accuse(id, peer, violation, local);
        if !self.settings.checks.enforced {
            return Ok(());
        }
        let good = self.ledger.get(id).and_then(|entry| entry.watch.last_good());
        if let Some((handle, mut pose)) = self.handle_of(id).zip(good) {
            pose.position -= pose.rotation * self.vehicles[handle.0].inputs.centre_of_mass;
            self.order_placement(id, Motion { pose, velocity: Twist::ZERO }, local);
        }
        Err(DropReason::Violation)
    }
}
