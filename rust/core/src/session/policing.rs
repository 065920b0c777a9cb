//! The host's checks of what clients say, and the verdicts that it leaves to the game.

use super::{Event, Handle, Session};
use crate::PeerId;
use crate::checks::{Surroundings, Violation, Watch};
use crate::motion::{Motion, Pose, Twist};
use crate::snapshot::Snapshot;
use crate::wire::DropReason;

/// Seconds between reports of one kind of violation for one vehicle.
const REPORT_INTERVAL: f64 = 1.0;

impl Session {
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
                entry.watch = Watch::default();
                self.watch(id, &snapshot)
            }
            Some(false) => Err(Violation::Teleport),
            None => self.watch(id, &snapshot),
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
        let (count, carrier) =
            entry.feed.latest().map_or((0, None), |last| (last.teleports, last.carrier));
        let vehicle = &mut self.vehicles[handle.0];
        if vehicle.teleport_asked.is_some() {
            return Err(DropReason::Stale);
        }
        // Getting in and out of a carrier counts as a teleport, but is no respawn.
        if snapshot.teleports != count && snapshot.carrier.or(carrier).is_none() {
            vehicle.teleport_asked = Some(Box::new((peer, entry.epoch, *snapshot)));
            let Pose { position, rotation } = snapshot.motion.pose;
            let origin =
                Pose { position: position - rotation * vehicle.inputs.centre_of_mass, rotation };
            self.events.push_back(Event::TeleportAsked(handle, peer, origin));
            return Ok(false);
        }
        let verdict = self.watch(id, snapshot);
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

    fn watch(&mut self, id: u16, snapshot: &Snapshot) -> Result<(), Violation> {
        let pose = self.world_pose(snapshot);
        let (Some(handle), Some(pose)) = (self.handle_of(id), pose) else { return Ok(()) };
        let inputs = &self.vehicles[handle.0].inputs;
        let around = Surroundings {
            expected_top_speed: inputs.expected_top_speed,
            unsupported: inputs.unsupported && !inputs.profile.can_fly,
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
