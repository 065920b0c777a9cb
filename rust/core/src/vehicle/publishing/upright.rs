//! Which way is up for a vehicle: against gravity, unless it drives on a wall or a ceiling.

use glam::DVec3;

use crate::model::{Motion, Reading, UPRIGHT};
use crate::vehicle::axes::footing;

/// The cosine of a tilt that no bike or banked road has.
pub const STEEP: f64 = 0.4;
/// The time constant of the mean push, in seconds. No crash presses a body one way for so long.
const PUSH_TIME: f64 = 0.3;
/// No push counts for more than this in that mean, and a lesser mean carries nothing, in metres a
/// second squared.
const HARDEST_PUSH: f64 = 50.0;
const LEAST_PUSH: f64 = 2.0;

#[derive(Debug)]
pub struct Upright {
    up: DVec3,
    /// The mean acceleration by all but gravity, in the body's own axes.
    push: DVec3,
}

impl Default for Upright {
    fn default() -> Self {
        Self { up: DVec3::Y, push: DVec3::ZERO }
    }
}

impl Upright {
    pub fn up(&self) -> DVec3 {
        self.up
    }

    /// The up of a body without physics, which feels no gravity: its roof, if it is steeply tilted and
    /// does not tumble.
    pub fn of(Motion { pose, velocity }: &Motion) -> DVec3 {
        let roof = pose.rotation * DVec3::Y;
        let stands = footing(velocity.angular.reject_from_normalized(roof).length()) == 1.0;
        if roof.y < STEEP && stands { roof } else { DVec3::Y }
    }

    /// Notes that the body has `gained` this velocity in the last `elapsed` seconds.
    pub fn feel(&mut self, reading: &Reading, gained: DVec3, elapsed: f64) {
        let (rotation, gravity) = (reading.motion.pose.rotation, reading.gravity);
        let (roof, sky) = (rotation * DVec3::Y, (-gravity).normalize_or(DVec3::Y));
        let is_tilted = roof.dot(sky) < STEEP;
        let push = rotation.inverse() * (gained / elapsed - gravity);
        if !is_tilted {
            self.push = DVec3::ZERO;
        } else if push.is_finite() {
            let share = elapsed / (elapsed + PUSH_TIME);
            self.push = self.push.lerp(push.clamp_length_max(HARDEST_PUSH), share);
        }
        let is_on_wheels = self.push.y > LEAST_PUSH.max(UPRIGHT * self.push.length());
        self.up = if is_tilted && (is_on_wheels || gravity == DVec3::ZERO) { roof } else { sky };
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    /// The up of a body with its roof towards +X, after a second with this `acceleration`.
    fn up_with(acceleration: DVec3, gravity: DVec3) -> DVec3 {
        let (mut upright, mut reading) = (Upright::default(), Reading::default());
        reading.gravity = gravity;
        reading.motion.pose.rotation = DQuat::from_rotation_arc(DVec3::Y, DVec3::X);
        (0..100).for_each(|_| upright.feel(&reading, acceleration * 0.01, 0.01));
        upright.up().round()
    }

    #[test]
    fn a_wall_ride_turns_it_and_lying_on_one_side_does_not() {
        assert_eq!(up_with(DVec3::X * 26.0, DVec3::NEG_Y * 9.8), DVec3::X);
        assert_eq!(up_with(DVec3::ZERO, DVec3::NEG_Y * 9.8), DVec3::Y);
        assert_eq!(up_with(DVec3::ZERO, DVec3::Z * 9.8), DVec3::NEG_Z);
    }
}
