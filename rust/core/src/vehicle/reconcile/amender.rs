//! The synced properties of a predicted vehicle, which its own script may be changing too.
//!
//! The server's values are of a past tick. Writing them would undo all that has happened since, so
//! only their difference from this peer's values of that tick is applied.

use glam::DVec4;

use super::History;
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
    past: History<Values>,
    /// The time of the last of the server's values that were compared.
    compared: WorldTime,
}

impl Amender {
    /// Notes this peer's properties at the end of the tick at `time`.
    pub fn note(&mut self, time: WorldTime, values: Values) {
        if self.past.newest().is_some_and(|(_, old)| !old.is_like(&values)) {
            *self = Self::default();
        }
        self.past.forget_before(time - REPLAY_REACH);
        self.past.push(time, values);
    }

    /// Compares the properties that the server has `sent` for `time` with this peer's, the first time
    /// that it is asked. Gives the index of each field that is off, and what to add to its numbers.
    pub fn compare(
        &mut self,
        time: WorldTime,
        sent: &Values,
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
            for (_, past) in self.past.iter_mut() {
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

    fn values_at(&mut self, time: WorldTime, step: f64) -> Option<Values> {
        if std::mem::replace(&mut self.compared, time) == time {
            return None;
        }
        self.past.forget_before(time - step);
        let then = self.past.iter().find(|(old, _)| (-0.5 * step..step).contains(&(*old - time)));
        then.map(|(_, values)| values.clone())
    }
}
