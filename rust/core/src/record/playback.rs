//! A recorded vehicle at any time between its ticks.

use super::{Frame, Track};
use crate::model::{Item, Pose, PropertyName, ValueSample, Values};

/// A move in one tick that is this many metres from what the velocity explains is a jump.
const UNEXPLAINED: f64 = 0.25;
/// Values that have long been the same have begun to change at most this many seconds before the next.
const CHANGE_TIME: f64 = 0.11;

/// What a recorded vehicle looks like at one time.
#[derive(Clone, Debug)]
pub struct Still {
    /// Of its body's centre of mass.
    pub pose: Pose,
    /// The rotation of its visual, if it has one.
    pub visual: Option<glam::DQuat>,
    /// Its controls, wheels and synced properties.
    pub values: Option<ValueSample>,
    /// The index of the last frame before.
    pub frame: usize,
}

impl Track {
    /// The times of its first and last frames.
    pub fn span(&self) -> Option<(f64, f64)> {
        Some((self.frames.first()?.time, self.frames.last()?.time))
    }

    /// The vehicle at `time`, or at the nearer end of its span.
    pub fn at(&self, time: f64) -> Option<Still> {
        let frame = self.frames.partition_point(|it| it.time <= time).saturating_sub(1);
        let earlier = self.frames.get(frame)?;
        let pose = match self.frames.get(frame + 1).filter(|later| !is_jump(earlier, later)) {
            Some(later) => {
                // It has stood still in the ticks that have no frame.
                let share =
                    share(time, earlier.time.max(later.time - 1.5 * later.step), later.time);
                earlier.motion.pose.lerp(&later.motion.pose, share)
            }
            None => earlier.motion.pose,
        };
        let values = self.values_at(time);
        let visual =
            values.as_ref().and_then(|it| Some(it.rotation(it.start_of(Item::VISUAL)?, true)));
        Some(Still { pose, visual, values, frame })
    }

    /// Whether it has jumped between the frames with these indices.
    pub fn jumps_between(&self, one: usize, two: usize) -> bool {
        let frames = self.frames.get(one.min(two)..=one.max(two)).unwrap_or_default();
        frames.windows(2).any(|pair| is_jump(&pair[0], &pair[1]))
    }

    /// The index of a reliable property's value at `time`, or else of its first.
    pub fn reliable_at(&self, name: PropertyName, time: f64) -> Option<usize> {
        let last = self.reliable.iter().rposition(|it| it.1 == name && it.0 <= time);
        last.or_else(|| self.reliable.iter().position(|it| it.1 == name))
    }

    fn values_at(&self, time: f64) -> Option<ValueSample> {
        let index = self.values.partition_point(|it| it.0 <= time).saturating_sub(1);
        let get = |index| {
            self.values.get(index).map(|(time, steps): &(f64, Box<[i32]>)| {
                (*time, steps.iter().copied().collect::<Values>())
            })
        };
        let (start, earlier) = get(index)?;
        let (end, later) = get(index + 1).filter(|it| it.1.is_like(&earlier)).unzip();
        let share = end.map_or(0.0, |end| share(time, start.max(end - CHANGE_TIME), end));
        Some(ValueSample { earlier, later, share, time: start, coasting: false })
    }
}

fn share(time: f64, start: f64, end: f64) -> f64 {
    if end > start { ((time - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 }
}

fn is_jump(earlier: &Frame, later: &Frame) -> bool {
    let moved = later.motion.pose.position - earlier.motion.pose.position;
    let step = (later.time - earlier.time).min(1.5 * later.step);
    [earlier, later].iter().all(|it| moved.distance(it.motion.velocity.linear * step) > UNEXPLAINED)
}
