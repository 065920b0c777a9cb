//! `VehicleNetwork`: the loop that runs all of a peer's replicas, and the only RPCs.

mod connection;

use std::rc::Rc;

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use vehicle_replica_core::session::{Event, Lane};
use vehicle_replica_core::wire::DropReason;

use crate::hub::Hub;
use crate::replica::{Attachment, VehicleReplica};
use connection::Connection;

const GROUP: &str = "_vehicle_networks";
const PACKET_RPC: &str = "_receive_packet";
const MESSAGE_RPC: &str = "_receive_message";
/// Low enough to run before the game's own nodes, and leaving room for one that must be earlier.
const PRIORITY: i32 = -1_000_000;

/// Carries the snapshots of all [VehicleReplica] nodes that share its [MultiplayerAPI].
///
/// A game needs one, at the same path on every peer, and best as an autoload. It works over any
/// [MultiplayerPeer], keeps running while the tree is paused, and sends nothing offline.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct VehicleNetwork {
    hub: Rc<Hub>,
    connection: Connection,
    /// The time of the last frame, and how many ticks had run by then.
    last_frame: (f64, u64),
    base: Base<Node>,
}

#[godot_api]
impl INode for VehicleNetwork {
    fn enter_tree(&mut self) {
        let mut base = self.base_mut();
        base.add_to_group(GROUP);
        base.set_process_mode(ProcessMode::ALWAYS);
        base.set_process_priority(PRIORITY);
        base.set_physics_process_priority(PRIORITY);
        for (method, mode) in
            [(PACKET_RPC, TransferMode::UNRELIABLE), (MESSAGE_RPC, TransferMode::RELIABLE)]
        {
            let config = vdict! { "rpc_mode" => RpcMode::ANY_PEER, "transfer_mode" => mode };
            base.rpc_config(method, &config.to_variant());
        }
    }

    #[func(gd_self)]
    fn exit_tree(mut this: Gd<Self>) {
        let hub = Self::connect(&this);
        hub.session.borrow_mut().say_goodbye();
        Self::transmit(&this, &hub);
        hub.session.borrow_mut().connect(None);
        this.bind_mut().connection = Connection::default();
        Self::announce(&this, &hub);
        hub.each_replica(|mut replica| replica.bind_mut().leave());
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        let hub = Self::connect(&this);
        let time = hub.time.get().ticked(delta);
        hub.time.set(time);
        if time.count == 2
            && Self::find_hub(&this.clone().upcast()).is_some_and(|first| !Rc::ptr_eq(&first, &hub))
        {
            crate::complain(
                &this.clone().upcast(),
                "its MultiplayerAPI has another VehicleNetwork already. Remove one of the two",
            );
        }
        if delta > 0.0 {
            let paused = this.get_tree().is_paused();
            // Authority that the ledger has changed must reach the nodes before they are asked for
            // it.
            Self::announce(&this, &hub);
            each_attachment(&hub, Attachment::claim);
            hub.session.borrow_mut().tick(time.tick, delta);
            each_attachment(&hub, |attachment| attachment.tick(paused));
            Self::announce(&this, &hub);
        }
    }

    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _delta: f64) {
        let hub = Self::connect(&this);
        let time = hub.time.get();
        let (_, ticks) =
            std::mem::replace(&mut this.bind_mut().last_frame, (time.now(), time.count));
        if ticks != time.count {
            let paused = this.get_tree().is_paused();
            each_attachment(&hub, |attachment| attachment.capture(paused));
        }
        hub.session.borrow_mut().flush(time.now());
        Self::transmit(&this, &hub);
        Self::announce(&this, &hub);
    }
}

#[godot_api]
impl VehicleNetwork {
    /// The shared clock: the host's physics time in seconds, as this peer estimates it. In a
    /// physics tick it is that tick's time. It jumps when this peer joins a host, and after a
    /// stall.
    #[func]
    fn get_time(&self) -> f64 {
        self.hub.session.borrow().shared_time(self.hub.time.get().now())
    }

