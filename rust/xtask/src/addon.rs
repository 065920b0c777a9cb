//! Building the extension, and the list of files that make up the addon.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{files, process, workspace};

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
    /// The compiled extension.
    pub library: PathBuf,
}

impl Addon {
    /// Builds the extension, if it is out of date.
    pub fn build(profile: Profile) -> Result<Self> {
        let mut cargo = workspace::cargo();
        cargo.args(["build", "-p", "vehicle-replica", "--message-format=json-render-diagnostics"]);
        if profile == Profile::Release {
            cargo.arg("--release");
        }
        let messages = process::capture(&mut cargo).context("the extension did not build")?;
        let library = messages.lines().find_map(library_in);
        Ok(Self {
            source: workspace::root().join(FOLDER),
            library: library.context("Cargo built no dynamic library for `vehicle-replica`")?,
        })
    }

    /// Each file's path below the addon's folder, and where to copy it from.
    pub fn files(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = files::list(&self.source)?;
        files.retain(|name, _| !is_library(name));
        let name = format!("bin/{}/{DLL_PREFIX}vehicle_replica{DLL_SUFFIX}", platform(OS, ARCH)?);
        files.insert(name, self.library.clone());
        Ok(files)
    }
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

fn platform(os: &str, arch: &str) -> Result<String> {
    Ok(match (os, arch) {
        ("macos", _) => os.to_owned(),
        ("linux" | "windows", "x86_64") => format!("{os}-x86_64"),
        ("linux" | "windows", "aarch64") => format!("{os}-arm64"),
        _ => {
            bail!("{os} on {arch} is not supported; use Linux, Windows or macOS on x86_64 or arm64")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gdextension_file_names_the_library_of_every_platform() {
        let path = workspace::root().join(FOLDER).join("vehicle_replica.gdextension");
        let text = files::read_text(&path).unwrap();
        for (os, file) in [
            ("linux", "libvehicle_replica.so"),
            ("windows", "vehicle_replica.dll"),
            ("macos", "libvehicle_replica.dylib"),
        ] {
            for arch in ["x86_64", "aarch64"] {
                let entry = format!("\"bin/{}/{file}\"", platform(os, arch).unwrap());
                assert!(text.contains(&entry), "{entry} is missing");
            }
        }
    }

    #[test]
    fn the_addon_carries_the_project_licence() {
        let read = |dir: PathBuf| files::read_text(&dir.join("LICENSE")).unwrap();
        assert_eq!(read(workspace::root().join(FOLDER)), read(workspace::root()));
    }
}
