//! `VehicleNetwork`: the node's properties, constants, signals and calls. `running` has its loop.

mod connection;
mod greeter;
mod monitors;
mod running;
mod saving;
mod settings;
mod socket;
mod stopwatch;
mod transport;

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::model::{DropReason, LocalTime, Problem, USUAL_HOST, Violation};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::record::RecordingRules;
use vehicle_replica_core::roster::{CheckRules, Rules, SeatRules};
use vehicle_replica_core::session::Settings;

use super::VehicleReplica;
use crate::bridge::Hub;
use crate::editor;
use crate::overlay::Overlay;
use crate::resources::VehicleRecording;
use connection::Connection;
use monitors::Monitors;
use stopwatch::Stopwatch;

const PACKET_RPC: &str = "_receive_packet";
const MESSAGE_RPC: &str = "_receive_message";

/// Carries the snapshots of all [VehicleReplica] nodes that share its [MultiplayerAPI].
///
/// A game needs one, at the same path on every peer, and best as an autoload. It works over any
/// [MultiplayerPeer], keeps running while the tree is paused, and sends nothing offline.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct VehicleNetwork {
    /// The most that this peer sends to any one other in snapshots. When that is too little, all
    /// vehicles are sent less often, the far ones first, and none is left out.
    #[export(range = (1000.0, 1000000.0, 500.0, or_greater, suffix = "B/s"))]
    #[init(val = Settings::default().caps.each)]
    bytes_per_second: f64,
    /// The most that this peer sends to all others together, with the headers of UDP, or 0 for no such
    /// cap. Set it on a host whose upload or relay has a limit, and leave room for the game's own traffic.
    #[export(range = (0.0, 1000000.0, 1000.0, or_greater, suffix = "B/s"))]
    total_bytes_per_second: f64,
    /// A further place that this peer looks from, such as a spectator's camera or the far end of a scope.
    /// Vehicles near it are sent to this peer at the full rate.
    #[export]
    #[var(get)]
    viewpoint: Option<Gd<Node3D>>,
    /// The largest value of a reliable [SyncedProperty].
    #[export(range = (16.0, 65536.0, 16.0, suffix = "B"))]
    #[init(val = Rules::default().max_reliable_bytes as i64)]
    max_reliable_bytes: i64,
    /// The peer that keeps the clock and decides who drives what. A mesh with no peer 1 must name
    /// another, at least on that peer. When a mesh's host leaves, the lowest id takes over, and this
    /// follows. Setting it on a mesh's host during a game hands the game to that peer, as soon as
    /// that has joined.
    #[export_group(name = "Connection")]
    #[export(range = (1.0, 100.0, 1.0, or_greater))]
    #[var(get, set)]
    host_peer: PhantomVar<i32>,
    /// On the host: whether all snapshots go through it, even where clients can reach each other, as
    /// in a mesh or on Steam and Nakama. They always do with [member enforce_checks].
    #[export]
    route_through_host: bool,
    /// Whether ENet is kept from discarding packets whenever the round trip rises. Switch it off on
    /// every peer, before connecting, to leave the connection as the game has set it up.
    #[export]
    #[init(val = true)]
    configure_enet: bool,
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
    /// Whether a vehicle that fails a check is put back to where it last passed. Otherwise it is only
    /// reported. Either way, none hits another harder than its speed limit allows.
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
    /// How far back the flight recorder reaches. The cars that this peer drives are kept for at least
    /// 11 minutes, for ghosts. 0 switches all of it off.
    #[export_group(name = "Recorder")]
    #[export(range = (0.0, 120.0, 1.0, or_greater, suffix = "s"))]
    #[init(val = RecordingRules::default().seconds)]
    recording_seconds: f64,
    /// The most memory that it takes, up to 64 MB. One megabyte holds 30 s of about 8 moving
    /// vehicles. When it is full, the oldest goes sooner, but the player's own car is sure of half.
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
    /// nothing on the host or in a release build, and leaves the game's other traffic alone. Wi-Fi,
    /// Mobile, Congested and Satellite add the gaps and queues of such a line to Good.
    #[export]
    #[var(
        hint = ENUM,
        hint_string = "Off,Good (50 ms; 1% loss),Average (100 ms; 2% loss),Poor (250 ms; 5% loss),Custom,Wi-Fi (short stalls),Mobile (gaps of 1 s),Congested (300 ms one way),Satellite (changing lag)"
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
    greeter: Option<Gd<Node>>,
    stopwatch: Stopwatch,
    monitors: Monitors,
    overlay: Option<Overlay>,
    /// The time of the last frame, and how many ticks had run by then.
    last_frame: (LocalTime, u64),
    base: Base<Node>,
}

