//! From a vehicle's snapshots, and the controls in them, to its path.

mod buffer;
mod cadence;
mod deck;
mod forecast;
mod impulses;
mod learnt;
mod offset;
mod path;

pub(super) use forecast::Forecast;
pub(super) use impulses::Impulses;
pub(super) use learnt::Learnt;
pub use offset::{OffsetInputs, TimeOffset};
pub(super) use path::{Path, Reception};

use crate::model::{Arc, Motion, Pose, WorldTime};

/// Says where a vehicle is at a time that its snapshots may not have reached.
pub(super) trait Predictor {
    fn motion_at(&self, time: WorldTime) -> Motion;

    fn pose_at(&self, time: WorldTime) -> Pose {
        self.motion_at(time).pose
    }

    /// With the mean velocity of the `step` that ends at `time`, as an engine reports a body.
    fn stepped_to(&self, time: WorldTime, step: f64) -> Motion {
        let pose = self.pose_at(time);
        Motion { pose, velocity: pose.offset_from(&self.pose_at(time - step)) / step }
    }
}

impl Predictor for Arc {
    fn motion_at(&self, time: WorldTime) -> Motion {
        self.after(time - self.start())
    }
}
