//! A replica on the wrong side of a wall or a tree.

use glam::DVec3;

use crate::model::{Profile, flat};

/// An obstacle is forgotten this far from where it was last touched, in metres.
const REACH: f64 = 0.5;
/// At this speed of the real vehicle, in metres a second, the wait for a teleport is halved.
const HURRY_SPEED: f64 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Obstacle {
    /// The replica's position at the last touch, and the direction away from the obstacle.
    touch: Option<(DVec3, DVec3)>,
    waited: f64,
}

impl Obstacle {
    pub fn feel(&mut self, position: DVec3, wall: Option<DVec3>) {
        match wall {
            Some(normal) => self.touch = Some((position, flat(normal).normalize_or_zero())),
            None => self.touch = self.touch.filter(|(at, _)| at.distance(position) < REACH),
        }
    }

    /// The direction away from the obstacle, if it stands between the replica and `target`.
    pub fn blocking(&self, target: DVec3) -> Option<DVec3> {
        self.touch.filter(|(at, normal)| (target - *at).dot(*normal) < 0.0).map(|touch| touch.1)
    }

    /// Whether a replica that is `gap` from its place has waited long enough to teleport.
    pub fn outwaited(
        &mut self,
        blocked: bool,
        gap: f64,
        speed: f64,
        profile: &Profile,
        step: f64,
    ) -> bool {
        if gap <= profile.stuck_distance {
            self.waited = 0.0;
        } else if blocked {
            self.waited += step * (1.0 + speed / HURRY_SPEED);
        }
        self.waited > profile.stuck_time
    }
}
