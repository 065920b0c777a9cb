//! A folder of cases, and the set-up that they share.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use xtask::godot::{Godot, Run};
use xtask::{Addon, Engine, Profile, Stage, workspace};

use crate::{Case, Verdict};

/// Set-up that is done when it is first needed, and whose failure fails every case.
type Once<T> = OnceLock<Result<T>>;

/// The cases of one folder, run inside a copy of `tests/project`.
#[derive(Debug)]
pub struct Suite {
    name: &'static str,
    folder: PathBuf,
    tools: Once<(Godot, Addon)>,
    /// By engine, without and with a physics thread.
    projects: [[Once<PathBuf>; 2]; Engine::ALL.len()],
}

impl Suite {
    /// The suite in `folder`, which is relative to the repository. It is staged as `res://<name>`.
    pub fn new(name: &'static str, folder: &str) -> Self {
        Self {
            name,
            folder: workspace::root().join(folder),
            tools: Once::new(),
            projects: Default::default(),
        }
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
        let (godot, _) = self.tools()?;
        let mut command = godot.headless(self.project(case)?, "res://run_case.gd", case.fps);
        command.args([
            "--",
            &format!("res://{}/{}.gd", self.name, case.file),
            &format!("test_{}", case.test),
            &case.deadline.as_secs().to_string(),
            case.engine.name(),
        ]);
        Ok(Verdict::new(Run::new(command, case.deadline).finish()?))
    }

    fn tools(&self) -> Result<&(Godot, Addon)> {
        once(&self.tools, || Ok((Godot::find()?, Addon::build(Profile::Dev)?)))
    }

    fn project(&self, case: &Case) -> Result<&Path> {
        let (godot, addon) = self.tools()?;
        let project =
            once(&self.projects[case.engine as usize][usize::from(case.threaded)], || {
                let name = format!("{}{}", self.name, if case.threaded { "-threaded" } else { "" });
                Stage::new(&name, workspace::root().join("tests/project"), case.engine)
                    .setting("physics/3d/run_on_separate_thread", &case.threaded.to_string())
                    .folder(&self.folder, self.name)
                    .folder(workspace::demo_project().join("demo"), "demo")
                    .folder(workspace::demo_project().join("examples"), "examples")
                    .prepare(godot, addon)
            })?;
        Ok(project)
    }
}

fn once<T>(cell: &Once<T>, set_up: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(set_up).as_ref().map_err(|error| anyhow!("{error:#}"))
}
