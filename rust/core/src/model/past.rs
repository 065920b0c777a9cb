//! The authority's own account of a vehicle's last few seconds, for shots and for timing.

use std::collections::VecDeque;

use glam::{DQuat, DVec4, IVec3, Vec3};

use super::{Motion, Pose, Snapshot, Twist, VehicleId};

/// How far back it reaches, in seconds.
pub const PAST_LENGTH: f64 = 5.0;
/// The most marks, which take under 8 kB, and the least time between two with nothing sudden about them.
const CAPACITY: usize = 140;
const SPACING: f64 = 0.04;
/// A move that is this many metres from what the velocities explain is a jump.
const UNEXPLAINED: f64 = 2.0;
/// A vehicle that sets off tells of that within this many seconds, and one that crashes within this many.
const START_TIME: f64 = 0.1;
const IMPACT_TIME: f64 = 1.0 / 60.0;
/// In metres, and in radians a second.
const POSITION_UNIT: f64 = 0.001;
const SPIN_UNIT: f64 = 0.016;

/// How a vehicle has got from one mark to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    Smooth,
    Impact,
    Jump,
}

/// One snapshot, kept small.
#[derive(Clone, Copy, Debug)]
struct Mark {
    time: f64,
    position: IVec3,
    velocity: Vec3,
    rotation: [i16; 4],
    spin: [i16; 3],
    carrier: Option<VehicleId>,
    way: Way,
    is_moving: bool,
}

impl Mark {
    fn new(snapshot: &Snapshot, way: Way) -> Self {
        let Motion { pose, velocity } = snapshot.motion;
        Self {
            time: snapshot.time,
            position: (pose.position / POSITION_UNIT).as_ivec3(),
            velocity: velocity.linear.as_vec3(),
            rotation: pose.rotation.to_array().map(|it| (it * f64::from(i16::MAX)) as i16),
            spin: velocity
                .angular
                .to_array()
                .map(|it| (it / SPIN_UNIT + 0.5_f64.copysign(it)) as i16),
            carrier: snapshot.carrier,
            way,
            is_moving: snapshot.activity.is_moving(),
        }
    }

    /// Its motion, carried straight on to `time`.
    fn at(&self, time: f64) -> Motion {
        let rotation =
            DQuat::from_vec4(DVec4::from(self.rotation.map(f64::from)).normalize_or(DVec4::W));
        let angular = self.spin.map(|it| f64::from(it) * SPIN_UNIT).into();
        let velocity = Twist { linear: self.velocity.as_dvec3(), angular };
        let pose = Pose { position: self.position.as_dvec3() * POSITION_UNIT, rotation };
        Motion { pose: pose.moved(velocity * (time - self.time)), velocity }
    }
}

/// A vehicle at one time.
#[derive(Clone, Copy, Debug)]
pub struct PastState {
    /// Relative to its carrier, if it has one.
    pub motion: Motion,
    /// The vehicle that it rode in.
    pub carrier: Option<VehicleId>,
}

/// The end of a stretch of a vehicle's path.
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    /// When it was there.
    pub time: f64,
    /// How it was then.
    pub state: PastState,
    /// Whether it has jumped there.
    pub has_jumped: bool,
    /// Whether its authority has felt an impact on the way.
    pub has_crashed: bool,
    /// Whether it was under way.
    pub is_moving: bool,
}

/// One vehicle's marks, in order of time.
#[derive(Debug, Default)]
pub struct Past {
    marks: VecDeque<Mark>,
    /// The counts of impacts and of teleports in the last snapshot, if the next continues those.
    counts: Option<(u8, u8)>,
    is_placed_anew: bool,
    /// The time of the last impact, until that is taken.
    impact: Option<f64>,
}

impl Past {
    /// Notes that the next snapshot is another authority's, or that the host has `placed` the vehicle.
    pub fn begin_anew(&mut self, placed: bool) {
        (self.counts, self.is_placed_anew) = (None, self.is_placed_anew || placed);
    }

    /// Adds a snapshot, unless it has a later one.
    pub fn note(&mut self, snapshot: &Snapshot) {
        // The clock may have jumped back, and a new authority's word goes before the old one's.
        let kept_until = snapshot.time + if self.counts.is_none() { -1e-4 } else { 1.0 };
        while self.marks.pop_back_if(|last| last.time > kept_until).is_some() {}
        let last = self.marks.back().copied();
        if last.is_some_and(|last| last.time >= snapshot.time) {
            return;
        }
        let way = self.way_to(last, snapshot);
        if way == Way::Impact {
            self.impact = Some(snapshot.time);
        }
        let landed = snapshot.landing.map(|it| (snapshot.time - it.age, it.age));
        if let Some((time, age)) =
            landed.filter(|(time, age)| *age > 0.0 && last.is_some_and(|it| it.time < *time))
        {
            // The first snapshots after a teleport may have been lost.
            let motion = Mark::new(snapshot, way).at(snapshot.time - age);
            self.push(Mark::new(&Snapshot { time, motion, ..*snapshot }, Way::Jump));
            return self.push(Mark::new(snapshot, Way::Smooth));
        }
        self.push(Mark::new(snapshot, way));
    }

