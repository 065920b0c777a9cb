//! Cutting a stretch of time out of a recording.

use super::entry::later;
use super::playback::MOVE_STEPS;
use super::{FileProblem, Frame, NotKept, Recording, Track};

/// Why a cropped recording is not all that was asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CropError {
    /// The times are no stretch of time.
    #[error("from is {0} and to is {1}. Give two world times, the earlier one first")]
    Times(f64, f64),
    /// The recording has no vehicles.
    #[error("the recording is empty. Ask its get_problem(), or set recording_seconds above 0")]
    Empty,
    /// It has none with this key.
    #[error("the recording has no vehicle \"{0:.100}\". Name one of get_vehicles()")]
    NoSuchVehicle(String),
    /// It lacks one of the two times.
    #[error(transparent)]
    NotKept(#[from] NotKept),
    /// The result would not open.
    #[error(transparent)]
    File(#[from] FileProblem),
}

impl Recording {
    /// As much as it has between two times, of the vehicle with this key or if that is empty of all.
    /// An infinite time stands for that end of the recording.
    pub fn crop(&self, from: f64, to: f64, key: &str) -> (Self, Option<CropError>) {
        if from > to || from.is_nan() || to.is_nan() {
            return (Self::default(), Some(CropError::Times(from, to)));
        } else if self.index.vehicles.is_empty() {
            return (Self::default(), Some(CropError::Empty));
        }
        let (vehicles, stints) = if key.is_empty() {
            let stints = &self.index.stints;
            let count_until = |time| stints.partition_point(|stint| stint.from <= time);
            let first = count_until(from).saturating_sub(1);
            (
                &self.index.vehicles[..],
                &stints[first..count_until(to).max(first + 1).min(stints.len())],
            )
        } else if let Some(vehicle) = self.find(key) {
            (std::slice::from_ref(vehicle), &[][..])
        } else {
            return (Self::default(), Some(CropError::NoSuchVehicle(key.to_owned())));
        };
        // An end counts as kept if any vehicle has it.
        let mut ends = [(from, f64::NEG_INFINITY), (to, f64::INFINITY)]
            .map(|(time, unbounded)| (time, (time == unbounded).then_some(Ok(()))));
        let cropped = self.pack(vehicles, stints, |track| {
            for (time, verdict) in &mut ends {
                let own = track.check(*time);
                if verdict.is_none() || own.is_ok() {
                    *verdict = Some(own);
                }
            }
            track.crop(later(from, 0.0), later(to, 0.0))
        });
        match cropped {
            Ok(cropped) => (cropped, ends.iter().find_map(|end| end.1?.err()).map(Into::into)),
            Err(problem) => (Self::default(), Some(problem.into())),
        }
    }
}

impl Track {
    /// It gets a frame at exactly each end that it reaches beyond, so a lap begins and ends on the line.
    fn crop(mut self, from: f64, to: f64) -> Self {
        let [first, last] = [from, to].map(|time| self.frame_between(time));
        let dropped = self.frames.partition_point(|frame| frame.time < from);
        self.frames.retain(|frame| (from..=to).contains(&frame.time));
        self.frames.splice(..0, first);
        self.frames.extend(last.filter(|_| from < to));

        self.snapshots.retain(|it| (from..=to).contains(&it.arrival));
        for received in &mut self.snapshots {
            received.after_frames =
                received.after_frames.saturating_sub(dropped) + usize::from(first.is_some());
        }
        self.incidents.retain(|(time, _)| (from..=to).contains(time));

        // Values need their neighbours beyond both ends, to pass from one to the next as before.
        self.values.truncate(self.values.partition_point(|it| it.0 < to) + 1);
        self.values.drain(..self.values.partition_point(|it| it.0 <= from).saturating_sub(1));
        let is_needed: Vec<_> = (self.reliable.iter().enumerate())
            .map(|(index, (time, name, _))| {
                (from..=to).contains(time) || self.reliable_at(*name, from) == Some(index)
            })
            .collect();
        let mut is_needed = is_needed.into_iter();
        self.reliable.retain(|_| is_needed.next() == Some(true));
        self
    }

    /// A frame for a `time` that it has, and that is after one of its frames.
    fn frame_between(&self, time: f64) -> Option<Frame> {
        let (index, motion) = self.motion_at(time)?;
        let earlier = self.frames[index];
        let is_between = earlier.time < time && self.check(time).is_ok();
        let next = self.frames.get(index + 1);
        // After a standstill, it must begin to move no sooner than it did.
        let step = match next.map(Frame::start_of_move) {
            Some(start) if start > earlier.time => (time - start).max(0.0) / MOVE_STEPS,
            _ => earlier.step,
        };
        let is_known = next.is_some() || earlier.is_standing();
        (is_between && is_known).then_some(Frame { time, step, motion, ..earlier })
    }
}
