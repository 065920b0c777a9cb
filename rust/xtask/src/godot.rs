//! Finding a Godot editor, running it and reading its log.

mod apt;
mod arm64;
mod debian;
mod official;
mod search;
mod small;
mod template;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use arm64::Arm64;
pub use search::{Search, Source};
pub use small::Small;
pub use vehicle_replica_testing::{Ending, Log, Message, Outcome, Run, Severity};

const MINIMUM_VERSION: (u32, u32) = (4, 4);
const VERSION_DEADLINE: Duration = Duration::from_secs(30);
const IMPORT_DEADLINE: Duration = Duration::from_secs(300);

/// A Godot editor that runs and is new enough for the addon.
#[derive(Clone, Debug)]
pub struct Godot {
    path: PathBuf,
    version: String,
}

impl Godot {
    /// Takes `$GODOT`, then `PATH`, then the user's cache, which is filled if need be.
    pub fn find() -> Result<Self> {
        Search::from_environment().find()
    }

    /// Asks the program at `path` for its version, and refuses it if that is too old.
    pub fn at(path: &Path) -> Result<Self> {
        let mut command = Command::new(path);
        command.args(["--headless", "--version"]);
        let outcome = Run::new(command, VERSION_DEADLINE).finish()?;
        let text = outcome.log.text();
        let found = text.lines().find_map(|line| Some((line.trim(), parse_version(line)?)));
        let Some((version, number)) = found else {
            bail!("{} printed no Godot version\n{}", path.display(), outcome.log.excerpt());
        };
        ensure!(
            number >= MINIMUM_VERSION,
            "{} is Godot {version}, which is too old",
            path.display()
        );
        Ok(Self { path: path.to_owned(), version: version.to_owned() })
    }

    /// The executable.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What `--version` printed.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// A command that opens `project`.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.path);
        // With RUST_BACKTRACE set, a debug build of the bindings records one for every borrow.
        command.env("RUST_LIB_BACKTRACE", "0");
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").arg("--path").arg(project);
        command
    }

    /// A command that runs a `SceneTree` script with no window, in simulated time.
    pub fn headless(&self, project: &Path, script: &str, fps: u32) -> Command {
        let mut command = self.command(project);
        command.args(["--headless", "--fixed-fps", &fps.to_string(), "--script", script]);
        command
    }

    /// Imports a project's resources and registers its script classes.
    ///
    /// Only a crash or a panic counts as failure. A first import complains about resources that it
    /// has not reached yet, and a real error comes up again in whatever loads the broken file.
    pub fn import(&self, project: &Path) -> Result<()> {
        let mut command = self.command(project);
        command.args(["--headless", "--import"]);
        let outcome = Run::new(command, IMPORT_DEADLINE).past_script_errors().finish()?;
        outcome
            .require(|message| message.severity != Severity::Panic)
            .with_context(|| format!("Godot could not import {}", project.display()))
    }
}

/// The user's folder for downloads.
fn cache() -> Result<PathBuf> {
    Search::from_environment().cache.context("there is no home folder")
}

/// The major and minor number of a line such as `4.6.3.stable.official`.
fn parse_version(line: &str) -> Option<(u32, u32)> {
    let mut parts = line.trim().split('.');
    let number = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    parts.next().map(|_| number)
}
