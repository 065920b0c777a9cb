//! Keeping a replica out of a vehicle that the real one may well have missed.
//!
//! In a pack, most contacts with a replica are errors of its prediction, and each knocks a real car
//! off its line. So a replica gives way, by as much as its place is in doubt. A real collision uses
//! that up at once, and goes ahead.

use glam::DVec3;

use crate::model::{Hull, Motion, Mover, Pose, UPRIGHT, ease};

/// How far it gives way, in multiples of its doubt. That shrinks as local physics is trusted, so that
/// cars can lean on each other.
const SLACK: f64 = 2.0;
/// What is added to that where it would push the other at one end, which is how cars are spun.
const END_SLACK: f64 = 7.0;
/// The most that it gives way, in metres.
const MAX_SLACK: f64 = 1.5;
/// The time constant with which it uses that room, in seconds.
const ROOM_TIME: f64 = 0.05;
/// The closing speed that it gives up for each metre of that room, in metres a second.
const SPEED_SLACK: f64 = 3.5;
/// The gap that it keeps, in metres, and the share of its doubt that adds to that.
const GAP: f64 = 0.03;
const DOUBT_IN_GAP: f64 = 0.5;
/// The time constant with which it nears that gap, in seconds.
const APPROACH_TIME: f64 = 0.1;

/// One replica in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Clearance<'a> {
    pub hull: &'a Hull,
    pub up: DVec3,
    /// Where it was a step ago.
    pub last: Pose,
    /// Where the estimate has it now.
    pub estimate: DVec3,
    /// How far off that is likely to be, in metres.
    pub doubt: f64,
    /// The share of local physics in the estimate.
    pub trust: f64,
    pub step: f64,
}

impl Clearance<'_> {
    /// `motion`, given way to `other`.
    pub fn give_way(&self, mut motion: Motion, other: &Mover) -> Motion {
        let (out, depth) = self.hull.way_out(&motion.pose, &other.hull, &other.motion.pose);
        // A load is left alone.
        if out.dot(self.up).abs() > UPRIGHT {
            return motion;
        }
        let before = other.motion.pose.moved(other.motion.velocity * -self.step);
        let (_, last_depth) = self.hull.way_out(&self.last, &other.hull, &before);
        let open_doubt = self.doubt * (1.0 - self.trust);
        let gap = -last_depth - GAP - open_doubt * DOUBT_IN_GAP;
        let excess = depth - last_depth - gap * ease(self.step, APPROACH_TIME);

        let lever = (motion.pose.position - other.motion.pose.position).reject_from_normalized(out);
        let at_end = (lever.length() / other.hull.radius()).min(1.0);
        let slack = (open_doubt * SLACK + self.doubt * at_end * END_SLACK).min(MAX_SLACK);
        let given = (motion.pose.position - self.estimate).dot(out);
        let room = (slack - given) * ease(self.step, ROOM_TIME);
        motion.pose.position += out * excess.min(room).max(0.0);

        let closing = (other.motion.velocity - motion.velocity).linear.dot(out);
        let excess = closing - gap.max(0.0) / APPROACH_TIME;
        motion.velocity.linear += out * excess.min(slack * SPEED_SLACK).max(0.0);
        motion
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The closing speed that is left of 2 m/s, when it leans on a car from `behind` its middle.
    fn push(behind: f64, doubt: f64) -> f64 {
        let hull = Hull { centre: DVec3::ZERO, half_size: DVec3::new(0.9, 0.45, 2.1) };
        let mut motion = Motion::default();
        (motion.pose.position, motion.velocity.linear.x) = (DVec3::new(-1.8, 0.0, -behind), 2.0);
        let (last, estimate) = (motion.pose, motion.pose.position);
        let clearance =
            Clearance { hull: &hull, up: DVec3::Y, last, estimate, doubt, trust: 0.8, step: 0.01 };
        clearance.give_way(motion, &Mover { hull, ..Mover::default() }).velocity.linear.x
    }

    #[test]
    fn a_replica_in_doubt_leans_on_a_door_but_spares_a_rear_corner() {
        assert!(push(0.0, 0.1) > 1.8);
        assert!(push(3.0, 0.1) < 0.1);
        assert_eq!(push(3.0, 0.0), 2.0);
    }
}