#[godot_api]
impl INode for VehicleNetwork {
    fn enter_tree(&mut self) {
        if !editor::is_running() {
            self.start();
        }
    }

    #[func(gd_self)]
    fn exit_tree(this: Gd<Self>) {
        if !editor::is_running() {
            Self::stop(this);
        }
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        if !editor::is_running() {
            Self::tick(this, delta);
        }
    }

    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        if !editor::is_running() {
            Self::end_frame(this);
        }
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
    /// Adds [constant SimulatedLink.LINE_WIFI] to [constant BAD_NETWORK_GOOD].
    #[constant]
    const BAD_NETWORK_WIFI: i32 = 5;
    /// Adds [constant SimulatedLink.LINE_MOBILE] to [constant BAD_NETWORK_GOOD].
    #[constant]
    const BAD_NETWORK_MOBILE: i32 = 6;
    /// Adds [constant SimulatedLink.LINE_CONGESTED] to [constant BAD_NETWORK_GOOD].
    #[constant]
    const BAD_NETWORK_CONGESTED: i32 = 7;
    /// Adds [constant SimulatedLink.LINE_SATELLITE] to [constant BAD_NETWORK_GOOD].
    #[constant]
    const BAD_NETWORK_SATELLITE: i32 = 8;

    /// [member host_peer] has changed. It comes on every peer, and also on one that joins and finds
    /// another host than it had named. The new host has the old one's settings by then, but not its
    /// avatars and validators.
    #[signal]
    pub fn host_changed(from: i32, to: i32);

    /// The host has ruled that `first` has run into `second`, at a world `time`. It comes once for each
    /// crash between two replicated bodies, with the same arguments on every peer that sees both, about a
    /// round trip after the blow. `closing_speed` is in metres a second.
    #[signal]
    pub fn crash_confirmed(
        first: Gd<VehicleReplica>,
        second: Gd<VehicleReplica>,
        time: f64,
        position: Vector3,
        closing_speed: f64,
    );

    /// The flight recorder has been written to `path`, on a call or by itself.
    #[signal]
    pub fn recording_saved(path: GString);

    /// On the host: `peer` has failed a check, with one of the `VIOLATION_` kinds. It comes at most
    /// once a second for each vehicle and kind, and the first time is also logged.
    #[signal]
    pub fn violation(peer: i32, replica: Gd<VehicleReplica>, kind: i32);

    #[func]
    fn get_viewpoint(&self) -> Option<Gd<Node3D>> {
        self.viewpoint.as_ref().filter(|node| node.is_instance_valid()).cloned()
    }

    #[func]
    fn get_host_peer(&self) -> i32 {
        self.hub.session.borrow().host()
    }

