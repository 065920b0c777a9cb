//! Dead reckoning, bent by what this vehicle and its driver have lately done after such a snapshot.
//!
//! A wheel is held and a key is let go, a car's roll is over in a moment and a bike's goes on, and
//! each vehicle answers its controls in its own time. No fixed rule suits all of that. So each guess
//! is checked when its time is reported on, and two fits learn how the arc misses: one across the
//! way, and one along it.

use std::collections::VecDeque;

use glam::DVec3;

use super::Predictor;
use crate::model::{
    Arc, Footprint, Intent, Motion, Prediction, Snapshot, Twist, UPRIGHT, WorldTime, ease,
    path_turn,
};
use crate::vehicle::axes::{LEAST_SPEED, footing, nearest_axis};
use crate::vehicle::learner::Learner;

/// The time constant of the mean sideways acceleration, in seconds.
const MEAN_TIME: f64 = 0.55;
/// The time constant with which it forgets how its driver has swerved, in seconds.
const SWERVE_TIME: f64 = 3.0;
/// A rate counts as a sign by what it adds in this many seconds: about a vehicle's time to answer.
const ANSWER_TIME: f64 = 0.1;
/// What a radian of lean, and a radian a second of roll or pitch, count for as signs.
const LEAN_WEIGHT: f64 = 20.0;
const TILT_WEIGHT: f64 = 12.0;
/// A lesson with a larger sign than this, in metres a second squared, counts for less: it may be of a knock.
const USUAL: f64 = 30.0;
/// No sign, and no miss that is expected, counts for more than this.
const LARGEST: f64 = 120.0;
/// The ages of snapshots that it learns for, in seconds.
const HORIZONS: (f64, f64) = (0.05, 0.6);
/// A share of each swerve towards a real vehicle is left out until it is reported. Its driver is about
/// to steer back, and a guess that goes too far would be a blow. It is the first for a swerve like those that
/// have been learnt, and the second for a new one.
const RESTRAINT: (f64, f64) = (0.3, 0.75);
/// The most guesses that wait to be checked.
const MAX_WAITING: usize = 24;

/// What a snapshot says of the misses to come, each about as large as an acceleration.
#[derive(Clone, Copy, Debug)]
struct Signs {
    across: [f32; 16],
    along: [f32; 3],
    /// A slow body has no clear side, and only its turning is learnt.
    is_slow: bool,
}

impl Signs {
    /// It has signs of its own, since a vehicle that parks or turns on the spot answers otherwise.
    fn slow(snapshot: &Snapshot) -> Self {
        let yaw_rate = snapshot.motion.velocity.angular.dot(snapshot.up);
        let turning = [yaw_rate, snapshot.yaw_acceleration * ANSWER_TIME];
        let mut across = [0.0; 16];
        across[14..].copy_from_slice(&turning.map(|it| kept(it * LEAST_SPEED)));
        Self { across, along: [0.0; 3], is_slow: true }
    }
}

/// How the arc misses at the horizon, in the [`units`] of each: the place aside, the yaw and the roll,
/// and the place along and the pitch. Each is followed by its rate.
type Misses = ([f64; 6], [f64; 4]);

/// A prediction whose time has yet to be reported on.
#[derive(Debug)]
struct Guess {
    time: WorldTime,
    horizon: f64,
    signs: Signs,
    /// Where the arc alone leads.
    motion: Motion,
}

/// What is added to the arc: a cubic up to the horizon, and straight on from there.
#[derive(Debug, Default)]
struct Bend {
    horizon: f64,
    square: Twist,
    cube: Twist,
}

#[derive(Debug, Default)]
pub struct Learnt {
    /// The two that are read in each tick.
    course: (Arc, Bend),
    last: Option<Snapshot>,
    mean_turn: f64,
    /// The mean square of its turn beyond that.
    swerving: f64,
    waiting: VecDeque<Guess>,
    across: Learner<16, 6>,
    along: Learner<3, 4>,
}

impl Learnt {
    /// How hard its driver has lately swerved, in metres a second squared.
    pub fn swerving(&self) -> f64 {
        self.swerving.sqrt()
    }

    /// Notes that the next snapshot does not continue the last.
    pub fn interrupt(&mut self) {
        (self.last, self.swerving) = (None, 0.0);
        self.waiting.clear();
    }

