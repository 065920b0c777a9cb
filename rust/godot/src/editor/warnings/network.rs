//! Mistakes in how a scene's nodes will join the network.

use godot::prelude::*;
use vehicle_replica_core::model::USUAL_HOST;
use vehicle_replica_core::session::Session;

use super::project;
use super::scene::Scene;
use crate::mistakes;
use crate::nodes::VehicleNetwork;
use crate::nodes::VehicleReplica;

pub fn check_replica(replica: &Gd<VehicleReplica>, scene: &Scene, found: &mut Vec<String>) {
    if !scene.has_network() {
        found.push(mistakes::NO_NETWORK.into());
    }
    found.extend(check_id(replica, scene));
    found.extend(replica.bind().problems().into_iter().map(|(_, problem)| problem));
}

pub fn check(network: &Gd<Node>, scene: &Scene, found: &mut Vec<String>) {
    let own_file = scene.root.get_scene_file_path().to_string();
    let is_twin = |other: &Gd<Node>| other != network && scene.is_one_game(network, other);
    if scene.networks.iter().any(is_twin) {
        found.push(mistakes::SECOND_NETWORK.into());
    } else if scene.is_one_game(network, &scene.root)
        && let Some(name) = project::network_autoload(&own_file)
    {
        found.push(format!(
            "the autoload \"{name}\" is a VehicleNetwork already. Remove one of the two"
        ));
    }
    if let Ok(network) = network.clone().try_cast::<VehicleNetwork>() {
        found.extend(network.bind().problems());
    }
    // The Scene dock has no row for a replica inside an instantiated scene.
    let mut hidden: Vec<_> = scene
        .replicas
        .iter()
        .filter(|replica| !scene.shows(&(*replica).clone().upcast()))
        .filter_map(|replica| check_id(replica, scene))
        .map(|problem| {
            format!("a VehicleReplica in an instantiated scene has a problem: {problem}")
        })
        .collect();
    hidden.sort();
    hidden.dedup();
    found.extend(hidden);
}

/// Tries the id on a session that has only the vehicle's namesake, if there is one.
fn check_id(replica: &Gd<VehicleReplica>, scene: &Scene) -> Option<String> {
    let id = Some(replica.bind().vehicle_id.clone()).filter(|id| !id.is_empty())?;
    let node = replica.clone().upcast();
    let is_twin = |other: &Gd<VehicleReplica>| {
        other != replica
            && other.bind().vehicle_id == id
            && scene.is_one_game(&node, &other.clone().upcast())
    };
    let has_twin = scene.replicas.iter().any(is_twin)
        && !super::scripts::contain(scene.lineage(&node), "vehicle_id =");
    let (mut session, id) = (Session::default(), id.to_string());
    let error =
        (0..=usize::from(has_twin)).find_map(|_| session.add_vehicle(&id, USUAL_HOST).err())?;
    Some(mistakes::cannot_join(&id, error))
}
