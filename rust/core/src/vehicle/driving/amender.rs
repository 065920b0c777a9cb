//! The synced properties of a predicted vehicle, which its own script may be changing too.
//!
//! The server's values are of a past tick. Writing them would undo all that has happened since, so
//! only their difference from this peer's values of that tick is applied.

use std::collections::VecDeque;

use glam::DVec4;

use crate::model::{Field, Item, REPLAY_REACH, Values, WorldTime};

impl Field {
    /// What leads from `then` to `sent`, if it matters. A fraction that is off by one step may only
    /// have been rounded the other way.
    fn change(&self, sent: &[i32], then: &[i32]) -> Option<DVec4> {
        let four = |steps: &[i32]| {
            let number = |steps: &i32| self.channel.between(*steps, 0, 0.0);
            DVec4::from(std::array::from_fn(|at| steps.get(at).map_or(0.0, number)))
        };
        let is_whole = self.is_whole || sent.iter().all(|it| self.channel.is_integer(*it));
        let least = if is_whole { 0.0 } else { 1.5 * self.channel.precision() };
        let (sent, then) = (four(sent), four(then));
        let change = if self.is_rotation && sent.dot(then) < 0.0 { -sent } else { sent } - then;
        (change.abs().max_element() > least).then_some(change)
    }
}

/// Keeps one vehicle's past properties.
#[derive(Debug, Default)]
pub struct Amender {
    past: VecDeque<(f64, Values)>,
    /// The time of the last of the server's values that were compared.
    compared: f64,
}

impl Amender {
    /// Notes this peer's properties at the end of the tick at `time`.
    pub fn note(&mut self, WorldTime(time): WorldTime, values: Values) {
        if self.past.back().is_some_and(|(last, old)| *last > time || !old.is_like(&values)) {
            *self = Self::default();
        }
        while self.past.pop_front_if(|(old, _)| *old < time - REPLAY_REACH).is_some() {}
        self.past.push_back((time, values));
    }

    /// Compares the properties that the server has `sent` for `time` with this peer's, the first time
    /// that it is asked. Gives the index of each field that is off, and what to add to its numbers.
    pub fn compare(
        &mut self,
        (time, sent): (f64, &Values),
        fields: impl Iterator<Item = (Item, Field)>,
        step: f64,
    ) -> Vec<(usize, [f64; 4])> {
        let mut amendments = Vec::new();
        let Some(then) = self.values_at(time, step) else { return amendments };
        for (index, (item, field)) in fields.enumerate() {
            let Some(start) = then.start_of(item) else { continue };
            let (range, both) = (start..start + field.width, sent.of(item).zip(then.of(item)));
            let Some(change) = both.and_then(|(sent, then)| field.change(sent, then)) else {
                continue;
            };
            for (_, past) in &mut self.past {
                for (steps, change) in
                    past.steps_mut()[range.clone()].iter_mut().zip(change.to_array())
                {
                    *steps = field.channel.add(*steps, change);
                }
            }
            amendments.push((index, change.to_array()));
        }
        amendments
    }

    fn values_at(&mut self, time: f64, step: f64) -> Option<Values> {
        if std::mem::replace(&mut self.compared, time) == time {
            return None;
        }
        while self.past.pop_front_if(|(old, _)| *old < time - step / 2.0).is_some() {}
        self.past.front().filter(|(old, _)| *old < time + step).map(|(_, values)| values.clone())
    }
}
