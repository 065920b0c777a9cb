//! `VehicleReplica`: the node's properties, calls and signals.

mod attachment;
mod joining;
pub mod mistakes;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{PhysicsDirectBodyState3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::seats::Refusal;
use vehicle_replica_core::session::{Handle, Session};

pub use attachment::Attachment;

use crate::profile::ReplicaProfile;
use crate::synced_property::SyncedProperty;
use crate::values::WheelState;

/// Makes a vehicle appear on every peer where it really is, and crash as it would offline.
///
/// Put it under the body, in a scene that every peer has. On the multiplayer authority it
/// publishes the body's motion; elsewhere it steers the body after that. The game also needs one
/// [VehicleNetwork].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct VehicleReplica {
    /// The [RigidBody3D] or [VehicleBody3D] to replicate; the parent when unset. Any other [Node3D]
    /// is moved by its transform.
    #[export]
    #[var(get, set)]
    body: Option<Gd<Node3D>>,
    /// How it sends, follows and crashes. When unset, the defaults for a car.
    #[export]
    pub profile: Option<Gd<ReplicaProfile>>,
    /// The vehicle's identity across peers. When empty, this node's path under the multiplayer root
    /// as it first enters the tree.
    #[export]
    #[var(set)]
    pub vehicle_id: GString,
    /// With Driver, the driver's peer simulates the vehicle. With Server, the host does: the driver
    /// sends only its [member controls], and predicts the result. Give every peer the same.
    #[export(enum = (Driver = 0, Server = 1))]
    pub authority_mode: i32,
    /// With Automatic, the node hooks into the body's force-integration step. With Manual, the
    /// body's own `_integrate_forces` calls [method integrate]. The motion is the same.
    #[export(enum = (Automatic = 0, Manual = 1))]
    pub integration: i32,
    /// The driver's inputs, which are written on replicas before `_physics_process`. When empty, a
    /// [VehicleBody3D]'s steering, engine force and brake.
    #[export]
    pub controls: Array<Option<Gd<SyncedProperty>>>,
    /// Other values that the authority writes and replicas show: a gear, lights, a livery.
    #[export]
    pub synced_properties: Array<Option<Gd<SyncedProperty>>>,
    /// Trailers and other jointed parts, at most 6, which travel and change hands with the vehicle.
    /// They need no [VehicleReplica] of their own.
    #[export]
    pub attached_bodies: Array<Option<Gd<RigidBody3D>>>,
    /// Another vehicle that this body rides in. While it is set, the body keeps its place relative
    /// to that on every peer, without reparenting. Set it on this body's authority.
    #[export]
    #[var(get, set)]
    carrier: Option<Gd<VehicleReplica>>,
    /// Whether the multiplayer authority at spawn, be it the host, is also the driver. Switch it
    /// off for parked and AI cars.
    #[export_group(name = "Host")]
    #[export]
    #[init(val = true)]
    starts_with_driver: bool,
    /// While this is on, on the host, requests for the driver's seat are refused.
    #[export]
    seat_locked: bool,
    /// The fastest that the vehicle drives. The host reports a client whose vehicle goes well
    /// beyond it. 0 switches that check off.
    #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m/s"))]
    #[init(val = 70.0)]
    expected_top_speed: f64,
    /// The game's own guess, from 0 to 1, that this vehicle is about to collide. The larger of this
    /// and the built-in prediction counts. Set it on the peers where the vehicle is a replica.
    #[var]
    collision_likelihood: f64,
    /// Optional: `func(state: Dictionary, controls: Dictionary, delta: float) -> Dictionary`, which
    /// moves the vehicle in place of the engine's forces, so that it can be replayed exactly. The
    /// state has `transform`, `linear_velocity`, `angular_velocity` and the synced properties by
    /// their paths. It must depend on nothing else that changes, and do nothing but return the next.
    #[var]
    #[init(val = Callable::invalid())]
    step_function: Callable,

    attachment: Option<Rc<Attachment>>,
    /// The path that stands in for an empty `vehicle_id`, and the `MultiplayerAPI` it was taken
    /// under.
    first_path: Option<(InstanceId, String)>,
    failed_joins: u32,
    /// What has been complained of already.
    complaints: Vec<String>,
    base: Base<Node>,
}

