//! Keeping a replica out of a vehicle that the real one may well have missed.
//!
//! In a pack, most contacts with a replica are errors of its prediction, and each knocks a real car
//! off its line. So a replica gives way, by as much as its place is in doubt. A real collision uses
//! that up at once, and goes ahead.

use glam::DVec3;

use crate::collisions::{Hull, Mover};
use crate::ease;
use crate::motion::{Motion, Pose};

/// How far it gives way, in multiples of its mean error of prediction, and at most in metres.
const SLACK: f64 = 2.5;
const MAX_SLACK: f64 = 2.0;
/// The time constant with which it uses that room, in seconds.
const ROOM_TIME: f64 = 0.05;
/// The closing speed that it gives up for each metre of that room, in metres a second.
const SPEED_SLACK: f64 = 2.5;
/// The gap that it keeps, in metres, and the time constant with which it nears that, in seconds.
const GAP: f64 = 0.03;
const APPROACH_TIME: f64 = 0.1;
/// A way out that is nearer to vertical than 45° is that of a load, which is left alone.
const UPRIGHT: f64 = 0.7;

/// One replica in one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clearance<'a> {
    pub hull: &'a Hull,
    pub up: DVec3,
    /// Where it was a step ago.
    pub last: Pose,
    /// Where the estimate has it now.
    pub estimate: DVec3,
    /// How far off that is likely to be, in metres.
    pub doubt: f64,
    pub step: f64,
}

impl Clearance<'_> {
    /// `motion`, given way to `other`.
    pub fn give_way(&self, mut motion: Motion, other: &Mover) -> Motion {
        let (out, depth) = self.hull.way_out(&motion.pose, &other.hull, &other.motion.pose);
        if out.dot(self.up).abs() > UPRIGHT {
            return motion;
        }
        let before = other.motion.pose.moved(other.motion.velocity * -self.step);
        let (_, last_depth) = self.hull.way_out(&self.last, &other.hull, &before);
        let gap = -last_depth - GAP;
        let excess = depth - last_depth - gap * ease(self.step, APPROACH_TIME);

        let slack = (self.doubt * SLACK).min(MAX_SLACK);
        let given = (motion.pose.position - self.estimate).dot(out).max(0.0);
        let room = (slack - given) * ease(self.step, ROOM_TIME);
        motion.pose.position += out * excess.min(room).max(0.0);

        let closing = (other.motion.velocity - motion.velocity).linear.dot(out);
        let excess = closing - gap.max(0.0) / APPROACH_TIME;
        motion.velocity.linear += out * excess.min(slack * SPEED_SLACK).max(0.0);
        motion
    }
}
