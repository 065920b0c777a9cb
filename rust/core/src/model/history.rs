//! A body's own recent past, to compare with snapshots of the same instant.

use std::collections::VecDeque;

/// How far back it reaches, in seconds: longer than any playable lag.
const LENGTH: f64 = 0.75;

/// States in order of time, in seconds.
#[derive(Debug, Default)]
pub struct History<T> {
    entries: VecDeque<(f64, T)>,
}

impl<T> History<T> {
    /// Adds the newest state, and forgets those that have grown too old.
    pub fn push(&mut self, time: f64, state: T) {
        while self.entries.pop_front_if(|(oldest, _)| *oldest < time - LENGTH).is_some() {}
        self.entries.push_back((time, state));
    }

    /// The state at `time`, if it has one on either side.
    pub fn at(&self, time: f64, lerp: impl Fn(&T, &T, f64) -> T) -> Option<T> {
        let next = self.entries.partition_point(|(held, _)| *held < time);
        let (end, later) = self.entries.get(next)?;
        let (start, earlier) = self.entries.get(next.checked_sub(1)?)?;
        Some(lerp(earlier, later, (time - start) / (end - start)))
    }
}
