//! `VehicleReplica`: the node's properties, calls and signals.

mod attachment;
mod joining;

use std::rc::Rc;

use godot::classes::PhysicsDirectBodyState3D;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

pub use attachment::Attachment;

use crate::profile::ReplicaProfile;
use crate::synced_property::SyncedProperty;

/// Makes a vehicle appear on every peer where it really is, and crash as it would offline.
///
/// Put it under the body, in a scene that every peer has. On the multiplayer authority it
/// publishes the body's motion; elsewhere it steers the body after that. The game also needs one
/// [VehicleNetwork].
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct VehicleReplica {
    /// The [RigidBody3D] or [VehicleBody3D] to replicate; the parent when unset. Any other [Node3D]
    /// is moved by its transform.
    #[export]
    #[var(set)]
    body: Option<Gd<Node3D>>,
    /// How it sends, follows and crashes. When unset, the defaults for a car.
    #[export]
    profile: Option<Gd<ReplicaProfile>>,
    /// The vehicle's identity across peers. When empty, this node's path under the multiplayer root
    /// as it first enters the tree.
    #[export]
    #[var(set)]
    vehicle_id: GString,
    /// With Automatic, the node hooks into the body's force-integration step. With Manual, the
    /// body's own `_integrate_forces` calls [method integrate]. The motion is the same.
    #[export(enum = (Automatic = 0, Manual = 1))]
    integration: i32,
    /// The driver's inputs, which are written on replicas before `_physics_process`. When empty, a
    /// [VehicleBody3D]'s steering, engine force and brake. At most 16 numbers.
    #[export]
    controls: Array<Option<Gd<SyncedProperty>>>,
    /// The game's own guess, from 0 to 1, that this vehicle is about to collide. The larger of this
    /// and the built-in prediction counts. Set it on the peers where the vehicle is a replica.
    #[var]
    collision_likelihood: f64,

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

    /// Accepts an untyped array for `controls`, as the engine's own classes do.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let untyped = (property == "controls").then(|| value.try_to::<VarArray>().ok()).flatten();
        let typed =
            untyped.and_then(|list| list.iter_shared().map(|item| item.try_to().ok()).collect());
        typed.map(|controls| self.controls = controls).is_some()
    }

    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::PREDELETE {
            self.leave();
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
    const MANUAL: i32 = 1;

    /// The body has crashed into `other`, as this peer sees it. Walls count; the ground, kerbs and
    /// light props do not. `normal` points away from `other`, and `closing_speed` is in metres a
    /// second. Apply damage on the authority only.
    #[signal]
    fn collided(other: Option<Gd<Node>>, position: Vector3, normal: Vector3, closing_speed: f64);

    /// The body has jumped: by [method teleport], to its first pose, or to correct a large error.
    /// It comes on every peer, before the next `_physics_process`.
    #[signal]
    fn teleported();

    /// With [constant MANUAL] integration, call this first in the body's `_integrate_forces`, on
    /// every peer. A second call in one tick does nothing.
    #[func(gd_self)]
    fn integrate(this: Gd<Self>, state: Gd<PhysicsDirectBodyState3D>) {
        if let Some(attachment) = Self::attachment(&this) {
            attachment.integrate(state);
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
        Self::join(this.clone());
        let result = match Self::attachment(&this) {
            Some(attachment) => attachment.teleport(&transform, linear_velocity).map_err(|error| error.to_string()),
            None => Err("the node has not joined a network. Call it once the node, its body and a VehicleNetwork are in the tree".into()),
        };
        if let Err(problem) = result {
            crate::complain(&this.upcast(), format!("teleport() did nothing: {problem}"));
        }
    }

    /// Diagnostics, whose keys may change between releases: `offset` and `snapshot_age` in seconds,
    /// `error` in metres, `local_weight`, `collision_likelihood`, `snapshots` and `bytes`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let stats =
            self.attachment.as_ref().map(|attachment| attachment.stats()).unwrap_or_default();
        vdict! {
            "offset" => stats.follower.offset,
            "snapshot_age" => stats.follower.snapshot_age,
            "error" => stats.follower.error,
            "local_weight" => stats.follower.local_weight,
            "collision_likelihood" => stats.collision_likelihood,
            "snapshots" => stats.snapshots as i64,
            "bytes" => stats.bytes as i64,
        }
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

    /// Logs `problem` unless something with the same `topic` has been logged before.
    fn complain_once(this: &Gd<Self>, topic: &str, problem: impl std::fmt::Display) {
        if !this.bind().complaints.iter().any(|old| old == topic) {
            this.clone().bind_mut().complaints.push(topic.to_owned());
            crate::complain(&this.clone().upcast(), problem);
        }
    }
}
