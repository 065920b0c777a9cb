//! The host's watch over what clients say their vehicles do.

use std::collections::BTreeMap;

use glam::DVec3;

use super::checks::{CheckRules, Failure, Surroundings, Watch};
use crate::model::{LocalTime, PeerId, Pose, Snapshot, VehicleId, Violation, WorldTime};
use crate::wire::Record;

/// Seconds between reports of one kind of violation for one vehicle.
const REPORT_INTERVAL: f64 = 1.0;
/// A client's word on a stall excuses its moves for this many seconds, which is ample for its clock to
/// follow the host's.
const EXCUSE_TIME: f64 = 2.0;
/// The host remembers a stall of its own for this many.
const STALL_MEMORY: f64 = 5.0;
/// The longest stall that is believed, in seconds. Connections time out before that.
const MAX_STALL: f64 = 30.0;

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

/// Seconds that the host's clock has lost, and when that was last seen.
#[derive(Clone, Copy, Debug, Default)]
struct Stall {
    lost: f64,
    noticed: LocalTime,
}

impl Stall {
    fn within(self, seconds: f64, now: LocalTime) -> f64 {
        if now - self.noticed < seconds { self.lost } else { 0.0 }
    }
}

#[derive(Debug, Default)]
pub(super) struct Police {
    cases: BTreeMap<VehicleId, Case>,
    /// What the host has measured of its own stall.
    measured: Stall,
    /// What each client's clock suggests, as far as that bears it out.
    excused: BTreeMap<PeerId, Stall>,
}

impl Police {
    /// The host's tick has come `late` seconds later than its `step` accounts for, or earlier.
    pub fn note_delay(&mut self, late: f64, step: f64, now: LocalTime) {
        let lost = (self.measured.within(STALL_MEMORY, now) + late).clamp(0.0, MAX_STALL);
        self.measured =
            Stall { lost, noticed: if late > step { now } else { self.measured.noticed } };
    }

    /// A packet from `from` is stamped `ahead` of the clock, as it is after a stall of the host.
    pub fn suspect_stall(&mut self, from: PeerId, ahead: f64, now: LocalTime) {
        let lost = ahead.min(self.measured.within(STALL_MEMORY, now));
        let stall = self.excused.entry(from).or_default();
        if lost > 0.0 {
            *stall = Stall { lost: lost.max(stall.within(EXCUSE_TIME, now)), noticed: now };
        }
    }

    /// Takes a vehicle's newest snapshot, which is from client `from`.
    pub fn check(
        &mut self,
        (id, from, snapshot): (VehicleId, PeerId, &Snapshot),
        evidence: &Evidence,
        rules: &CheckRules,
        now: LocalTime,
    ) -> Result<(), Failure> {
        let Some(pose) = evidence.pose else { return Ok(()) };
        let lost_time = self.excused.get(&from).map_or(0.0, |it| it.within(EXCUSE_TIME, now));
        self.case(id).watch.check(
            snapshot,
            pose,
            Surroundings { lost_time, ..evidence.around },
            rules,
        )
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

    pub fn forget_peer(&mut self, peer: PeerId) {
        self.excused.remove(&peer);
    }

    fn case(&mut self, id: VehicleId) -> &mut Case {
        self.cases.entry(id).or_default()
    }
}
