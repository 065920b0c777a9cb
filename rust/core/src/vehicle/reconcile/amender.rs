//! The synced properties of a predicted vehicle, which its own script may be changing too.
//!
//! The server's values are of a past tick. Writing them would undo all that has happened since, so
//! only their difference from this peer's values of that tick is applied.

use std::collections::BTreeMap;

use glam::DVec4;

use super::History;
use crate::model::{Field, Item, REPLAY_REACH, Values, WorldTime};

/// A server that would make the same change as the driver's script has done so after this many seconds.
const PATIENCE: f64 = 1.0;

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

/// What the server has done with one property since this peer began to drive.
#[derive(Debug)]
enum Upkeep {
    /// It has left it at these steps. Some once a change on this peer has been undone.
    Constant { steps: Vec<i32>, undone_at: Option<WorldTime> },
    /// It has changed it, or the game has been told that it does not.
    Settled,
}

impl Upkeep {
    /// Takes what the server has `sent` for `time`, and whether this peer's value `was_other`.
    fn note(&mut self, sent: &[i32], was_other: bool, time: WorldTime) {
        match self {
            Self::Constant { steps, .. } if steps != sent => *self = Self::Settled,
            Self::Constant { undone_at, .. } if was_other => _ = undone_at.get_or_insert(time),
            _ => {}
        }
    }
}

/// Keeps one vehicle's past properties.
#[derive(Debug, Default)]
pub struct Amender {
    past: History<Values>,
    /// The time of the last of the server's values that were compared.
    compared: WorldTime,
    /// By the indices of the fields.
    upkeep: BTreeMap<usize, Upkeep>,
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
            let Some((sent, then)) = sent.of(item).zip(then.of(item)) else { continue };
            let (range, change) = (start..start + field.width, field.change(sent, then));
            (self.upkeep.entry(index))
                .and_modify(|it| it.note(sent, change.is_some(), time))
                .or_insert_with(|| Upkeep::Constant { steps: sent.to_vec(), undone_at: None });
            let Some(change) = change else { continue };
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

    /// The index of a field that only this peer's script changes, in vain. It gives each once.
    pub fn poll_overruled(&mut self) -> Option<usize> {
        let is_overruled = |upkeep: &Upkeep| matches!(upkeep, Upkeep::Constant { undone_at: Some(at), .. } if self.compared - *at > PATIENCE);
        let (index, _) = self.upkeep.iter().find(|(_, it)| is_overruled(it))?;
        let index = *index;
        self.upkeep.insert(index, Upkeep::Settled);
        Some(index)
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
