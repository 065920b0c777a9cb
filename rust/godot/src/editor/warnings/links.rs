//! Mistakes in what a replica tows and rides in.

use godot::prelude::*;

use super::scene::Scene;
use crate::mistakes;
use crate::nodes::VehicleReplica;

pub fn check(
    replica: &Gd<VehicleReplica>,
    body: Option<&Gd<Node3D>>,
    scene: &Scene,
    found: &mut Vec<String>,
) {
    let carrier = replica.bind().get_carrier();
    if carrier.is_some_and(|carrier| carrier.bind().get_carrier().is_some()) {
        found.push(mistakes::BAD_CARRIER.into());
    }
    let listed = replica.bind().attached_bodies.clone().upcast_any_array();
    let mut parts = Vec::new();
    for (index, item) in listed.iter_shared().enumerate() {
        let problem = match item.try_to::<Gd<Node3D>>().ok().filter(|part| part.is_inside_tree()) {
            None => "is empty. Give it a RigidBody3D, or remove it",
            Some(part) if Some(&part) == body => "is the vehicle's own body. Remove it",
            Some(part) if parts.contains(&part) => "is listed twice. Remove it",
            Some(part) if scene.replicas_of(&part) > 0 => {
                "has a VehicleReplica of its own, and the two would fight. Remove that, or this entry"
            }
            Some(part) => {
                parts.push(part);
                continue;
            }
        };
        found.push(format!("attached_bodies[{index}] {problem}"));
    }
    if parts.len() > mistakes::MAX_PARTS {
        found.push(mistakes::too_many_parts());
    }
}
