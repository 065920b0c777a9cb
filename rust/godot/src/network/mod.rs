//! `VehicleNetwork`: the loop that runs all of a peer's replicas, and the only RPCs.

mod connection;

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use vehicle_replica_core::checks::{CheckRules, Violation};
use vehicle_replica_core::seats::SeatRules;
use vehicle_replica_core::session::{Event, Lane, Settings};
use vehicle_replica_core::wire::{DropReason, MAX_RELIABLE_BYTES};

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
    /// The most that this peer sends to any one other in snapshots. When that is too little, all
    /// vehicles are sent less often and none is left out.
    #[export(range = (1000.0, 1000000.0, 500.0, or_greater, suffix = "B/s"))]
    #[init(val = Settings::default().bytes_per_second)]
    bytes_per_second: f64,
    /// The largest value of a reliable [SyncedProperty].
    #[export(range = (16.0, 65536.0, 16.0, suffix = "B"))]
    #[init(val = Settings::default().max_reliable_bytes as i64)]
    max_reliable_bytes: i64,
    /// How near to a vehicle a peer's avatar must be to get in.
    #[export_group(name = "Seats")]
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "m"))]
    #[init(val = SeatRules::default().reach)]
    seat_reach: f64,
    /// How long a driver who gets out goes on simulating the vehicle.
    #[export(range = (0.0, 120.0, 1.0, or_greater, suffix = "s"))]
    #[init(val = SeatRules::default().keep_authority)]
    keep_authority_time: f64,
    /// How long a seat is kept for a player who has disconnected and has a key.
    #[export(range = (0.0, 600.0, 1.0, or_greater, suffix = "s"))]
    #[init(val = SeatRules::default().keep_seat)]
    keep_seat_time: f64,
    /// Whether a vehicle that fails a check is put back to where it last passed. Otherwise it is
    /// only reported.
    #[export_group(name = "Checks")]
    #[export]
    enforce_checks: bool,
    /// A client's vehicle may go this many times its expected top speed.
    #[export(range = (1.0, 5.0, 0.05, or_greater, suffix = "× top speed"))]
    #[init(val = CheckRules::default().speed_tolerance)]
    speed_tolerance: f64,
    /// The furthest that it may move at once, beyond what its speed explains.
    #[export(range = (1.0, 500.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = CheckRules::default().jump_distance)]
    jump_distance: f64,
    /// The longest that it may stay in the air without falling.
    #[export(range = (0.5, 30.0, 0.5, or_greater, suffix = "s"))]
    #[init(val = CheckRules::default().hover_time)]
    hover_time: f64,
    /// On the host: `func(peer: int, replica: VehicleReplica, to: Transform3D) -> bool`, which says
    /// whether a client's own teleport is allowed. Without it, one is checked like any other move.
    #[var]
    #[init(val = Callable::invalid())]
    pub teleport_validator: Callable,
    /// On the host: `func(peer: int, replica: VehicleReplica, path: String, value: Variant) ->
    /// bool`, which says whether a client's value for a reliable [SyncedProperty] is passed on.
    #[var]
    #[init(val = Callable::invalid())]
    pub property_validator: Callable,

    avatars: BTreeMap<i32, Gd<Node3D>>,
    /// The settings that have been complained of.
    complaints: Vec<&'static str>,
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
        hub.each_attachment(|attachment| attachment.replica.clone().bind_mut().leave());
    }

    #[func(gd_self)]
    fn physics_process(mut this: Gd<Self>, delta: f64) {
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
            this.bind_mut().pass_settings();
            hub.each_attachment(|attachment| attachment.prepare(true));
            hub.session.borrow_mut().tick(time.tick, delta);
            hub.each_attachment(|attachment| attachment.tick(paused));
            hub.each_attachment(Attachment::ride);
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
            hub.each_attachment(|attachment| attachment.capture(paused));
        }
        // Verdicts on what has just arrived, so that it is forwarded in this frame.
        Self::announce(&this, &hub);
        hub.session.borrow_mut().flush(time.now());
        Self::transmit(&this, &hub);
    }
}

#[godot_api]
impl VehicleNetwork {
    /// Too fast for its `expected_top_speed`.
    #[constant]
    const VIOLATION_SPEED: i32 = Violation::Speed as i32;
    /// Too far at once.
    #[constant]
    const VIOLATION_JUMP: i32 = Violation::Jump as i32;
    /// In the air without falling.
    #[constant]
    const VIOLATION_HOVER: i32 = Violation::Hover as i32;
    /// The peer has tried to move or take a vehicle that is not its own. That is always dropped.
    #[constant]
    const VIOLATION_HIJACK: i32 = Violation::Hijack as i32;
    /// A teleport that [member teleport_validator] has refused.
    #[constant]
    const VIOLATION_TELEPORT: i32 = Violation::Teleport as i32;
    /// A reliable value that is too large, of the wrong type, or refused by
    /// [member property_validator]. That is always dropped.
    #[constant]
    const VIOLATION_PROPERTY: i32 = Violation::Property as i32;