    /// Learns from the newest snapshot, and predicts from it. It is likely to be carried forward for
    /// `horizon` seconds, and with restraint towards its `rivals`: the directions of the real vehicles next to it.
    pub fn start(
        &mut self,
        snapshot: &Snapshot,
        intent: &Intent,
        horizon: f64,
        rivals: impl IntoIterator<Item = DVec3>,
    ) {
        self.course = (Arc::new(snapshot, Prediction::Acceleration), Bend::default());
        let (side, speed) =
            snapshot.up.cross(snapshot.motion.velocity.linear).normalize_and_length();
        if !snapshot.activity.is_moving() {
            return self.interrupt();
        }
        self.learn(snapshot, side);
        let horizon = horizon.clamp(HORIZONS.0, HORIZONS.1);
        let signs = if speed < LEAST_SPEED {
            Signs::slow(snapshot)
        } else {
            self.signs(snapshot, intent, side, speed)
        };
        let mut misses = (
            self.across.expect(&signs.across.map(f64::from)),
            self.along.expect(&signs.along.map(f64::from)),
        );
        self.restrain(&mut misses, &signs, snapshot, horizon, rivals);
        let [offset, velocity] = twists(misses, snapshot, horizon);
        let mean = offset / horizon;
        self.course.1 =
            Bend { horizon, square: mean * 3.0 - velocity, cube: velocity - mean * 2.0 };
        if self.waiting.len() < MAX_WAITING {
            let (time, motion) = (snapshot.world_time() + horizon, self.course.0.after(horizon));
            self.waiting.push_back(Guess { time, horizon, signs, motion });
        }
    }

    /// Adds the memory that a prediction reads.
    pub fn trace(&self, footprint: &mut Footprint) {
        footprint.add(&self.course);
    }

    fn learn(&mut self, snapshot: &Snapshot, side: DVec3) {
        let mut elapsed = 0.0;
        match self.last.replace(*snapshot) {
            Some(last) if last.time < snapshot.time && last.impacts == snapshot.impacts => {
                elapsed = snapshot.time - last.time;
                let gained = snapshot.motion.velocity.linear - last.motion.velocity.linear;
                let turn = (gained.dot(side) / elapsed).clamp(-USUAL, USUAL);
                let swerve = (turn - self.mean_turn).powi(2);
                self.swerving += (swerve - self.swerving) * ease(elapsed, SWERVE_TIME);
                self.mean_turn += (turn - self.mean_turn) * ease(elapsed, MEAN_TIME);
            }
            Some(_) => self.waiting.clear(),
            None => self.mean_turn = snapshot.acceleration.dot(side),
        }
        while let Some(guess) = self.waiting.pop_front_if(|it| it.time <= snapshot.world_time()) {
            let truth = self.course.0.motion_at(guess.time);
            let (across, along) = misses(&guess, &truth, snapshot.up);
            let elapsed = std::mem::take(&mut elapsed);
            teach(&mut self.across, guess.signs.across, across, elapsed);
            teach(&mut self.along, guess.signs.along, along, elapsed);
        }
    }

    /// Takes a share off a swerve towards one of the `rivals`. A swerve is whatever the bent arc turns by
    /// beyond the vehicle's mean turn, which is the road's.
    fn restrain(
        &self,
        (across, _): &mut Misses,
        signs: &Signs,
        snapshot: &Snapshot,
        horizon: f64,
        rivals: impl IntoIterator<Item = DVec3>,
    ) {
        let (velocity, up) = (snapshot.motion.velocity, snapshot.up);
        let (side, speed) = up.cross(velocity.linear).normalize_and_length();
        let turn = snapshot.acceleration.dot(side);
        let way = (turn + across[0] - self.mean_turn).signum();
        // One that stands on it feels a swerve to either side.
        let faces =
            |rival: DVec3| if rival.dot(up) > UPRIGHT { 1.0 } else { rival.dot(side) * way };
        let facing = rivals.into_iter().map(faces).fold(0.0, f64::max);
        if facing == 0.0 || signs.is_slow {
            return;
        }
        let novelty = self.across.novelty(&signs.across.map(f64::from));
        let share = (RESTRAINT.0 + (RESTRAINT.1 - RESTRAINT.0) * novelty) * facing;
        let then = self.course.0.after(horizon);
        let yaw_rate = velocity.angular.dot(up).midpoint(then.velocity.angular.dot(up));
        let by_arc = [turn, turn, yaw_rate * speed, then.velocity.angular.dot(up) * speed];
        for (miss, by_arc) in across.iter_mut().zip(by_arc) {
            *miss -= (by_arc + *miss - self.mean_turn) * share;
        }
    }

