//! The tooling, used as the commands use it. One program, since each would be linked separately.

mod download;
mod install;
mod run;
mod search;
mod stage;
mod typing;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;
use xtask::godot::Godot;
use xtask::{Addon, Profile};

static GODOT: LazyLock<Godot> = LazyLock::new(|| Godot::find().unwrap());
static ADDON: LazyLock<Addon> = LazyLock::new(|| Addon::build(Profile::Dev).unwrap());

const PROJECT_FILE: (&str, &str) = ("project.godot", "config_version=5\n");

/// A temporary folder with the given files in it.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        write(dir.path().join(name), text);
    }
    dir
}

fn write(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: anyhow::Result<T>, phrases: &[&str]) {
    let error = format!("{:#}", result.unwrap_err());
    for phrase in phrases {
        assert!(error.contains(phrase), "`{phrase}` is not in: {error}");
    }
}
