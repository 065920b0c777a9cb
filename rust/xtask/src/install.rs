//! `cargo xtask install`.
//!
//! A manifest in the addon's folder holds the checksum of each file as it was installed. It tells
//! a file from an older version, which is replaced, from one that the user wrote, which is not.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{Addon, Flavour, Platform, Profile, addon, files};

const MANIFEST: &str = ".installed.json";

/// Checksums by path below the addon's folder.
type Manifest = BTreeMap<String, String>;

/// What to do with a file of the addon that was changed in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edits {
    /// Leave it as it is.
    Keep,
    /// Replace it. For the demo, whose copy of the addon is a build product.
    Overwrite,
}

/// Builds the addon and installs it in the project at `path`.
pub fn run(path: &Path, profile: Profile) -> Result<()> {
    let project = find_project(path)?;
    let kept = copy(&Addon::build(profile)?, &project, Edits::Keep)?;
    let for_games = project.join(addon::FOLDER).join(Platform::native()?.library(Flavour::Game));
    files::copy(&addon::build(profile, Flavour::Game)?, &for_games)?;
    println!("Installed Vehicle Replica in {}", project.join(addon::FOLDER).display());
    for name in &kept {
        println!("Kept your {name}. For this version's, delete it and install again.");
    }
    println!("If the project is open in Godot, reload it.");
    Ok(())
}

/// The folder of the Godot 4 project at `path`, which may also name its `project.godot`.
pub fn find_project(path: &Path) -> Result<PathBuf> {
    let mut project = path::absolute(path).context("give the folder that holds project.godot")?;
    if project.ends_with("project.godot") && project.is_file() {
        project.pop();
    }
    let settings = project.join("project.godot");
    ensure!(
        settings.is_file(),
        "{} is not a Godot project: {}. Give the folder that holds project.godot",
        project.display(),
        if project.exists() { "it has no project.godot" } else { "it does not exist" }
    );
    let is_old = |line: &str| matches!(line.trim(), "config_version=3" | "config_version=4");
    ensure!(
        !files::read_text(&settings)?.lines().any(is_old),
        "{} is a Godot 3 project. Convert it by opening it in Godot 4.4 or newer",
        project.display()
    );
    Ok(project)
}

/// Copies the addon into `project`, and returns the files that were left as the user has them.
pub fn copy(addon: &Addon, project: &Path, edits: Edits) -> Result<Vec<String>> {
    let folder = project.join(addon::FOLDER);
    let mut manifest = read_manifest(&folder.join(MANIFEST))?;
    let sources = addon.files()?;
    let mut kept = Vec::new();

    for (name, source) in &sources {
        let (path, contents) = (folder.join(name), files::read(source)?);
        if addon::is_library(name) {
            // Nobody edits a library. It stays out of the manifest, so that those installed from
            // other platforms are never taken for leftovers.
            files::copy(source, &path)?;
            continue;
        }
        let (wanted, present) = (files::sha512(&contents), checksum(&path)?);
        if present.as_ref() != Some(&wanted) {
            if edits == Edits::Keep && present.is_some() && present.as_ref() != manifest.get(name) {
                kept.push(name.clone());
                continue;
            }
            files::write(&path, contents)?;
        }
        manifest.insert(name.clone(), wanted);
    }

    for (name, installed) in manifest.extract_if(.., |name, _| !sources.contains_key(name)) {
        let path = folder.join(name);
        if checksum(&path)?.is_some_and(|present| present == installed || edits == Edits::Overwrite)
        {
            remove(&path, &folder)?;
        }
    }
    files::write(&folder.join(MANIFEST), serde_json::to_string_pretty(&manifest)? + "\n")?;
    addon::register(project)?;
    Ok(kept)
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    if !path.exists() {
        return Ok(Manifest::new());
    }
    let stays_inside = |name: &String| {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let manifest = serde_json::from_slice::<Manifest>(&files::read(path)?).ok();
    manifest
        .filter(|manifest| manifest.keys().all(stays_inside))
        .with_context(|| format!("{} is damaged. Delete it and install again", path.display()))
}

fn checksum(path: &Path) -> Result<Option<String>> {
    path.exists().then(|| Ok(files::sha512(&files::read(path)?))).transpose()
}

/// Removes a file, and the folders between it and `top` that this leaves empty.
fn remove(path: &Path, top: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    for dir in path.ancestors().skip(1).take_while(|&dir| dir != top) {
        let _ = fs::remove_dir(dir);
    }
    Ok(())
}