    /// Diagnostics, whose keys may change between releases: `peers`, `vehicles`, `round_trip` in
    /// seconds, `loss`, `clock_jumps`, `bytes_sent`, `bytes_received`, and `dropped`, which counts
    /// what was not used by reason.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let stats = self.hub.session.borrow().stats();
        let mut dropped = VarDictionary::new();
        for (reason, name) in DropReason::ALL {
            dropped.set(name, stats.dropped(reason) as i64);
        }
        vdict! {
            "peers" => stats.peers as i64,
            "vehicles" => stats.vehicles as i64,
            "round_trip" => stats.round_trip,
            "loss" => stats.loss,
            "clock_jumps" => stats.clock_jumps as i64,
            "bytes_sent" => stats.bytes_sent as i64,
            "bytes_received" => stats.bytes_received as i64,
            "dropped" => &dropped,
        }
    }

    // Godot delivers an empty array as no argument at all, hence the defaults.
    #[func(gd_self)]
    fn _receive_packet(
        this: Gd<Self>,
        #[opt(default = &PackedByteArray::new())] bytes: PackedByteArray,
    ) {
        Self::receive(&this, Lane::Unreliable, &bytes);
    }

    #[func(gd_self)]
    fn _receive_message(
        this: Gd<Self>,
        #[opt(default = &PackedByteArray::new())] bytes: PackedByteArray,
    ) {
        Self::receive(&this, Lane::Reliable, &bytes);
    }
}

impl VehicleNetwork {
    /// The hub of the network that shares `node`'s `MultiplayerAPI`.
    pub fn find_hub(node: &Gd<Node>) -> Option<Rc<Hub>> {
        let api = node.get_multiplayer();
        let networks = node.get_tree().get_nodes_in_group(GROUP);
        let network = networks.iter_shared().find(|network| network.get_multiplayer() == api)?;
        Some(Self::connect(&network.try_cast().ok()?))
    }

    /// Brings the session up to date with the `MultiplayerAPI`.
    fn connect(this: &Gd<Self>) -> Rc<Hub> {
        let mut network = this.clone();
        let api = this.get_multiplayer();
        let mut network = network.bind_mut();
        let hub = network.hub.clone();
        hub.api.set(api.as_ref().map(Gd::instance_id));
        network.connection.follow(api, &mut hub.session.borrow_mut());
        hub
    }

    fn receive(this: &Gd<Self>, lane: Lane, bytes: &PackedByteArray) {
        let Some(api) = this.get_multiplayer() else { return };
        let hub =
            if lane == Lane::Reliable { Self::connect(this) } else { this.bind().hub.clone() };
        let now = hub.time.get().now();
        let arrival = (this.bind().last_frame.0 + now) / 2.0;
        hub.session.borrow_mut().receive(
            api.get_remote_sender_id(),
            lane,
            bytes.as_slice(),
            arrival,
            now,
        );
    }

    fn transmit(this: &Gd<Self>, hub: &Hub) {
        while let Some(transmit) = { hub.session.borrow_mut().poll_transmit() } {
            let method = if transmit.lane == Lane::Reliable { MESSAGE_RPC } else { PACKET_RPC };
            let bytes = PackedByteArray::from(transmit.bytes.as_slice());
            this.clone().rpc_id(transmit.to.into(), method, &[bytes.to_variant()]);
            hub.session.borrow_mut().recycle(transmit);
        }
    }

    /// Acts on the core's events. What handlers cause in turn waits for the next call, so that a
    /// teleport in a `teleported` handler cannot hang the game.
    fn announce(this: &Gd<Self>, hub: &Hub) {
        let pending = hub.session.borrow().pending_events();
        for event in std::iter::from_fn(|| hub.session.borrow_mut().poll_event()).take(pending) {
            let attachment = event
                .vehicle()
                .and_then(|handle| VehicleReplica::attachment(&hub.replica(handle)?));
            match (attachment, event) {
                (Some(attachment), event) => attachment.handle_event(event),
                (None, Event::Problem(None, problem)) if this.is_instance_valid() => {
                    crate::complain(&this.clone().upcast(), problem);
                }
                _ => {}
            }
        }
    }
}

fn each_attachment(hub: &Hub, visit: impl Fn(&Attachment)) {
    hub.each_replica(|replica| {
        if let Some(attachment) = VehicleReplica::attachment(&replica) {
            visit(&attachment);
        }
    });
}
