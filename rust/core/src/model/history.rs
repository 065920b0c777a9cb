//! A body's own recent past, to compare with snapshots of the same instant.

use std::collections::VecDeque;

use super::Footprint;

/// How far back it reaches, in seconds: longer than any playable lag.
const LENGTH: f64 = 0.75;
/// About as many ticks as a snapshot is old.
const RECENT: usize = 6;
/// How many states it makes room for at a time.
const GROWTH: usize = 8;

/// States in order of time, in seconds.
#[derive(Debug, Default)]
pub struct History<T> {
    entries: VecDeque<(f64, T)>,
}

impl<T> History<T> {
    /// Adds the newest state, and forgets those that have grown too old.
    pub fn push(&mut self, time: f64, state: T) {
        while self.entries.pop_front_if(|(oldest, _)| *oldest < time - LENGTH).is_some() {}
        if self.entries.len() == self.entries.capacity() {
            // Doubling would leave much of a replica's largest list unused for good.
            self.entries.reserve_exact(GROWTH);
        }
        self.entries.push_back((time, state));
    }

    /// Adds what the next tick is likely to read: the oldest state and the newest few.
    pub fn trace(&self, footprint: &mut Footprint) {
        let newest = match self.entries.as_slices() {
            (all, []) => all,
            (_, wrapped) => wrapped,
        };
        footprint.add(&newest[newest.len().saturating_sub(RECENT)..]);
        self.entries.front().inspect(|oldest| footprint.add(*oldest));
    }

    /// The last state, with its time.
    pub fn newest(&self) -> Option<&(f64, T)> {
        self.entries.back()
    }

    /// The first one.
    pub fn oldest(&self) -> Option<&(f64, T)> {
        self.entries.front()
    }

    /// The state at `time`, if it has one on either side.
    pub fn at(&self, time: f64, lerp: impl Fn(&T, &T, f64) -> T) -> Option<T> {
        // The time is nearly always a recent one.
        let last = self.entries.iter().rposition(|(held, _)| *held < time)?;
        let ((start, earlier), (end, later)) = (&self.entries[last], self.entries.get(last + 1)?);
        Some(lerp(earlier, later, (time - start) / (end - start)))
    }
}
