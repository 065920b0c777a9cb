//! Hiding a node for a while, and then leaving it as visible as the game has wanted it.

use std::cell::Cell;

use godot::classes::{RenderingServer, VisualInstance3D};
use godot::prelude::*;

/// How a node is kept from view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    /// It is not.
    None,
    /// Only the renderer is told, so `visible` remains the game's.
    Undrawn,
    /// `visible` is off, which the game can see. But the engine does not tell when a hidden node is
    /// hidden again.
    Hidden,
}

#[derive(Default)]
pub struct Hider {
    /// While the node is hidden: whether the game has it visible.
    is_wanted: Cell<Option<bool>>,
    is_undrawn: Cell<bool>,
}

impl Hider {
    /// Covers `node`, and undoes any other cover.
    pub fn apply(&self, node: &Gd<Node3D>, cover: Cover) {
        let (is_undrawn, is_hidden) = (cover == Cover::Undrawn, cover == Cover::Hidden);
        if (self.is_undrawn.replace(is_undrawn) || is_undrawn) && node.is_instance_valid() {
            set_drawn(node.clone().upcast(), !is_undrawn);
        }
        let before = self.is_wanted.get();
        if (is_hidden || before.is_some()) && node.is_instance_valid() {
            let is_wanted = before == Some(true) || node.is_visible();
            self.is_wanted.set(is_hidden.then_some(is_wanted));
            node.clone().set_visible(is_wanted && !is_hidden);
        }
    }
}

/// Has the renderer leave out `node` and all under it, or draw what is visible of them.
fn set_drawn(node: Gd<Node>, is_drawn: bool) {
    for child in node.get_children_ex().include_internal(true).done().iter_shared() {
        set_drawn(child, is_drawn);
    }
    if let Ok(visual) = node.try_cast::<VisualInstance3D>() {
        let is_visible = is_drawn && visual.is_inside_tree() && visual.is_visible_in_tree();
        RenderingServer::singleton().instance_set_visible(visual.get_instance(), is_visible);
    }
}
