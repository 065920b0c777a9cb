//! Hiding a node for a while, and then leaving it as visible as the game has wanted it.

use std::cell::Cell;

use godot::prelude::*;

/// While the node is hidden: whether the game has it visible.
#[derive(Default)]
pub struct Veil(Cell<Option<bool>>);

impl Veil {
    /// Hides `node`, or undoes that.
    pub fn draw(&self, node: &Gd<Node3D>, is_drawn: bool) {
        let before = self.0.get();
        if (is_drawn || before.is_some()) && node.is_instance_valid() {
            let is_wanted = before == Some(true) || node.is_visible();
            self.0.set(is_drawn.then_some(is_wanted));
            node.clone().set_visible(is_wanted && !is_drawn);
        }
    }
}
