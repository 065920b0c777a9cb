//! A body's own recent past, to compare with snapshots of the same instant.

use std::collections::VecDeque;

use crate::model::{Footprint, WorldTime};

/// No game is playable with snapshots that are older than this many seconds.
pub const LONGEST_LAG: f64 = 0.75;
/// How many entries it makes room for at a time.
const GROWTH: usize = 4;

/// Entries in order of time, which is the world's or a count of ticks.
#[derive(Debug)]
pub struct History<T, Time = WorldTime> {
    entries: VecDeque<(Time, T)>,
}

impl<T, Time> Default for History<T, Time> {
    fn default() -> Self {
        Self { entries: VecDeque::new() }
    }
}

impl<T, Time: Copy + PartialOrd> History<T, Time> {
    /// Adds the newest entry. If its time has come before, all that is here is void.
    pub fn push(&mut self, time: Time, entry: T) {
        if self.entries.back().is_some_and(|(last, _)| *last >= time) {
            self.entries.clear();
        } else if self.entries.len() == self.entries.capacity() {
            // Doubling would leave much of a replica's largest list unused for good.
            self.entries.reserve_exact(GROWTH);
        }
        self.entries.push_back((time, entry));
    }

    /// Drops what no question about `time` or later needs.
    pub fn forget_before(&mut self, time: Time) {
        while self.entries.get(1).is_some_and(|(second, _)| *second < time) {
            self.entries.pop_front();
        }
    }

    pub fn newest(&self) -> Option<&(Time, T)> {
        self.entries.back()
    }

    /// From the oldest to the newest.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(Time, T)> {
        self.entries.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Time, &mut T)> {
        self.entries.iter_mut().map(|(time, entry)| (*time, entry))
    }
}

/// With one entry for each tick.
impl<T> History<T, i64> {
    pub fn get(&self, tick: i64) -> Option<&T> {
        self.entries.get(self.index_of(tick)?).map(|(_, entry)| entry)
    }

    pub fn get_mut(&mut self, tick: i64) -> Option<&mut T> {
        self.entries.get_mut(self.index_of(tick)?).map(|(_, entry)| entry)
    }

    fn index_of(&self, tick: i64) -> Option<usize> {
        usize::try_from(tick.checked_sub(self.entries.front()?.0)?).ok()
    }
}

impl<T> History<T> {
    /// What lies between the entries on either side of `time`, if it has those.
    pub fn at<R>(&self, time: WorldTime, lerp: impl Fn(&T, &T, f64) -> R) -> Option<R> {
        // The time is nearly always a recent one.
        let last = self.entries.iter().rposition(|(held, _)| *held < time)?;
        let ((start, earlier), (end, later)) = (&self.entries[last], self.entries.get(last + 1)?);
        Some(lerp(earlier, later, (time - *start) / (*end - *start)))
    }

    /// Adds what the next tick is likely to read or write.
    pub fn trace(&self, footprint: &mut Footprint) {
        self.entries.iter().take(2).for_each(|oldest| footprint.add(oldest));
    }
}
