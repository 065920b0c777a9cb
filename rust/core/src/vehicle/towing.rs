//! A trailer, or any part that is jointed to a replica.
//!
//! The joint and the part's own wheels move it much as they move the real one, so it is left to
//! local physics, and only the difference in its pose *relative to the vehicle* is taken out. That
//! is a swing about the hitch, which the joint does not resist.

use crate::model::{
    Channel, History, Interpolation, Motion, Pose, Steering, Twist, ValueSample, WorldTime,
};

/// The share of the error that is taken out each second. Low enough to be stable at any lag.
const RATE: f64 = 2.5;
/// Beyond this many metres and radians, the part is put in its place.
const LOST_DISTANCE: f64 = 4.0;
const LOST_ANGLE: f64 = 1.5;
/// Within this many it is left alone, and can sleep.
const CLOSE_DISTANCE: f64 = 0.02;
const CLOSE_ANGLE: f64 = 0.01;

/// How many numbers a part adds to its vehicle's values: a position and a quaternion.
pub const PART_WIDTH: usize = 7;
const POSITION: Channel = Channel::symmetric(1000.0, 0.005, Interpolation::None);
const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);

/// One attached part.
#[derive(Debug)]
pub(super) struct Part {
    /// Its pose relative to the vehicle, in the last tick and before.
    relative: Pose,
    history: History<Pose>,
}

impl Part {
    pub fn new(relative: Pose) -> Self {
        Self { relative, history: History::default() }
    }

    /// How far it is from its vehicle, in metres.
    pub fn distance(&self) -> f64 {
        self.relative.position.length()
    }

    /// Its relative pose as values.
    pub fn steps(&self) -> impl Iterator<Item = i32> {
        let position = self.relative.position.to_array().map(|it| POSITION.quantise(it));
        position
            .into_iter()
            .chain(self.relative.rotation.to_array().map(|it| ROTATION.quantise(it)))
    }

    /// The relative pose whose numbers begin at `start` in `sample`.
    pub fn pose_in(sample: &ValueSample, start: usize) -> Pose {
        let position = std::array::from_fn(|axis| sample.value(start + axis, &POSITION));
        Pose { position: position.into(), rotation: sample.rotation(start + 3, false) }
    }

    /// Notes where it is, with nothing to follow.
    pub fn observe(&mut self, part: &Pose, vehicle: &Pose) {
        let relative = part.relative_to(vehicle);
        if relative.position.is_finite() && relative.rotation.is_finite() {
            self.relative = relative;
        }
    }

    /// `sent` is the real part's pose relative to its vehicle at `sent_time`. `time` is the one
    /// that the vehicle shows.
    pub fn steer(
        &mut self,
        part: &Motion,
        vehicle: &Motion,
        (sent, sent_time): (Pose, f64),
        (time, step): (WorldTime, f64),
    ) -> Steering {
        self.observe(&part.pose, &vehicle.pose);
        self.history.push(time.0, self.relative);
        let then = self.history.at(sent_time, Pose::lerp).unwrap_or(self.relative);
        let error = then.within(&vehicle.pose).offset_from(&sent.within(&vehicle.pose));
        if !error.is_within(LOST_DISTANCE, LOST_ANGLE) {
            return Steering::Jump(self.jump(vehicle, Some(sent)));
        }
        if error.is_within(CLOSE_DISTANCE, CLOSE_ANGLE) {
            return Steering::Leave;
        }
        Steering::Shift(Motion { pose: part.pose.moved(error * (-RATE * step)), ..*part })
    }

    /// Where it goes when its vehicle has jumped: to `relative`, or else as it was.
    pub fn jump(&mut self, vehicle: &Motion, relative: Option<Pose>) -> Motion {
        *self = Self::new(relative.unwrap_or(self.relative));
        let pose = self.relative.within(&vehicle.pose);
        let swing = vehicle.velocity.angular.cross(pose.position - vehicle.pose.position);
        Motion {
            pose,
            velocity: Twist { linear: vehicle.velocity.linear + swing, ..vehicle.velocity },
        }
    }
}
