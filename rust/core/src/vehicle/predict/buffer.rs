//! The recent snapshots of one vehicle, in order of time.

use std::collections::VecDeque;

use crate::model::{Motion, Prediction, Snapshot, WorldTime, predict};

/// A snapshot, and what has come with it.
type Entry<T> = (Snapshot, T);

/// Enough for the largest offset at the highest rate.
const CAPACITY: usize = 64;
/// Enough for a replica that is drawn at the present.
const USUAL_CAPACITY: usize = 4;

/// Where a snapshot went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    /// After all others.
    Newest,
    /// In its place before a newer one.
    Late,
    /// Nowhere: there is one for that instant already.
    Duplicate,
}

/// Each snapshot comes with a `T`.
#[derive(Debug, Default)]
pub(super) struct SnapshotBuffer<T> {
    entries: VecDeque<Entry<T>>,
}

impl<T> SnapshotBuffer<T> {
    pub fn insert(&mut self, snapshot: Snapshot, with: T) -> Arrival {
        let index = self.entries.partition_point(|(held, _)| held.time < snapshot.time - 1e-6);
        let arrival = match self.entries.get(index) {
            None => Arrival::Newest,
            Some((next, _)) if next.time > snapshot.time + 1e-6 => Arrival::Late,
            Some(_) => return Arrival::Duplicate,
        };
        self.entries.insert(index, (snapshot, with));
        if self.entries.len() > CAPACITY {
            self.entries.pop_front();
        }
        arrival
    }

    pub fn newest(&self) -> Option<&Entry<T>> {
        self.entries.back()
    }

    /// The last entry at or before `time`, or else the first; and the one after `time`, if both are there.
    pub fn around(&self, time: WorldTime) -> Option<(&Entry<T>, Option<&Entry<T>>)> {
        // The time that is shown is nearly always past the newest, so the search starts there.
        match self.entries.iter().rposition(|(held, _)| held.world_time() <= time) {
            Some(last) => Some((&self.entries[last], self.entries.get(last + 1))),
            None => Some((self.entries.front()?, None)),
        }
    }

    /// Interpolated between snapshots, and dead reckoned outside them.
    pub fn sample(&self, time: WorldTime, prediction: Prediction) -> Option<Motion> {
        Some(match self.around(time)? {
            ((from, _), Some((to, _))) => {
                from.motion.towards(&to.motion, to.time - from.time, time - from.world_time())
            }
            ((only, _), None) => predict(only, prediction, time - only.world_time()),
        })
    }

    pub fn snapshots_mut(&mut self) -> impl Iterator<Item = &mut Snapshot> {
        self.entries.iter_mut().map(|(snapshot, _)| snapshot)
    }

    /// Drops what no sample at or after `time` needs.
    pub fn forget_before(&mut self, time: WorldTime) {
        while self.entries.get(1).is_some_and(|(second, _)| second.world_time() <= time) {
            self.entries.pop_front();
            // More pile up while the clock settles and after an outage, and they are large.
            if self.entries.len() == 1 {
                self.entries.shrink_to(USUAL_CAPACITY);
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// On the path x = t³.
    fn at(time: f64) -> Snapshot {
        let mut snapshot = Snapshot { time, ..Snapshot::default() };
        snapshot.motion.pose.position.x = time.powi(3);
        snapshot.motion.velocity.linear.x = 3.0 * time * time;
        snapshot
    }

    #[test]
    fn late_snapshots_take_their_place_and_are_interpolated() {
        let mut buffer = SnapshotBuffer::default();
        let arrivals = [1.0, 3.0, 2.0, 2.0].map(|time| buffer.insert(at(time), ()));
        assert_eq!(arrivals, [Arrival::Newest, Arrival::Newest, Arrival::Late, Arrival::Duplicate]);
        let x =
            |time| buffer.sample(WorldTime(time), Prediction::Straight).unwrap().pose.position.x;
        assert_abs_diff_eq!(x(1.5), 3.375, epsilon = 1e-9);
        assert_abs_diff_eq!(x(3.5), 40.5, epsilon = 1e-9);
    }

    #[test]
    fn it_does_not_grow_without_bound() {
        let mut buffer = SnapshotBuffer::default();
        (0..1000).for_each(|index| _ = buffer.insert(at(f64::from(index)), ()));
        assert_eq!(buffer.entries.len(), CAPACITY);
    }
}
