//! `ReplicaState`.

use godot::prelude::*;

/// A vehicle at one time, from [method VehicleReplica.get_state_at].
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct ReplicaState {
    /// The body's global transform.
    #[var]
    pub transform: Transform3D,
    /// That of its centre of mass.
    #[var]
    pub linear_velocity: Vector3,
    /// In radians a second.
    #[var]
    pub angular_velocity: Vector3,
    /// Whether the vehicle's authority has told of that time. If not, the state is a prediction.
    #[var]
    pub confirmed: bool,
}
