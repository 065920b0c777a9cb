//! `VehicleNetwork`: the loop that runs all of a peer's replicas, and the only RPCs.

mod connection;
mod monitors;
mod saving;
mod settings;
mod transport;

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::node::ProcessMode;
use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::model::{DropReason, Event, LocalTime, Violation};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::record::RecordingRules;
use vehicle_replica_core::roster::{CheckRules, Rules, SeatRules};
use vehicle_replica_core::session::Settings;

use super::VehicleReplica;
use crate::bridge::Hub;
use crate::overlay::Overlay;
use crate::{editor, mistakes};
use connection::Connection;
use monitors::Monitors;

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
#[class(tool, init, base = Node)]
pub struct VehicleNetwork {
    /// The most that this peer sends to any one other in snapshots. When that is too little, all
    /// vehicles are sent less often and none is left out.
    #[export(range = (1000.0, 1000000.0, 500.0, or_greater, suffix = "B/s"))]
    #[init(val = Settings::default().bytes_per_second)]
    bytes_per_second: f64,
    /// The largest value of a reliable [SyncedProperty].
    #[export(range = (16.0, 65536.0, 16.0, suffix = "B"))]
    #[init(val = Rules::default().max_reliable_bytes as i64)]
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
    /// How far back the flight recorder reaches. 0 switches it off.
    #[export_group(name = "Recorder")]
    #[export(range = (0.0, 120.0, 1.0, or_greater, suffix = "s"))]
    #[init(val = RecordingRules::default().seconds)]
    recording_seconds: f64,
    /// The most memory that it takes, up to 64 MB. One megabyte holds 30 s of about 8 moving
    /// vehicles. When it is full, the oldest goes sooner.
    #[export(range = (1.0, 64.0, 1.0, suffix = "MB"))]
    #[init(val = RecordingRules::default().max_bytes as f64 / 1e6)]
    recording_megabytes: f64,
    /// Where recordings go that are given no path.
    #[export]
    #[init(val = "user://vehicle_recordings".into())]
    recording_folder: GString,
    /// Whether a recording is saved by itself, 2 s after a large correction or a violation and at
    /// most once in 15 s. The newest 50 are kept.
    #[export]
    autosave_enabled: bool,
    /// A correction is large when a replica is this far from where its authority was.
    #[export(range = (0.1, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = RecordingRules::default().alarm_error)]
    autosave_error: f64,
    /// Draws each vehicle's last 3 s: received snapshots as red dots, the extrapolation from each
    /// as a dotted blue line, the path really taken in green, a ghost at the newest snapshot, and
    /// the hand-over weight.
    #[export_group(name = "Debug")]
    #[export]
    show_trajectories: bool,
    /// Adds lag, jitter and loss to the vehicle traffic of a client, in both directions. It does
    /// nothing on the host or in a release build, and leaves the game's other traffic alone.
    #[export]
    #[var(
        hint = ENUM,
        hint_string = "Off,Good (50 ms; 1% loss),Average (100 ms; 2% loss),Poor (250 ms; 5% loss),Custom"
    )]
    bad_network: i32,
    /// The round trip that a custom bad network adds.
    #[export(range = (0.0, 2000.0, 1.0, suffix = "ms"))]
    #[init(val = 100.0)]
    custom_round_trip_ms: f64,
    /// The share by which each of its one-way delays varies up and down.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.1)]
    custom_jitter: f64,
    /// The share of packets that it loses.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.02)]
    custom_loss: f64,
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
    monitors: Monitors,
    overlay: Option<Overlay>,
    /// The time of the last frame, and how many ticks had run by then.
    last_frame: (LocalTime, u64),
    base: Base<Node>,
}

#[godot_api]
impl INode for VehicleNetwork {
    fn enter_tree(&mut self) {
        if editor::is_running() {
            return;
        }
        self.monitors.add(&self.hub);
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
        if editor::is_running() {
            return;
        }
        let hub = Self::connect(&this);
        hub.session.borrow_mut().say_goodbye();
        Self::transmit(&this, &hub, f64::INFINITY);
        Self::autosave(&this, &hub, LocalTime::NEVER);
        hub.session.borrow_mut().connect(None);
        hub.detour.take();
        let mut network = this.bind_mut();
        (network.connection, network.overlay) = (Connection::default(), None);
        network.monitors.remove();
        drop(network);
        Self::announce(&this, &hub);
        for attachment in hub.attachments().iter().filter(|it| it.node().is_instance_valid()) {
            VehicleReplica::of(attachment).bind_mut().leave();
        }
    }

    #[func(gd_self)]
    fn physics_process(mut this: Gd<Self>, delta: f64) {
        if editor::is_running() {
            return;
        }
        let hub = Self::connect(&this);
        hub.advance(delta);
        if hub.time().count == 2
            && Self::find_hub(&this.clone().upcast()).is_some_and(|first| !Rc::ptr_eq(&first, &hub))
        {
            crate::complain(&this.clone().upcast(), mistakes::SECOND_NETWORK);
        }
        if delta > 0.0 {
            let is_paused = this.get_tree().is_paused();
            // Authority that the ledger has changed must reach the nodes before they are asked for
            // it.
            Self::announce(&this, &hub);
            this.bind_mut().pass_settings();
            hub.tick(is_paused);
            Self::announce(&this, &hub);
        }
    }

