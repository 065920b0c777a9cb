//! The host's watch over what clients say their vehicles do.

use std::collections::BTreeMap;

use glam::DVec3;

use super::checks::{CheckRules, Failure, Surroundings, Watch};
use crate::model::{LocalTime, PeerId, Pose, Snapshot, VehicleId, Violation, WorldTime};
use crate::wire::Record;

/// Seconds between reports of one kind of violation for one vehicle.
const REPORT_INTERVAL: f64 = 1.0;

/// What the host's own world says of a snapshot's vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// Where the host's own body is, if that is attached to another vehicle. Then no snapshot moves it.
    pub towed_at: Option<Pose>,
    /// The snapshot's pose in the world; none if its carrier's is unknown.
    pub pose: Option<Pose>,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    /// The count of teleports in the last snapshot that was used.
    pub teleports: u8,
    /// The rest.
    pub around: Surroundings,
}

/// What is on file about one vehicle.
#[derive(Debug, Default)]
struct Case {
    watch: Watch,
    /// When each kind of violation was last reported.
    reported: [Option<LocalTime>; 6],
    /// A teleport that waits for the game's verdict, with its sender.
    pending: Option<Box<(PeerId, Record)>>,
}

#[derive(Debug, Default)]
pub(super) struct Police {
    cases: BTreeMap<VehicleId, Case>,
}

impl Police {
    /// Takes a vehicle's newest snapshot.
    pub fn check(
        &mut self,
        id: VehicleId,
        snapshot: &Snapshot,
        evidence: &Evidence,
        rules: &CheckRules,
    ) -> Result<(), Failure> {
        let Some(pose) = evidence.pose else { return Ok(()) };
        self.case(id).watch.check(snapshot, pose, evidence.around, rules)
    }

    /// The vehicle that one has got into or out of, if it now has this `carrier`.
    pub fn carrier_changed(&self, id: VehicleId, carrier: Option<VehicleId>) -> Option<VehicleId> {
        let last = self.cases.get(&id)?.watch.carrier();
        if last == carrier { None } else { last.or(carrier) }
    }

    /// The vehicle's next snapshot is from a new node.
    pub fn note_renewal(&mut self, id: VehicleId) {
        self.case(id).watch.note_renewal();
    }

    /// Watches a vehicle afresh, from where it is known to have been, if that is known.
    pub fn start_over(&mut self, id: VehicleId, known: Option<(Pose, WorldTime)>) {
        self.case(id).watch.start_over(known.map(|(pose, time)| (pose, time.0)));
    }

    /// Where to put a vehicle back to.
    pub fn last_good(&self, id: VehicleId) -> Option<Pose> {
        self.cases.get(&id)?.watch.last_good()
    }

    /// Notes a violation. Unless the same has just been reported, returns whether it is the first.
    pub fn book(&mut self, id: VehicleId, violation: Violation, now: LocalTime) -> Option<bool> {
        let last = &mut self.case(id).reported[violation as usize];
        last.is_none_or(|last| now - last >= REPORT_INTERVAL).then(|| last.replace(now).is_none())
    }

    /// The teleport that waits for the game's verdict.
    pub fn pending(&mut self, id: VehicleId) -> &mut Option<Box<(PeerId, Record)>> {
        &mut self.case(id).pending
    }

    pub fn forget_vehicle(&mut self, id: VehicleId) {
        self.cases.remove(&id);
    }

    fn case(&mut self, id: VehicleId) -> &mut Case {
        self.cases.entry(id).or_default()
    }
}
