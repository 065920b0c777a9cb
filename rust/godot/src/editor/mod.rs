//! What the addon does in the editor. Nothing here runs in a game.

mod plugin;
pub mod warnings;

use godot::classes::Engine;
use godot::prelude::*;

/// Whether this process is the editor. There the nodes must neither run nor change their scene.
pub fn is_running() -> bool {
    Engine::singleton().is_editor_hint()
}
