//! The editor plugin, which Godot switches on by itself.

use godot::classes::{EditorInterface, EditorPlugin, GDScript, IEditorPlugin};
use godot::prelude::*;

use super::warnings::Watch;

/// The menu items, the inspector's button and their windows.
const TOOLS: &str = "res://addons/vehicle_replica/editor/tools.gd";
/// Seconds between looks at the open scene. Much that a warning depends on changes with no signal.
const WATCH_INTERVAL: f64 = 0.5;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct VehicleReplicaPlugin {
    tools: Option<Gd<Node>>,
    watch: Watch,
    since_watched: f64,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for VehicleReplicaPlugin {
    #[func(gd_self)]
    fn enter_tree(mut this: Gd<Self>) {
        let tools = try_load::<GDScript>(TOOLS)
            .ok()
            .and_then(|mut script| script.instantiate(&[]).try_to::<Gd<Node>>().ok());
        let Some(tools) = tools else {
            return godot_error!(
                "Vehicle Replica: cannot load {TOOLS}, so its editor tools are missing. Install the whole addon in that folder."
            );
        };
        this.add_child(&tools);
        this.bind_mut().tools = Some(tools);
    }

    #[func(gd_self)]
    fn exit_tree(mut this: Gd<Self>) {
        let tools = this.bind_mut().tools.take();
        tools.into_iter().for_each(Gd::free);
    }

    #[func(gd_self)]
    fn process(mut this: Gd<Self>, delta: f64) {
        let mut plugin = this.bind_mut();
        plugin.since_watched += delta;
        if plugin.since_watched < WATCH_INTERVAL {
            return;
        }
        plugin.since_watched = 0.0;
        let mut watch = std::mem::take(&mut plugin.watch);
        drop(plugin);
        watch.look_at(EditorInterface::singleton().get_edited_scene_root());
        this.bind_mut().watch = watch;
    }
}
