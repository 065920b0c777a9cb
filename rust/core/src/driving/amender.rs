//! The synced properties of a predicted vehicle, which its own script may be changing too.
//!
//! The server's values are of a past tick. Writing them would undo all that has happened since, so
//! only their difference from this peer's values of that tick is applied.

use std::collections::VecDeque;

use super::HISTORY;
use crate::values::Values;

/// Keeps one vehicle's past values.
#[derive(Debug, Default)]
pub struct Amender {
    past: VecDeque<(f64, Values)>,
    /// The time of the last of the server's values that were compared.
    compared: f64,
}

impl Amender {
    /// Notes this peer's values at the end of the tick at world `time`.
    pub fn note(&mut self, time: f64, values: Values) {
        if self.past.back().is_some_and(|(last, old)| *last > time || !old.is_like(&values)) {
            *self = Self::default();
        }
        while self.past.pop_front_if(|(old, _)| *old < time - HISTORY).is_some() {}
        self.past.push_back((time, values));
    }

    /// This peer's values in the tick at `time`, the first time that it is asked.
    pub fn then(&mut self, time: f64, step: f64) -> Option<Values> {
        if std::mem::replace(&mut self.compared, time) == time {
            return None;
        }
        while self.past.pop_front_if(|(old, _)| *old < time - step / 2.0).is_some() {}
        self.past.front().filter(|(old, _)| *old < time + step).map(|(_, values)| *values)
    }

    /// Notes that number `index` has been put right by `steps`.
    pub fn amend(&mut self, index: usize, steps: i32) {
        for value in
            self.past.iter_mut().filter_map(|(_, values)| values.steps_mut().get_mut(index))
        {
            *value = value.saturating_add(steps);
        }
    }
}
