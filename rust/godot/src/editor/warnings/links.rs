//! Mistakes in what a replica tows, rides in and is shown by.

use godot::prelude::*;
use vehicle_replica_core::vehicle::MAX_PARTS;

use crate::bridge::Visual;
use crate::mistakes;
use crate::nodes::VehicleReplica;

pub fn check(replica: &Gd<VehicleReplica>, body: Option<&Gd<Node3D>>, found: &mut Vec<String>) {
    let carrier = replica.bind().get_carrier();
    if carrier.is_some_and(|carrier| carrier.bind().get_carrier().is_some()) {
        found.push(mistakes::BAD_CARRIER.into());
    }
    let visual = replica.bind().get_visual();
    if visual.zip(body).is_some_and(|(visual, body)| !Visual::suits(&visual, body)) {
        found.push(mistakes::VISUAL_IS_BODY.into());
    }
    let listed = replica.bind().attached_bodies.clone().upcast_any_array();
    let mut parts = Vec::new();
    for (index, item) in listed.iter_shared().enumerate() {
        let problem = match item.try_to::<Gd<Node3D>>().ok().filter(|part| part.is_inside_tree()) {
            None => "is empty. Give it a RigidBody3D, or remove it",
            Some(part) if Some(&part) == body => "is the vehicle's own body. Remove it",
            Some(part) if parts.contains(&part) => "is listed twice. Remove it",
            Some(part) => {
                parts.push(part);
                continue;
            }
        };
        found.push(format!("attached_bodies[{index}] {problem}"));
    }
    if parts.len() > MAX_PARTS {
        found.push(mistakes::too_many_parts());
    }
}
