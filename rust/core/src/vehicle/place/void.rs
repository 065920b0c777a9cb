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

/// Watches a body that has just come to this place or to this peer. If it falls with nothing at all below
/// it, it waits there, and then goes on as it was.
#[derive(Debug, Default)]
pub struct VoidHold {
    /// How it has gone into the last step.
    last: Option<Motion>,
    /// While it waits: the velocity that it has had.
    velocity: Option<Twist>,
    /// The seconds for which a body that slides has not fallen.
    watched_for: f64,
}

impl VoidHold {
    /// Whether its next check needs to know if anything is below the body.
    pub fn asks(&self) -> bool {
        self.last.is_some()
    }

    pub fn is_holding(&self) -> bool {
        self.velocity.is_some()
    }

    /// The velocity to go on with, once it is released.
    pub fn velocity(&self) -> Option<Twist> {
        self.velocity
    }

    pub fn check(&mut self, reading: &Reading, step: f64) -> Need {
        let (body, (down, weight)) = (reading.motion, reading.gravity.normalize_and_length());
        let is_moved = |last: &Motion| {
            last.pose.moved(last.velocity * step).position.distance(body.pose.position) > MOVED
        };
        let Some(last) = self.last.filter(|last| !is_moved(last) && !reading.is_asleep) else {
            *self = Self { last: Some(body), ..Self::default() };
            let is_launched = -body.velocity.linear.dot(down) > LAUNCH;
            return if weight == 0.0 || is_launched { Need::Release } else { Need::Nothing };
        };
        let gain = (body.velocity - last.velocity).linear.dot(down);
        if !reading.is_over_void || gain < FREE_FALL * weight * step {
            return Need::Release;
        }
        self.velocity.get_or_insert(last.velocity);
        Need::Holding(*self.last.insert(Motion { velocity: Twist::ZERO, ..last }))
    }

    /// The same for a body that slides, which its script has left at `pose`. `fall` is the way down, if it
    /// is falling with nothing below it.
    pub fn check_sliding(&mut self, pose: Pose, fall: Option<DVec3>, step: f64) -> Need {
        let has_fallen = |last: &Motion| {
            let way = pose.position - last.pose.position;
            fall.is_some_and(|down| way.dot(down) > 0.0 && way.reject_from(down).length() < MOVED)
        };
        if let Some(last) = self.last.filter(has_fallen) {
            self.watched_for = 0.0;
            return Need::Holding(last);
        }
        self.last = Some(Motion { pose, ..Motion::default() });
        self.watched_for += step;
        if self.watched_for > SCRIPT_DELAY { Need::Release } else { Need::Nothing }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a body needs after a step from this `velocity`, in which it has gained this share of a fall.
    fn need(velocity: DVec3, fall: f64, is_over_void: bool) -> (Need, VoidHold) {
        let mut reading = Reading { gravity: DVec3::NEG_Y * 10.0, ..Reading::default() };
        (reading.motion.velocity.linear, reading.is_over_void) = (velocity, is_over_void);
        let mut hold = VoidHold::default();
        if hold.check(&reading, 0.01) == Need::Release {
            return (Need::Release, hold);
        }
        reading.motion.velocity.linear.y -= 0.1 * fall;
        (hold.check(&reading, 0.01), hold)
    }

    #[test]
    fn only_a_free_fall_into_nothing_is_held_and_the_speed_is_kept() {
        let (held, hold) = need(DVec3::X * 20.0, 1.0, true);
        assert_eq!(held, Need::Holding(Motion::default()));
        assert_eq!(hold.velocity().map(|it| it.linear), Some(DVec3::X * 20.0));
        assert_eq!(need(DVec3::X * 20.0, 1.0, false).0, Need::Release, "over ground");
        assert_eq!(need(DVec3::X * 20.0, 0.5, true).0, Need::Release, "with lift");
        assert_eq!(need(DVec3::ONE * 20.0, 1.0, true).0, Need::Release, "launched");
    }
}
