//! What carries a body, and so whether its height, pitch and roll belong to local physics.
//!
//! No ray is cast. A body is supported when something other than gravity pushes it up, which is as
//! true of a ray-cast car, a boat or a ball as of a `VehicleBody3D`.

use glam::DVec3;

use crate::model::{Reading, Snapshot, Twist, UPRIGHT, WorldTime};
use crate::vehicle::axes::{Axes, Shares, footing, nearest_axis};
use crate::vehicle::publishing::STEEP;

/// The share of its weight that must be carried for a body to count as supported.
const CARRIED: f64 = 0.25;
/// How long a disagreement keeps height or tilt corrected, in seconds.
const CORRECTING_TIME: f64 = 1.0;
/// How long they take to go back to local physics, in seconds.
const RELEASE_TIME: f64 = 0.3;
/// After this many seconds without support, a body is in flight.
const FLIGHT_TIME: f64 = 0.05;
/// Seconds after a landing until the springs have settled.
const SETTLING_TIME: f64 = 0.3;
/// Below these, in metres and radians a second, dead reckoning cannot go far wrong.
const CALM_SPEED: f64 = 3.0;
const CALM_SPIN: f64 = 1.0;
/// An authority that rises or falls by less than this, in metres a second squared, is carried.
const CALM_ACCELERATION: f64 = 7.0;
/// A tilt of one radian counts as this many metres.
const LEVER: f64 = 1.5;

#[derive(Debug)]
pub struct Support {
    /// Away from the support, or else as the authority has it.
    up: DVec3,
    last_carried: WorldTime,
    /// When it last touched down.
    landed: WorldTime,
    /// Seconds left of correcting the height, and the tilt.
    correcting_height: f64,
    correcting_tilt: f64,
    /// Whether the last snapshot has found it above its authority.
    is_too_high: bool,
}

impl Default for Support {
    fn default() -> Self {
        Self {
            up: DVec3::Y,
            last_carried: WorldTime::LONG_AGO,
            landed: WorldTime::LONG_AGO,
            correcting_height: 0.0,
            correcting_tilt: 0.0,
            is_too_high: false,
        }
    }
}

impl Support {
    pub fn up(&self) -> DVec3 {
        self.up
    }

    /// Notes the velocity that the engine has added in the step up to `time`. `told` is the
    /// authority's up.
    pub fn feel(
        &mut self,
        reading: &Reading,
        gained: DVec3,
        told: DVec3,
        time: WorldTime,
        step: f64,
    ) {
        if self.up.dot(told) < STEEP {
            self.up = told;
        }
        let (push, weight) = (gained / step - reading.gravity, reading.gravity.length());
        let up = self.likely_up(reading);
        if weight > 0.0 && push.dot(up) > CARRIED * weight {
            if self.is_flying(time) {
                self.landed = time;
            }
            (self.up, self.last_carried) = (up, time);
        } else if self.is_flying(time) {
            self.up = told;
        }
        self.correcting_height = (self.correcting_height - step).max(0.0);
        self.correcting_tilt = (self.correcting_tilt - step).max(0.0);
    }

    /// Notes that the body has slept until `time`, on whatever has carried it.
    pub fn sleep_through(&mut self, time: WorldTime) {
        if self.last_carried != WorldTime::LONG_AGO {
            self.last_carried = time;
        }
    }

    /// Has the height follow snapshots for a while, since the real body may have been thrown upwards.
    pub fn expect_lift(&mut self) {
        self.correcting_height = CORRECTING_TIME;
    }

    /// Notes how far the body was from a snapshot, at that snapshot's time.
    pub fn compare(&mut self, error: Twist, known: &Snapshot, tolerance: f64) {
        // A height from around a landing says nothing of the height once the springs have settled.
        let has_settled = self.landed < known.world_time() - SETTLING_TIME;
        let height = if has_settled { error.linear.dot(self.up) } else { 0.0 };
        if height.abs() > tolerance {
            self.correcting_height = CORRECTING_TIME;
        }
        self.is_too_high = height > tolerance / 2.0;
        if error.angular.reject_from_normalized(self.up).length() * LEVER > tolerance {
            self.correcting_tilt = CORRECTING_TIME;
        }
    }

