//! The unpacked zip, and games that are exported with it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use scene_tests::Preset;
use xtask::godot::Godot;
use xtask::{Addon, Flavour, Platform, Stage, package, workspace};

use crate::target::{Game, Target};

const ADDON: &str = "addons/vehicle_replica";

pub struct Release {
    godot: Godot,
    /// Holds the zip's `addons` folder, and the exports.
    dir: PathBuf,
}

impl Release {
    /// Unpacks `zip`, or one that is built for the `targets`.
    pub fn new(zip: Option<PathBuf>, targets: &[Target]) -> Result<Self> {
        let mut platforms = vec![Platform::native()?];
        for target in targets {
            platforms.push(target.platform()?);
        }
        platforms.sort();
        platforms.dedup();
        let options = package::Options { platforms, ..Default::default() };
        let zip = zip.map_or_else(|| package::run(&options), Ok)?;
        let dir = workspace::target_dir().join("test-on");
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        scene_tests::unpack(&zip, &dir)?;
        let release = Self { godot: Godot::find()?, dir };
        for platform in options.platforms {
            let is_there = release.file(&platform.library(Flavour::Game)).exists();
            ensure!(is_there, "{} has no library for {}", zip.display(), platform.name());
        }
        Ok(release)
    }

    /// A file or folder of the addon's.
    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.join(ADDON).join(name)
    }

    /// Exports the project of `stage` into a folder called `name`, with a preset that the caller may `adjust`.
    pub fn export(
        &self,
        stage: Stage,
        target: Target,
        name: &str,
        adjust: impl FnOnce(Preset) -> Preset,
    ) -> Result<Game> {
        let library = self.file(&Platform::native()?.library(Flavour::Editor));
        let addon = Addon { source: self.file(""), library };
        let stage = stage.folder(self.file("bin"), &format!("{ADDON}/bin"));
        let project = stage.prepare(&self.godot, &addon)?;
        let preset = adjust(target.preset(&self.godot)?);
        let program = preset.export(&self.godot, &project, &self.dir.join(name))?;
        target.finish(&program, &self.library(target)?)
    }

    fn library(&self, target: Target) -> Result<PathBuf> {
        Ok(self.file(&target.platform()?.library(Flavour::Game)))
    }
}

/// A file or folder beside this source.
pub fn source(name: impl AsRef<Path>) -> PathBuf {
    workspace::root().join("tests/platforms").join(name)
}
