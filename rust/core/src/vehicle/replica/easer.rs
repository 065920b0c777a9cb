//! Moving a synced property smoothly, although a replica is drawn after its newest snapshot.
//!
//! With no later value to head for, plain interpolation would step at the send rate.

use glam::DVec4;

use crate::model::{Easing, Field, ValueSample, WorldTime, ease};

/// A smooth value sets out to reach the newest in this many intervals, and slows down in the last. So it
/// is still on its way when the next comes late, or after a lost one.
const SMOOTH_INTERVALS: f64 = 2.0;
/// A predicted one goes on for this many with no news, and then returns to the newest.
const PREDICTED_INTERVALS: f64 = 4.0;
/// The time constant with which it makes up for a wrong prediction, in seconds.
const CORRECTION_TIME: f64 = 0.05;
/// The longest that the interval between snapshots is taken to be, in seconds.
const MAX_INTERVAL: f64 = 0.5;

/// One tick, as an easer needs it.
#[derive(Clone, Copy, Debug)]
pub(super) struct EasedTick {
    /// The time that the replica shows.
    pub time: WorldTime,
    pub step: f64,
    /// The usual time between snapshots.
    pub interval: f64,
}

/// Shows one property.
#[derive(Clone, Copy, Debug)]
pub(super) struct Easer {
    shown: DVec4,
    /// The last that is known, and its time.
    known: DVec4,
    known_at: WorldTime,
    /// How fast that was changing, and until when this goes by it.
    rate: DVec4,
    until: WorldTime,
}

impl Easer {
    /// For a property that is `value` at `time`.
    pub fn at(value: DVec4, time: WorldTime) -> Self {
        Self { shown: value, known: value, known_at: time, rate: DVec4::ZERO, until: time }
    }

    /// What to show of a `field` that is `value` in `sample`.
    pub fn advance(
        &mut self,
        field: &Field,
        value: DVec4,
        sample: &ValueSample,
        tick: EasedTick,
    ) -> DVec4 {
        let is_interpolated = sample.later.is_some();
        let time = if is_interpolated { tick.time } else { sample.time };
        if is_interpolated || time < self.known_at {
            *self = Self::at(value, time);
        } else if time > self.known_at {
            self.learn(field, value, time, tick);
        }
        let left = self.until - tick.time;
        self.shown = if field.easing == Easing::Predicted {
            let rate = if left > 0.0 { self.rate } else { DVec4::ZERO };
            let aim = field.moved(self.known, rate * (tick.time - self.known_at));
            let carried = field.moved(self.shown, rate * tick.step);
            field.moved(carried, field.way(carried, aim) * ease(tick.step, CORRECTION_TIME))
        } else {
            let way = field.way(self.shown, self.known);
            let is_there = way.length() < field.channel.precision() / 2.0;
            let share = (tick.step / left.max(tick.interval)).min(1.0);
            if is_there { self.known } else { field.moved(self.shown, way * share) }
        };
        self.shown
    }

    fn learn(&mut self, field: &Field, value: DVec4, time: WorldTime, tick: EasedTick) {
        // A change is sent within an interval, however long the value has stood before.
        let longest = if self.rate == DVec4::ZERO { tick.interval } else { MAX_INTERVAL };
        let elapsed = (time - self.known_at).min(longest);
        if value == self.known {
            self.rate = DVec4::ZERO;
        } else {
            // Over a short time, rounding would be much of the change.
            let rate = field.way(self.known, value) / elapsed;
            self.rate = self.rate.lerp(rate, (elapsed / tick.interval).min(1.0));
            let intervals = if field.easing == Easing::Predicted {
                PREDICTED_INTERVALS
            } else {
                SMOOTH_INTERVALS
            };
            self.until = tick.time + intervals * elapsed.max(tick.interval);
        }
        (self.known, self.known_at) = (value, time);
    }
}
