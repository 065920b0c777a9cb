//! Keeping real vehicles out of each other.
//!
//! Each of two real cars that lean on each other feels only a replica, and any difference between the two
//! contacts would add up until they are in one place. It shows as a replica that cannot get to its estimate,
//! because this peer's own vehicle is in the way. So that one moves aside, as the other does on its own
//! peer. It is shifted and gains no speed, so the loop between the two peers makes no energy.

use glam::DVec3;

use crate::model::{Hull, Motion, Mover, Pose, Reading, UPRIGHT};

/// An overlap is taken out at this many times its depth in a lag. More would overshoot, since the other's
/// part of that is heard of a lag later.
const GAIN: f64 = 3.0;
/// The shortest lag that counts, in seconds.
const LEAST_LAG: f64 = 0.15;
/// A replica within this many metres of its estimate is there.
const NEAR: f64 = 0.02;
/// The most metres a second at which two are parted.
const MAX_SPEED: f64 = 8.0;
/// Hulls within this many metres of each other may be the ones that touch.
const REACH: f64 = 0.1;

/// The pull of an estimate that is `shortfall` from its replica, whose snapshots take `lag` seconds.
pub fn pull(shortfall: DVec3, lag: f64) -> DVec3 {
    let (way, length) = shortfall.normalize_and_length();
    way * ((length - NEAR).max(0.0) * GAIN / lag.max(LEAST_LAG))
}

/// A vehicle that this peer simulates, in a tick in which it touches another.
#[derive(Clone, Copy, Debug)]
pub struct Parting<'a> {
    pub hull: &'a Hull,
    pub body: Motion,
    pub up: DVec3,
    pub reading: &'a Reading<'a>,
}

impl Parting<'_> {
    /// The body after a `step` out of the way of its `neighbours`, if it has to move. It is not pressed
    /// into the scenery.
    pub fn make_room(&self, neighbours: &[Mover], step: f64) -> Option<Motion> {
        let retreat = neighbours.iter().filter_map(|it| self.retreat(it)).sum::<DVec3>();
        let shift = self.reading.along_scenery(retreat * step);
        let pose = Pose { position: self.body.pose.position + shift, ..self.body.pose };
        (shift != DVec3::ZERO).then_some(Motion { pose, ..self.body })
    }

    /// The velocity at which it moves out of the way of `other`. The lighter of two moves further.
    fn retreat(&self, other: &Mover) -> Option<DVec3> {
        let (out, depth) = self.hull.way_out(&self.body.pose, &other.hull, &other.motion.pose);
        let share = other.mass? / (other.mass? + self.reading.mass);
        let speed = other.pull.dot(out).clamp(0.0, MAX_SPEED) * share;
        let is_beside = depth > -REACH && out.dot(self.up).abs() < UPRIGHT && speed > 0.0;
        is_beside.then(|| out.reject_from_normalized(self.up) * speed)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// How far a car of 1 t moves in a second, beside a replica of this `mass` that has this `pull`.
    fn retreat(mass: f64, pull: f64) -> f64 {
        let hull = Hull::cuboid(DVec3::ZERO, DVec3::new(0.9, 0.45, 2.1));
        let mut other = Mover { hull, mass: Some(mass), pull: DVec3::X * pull, ..Mover::default() };
        other.motion.pose.position.x = -1.8;
        let reading = &Reading { mass: 1000.0, ..Reading::default() };
        let parting = Parting { hull: &hull, body: Motion::default(), up: DVec3::Y, reading };
        let moved = parting.make_room(&[other], 1.0).unwrap_or_default();
        assert_eq!(moved.velocity, parting.body.velocity);
        moved.pose.position.x
    }

    #[test]
    fn the_lighter_car_moves_further_and_none_is_drawn_after_the_other_or_flung() {
        assert_abs_diff_eq!(retreat(1000.0, 2.0), 1.0);
        assert_abs_diff_eq!(retreat(3000.0, 2.0), 1.5);
        assert_abs_diff_eq!(retreat(1000.0, -2.0), 0.0);
        assert_abs_diff_eq!(retreat(1000.0, 1e6), MAX_SPEED / 2.0);
    }
}
