//! A box around a vehicle, and when two such boxes meet.

use glam::{DMat3, DQuat, DVec3};

use super::Pose;

/// A box in the body's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// Its middle, from the centre of mass.
    pub centre: DVec3,
    /// Half its size.
    pub half_size: DVec3,
    /// Whether the body is the sphere within the box.
    pub is_round: bool,
}

/// About a person, for a body with no collision shape.
impl Default for Hull {
    fn default() -> Self {
        Self::cuboid(DVec3::ZERO, DVec3::new(0.4, 0.9, 0.4))
    }
}

impl Hull {
    /// For a body that is not a sphere.
    pub const fn cuboid(centre: DVec3, half_size: DVec3) -> Self {
        Self { centre, half_size, is_round: false }
    }

    /// The radius about the centre of mass that holds all of it.
    pub fn radius(&self) -> f64 {
        self.centre.length() + self.half_size.length()
    }

    /// How fast the middle of its furthest face moves when the body is at `pose` and turns at `spin`.
    pub fn rim_speed(&self, pose: &Pose, spin: DVec3) -> f64 {
        let (spin, arms) = (pose.rotation.inverse() * spin, self.half_size + self.centre.abs());
        let across = (DVec3::splat(spin.length_squared()) - spin * spin).max(DVec3::ZERO);
        (across * arms * arms).max_element().sqrt()
    }

    /// The inertia of each kilogram of a solid box about `axis`, when the body is at `pose`.
    pub fn inertia_about(&self, pose: &Pose, axis: DVec3) -> f64 {
        let along = self.half_size * (pose.rotation.inverse() * axis);
        (self.half_size.length_squared() - along.length_squared()) / 3.0
    }

    /// The point of it that is nearest to `point`, when the body is at `pose`.
    pub fn nearest(&self, pose: &Pose, point: DVec3) -> DVec3 {
        let local = pose.rotation.inverse() * (point - pose.position) - self.centre;
        pose.position
            + pose.rotation * (self.centre + local.max(-self.half_size).min(self.half_size))
    }

    /// Whether this hull at `pose` overlaps `other` at `other_pose`.
    pub fn overlaps(&self, pose: &Pose, other: &Hull, other_pose: &Pose) -> bool {
        self.meets(pose, other, other_pose, DVec3::ZERO, 0.0).is_some()
    }

    /// The shortest way out of `other`: its direction, and its length, which is negative by as much
    /// as the two are apart. Only the six face normals are tried.
    pub fn way_out(&self, pose: &Pose, other: &Hull, other_pose: &Pose) -> (DVec3, f64) {
        let mut shortest = (DVec3::ZERO, f64::INFINITY);
        for Side { axis, distance, reach } in &self.sides(pose, other, other_pose) {
            if reach - distance.abs() < shortest.1 {
                shortest = (axis * -distance.signum(), reach - distance.abs());
            }
        }
        shortest
    }

    /// In how many seconds `other`, moving at `velocity` relative to this hull, comes within
    /// `margin` of it. Only the six face normals are tried, so a near miss of two edges may count.
    pub fn meets(
        &self,
        pose: &Pose,
        other: &Hull,
        other_pose: &Pose,
        velocity: DVec3,
        margin: f64,
    ) -> Option<f64> {
        let (mut first, mut last) = (0.0_f64, f64::INFINITY);
        for Side { axis, distance, reach } in self.sides(pose, other, other_pose) {
            let (reach, speed) = (reach + margin, velocity.dot(axis));
            if speed.abs() > 1e-9 {
                let (one, two) = ((-reach - distance) / speed, (reach - distance) / speed);
                (first, last) = (first.max(one.min(two)), last.min(one.max(two)));
            } else if distance.abs() > reach {
                return None;
            }
        }
        (first <= last).then_some(first)
    }

    #[inline]
    fn sides(&self, pose: &Pose, other: &Hull, other_pose: &Pose) -> [Side; 6] {
        let (own, theirs) =
            (DMat3::from_quat(pose.rotation), DMat3::from_quat(other_pose.rotation));
        let apart = other_pose.position + theirs * other.centre - pose.position - own * self.centre;
        // A sphere's box may be turned any way, and fits best when it faces the other.
        let (own, theirs) = match (self.is_round, other.is_round) {
            (false, false) => (own, theirs),
            (false, true) => (own, own),
            (true, false) => (theirs, theirs),
            (true, true) => {
                let turn = DQuat::from_rotation_arc(DVec3::X, apart.normalize_or(DVec3::X));
                (DMat3::from_quat(turn), DMat3::from_quat(turn))
            }
        };
        let alignment = (own.transpose() * theirs).abs();
        let own_reach = self.half_size + alignment * other.half_size;
        let their_reach = other.half_size + alignment.transpose() * self.half_size;
        let side = |axis: DVec3, reach| Side { axis, distance: apart.dot(axis), reach };
        [
            side(own.x_axis, own_reach.x),
            side(theirs.x_axis, their_reach.x),
            side(own.y_axis, own_reach.y),
            side(theirs.y_axis, their_reach.y),
            side(own.z_axis, own_reach.z),
            side(theirs.z_axis, their_reach.z),
        ]
    }
}

/// Two hulls as seen along the normal of a face.
struct Side {
    axis: DVec3,
    /// From the middle of the first to that of the second.
    distance: f64,
    /// The distance at which they touch.
    reach: f64,
}
