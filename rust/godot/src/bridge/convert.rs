//! Between Godot's maths types and the core's.

use godot::prelude::*;
use vehicle_replica_core::glam::{DMat3, DQuat, DVec3};
use vehicle_replica_core::model::Pose;

pub fn to_core(vector: Vector3) -> DVec3 {
    DVec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

pub fn to_godot(vector: DVec3) -> Vector3 {
    Vector3::new(vector.x as real, vector.y as real, vector.z as real)
}

pub fn matrix(basis: &Basis) -> DMat3 {
    DMat3::from_cols(to_core(basis.col_a()), to_core(basis.col_b()), to_core(basis.col_c()))
}

/// The pose of the point `centre`, which is in the body's own axes. Scale is left out. A transform
/// with no rotation to speak of gives NaN, which the core refuses.
pub fn pose(transform: &Transform3D, centre: DVec3) -> Pose {
    let axes = matrix(&transform.basis);
    let unit = |axis: DVec3| axis / axis.length();
    let rotation =
        DQuat::from_rotation_axes(unit(axes.x_axis), unit(axes.y_axis), unit(axes.z_axis));
    let rotation = rotation / rotation.length();
    Pose { position: to_core(transform.origin) + rotation * centre, rotation }
}

/// The inverse of [`pose`].
pub fn transform(pose: &Pose, centre: DVec3) -> Transform3D {
    let axes = DMat3::from_quat(pose.rotation);
    Transform3D::new(
        Basis::from_cols(to_godot(axes.x_axis), to_godot(axes.y_axis), to_godot(axes.z_axis)),
        to_godot(pose.position - pose.rotation * centre),
    )
}
