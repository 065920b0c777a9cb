//! What is under and around a body.

use std::cell::OnceCell;

use godot::prelude::*;
use vehicle_replica_core::glam::{DQuat, DVec3};
use vehicle_replica_core::model::{Barrier, Hull, Pose};

use super::Body;
use super::shape::{self, Probe};
use crate::bridge::convert;

/// How far beyond its shapes a body's wheels or legs may reach, in metres.
const SUPPORT_REACH: f64 = 1.0;
/// A body that slides still belongs to its deck when it has jumped this many metres high.
const JUMP_REACH: f64 = 4.0;
/// With nothing within this many metres below it, a body is over a void.
const VOID_DEPTH: f64 = 10_000.0;

/// The shapes that it looks with. With physics on its own thread, a new one can be used only from the next
/// tick on.
#[derive(Default)]
pub(super) struct Probes {
    around: OnceCell<Probe>,
    shaft: OnceCell<Probe>,
}

impl Body {
    /// Whether it has no weight, or something that `is_ground` is near enough to carry it.
    pub fn has_ground(&self, hull: &Hull, is_ground: impl FnMut(&Gd<Node>) -> bool) -> bool {
        let weightless = self.rigid_node().is_some_and(|it| it.get_gravity_scale() <= 0.0);
        let Some(sphere) = self.probes.around.get() else {
            self.probes.around.get_or_init(|| Probe::sphere(hull.radius() + SUPPORT_REACH));
            return true;
        };
        let place = Transform3D::new(Basis::IDENTITY, self.origin.to_godot(self.pose().position));
        self.collider
            .as_ref()
            .is_none_or(|body| weightless || shape::is_near(body, place, sphere, is_ground))
    }

    /// Whether nothing that `is_ground` is anywhere below `position`, for a body that falls by `gravity`.
    pub fn is_over_void(
        &self,
        hull: &Hull,
        position: DVec3,
        gravity: DVec3,
        is_ground: impl Fn(&Gd<Node>) -> bool,
    ) -> bool {
        let (Some(body), Some(down)) = (&self.collider, gravity.try_normalize()) else {
            return false;
        };
        let ends = [position, position + down * VOID_DEPTH].map(|it| self.origin.to_godot(it));
        let hit = shape::first_hit(body, ends).and_then(|it| it.try_cast().ok());
        if !position.is_finite() || hit.is_some_and(|it| is_ground(&it)) {
            return false;
        }
        // A ray may pass between two rails.
        let Some(shaft) = self.probes.shaft.get() else {
            let half_size = DVec3::new(hull.radius(), VOID_DEPTH / 2.0, hull.radius());
            self.probes.shaft.get_or_init(|| Probe::cuboid(convert::to_godot(half_size)));
            return true;
        };
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Y, down);
        let middle = Pose { position: position + down * (VOID_DEPTH / 2.0), rotation };
        !shape::is_near(body, self.origin.transform(&middle, DVec3::ZERO), shaft, is_ground)
    }

    /// The first body below it, as far as wheels or legs reach in that `direction`.
    pub fn look_below(&self, hull: &Hull, direction: DVec3) -> Option<Gd<Object>> {
        let pose = self.pose();
        let (from, own) = (pose.shifted(hull.centre).position, pose.rotation.inverse() * direction);
        let reach = if self.slides() { JUMP_REACH } else { SUPPORT_REACH };
        let length = own.abs().dot(hull.half_size) + reach;
        let ends = [from, from + direction * length].map(|it| self.origin.to_godot(it));
        shape::first_hit(self.collider.as_ref()?, ends)
    }

    /// The first scenery that it would meet on a line.
    pub fn look_along(&self, line: [DVec3; 2]) -> Option<Barrier> {
        let ends = line.map(|it| self.origin.to_godot(it));
        let [position, normal] = shape::first_scenery(self.collider.as_ref()?, ends)?;
        Some(Barrier { position: self.origin.to_core(position), normal: convert::to_core(normal) })
    }
}
