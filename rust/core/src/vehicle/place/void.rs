//! Keeping a vehicle from falling out of a world whose ground this peer has not loaded yet.

use glam::DVec3;

use super::Need;
use crate::model::{Motion, Pose, Reading, Twist};

/// A body falls freely while it gains at least this share of what gravity gives.
const FREE_FALL: f64 = 0.9;
/// A body that rises faster than this, in metres a second, has been launched, perhaps across a gulf.
const LAUNCH: f64 = 2.0;
/// A body that is this many metres from where its velocity has led has been moved by the game.
const MOVED: f64 = 1.0;
/// A script that makes its body fall has begun to within this many seconds.
const SCRIPT_DELAY: f64 = 0.1;
/// Water that only a script knows of has caught a body before it has fallen this many metres, or seconds.
const TRIAL_DEPTH: f64 = 4.0;
const TRIAL_TIME: f64 = 1.5;

/// Watches a body that has just come to this place or to this peer. If it falls with nothing at all below
/// it, and nothing catches it in a trial, it waits at that place, and then goes on as it was.
#[derive(Debug, Default)]
pub struct VoidHold {
    /// As it has come.
    start: Option<Motion>,
    /// How it has gone into the last step.
    last: Motion,
    /// The seconds of its trial fall. For a body that slides, those for which it has not fallen.
    watched_for: f64,
    is_holding: bool,
}

impl VoidHold {
    /// The position below which its next check needs to know if there is anything.
    pub fn place_in_question(&self) -> Option<DVec3> {
        self.start.map(|it| it.pose.position)
    }

    pub fn is_holding(&self) -> bool {
        self.is_holding
    }

    /// What other peers are told during its trial fall.
    pub fn pretence(&self) -> Option<Motion> {
        let start = self.start.filter(|_| self.watched_for > 0.0)?;
        Some(Motion { velocity: Twist::ZERO, ..start })
    }

    /// The velocity to go on with, once it is released.
    pub fn velocity(&self) -> Option<Twist> {
        self.start.filter(|_| self.is_holding).map(|it| it.velocity)
    }

    pub fn check(&mut self, reading: &Reading, step: f64) -> Need {
        let (body, (down, weight)) = (reading.motion, reading.gravity.normalize_and_length());
        let last = std::mem::replace(&mut self.last, body);
        let is_moved =
            last.pose.moved(last.velocity * step).position.distance(body.pose.position) > MOVED;
        let Some(start) = self.start.filter(|_| !is_moved && !reading.is_asleep) else {
            *self = Self { start: Some(body), last: body, ..Self::default() };
            let is_launched = -body.velocity.linear.dot(down) > LAUNCH;
            return if weight == 0.0 || is_launched { Need::Release } else { Need::Nothing };
        };
        let is_on_trial = self.watched_for > 0.0 && !self.is_holding;
        let gain = (body.velocity - last.velocity).linear.dot(down);
        let is_borne = if is_on_trial {
            reading.is_over_void && gain <= 0.0
        } else {
            !reading.is_over_void || gain < FREE_FALL * weight * step
        };
        if is_borne {
            return Need::Release;
        }
        self.watched_for += step;
        self.is_holding |= !reading.is_over_void
            || self.watched_for > TRIAL_TIME
            || (body.pose.position - start.pose.position).dot(down) > TRIAL_DEPTH;
        if !self.is_holding {
            return Need::Nothing;
        }
        self.last = Motion { velocity: Twist::ZERO, ..start };
        Need::Holding(self.last)
    }

    /// The same for a body that slides, which its script has left at `pose`. `fall` is the way down, if it
    /// is falling with nothing below it.
    pub fn check_sliding(&mut self, pose: Pose, fall: Option<DVec3>, step: f64) -> Need {
        let has_fallen = |start: &Motion| {
            let way = pose.position - start.pose.position;
            fall.is_some_and(|down| way.dot(down) > 0.0 && way.reject_from(down).length() < MOVED)
        };
        if let Some(start) = self.start.filter(has_fallen) {
            self.watched_for = 0.0;
            return Need::Holding(start);
        }
        self.start = Some(Motion { pose, ..Motion::default() });
        self.watched_for += step;
        if self.watched_for > SCRIPT_DELAY { Need::Release } else { Need::Nothing }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a body needs in the end, if it sets off at this `velocity` and gains a share of a `fall` in
    /// each step, by how far down it is.
    fn need(velocity: DVec3, fall: fn(f64) -> f64, is_over_void: bool) -> (Need, VoidHold) {
        let mut reading = Reading { gravity: DVec3::NEG_Y * 10.0, ..Reading::default() };
        (reading.motion.velocity.linear, reading.is_over_void) = (velocity, is_over_void);
        let mut hold = VoidHold::default();
        loop {
            let need = hold.check(&reading, 0.01);
            if need != Need::Nothing {
                return (need, hold);
            }
            let Motion { pose, velocity } = &mut reading.motion;
            velocity.linear.y -= 0.1 * fall(-pose.position.y);
            pose.position += velocity.linear * 0.01;
        }
    }

    #[test]
    fn only_a_free_fall_into_nothing_is_held_and_the_speed_is_kept() {
        let (level, free) = (DVec3::X * 20.0, |_| 1.0);
        let (held, hold) = need(level, free, true);
        assert_eq!(held, Need::Holding(Motion::default()));
        assert_eq!(hold.velocity().map(|it| it.linear), Some(level));
        assert_eq!(need(level, free, false).0, Need::Release, "over ground");
        assert_eq!(need(level, |_| 0.5, true).0, Need::Release, "with lift");
        assert_eq!(
            need(level, |depth| 1.0 - (depth - 2.0).max(0.0), true).0,
            Need::Release,
            "afloat"
        );
        assert_eq!(need(DVec3::ONE * 20.0, free, true).0, Need::Release, "launched");
    }
}