    /// On the host: `peer` has failed a check, with one of the `VIOLATION_` kinds. It comes at most
    /// once a second for each vehicle and kind, and the first time is also logged.
    #[signal]
    pub fn violation(peer: i32, replica: Gd<VehicleReplica>, kind: i32);

    /// On the host: names the node that stands for `peer` in the world, or null for none. From the
    /// first call on, a peer gets a seat only with an avatar in reach. Vehicles near it are sent to
    /// that peer at the full rate.
    #[func]
    fn set_avatar(&mut self, peer: i32, node: Option<Gd<Node3D>>) {
        self.hub.session.borrow_mut().set_avatar(peer, None);
        match node {
            Some(node) => self.avatars.insert(peer, node),
            None => self.avatars.remove(&peer),
        };
        self.pass_settings();
    }

    /// Host only. Names the player behind `peer`, with an account id for instance. A player who
    /// disconnects and returns under the same key gets their seat back.
    #[func(gd_self)]
    fn set_player_key(this: Gd<Self>, peer: i32, key: GString) {
        let result =
            Self::connect(&this).session.borrow_mut().set_player_key(peer, &key.to_string());
        if let Err(problem) = result {
            crate::complain(&this.upcast(), format!("set_player_key() did nothing: {problem}"));
        }
    }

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

    /// Hands the settings and the avatars' positions to the core.
    fn pass_settings(&mut self) {
        let (node, usual) = (self.to_gd().upcast(), Settings::default());
        let mut sound = |name: &'static str, value: f64, least: f64, default: f64| {
            if value >= least {
                return value;
            } else if !self.complaints.contains(&name) {
                self.complaints.push(name);
                crate::complain(
                    &node,
                    format!("{name} is {value}, so {default} is used. Set it to {least} or more"),
                );
            }
            default
        };
        let mut session = self.hub.session.borrow_mut();
        session.settings = Settings {
            seats: SeatRules {
                reach: sound("seat_reach", self.seat_reach, 0.0, usual.seats.reach),
                keep_authority: sound(
                    "keep_authority_time",
                    self.keep_authority_time,
                    0.0,
                    usual.seats.keep_authority,
                ),
                keep_seat: sound("keep_seat_time", self.keep_seat_time, 0.0, usual.seats.keep_seat),
            },
            checks: CheckRules {
                speed_tolerance: sound(
                    "speed_tolerance",
                    self.speed_tolerance,
                    1.0,
                    usual.checks.speed_tolerance,
                ),
                jump_distance: sound(
                    "jump_distance",
                    self.jump_distance,
                    1.0,
                    usual.checks.jump_distance,
                ),
                hover_time: sound("hover_time", self.hover_time, 0.5, usual.checks.hover_time),
                enforced: self.enforce_checks,
            },
            bytes_per_second: sound(
                "bytes_per_second",
                self.bytes_per_second,
                1000.0,
                usual.bytes_per_second,
            )
            .min(1e9),
            max_reliable_bytes: MAX_RELIABLE_BYTES.min(sound(
                "max_reliable_bytes",
                self.max_reliable_bytes as f64,
                16.0,
                usual.max_reliable_bytes as f64,
            ) as usize),
        };
        self.avatars.retain(|peer, avatar| {
            let present = avatar.is_instance_valid() && avatar.is_inside_tree();
            session.set_avatar(
                *peer,
                present.then(|| crate::convert::to_core(avatar.get_global_position())),
            );
            avatar.is_instance_valid()
        });
    }

    /// Brings the session up to date with the `MultiplayerAPI`.
    fn connect(this: &Gd<Self>) -> Rc<Hub> {
        let mut network = this.clone();
        let api = this.get_multiplayer();
        let mut network = network.bind_mut();
        let hub = network.hub.clone();
        hub.api.set(api.as_ref().map(Gd::instance_id));
        let gone =
            network.connection.follow(api, &mut hub.session.borrow_mut(), hub.time.get().now());
        gone.iter().for_each(|peer| _ = network.avatars.remove(peer));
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
            match (event.vehicle().and_then(|handle| hub.attachment(handle)), event) {
                (Some(attachment), event) if this.is_instance_valid() => {
                    attachment.handle_event(event, this)
                }
                (None, Event::Problem(None, problem)) if this.is_instance_valid() => {
                    crate::complain(&this.clone().upcast(), problem);
                }
                _ => {}
            }
        }
    }
}
