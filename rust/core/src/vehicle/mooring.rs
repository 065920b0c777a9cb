//! Keeping a parked vehicle up on a new authority that has not loaded the ground under it yet.

use glam::DVec3;

use crate::model::{Ground, Motion, Pose, Reading, Twist};

/// A body falls freely while nothing else adds this share of what gravity does.
const FREE_FALL: f64 = 0.1;

/// The place where another peer has left a vehicle at rest.
#[derive(Debug)]
pub(super) struct Mooring {
    pose: Pose,
    /// Whether it was put there at rest in the last tick.
    was_held: bool,
}

/// What a moored body needs in a tick.
#[derive(Debug, PartialEq)]
pub(super) enum Need {
    /// Nothing for now.
    Nothing,
    /// To be put here.
    Holding(Motion),
    /// Nothing any more: something is under it or has touched it, or the game has moved it.
    Release,
}

impl Mooring {
    pub fn at(pose: Pose) -> Self {
        Self { pose, was_held: false }
    }

    pub fn check(&mut self, reading: &Reading, step: f64) -> Need {
        let (fall, body) = (reading.gravity * step, reading.motion);
        let was_held = std::mem::replace(&mut self.was_held, !reading.is_asleep);
        let is_pushed = body.velocity.linear.distance(fall) > FREE_FALL * fall.length();
        if reading.ground != Ground::Unknown
            || !reading.contacts.is_empty()
            || fall == DVec3::ZERO
            || body.pose.position.distance(self.pose.position) > 1.0
            || (was_held && is_pushed)
        {
            Need::Release
        } else if reading.is_asleep {
            Need::Nothing
        } else {
            Need::Holding(Motion { pose: self.pose, velocity: Twist::ZERO })
        }
    }
}
