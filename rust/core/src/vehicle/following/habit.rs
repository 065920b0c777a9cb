//! What one vehicle tends to do next, learnt from its snapshots as it drives.
//!
//! A driver on a wheel holds a turn, so the acceleration in a snapshot goes on. A driver on keys
//! taps, so it is over in a moment and the mean of the last half second says more. No fixed rule
//! suits both. A running least-squares fit finds how dead reckoning has lately missed this vehicle,
//! sideways and in heading, at the age at which its snapshots are used.

use std::collections::VecDeque;

use glam::{DVec3, DVec4};

use super::bend::{Bend, Fit, limited};
use super::lean::Lean;
use super::rocking::Rocking;
use crate::model::{Motion, Prediction, Snapshot, Twist, ease, predict};

/// The time constant of the mean sideways acceleration, in seconds.
const MEAN_TIME: f64 = 0.55;
/// As many guesses as wait for their outcome at a usual lag, lost packets included.
const USUAL_GUESSES: usize = 6;
/// The yaw acceleration counts by the yaw rate that it adds in this many seconds.
const SWING_TIME: f64 = 0.1;
/// Slower vehicles, in metres a second, are dead reckoned well enough and have no clear side.
const LEAST_SPEED: f64 = 4.0;
/// Neither a sign nor a miss counts for more than this in the fit, in metres a second squared.
const LEARNT: f64 = 30.0;
/// The same in a prediction. A knock is no habit to learn from, but it wears off as a tap does.
const APPLIED: f64 = 120.0;
/// The ages of snapshots that it learns for, in seconds.
const MIN_HORIZON: f64 = 0.05;
const MAX_HORIZON: f64 = 0.6;
/// The weight of one checked prediction in the mean error.
const DOUBT_WEIGHT: f64 = 0.05;
/// The most predictions that wait to be checked.
const MAX_WAITING: usize = 16;

/// A prediction whose time has yet to be reported on.
#[derive(Debug)]
struct Guess {
    time: f64,
    horizon: f64,
    signs: DVec4,
    /// The miss that was expected.
    miss: DVec4,
    rocking: DVec3,
    motion: Motion,
    /// How far the replica went by it, and not by local physics.
    reliance: f64,
}

#[derive(Debug)]
pub(super) struct Habit {
    /// The time, the velocity and the count of impacts of the last snapshot.
    last: Option<(f64, DVec3, u8)>,
    mean_turn: f64,
    /// The mean sideways error of its recent predictions, in metres.
    doubt: f64,
    waiting: VecDeque<Guess>,
    fit: Box<Fit>,
    rocking: Rocking,
    /// Some once it has been seen to lean into a turn.
    lean: Option<Box<Lean>>,
}

impl Default for Habit {
    fn default() -> Self {
        Self {
            last: None,
            mean_turn: 0.0,
            doubt: 0.0,
            waiting: VecDeque::with_capacity(USUAL_GUESSES),
            fit: Box::default(),
            rocking: Rocking::default(),
            lean: None,
        }
    }
}

impl Habit {
    /// How far aside its next prediction is likely to be, in metres.
    pub fn doubt(&self) -> f64 {
        self.doubt
    }

    /// Notes that the next snapshot does not continue the last.
    pub fn interrupt(&mut self) {
        (self.last, self.mean_turn, self.doubt) = (None, 0.0, 0.0);
        self.waiting.clear();
        self.lean.iter_mut().for_each(|lean| lean.interrupt());
    }

