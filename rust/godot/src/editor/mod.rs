//! What the addon does in the editor. The library of an exported game has almost none of it.

#[cfg(feature = "editor")]
mod plugin;
#[cfg(feature = "editor")]
mod warnings;

use godot::classes::Engine;
use godot::obj::Singleton;

/// Whether this process is the editor. There the nodes must neither run nor change their scene.
pub fn is_running() -> bool {
    Engine::singleton().is_editor_hint()
}

#[cfg(feature = "editor")]
pub use warnings::of as warnings_of;

#[cfg(not(feature = "editor"))]
pub fn warnings_of(
    _node: &godot::obj::Gd<godot::classes::Node>,
) -> godot::builtin::PackedStringArray {
    Default::default()
}