#[godot_api]
impl INode for VehicleReplica {
    #[func(gd_self)]
    fn ready(this: Gd<Self>) {
        Self::join(this);
    }

    /// Runs only until the node has joined a network, which then does its work.
    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, _delta: f64) {
        Self::join(this);
    }

    #[func(gd_self)]
    fn get_configuration_warnings(this: Gd<Self>) -> PackedStringArray {
        crate::editor::warnings_of(&this.upcast())
    }

    /// Accepts untyped arrays for the lists, as the engine's own classes do.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        fn retype<T: GodotClass>(list: &mut Array<Option<Gd<T>>>, value: &Variant) -> bool {
            let untyped = value.try_to::<VarArray>().ok();
            let typed = untyped
                .and_then(|items| items.iter_shared().map(|item| item.try_to().ok()).collect());
            typed.map(|typed| *list = typed).is_some()
        }
        match property.to_string().as_str() {
            "controls" => retype(&mut self.controls, &value),
            "synced_properties" => retype(&mut self.synced_properties, &value),
            "attached_bodies" => retype(&mut self.attached_bodies, &value),
            _ => false,
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match (what, &self.attachment) {
            (NodeNotification::PREDELETE, _) => self.leave(),
            (NodeNotification::ENTER_TREE | NodeNotification::EXIT_TREE, Some(attachment)) => {
                attachment
                    .set_in_tree(what == NodeNotification::ENTER_TREE, &self.to_gd().upcast());
            }
            _ => {}
        }
    }
}

#[godot_api]
impl VehicleReplica {
    /// The node hooks into the body's force-integration step.
    #[constant]
    const AUTOMATIC: i32 = 0;
    /// The body's `_integrate_forces` calls [method integrate].
    #[constant]
    pub const MANUAL: i32 = 1;

    /// The driver's peer simulates the vehicle.
    #[constant]
    const DRIVER: i32 = 0;
    /// The host simulates it, from the driver's controls.
    #[constant]
    pub const SERVER: i32 = 1;

    /// The vehicle is locked.
    #[constant]
    const REFUSED_LOCKED: i32 = Refusal::Locked as i32;
    /// Someone else has the seat, or it is kept for a player who has disconnected.
    #[constant]
    const REFUSED_TAKEN: i32 = Refusal::Taken as i32;
    /// The game registers avatars, and this peer has none.
    #[constant]
    const REFUSED_NO_AVATAR: i32 = Refusal::NoAvatar as i32;
    /// This peer's avatar is out of reach.
    #[constant]
    const REFUSED_TOO_FAR: i32 = Refusal::TooFar as i32;

    /// The peer in the driver's seat has changed; 0 is nobody. It comes on every peer, and also
    /// once from 0, after `_ready`, for a vehicle that has a driver when this peer first learns of
    /// it.
    #[signal]
    pub fn driver_changed(from: i32, to: i32);

    /// The peer that simulates the vehicle has changed. It comes on every peer, and also once from
    /// 0, after `_ready`.
    #[signal]
    pub fn authority_changed(from: i32, to: i32);

    /// The host has refused this peer's [method request_driver_seat], for one of the `REFUSED_`
    /// reasons.
    #[signal]
    pub fn seat_refused(reason: i32);

    /// The body has crashed into `other`, as this peer sees it. Walls count; the ground, kerbs and
    /// light props do not. `normal` points away from `other`, and `closing_speed` is in metres a
    /// second. Apply damage on the authority only.
    #[signal]
    pub fn collided(
        other: Option<Gd<Node>>,
        position: Vector3,
        normal: Vector3,
        closing_speed: f64,
    );

    /// The body has jumped: by [method teleport], to its first pose, or to correct a large error.
    /// It comes on every peer, before the next `_physics_process`.
    #[signal]
    pub fn teleported();

    /// With [constant MANUAL] integration, call this first in the body's `_integrate_forces`, on
    /// every peer. A second call in one tick does nothing.
    #[func(gd_self)]
    fn integrate(this: Gd<Self>, mut state: Gd<PhysicsDirectBodyState3D>) {
        if let Some(attachment) = Self::attachment(&this) {
            attachment.integrate(&mut state);
        }
    }