    #[func(gd_self)]
    fn process(mut this: Gd<Self>, _delta: f64) {
        if editor::is_running() {
            return;
        }
        let hub = Self::connect(&this);
        let time = hub.time();
        let (last_time, ticks) =
            std::mem::replace(&mut this.bind_mut().last_frame, (time.now(), time.count));
        if ticks != time.count {
            hub.capture(this.get_tree().is_paused());
        }
        let frame = time.now() - last_time;
        Self::receive_held(&hub, frame);
        // Verdicts on what has just arrived, so that it is forwarded in this frame.
        Self::announce(&this, &hub);
        hub.flush();
        Self::transmit(&this, &hub, frame);
        Self::draw(&mut this, &hub);
        Self::autosave(&this, &hub, time.now());
    }

    #[func(gd_self)]
    fn get_configuration_warnings(this: Gd<Self>) -> PackedStringArray {
        editor::warnings_of(&this.upcast())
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

    /// Adds nothing.
    #[constant]
    const BAD_NETWORK_OFF: i32 = 0;
    /// Adds 50 ms of round trip, 10% jitter and 1% loss.
    #[constant]
    const BAD_NETWORK_GOOD: i32 = 1;
    /// Adds 100 ms of round trip, 10% jitter and 2% loss.
    #[constant]
    const BAD_NETWORK_AVERAGE: i32 = 2;
    /// Adds 250 ms of round trip, 20% jitter and 5% loss.
    #[constant]
    const BAD_NETWORK_POOR: i32 = 3;
    /// Adds [member custom_round_trip_ms], [member custom_jitter] and [member custom_loss].
    #[constant]
    const BAD_NETWORK_CUSTOM: i32 = 4;

    /// The flight recorder has been written to `path`, on a call or by itself.
    #[signal]
    pub fn recording_saved(path: GString);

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
        let (hub, key) = (Self::connect(&this), key.to_string());
        let result =
            hub.session.borrow_mut().as_host(hub.time().now(), |it| it.set_player_key(peer, &key));
        if let Err(problem) = result {
            crate::complain(&this.upcast(), format!("set_player_key() did nothing: {problem}"));
        }
    }

    /// Writes the last [member recording_seconds] of snapshots, poses, contacts and seat changes to
    /// `path`, replacing any file there, or to a new file in [member recording_folder]. The replay
    /// viewer and [VehicleRecording] open it.
    #[func(gd_self)]
    fn save_recording(mut this: Gd<Self>, #[opt(default = "")] path: GString) -> Error {
        this.bind_mut().pass_settings();
        let path = if path.is_empty() { this.bind().new_path("") } else { path };
        Self::save(&this, &path, "The game asked for it")
    }

    /// The shared clock: the host's physics time in seconds, as this peer estimates it. In a
    /// physics tick it is that tick's time. It jumps when this peer joins a host, and after a
    /// stall.
    #[func]
    fn get_time(&self) -> f64 {
        self.hub.session.borrow().at(self.hub.time().now()).shared.0
    }

    /// The time that this peer's world shows, in seconds. Ticks with the same world time are the
    /// same moment on every peer, so use it for starts, shots and whatever moves by the clock. It is
    /// [method get_time] put on the host's nearest tick, plus this peer's lead if it drives a
    /// vehicle that the server simulates.
    #[func]
    fn get_world_time(&self) -> f64 {
        self.hub.session.borrow().at(self.hub.time().now()).world.0
    }

    /// Diagnostics, whose keys may change between releases: `peers`, `vehicles`, `round_trip` and
    /// `lead` in seconds, `loss`, `clock_jumps`, `bytes_sent`, `bytes_received`, and `dropped`, which counts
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
            "vehicles" => self.hub.session.borrow().register().count() as i64,
            "round_trip" => stats.round_trip,
            "lead" => stats.lead,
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
        let gone = network.connection.follow(api, &hub);
        gone.iter().for_each(|peer| _ = network.avatars.remove(peer));
        hub
    }

    fn draw(this: &mut Gd<Self>, hub: &Hub) {
        let overlay = this.bind_mut().overlay.take();
        if this.bind().show_trajectories {
            let mut overlay = overlay.unwrap_or_else(Overlay::new);
            overlay.draw(hub);
            this.bind_mut().overlay = Some(overlay);
        }
    }

    /// Acts on the core's events. What handlers cause in turn waits for the next call, so that a
    /// teleport in a `teleported` handler cannot hang the game.
    fn announce(this: &Gd<Self>, hub: &Hub) {
        let pending = hub.session.borrow().pending_events();
        for event in std::iter::from_fn(|| hub.session.borrow_mut().poll_event()).take(pending) {
            match (event.vehicle().and_then(|handle| hub.attachment(handle)), event) {
                (Some(attachment), event) if this.is_instance_valid() => {
                    VehicleReplica::handle_event(&attachment, event, this);
                }
                (None, Event::Problem(None, problem)) if this.is_instance_valid() => {
                    crate::complain(&this.clone().upcast(), problem);
                }
                _ => {}
            }
        }
    }
}
