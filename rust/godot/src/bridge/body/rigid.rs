//! What only a `RigidBody3D` has: callbacks, sleep, freezing and impulses.

use std::cell::Cell;

use godot::classes::rigid_body_3d::FreezeMode;
use godot::classes::{PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Impulse, Motion, Twist};

use super::Body;
use super::wheels::Wheels;
use crate::bridge::convert::{self, to_godot};
use crate::bridge::direct::{Live, RigidCalls, SpatialCalls};

/// A box takes four slots for the ground and four for each thing that it hits.
const CONTACT_SLOTS: i32 = 16;

pub(super) struct Rigid {
    pub node: Gd<RigidBody3D>,
    /// Both as they were last read.
    pub gravity: Cell<Option<DVec3>>,
    pub mass: Cell<Option<f64>>,
    /// The physics state that its last callback had.
    pub state: Cell<Option<Gd<PhysicsDirectBodyState3D>>>,
    /// Some for a `VehicleBody3D`.
    pub wheels: Option<Wheels>,
    /// While it is frozen for the sake of being moved by transform: the mode that it had.
    frozen: Cell<Option<FreezeMode>>,
    /// Its transform when it was last seen asleep.
    slept_at: Cell<Transform3D>,
    hooked: Cell<bool>,
    /// Whether this has switched its custom integrator on.
    unforced: Cell<bool>,
}

impl Rigid {
    pub fn new(mut node: Gd<RigidBody3D>) -> Self {
        if node.get_max_contacts_reported() < CONTACT_SLOTS {
            node.set_max_contacts_reported(CONTACT_SLOTS);
        }
        Self {
            wheels: node.is_class("VehicleBody3D").then(Wheels::default),
            node,
            gravity: Cell::default(),
            mass: Cell::default(),
            state: Cell::default(),
            frozen: Cell::default(),
            slept_at: Cell::default(),
            hooked: Cell::default(),
            unforced: Cell::default(),
        }
    }

    /// Freezes a dynamic body, or thaws one that this has frozen.
    pub fn set_frozen(&self, frozen: bool) {
        if frozen && self.is_dynamic() {
            self.frozen.set(Some(self.node.get_freeze_mode()));
            self.freeze_safely();
            self.node.clone().set_freeze_enabled(true);
        } else if !frozen && let Some(mode) = self.frozen.take() {
            self.node.clone().set_freeze_mode(mode);
            self.node.clone().set_freeze_enabled(false);
        }
    }

    /// On GodotPhysics3D, a kinematically frozen `VehicleBody3D` fills with NaN when it moves.
    pub fn freeze_safely(&self) {
        if self.wheels.is_some() && self.node.get_freeze_mode() == FreezeMode::KINEMATIC {
            self.node.clone().set_freeze_mode(FreezeMode::STATIC);
        }
    }

    pub fn set_velocity(&self, velocity: Twist) {
        let mut node = self.node.clone();
        // A body that is both frozen and switched off would get its old velocity back later.
        let is_shelved = node.is_freeze_enabled() && !node.can_process();
        if is_shelved {
            node.set_freeze_enabled(false);
        }
        node.set_linear_velocity(to_godot(velocity.linear));
        node.set_angular_velocity(to_godot(velocity.angular));
        if is_shelved {
            node.set_freeze_enabled(true);
        }
        node.set_sleeping(false);
    }

    fn is_dynamic(&self) -> bool {
        Live::new(&self.node).is_some_and(|node| !node.is_freeze_enabled())
    }
}

/// For any other kind of body these do nothing, or say no.
impl Body {
    pub fn is_rigid(&self) -> bool {
        self.rigid.is_some()
    }

    /// Whether the physics engine moves it.
    pub fn is_dynamic(&self) -> bool {
        self.rigid.as_ref().is_some_and(Rigid::is_dynamic)
    }

    pub fn mass(&self) -> Option<f32> {
        self.rigid_node().map(|node| node.get_mass())
    }

    /// Has `callback` called in the body's force-integration step, or stops that.
    pub fn hook(&self, hooked: bool, callback: impl FnOnce() -> Callable) {
        if let Some(rigid) = &self.rigid
            && rigid.hooked.replace(hooked) != hooked
        {
            let callback = if hooked { callback() } else { Callable::invalid() };
            let mut server = PhysicsServer3D::singleton();
            if hooked && server.is_class("PhysicsServer3DExtension") {
                // godot-rapier passes the callback a state only if one has been asked for before. The
                // built-in engines, when on a thread of their own, refuse to give one outside a tick.
                self.direct_state();
            }
            server.body_set_force_integration_callback(rigid.node.get_rid(), &callback);
        }
    }