    #[func(gd_self)]
    fn _integrate_hooked(this: Gd<Self>, state: Variant) {
        if let Some(attachment) = Self::attachment(&this) {
            attachment.integrate_hooked(&state);
        }
    }

    /// Puts the body at the global `transform` on every peer, with no sweep or blend, and stops its
    /// spin. The vehicle's authority may call it, and the host may for any vehicle.
    #[func(gd_self)]
    fn teleport(
        this: Gd<Self>,
        transform: Transform3D,
        #[opt(default = Vector3::ZERO)] linear_velocity: Vector3,
    ) {
        Self::attempt(this, "teleport", |attachment| {
            attachment.teleport(&transform, linear_velocity)
        });
    }

    /// Asks the host for the driver's seat. The answer is [signal driver_changed] or
    /// [signal seat_refused].
    #[func(gd_self)]
    fn request_driver_seat(this: Gd<Self>) {
        Self::use_seat(this, "request_driver_seat", true);
    }

    /// Gets out, if this peer drives. It goes on simulating the vehicle for a while, and then the
    /// host does.
    #[func(gd_self)]
    fn leave_driver_seat(this: Gd<Self>) {
        Self::use_seat(this, "leave_driver_seat", false);
    }

    /// Host only. Seats `peer`, whatever the lock and the distance. 0 empties the seat.
    #[func(gd_self)]
    fn assign_driver(this: Gd<Self>, peer: i32) {
        Self::assign(this, "assign_driver", peer, 0, |session, handle, now| {
            session.assign_driver(handle, peer, now)
        });
    }

    /// Host only. Has `peer` simulate the vehicle with nobody in its seat, as for an AI car.
    #[func(gd_self)]
    fn assign_authority(this: Gd<Self>, peer: i32) {
        if peer != 1 && this.bind().authority_mode == Self::SERVER {
            return crate::complain(&this.upcast(), mistakes::SERVED_ELSEWHERE);
        }
        Self::assign(this, "assign_authority", peer, 1, |session, handle, _| {
            session.assign_authority(handle, peer)
        });
    }

    /// The peer in the driver's seat, or 0.
    #[func(gd_self)]
    fn get_driver(this: Gd<Self>) -> i32 {
        Self::attachment(&this)
            .and_then(|attachment| attachment.ask(|session, handle, _| session.driver(handle)))
            .unwrap_or(0)
    }

    /// Whether this peer is the driver. Read [Input] only while it is.
    #[func(gd_self)]
    fn is_driven_here(this: Gd<Self>) -> bool {
        Self::attachment(&this)
            .and_then(|attachment| {
                attachment.ask(|session, handle, _| session.is_driven_here(handle))
            })
            .unwrap_or(false)
    }

    /// The state of the body's [VehicleWheel3D] number `index`, in tree order, or null past the
    /// last. On a replica it is the authority's, so effects need only this one call.
    #[func(gd_self)]
    fn get_wheel(this: Gd<Self>, index: i32) -> Option<Gd<WheelState>> {
        Self::attachment(&this)?.wheel(index.try_into().ok()?).map(WheelState::create)
    }

    /// Diagnostics, whose keys may change between releases: `offset` and `snapshot_age` in seconds,
    /// `error` in metres, `local_weight`, `collision_likelihood`, `snapshots` and `bytes`; on the
    /// server also `commanded_ticks`, and `late_controls` among them.
    #[func(gd_self)]
    fn get_stats(this: Gd<Self>) -> VarDictionary {
        let stats = Self::attachment(&this)
            .and_then(|attachment| {
                attachment.ask(|session, handle, now| session.vehicle_stats(handle, now))
            })
            .unwrap_or_default();
        vdict! {
            "offset" => stats.replica.offset,
            "snapshot_age" => stats.replica.snapshot_age,
            "error" => stats.replica.error,
            "local_weight" => stats.replica.local_weight,
            "collision_likelihood" => stats.collision_likelihood,
            "snapshots" => stats.snapshots as i64,
            "bytes" => stats.bytes as i64,
            "commanded_ticks" => stats.commanded_ticks as i64,
            "late_controls" => stats.late_controls as i64,
        }
    }

