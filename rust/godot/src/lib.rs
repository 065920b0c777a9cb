//! The Vehicle Replica GDExtension: it reads the engine, asks the core and writes back.
//!
//! Game code runs inside many engine calls (setters, signals), and may call back into these
//! classes. So no such call is made while the core or one of these objects is borrowed.

mod bridge;
mod editor;
mod entry;
mod files;
mod link;
mod mistakes;
mod nodes;
mod overlay;
mod packed;
mod resources;
#[cfg(feature = "editor")]
mod testing;
mod traffic;
#[cfg(feature = "editor")]
mod tuner;

use godot::prelude::*;
#[cfg(all(target_os = "android", feature = "own-unwinder"))]
use unwinding as _;

/// Logs an error that names `node`. `problem` gives the cause and the fix.
fn complain(node: &Gd<Node>, problem: impl std::fmt::Display) {
    godot_error!("{}: {problem}.", describe(node));
}

fn describe(node: &Gd<Node>) -> String {
    let name = if node.is_inside_tree() {
        node.get_path().to_string()
    } else {
        node.get_name().to_string()
    };
    format!("{} \"{name}\"", node.get_class())
}
