//! A replica's own recent past, to compare with snapshots of the same instant.

use std::collections::VecDeque;

use crate::motion::Motion;

/// Longer than any playable lag.
const LENGTH: f64 = 0.75;

/// Motions in order of time.
#[derive(Debug, Default)]
pub(crate) struct Trail {
    entries: VecDeque<(f64, Motion)>,
}

impl Trail {
    pub fn push(&mut self, time: f64, motion: Motion) {
        while self.entries.front().is_some_and(|(oldest, _)| *oldest < time - LENGTH) {
            self.entries.pop_front();
        }
        self.entries.push_back((time, motion));
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// The motion at `time`, if the trail covers it.
    pub fn at(&self, time: f64) -> Option<Motion> {
        let next = self.entries.partition_point(|(held, _)| *held < time);
        let (end, later) = self.entries.get(next)?;
        let (start, earlier) = self.entries.get(next.checked_sub(1)?)?;
        Some(earlier.lerp(later, (time - start) / (end - start)))
    }

    /// Every entry, for rewriting the past.
    pub fn entries_mut(&mut self) -> impl Iterator<Item = (f64, &mut Motion)> {
        self.entries.iter_mut().map(|(time, motion)| (*time, motion))
    }
}
