//! What is under a vehicle. A ray finds that now and then, and a deck is then read in each tick.

use godot::classes::{PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Deck, Ground, Handle};
use vehicle_replica_core::session::Session;

use super::Attachment;

/// A loose body with less than this share of a vehicle's mass is no deck, only in its way.
const LEAST_DECK_MASS: f32 = 0.25;

/// What the last ray has found.
#[derive(Default)]
pub(super) enum Below {
    #[default]
    Nothing,
    Fixed,
    /// With the vehicle that it belongs to, as in [`Deck`].
    Deck(Gd<PhysicsBody3D>, Option<(Handle, Option<usize>)>),
}

impl Attachment {
    pub(super) fn look_below(&self) {
        let Some(session) = self.session_in_world() else { return };
        let vehicle = session.vehicle(self.handle);
        let (hull, direction) = (vehicle.hull(), vehicle.ground_direction());
        let stands = self.body.is_dynamic() || self.body.slides();
        let direction = direction.filter(|_| stands && !session.is_offline());
        drop(session);
        let hit = direction.and_then(|it| self.body.look_below(&hull, it));
        self.below.replace(hit.map_or(Below::Nothing, |hit| self.sort_ground(hit)));
    }

    pub(super) fn read_ground(&self) -> Ground {
        match &*self.below.borrow() {
            Below::Fixed => Ground::Fixed,
            Below::Deck(body, owner) if body.is_instance_valid() && body.is_inside_tree() => {
                // The node may be a tick behind, as the vehicle's own is.
                let state = PhysicsServer3D::singleton().body_get_direct_state(body.get_rid());
                let pose = state.map(|it| self.hub.origin.pose(&it.get_transform(), DVec3::ZERO));
                let pose = pose.filter(|it| it.position.is_finite() && it.rotation.is_normalized());
                let id = body.instance_id().to_i64() as u64;
                pose.map_or(Ground::Unknown, |pose| Ground::Deck(Deck { id, pose, owner: *owner }))
            }
            Below::Deck(..) | Below::Nothing => Ground::Unknown,
        }
    }

    /// Whether nothing that could catch the body is anywhere `down` from its `position`. Offline that is the
    /// game's own affair.
    pub(super) fn is_over_void(&self, session: &Session, position: DVec3, down: DVec3) -> bool {
        let hull = session.vehicle(self.handle).hull();
        let is_ground = |node: &Gd<Node>| {
            let is_part = self.part_index(node.instance_id().to_i64() as u64).is_some();
            let can_carry = |other| session.fleet().can_be_deck(other, self.handle);
            !is_part && self.hub.vehicle_of(node).is_none_or(can_carry)
        };
        !session.is_offline() && self.body.is_over_void(&hull, position, down, is_ground)
    }

    fn sort_ground(&self, hit: Gd<Object>) -> Below {
        let is_static = hit.is_class("StaticBody3D") && !hit.is_class("AnimatableBody3D");
        let (Ok(body), false) = (hit.try_cast::<PhysicsBody3D>(), is_static) else {
            return Below::Fixed;
        };
        let owner = self.hub.owner_of(body.instance_id().to_i64() as u64);
        let loose =
            body.clone().try_cast::<RigidBody3D>().ok().filter(|it| !it.is_freeze_enabled());
        let is_light = loose
            .zip(self.body.mass())
            .is_some_and(|(deck, own)| deck.get_mass() < own * LEAST_DECK_MASS);
        if is_light || owner.is_some_and(|(vehicle, _)| vehicle == self.handle) {
            Below::Fixed
        } else {
            Below::Deck(body, owner)
        }
    }
}
