//! A recorded vehicle at any time between its ticks.

use super::file::Stint;
use super::{Frame, Recording, RecordingRules, Track};
use crate::model::{
    Channel, Interpolation, Item, Motion, Pose, PropertyName, ValueSample, Values, WorldTime,
};

/// A move in one tick that is this many metres from what the velocity explains is a jump.
const UNEXPLAINED: f64 = 0.25;
/// The move to a frame takes at most this many of its steps, which allows for uneven ticks.
pub(super) const MOVE_STEPS: f64 = 1.5;
/// Values that have long been the same have begun to change at most this many seconds before the next.
const CHANGE_TIME: f64 = 0.11;

/// An attached body is this many values: whether it is loose, its position and its quaternion.
const PART_WIDTH: usize = 8;
const PART_POSITION: Channel = Channel::symmetric(Motion::MAX_DISTANCE, 0.005, Interpolation::None);

/// A time this many seconds beyond either end of a track still counts as in it.
const SLACK: f64 = 0.25;
/// The same after a track that ends standing, when frames are far apart.
const STANDING_SLACK: f64 = 2.0;
/// In metres a second.
const STANDING_SPEED: f64 = 0.5;
/// Frames that are further apart than this have a hole between them, and no standstill or stall.
const LONGEST_PAUSE: f64 = 10.0;

/// A time that was asked for, and that a recording lacks.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NotKept {
    /// It is before the first frame, which is at `start`.
    #[error(
        "the time {time:.2} was not kept: that vehicle's recording begins at {start:.2}. Use a world \
         time from when it was there. The car that a peer drives is kept for {} minutes, and others \
         for the network's recording_seconds: raise that, and with many cars recording_megabytes",
        RecordingRules::DRIVEN_SECONDS / 60.0
    )]
    Before {
        /// What was asked for.
        time: f64,
        /// The earliest that could have been.
        start: f64,
    },
    /// It is after the last frame, or in a hole.
    #[error(
        "the time {time:.2} was not kept: that vehicle's recording stops at {end:.2}. Use a world \
         time from when it was there, and take the recording after it"
    )]
    After {
        /// What was asked for.
        time: f64,
        /// The last frame before that.
        end: f64,
    },
}

/// What a ghost plays: one vehicle, or each of the player's cars in its turn.
#[derive(Debug)]
pub struct Playback {
    /// Each has frames, and there is at least one.
    tracks: Vec<Track>,
    /// Each names its vehicle by the place in `tracks`.
    stints: Vec<Stint>,
}

impl Recording {
    /// Unpacks the vehicle with this key, or if that is empty the cars that the peer's player drove.
    /// Where those are not known, it is the first vehicle.
    pub fn playback(&self, key: &str) -> Option<Playback> {
        let (tracks, stints): (Vec<_>, _) = if key.is_empty() {
            // The player's cars are the first.
            let stints = self.index.stints.clone();
            let last = stints.iter().map(|stint| stint.vehicle as usize).max().unwrap_or(0);
            (self.tracks().take(last + 1).collect(), stints)
        } else {
            (vec![self.track(key)?], Vec::new())
        };
        (!tracks.is_empty()).then_some(Playback { tracks, stints })
    }
}

impl Playback {
    /// The number of the track that is played at `time`, and that track.
    pub fn at(&self, time: f64) -> (usize, &Track) {
        let stint = self.stints.partition_point(|it| it.from <= time).saturating_sub(1);
        let index = self.stints.get(stint).map_or(0, |stint| stint.vehicle as usize);
        (index, &self.tracks[index])
    }

    /// Its first and last times.
    pub fn span(&self) -> (f64, f64) {
        let span = |time| self.at(time).1.span().unwrap_or_default();
        let (start, end) = (span(f64::NEG_INFINITY).0, span(f64::INFINITY).1);
        (start.min(end), end)
    }

