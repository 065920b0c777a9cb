//! A blast or a kick that the host gives to a vehicle that another peer simulates.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// As a rigid body takes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Impulse {
    /// In newton seconds.
    pub push: DVec3,
    /// From the body's origin, in the world's axes.
    pub position: DVec3,
}

impl Impulse {
    /// Whether it is finite, under a billion newton seconds, and within 1 km of the body.
    pub fn is_sane(&self) -> bool {
        self.push.length() < 1e9 && self.position.length() < 1000.0
    }
}

/// Counts the host's impulses for one vehicle. It wraps.
pub type ImpulseNumber = u16;

/// Whether a snapshot whose count of such impulses is `count` shows number `number`.
pub fn shows_impulse(count: ImpulseNumber, number: ImpulseNumber) -> bool {
    count.wrapping_sub(number) <= ImpulseNumber::MAX / 2
}
