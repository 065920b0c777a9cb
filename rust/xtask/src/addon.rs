//! Building the extension, and the list of files that make up the addon.

use std::collections::BTreeMap;
use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{Flavour, Platform, files, process, workspace};

/// The addon's folder, in this repository and in every project.
pub const FOLDER: &str = "addons/vehicle_replica";

const EXTENSION: &str = "res://addons/vehicle_replica/vehicle_replica.gdextension";

/// A Cargo profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Quick to build.
    Dev,
    /// Quick to run.
    Release,
}

/// The addon with a library built for this machine.
#[derive(Clone, Debug)]
pub struct Addon {
    /// The folder with the `.gdextension` file, scripts and resources.
    pub source: PathBuf,
    /// The compiled extension, for the editor.
    pub library: PathBuf,
}

impl Addon {
    /// Builds the extension, if it is out of date.
    pub fn build(profile: Profile) -> Result<Self> {
        Ok(Self {
            source: workspace::root().join(FOLDER),
            library: build(profile, Flavour::Editor)?,
        })
    }

    /// Each file's path below the addon's folder, and where to copy it from.
    pub fn files(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = sources(&self.source)?;
        files.insert(Platform::native()?.library(Flavour::Editor), self.library.clone());
        Ok(files)
    }
}

/// Builds a library for this machine, if it is out of date, and returns its path.
pub fn build(profile: Profile, flavour: Flavour) -> Result<PathBuf> {
    let mut cargo = workspace::cargo();
    cargo.env("CARGO_TARGET_DIR", target_dir(flavour));
    cargo.args(["build", "--message-format=json-render-diagnostics"]);
    cargo
        .args(cargo_arguments(flavour.features()))
        .args((profile == Profile::Release).then_some("--release"));
    if (profile, flavour) == (Profile::Dev, Flavour::Game) {
        // It only has to show that an export runs.
        for package in ["vehicle-replica", "vehicle-replica-core"] {
            cargo.args(["--config", &format!("profile.dev.package.{package}.opt-level=0")]);
        }
    }
    let messages = process::capture(&mut cargo).context("the extension did not build")?;
    let library = messages.lines().find_map(library_in);
    library.context("Cargo built no dynamic library for `vehicle-replica`")
}

/// What tells Cargo to build the extension with just these `features`.
pub fn cargo_arguments(features: &str) -> [&str; 5] {
    ["-p", "vehicle-replica", "--no-default-features", "--features", features]
}

/// Cargo gives both flavours one file name, so each has a folder of its own.
pub fn target_dir(flavour: Flavour) -> PathBuf {
    let dir = workspace::target_dir();
    if flavour == Flavour::Game { dir.join("game") } else { dir }
}

/// The files of the addon in `folder`, apart from libraries.
pub fn sources(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = files::list(folder)?;
    files.retain(|name, _| !is_library(name));
    Ok(files)
}

/// Whether a path below the addon's folder is a build product.
pub fn is_library(name: &str) -> bool {
    name.starts_with("bin/")
}

/// Adds the extension to the list that Godot loads at start, keeping the other entries.
///
/// Only the editor writes that list, and a headless import that has to do so crashes at exit.
pub fn register(project: &Path) -> Result<()> {
    let settings = files::read_text(&project.join("project.godot"))?;
    let visible = settings.contains("config/use_hidden_project_data_directory=false");
    let path = project.join(if visible { "godot" } else { ".godot" }).join("extension_list.cfg");
    let list = if path.exists() { files::read_text(&path)? } else { String::new() };
    if list.lines().any(|line| line.trim() == EXTENSION) {
        return Ok(());
    }
    let entries: Vec<_> = list.lines().chain([EXTENSION, ""]).collect();
    files::write(&path, entries.join("\n"))
}

fn library_in(message: &str) -> Option<PathBuf> {
    let message: Value = serde_json::from_str(message).ok()?;
    if message["target"]["name"] != "vehicle_replica" {
        return None;
    }
    let mut names = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
    names.find(|name| name.ends_with(DLL_SUFFIX)).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addon_carries_the_project_licence() {
        let read = |dir: PathBuf| files::read_text(&dir.join("LICENSE")).unwrap();
        assert_eq!(read(workspace::root().join(FOLDER)), read(workspace::root()));
    }
}
