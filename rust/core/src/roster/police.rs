//! The host's watch over what clients say their vehicles do.

use std::collections::BTreeMap;

use glam::DVec3;

use super::checks::{CheckRules, Surroundings, Watch};
use crate::model::{LocalTime, PeerId, Pose, Snapshot, VehicleId, Violation, WorldTime};
use crate::wire::Record;

/// Seconds between reports of one kind of violation for one vehicle.
const REPORT_INTERVAL: f64 = 1.0;
/// A stall excuses moves for this many seconds, which is ample for the clients' clocks to follow.
const EXCUSE_TIME: f64 = 2.0;
/// And no other is believed for this many.
const STALL_INTERVAL: f64 = 5.0;
/// The longest stall that is believed, in seconds. Connections time out before that.
const MAX_STALL: f64 = 30.0;
/// For this many seconds, controls from a driver who has got out may still be on their way.
const PARTING_TIME: f64 = 3.0;

/// What the host's own world says of a snapshot's vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// The snapshot's pose in the world; none if its carrier's is unknown.
    pub pose: Option<Pose>,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    /// In metres a second. 0 switches the speed check off.
    pub expected_top_speed: f64,
    /// Whether it should be falling: it cannot fly, and nothing is under it.
    pub is_unsupported: bool,
    /// The size of what carries it, in metres from the middle.
    pub carrier_radius: f64,
    /// The count of teleports in the last snapshot that was used.
    pub teleports: u8,
}

/// What is on file about one vehicle.
#[derive(Debug, Default)]
struct Case {
    watch: Watch,
    /// When each kind of violation was last reported.
    reported: [Option<LocalTime>; 6],
    /// A teleport that waits for the game's verdict, with its sender.
    pending: Option<Box<(PeerId, Record)>>,
    /// The last driver whose controls have crossed the network, and when it got out.
    parting: Option<(PeerId, LocalTime)>,
}

/// Seconds that the host's clock seems to have lost, and when that was noticed.
#[derive(Clone, Copy, Debug)]
struct Stall {
    lost: f64,
    noticed: LocalTime,
}

impl Stall {
    fn excuse(self, now: LocalTime) -> f64 {
        if now - self.noticed < EXCUSE_TIME { self.lost } else { 0.0 }
    }
}

#[derive(Debug, Default)]
pub(super) struct Police {
    cases: BTreeMap<VehicleId, Case>,
    /// What each client's clock suggests, and what all of them do.
    suggested: BTreeMap<PeerId, Stall>,
    believed: Option<Stall>,
}

impl Police {
    /// A packet from `from` is stamped `ahead` of the clock. If those of all `clients` are, it is
    /// the host that has stalled. So one client among others cannot claim that.
    pub fn suspect_stall(
        &mut self,
        (from, ahead): (PeerId, f64),
        clients: impl Iterator<Item = PeerId>,
        now: LocalTime,
    ) {
        self.suggested.insert(from, Stall { lost: ahead.min(MAX_STALL), noticed: now });
        let suggested = |peer| self.suggested.get(&peer).map_or(0.0, |stall| stall.excuse(now));
        let lost = clients.map(suggested).fold(MAX_STALL, f64::min);
        match &mut self.believed {
            Some(stall) if now - stall.noticed < STALL_INTERVAL => {
                stall.lost = stall.lost.max(lost)
            }
            old => *old = (lost > 0.0).then_some(Stall { lost, noticed: now }),
        }
    }

    /// Takes a vehicle's newest snapshot.
    pub fn check(
        &mut self,
        (id, snapshot): (VehicleId, &Snapshot),
        evidence: &Evidence,
        rules: &CheckRules,
        now: LocalTime,
    ) -> Result<(), Violation> {
        let Some(pose) = evidence.pose else { return Ok(()) };
        let around = Surroundings {
            expected_top_speed: evidence.expected_top_speed,
            unsupported: evidence.is_unsupported,
            carrier_radius: evidence.carrier_radius,
            lost_time: self.believed.map_or(0.0, |stall| stall.excuse(now)),
        };
        self.case(id).watch.check(snapshot, pose, around, rules)
    }

    /// Watches a vehicle afresh, from where it is known to have been, if that is known.
    pub fn start_over(&mut self, id: VehicleId, known: Option<(Pose, WorldTime)>) {
        self.case(id).watch =
            known.map_or_else(Watch::default, |(pose, time)| Watch::starting_at(pose, time.0));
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

    pub fn note_parting(&mut self, id: VehicleId, driver: PeerId, now: LocalTime) {
        self.case(id).parting = Some((driver, now));
    }

    /// Whether `peer` has only just stopped driving a vehicle that the host simulates.
    pub fn is_parting(&self, id: VehicleId, peer: PeerId, now: LocalTime) -> bool {
        let parting = self.cases.get(&id).and_then(|case| case.parting);
        parting.is_some_and(|(driver, when)| driver == peer && now - when < PARTING_TIME)
    }

    pub fn forget_vehicle(&mut self, id: VehicleId) {
        self.cases.remove(&id);
    }

    pub fn forget_peer(&mut self, peer: PeerId) {
        self.suggested.remove(&peer);
    }

    fn case(&mut self, id: VehicleId) -> &mut Case {
        self.cases.entry(id).or_default()
    }
}
