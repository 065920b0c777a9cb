//! The nodes that games use. They hold the settings, and leave the work to the bridge.

mod gate;
mod ghost;
mod network;
mod replica;
mod validator;

use godot::classes::{MultiplayerApi, SceneMultiplayer};
use godot::prelude::*;

pub use network::VehicleNetwork;
pub use replica::VehicleReplica;

/// The path of `node` under the root of `api`, which is the same on every peer.
fn shared_path(node: &Gd<Node>, api: &Gd<MultiplayerApi>) -> String {
    let root = api.clone().try_cast::<SceneMultiplayer>().ok();
    let root = root.and_then(|api| node.get_node_or_null(&api.get_root_path()));
    root.map_or_else(|| node.get_path(), |root| root.get_path_to(node)).to_string()
}
