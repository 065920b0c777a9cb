//! The node that hellos travel by.
//!
//! Godot offers a node's path to each peer once. If that peer lacks the node then, every later RPC
//! carries the whole path. Only a hello is ever sent to a peer that may lack its network, so only
//! hellos pay for that.

use godot::classes::node::InternalMode;
use godot::prelude::*;
use vehicle_replica_core::net::Lane;

use super::VehicleNetwork;

pub const HELLO_RPC: &str = "_receive_hello";

/// A hidden child of each [VehicleNetwork].
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub struct ReplicaGreeter {
    base: Base<Node>,
}

impl ReplicaGreeter {
    /// A new one under `network`.
    pub fn add_to(network: &mut Gd<Node>) -> Gd<Node> {
        let mut greeter = Self::new_alloc().upcast::<Node>();
        greeter.set_name("Greeter");
        super::transport::declare_rpc(&mut greeter, HELLO_RPC, Lane::Reliable);
        network.add_child_ex(&greeter).internal(InternalMode::BACK).done();
        greeter
    }
}

#[godot_api]
impl ReplicaGreeter {
    #[func(gd_self)]
    fn _receive_hello(
        this: Gd<Self>,
        #[opt(default = &PackedByteArray::new())] bytes: PackedByteArray,
    ) {
        if let Some(Ok(network)) = this.get_parent().map(Gd::try_cast::<VehicleNetwork>) {
            VehicleNetwork::receive(&network, Lane::Reliable, &bytes);
        }
    }
}
