//! Bringing a ball or a prop back that has gone another way than the real one.
//!
//! One that is pinched leaves in another direction on each peer, and fast. One in a heap gets wedged. Nothing
//! that it meets there says anything of the real one, and a spring would catch on all that lies between. So
//! it flies straight to its path, quickly but so that players can follow it with their eyes.

use crate::model::{Barrier, Hull, Motion, Pose, Profile};

/// The seconds that the flight takes.
const FLIGHT_TIME: f64 = 0.1;
/// A body is in its place within this many metres, and this many seconds of its travel.
const NEAR: f64 = 0.04;
const NEAR_TIME: f64 = 0.05;

#[derive(Debug, Default)]
pub struct Homing {
    /// The seconds for which it has been out of its place.
    waited: f64,
    /// Those that are left of a flight.
    left: f64,
}

impl Homing {
    pub fn is_flying(&self) -> bool {
        self.left > 0.0
    }

    /// Takes how far `off` its path the body is after a `step`, at this `speed` of the real one. It sets
    /// out at once if that is far, and else after a wait.
    pub fn watch(&mut self, off: f64, speed: f64, profile: &Profile, step: f64) {
        self.waited = if off > NEAR + speed * NEAR_TIME { self.waited + step } else { 0.0 };
        if off > profile.stuck_distance || self.waited > profile.stuck_time {
            *self = Self { waited: 0.0, left: FLIGHT_TIME };
        }
    }

    /// The motion after one more `step` of a body that physics has taken to `body`, and belongs at `place`.
    pub fn fly(&mut self, body: &Pose, place: Motion, step: f64) -> Motion {
        let share = step / self.left.max(step);
        self.left = if share > 0.99 { 0.0 } else { self.left - step };
        Motion { pose: body.lerp(&place.pose, share), ..place }
    }
}

/// `place`, kept on this side of a `barrier`. A path knows nothing of walls, and the real body has bounced.
pub fn short_of(barrier: Barrier, mut place: Motion, hull: &Hull) -> Motion {
    let clearance = (place.pose.position - barrier.position).dot(barrier.normal);
    place.pose.position += barrier.normal * (hull.half_size.min_element() - clearance).max(0.0);
    place
}
