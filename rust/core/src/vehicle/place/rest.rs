//! Leaving a replica alone once it stands where its resting authority does, so that it can sleep.

use crate::model::{Reading, Steering, Twist, WorldTime};

/// Within this many metres and radians of a resting authority, a replica is left alone.
const SETTLED_DISTANCE: f64 = 0.01;
const SETTLED_ANGLE: f64 = 0.005;
/// And beyond this many it is corrected again.
const UNSETTLED_DISTANCE: f64 = 0.04;
const UNSETTLED_ANGLE: f64 = 0.02;
/// A body slower than this, in metres and radians a second, may only be shaking on its brakes.
const SHAKING: f64 = 1.0;
/// A settled replica sleeps after it has been still for this many seconds.
const SLEEP_AFTER: f64 = 0.5;

#[derive(Debug, Default)]
pub struct Rest {
    /// Since when the body has been in its place.
    since: Option<WorldTime>,
    /// Whether it was last told to sleep.
    should_sleep: bool,
}

impl Rest {
    /// What to do with a body that is `error` from its place, unless that is to correct it.
    pub fn settle(
        &mut self,
        error: Twist,
        body: &Reading,
        is_pressed: bool,
        time: WorldTime,
    ) -> Option<Steering> {
        if std::mem::take(&mut self.should_sleep) && !body.is_asleep {
            // Something has woken it, and it has fallen for a step. Its springs need the time to
            // make up for that.
            self.since = Some(time);
        }
        let (distance, angle) = if self.since.is_some() {
            (UNSETTLED_DISTANCE, UNSETTLED_ANGLE)
        } else {
            (SETTLED_DISTANCE, SETTLED_ANGLE)
        };
        let is_settled =
            error.is_within(distance, angle) && body.motion.velocity.is_within(SHAKING, SHAKING);
        self.since = is_settled.then(|| self.since.unwrap_or(time));
        // Sleep would undo the start of a slow push.
        self.should_sleep = time - self.since? > SLEEP_AFTER && !is_pressed;
        Some(if self.should_sleep { Steering::Sleep } else { Steering::Leave })
    }
}
