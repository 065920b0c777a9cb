//! Whether height, pitch and roll belong to local physics or to dead reckoning.
//!
//! No ray is cast. A replica is on the ground when something other than gravity pushes it up,
//! which is as true of a ray-cast car or a rolling sphere as of a `VehicleBody3D`.

use glam::DVec3;

use crate::motion::{Twist, flat};
use crate::snapshot::Snapshot;

/// The share of its weight that must be carried for a body to count as supported.
const SUPPORT: f64 = 0.25;
/// How long a disagreement keeps an axis steered, in seconds.
const STEER_TIME: f64 = 1.0;
/// How long an axis takes to go back to local physics, in seconds.
const RELEASE_TIME: f64 = 0.3;
/// After this many seconds without support, a body has flown.
const FLIGHT: f64 = 0.05;
/// Seconds after that until its springs have settled.
const SETTLING: f64 = 0.3;
/// A body that rolls over this far on the ground, in radians, is a ball. Its roll is forgotten at
/// this many a second until then.
const BALL: (f64, f64) = (15.0, 1.0);
/// Below these, in metres and radians a second, dead reckoning cannot go far wrong.
const CALM: (f64, f64) = (3.0, 1.0);
/// A tilt of one radian counts as this many metres.
const LEVER: f64 = 1.5;

#[derive(Debug, Default)]
pub(super) struct Ground {
    last_support: Option<f64>,
    /// When it last touched down.
    landed: Option<f64>,
    /// How far it has rolled over lately, in radians. It stays once it is `BALL`.
    rolled: f64,
    /// Whether it was higher than the last snapshot that it was compared with.
    was_above: bool,
    /// Seconds left of steering the height and the tilt, although on the ground.
    steering: [f64; 2],
}

impl Ground {
    /// Notes the velocity that the engine added during the last step.
    pub fn feel(&mut self, time: f64, gained: DVec3, gravity: DVec3, step: f64) {
        let carried = gained.y - gravity.y * step;
        if gravity.y < 0.0 && carried > -SUPPORT * gravity.y * step {
            self.landed = if self.has_flown(time) { Some(time) } else { self.landed };
            self.last_support = Some(time);
        }
        self.steering = self.steering.map(|left| (left - step).max(0.0));
    }

    /// Notes its angular velocity, after [`Ground::feel`].
    pub fn roll(&mut self, spin: DVec3, time: f64, step: f64) {
        if !self.is_ball() && self.last_support == Some(time) {
            self.rolled = (self.rolled + (flat(spin).length() - BALL.1) * step).max(0.0);
        }
    }

    /// Whether it goes by rolling, so that its spin matters and its orientation does not.
    pub fn is_ball(&self) -> bool {
        self.rolled >= BALL.0
    }

    /// Notes how far the replica was from a snapshot, at that snapshot's time.
    pub fn compare(&mut self, error: Twist, tolerance: f64) {
        self.was_above = error.linear.y > 0.0;
        let errors = [error.linear.y.abs(), flat(error.angular).length() * LEVER];
        for (left, error) in self.steering.iter_mut().zip(errors) {
            if error > tolerance {
                *left = STEER_TIME;
            }
        }
    }

    /// For each axis, 1 if the body's own motion says nothing of its authority's.
    ///
    /// A body that is being lifted or righted falls back, which its authority does not. To put that
    /// motion on top of a snapshot would throw it about, so a calm authority is dead reckoned.
    pub fn anchorage(&self, known: &Snapshot) -> Twist {
        if self.is_ball() || !known.motion.velocity.is_within(CALM.0, CALM.1) {
            return Twist::ZERO;
        }
        let [height, tilt] = self.steered_shares();
        Twist::splat(tilt).mix(Twist::splat(height.max(tilt)), Twist::UPRIGHT)
    }

    /// As [`Ground::freedom`], at `time` and for a vehicle that is driven here.
    ///
    /// If it has landed since the snapshot, or only just before, its height then says nothing of
    /// its height now. And if it flies above an authority that does not, it will come down by
    /// itself. To pull it down would bounce it up again.
    pub fn own_freedom(
        &mut self,
        known: &Snapshot,
        time: f64,
        gravity: f64,
        tolerance: f64,
    ) -> Twist {
        let is_flying = gravity < 0.0 && self.has_flown(time);
        let is_carried = known.acceleration.y > (1.0 - SUPPORT) * gravity;
        if self.landed.is_some_and(|landed| landed > known.time - SETTLING)
            || is_flying && is_carried && self.was_above
        {
            self.steering[0] = 0.0;
            return Twist::UPRIGHT;
        }
        self.freedom(known.time, tolerance)
    }

    /// For each axis, 1 if it is left to local physics and 0 if it is steered.
    ///
    /// A snapshot from before the take-off knows nothing of the flight, and one from before the
    /// landing would drive the body into the ground. So only a snapshot that is newer than the
    /// last support is followed upwards and downwards.
    pub fn freedom(&self, snapshot_time: f64, tolerance: f64) -> Twist {
        let grounded = self.last_support.is_some_and(|last| last > snapshot_time - 0.05);
        if !grounded || tolerance == 0.0 {
            return Twist::ZERO;
        }
        let [height, tilt] = self.steered_shares().map(|share| 1.0 - share);
        Twist { linear: DVec3::new(0.0, height, 0.0), angular: DVec3::new(tilt, 0.0, tilt) }
    }

    fn has_flown(&self, time: f64) -> bool {
        self.last_support.is_none_or(|last| time - last > FLIGHT)
    }

    /// How far the height and the tilt are steered for a disagreement, from 0 to 1.
    fn steered_shares(&self) -> [f64; 2] {
        self.steering.map(|left| (left / RELEASE_TIME).min(1.0))
    }
}
