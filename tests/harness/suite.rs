//! A folder of cases, and the set-up that they share.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use xtask::godot::{Godot, Run};
use xtask::{Addon, Engine, Profile, Stage, workspace};

use crate::{Case, Verdict};

/// The feature tag that puts physics on a thread of its own.
const THREADED: &str = "physics_thread";

/// The cases of one folder, run inside a copy of `tests/project`.
#[derive(Debug)]
pub struct Suite {
    name: &'static str,
    folder: PathBuf,
    /// Set up when it is first needed. A failure fails every case.
    staged: OnceLock<Result<(Godot, PathBuf)>>,
}

impl Suite {
    /// The suite in `folder`, which is relative to the repository. It is staged as `res://<name>`.
    pub fn new(name: &'static str, folder: &str) -> Self {
        Self { name, folder: workspace::root().join(folder), staged: OnceLock::new() }
    }

    /// Each script's name, with its cases or the reason why it has none.
    pub fn files(&self) -> Result<Vec<(String, Result<Vec<Case>>)>> {
        let mut files = Vec::new();
        for (name, path) in xtask::list_files(&self.folder)? {
            if let Some(file) = name.strip_suffix(".gd") {
                files.push((file.to_owned(), Case::parse(file, &fs::read_to_string(path)?)));
            }
        }
        Ok(files)
    }

    /// Runs one case. An error means that it could not be started.
    pub fn run(&self, case: &Case) -> Result<Verdict> {
        let staged = self.staged.get_or_init(|| self.stage());
        let (godot, project) = staged.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let mut command = godot.headless(project, "res://run_case.gd", case.fps);
        let thread = if case.threaded { THREADED } else { "main_thread" };
        command.env("GODOT_EDITOR_CUSTOM_FEATURES", format!("{},{thread}", case.engine.name()));
        command.args(self.arguments(case));
        Ok(Verdict::new(Run::new(command, case.deadline).finish()?))
    }

    /// The end of the command line that runs a case.
    pub fn arguments(&self, case: &Case) -> [String; 5] {
        [
            "--".into(),
            format!("res://{}/{}.gd", self.name, case.file),
            format!("test_{}", case.test),
            case.deadline.as_secs().to_string(),
            case.engine.name().into(),
        ]
    }

    fn stage(&self) -> Result<(Godot, PathBuf)> {
        let (godot, addon) = (Godot::find()?, Addon::build(Profile::Dev)?);
        let project = self.recipe(self.name).prepare(&godot, &addon)?;
        Ok((godot, project))
    }

    /// Its project, to be staged as `name`. An import takes seconds, so all cases share one, and choose
    /// their physics by feature tags.
    pub fn recipe(&self, name: &str) -> Stage {
        let other = Engine::GodotPhysics;
        Stage::new(name, workspace::root().join("tests/project"), Engine::Jolt)
            .setting(&format!("physics/3d/physics_engine.{}", other.name()), other.setting())
            .setting(&format!("physics/3d/run_on_separate_thread.{THREADED}"), "true")
            // Cases run side by side, one to a core.
            .setting("threading/worker_pool/max_threads", "1")
            .setting(&format!("threading/worker_pool/max_threads.{THREADED}"), "4")
            .folder(&self.folder, self.name)
            .folder(workspace::root().join("rust/core/tests/recordings"), "recordings")
            .folder(workspace::demo_project().join("demo"), "demo")
            .folder(workspace::demo_project().join("examples"), "examples")
    }
}
