//! Where a rigid body is and how it moves. Positions are of the centre of mass.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Below this square of half its angle, a turn is worked out by a few terms of a series, to 12 digits.
/// Most are that small, and roots and trigonometry would be much of a replica's cost.
const SMALL_TURN: f64 = 0.005;

/// Position and orientation in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
}

impl Pose {
    /// The move that leads from `origin` to this pose.
    pub fn offset_from(&self, origin: &Pose) -> Twist {
        let turn = self.rotation * origin.rotation.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let square = turn.xyz().length_squared();
        let scale = 2.0
            * if square < SMALL_TURN {
                series(square, [1.0, 1.0 / 6.0, 3.0 / 40.0, 5.0 / 112.0, 35.0 / 1152.0])
            } else {
                square.sqrt().atan2(turn.w) / square.sqrt()
            };
        Twist { linear: self.position - origin.position, angular: turn.xyz() * scale }
    }

    /// This pose after the move `offset`.
    pub fn moved(&self, offset: Twist) -> Pose {
        let half = offset.angular * 0.5;
        let square = half.length_squared();
        let turn = if square < SMALL_TURN {
            let sine = series(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
            let cosine = series(square, [1.0, -1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0]);
            DQuat::from_vec4((half * sine).extend(cosine))
        } else {
            DQuat::from_scaled_axis(offset.angular)
        };
        // One step of Newton's method keeps rounding from adding up in the length.
        let rotation = turn * self.rotation * (1.5 - 0.5 * self.rotation.length_squared());
        Pose { position: self.position + offset.linear, rotation }
    }

    /// The pose of the point at `offset` in this pose's own axes.
    pub fn shifted(&self, offset: DVec3) -> Pose {
        Pose { position: self.position + self.rotation * offset, ..*self }
    }

    /// This pose as seen from `frame`.
    pub fn relative_to(&self, frame: &Pose) -> Pose {
        let inverse = frame.rotation.inverse();
        Pose {
            position: inverse * (self.position - frame.position),
            rotation: inverse * self.rotation,
        }
    }

    /// The inverse of [`Pose::relative_to`].
    pub fn within(&self, frame: &Pose) -> Pose {
        Pose {
            position: frame.position + frame.rotation * self.position,
            rotation: (frame.rotation * self.rotation).normalize(),
        }
    }

    /// The pose `share` of the way to `other`.
    pub fn lerp(&self, other: &Pose, share: f64) -> Pose {
        self.moved(other.offset_from(self) * share)
    }
}

/// A linear and an angular vector in world space: a velocity, a small move or a weight per axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Metres, or metres a second.
    pub linear: DVec3,
    /// Radians about each axis, or radians a second.
    pub angular: DVec3,
}

impl Twist {
    /// No motion.
    pub const ZERO: Twist = Twist::splat(0.0);

    /// The same value on all six axes.
    pub const fn splat(value: f64) -> Twist {
        Twist { linear: DVec3::splat(value), angular: DVec3::splat(value) }
    }

    /// The part that a support with this `up` holds: height, pitch and roll.
    pub fn upright(self, up: DVec3) -> Twist {
        Twist {
            linear: self.linear.project_onto_normalized(up),
            angular: self.angular.reject_from_normalized(up),
        }
    }

    /// Whether the two parts are shorter than `linear` and `angular`. False for NaN.
    pub fn is_within(&self, linear: f64, angular: f64) -> bool {
        self.linear.length_squared() < linear * linear
            && self.angular.length_squared() < angular * angular
    }
}

macro_rules! per_axis {
    ($($name:ident $method:ident $op:tt),*) => {$(
        impl $name for Twist {
            type Output = Twist;
            fn $method(self, other: Twist) -> Twist {
                Twist { linear: self.linear $op other.linear, angular: self.angular $op other.angular }
            }
        }
    )*};
}
per_axis!(Add add +, Sub sub -);

impl Mul<f64> for Twist {
    type Output = Twist;
    fn mul(self, factor: f64) -> Twist {
        Twist { linear: self.linear * factor, angular: self.angular * factor }
    }
}

impl Div<f64> for Twist {
    type Output = Twist;
    fn div(self, divisor: f64) -> Twist {
        self.mul(divisor.recip())
    }
}

impl AddAssign for Twist {
    fn add_assign(&mut self, other: Twist) {
        *self = *self + other;
    }
}

impl SubAssign for Twist {
    fn sub_assign(&mut self, other: Twist) {
        *self = *self - other;
    }
}

/// A pose with its velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Where the body is.
    pub pose: Pose,
    /// How it moves.
    pub velocity: Twist,
}

impl Motion {
    /// Farthest from the origin that a vehicle can be, in metres.
    pub const MAX_DISTANCE: f64 = 1.0e6;
    /// Highest speed, in metres a second.
    pub const MAX_SPEED: f64 = 2000.0;
    /// Fastest spin, in radians a second.
    pub const MAX_SPIN: f64 = 500.0;

    /// Whether no value is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        let Twist { linear, angular } = self.velocity;
        (self.pose.position + linear + angular).is_finite() && self.pose.rotation.is_finite()
    }

    /// Whether every value is finite and within the limits, and so safe for a physics engine.
    pub fn is_sane(&self) -> bool {
        self.pose.position.length() < Self::MAX_DISTANCE
            && self.pose.rotation.is_normalized()
            && self.velocity.is_within(Self::MAX_SPEED, Self::MAX_SPIN)
    }

    /// The motion `elapsed` seconds on, along the cubic that reaches `later` after `span` seconds. It
    /// meets both velocities without a kink.
    pub fn towards(&self, later: &Motion, span: f64, elapsed: f64) -> Motion {
        let (s, start, end) = (elapsed / span, self.velocity, later.velocity);
        let mean = later.pose.offset_from(&self.pose) / span;
        let square = mean * 3.0 - start * 2.0 - end;
        let cube = start + end - mean * 2.0;
        Motion {
            pose: self.pose.moved((start + (square + cube * s) * s) * (s * span)),
            velocity: start + (square * 2.0 + cube * (3.0 * s)) * s,
        }
    }

    /// The motion `share` of the way to `other`.
    pub fn lerp(&self, other: &Motion, share: f64) -> Motion {
        Motion {
            pose: self.pose.lerp(&other.pose, share),
            velocity: self.velocity + (other.velocity - self.velocity) * share,
        }
    }
}

/// The polynomial in `x` with these `factors`, the constant one first.
fn series<const N: usize>(x: f64, factors: [f64; N]) -> f64 {
    factors.into_iter().rev().reduce(|sum, factor| sum * x + factor).unwrap_or(0.0)
}

/// `vector` without its Y.
pub fn flat(vector: DVec3) -> DVec3 {
    vector.with_y(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_turns_and_large_ones_are_equally_exact() {
        let start = Pose { rotation: DQuat::from_rotation_x(1.0), ..Pose::default() };
        for angle in [0.0, 1e-9, 0.01, 0.14, 0.15, 3.0] {
            let angular = DVec3::new(0.6, 0.0, -0.8) * angle;
            let end = start.moved(Twist { angular, ..Twist::ZERO });
            let exact = DQuat::from_scaled_axis(angular) * start.rotation;
            assert!(end.rotation.abs_diff_eq(exact, 1e-12), "{angle}");
            assert!(end.offset_from(&start).angular.abs_diff_eq(angular, 1e-12), "{angle}");
        }
    }
}