    /// The time of an impact that has been added since the last call.
    pub fn take_impact(&mut self) -> Option<f64> {
        self.impact.take()
    }

    /// The vehicle at `time`, if that lies within its account.
    pub fn at(&self, time: f64) -> Option<PastState> {
        let next = self.marks.partition_point(|mark| mark.time <= time);
        let earlier = self.marks.get(next.checked_sub(1)?)?;
        let Some(later) = self.marks.get(next) else {
            return (time == earlier.time)
                .then(|| PastState { motion: earlier.at(time), carrier: earlier.carrier });
        };
        // Until it bends towards the later mark, it goes on as it was.
        let bends_at = earlier.time.max(match later.way {
            Way::Jump => later.time,
            Way::Impact => later.time - IMPACT_TIME,
            Way::Smooth if !earlier.is_moving => later.time - START_TIME,
            Way::Smooth => earlier.time,
        });
        let motion = match time > bends_at {
            true => earlier.at(bends_at).towards(
                &later.at(later.time),
                later.time - bends_at,
                time - bends_at,
            ),
            false => earlier.at(time),
        };
        Some(PastState { motion, carrier: earlier.carrier })
    }

    /// The marks that are later than `time`.
    pub fn after(&self, time: f64) -> impl DoubleEndedIterator<Item = Waypoint> {
        self.marks.range(self.marks.partition_point(|mark| mark.time <= time)..).map(|mark| {
            Waypoint {
                time: mark.time,
                state: PastState { motion: mark.at(mark.time), carrier: mark.carrier },
                has_jumped: mark.way == Way::Jump,
                has_crashed: mark.way == Way::Impact,
                is_moving: mark.is_moving,
            }
        })
    }

    /// The last of them.
    pub fn newest(&self) -> Option<Waypoint> {
        self.after(f64::NEG_INFINITY).next_back()
    }

    fn way_to(&mut self, last: Option<Mark>, snapshot: &Snapshot) -> Way {
        let counts = (snapshot.impacts, snapshot.teleports);
        // A new authority counts its impacts from 0.
        let first = if last.is_some() { (0, counts.1) } else { counts };
        let (impacts, teleports) = self.counts.replace(counts).unwrap_or(first);
        let is_unexplained = |last: Mark| {
            let (before, now, span) =
                (last.velocity.as_dvec3(), snapshot.motion, snapshot.time - last.time);
            let moved = now.pose.position - last.position.as_dvec3() * POSITION_UNIT;
            let reach = before.length_squared().max(now.velocity.linear.length_squared()).sqrt()
                * span
                * 1.5;
            last.carrier != snapshot.carrier || moved.length() > reach + UNEXPLAINED
        };
        if std::mem::take(&mut self.is_placed_anew)
            || teleports != counts.1
            || last.is_some_and(is_unexplained)
        {
            Way::Jump
        } else if impacts != counts.0 {
            Way::Impact
        } else {
            Way::Smooth
        }
    }

    fn push(&mut self, mark: Mark) {
        let count = self.marks.len();
        let is_needless = |before: &Mark, last: &Mark| {
            last.time - before.time < SPACING && (last.way, mark.way) == (Way::Smooth, Way::Smooth)
        };
        if count >= 2 && is_needless(&self.marks[count - 2], &self.marks[count - 1]) {
            self.marks.pop_back();
        } else if count == CAPACITY {
            self.marks.pop_front();
        } else if count == 0 {
            self.marks.reserve_exact(CAPACITY);
        }
        self.marks.push_back(mark);
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn driving(time: f64, x: f64, speed: f64) -> Snapshot {
        let mut snapshot = Snapshot { time, ..Snapshot::default() };
        (snapshot.motion.pose.position.x, snapshot.motion.velocity.linear) = (x, DVec3::X * speed);
        snapshot
    }

    #[test]
    fn it_reaches_back_five_seconds_at_any_rate_within_its_memory() {
        assert!(size_of::<Mark>() * CAPACITY <= 8000);
        for rate in [2, 20, 24, 60, 240] {
            let mut past = Past::default();
            let times = (0..=10 * rate).map(|tick| f64::from(tick) / f64::from(rate));
            times.for_each(|time| past.note(&driving(time, time * time, 2.0 * time)));
            let then = 10.0 - PAST_LENGTH + 0.013;
            assert!((past.at(then).unwrap().motion.pose.position.x - then * then).abs() < 0.002);
            assert!(past.at(10.01).is_none() && past.marks.capacity() == CAPACITY);
        }
    }

    #[test]
    fn nothing_is_swept_across_a_teleport_however_short() {
        let mut past = Past::default();
        past.note(&driving(0.0, 0.0, 10.0));
        past.note(&Snapshot { teleports: 1, ..driving(0.1, 2.0, 0.0) });
        let x = |time| (past.at(time).unwrap().motion.pose.position.x * 100.0).round();
        assert_eq!([0.05, 0.099, 0.1].map(x), [50.0, 99.0, 200.0]);
    }
}
