//! Unpacking the addon's zip, and exporting a project, as a user does.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value, json};
use xtask::godot::{Godot, Run};
use zip::ZipArchive;

const DEADLINE: Duration = Duration::from_secs(300);

/// Puts the `addons` folder of the addon's `zip` into `dir`.
pub fn unpack(zip: &Path, dir: &Path) -> Result<()> {
    let has_one_root = zip::read::root_dir_common_filter;
    Ok(ZipArchive::new(File::open(zip)?)?.extract_unwrapped_root_dir(dir, has_one_root)?)
}

/// An export preset.
#[derive(Clone, Debug)]
pub struct Preset {
    settings: Map<String, Value>,
    options: Map<String, Value>,
    /// What is exported, and the program in it.
    files: [&'static str; 2],
    is_debug: bool,
}

impl Preset {
    /// For a `platform` as Godot names it, with a template of which the name says if it is a debug one.
    pub fn new(platform: &str, processor: &str, template: &Path) -> Self {
        let files = match platform {
            "Windows Desktop" => ["game.exe"; 2],
            "macOS" => ["game.app", "game.app/Contents/MacOS/Game"],
            "Web" => ["index.html"; 2],
            _ => ["game.bin"; 2],
        };
        let is_debug =
            template.file_name().is_some_and(|it| it.to_string_lossy().contains("debug"));
        Self { settings: Map::new(), options: Map::new(), files, is_debug }
            .setting("name", "Game")
            .setting("platform", platform)
            .setting("runnable", true)
            .setting("export_filter", "all_resources")
            .setting("include_filter", "")
            .setting("exclude_filter", "")
            .option("custom_template/debug", json!(template))
            .option("custom_template/release", json!(template))
            .option("binary_format/architecture", processor)
            .option("application/bundle_identifier", "example.game")
            .option("application/modify_resources", false)
    }

    /// For this machine.
    pub fn native(template: &Path) -> Self {
        let processor = if ARCH == "aarch64" { "arm64" } else { ARCH };
        match OS {
            "windows" => Self::new("Windows Desktop", processor, template),
            "macos" => Self::new("macOS", "universal", template),
            _ => Self::new("Linux", processor, template),
        }
    }

    /// Sets something that all platforms have, such as `export_filter`.
    pub fn setting(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }

    /// Sets one of the platform's options.
    pub fn option(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.options.insert(key.to_owned(), value.into());
        self
    }

    /// Makes it the project's only preset, and returns the command that exports with `flag` to `target`.
    pub fn command(
        &self,
        godot: &Godot,
        project: &Path,
        flag: &str,
        target: &Path,
    ) -> Result<Command> {
        let lines = |map: &Map<String, Value>| -> String {
            map.iter().map(|(key, value)| format!("{key}={value}\n")).collect()
        };
        let (settings, options) = (lines(&self.settings), lines(&self.options));
        let text = format!("[preset.0]\n{settings}\n[preset.0.options]\n{options}");
        fs::write(project.join("export_presets.cfg"), text)?;
        let mut command = godot.command(project);
        command.args(["--headless", flag, "Game"]).arg(target);
        Ok(command)
    }

    /// Exports into `dir` with a clean log, and returns the program or the page.
    pub fn export(&self, godot: &Godot, project: &Path, dir: &Path) -> Result<PathBuf> {
        fs::create_dir_all(dir)?;
        let flag = if self.is_debug { "--export-debug" } else { "--export-release" };
        let command = self.command(godot, project, flag, &dir.join(self.files[0]))?;
        Run::new(command, DEADLINE).finish()?.require(|_| false)?;
        Ok(dir.join(self.files[1]))
    }
}
