//! The Vehicle Replica GDExtension.

use godot::prelude::*;

struct VehicleReplicaExtension;

#[gdextension]
unsafe impl ExtensionLibrary for VehicleReplicaExtension {}
