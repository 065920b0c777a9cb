//! Keeping a client's vehicle from hitting others harder than its speed limit allows.
//!
//! The host's checks come too late for that: they need a few snapshots, and a replica is carried
//! forward from the first. So each peer holds the replica itself to the limit.

use glam::DVec3;

use crate::model::{Hull, Motion, Pose, Twist};

/// Another body is in a vehicle's reach if that could get there in this many seconds.
pub const REACH_TIME: f64 = 0.25;
/// Bodies travel together while their velocities differ by less than this, in metres a second.
const FELLOW_SPEED: f64 = 10.0;

/// The speed that other bodies have given a replica on this peer, which no limit takes from it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Push {
    speed: f64,
    /// The speed with which it went into the last step.
    left_at: f64,
}

impl Push {
    /// Takes its `speed` after a step in which it `was_pressed` or not, and gives the raised `limit`.
    pub fn raise(&mut self, limit: f64, speed: f64, was_pressed: bool) -> f64 {
        let gain = if was_pressed { (speed - self.left_at).max(0.0) } else { 0.0 };
        self.speed = speed.min(self.speed.max(limit) + gain);
        self.speed.max(limit)
    }

    pub fn leave_at(&mut self, speed: f64) {
        self.left_at = speed;
    }
}

/// Holds one body to a limit in metres a second.
#[derive(Clone, Copy, Debug)]
pub struct Governor<'a> {
    pub limit: f64,
    pub hull: &'a Hull,
    pub step: f64,
}

impl Governor<'_> {
    /// As much of `wanted` as the limit allows a body that is at `from`, unless that is all.
    pub fn restrain(&self, from: &Pose, wanted: &Motion) -> Option<Motion> {
        let (shift, velocity) = (wanted.pose.offset_from(from) / self.step, wanted.velocity);
        match [shift, velocity].map(|twist| self.slow(from, twist)) {
            [None, None] => None,
            [slow_shift, slow] => Some(Motion {
                pose: from.moved(slow_shift.unwrap_or(shift) * self.step),
                velocity: slow.unwrap_or(velocity),
            }),
        }
    }

    /// Whether `wanted` only keeps it beside a body with `velocity`, as on a deck or in a fall.
    pub fn travels_with(&self, from: &Pose, wanted: &Motion, velocity: DVec3) -> bool {
        let linear = wanted.velocity.linear - velocity;
        let relative = Motion { velocity: Twist { linear, ..wanted.velocity }, ..*wanted };
        // A body without physics is shifted by its whole move, and any other by none of it.
        let is_within = |from: &Pose| self.restrain(from, &relative).is_none();
        let carried = Pose { position: from.position + velocity * self.step, ..*from };
        linear.length() < FELLOW_SPEED && (is_within(from) || is_within(&carried))
    }

    /// Half of the speed is left to the rim, so that a ball can roll.
    fn slow(&self, pose: &Pose, twist: Twist) -> Option<Twist> {
        let linear = twist.linear.clamp_length_max(self.limit);
        let (room, rim_speed) =
            (self.limit - linear.length() / 2.0, self.hull.rim_speed(pose, twist.angular));
        let slowed = Twist { linear, angular: twist.angular * (room / rim_speed).min(1.0) };
        (slowed != twist).then_some(slowed)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn restrain(linear: f64, angular: f64, shift: f64) -> Option<Motion> {
        let hull = &Hull::cuboid(DVec3::ZERO, DVec3::new(1.0, 0.5, 2.0));
        let velocity = Twist { linear: DVec3::Z * linear, angular: DVec3::Y * angular };
        let pose = Pose { position: DVec3::X * shift, ..Pose::default() };
        let governor = Governor { limit: 100.0, hull, step: 0.01 };
        governor.restrain(&Pose::default(), &Motion { pose, velocity })
    }

    #[test]
    fn speed_spin_and_shifts_are_each_held_to_the_limit() {
        assert_eq!(restrain(99.0, 25.0, 0.9), None);
        assert_abs_diff_eq!(restrain(480.0, 0.0, 0.0).unwrap().velocity.linear.z, 100.0);
        assert_abs_diff_eq!(restrain(0.0, 400.0, 0.0).unwrap().velocity.angular.y, 50.0);
        assert_abs_diff_eq!(restrain(0.0, 0.0, 8.0).unwrap().pose.position.x, 1.0);
    }
}
