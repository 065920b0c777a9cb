//! Disposable, imported copies of a Godot project with the addon in them.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::addon::{self, Addon};
use crate::godot::Godot;
use crate::{files, workspace};

/// A 3D physics engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Jolt Physics.
    Jolt,
    /// GodotPhysics3D.
    GodotPhysics,
}

impl Engine {
    /// Both engines.
    pub const ALL: [Self; 2] = [Self::Jolt, Self::GodotPhysics];

    /// The name used in test names and folders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jolt => "jolt",
            Self::GodotPhysics => "godot_physics",
        }
    }

    /// Its value in `project.godot`.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Jolt => "\"Jolt Physics\"",
            Self::GodotPhysics => "\"GodotPhysics3D\"",
        }
    }
}

/// The recipe for a copy of a project at `target/godot/<name>-<engine>`.
#[derive(Clone, Debug)]
pub struct Stage {
    dir: PathBuf,
    project: PathBuf,
    folders: Vec<(PathBuf, String)>,
    settings: Vec<(String, String)>,
}

impl Stage {
    /// A copy of `project` that runs on `engine`. Different recipes need different names.
    pub fn new(name: &str, project: impl Into<PathBuf>, engine: Engine) -> Self {
        Self {
            dir: workspace::target_dir().join("godot").join(format!("{name}-{}", engine.name())),
            project: project.into(),
            folders: Vec::new(),
            settings: Vec::new(),
        }
        .setting("physics/3d/physics_engine", engine.setting())
        // Processes that run side by side would race to rotate one log file.
        .setting("debug/file_logging/enable_file_logging.pc", "false")
    }

    /// Overrides a project setting. `value` is written as in `project.godot`, so strings are
    /// quoted.
    pub fn setting(mut self, path: &str, value: &str) -> Self {
        self.settings.push((path.to_owned(), value.to_owned()));
        self
    }

    /// Also copies the folder `from`, if there is one, to `res://<to>`.
    pub fn folder(mut self, from: impl Into<PathBuf>, to: &str) -> Self {
        self.folders.push((from.into(), to.to_owned()));
        self
    }

    /// Brings the copy up to date and returns its folder. Several processes may call this at once.
    ///
    /// The import, which takes seconds, is skipped if only code has changed.
    pub fn prepare(&self, godot: &Godot, addon: &Addon) -> Result<PathBuf> {
        let _lock = files::lock(&self.dir.with_added_extension("lock"))?;
        let sources = self.sources(addon)?;
        let settings = self.project_file()?;
        let key = import_key(godot, &settings, &sources)?;
        let stamp = self.dir.join(".imported");
        let imported = fs::read_to_string(&stamp).is_ok_and(|stamp| stamp == key);

        if !imported {
            files::reset_dir(&self.dir)?;
        }
        for (name, source) in &sources {
            if !imported || is_script(name) || is_library(name) {
                files::copy(source, &self.dir.join(name))?;
            }
        }
        if !imported {
            files::write(&self.dir.join("project.godot"), settings)?;
            addon::register(&self.dir)?;
            godot.import(&self.dir)?;
            files::write(&stamp, key)?;
        }
        Ok(self.dir.clone())
    }

    fn sources(&self, addon: &Addon) -> Result<BTreeMap<String, PathBuf>> {
        let mut sources = files::list(&self.project)?;
        sources.retain(|name, _| !Path::new(name).starts_with(addon::FOLDER));
        let mut add = |folder: &str, files: BTreeMap<String, PathBuf>| {
            sources
                .extend(files.into_iter().map(|(name, path)| (format!("{folder}/{name}"), path)));
        };
        for (from, to) in &self.folders {
            add(to, files::list(from)?);
        }
        add(addon::FOLDER, addon.files()?);
        Ok(sources)
    }

    /// `project.godot` with the overrides at its end, where they win. The editor, and so the
    /// import, would ignore an `override.cfg`.
    fn project_file(&self) -> Result<String> {
        let mut text = files::read_text(&self.project.join("project.godot"))?;
        for (path, value) in &self.settings {
            let (section, key) = path.split_once('/').unwrap_or(("", path));
            text += &format!("\n[{section}]\n\n{key}={value}\n");
        }
        Ok(text)
    }
}

/// A digest of all that an import depends on. Of a script, that is only the class it declares.
fn import_key(
    godot: &Godot,
    settings: &str,
    sources: &BTreeMap<String, PathBuf>,
) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    (godot.version(), settings).hash(&mut hasher);
    for (name, source) in sources {
        name.hash(&mut hasher);
        if is_script(name) {
            for line in files::read_text(source)?.lines() {
                if ["class_name ", "extends ", "@tool", "@abstract"]
                    .iter()
                    .any(|word| line.contains(word))
                {
                    line.hash(&mut hasher);
                }
            }
        } else if !is_library(name) {
            files::read(source)?.hash(&mut hasher);
        }
    }
    Ok(format!("{:016x}", hasher.finish()))
}

fn is_script(name: &str) -> bool {
    name.ends_with(".gd")
}

fn is_library(name: &str) -> bool {
    name.strip_prefix(addon::FOLDER)
        .is_some_and(|rest| addon::is_library(rest.trim_start_matches('/')))
}
