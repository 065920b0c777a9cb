//! The node that a replica moves, and the changes made to it, each of which can be undone.

mod shape;
mod state;

use std::cell::{Cell, OnceCell};

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::rigid_body_3d::FreezeMode;
use godot::classes::{
    CollisionObject3D, PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D,
    SphereShape3D, VehicleBody3D,
};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Barrier, Hull, Motion, Pose};

use crate::bridge::direct::{Live, RigidCalls, SpatialCalls};
use crate::bridge::hider::{Cover, Hider};
use crate::bridge::{Origin, convert};
pub use shape::bounds;

/// A box takes four slots for the ground and four for each thing that it hits.
const CONTACT_SLOTS: i32 = 16;

/// How far beyond its shapes a body's wheels or legs may reach, in metres.
const SUPPORT_REACH: real = 1.0;

pub struct Body {
    pub node: Gd<Node3D>,
    pub rigid: Option<Gd<RigidBody3D>>,
    collider: Option<Gd<CollisionObject3D>>,
    origin: Origin,
    /// The centre of mass in the body's own axes, once a physics step has told it.
    centre: Cell<Option<DVec3>>,
    hider: Hider,
    /// Whether it has been taken out of all collisions.
    is_ghost: Cell<bool>,
    /// Both as they were last read.
    gravity: Cell<Option<DVec3>>,
    mass: Cell<Option<f64>>,
    /// While it is frozen for the sake of being moved by transform: the mode that it had.
    frozen: Cell<Option<FreezeMode>>,
    /// Its transform when it was last seen asleep.
    slept_at: Cell<Transform3D>,
    hooked: Cell<bool>,
    /// Whether this has switched its custom integrator on.
    unforced: Cell<bool>,
    surroundings: OnceCell<Gd<SphereShape3D>>,
    /// The physics state that its last callback had.
    state: Cell<Option<Gd<PhysicsDirectBodyState3D>>>,
}

impl Body {
    pub fn new(node: Gd<Node3D>, origin: &Origin) -> Self {
        let mut rigid = node.clone().try_cast::<RigidBody3D>().ok();
        if let Some(rigid) =
            rigid.as_mut().filter(|rigid| rigid.get_max_contacts_reported() < CONTACT_SLOTS)
        {
            rigid.set_max_contacts_reported(CONTACT_SLOTS);
        }
        Self {
            collider: node.clone().try_cast().ok(),
            node,
            rigid,
            origin: origin.clone(),
            centre: Cell::default(),
            hider: Hider::default(),
            is_ghost: Cell::default(),
            gravity: Cell::default(),
            mass: Cell::default(),
            frozen: Cell::default(),
            slept_at: Cell::default(),
            hooked: Cell::default(),
            unforced: Cell::default(),
            surroundings: OnceCell::new(),
            state: Cell::default(),
        }
    }

    pub fn id(&self) -> u64 {
        self.node.instance_id_unchecked().to_i64() as u64
    }

