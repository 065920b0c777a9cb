//! The two nodes that every game uses. They hold the settings, and leave the work to the bridge.

mod network;
mod replica;
mod validator;

pub use network::VehicleNetwork;
pub use replica::VehicleReplica;
