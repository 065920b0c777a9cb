//! Frames, snapshots and values as rows of whole numbers, for [`super::packing`].
//!
//! The numbers are those of the entries, in the same order. This is the file format: a change needs a
//! new kind of block.

use super::entry::{Piece, StoredFollowing, StoredMotion, StoredPhysics, StoredSnapshot};
use super::file::MAX_TIME;
use super::{Frame, Received};
use crate::model::MAX_VALUES;

/// The kinds of table.
pub(super) const FRAMES: u8 = 0;
pub(super) const SNAPSHOTS: u8 = 1;
pub(super) const VALUES: u8 = 2;

/// The row ends early for an authority, and for a replica with no physics or no contact.
pub(super) fn of_frame(frame: &Frame) -> Vec<i64> {
    let mut row = Row::at(frame.time);
    row.add([(frame.step * 1e6).round() as u32]);
    row.add_motion(&StoredMotion::new(&frame.motion));
    if let Some(following) = frame.following.as_ref().map(StoredFollowing::new) {
        let StoredFollowing { offset, error, weight, likelihood, placed, physics } = following;
        row.add([offset.into(), error, weight.into(), likelihood.into(), placed.into()]);
        if let Some(StoredPhysics { steered, gravity, flags, normal }) = physics {
            row.add(steered.into_iter().flatten().chain([gravity, flags.into()]));
            row.add(normal.into_iter().flatten());
        }
    }
    row.0
}

pub(super) fn of_snapshot(received: &Received) -> Vec<i64> {
    let stored = StoredSnapshot::new(&received.snapshot, received.arrival);
    let mut row = Row::at(received.arrival);
    row.add([received.after_frames as i32, stored.age]);
    row.add_motion(&stored.motion);
    row.add(stored.acceleration.into_iter().chain([stored.yaw_acceleration]));
    row.add([stored.activity, stored.impacts, stored.teleports]);
    row.0
}

pub(super) fn of_values(time: f64, steps: &[i32]) -> Vec<i64> {
    let mut row = Row::at(time);
    row.add(steps.iter().copied());
    row.0
}

/// What a row of `table` holds. None if it is too short or out of range.
pub(super) fn restore(table: u8, row: &[i64]) -> Option<Piece> {
    let (time, rest) = row.split_first()?;
    let (time, mut rest) = (*time as f64 / 1e6, Numbers(rest));
    if time.abs() >= MAX_TIME {
        return None;
    }
    match table {
        FRAMES => {
            let (step, motion) = (f64::from(rest.one::<u32>()?) / 1e6, rest.motion()?.restore()?);
            let following = rest.optional(Numbers::following)?.map(|it| it.restore());
            Some(Piece::Frame(Frame { time, step, motion, following }))
        }
        SNAPSHOTS => {
            let after_frames = Some(rest.one()?);
            let stored = StoredSnapshot {
                age: rest.one()?,
                motion: rest.motion()?,
                acceleration: rest.several()?,
                yaw_acceleration: rest.one()?,
                activity: rest.one()?,
                impacts: rest.one()?,
                teleports: rest.one()?,
            };
            Some(Piece::Snapshot { arrival: time, after_frames, snapshot: stored.restore(time)? })
        }
        VALUES if (1..=MAX_VALUES).contains(&rest.0.len()) => {
            let steps = rest.0.iter().map(|number| i32::try_from(*number).ok());
            Some(Piece::Values(time, steps.collect::<Option<_>>()?))
        }
        _ => None,
    }
}

struct Row(Vec<i64>);

impl Row {
    /// Every row begins with its time in microseconds.
    fn at(time: f64) -> Self {
        Self(vec![(time * 1e6).round() as i64])
    }

    fn add<T: Into<i64>>(&mut self, numbers: impl IntoIterator<Item = T>) {
        self.0.extend(numbers.into_iter().map(Into::into));
    }

    fn add_motion(&mut self, motion: &StoredMotion) {
        self.add(motion.position);
        self.add(motion.rotation);
        self.add(motion.velocity.into_iter().flatten());
    }
}

/// What is left of a row.
struct Numbers<'a>(&'a [i64]);

impl Numbers<'_> {
    fn one<T: TryFrom<i64>>(&mut self) -> Option<T> {
        T::try_from(*self.0.split_off_first()?).ok()
    }

    fn several<T: TryFrom<i64> + Copy + Default, const N: usize>(&mut self) -> Option<[T; N]> {
        let mut all = [T::default(); N];
        for number in &mut all {
            *number = self.one()?;
        }
        Some(all)
    }

    /// A part that is absent if the row has ended.
    fn optional<T>(&mut self, read: fn(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.0.is_empty() { Some(None) } else { read(self).map(Some) }
    }

    fn motion(&mut self) -> Option<StoredMotion> {
        Some(StoredMotion {
            position: self.several()?,
            rotation: self.several()?,
            velocity: [self.several()?, self.several()?],
        })
    }

    fn following(&mut self) -> Option<StoredFollowing> {
        Some(StoredFollowing {
            offset: self.one()?,
            error: self.one()?,
            weight: self.one()?,
            likelihood: self.one()?,
            placed: self.one::<u8>()? != 0,
            physics: self.optional(Self::physics)?,
        })
    }

    fn physics(&mut self) -> Option<StoredPhysics> {
        Some(StoredPhysics {
            steered: [self.several()?, self.several()?],
            gravity: self.one()?,
            flags: self.one()?,
            normal: self.optional(Self::several)?,
        })
    }
}
