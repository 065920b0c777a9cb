//! Between this peer's world, which the game may shift, and the one that all peers share.
//!
//! The core knows only the second. It is the world as it was before any shift.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::Pose;

use super::convert;

/// The sum of this peer's shifts. All clones follow it.
#[derive(Clone, Default)]
pub struct Origin(Rc<Cell<DVec3>>);

impl Origin {
    pub fn shift(&self, by: Vector3) {
        self.0.set(self.sum() + convert::to_core(by));
    }

    pub fn sum(&self) -> DVec3 {
        self.0.get()
    }

    pub fn to_core(&self, point: Vector3) -> DVec3 {
        convert::to_core(point) - self.sum()
    }

    pub fn to_godot(&self, point: DVec3) -> Vector3 {
        convert::to_godot(point + self.sum())
    }

    /// As [`convert::pose`], for a global transform.
    pub fn pose(&self, transform: &Transform3D, centre: DVec3) -> Pose {
        let pose = convert::pose(transform, centre);
        Pose { position: pose.position - self.sum(), ..pose }
    }

    /// The inverse.
    pub fn transform(&self, pose: &Pose, centre: DVec3) -> Transform3D {
        convert::transform(&Pose { position: pose.position + self.sum(), ..*pose }, centre)
    }
}
