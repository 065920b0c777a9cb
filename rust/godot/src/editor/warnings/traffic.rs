//! Mistakes in traffic and its lanes.

use godot::prelude::*;

use super::scene::Scene;
use super::scripts;
use crate::traffic::TrafficLane;

pub fn check(node: &Gd<Node>, scene: &Scene, found: &mut Vec<String>) {
    let may_come = |text: &str| scripts::may_contain(scene.lineage(node), text);
    if let Ok(lane) = node.clone().try_cast::<TrafficLane>() {
        found.extend(TrafficLane::read(&lane, &mut Vec::new(), &Default::default()).1);
        // A scene that is only lanes may be instantiated under one.
        let is_part =
            scene.root == *node || !scene.traffic.iter().any(|it| it.is_class("VehicleTraffic"));
        if TrafficLane::traffic(node).is_none() && !is_part {
            found.push(
                "it is not under the VehicleTraffic, so it has no cars. Move it there".into(),
            );
        }
    } else if node.find_children_ex("*").type_("TrafficLane").owned(false).done().is_empty()
        && !may_come("add_child(")
    {
        found.push("it has no lanes. Add a TrafficLane under it".into());
    }
}