    /// How far a body with `velocity` stands on its support at `time`, rather than fly or roll.
    pub fn footing(&self, velocity: Twist, time: WorldTime) -> f64 {
        let rolling = velocity.angular.reject_from_normalized(self.up).length();
        if self.is_flying(time) { 0.0 } else { footing(rolling) }
    }

    /// How far each axis is left to local physics, so that the springs move as they do offline.
    ///
    /// A snapshot from before the take-off knows nothing of the flight, and one from before the
    /// landing would drive the body into the ground. So only a snapshot that is newer than the
    /// last support is followed upwards and downwards.
    pub fn freedom(&self, known: &Snapshot, tolerance: f64) -> Shares {
        if self.is_steered_fully(known, tolerance) {
            return Shares::NONE;
        }
        let (height, tilt) = self.corrected();
        let footing = self.footing(known.motion.velocity, known.world_time());
        Shares { height: 1.0 - height, tilt: (1.0 - tilt) * footing, ..Shares::NONE }
    }

    /// The normal of a support that the body must not be pressed into. A predicted height may lie
    /// below the road, where the hull would catch on it, so only a snapshot's own height can lower it.
    pub fn floor(&self, known: &Snapshot, tolerance: f64) -> Option<DVec3> {
        (!self.is_too_high && !self.is_steered_fully(known, tolerance)).then_some(self.up)
    }

    /// How far the body's own motion can say anything of its authority's. One that is being lifted
    /// or righted falls back all the while, which an authority that lies calmly does not.
    pub fn likeness(&self, known: &Snapshot) -> Shares {
        let velocity = known.motion.velocity;
        let upright = self.axes(velocity.linear).scale(velocity, Shares::UPRIGHT);
        let is_carried = known.acceleration.dot(self.up).abs() < CALM_ACCELERATION;
        let (height, tilt) = self.corrected();
        let upright = 1.0
            - height.max(tilt) * f64::from(is_carried && upright.is_within(CALM_SPEED, CALM_SPIN));
        let level = 1.0 - tilt * f64::from(velocity.is_within(CALM_SPEED, CALM_SPIN));
        Shares { height: upright, tilt: upright, ..Shares::all(level) }
    }

    pub fn axes(&self, velocity: DVec3) -> Axes {
        Axes::new(self.up, velocity)
    }

    /// The normal of what it lies on. Wheels and rays are no contacts, so failing that it is the
    /// body's own axis that is nearest to what has been up.
    fn likely_up(&self, reading: &Reading) -> DVec3 {
        let nearness = |one: &DVec3, two: &DVec3| one.dot(self.up).total_cmp(&two.dot(self.up));
        let normals = reading.contacts.iter().map(|contact| contact.normal);
        let beneath = normals.filter(|normal| normal.dot(self.up) > UPRIGHT).max_by(nearness);
        beneath
            .and_then(DVec3::try_normalize)
            .unwrap_or_else(|| nearest_axis(reading.motion.pose.rotation, self.up))
    }

    fn is_steered_fully(&self, known: &Snapshot, tolerance: f64) -> bool {
        self.is_flying(known.world_time()) || tolerance == 0.0 || known.activity.is_immovable()
    }

    fn is_flying(&self, time: WorldTime) -> bool {
        time - self.last_carried > FLIGHT_TIME
    }

    /// How far the height and the tilt are corrected for a disagreement, from 0 to 1.
    fn corrected(&self) -> (f64, f64) {
        let share = |left: f64| (left / RELEASE_TIME).min(1.0);
        (share(self.correcting_height), share(self.correcting_tilt))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_carried_body_is_lowered_only_while_snapshots_find_it_too_high() {
        let (mut support, known) =
            (Support::default(), Snapshot { time: 1.0, ..Snapshot::default() });
        let reading = Reading { gravity: DVec3::NEG_Y * 9.8, ..Reading::default() };
        (0..120).for_each(|tick| {
            support.feel(&reading, DVec3::ZERO, DVec3::Y, WorldTime(f64::from(tick) / 100.0), 0.01)
        });
        let mut floor_after = |height: f64| {
            support.compare(Twist { linear: DVec3::Y * height, ..Twist::ZERO }, &known, 0.25);
            support.floor(&known, 0.25)
        };
        assert_eq!([0.3, 0.0, -0.3].map(&mut floor_after), [None, Some(DVec3::Y), Some(DVec3::Y)]);
    }
}