    pub fn is_in_world(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    /// Whether the physics engine moves it.
    pub fn is_dynamic(&self) -> bool {
        self.rigid.as_ref().and_then(Live::new).is_some_and(|rigid| !rigid.is_freeze_enabled())
    }

    pub fn pose(&self) -> Pose {
        self.pose_at(&self.node.get_global_transform())
    }

    /// Its motion outside a callback.
    pub fn motion(&self) -> Motion {
        match self.direct_state() {
            Some(state) if self.is_dynamic() => self.read_motion(&state),
            _ => Motion { pose: self.pose(), ..Motion::default() },
        }
    }

    /// Whether it has no weight, or something that `is_ground` is near enough to carry it.
    pub fn has_ground(&self, hull: &Hull, is_ground: impl FnMut(&Gd<Node>) -> bool) -> bool {
        let weightless = self.rigid.as_ref().is_some_and(|rigid| rigid.get_gravity_scale() <= 0.0);
        // With physics on its own thread, a new shape can be used only from the next tick on.
        let Some(sphere) = self.surroundings.get() else {
            let mut sphere = SphereShape3D::new_gd();
            sphere.set_radius(hull.radius() as real + SUPPORT_REACH);
            self.surroundings.get_or_init(|| sphere);
            return true;
        };
        let position = self.origin.to_godot(self.pose().position);
        self.collider
            .as_ref()
            .is_none_or(|body| weightless || shape::is_near(body, position, sphere, is_ground))
    }

    /// The first body below it, as far as wheels or legs reach in that `direction`.
    pub fn look_below(&self, hull: &Hull, direction: DVec3) -> Option<Gd<Object>> {
        let pose = self.pose();
        let (from, own) = (pose.shifted(hull.centre).position, pose.rotation.inverse() * direction);
        let length = own.abs().dot(hull.half_size) + f64::from(SUPPORT_REACH);
        let ends = [from, from + direction * length].map(|it| self.origin.to_godot(it));
        shape::first_hit(self.collider.as_ref()?, ends)
    }

    /// The first scenery that it would meet on a line.
    pub fn look_along(&self, line: [DVec3; 2]) -> Option<Barrier> {
        let ends = line.map(|it| self.origin.to_godot(it));
        let [position, normal] = shape::first_scenery(self.collider.as_ref()?, ends)?;
        Some(Barrier { position: self.origin.to_core(position), normal: convert::to_core(normal) })
    }

    pub fn pose_at(&self, transform: &Transform3D) -> Pose {
        self.origin.pose(transform, self.centre())
    }

    /// The inverse.
    pub fn transform_at(&self, pose: &Pose) -> Transform3D {
        self.origin.transform(pose, self.centre())
    }

    /// The box around its collision shapes, about its origin.
    pub fn bounds(&self) -> Option<Hull> {
        self.collider.as_ref().and_then(shape::bounds)
    }

    /// Has `callback` called in the body's force-integration step, or stops that.
    pub fn hook(&self, hooked: bool, callback: impl FnOnce() -> Callable) {
        if let Some(rigid) = &self.rigid
            && self.hooked.replace(hooked) != hooked
        {
            let callback = if hooked { callback() } else { Callable::invalid() };
            let mut server = PhysicsServer3D::singleton();
            if hooked && server.is_class("PhysicsServer3DExtension") {
                // godot-rapier passes the callback a state only if one has been asked for before. The
                // built-in engines, when on a thread of their own, refuse to give one outside a tick.
                self.direct_state();
            }
            server.body_set_force_integration_callback(rigid.get_rid(), &callback);
        }
    }

    /// Keeps the engine from adding gravity, damping and forces, or undoes that.
    pub fn set_unforced(&self, unforced: bool) {
        if unforced != self.unforced.get()
            && let Some(rigid) = self.rigid.as_ref()
            && unforced != rigid.is_using_custom_integrator()
        {
            self.unforced.set(unforced);
            rigid.clone().set_use_custom_integrator(unforced);
        }
    }

    /// The physics state of a body that has had no callback this tick.
    pub fn direct_state(&self) -> Option<Gd<PhysicsDirectBodyState3D>> {
        PhysicsServer3D::singleton().body_get_direct_state(self.rigid.as_ref()?.get_rid())
    }

    pub fn cover(&self, cover: Cover) {
        self.hider.apply(&self.node, cover);
    }

    pub fn is_ghost(&self) -> bool {
        self.is_ghost.get()
    }

    /// Takes the body out of all collisions, or undoes that. The layers change in the physics server
    /// only, so the node's own properties remain the game's.
    pub fn set_ghost(&self, is_ghost: bool) {
        if !self.is_ghost.replace(is_ghost) && !is_ghost {
            return;
        }
        if let Some(collider) =
            self.collider.as_ref().filter(|collider| collider.is_class("PhysicsBody3D"))
        {
            let keep = |bits: u32| if is_ghost { 0 } else { bits };
            let mut server = PhysicsServer3D::singleton();
            server
                .body_set_collision_layer(collider.get_rid(), keep(collider.get_collision_layer()));
            server.body_set_collision_mask(collider.get_rid(), keep(collider.get_collision_mask()));
        }
    }

    /// Takes the body off these `layers` in the same way, and puts it back on all its others.
    pub fn leave_layers(&self, layers: u32) {
        if let Some(rigid) = self.rigid.as_ref().filter(|_| !self.is_ghost()) {
            let kept = rigid.get_collision_layer() & !layers;
            PhysicsServer3D::singleton().body_set_collision_layer(rigid.get_rid(), kept);
        }
    }

    /// Freezes a dynamic body, or thaws one that this has frozen. It waits for the first physics
    /// step, since GodotPhysics3D works out no centre of mass for a frozen body.
    pub fn set_frozen(&self, frozen: bool) {
        let Some(rigid) = &self.rigid else { return };
        if frozen && self.is_dynamic() && self.centre.get().is_some() {
            self.frozen.set(Some(rigid.get_freeze_mode()));
            freeze_safely(rigid);
            rigid.clone().set_freeze_enabled(true);
        } else if !frozen && let Some(mode) = self.frozen.take() {
            rigid.clone().set_freeze_mode(mode);
            rigid.clone().set_freeze_enabled(false);
        }
    }

    /// Moves the node, keeping its scale.
    pub fn set_pose(&self, pose: &Pose) {
        let mut transform = self.transform_at(pose);
        match &self.rigid {
            Some(rigid) => freeze_safely(rigid),
            None => {
                transform.basis =
                    transform.basis * Basis::from_scale(self.node.get_global_basis().get_scale())
            }
        }
        self.node.clone().set_global_transform(transform);
    }

    /// Whether it has fallen asleep. Its physics state may say otherwise by now, since a suspension
    /// has acted on that.
    pub fn has_fallen_asleep(&self) -> bool {
        self.rigid.as_ref().is_some_and(|rigid| rigid.is_sleeping())
    }

    /// Notes where it sleeps, and returns whether that is a new place.
    pub fn note_resting_place(&self) -> bool {
        let place = self.node.get_transform();
        self.slept_at.replace(place) != place
    }

    /// Whether the game has frozen or moved it since then, which need not wake it.
    pub fn is_disturbed(&self) -> bool {
        let rigid = self.rigid.as_ref().and_then(Live::new);
        rigid.is_some_and(|it| it.is_freeze_enabled() || it.get_transform() != self.slept_at.get())
    }

    /// Puts it to sleep, unless the game forbids that. A `VehicleBody3D` that has fallen asleep by
    /// itself is still simulated, as its authority is, and would crash otherwise if it were not.
    pub fn sleep(&self) {
        if let Some(rigid) =
            self.rigid.as_ref().filter(|it| !it.is_sleeping() && it.is_able_to_sleep())
        {
            rigid.clone().set_sleeping(true);
        }
    }

    pub fn wake(&self) {
        if let Some(mut rigid) = self.rigid.clone() {
            rigid.set_sleeping(false);
        }
    }

    /// Moves the node and its physics body, with no sweep.
    pub fn place(&self, motion: &Motion) {
        self.set_pose(&motion.pose);
        let node = self.node.clone();
        self.arrive();
        let velocity = convert::to_godot(motion.velocity.linear);
        if let Some(mut rigid) = self.rigid.clone() {
            // A body that is both frozen and switched off would get its old velocity back later.
            let is_shelved = rigid.is_freeze_enabled() && !rigid.can_process();
            is_shelved.then(|| rigid.set_freeze_enabled(false));
            rigid.set_linear_velocity(velocity);
            rigid.set_angular_velocity(convert::to_godot(motion.velocity.angular));
            is_shelved.then(|| rigid.set_freeze_enabled(true));
            rigid.set_sleeping(false);
        } else if let Ok(mut character) = node.try_cast::<godot::classes::CharacterBody3D>() {
            character.set_velocity(velocity);
        }
    }

    /// Makes the physics body jump to the node. A kinematic one would otherwise sweep there in the
    /// next step, and take along whoever stands beside it.
    pub fn arrive(&self) {
        self.node.clone().force_update_transform();
        let Ok(solid) = self.node.clone().try_cast::<PhysicsBody3D>() else { return };
        if !(solid.is_class("CharacterBody3D") || solid.is_class("AnimatableBody3D")) {
            return;
        }
        let (mut server, body) = (PhysicsServer3D::singleton(), solid.get_rid());
        for mode in [BodyMode::STATIC, BodyMode::KINEMATIC] {
            server.body_set_mode(body, mode);
            server.body_set_state(
                body,
                BodyState::TRANSFORM,
                &solid.get_global_transform().to_variant(),
            );
        }
    }

    /// Has the engine make its joints anew. Each keeps its last impulse, and would pass a NaN in that
    /// on for good.
    pub fn renew_joints(&self) {
        if let Some(body) = self.rigid.as_ref().map(|rigid| rigid.get_rid()) {
            let mut server = PhysicsServer3D::singleton();
            let space = server.body_get_space(body);
            server.body_set_space(body, Rid::Invalid);
            server.body_set_space(body, space);
        }
    }

    /// Undoes all that has been done to the body.
    pub fn release(&self) {
        if self.node.is_instance_valid() {
            self.hook(false, Callable::invalid);
            self.set_unforced(false);
            self.set_frozen(false);
            self.set_ghost(false);
            self.leave_layers(0);
            self.cover(Cover::None);
        }
    }

    fn centre(&self) -> DVec3 {
        self.centre.get().unwrap_or_default()
    }
}

/// On GodotPhysics3D, a kinematically frozen `VehicleBody3D` fills with NaN when it moves.
fn freeze_safely(rigid: &Gd<RigidBody3D>) {
    if rigid.get_freeze_mode() == FreezeMode::KINEMATIC
        && rigid.clone().try_cast::<VehicleBody3D>().is_ok()
    {
        rigid.clone().set_freeze_mode(FreezeMode::STATIC);
    }
}