    /// Keeps the engine from adding gravity, damping and forces, or undoes that.
    pub fn set_unforced(&self, unforced: bool) {
        if let Some(rigid) = &self.rigid
            && unforced != rigid.unforced.get()
            && unforced != rigid.node.is_using_custom_integrator()
        {
            rigid.unforced.set(unforced);
            rigid.node.clone().set_use_custom_integrator(unforced);
        }
    }

    /// The physics state of a body that has had no callback this tick.
    pub fn direct_state(&self) -> Option<Gd<PhysicsDirectBodyState3D>> {
        PhysicsServer3D::singleton().body_get_direct_state(self.rigid_node()?.get_rid())
    }

    /// Takes the body off these `layers` in the physics server, and puts it back on all its others.
    pub fn leave_layers(&self, layers: u32) {
        if let Some(node) = self.rigid_node().filter(|_| self.exists() && !self.is_ghost()) {
            let kept = node.get_collision_layer() & !layers;
            PhysicsServer3D::singleton().body_set_collision_layer(node.get_rid(), kept);
        }
    }

    /// Whether it has fallen asleep. Its physics state may say otherwise by now, since a suspension
    /// has acted on that.
    pub fn has_fallen_asleep(&self) -> bool {
        self.rigid_node().is_some_and(|node| node.is_sleeping())
    }

    /// Notes where it sleeps, and returns whether that is a new place.
    pub fn note_resting_place(&self) -> bool {
        let place = self.node.get_transform();
        self.rigid.as_ref().is_some_and(|rigid| rigid.slept_at.replace(place) != place)
    }

    /// Whether the game has frozen or moved it since then, which need not wake it.
    pub fn is_disturbed(&self) -> bool {
        let Some(rigid) = &self.rigid else { return false };
        Live::new(&rigid.node)
            .is_some_and(|it| it.is_freeze_enabled() || it.get_transform() != rigid.slept_at.get())
    }

    /// Puts it to sleep, unless the game forbids that. A `VehicleBody3D` that has fallen asleep by
    /// itself is still simulated, as its authority is, and would crash otherwise if it were not.
    pub fn sleep(&self) {
        if let Some(node) =
            self.rigid_node().filter(|it| !it.is_sleeping() && it.is_able_to_sleep())
        {
            node.clone().set_sleeping(true);
        }
    }

    pub fn wake(&self) {
        if let Some(node) = self.rigid_node() {
            node.clone().set_sleeping(false);
        }
    }

    /// Applies an impulse, if physics moves the body. Returns what that has added to its velocity.
    pub fn apply_impulse(&self, Impulse { push, position }: Impulse) -> Twist {
        let Some(mut node) = self.rigid_node().filter(|_| self.is_dynamic()).cloned() else {
            return Twist::ZERO;
        };
        let centre = self.pose().position - self.origin.to_core(node.get_global_position());
        let torque = (position - centre).cross(push);
        let angular = convert::matrix(&node.get_inverse_inertia_tensor()) * torque;
        let gain = Twist { linear: push / f64::from(node.get_mass()), angular };
        // A body beyond the limits could not be sent any more.
        let share =
            (Motion::MAX_SPEED / gain.linear.length()).min(Motion::MAX_SPIN / angular.length());
        let share = (share / 2.0).min(1.0);
        node.apply_impulse_ex(to_godot(push * share)).position(to_godot(position)).done();
        node.set_sleeping(false);
        gain * share
    }

    /// Has the engine make its joints anew. Each keeps its last impulse, and would pass a NaN in that
    /// on for good.
    pub fn renew_joints(&self) {
        if let Some(body) = self.rigid_node().map(|node| node.get_rid()) {
            let mut server = PhysicsServer3D::singleton();
            let space = server.body_get_space(body);
            server.body_set_space(body, Rid::Invalid);
            server.body_set_space(body, space);
        }
    }

    pub(super) fn rigid_node(&self) -> Option<&Gd<RigidBody3D>> {
        self.rigid.as_ref().map(|rigid| &rigid.node)
    }
}
