//! How far a pose that local physics or a script moves has drifted from its authority's.
//!
//! This is the estimate of something whose every step is trusted, as a trailer's or a driver's own
//! visual: the snapshot, plus all that has happened here since.

use super::{History, LONGEST_LAG};
use crate::model::{Pose, Twist, WorldTime};

#[derive(Debug, Default)]
pub struct Drift {
    /// Each pose with the sum of the corrections until then.
    past: History<(Pose, Twist)>,
    corrected: Twist,
}

impl Drift {
    /// Notes the pose at `time`, before that tick's correction.
    pub fn note(&mut self, time: WorldTime, pose: Pose) {
        self.past.forget_before(time - LONGEST_LAG);
        self.past.push(time, (pose, self.corrected));
    }

    /// What is left of its offset from the authority's, which was `told` at `time`. None unless it
    /// remembers that time.
    pub fn error(&self, time: WorldTime, told: &Pose) -> Option<Twist> {
        let (then, before) =
            self.past.at(time, |one, two, share| (one.0.lerp(&two.0, share), two.1))?;
        Some(then.offset_from(told) + (self.corrected - before))
    }

    /// Notes a correction, so that it is not made again.
    pub fn correct(&mut self, shift: Twist) {
        self.corrected += shift;
    }
}