    #[func]
    fn set_host_peer(&mut self, peer: i32) {
        if peer < USUAL_HOST {
            let problem =
                format!("host_peer cannot be {peer}. Set it to a peer's id, which is 1 or more");
            return self.complain_once("host_peer", problem);
        }
        if self.base().is_inside_tree() && !editor::is_running() {
            self.follow_connection();
            // The next host must get what the game has set in this very frame.
            self.pass_settings();
        }
        let named = self.hub.session.borrow_mut().name_host(peer, self.hub.time().now());
        if let Err(problem) = named {
            let topic =
                if matches!(problem, Problem::NoMesh(_)) { "no mesh" } else { "absent host" };
            self.complain_once(topic, problem.to_string());
        }
    }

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
    /// returns under the same key gets their seat back, even if their old connection has yet to time
    /// out.
    #[func(gd_self)]
    fn set_player_key(mut this: Gd<Self>, peer: i32, key: GString) {
        let (hub, key) = (Self::connect(&this), key.to_string());
        let result =
            hub.session.borrow_mut().as_host(hub.time().now(), |it| it.set_player_key(peer, &key));
        if let Err(problem) = result {
            let problem = format!("set_player_key() did nothing: {problem}");
            this.bind_mut().complain_once("set_player_key", problem);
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

    /// All that the flight recorder holds: what [method save_recording] would write, and the minutes
    /// before that of the cars that this peer has driven.
    #[func]
    fn get_recording(&mut self) -> Gd<VehicleRecording> {
        self.pass_settings();
        VehicleRecording::of(&self.hub.session.borrow().recording("The game asked for it"))
    }

    /// The shared clock: the host's time in seconds, as this peer estimates it. In a
    /// physics tick it is that tick's time. It is set when this peer joins a host, and jumps
    /// ahead when this peer has stalled.
    #[func]
    fn get_time(&self) -> f64 {
        self.hub.session.borrow().host_time(self.hub.time().now())
    }

    /// The time that this peer's world shows, in seconds. Ticks with the same world time are the
    /// same moment on every peer, so use it for starts, shots and whatever moves by the clock. It is
    /// [method get_time] put on the host's nearest tick, plus this peer's lead if it drives a
    /// vehicle that the server simulates. It never steps back within a game, and jumps ahead when this
    /// peer has stalled. It is 0 on a client for about a round trip after connecting.
    #[func(gd_self)]
    fn get_world_time(this: Gd<Self>) -> f64 {
        let hub = this.bind().hub.clone();
        // An RPC may come in the very frame in which the peer has connected.
        if hub.session.borrow().is_offline()
            && this.is_inside_tree()
            && !crate::editor::is_running()
        {
            Self::connect(&this);
        }
        hub.session.borrow().world_time(hub.time().now())
    }

    /// Any player's ping: the seconds that a packet takes from `peer` to the host and back. All peers
    /// have the same figure, about once a second. It is 0 for the host, for a peer that is not in
    /// the game, and just after one has joined.
    #[func]
    fn get_round_trip(&self, peer: i32) -> f64 {
        f64::from(self.hub.session.borrow().line_quality(peer).round_trip) / 1000.0
    }

    /// The share of the packets between `peer` and the host that were lost in about the last 20 s,
    /// from 0 to 1. It is known wherever [method get_round_trip] is.
    #[func]
    fn get_loss(&self, peer: i32) -> f64 {
        f64::from(self.hub.session.borrow().line_quality(peer).loss) / 1000.0
    }

    /// Says that this peer has just moved its whole world by `by`, vehicles and traffic included, as
    /// a game with a floating origin does. Call it right after the move. Peers need not agree, and
    /// the shifts add up in 64 bits.
    #[func]
    fn shift_origin(&mut self, by: Vector3) {
        if !by.is_finite() {
            let problem = format!(
                "shift_origin({by}) did nothing. Pass the finite distance that the world was moved by"
            );
            return self.complain_once("shift_origin", problem);
        }
        self.hub.origin.shift(by);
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

    // The test kit can give peers the engine's ticks in turns. Only it knows then which one has stalled.
    #[func]
    fn _take_turn(&mut self, seconds_lost: f64) {
        self.stopwatch.name_loss(if seconds_lost.is_finite() { seconds_lost } else { 0.0 });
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
