//! The ray and shape casts of a vehicle that has jumped.

use godot::classes::{Engine, ProjectSettings, RayCast3D, ShapeCast3D};
use godot::prelude::*;

/// Brings those under `node` up to date. The engine does so only after their parents' scripts have run, to
/// which a wheel's last hit would look like a spring that is as long as the jump.
pub fn update_casts(node: &Gd<Node3D>) {
    if !(node.is_instance_valid() && node.is_inside_tree() && is_space_open()) {
        return;
    }
    let find = |class| node.find_children_ex("*").type_(class).owned(false).done();
    for mut ray in find("RayCast3D").iter_shared().map(Gd::cast::<RayCast3D>) {
        if ray.is_enabled() {
            ray.force_raycast_update();
        }
    }
    for mut cast in find("ShapeCast3D").iter_shared().map(Gd::cast::<ShapeCast3D>) {
        if cast.is_enabled() && cast.get_shape().is_some() {
            cast.force_shapecast_update();
        }
    }
}

/// Physics on a thread of its own answers only during a tick.
fn is_space_open() -> bool {
    let settings = ProjectSettings::singleton();
    Engine::singleton().is_in_physics_frame()
        || !settings.get_setting_with_override("physics/3d/run_on_separate_thread").booleanize()
}
