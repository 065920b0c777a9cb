//! Mistakes in a replica's body.

use godot::classes::{CollisionObject3D, MultiplayerSynchronizer, RigidBody3D};
use godot::prelude::*;

use super::scene::{self, Scene};
use super::scripts;
use crate::mistakes;
use crate::nodes::VehicleReplica;

/// The properties that a replica sets on its body.
const MOTION: [&str; 13] = [
    "transform",
    "position",
    "rotation",
    "rotation_degrees",
    "quaternion",
    "basis",
    "global_transform",
    "global_position",
    "global_rotation",
    "global_rotation_degrees",
    "global_basis",
    "linear_velocity",
    "angular_velocity",
];

/// Returns the body, if there is one.
pub fn check(
    replica: &Gd<VehicleReplica>,
    scene: &Scene,
    found: &mut Vec<String>,
) -> Option<Gd<Node3D>> {
    let node = replica.clone().upcast::<Node>();
    // A scene of its own gets its body where it is instantiated.
    if node == scene.root && replica.bind().get_body().is_none() {
        return None;
    }
    let is_named_in_code = || {
        scripts::contain(scene.lineage(&node), ".body =")
            || scripts::contain([node.clone()], "body =")
    };
    let body = match VehicleReplica::find_body(replica) {
        Ok(body) if body.is_inside_tree() => body,
        _ if is_named_in_code() => return None,
        other => {
            found.push(other.err().unwrap_or(mistakes::NO_BODY).into());
            return None;
        }
    };
    if scene.replicas_of(&body) > 1 {
        found.push(mistakes::SHARED_BODY.into());
    }
    found.extend(scene.synchronizers.iter().filter_map(|rival| check_synchronizer(rival, &body)));
    match body.clone().try_cast::<RigidBody3D>() {
        Ok(rigid) => {
            found.extend(check_shapes(&rigid.clone().upcast(), scene));
            found.extend(check_scale(&rigid));
            found.extend(check_integration(replica, &rigid, scene));
        }
        Err(_) if is_named_in_code() => {}
        Err(character) if character.is_class("CharacterBody3D") => {
            found.extend(check_shapes(&character.cast(), scene));
        }
        Err(other) => found.extend(check_depth(replica, &other, scene)),
    }
    Some(body)
}

/// Whether `property`, which may go on to a component, is part of this body's motion.
pub fn is_motion(body: &Gd<Node3D>, property: &str) -> bool {
    let name = property.split(':').next().unwrap_or_default();
    MOTION.contains(&name) || (name == "velocity" && body.is_class("CharacterBody3D"))
}

fn check_synchronizer(rival: &Gd<MultiplayerSynchronizer>, body: &Gd<Node3D>) -> Option<String> {
    use godot::classes::scene_replication_config::ReplicationMode;
    let root = rival.get_node_or_null(&rival.get_root_path())?;
    let mut config = rival.get_replication_config()?;
    let mut shared = Vec::new();
    for path in config.get_properties().iter_shared() {
        let text = path.to_string();
        let Some((node, property)) = text.split_once(':') else { continue };
        let owner = root.get_node_or_null(if node.is_empty() { "." } else { node });
        // A value that is sent only at spawn does no harm.
        if is_motion(body, property)
            && owner == Some(body.clone().upcast())
            && config.property_get_replication_mode(&path) != ReplicationMode::NEVER
        {
            shared.push(property.to_owned());
        }
    }
    (!shared.is_empty()).then(|| {
        format!(
            "\"{}\" also syncs the body's {}, and the two would fight. Take that out of the MultiplayerSynchronizer",
            rival.get_name(),
            shared.join(", ")
        )
    })
}

fn check_shapes(body: &Gd<CollisionObject3D>, scene: &Scene) -> Option<String> {
    let is_solid = |owner: &i32| {
        !body.is_shape_owner_disabled(*owner as u32)
            && body.shape_owner_get_shape_count(*owner as u32) > 0
    };
    let node = body.clone().upcast();
    let has_none = !body.clone().get_shape_owners().as_slice().iter().any(is_solid)
        && !["add_child(", ".shape =", ".disabled ="]
            .iter()
            .any(|code| scripts::may_contain(scene.lineage(&node), code));
    has_none.then(|| {
        "its body has no collision shape, so it cannot crash and its size is unknown. Give it a CollisionShape3D with a shape".into()
    })
}

fn check_scale(body: &Gd<RigidBody3D>) -> Option<String> {
    let scale = body.get_global_basis().get_scale();
    ((scale - Vector3::ONE).length() > 0.01).then(|| {
        "its body is scaled, by itself or by a parent, and scale is not replicated. Set the scale to 1, and resize the shapes and meshes".into()
    })
}

fn check_integration(
    replica: &Gd<VehicleReplica>,
    body: &Gd<RigidBody3D>,
    scene: &Scene,
) -> Option<String> {
    let body = body.clone().upcast::<Node>();
    let nearby = || scene::find::<Node>(&body, "Node").into_iter().chain(scene.lineage(&body));
    let has_step = || {
        scripts::may_contain([body.clone()], "func _integrate_forces")
            || scripts::may_contain(nearby(), "body_set_force_integration_callback")
    };
    let calls =
        || ["integrate(", "\"integrate\""].iter().any(|call| scripts::may_contain(nearby(), call));
    let is_manual = replica.bind().integration == VehicleReplica::MANUAL;
    (is_manual && !(has_step() && calls())).then(|| mistakes::NOT_INTEGRATED.into())
}

/// A replica under a car's mesh or shape would move only that, and one beside a kart nothing at all.
fn check_depth(replica: &Gd<VehicleReplica>, body: &Gd<Node3D>, scene: &Scene) -> Option<String> {
    let is_meant = replica.bind().get_body().is_some() || replica.bind().get_carrier().is_some();
    if is_meant || body.is_class("PhysicsBody3D") {
        return None;
    }
    let is_vehicle =
        |node: &Gd<Node>| node.is_class("RigidBody3D") || node.is_class("CharacterBody3D");
    let above = scene.lineage(&body.clone().upcast()).find(is_vehicle).map(|it| (it, "above"));
    let below = || body.get_children().iter_shared().find(is_vehicle).map(|it| (it, "under"));
    let (meant, place) = above.or_else(below)?;
    (scene.replicas_of(&meant.clone().cast()) == 0).then(|| {
        format!(
            "it would move \"{}\" alone, not the body \"{}\" {place} that. Make it a direct child of the body, or set its body property",
            body.get_name(),
            meant.get_name()
        )
    })
}
