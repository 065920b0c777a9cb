//! What can be told of a node's script without running it.

use godot::classes::Script;
use godot::prelude::*;

/// What a script says of one of its variables.
pub enum Declaration {
    /// Its entry in the script's property list.
    Variable(VarDictionary),
    Missing,
    /// The script is in another language, does not compile, or makes up properties in `_get`.
    Unknown,
}

/// Whether a script of `nodes` is known to have `text` in its code.
pub fn contain(nodes: impl IntoIterator<Item = Gd<Node>>, text: &str) -> bool {
    nodes.into_iter().flat_map(|node| chain(&node)).any(|script| has(&script, text))
}

/// The same, but true also if a script is not GDScript, in which things are spelt otherwise.
pub fn may_contain(nodes: impl IntoIterator<Item = Gd<Node>>, text: &str) -> bool {
    let mut scripts = nodes.into_iter().flat_map(|node| chain(&node));
    scripts.any(|script| !script.is_class("GDScript") || has(&script, text))
}

pub fn declaration(node: &Gd<Node>, name: &str) -> Declaration {
    let Some(script) = chain(node).next() else { return Declaration::Missing };
    let named =
        |entry: &VarDictionary| entry.get("name").is_some_and(|own| own.to_string() == name);
    match script.get_script_property_list().iter_shared().find(named) {
        Some(entry) => Declaration::Variable(entry),
        None if script.get_instance_base_type().is_empty() => Declaration::Unknown,
        None if may_contain([node.clone()], "func _get(") => Declaration::Unknown,
        None => Declaration::Missing,
    }
}

/// A node's script and those that it extends.
fn chain(node: &Gd<Node>) -> impl Iterator<Item = Gd<Script>> + use<> {
    std::iter::successors(node.get_script(), |script| script.get_base_script())
}

fn has(script: &Gd<Script>, text: &str) -> bool {
    let source = script.get_source_code().to_string();
    source.lines().any(|line| !line.trim_start().starts_with('#') && line.contains(text))
}
