//! The recent snapshots of one vehicle, read as a continuous path.

use std::collections::VecDeque;

use super::bend::Bend;
use crate::model::{Motion, Pose, Prediction, Snapshot, ValueSample, Values, predict};

/// Enough for the largest offset at the highest rate.
const CAPACITY: usize = 64;
/// Enough for a replica that is drawn at the present.
const USUAL_CAPACITY: usize = 4;

/// Where a snapshot went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// After all others.
    Newest,
    /// In its place before a newer one.
    Late,
    /// Nowhere: there is one for that instant already.
    Duplicate,
}

/// Snapshots in order of time.
#[derive(Debug, Default)]
pub struct SnapshotBuffer {
    snapshots: VecDeque<Snapshot>,
    /// Those of each snapshot. They are large, and apart so that sampling the path stays quick.
    values: VecDeque<Values>,
    /// Where the newest leads by the vehicle's own step function.
    forecast: Option<Box<Snapshot>>,
    /// How the path from the newest is likely to differ from dead reckoning.
    bend: Option<Bend>,
}

impl SnapshotBuffer {
    /// Puts `snapshot` in its place.
    pub fn insert(&mut self, snapshot: Snapshot, values: &Values) -> Arrival {
        let index = self.snapshots.partition_point(|held| held.time < snapshot.time - 1e-6);
        let arrival = match self.snapshots.get(index) {
            None => Arrival::Newest,
            Some(next) if next.time > snapshot.time + 1e-6 => Arrival::Late,
            Some(_) => return Arrival::Duplicate,
        };
        if arrival == Arrival::Newest {
            (self.forecast, self.bend) = (None, None);
        }
        self.snapshots.insert(index, snapshot);
        self.values.insert(index, values.clone());
        if self.snapshots.len() > CAPACITY {
            self.drop_oldest();
        }
        arrival
    }

    /// Predicts from `forecast` in place of the newest snapshot, if that is still the one at `from`.
    pub fn set_forecast(&mut self, from: f64, forecast: Option<&Snapshot>) {
        let is_current = self.newest().is_some_and(|newest| newest.time == from);
        self.forecast = if is_current { forecast.copied().map(Box::new) } else { None };
    }

    pub(super) fn set_bend(&mut self, bend: Option<Bend>) {
        self.bend = bend;
    }

    /// The snapshot with the latest time.
    pub fn newest(&self) -> Option<&Snapshot> {
        self.snapshots.back()
    }

    /// The values of that snapshot.
    pub fn newest_values(&self) -> Option<&Values> {
        self.values.back()
    }

    /// The last snapshot at or before `time`, or else the first.
    pub fn at_or_before(&self, time: f64) -> Option<&Snapshot> {
        self.around(time).map(|(earlier, _)| earlier)
    }

    /// Drops what no sample at or after `time` needs.
    pub fn forget_before(&mut self, time: f64) {
        while self.snapshots.get(1).is_some_and(|second| second.time <= time) {
            self.drop_oldest();
            // More pile up while the clock settles and after an outage, and they are large.
            if self.snapshots.len() == 1 {
                self.snapshots.shrink_to(USUAL_CAPACITY);
                self.values.shrink_to(USUAL_CAPACITY);
            }
        }
    }

    /// Drops everything.
    pub fn clear(&mut self) {
        self.snapshots.clear();
        self.values.clear();
        self.forecast = None;
    }

    /// The path at `time`: interpolated between snapshots, predicted outside them.
    pub fn sample(&self, time: f64, prediction: Prediction) -> Option<Motion> {
        Some(match self.around(time)? {
            (earlier, Some(later)) => earlier.motion.towards(
                &later.motion,
                later.time - earlier.time,
                time - earlier.time,
            ),
            (only, None) => match (&self.forecast, &self.bend) {
                (Some(ahead), _) if time > only.time => {
                    predict(ahead, prediction, time - ahead.time)
                }
                (_, Some(bend)) if prediction == Prediction::Acceleration => {
                    bend.apply(predict(only, prediction, time - only.time), time - only.time)
                }
                _ => predict(only, prediction, time - only.time),
            },
        })
    }

    /// The pose on that path. An empty buffer gives the origin.
    pub(super) fn pose_at(&self, time: f64, prediction: Prediction) -> Pose {
        self.sample(time, prediction).unwrap_or_default().pose
    }

    /// The values at `time`. They are never predicted.
    pub fn values(&self, time: f64) -> Option<ValueSample> {
        let (earlier, later) = self.places_around(time);
        let start = self.snapshots.get(earlier)?.time;
        let later = later.filter(|later| self.values[*later].is_like(&self.values[earlier]));
        Some(ValueSample {
            earlier: self.values[earlier].clone(),
            later: later.map(|later| self.values[later].clone()),
            share: later.map_or(0.0, |later| (time - start) / (self.snapshots[later].time - start)),
            time: start,
            coasting: false,
        })
    }

    fn around(&self, time: f64) -> Option<(&Snapshot, Option<&Snapshot>)> {
        let (earlier, later) = self.places_around(time);
        Some((self.snapshots.get(earlier)?, later.map(|later| &self.snapshots[later])))
    }

    fn places_around(&self, time: f64) -> (usize, Option<usize>) {
        // The time that is shown is nearly always past the newest, so the search starts there.
        match self.snapshots.iter().rposition(|held| held.time <= time) {
            Some(last) if last + 1 < self.snapshots.len() => (last, Some(last + 1)),
            last => (last.unwrap_or(0), None),
        }
    }

    fn drop_oldest(&mut self) {
        self.snapshots.pop_front();
        self.values.pop_front();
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
    fn it_interpolates_inside_and_predicts_past_the_newest() {
        let mut buffer = SnapshotBuffer::default();
        buffer.insert(at(1.0), &Values::default());
        buffer.insert(at(2.0), &Values::default());
        let inside = buffer.sample(1.5, Prediction::Straight).unwrap();
        assert_abs_diff_eq!(inside.pose.position.x, 3.375, epsilon = 1e-9);
        assert_abs_diff_eq!(inside.velocity.linear.x, 6.75, epsilon = 1e-9);
        let past = buffer.sample(2.5, Prediction::Straight).unwrap();
        assert_abs_diff_eq!(past.pose.position.x, 14.0, epsilon = 1e-9);
    }

    #[test]
    fn late_snapshots_take_their_place_and_duplicates_change_nothing() {
        let mut buffer = SnapshotBuffer::default();
        let mut swerved = at(2.0);
        swerved.motion.pose.position.z = 5.0;
        assert_eq!(buffer.insert(at(1.0), &Values::default()), Arrival::Newest);
        assert_eq!(buffer.insert(at(3.0), &Values::default()), Arrival::Newest);
        assert_eq!(buffer.insert(swerved, &Values::default()), Arrival::Late);
        assert_eq!(buffer.insert(at(2.0), &Values::default()), Arrival::Duplicate);
        assert_eq!(buffer.newest().unwrap().time, 3.0);
        assert_eq!(buffer.sample(2.0, Prediction::Straight).unwrap().pose.position.z, 5.0);
    }

    #[test]
    fn it_does_not_grow_without_bound() {
        let mut buffer = SnapshotBuffer::default();
        for index in 0..1000 {
            buffer.insert(at(f64::from(index)), &Values::default());
        }
        assert_eq!(buffer.snapshots.len(), CAPACITY);
    }
}
