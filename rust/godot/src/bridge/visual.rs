//! The node that shows a vehicle apart from its body.

use std::cell::Cell;

use godot::prelude::*;
use vehicle_replica_core::glam::{DQuat, DVec3};

use super::convert;
use super::hider::{Cover, Hider};

pub struct Visual {
    pub node: Gd<Node3D>,
    hider: Hider,
    /// From the body to it, as the game's scripts have last left the two.
    offset: Cell<Vector3>,
}

impl Visual {
    /// Whether `node` can be turned without turning `body`.
    pub fn suits(node: &Gd<Node3D>, body: &Gd<Node3D>) -> bool {
        node != body && !node.is_ancestor_of(body)
    }

    pub fn new(node: Gd<Node3D>, body: &Gd<Node3D>) -> Self {
        let visual = Self { node, hider: Hider::default(), offset: Cell::default() };
        visual.note_offset(body);
        visual
    }

    /// None while it is out of the world.
    pub fn rotation(&self) -> Option<DQuat> {
        self.is_in_world()
            .then(|| convert::pose(&self.node.get_global_transform(), DVec3::ZERO).rotation)
    }

    /// Turns it, keeping its scale.
    pub fn turn_to(&self, rotation: DQuat) {
        if self.is_in_world() && rotation.is_finite() {
            let mut node = self.node.clone();
            let parent = node.get_parent_node_3d().map(|it| it.get_global_transform());
            let parent =
                parent.map_or(DQuat::IDENTITY, |it| convert::pose(&it, DVec3::ZERO).rotation);
            let [x, y, z, w] =
                (parent.inverse() * rotation).normalize().to_array().map(|it| it as real);
            node.set_quaternion(Quaternion::new(x, y, z, w));
        }
    }

    pub fn note_offset(&self, body: &Gd<Node3D>) {
        if self.is_in_world() && body.is_inside_tree() {
            self.offset.set(self.node.get_global_position() - body.get_global_position());
        }
    }

    /// Puts it beside a `body` that has jumped, with no streak.
    pub fn catch_up(&self, body: &Gd<Node3D>) {
        if self.is_in_world() && body.is_inside_tree() {
            let mut node = self.node.clone();
            if node.is_set_as_top_level() || !body.is_ancestor_of(&node) {
                node.set_global_position(body.get_global_position() + self.offset.get());
            }
            node.reset_physics_interpolation();
        }
    }

    pub fn cover(&self, cover: Cover) {
        self.hider.apply(&self.node, cover);
    }

    fn is_in_world(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }
}