    /// Says why, unless it has `time`.
    pub fn check(&self, time: f64) -> Result<(), NotKept> {
        self.at(time).1.check(time)
    }
}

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

    /// Says why, unless it has `time`.
    pub fn check(&self, time: f64) -> Result<(), NotKept> {
        let (earlier, later) =
            self.frames.split_at(self.frames.partition_point(|it| it.time <= time));
        match (earlier.last(), later.first()) {
            (_, Some(next)) if next.time - time <= SLACK => Ok(()),
            (None, next) => Err(NotKept::Before { time, start: next.map_or(0.0, |it| it.time) }),
            (Some(last), Some(next)) if next.time - last.time <= LONGEST_PAUSE => Ok(()),
            (Some(last), _) => {
                let is_near =
                    time - last.time <= if last.is_standing() { STANDING_SLACK } else { SLACK };
                if is_near { Ok(()) } else { Err(NotKept::After { time, end: last.time }) }
            }
        }
    }

    /// The vehicle at `time`, or at the nearer end of its span.
    pub fn at(&self, time: f64) -> Option<Still> {
        let (frame, Motion { pose, .. }) = self.motion_at(time)?;
        let values = self.values_at(time);
        let visual =
            values.as_ref().and_then(|it| Some(it.rotation(it.start_of(Item::VISUAL)?, true)));
        Some(Still { pose, visual, values, frame })
    }

    /// The motion in one of its frames, turned as its visual is if it has one.
    pub fn as_seen(&self, frame: &Frame) -> Motion {
        let Motion { pose, velocity } = frame.motion;
        let rotation = self.at(frame.time).and_then(|it| it.visual).unwrap_or(pose.rotation);
        Motion { pose: Pose { rotation, ..pose }, velocity }
    }

    /// The pose at `time` of the attached body with this index, in a list of `count`.
    pub fn part_at(&self, time: f64, index: usize, count: usize) -> Option<Pose> {
        let item = Item::listed(&format!("{index}/{count}"), PART_WIDTH);
        let Still { pose: vehicle, values, .. } = self.at(time)?;
        let sample = values?;
        let in_world = |values: &Values| {
            let (is_loose, steps) = values.of(item)?.split_first()?;
            let position = PART_POSITION.vector(steps);
            let pose = Pose { position, rotation: Channel::rotation(&steps[3..]) };
            Some(if *is_loose != 0 { pose } else { pose.within(&vehicle) })
        };
        Some(in_world(&sample.earlier)?.lerp(&in_world(sample.latest())?, sample.share))
    }

    /// Whether it has jumped between the frames with these indices.
    pub fn jumps_between(&self, one: usize, two: usize) -> bool {
        let frames = self.frames.get(one.min(two)..=one.max(two)).unwrap_or_default();
        frames.windows(2).any(|pair| is_jump(&pair[0], &pair[1]))
    }

    /// The index of a reliable property's value at `time`, or else of its first.
    pub fn reliable_at(&self, name: PropertyName, time: f64) -> Option<usize> {
        let next = self.reliable.partition_point(|it| (it.1, it.0) <= (name, time));
        let is_of_it = |index: &usize| self.reliable.get(*index).is_some_and(|it| it.1 == name);
        [next.saturating_sub(1), next].into_iter().find(is_of_it)
    }

    /// The index of the last frame before `time`, or else of the first, and the motion then.
    pub(super) fn motion_at(&self, time: f64) -> Option<(usize, Motion)> {
        let index = self.frames.partition_point(|it| it.time <= time).saturating_sub(1);
        let earlier = self.frames.get(index)?;
        let Some(later) = self.frames.get(index + 1).filter(|later| !is_jump(earlier, later))
        else {
            return Some((index, earlier.motion));
        };
        // It has stood still in the ticks that have no frame.
        let share = share(time, earlier.time.max(later.start_of_move()), later.time);
        Some((index, earlier.motion.lerp(&later.motion, share)))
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
        Some(ValueSample { later, share, time: WorldTime(start), ..ValueSample::held(earlier) })
    }
}

impl Frame {
    /// The earliest time at which the body left the frame before.
    pub(super) fn start_of_move(&self) -> f64 {
        self.time - MOVE_STEPS * self.step
    }

    /// Whether the next frame may be a second or two away.
    pub(super) fn is_standing(&self) -> bool {
        self.motion.velocity.linear.length() < STANDING_SPEED
    }
}

fn share(time: f64, start: f64, end: f64) -> f64 {
    if end > start { ((time - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 }
}

fn is_jump(earlier: &Frame, later: &Frame) -> bool {
    let moved = later.motion.pose.position - earlier.motion.pose.position;
    let step = (later.time - earlier.time).min(MOVE_STEPS * later.step);
    [earlier, later].iter().all(|it| moved.distance(it.motion.velocity.linear * step) > UNEXPLAINED)
}
