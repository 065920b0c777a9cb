//! The node that a replica moves, and the changes made to it, each of which can be undone.
//!
//! Only this module knows which kind of node that is: a rigid body, a character, or any other `Node3D`.

mod casts;
mod character;
mod rigid;
mod shape;
mod state;
mod surroundings;
mod wheels;

use std::cell::Cell;

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{CollisionObject3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Hull, Motion, PeerId, Pose};

use crate::bridge::Origin;
use crate::bridge::direct::{Live, NodeCalls};
use crate::bridge::hider::{Cover, Hider};
pub use casts::update_casts;
use character::Character;
use rigid::Rigid;
pub use shape::bounds;
use surroundings::Probes;

pub struct Body {
    node: Gd<Node3D>,
    /// At most one of these two.
    rigid: Option<Rigid>,
    character: Option<Box<Character>>,
    collider: Option<Gd<CollisionObject3D>>,
    origin: Origin,
    /// The centre of mass in the body's own axes, once a physics step has told it.
    centre: Cell<Option<DVec3>>,
    hider: Hider,
    /// Whether it has been taken out of all collisions.
    is_ghost: Cell<bool>,
    probes: Probes,
}

/// Its node.
impl Body {
    pub fn new(node: Gd<Node3D>, origin: &Origin) -> Self {
        Self {
            rigid: node.clone().try_cast().ok().map(Rigid::new),
            character: node.clone().try_cast().ok().map(Character::new).map(Box::new),
            collider: node.clone().try_cast().ok(),
            node,
            origin: origin.clone(),
            centre: Cell::default(),
            hider: Hider::default(),
            is_ghost: Cell::default(),
            probes: Probes::default(),
        }
    }

    pub fn id(&self) -> u64 {
        self.node.instance_id_unchecked().to_i64() as u64
    }

    /// Where the paths to other nodes start. It is not for reading or moving the body.
    pub fn root(&self) -> &Gd<Node3D> {
        &self.node
    }

    /// Whether it has not been freed.
    pub fn exists(&self) -> bool {
        self.node.is_instance_valid()
    }

    pub fn is_in_world(&self) -> bool {
        self.exists() && self.node.is_inside_tree()
    }

    /// Whether it is neither paused nor switched off.
    pub fn is_running(&self) -> bool {
        self.node.can_process()
    }

    pub fn is_above(&self, node: &Gd<impl Inherits<Node>>) -> bool {
        self.exists() && self.node.is_ancestor_of(node)
    }

    /// Whether this one's node goes along with that of `other` by itself.
    pub fn is_under(&self, other: &Body) -> bool {
        other.is_above(&self.node)
    }

    /// # Safety
    /// It must not have been freed.
    pub unsafe fn authority(&self) -> PeerId {
        // SAFETY: the caller vouches for it.
        unsafe { Live::vouch(&self.node) }.get_multiplayer_authority() as PeerId
    }

    pub fn set_authority(&self, peer: PeerId) {
        if self.exists() {
            self.node.clone().set_multiplayer_authority_ex(peer).recursive(false).done();
        }
    }

    /// For collision exceptions, if it can collide.
    pub fn solid(&self) -> Option<Gd<PhysicsBody3D>> {
        self.exists().then(|| self.node.clone().try_cast().ok())?
    }

    /// The box around its collision shapes, about its origin.
    pub fn bounds(&self) -> Option<Hull> {
        self.collider.as_ref().and_then(shape::bounds)
    }
}

/// Its place.
impl Body {
    pub fn pose(&self) -> Pose {
        self.pose_to_come().unwrap_or_else(|| self.pose_at(&self.node.get_global_transform()))
    }

    /// Its motion outside a callback.
    pub fn motion(&self) -> Motion {
        match self.direct_state() {
            Some(state) if self.is_dynamic() => self.read_motion(&state),
            _ => Motion { pose: self.pose(), ..Motion::default() },
        }
    }

    pub fn pose_at(&self, transform: &Transform3D) -> Pose {
        self.origin.pose(transform, self.centre())
    }

    /// The inverse of [`Body::pose_at`].
    pub fn transform_at(&self, pose: &Pose) -> Transform3D {
        self.origin.transform(pose, self.centre())
    }

    /// Moves the node, keeping its scale.
    pub fn set_pose(&self, pose: &Pose) {
        self.forget_pose_to_come();
        if let Some(rigid) = &self.rigid {
            rigid.freeze_safely();
        }
        self.node.clone().set_global_transform(self.scaled_transform_at(pose));
    }

    /// Moves the node and its physics body, with no sweep.
    pub fn place(&self, motion: &Motion) {
        self.set_pose(&motion.pose);
        self.arrive();
        self.still_wheels();
        if let Some(rigid) = &self.rigid {
            rigid.set_velocity(motion.velocity);
        } else if let Some(character) = &self.character {
            character.set_velocity(motion.velocity.linear);
        }
    }

    /// Makes all of the engine see that it has jumped.
    pub fn finish_jump(&self) {
        if self.rigid.is_none() && self.is_in_world() {
            self.arrive();
        }
        self.node.clone().reset_physics_interpolation();
        // The reset has switched their drawing on, and leaves them a tick ahead of the body.
        self.still_wheels();
    }

    /// Makes the physics body jump to the node. A kinematic one would otherwise sweep there in the
    /// next step, and take along whoever stands beside it.
    fn arrive(&self) {
        self.node.clone().force_update_transform();
        let is_kinematic = self.character.is_some() || self.node.is_class("AnimatableBody3D");
        let Some(solid) = self.solid().filter(|_| is_kinematic) else { return };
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

    fn scaled_transform_at(&self, pose: &Pose) -> Transform3D {
        let mut transform = self.transform_at(pose);
        if self.rigid.is_none() {
            transform.basis =
                transform.basis * Basis::from_scale(self.node.get_global_basis().get_scale());
        }
        transform
    }

    fn centre(&self) -> DVec3 {
        self.centre.get().unwrap_or_default()
    }
}

/// Its part in the world.
impl Body {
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
        if let Some(solid) = self.solid() {
            let keep = |bits: u32| if is_ghost { 0 } else { bits };
            let mut server = PhysicsServer3D::singleton();
            server.body_set_collision_layer(solid.get_rid(), keep(solid.get_collision_layer()));
            server.body_set_collision_mask(solid.get_rid(), keep(solid.get_collision_mask()));
        }
    }

    /// Keeps the engine from moving it, or undoes that. For a rigid body this waits for the first physics
    /// step, since GodotPhysics3D works out no centre of mass for a frozen one.
    pub fn set_frozen(&self, frozen: bool) {
        if let Some(rigid) = &self.rigid {
            rigid.set_frozen(frozen && self.centre.get().is_some());
        } else if let Some(character) = &self.character {
            character.ignore_platforms(frozen);
        }
    }

    /// Undoes all that has been done to the body.
    pub fn release(&self) {
        if self.exists() {
            self.hook(false, Callable::invalid);
            self.set_unforced(false);
            self.set_frozen(false);
            self.set_ghost(false);
            self.leave_layers(0);
            self.cover(Cover::None);
            self.forget_pose_to_come();
            self.release_wheels();
        }
    }
}