    /// Learns from the newest snapshot, and says how the path from it will bend in the `horizon`
    /// seconds for which it is likely to be carried forward. A miss adds to the doubt only by the
    /// `reliance` on that path, since local physics may know better.
    pub fn learn(&mut self, snapshot: &Snapshot, horizon: f64, reliance: f64) -> Option<Bend> {
        let Twist { linear: velocity, angular } = snapshot.motion.velocity;
        let up = snapshot.up;
        let (side, speed) = up.cross(velocity).normalize_and_length();
        if speed < LEAST_SPEED || !snapshot.activity.is_moving() {
            self.interrupt();
            return None;
        }
        let turn = snapshot.acceleration.dot(side);
        match self.last.replace((snapshot.time, velocity, snapshot.impacts)) {
            None => self.mean_turn = turn,
            Some((.., impacts)) if impacts != snapshot.impacts => self.waiting.clear(),
            Some((time, before, _)) => {
                let elapsed = snapshot.time - time;
                let turned = ((velocity - before).dot(side) / elapsed).clamp(-LEARNT, LEARNT);
                self.mean_turn += (turned - self.mean_turn) * ease(elapsed, MEAN_TIME);
                self.rocking.fade(self.fit.fade(elapsed));
            }
        }
        while let Some(guess) = self.waiting.pop_front_if(|guess| guess.time <= snapshot.time) {
            self.check(&guess, snapshot);
        }

        let horizon = horizon.clamp(MIN_HORIZON, MAX_HORIZON);
        let swing = snapshot.yaw_acceleration * SWING_TIME;
        // No path bends faster for a faster spin than that, as a ball's or a wreck's.
        let steering = (angular.dot(up) * speed).clamp(-LEARNT, LEARNT);
        let signs = DVec4::new(turn, self.mean_turn, steering, swing * speed);
        let miss = limited(self.fit.expect(limited(signs, APPLIED)), APPLIED);
        let (signs, rocking) = (limited(signs, LEARNT), Rocking::rate(snapshot));
        if self.waiting.len() < MAX_WAITING {
            let (time, motion) =
                (snapshot.time + horizon, predict(snapshot, Prediction::Acceleration, horizon));
            self.waiting.push_back(Guess { time, horizon, signs, miss, rocking, motion, reliance });
        }
        let miss = miss * units(horizon, speed);
        let stop = rocking * -self.rocking.share();
        let twist = |aside: f64, yaw: f64, tilt: DVec3| Twist {
            linear: side * aside,
            angular: tilt + up * yaw,
        };
        let bend = Bend {
            horizon,
            offset: twist(miss.x, miss.z, stop * horizon),
            velocity: twist(miss.y, miss.w, stop),
        };
        if self.lean.is_none() && Lean::is_shown_by(snapshot) {
            self.lean = Some(Box::default());
        }
        Some(self.lean.as_mut().map_or(bend, |lean| lean.refine(bend, snapshot)))
    }

    fn check(&mut self, guess: &Guess, later: &Snapshot) {
        let truth = predict(later, Prediction::Acceleration, guess.time - later.time);
        let (side, speed) = later.up.cross(guess.motion.velocity.linear).normalize_and_length();
        let offset = truth.pose.offset_from(&guess.motion.pose);
        let velocity = truth.velocity - guess.motion.velocity;
        self.rocking.learn(guess.rocking, offset.angular / guess.horizon);
        let miss = DVec4::new(
            offset.linear.dot(side),
            velocity.linear.dot(side),
            offset.angular.dot(later.up),
            velocity.angular.dot(later.up),
        );
        let miss = limited(miss / units(guess.horizon, speed.max(LEAST_SPEED)), LEARNT);
        let error = (miss - guess.miss).x.abs() * units(guess.horizon, speed).x;
        self.doubt += (error - self.doubt) * DOUBT_WEIGHT * guess.reliance;
        self.fit.learn(guess.signs, miss);
    }
}

/// What 1 m/s² to the side does in `horizon` to position, velocity, heading and yaw rate.
fn units(horizon: f64, speed: f64) -> DVec4 {
    DVec4::new(0.5 * horizon * horizon, horizon, horizon / speed, speed.recip())
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    /// The roll rate that is expected to last, of a vehicle whose `roll` goes so in time.
    fn lasting_share(roll: impl Fn(f64) -> f64) -> f64 {
        let (mut habit, mut share) = (Habit::default(), 0.0);
        for index in 0..=200 {
            let time = f64::from(index) * 0.05;
            let rate = (roll(time + 1e-4) - roll(time)) / 1e-4;
            let mut snapshot = Snapshot { time, ..Snapshot::default() };
            snapshot.motion.pose.position.z = 30.0 * time;
            snapshot.motion.pose.rotation = DQuat::from_rotation_z(roll(time));
            snapshot.motion.velocity = Twist { linear: DVec3::Z * 30.0, angular: DVec3::Z * rate };
            let bend = habit.learn(&snapshot, 0.4, 1.0).unwrap();
            share = bend.apply(snapshot.motion, 0.4).velocity.angular.z / rate;
        }
        share
    }

    #[test]
    fn swaying_is_not_carried_forward_and_a_steady_roll_is() {
        assert!(lasting_share(|time| 0.05 * (time * 10.0).sin()) < 0.1);
        assert!(lasting_share(|time| 0.5 * time) > 0.99);
    }
}
