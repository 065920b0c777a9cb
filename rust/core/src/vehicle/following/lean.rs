//! How a vehicle that leans into its turns goes on, learnt from its snapshots.
//!
//! A bike that is tipping in goes on doing so until it has its lean, and then stops. Its line follows
//! the lean. Dead reckoning knows neither, and would lay the bike on the road.

use std::collections::VecDeque;

use glam::{DVec3, DVec4};

use super::bend::{Bend, Fit, limited};
use crate::model::{Motion, Prediction, Snapshot, Twist, predict};

/// A vehicle leans if its roof is this many radians into a turn of this many metres a second squared,
/// while it rolls at this many radians a second. A banked road does not roll it so fast.
const SHOWN_ANGLE: f64 = 0.2;
const SHOWN_TURN: f64 = 2.0;
const SHOWN_RATE: f64 = 0.7;
/// What a radian of lean, and a radian a second, count for as signs.
const ANGLE_WEIGHT: f64 = 20.0;
const RATE_WEIGHT: f64 = 8.0;
/// Neither a sign nor a miss counts for more than this.
const LARGEST: f64 = 40.0;
/// The most predictions that wait to be checked.
const MAX_WAITING: usize = 24;

/// A prediction whose time has yet to be reported on.
#[derive(Debug)]
struct Guess {
    time: f64,
    horizon: f64,
    impacts: u8,
    signs: DVec4,
    motion: Motion,
}

#[derive(Debug, Default)]
pub(super) struct Lean {
    fit: Fit,
    last: f64,
    waiting: VecDeque<Guess>,
}

/// The direction of travel, and the level one to its left.
fn axes(motion: &Motion, up: DVec3) -> (DVec3, DVec3) {
    let side = up.cross(motion.velocity.linear).normalize_or_zero();
    (side.cross(up), side)
}

/// The lean to the left, its rate, and the acceleration to the left.
fn measure(snapshot: &Snapshot) -> (f64, f64, f64) {
    let (Motion { pose, velocity }, (ahead, side)) =
        (snapshot.motion, axes(&snapshot.motion, snapshot.up));
    let angle = (pose.rotation * DVec3::Y).dot(side).clamp(-1.0, 1.0).asin();
    (angle, -velocity.angular.dot(ahead), snapshot.acceleration.dot(side))
}

/// What a miss of 1 does in `horizon` to the roll and its rate, and to the place and the velocity aside.
fn units(horizon: f64) -> DVec4 {
    DVec4::new(horizon / RATE_WEIGHT, 1.0 / RATE_WEIGHT, 0.5 * horizon * horizon, horizon)
}

impl Lean {
    /// Whether `snapshot` is of a vehicle that leans.
    pub fn is_shown_by(snapshot: &Snapshot) -> bool {
        let spin = snapshot.motion.velocity.angular.reject_from_normalized(snapshot.up);
        spin.length_squared() > SHOWN_RATE * SHOWN_RATE && {
            let (angle, rate, turn) = measure(snapshot);
            angle * turn.signum() > SHOWN_ANGLE
                && turn.abs() > SHOWN_TURN
                && rate.abs() > SHOWN_RATE
        }
    }

    /// Notes that the next snapshot does not continue the last.
    pub fn interrupt(&mut self) {
        self.waiting.clear();
    }

    /// Learns from the newest snapshot, and adds to the `bend` of the path from it.
    pub fn refine(&mut self, bend: Bend, snapshot: &Snapshot) -> Bend {
        self.fit.fade((snapshot.time - std::mem::replace(&mut self.last, snapshot.time)).max(0.0));
        while let Some(guess) = self.waiting.pop_front_if(|guess| guess.time <= snapshot.time) {
            if guess.impacts == snapshot.impacts {
                self.check(&guess, snapshot);
            }
        }
        let ((angle, rate, turn), horizon) = (measure(snapshot), bend.horizon);
        let (angle, rate) = (angle * ANGLE_WEIGHT, rate * RATE_WEIGHT);
        // The third is what slows a lean that grows, and hurries one that shrinks.
        let signs =
            limited(DVec4::new(angle, rate, angle * rate.abs() / ANGLE_WEIGHT, turn), LARGEST);
        if self.waiting.len() < MAX_WAITING {
            let motion = bend.apply(predict(snapshot, Prediction::Acceleration, horizon), horizon);
            let (time, impacts) = (snapshot.time + horizon, snapshot.impacts);
            self.waiting.push_back(Guess { time, horizon, impacts, signs, motion });
        }
        let miss = limited(self.fit.expect(signs), LARGEST) * units(horizon);
        let (ahead, side) = axes(&snapshot.motion, snapshot.up);
        let twist = |roll: f64, aside: f64| Twist { linear: side * aside, angular: ahead * roll };
        Bend {
            horizon,
            offset: bend.offset + twist(miss.x, miss.z),
            velocity: bend.velocity + twist(miss.y, miss.w),
        }
    }

    fn check(&mut self, guess: &Guess, later: &Snapshot) {
        let truth = predict(later, Prediction::Acceleration, guess.time - later.time);
        let (ahead, side) = axes(&guess.motion, later.up);
        let (offset, velocity) =
            (truth.pose.offset_from(&guess.motion.pose), truth.velocity - guess.motion.velocity);
        let miss = DVec4::new(
            offset.angular.dot(ahead),
            velocity.angular.dot(ahead),
            offset.linear.dot(side),
            velocity.linear.dot(side),
        );
        self.fit.learn(guess.signs, limited(miss / units(guess.horizon), LARGEST));
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    /// A bike at 20 m/s that goes from one full lean to the other every 1.5 s.
    fn at(time: f64) -> Snapshot {
        let lean = |time: f64| (1.5 * (time * 2.1).sin()).clamp(-0.7, 0.7);
        let mut snapshot = Snapshot { time, ..Snapshot::default() };
        snapshot.motion.pose.position.z = 20.0 * time;
        snapshot.motion.pose.rotation = DQuat::from_rotation_z(-lean(time));
        let rate = (lean(time + 1e-4) - lean(time)) / 1e-4;
        snapshot.motion.velocity = Twist { linear: DVec3::Z * 20.0, angular: DVec3::Z * -rate };
        snapshot
    }

    #[test]
    fn a_lean_is_not_carried_on_past_where_it_has_always_stopped() {
        let (mut lean, mut largest) = (Lean::default(), [0.0_f64; 2]);
        let plain = Bend { horizon: 0.3, offset: Twist::ZERO, velocity: Twist::ZERO };
        for index in 0..400 {
            let snapshot = at(f64::from(index) * 0.05);
            let reckoned = predict(&snapshot, Prediction::Acceleration, 0.3);
            for (bend, most) in [plain, lean.refine(plain, &snapshot)].iter().zip(&mut largest) {
                let roll = bend.apply(reckoned, 0.3).pose.rotation.angle_between(DQuat::IDENTITY);
                *most = if index < 200 { 0.0 } else { most.max(roll) };
            }
        }
        assert!(largest[0] > 1.4 && largest[1] < 1.1, "{largest:?}");
    }
}
