//! A replica on the wrong side of a wall, a tree or the ground.

use glam::DVec3;

use crate::model::{Contact, Obstruction, Profile, Reading, UPRIGHT};

/// An obstacle is forgotten this far from where it was last touched, in metres.
const REACH: f64 = 0.5;
/// At this speed of the real vehicle, in metres a second, the wait for a teleport is halved.
const HURRY_SPEED: f64 = 2.0;

#[derive(Debug, Default)]
pub struct Obstacle {
    /// The replica's position at the last touch, and the direction away from the obstacle.
    touch: Option<(DVec3, DVec3)>,
    waited: f64,
}

impl Obstacle {
    pub fn feel(&mut self, reading: &Reading, wall: Option<DVec3>, up: DVec3) {
        let position = reading.motion.pose.position;
        let is_ceiling =
            |it: &&Contact| it.kind == Obstruction::Fixed && it.normal.dot(up) < -UPRIGHT;
        let ceiling = || reading.contacts.iter().find(is_ceiling).map(|_| -up);
        match wall.map(|it| it.reject_from_normalized(up).normalize_or_zero()).or_else(ceiling) {
            Some(normal) => self.touch = Some((position, normal)),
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
