//! Classes of the engine that an export template may have been stripped of.
//!
//! Without `Path3D`, a `TrafficLane` is a plain `Node3D`. So the library loads with a clean log, levels
//! open whole, and only a game that has traffic is told.

use godot::prelude::*;
use godot::sys;

use super::{engine, name_at, pointer_to};

/// What to tell the game's developer if the engine lacks any of the `classes` that a `feature` needs.
pub fn lacking(feature: &str, classes: &[&str]) -> Option<String> {
    let missing: Vec<_> = classes.iter().copied().filter(|it| !exists(&(*it).into())).collect();
    (!missing.is_empty()).then(|| {
        format!(
            "{feature} is off, since this Godot was built without {}. Keep these classes in the export template's build profile: {}",
            missing.join(" and "),
            classes.join(", ")
        )
    })
}

fn exists(class: &StringName) -> bool {
    // SAFETY: the name outlives the call.
    !unsafe { (engine().find_class)(pointer_to(class)) }.is_null()
}

/// What takes the place of `class`, if that is missing and one of ours extends it.
fn substitute(class: &StringName) -> Option<StringName> {
    (!exists(class) && *class == "Path3D").then(|| "Node3D".into())
}

pub unsafe extern "C" fn register(
    library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    parent: sys::GDExtensionConstStringNamePtr,
    functions: *const sys::GDExtensionClassCreationInfo4,
) {
    // SAFETY: the bindings pass a name, and the rest is passed on as it came.
    unsafe {
        let substitute = substitute(name_at(parent));
        (engine().register)(
            library,
            class,
            substitute.as_ref().map_or(parent, pointer_to),
            functions,
        );
    }
}

pub unsafe extern "C" fn construct(
    class: sys::GDExtensionConstStringNamePtr,
) -> sys::GDExtensionObjectPtr {
    // SAFETY: the bindings pass a name. Methods of the missing class are never found, so none is called.
    unsafe { (engine().construct)(substitute(name_at(class)).as_ref().map_or(class, pointer_to)) }
}
