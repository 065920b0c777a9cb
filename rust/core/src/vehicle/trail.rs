//! A replica's own recent past, to compare with snapshots of the same instant.

use std::collections::VecDeque;

/// Longer than any playable lag.
const LENGTH: f64 = 0.75;

/// States in order of time.
#[derive(Debug, Default)]
pub(super) struct Trail<T> {
    entries: VecDeque<(f64, T)>,
}

impl<T> Trail<T> {
    pub fn push(&mut self, time: f64, state: T) {
        while self.entries.front().is_some_and(|(oldest, _)| *oldest < time - LENGTH) {
            self.entries.pop_front();
        }
        self.entries.push_back((time, state));
    }

    /// The state at `time`, if the trail covers it.
    pub fn at(&self, time: f64, lerp: impl Fn(&T, &T, f64) -> T) -> Option<T> {
        let next = self.entries.partition_point(|(held, _)| *held < time);
        let (end, later) = self.entries.get(next)?;
        let (start, earlier) = self.entries.get(next.checked_sub(1)?)?;
        Some(lerp(earlier, later, (time - start) / (end - start)))
    }
}
