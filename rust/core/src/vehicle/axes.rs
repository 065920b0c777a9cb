//! The directions in which a vehicle behaves differently: along its way, across it and up.

use glam::{DMat3, DQuat, DVec3};

use crate::model::Twist;

/// Below this speed, in metres a second, the direction of travel says ever less of the vehicle.
const UNDER_WAY: f64 = 2.0;

/// A vehicle that is slower than this, in metres a second, has no clear side, and cannot steer.
pub(super) const LEAST_SPEED: f64 = 4.0;
/// Between these rates of pitch and roll, in radians a second, a body goes from resting on its
/// support to rolling over it.
const RESTING_RATE: f64 = 3.0;
const ROLLING_RATE: f64 = 5.0;

/// A factor for each way in which a vehicle can move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shares {
    pub along: f64,
    pub across: f64,
    pub yaw: f64,
    pub height: f64,
    /// Pitch and roll.
    pub tilt: f64,
}

impl Shares {
    pub const NONE: Self = Self::all(0.0);
    pub const ALONG: Self = Self { along: 1.0, ..Self::NONE };
    /// The axes that a support holds.
    pub const UPRIGHT: Self = Self { height: 1.0, tilt: 1.0, ..Self::NONE };

    pub const fn all(share: f64) -> Self {
        Self { along: share, across: share, yaw: share, height: share, tilt: share }
    }
}

/// A vehicle's up and side, in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axes {
    pub up: DVec3,
    /// Square to `up` and to the way. It shrinks to nothing at a standstill, where all level
    /// directions count as along.
    pub side: DVec3,
}

impl Axes {
    pub fn new(up: DVec3, velocity: DVec3) -> Self {
        Self { up, side: (up.cross(velocity) / UNDER_WAY).clamp_length_max(1.0) }
    }

    /// `twist` with each of its parts multiplied by that part's share.
    pub fn scale(&self, twist: Twist, shares: Shares) -> Twist {
        let (Self { up, side }, Twist { linear, angular }) = (*self, twist);
        Twist {
            linear: linear * shares.along
                + side * (linear.dot(side) * (shares.across - shares.along))
                + up * (linear.dot(up) * (shares.height - shares.along)),
            angular: angular * shares.tilt + up * (angular.dot(up) * (shares.yaw - shares.tilt)),
        }
    }

    /// Each part of `from` moved towards `to` by its share.
    pub fn mix(&self, from: Twist, to: Twist, shares: Shares) -> Twist {
        from + self.scale(to - from, shares)
    }
}

impl std::ops::Mul for Shares {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self {
            along: self.along * other.along,
            across: self.across * other.across,
            yaw: self.yaw * other.yaw,
            height: self.height * other.height,
            tilt: self.tilt * other.tilt,
        }
    }
}

/// The one of a body's six directions that is nearest to `direction`.
pub(super) fn nearest_axis(rotation: DQuat, direction: DVec3) -> DVec3 {
    let axes = DMat3::from_quat(rotation);
    let own = axes.transpose_mul_vec3(direction);
    let index = own.abs().max_position();
    axes.col(index) * own[index].signum()
}

/// How far a body that tilts at this `rate` stands rather than rolls, from 0 to 1.
pub(super) fn footing(rate: f64) -> f64 {
    ((ROLLING_RATE - rate) / (ROLLING_RATE - RESTING_RATE)).clamp(0.0, 1.0)
}
