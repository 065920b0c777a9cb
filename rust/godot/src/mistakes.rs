//! What is said of a mistake, both as an error in the game and as a warning in the editor.

use vehicle_replica_core::roster::AddError;
use vehicle_replica_core::vehicle::MAX_PARTS;

pub const NO_BODY: &str = "it has no body. Make it a child of a RigidBody3D, VehicleBody3D or CharacterBody3D, or set its body property";
pub const BESIDE_BODY: &str =
    "it stands beside a RigidBody3D, not under it. Set its body property to the node to replicate";
pub const SHARED_BODY: &str = "its body has another VehicleReplica already. Remove one of the two";
pub const NO_NETWORK: &str =
    "there is no VehicleNetwork for its MultiplayerAPI. Add one to the game, best as an autoload";
pub const SECOND_NETWORK: &str =
    "its MultiplayerAPI has another VehicleNetwork already. Remove one of the two";
pub const NOT_INTEGRATED: &str = "integration is MANUAL, but integrate() is not called. Call it from the body's _integrate_forces, or use AUTOMATIC";
pub const CALLBACK_TAKEN: &str = "something else has taken the body's force-integration callback. Set integration to MANUAL, and call integrate() from there";
pub const FUNCTION_NEEDS_RIGID_BODY: &str =
    "its step_function is not used. Make its body a RigidBody3D";
pub const BAD_CARRIER: &str = "its carrier is itself, is carried, or belongs to another VehicleNetwork. Name a vehicle that travels by itself";
pub const VISUAL_IS_BODY: &str = "its visual is the body, or a node that the body is under. Name the model beside or under the body, or none";
pub const NO_AREA: &str =
    "its size has no area, so nothing can cross it. Give it a width and a height above 0";
pub const NEEDS_RIGID_BODY: &str =
    "its body is no RigidBody3D. Change the velocity of any other body on its authority";
pub const NO_SUCH_FUNCTION: &str = "its step_function names a method that does not exist, or an object that was freed. Set it to a function that does, or to Callable()";
pub const SERVED_ELSEWHERE: &str = "assign_authority() did nothing: only the host simulates a vehicle whose authority_mode is SERVER. To run a bot on another peer, call assign_driver()";
pub const ENET_STARVED: &str = "ENet discards nearly all snapshots on their way to the host. Godot has that fault when create_server() is given max_channels. Leave max_channels at 0, or call host.bandwidth_limit(0, 0) on the server's ENetMultiplayerPeer";

pub fn too_many_parts() -> String {
    format!(
        "only {MAX_PARTS} attached_bodies are sent. Give one of them a VehicleReplica of its own, and list the rest there"
    )
}

pub fn cannot_join(key: &str, error: AddError) -> String {
    format!("it cannot join as \"{key:.100}\": {error}")
}
