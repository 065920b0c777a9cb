//! A trailer, or any part that is jointed to a replica.
//!
//! The joint and the part's own wheels move it much as they move the real one, so it is left to
//! local physics, and only the difference in its pose *relative to the vehicle* is taken out. That
//! is a swing about the hitch, which the joint does not resist.

use super::Steering;
use super::trail::Trail;
use crate::motion::{Motion, Pose, Twist};

/// The share of the error that is taken out each second. Low enough to be stable at any lag.
const RATE: f64 = 2.5;
/// Beyond this many metres and radians, the part is put in its place.
const LOST: (f64, f64) = (4.0, 1.5);
/// Within this many it is left alone, and can sleep.
const CLOSE: (f64, f64) = (0.02, 0.01);

/// Steers one attached part.
#[derive(Debug, Default)]
pub struct Towing {
    /// Its past poses relative to the vehicle.
    trail: Trail<Pose>,
}

impl Towing {
    /// `sent` is the real part's pose relative to its vehicle at `sent_time`. `time` is the one
    /// that the vehicle shows.
    pub fn steer(
        &mut self,
        part: &Motion,
        vehicle: &Motion,
        sent: &Pose,
        sent_time: f64,
        (time, step): (f64, f64),
    ) -> Steering {
        let relative = part.pose.relative_to(&vehicle.pose);
        self.trail.push(time, relative);
        let then = self.trail.at(sent_time, Pose::lerp).unwrap_or(relative);
        let error = then.within(&vehicle.pose).offset_from(&sent.within(&vehicle.pose));
        if !error.is_within(LOST.0, LOST.1) {
            return Steering::Jump(self.jump(vehicle, sent));
        }
        if error.is_within(CLOSE.0, CLOSE.1) {
            return Steering::Leave;
        }
        Steering::Shift(Motion { pose: part.pose.moved(error * (-RATE * step)), ..*part })
    }

    /// Where the part goes when its vehicle has jumped.
    pub fn jump(&mut self, vehicle: &Motion, relative: &Pose) -> Motion {
        *self = Self::default();
        let pose = relative.within(&vehicle.pose);
        let swing = vehicle.velocity.angular.cross(pose.position - vehicle.pose.position);
        Motion {
            pose,
            velocity: Twist { linear: vehicle.velocity.linear + swing, ..vehicle.velocity },
        }
    }
}