    #[func]
    pub fn get_body(&self) -> Option<Gd<Node3D>> {
        self.body.as_ref().filter(|body| body.is_instance_valid()).cloned()
    }

    #[func]
    pub fn get_carrier(&self) -> Option<Gd<VehicleReplica>> {
        self.carrier.as_ref().filter(|carrier| carrier.is_instance_valid()).cloned()
    }

    #[func]
    fn set_body(&mut self, body: Option<Gd<Node3D>>) {
        let id = |body: &Option<Gd<Node3D>>| body.as_ref().map(Gd::instance_id_unchecked);
        if id(&body) != id(&self.body) {
            self.body = body;
            self.leave();
        }
    }

    #[func]
    fn set_carrier(&mut self, carrier: Option<Gd<VehicleReplica>>) {
        self.carrier = carrier;
        if let Some(attachment) = self.attachment.clone() {
            let _open_to_calls = self.base_mut();
            attachment.board();
        }
    }

    #[func]
    fn set_vehicle_id(&mut self, vehicle_id: GString) {
        if vehicle_id != self.vehicle_id {
            self.vehicle_id = vehicle_id;
            self.leave();
        }
    }
}

impl VehicleReplica {
    pub fn attachment(this: &Gd<Self>) -> Option<Rc<Attachment>> {
        this.bind().attachment.clone()
    }

    /// Whether the host simulates it whoever drives, and its step function.
    fn mode(&self) -> (bool, Option<Callable>) {
        let function = self.step_function.is_valid().then(|| self.step_function.clone());
        (self.authority_mode == Self::SERVER, function)
    }

    fn has_broken_step_function(&self) -> bool {
        !self.step_function.is_null() && !self.step_function.is_valid()
    }

    /// Makes one of the game's calls, and says why if it does nothing.
    fn attempt<E: std::fmt::Display>(
        this: Gd<Self>,
        call: &str,
        action: impl FnOnce(&Attachment) -> Option<Result<(), E>>,
    ) {
        Self::join(this.clone());
        let problem = match Self::attachment(&this).and_then(|attachment| action(&attachment)) {
            Some(Ok(())) => return,
            Some(Err(problem)) => problem.to_string(),
            None if crate::editor::is_running() => "it works only in a running game. Check Engine.is_editor_hint() in a tool script".into(),
            None => "the node has not joined a network. Call it once the node, its body and a VehicleNetwork are in the tree".into(),
        };
        crate::complain(&this.upcast(), format!("{call}() did nothing: {problem}"));
    }

    fn use_seat(this: Gd<Self>, call: &str, enter: bool) {
        Self::attempt(this, call, |attachment| {
            attachment
                .call(|session, handle, now| session.use_seat(handle, enter, now))
                .map(Ok::<(), String>)
        });
    }

    fn assign<E: ToString>(
        this: Gd<Self>,
        call: &str,
        peer: i32,
        least: i32,
        action: impl FnOnce(&mut Session, Handle, f64) -> Result<(), E>,
    ) {
        let connected = || {
            this.get_multiplayer().is_some_and(|api| {
                api.has_multiplayer_peer() && (!api.is_server() || api.get_peers().contains(peer))
            })
        };
        let known = (least..=1).contains(&peer) || (this.is_inside_tree() && connected());
        Self::attempt(this, call, |attachment| match known {
            true => {
                attachment.call(action).map(|result| result.map_err(|problem| problem.to_string()))
            }
            false => Some(Err(format!(
                "peer {peer} is not connected. Pass 1 or an id from multiplayer.get_peers()"
            ))),
        });
    }

    /// Logs `problem` unless something with the same `topic` has been logged before.
    fn complain_once(this: &Gd<Self>, topic: &str, problem: impl std::fmt::Display) {
        if !this.bind().complaints.iter().any(|old| old == topic) {
            this.clone().bind_mut().complaints.push(topic.to_owned());
            crate::complain(&this.clone().upcast(), problem);
        }
    }
}
