//! What local physics has done to a body in one step, and what it would have done to another.

use glam::{DQuat, DVec3};

use crate::model::{Motion, Twist, ease};
use crate::vehicle::axes::{Axes, Shares, nearest_axis};

/// Tyres resist a sideways slip with up to this many metres a second squared, and with half of that
/// at a slip of this many metres a second.
const GRIP: f64 = 8.0;
const HALF_GRIP_SLIP: f64 = 0.6;
/// The time constant with which they wear down a small difference in yaw rate, in seconds, and what
/// each radian a second adds to that.
const SPIN_TIME: f64 = 0.11;
const SPIN_TIME_GROWTH: f64 = 0.1;
/// The time constant with which springs wear down a difference in height, pitch and roll.
const SPRING_TIME: f64 = 0.25;

/// What physics has done to a body in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// The change of its velocity.
    pub gained: Twist,
    /// The move that its velocity does not explain, as when the engine parts two bodies.
    pub displaced: Twist,
}

impl Effect {
    /// Of a step that has taken a body from `before` to `after`.
    pub fn between(before: &Motion, after: &Motion, step: f64) -> Self {
        let displaced = after.pose.offset_from(&before.pose.moved(after.velocity * step));
        Self { gained: after.velocity - before.velocity, displaced }
    }
}

/// How a contact or a blow has acted on a body.
#[derive(Clone, Copy, Debug)]
pub struct Shove {
    pub direction: DVec3,
    /// The body's inertia about the axis that it steers about, for each kilogram, in square metres.
    pub inertia: f64,
}

/// One step of the local body.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// In seconds.
    pub length: f64,
    /// The body as it went into it.
    pub body: Motion,
    pub effect: Effect,
    pub trust: Shares,
    pub up: DVec3,
    /// How far it stood on its support, from 0 to 1.
    pub footing: f64,
    pub shove: Option<Shove>,
}

impl Step {
    /// The body's own axis that lies across its way.
    pub(super) fn flank(&self) -> DVec3 {
        nearest_axis(self.body.pose.rotation, self.up.cross(self.body.velocity.linear))
    }

    /// What this step would have added to the velocity of a vehicle that went into it as `other`.
    pub(super) fn gain_of(&self, other: &Motion, axes: &Axes) -> Twist {
        let (body, length) = (self.body, self.length);
        let heading = other.pose.offset_from(&body.pose).angular.dot(self.up);
        let turn = DQuat::from_axis_angle(self.up, heading * self.footing);
        let mut gained = Twist { linear: turn * self.effect.gained.linear, ..self.effect.gained };
        let apart = other.velocity - body.velocity;

        // The tyres and springs of the other work on its own slip and spin.
        let flank = nearest_axis(body.pose.rotation, axes.side).reject_from_normalized(self.up);
        let side = flank * axes.side.length();
        let friction = |slip: f64| -GRIP * slip / (slip.abs() + HALF_GRIP_SLIP);
        let extra_friction = friction(other.velocity.linear.dot(turn * side))
            - friction(body.velocity.linear.dot(side));
        let yaw = ease(length, SPIN_TIME + apart.angular.length() * SPIN_TIME_GROWTH);
        let springs = ease(length, SPRING_TIME);
        let worn = Shares { yaw, height: springs, tilt: springs, ..Shares::NONE };
        let mut by_ground = axes.scale(apart, worn) * -1.0;
        by_ground.linear += turn * side * (extra_friction * length);

        if let Some(shove @ Shove { direction, .. }) = self.shove {
            let push = Twist { linear: direction * gained.linear.dot(direction), ..gained };
            gained -= push * self.share_had(push, apart, shove);
        }
        gained + by_ground * self.footing
    }

    /// The share of a `push` that a vehicle whose velocity is `apart` from the body's has had
    /// already, or does not need. It goes by the speed of the point that is pushed: a nose that is
    /// swinging away is not pushed again, though the vehicle's middle has yet to move.
    fn share_had(&self, push: Twist, apart: Twist, shove: Shove) -> f64 {
        let given = push.linear.dot(shove.direction);
        if given <= 0.0 {
            return 0.0;
        }
        let arm = shove.inertia * push.angular.dot(self.up) / given;
        let at_point = |it: Twist| it.linear.dot(shove.direction) + arm * it.angular.dot(self.up);
        (at_point(apart) / at_point(push)).clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// A step in which the body gains 2 m/s along X.
    fn pushed() -> Step {
        let mut step = Step {
            length: 0.01,
            body: Motion::default(),
            effect: Effect::default(),
            trust: Shares::all(1.0),
            up: DVec3::Y,
            footing: 0.0,
            shove: Some(Shove { direction: DVec3::X, inertia: 2.0 }),
        };
        step.effect.gained.linear.x = 2.0;
        step
    }

    #[test]
    fn a_push_that_the_real_vehicle_has_had_already_is_not_given_again() {
        for (had, left) in [(-1.0, 2.0), (0.5, 1.5), (3.0, 0.0)] {
            let mut real = Motion::default();
            real.velocity.linear.x = had;
            let gain = pushed().gain_of(&real, &Axes::new(DVec3::Y, DVec3::ZERO));
            assert_abs_diff_eq!(gain.linear.x, left);
        }
    }

    #[test]
    fn nor_is_one_on_a_nose_that_is_swinging_away() {
        // So it is pushed 1 m before its middle, and that point gains 3 m/s.
        let mut step = pushed();
        step.effect.gained.angular.y = 1.0;
        for (yaw_rate, left) in [(-1.0, 1.0), (1.5, 0.5), (3.0, 0.0)] {
            let mut real = Motion::default();
            real.velocity.angular.y = yaw_rate;
            let gain = step.gain_of(&real, &Axes::new(DVec3::Y, DVec3::ZERO));
            assert_abs_diff_eq!(gain.linear.x, 2.0 * left);
            assert_abs_diff_eq!(gain.angular.y, left);
        }
    }
}
