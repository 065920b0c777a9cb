//! Looking for a `VehicleNetwork` in the project's other files.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::classes::{
    EditorFileSystemDirectory, EditorInterface, FileAccess, ProjectSettings, ResourceUid,
};
use godot::prelude::*;

/// The addon's own scripts make networks, but not the game's.
const ADDON: &str = "res://addons/vehicle_replica/";
const EXTENSIONS: [&str; 4] = [".tscn", ".scn", ".gd", ".cs"];

/// What a file has to do with a `VehicleNetwork`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    None,
    /// It is one, and counts once something uses it.
    Network,
    /// It is a scene with one somewhere below its root.
    Holder,
    /// It is code that may make one.
    Maker,
}

struct Digest {
    /// Its time and length when it was read.
    stamp: (Option<std::time::SystemTime>, u64),
    role: Role,
    /// The names of the scenes and scripts that it refers to.
    uses: Vec<String>,
}

thread_local! {
    static DIGESTS: RefCell<HashMap<String, Digest>> = RefCell::default();
    /// The file that had a network last time, and is tried first.
    static LAST_FOUND: RefCell<String> = RefCell::default();
}

/// The name of an autoload that is or holds a network, and is not `file` or built on it.
pub fn network_autoload(file: &str) -> Option<String> {
    let has_network = |path: &str| matches!(role(path), Role::Network | Role::Holder);
    let autoloads = autoloads();
    if autoloads.iter().any(|(_, path)| path == file || uses(path, file)) {
        return None;
    }
    autoloads.into_iter().find(|(_, path)| has_network(path)).map(|(name, _)| name)
}

/// Whether the game may get a network from anywhere but `file`.
pub fn has_network(file: &str) -> bool {
    let provides = |path: &str| path != file && matches!(role(path), Role::Holder | Role::Maker);
    if autoloads().iter().any(|(_, path)| role(path) != Role::None)
        || provides(&LAST_FOUND.with_borrow(String::clone))
    {
        return true;
    }
    let system = EditorInterface::singleton().get_resource_filesystem();
    let Some(root) =
        system.filter(|system| !system.is_scanning()).and_then(|it| it.get_filesystem())
    else {
        return true;
    };
    let mut files = Vec::new();
    list(&root, &mut files);
    if let Some(path) = files.iter().find(|path| provides(path)) {
        LAST_FOUND.set(path.clone());
        return true;
    }
    let main = resolve(&ProjectSettings::singleton().get("application/run/main_scene").to_string());
    files.iter().filter(|path| *path != file && role(path) == Role::Network).any(|network| {
        *network == main || files.iter().any(|user| user != file && uses(user, network))
    })
}

/// Each autoload's name and file.
fn autoloads() -> Vec<(String, String)> {
    let settings = ProjectSettings::singleton();
    let autoload = |entry: VarDictionary| {
        let key = entry.get("name")?.to_string();
        let name = key.strip_prefix("autoload/")?.to_owned();
        Some((name, resolve(settings.get(&key).to_string().trim_start_matches('*'))))
    };
    settings.get_property_list().iter_shared().filter_map(autoload).collect()
}

fn resolve(path: &str) -> String {
    let uids = ResourceUid::singleton();
    match path.starts_with("uid://").then(|| uids.text_to_id(path)) {
        Some(id) if uids.has_id(id) => uids.get_id_path(id).to_string(),
        _ => path.to_owned(),
    }
}

fn list(folder: &Gd<EditorFileSystemDirectory>, files: &mut Vec<String>) {
    if folder.get_path() == ADDON {
        return;
    }
    let paths = (0..folder.get_file_count()).map(|index| folder.get_file_path(index).to_string());
    files.extend(paths.filter(|path| EXTENSIONS.iter().any(|end| path.ends_with(end))));
    for inner in (0..folder.get_subdir_count()).filter_map(|index| folder.get_subdir(index)) {
        list(&inner, files);
    }
}

fn role(path: &str) -> Role {
    with_digest(path, |digest| digest.role).unwrap_or(Role::None)
}

fn uses(user: &str, path: &str) -> bool {
    with_digest(user, |digest| digest.uses.iter().any(|name| name == file_name(path))) == Some(true)
}

/// A file is read again only when it has changed.
fn with_digest<R>(path: &str, ask: impl FnOnce(&Digest) -> R) -> Option<R> {
    let on_disk = ProjectSettings::singleton().globalize_path(path).to_string();
    let metadata = std::fs::metadata(on_disk).ok().filter(std::fs::Metadata::is_file)?;
    let stamp = (metadata.modified().ok(), metadata.len());
    DIGESTS.with_borrow_mut(|digests| {
        if digests.get(path).is_none_or(|digest| digest.stamp != stamp) {
            let bytes = FileAccess::get_file_as_bytes(path);
            let text = String::from_utf8_lossy(bytes.as_slice());
            let quoted = text.split('"').skip(1).step_by(2);
            let used = quoted.filter(|text| EXTENSIONS.iter().any(|end| text.ends_with(end)));
            let uses = used.map(|path| file_name(path).to_owned()).collect();
            digests.insert(path.to_owned(), Digest { stamp, role: read_role(path, &text), uses });
        }
        digests.get(path).map(ask)
    })
}

fn read_role(path: &str, text: &str) -> Role {
    let has = |code: &str| text.contains(code);
    if !has("VehicleNetwork") {
        Role::None
    } else if has("type=\"VehicleNetwork\" parent=") {
        Role::Holder
    } else if has("type=\"VehicleNetwork\"")
        || (has("extends VehicleNetwork") && !has("class_name"))
    {
        Role::Network
    } else if !path.ends_with(".gd") && !path.ends_with(".tscn")
        || ["VehicleNetwork.new(", "extends VehicleNetwork", "instantiate(\"VehicleNetwork\""]
            .into_iter()
            .any(has)
    {
        Role::Maker
    } else {
        Role::None
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
