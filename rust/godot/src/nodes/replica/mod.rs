//! `VehicleReplica`: the node's properties, constants and signals.

mod calls;
mod events;
mod joining;
mod settings;
mod sight;

use std::collections::BTreeSet;
use std::rc::Rc;

use godot::classes::RigidBody3D;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use vehicle_replica_core::model::Refusal;

use crate::bridge::Attachment;
use crate::resources::{ReplicaProfile, SyncedProperty};

/// Makes a vehicle appear on every peer where it really is, and crash as it would offline.
///
/// Put it under the body, in a scene that every peer has. On the multiplayer authority it
/// publishes the body's motion; elsewhere it steers the body after that. The game also needs one
/// [VehicleNetwork].
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct VehicleReplica {
    /// The [RigidBody3D], [VehicleBody3D] or [CharacterBody3D] to replicate; the parent when unset. Any
    /// other [Node3D] is moved by its transform.
    #[export]
    #[var(get, set)]
    body: Option<Gd<Node3D>>,
    /// A node apart from the body that shows the vehicle, such as a sphere car's model. Its rotation
    /// is predicted like a pose, and it is hidden and teleported with the body. The game's script keeps
    /// it at the body's position, on every peer.
    #[export]
    #[var(get, set)]
    visual: Option<Gd<Node3D>>,
    /// How it sends, follows and crashes. When unset, the defaults for a car.
    #[export]
    #[var(set)]
    pub profile: Option<Gd<ReplicaProfile>>,
    /// The vehicle's identity across peers. When empty, this node's path under the multiplayer root
    /// as it first enters the tree.
    #[export]
    #[var(set)]
    pub vehicle_id: GString,
    /// With Driver, the driver's peer simulates the vehicle. With Server, the host does: the driver
    /// sends only its [member controls], and predicts the result. Touch is for balls and props: the peer
    /// simulates one whose vehicle has last hit it. Give every peer the same.
    #[export(enum = (Driver = 0, Server = 1, Touch = 2))]
    #[var(set)]
    pub authority_mode: i32,
    /// With Automatic, the node hooks into the body's force-integration step. With Manual, the
    /// body's own `_integrate_forces` calls [method integrate]. The motion is the same.
    #[export(enum = (Automatic = 0, Manual = 1))]
    #[var(set)]
    pub integration: i32,
    /// The driver's inputs, which are written on replicas before `_physics_process`. When empty, a
    /// [VehicleBody3D]'s steering, engine force and brake.
    #[export]
    #[var(set)]
    pub controls: Array<Option<Gd<SyncedProperty>>>,
    /// Other values that the authority writes and replicas show: a gear, lights, a livery.
    #[export]
    #[var(set)]
    pub synced_properties: Array<Option<Gd<SyncedProperty>>>,
    /// Trailers and other jointed parts, at most 16, which travel and change hands with the vehicle.
    /// One that is also left standing by itself needs a [VehicleReplica] of its own.
    #[export]
    #[var(set)]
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
    #[var(set)]
    starts_with_driver: bool,
    /// While this is on, on the host, requests for the driver's seat are refused.
    #[export]
    #[var(set)]
    seat_locked: bool,
    /// Whether the host lets every peer see the vehicle. When off, only its driver, its authority and
    /// those named by [method set_visibility_for] do. The rest are sent nothing of its motion, and hide it.
    #[export]
    #[init(val = true)]
    #[var(set)]
    public_visibility: bool,
    /// The fastest that the vehicle drives. The host reports a client whose vehicle goes well
    /// beyond it, and such a vehicle hits others no harder than that. 0 switches both off.
    #[export(range = (0.0, 500.0, 1.0, or_greater, suffix = "m/s"))]
    #[init(val = settings::USUAL_TOP_SPEED)]
    #[var(set)]
    expected_top_speed: f64,
    /// The game's own guess, from 0 to 1, that this vehicle is about to collide. The larger of this
    /// and the built-in prediction counts. Set it on the peers where the vehicle is a replica.
    #[var(set)]
    collision_likelihood: f64,
    /// Optional: `func(state: Dictionary, controls: Dictionary, delta: float) -> Dictionary`, which
    /// moves the vehicle in place of the engine's forces, so that it can be replayed exactly. The
    /// state has `transform`, `linear_velocity`, `angular_velocity` and the synced properties by
    /// their paths. It must depend on nothing else that changes, and do nothing but return the next.
    #[var(set)]
    #[init(val = Callable::invalid())]
    step_function: Callable,

    attachment: Option<Rc<Attachment>>,
    /// The peers that see it when not all do.
    viewers: BTreeSet<i32>,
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
        self.note_change();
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
                attachment.set_in_tree(what == NodeNotification::ENTER_TREE);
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
    /// The peer whose vehicle has last hit it simulates it, and the host while it rests.
    #[constant]
    const TOUCH: i32 = 2;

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
    /// It comes on every peer before the body's script next runs, with its ray and shape casts up to date.
    /// For a [CharacterBody3D] it also comes on a peer that takes it over.
    #[signal]
    pub fn teleported();

    /// The vehicle's snapshots have been overdue for longer than the profile's `ghost_after`, or have come
    /// again. While it lags it collides with no other vehicle on this peer.
    #[signal]
    pub fn lagging_changed(lagging: bool);

    #[func]
    pub fn get_body(&self) -> Option<Gd<Node3D>> {
        self.body.as_ref().filter(|body| body.is_instance_valid()).cloned()
    }

    #[func]
    pub fn get_visual(&self) -> Option<Gd<Node3D>> {
        self.visual.as_ref().filter(|visual| visual.is_instance_valid()).cloned()
    }

    #[func]
    fn set_visual(&mut self, visual: Option<Gd<Node3D>>) {
        self.visual = visual;
        self.note_change();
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

    #[func]
    fn set_profile(&mut self, profile: Option<Gd<ReplicaProfile>>) {
        self.profile = profile;
        self.note_change();
    }

    #[func]
    fn set_authority_mode(&mut self, authority_mode: i32) {
        self.authority_mode = authority_mode;
        self.note_change();
    }

    #[func]
    fn set_integration(&mut self, integration: i32) {
        self.integration = integration;
        self.note_change();
    }

    #[func]
    fn set_controls(&mut self, controls: Array<Option<Gd<SyncedProperty>>>) {
        self.controls = controls;
        self.note_change();
    }

    #[func]
    fn set_synced_properties(&mut self, synced_properties: Array<Option<Gd<SyncedProperty>>>) {
        self.synced_properties = synced_properties;
        self.note_change();
    }

    #[func]
    fn set_attached_bodies(&mut self, attached_bodies: Array<Option<Gd<RigidBody3D>>>) {
        self.attached_bodies = attached_bodies;
        self.note_change();
    }

    #[func]
    fn set_starts_with_driver(&mut self, starts_with_driver: bool) {
        self.starts_with_driver = starts_with_driver;
        self.note_change();
    }

    #[func]
    fn set_seat_locked(&mut self, seat_locked: bool) {
        self.seat_locked = seat_locked;
        self.note_change();
    }

    #[func]
    fn set_public_visibility(&mut self, public_visibility: bool) {
        self.fetch_viewers();
        self.public_visibility = public_visibility;
        self.pass_viewers();
    }

    #[func]
    fn set_expected_top_speed(&mut self, expected_top_speed: f64) {
        self.expected_top_speed = expected_top_speed;
        self.note_change();
    }

    #[func]
    fn set_collision_likelihood(&mut self, collision_likelihood: f64) {
        self.collision_likelihood = collision_likelihood;
        self.note_change();
    }

    #[func]
    fn set_step_function(&mut self, step_function: Callable) {
        self.step_function = step_function;
        self.note_change();
    }
}

impl VehicleReplica {
    pub fn attachment(this: &Gd<Self>) -> Option<Rc<Attachment>> {
        this.bind().attachment.clone()
    }

    /// The node that an attachment works for.
    pub fn of(attachment: &Attachment) -> Gd<Self> {
        attachment.node().clone().cast()
    }

    /// Logs `problem` unless something with the same `topic` has been logged before, by it or by
    /// another vehicle of the same scene.
    fn complain_once(this: &Gd<Self>, topic: &str, problem: impl std::fmt::Display) {
        if !this.bind().complaints.iter().any(|old| old == topic) {
            this.clone().bind_mut().complaints.push(topic.to_owned());
            if Self::is_first_to_complain(this, topic) {
                crate::complain(&this.clone().upcast(), problem);
            }
        }
    }

    /// The tree keeps the list, since the mistake may be that there is no network, and is the same for all
    /// peers that a test stages.
    fn is_first_to_complain(this: &Gd<Self>, topic: &str) -> bool {
        const LIST: &str = "_vehicle_replica_complaints";
        let Some(mut tree) = this.is_inside_tree().then(|| this.get_tree()) else { return true };
        if !tree.has_meta(LIST) {
            tree.set_meta(LIST, &VarDictionary::new().to_variant());
        }
        let scene = this.get_owner().map(|root| root.get_scene_file_path()).unwrap_or_default();
        let mut list: VarDictionary = tree.get_meta(LIST).try_to().unwrap_or_default();
        list.insert(format!("{scene} {topic}").as_str(), true).is_none()
    }
}