    fn signs(&self, snapshot: &Snapshot, intent: &Intent, side: DVec3, speed: f64) -> Signs {
        let (Motion { pose, velocity }, up) = (snapshot.motion, snapshot.up);
        let ahead = side.cross(up);
        let pitch = (velocity.angular - path_turn(snapshot)).dot(side);
        // The tilt of a body that falls, or that rolls along like a ball, says nothing.
        let stands = if snapshot.is_falling() { 0.0 } else { footing(pitch.abs()) };
        let tilt = |rate: f64| (rate * TILT_WEIGHT).clamp(-USUAL, USUAL) * stands;
        let lean = (pose.rotation * DVec3::Y).dot(side) * stands;
        let roll = tilt(velocity.angular.dot(ahead));
        let slip = velocity.linear.dot(nearest_axis(pose.rotation, side)) * stands;
        // A key that is on its way down stays there for a while, and one on its way up does not return.
        let (asked, change) = (intent.latest_turn, intent.turn_rate * ANSWER_TIME);
        let (presses, releases) =
            (f64::from(asked * change > 0.0), f64::from(asked * change < 0.0));
        let across = [
            snapshot.acceleration.dot(side),
            self.mean_turn,
            // No path bends faster for a faster spin than that, as a ball's or a wreck's.
            (velocity.angular.dot(up) * speed).clamp(-USUAL, USUAL),
            snapshot.yaw_acceleration * ANSWER_TIME * speed,
            (slip / ANSWER_TIME).clamp(-USUAL, USUAL),
            lean * LEAN_WEIGHT,
            roll,
            // This is what slows a lean that grows, and hurries one that shrinks.
            lean * roll.abs(),
            intent.turn,
            asked,
            change,
            asked * presses,
            asked * releases,
            change * presses,
            0.0,
            0.0,
        ];
        // In the air, neither the engine nor the brakes pitch it.
        let grips = f64::from(!snapshot.is_falling());
        let along = [snapshot.acceleration.dot(ahead) * grips, intent.surge * grips, tilt(pitch)];
        Signs { across: across.map(kept), along: along.map(kept), is_slow: false }
    }
}

impl Predictor for Learnt {
    fn motion_at(&self, time: WorldTime) -> Motion {
        let (arc, Bend { horizon, square, cube }) = &self.course;
        let (ahead, reckoned) = (time - arc.start(), arc.motion_at(time));
        if *horizon == 0.0 {
            return reckoned;
        }
        let share = (ahead / horizon).clamp(0.0, 1.0);
        let velocity = (*square * 2.0 + *cube * (3.0 * share)) * share;
        let offset = (*square + *cube * share) * (share * share * horizon)
            + velocity * (ahead - horizon).max(0.0);
        Motion { pose: reckoned.pose.moved(offset), velocity: reckoned.velocity + velocity }
    }
}

fn kept(sign: f64) -> f32 {
    sign.clamp(-LARGEST, LARGEST) as f32
}

/// An unusual lesson is scaled down as a whole. Cutting its signs off would teach weights that are wrong
/// for whatever always turns that hard, such as a jet.
fn teach<const SIGNS: usize, const MISSES: usize>(
    learner: &mut Learner<SIGNS, MISSES>,
    signs: [f32; SIGNS],
    misses: [f64; MISSES],
    elapsed: f64,
) {
    let scale = USUAL / signs.iter().map(|sign| f64::from(sign.abs())).fold(USUAL, f64::max);
    learner.learn(&signs.map(|it| f64::from(it) * scale), misses.map(|it| it * scale), elapsed);
}

/// What a miss of 1 is at the `horizon`: of a place, a speed, a heading, a yaw rate, a tilt and its rate.
fn units(horizon: f64, speed: f64) -> [f64; 6] {
    let (yaw_rate, tilt_rate) = (speed.max(LEAST_SPEED).recip(), TILT_WEIGHT.recip());
    [0.5 * horizon * horizon, horizon, horizon * yaw_rate, yaw_rate, horizon * tilt_rate, tilt_rate]
}

fn misses(guess: &Guess, truth: &Motion, up: DVec3) -> Misses {
    let (side, speed) = up.cross(guess.motion.velocity.linear).normalize_and_length();
    let (ahead, units) = (side.cross(up), units(guess.horizon, speed));
    let off = [truth.pose.offset_from(&guess.motion.pose), truth.velocity - guess.motion.velocity];
    let miss = |at: usize, axis: DVec3| {
        let part = if at < 2 { off[at].linear } else { off[at % 2].angular };
        let counts = !guess.signs.is_slow || axis == up;
        (part.dot(axis) / units[at]).clamp(-USUAL, USUAL) * f64::from(counts)
    };
    (
        [miss(0, side), miss(1, side), miss(2, up), miss(3, up), miss(4, ahead), miss(5, ahead)],
        [miss(0, ahead), miss(1, ahead), miss(4, side), miss(5, side)],
    )
}

/// The inverse of [`misses`]: what they add to the pose and to the velocity.
fn twists((across, along): Misses, snapshot: &Snapshot, horizon: f64) -> [Twist; 2] {
    let up = snapshot.up;
    let (side, speed) = up.cross(snapshot.motion.velocity.linear).normalize_and_length();
    let (ahead, units) = (side.cross(up), units(horizon, speed));
    let [across, along] = [&across[..], &along[..]];
    let part = |miss: f64, at: usize| miss.clamp(-LARGEST, LARGEST) * units[at];
    [0, 1].map(|at| Twist {
        linear: side * part(across[at], at) + ahead * part(along[at], at),
        angular: up * part(across[2 + at], 2 + at)
            + ahead * part(across[4 + at], 4 + at)
            + side * part(along[2 + at], 4 + at),
    })
}
