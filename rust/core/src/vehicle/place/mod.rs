//! Putting a body in its place by a jump: at first, after a teleport, and when it is lost. Also
//! leaving it alone once it rests there.

mod homing;
mod obstacle;
mod parking;
mod rest;
mod void;

pub(super) use homing::{Homing, short_of};
pub(super) use obstacle::Obstacle;
pub(super) use parking::{Need, ParkingHold};
pub(super) use rest::Rest;
pub(super) use void::VoidHold;

use super::predict::{Path, Predictor};
use super::publishing::HEARTBEAT;
use super::tick::Tick;
use crate::model::{Motion, Touch, Twist, WorldTime};

/// For this many seconds after a jump, this many times the profile's acceleration limit is not believed.
const SETTLING_TIME: f64 = 0.3;
const THROWN: f64 = 2.0;
/// A falling body first appears at most this many metres above where its fall would have led.
const MAX_UNSURE_FALL: f64 = 6.0;

/// Whether a replica's body has a place, and its last jump.
#[derive(Debug, Default)]
pub(super) struct Placer {
    /// Whether the body has had a pose.
    pub is_placed: bool,
    /// Whether it is to jump to its path as soon as it can follow that.
    pub must_jump: bool,
    /// The time that it showed when it last jumped.
    pub jumped_at: Option<WorldTime>,
    /// The error that has made it jump in the last tick, if one has.
    pub forced_by: Option<f64>,
    /// When it has come back into the world, until its next jump.
    pub returned_at: Option<WorldTime>,
}

impl Placer {
    pub fn needs_jump(&self) -> bool {
        self.must_jump || !self.is_placed
    }

    pub fn note_jump(&mut self, time: WorldTime) {
        (self.is_placed, self.must_jump, self.jumped_at) = (true, false, Some(time));
        self.returned_at = None;
    }

    /// Whether a body that has come back knows only the place of its last life, by a snapshot of this
    /// `time`. If no heartbeat comes, its authority has put that off, and the place still holds.
    pub fn awaits_news(&self, time: WorldTime, now: WorldTime) -> bool {
        let is_stale = |returned| time < returned && now - returned < 2.0 * HEARTBEAT;
        !self.must_jump && self.returned_at.is_some_and(is_stale)
    }

    /// Whether a body that has `gained` this velocity in a step was thrown by its own jump. A script
    /// that works its speed out from positions takes that for thousands of metres a second.
    pub fn is_thrown(&self, gained: Twist, touch: &Touch, time: WorldTime, tick: &Tick) -> bool {
        let limit = THROWN * tick.profile.acceleration_limit * tick.step;
        self.jumped_at.is_some_and(|jumped| (0.0..SETTLING_TIME).contains(&(time - jumped)))
            && !(touch.pressing || touch.jolted || gained.is_within(limit, limit))
    }

    /// Where a jump at `time` puts the body.
    pub fn landing(&self, path: &Path, time: WorldTime, tick: &Tick) -> Motion {
        let mut motion = path.stepped_to(time, tick.step);
        let Some(newest) = path.newest() else { return motion };
        // A fall may have ended since, and a body that is put under the ground does not come back.
        let sunk = (newest.motion.pose.position - motion.pose.position).dot(newest.up);
        if newest.is_falling() && sunk > 0.0 && self.forced_by.is_none() {
            motion.pose.position += newest.up * sunk.min(MAX_UNSURE_FALL);
            let gained = motion.velocity.linear - newest.motion.velocity.linear;
            motion.velocity.linear -= gained.project_onto_normalized(newest.up);
        }
        motion
    }
}
