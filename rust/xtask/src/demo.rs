//! `cargo xtask demo`.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, Run, Severity};
use crate::install::{self, Edits};
use crate::{Addon, Profile, process, workspace};

const REPORT: &str = "res://crash_report.gd";
const REPORT_DEADLINE: Duration = Duration::from_secs(300);

/// Builds the addon, then opens the demo or prints its crash report.
pub fn run(headless: bool, godot_arguments: &[OsString]) -> Result<()> {
    let project = install::find_project(&workspace::demo_project())?;
    let godot = Godot::find()?;
    install::copy(&Addon::build(Profile::Dev)?, &project, Edits::Overwrite)?;
    godot.import(&project)?;

    if headless {
        report(&godot, &project, godot_arguments)
    } else if has_display() {
        let status =
            godot.command(&project).args(godot_arguments).status().context("cannot start Godot")?;
        ensure!(
            status.success(),
            "Godot ended with {status}. If no window opened, try \
             `cargo xtask demo -- --rendering-driver opengl3` or `cargo xtask demo --headless`"
        );
        Ok(())
    } else {
        process::announce("There is no display, so the staged crashes run without a window.");
        report(&godot, &project, godot_arguments)
    }
}

fn report(godot: &Godot, project: &Path, godot_arguments: &[OsString]) -> Result<()> {
    let mut command = godot.headless(project, REPORT, 60);
    command.args(godot_arguments);
    let outcome = Run::new(command, REPORT_DEADLINE).echo().finish()?;
    let problems = outcome.problems(|message| message.severity == Severity::Warning);
    ensure!(problems.is_empty(), "the crash report failed:\n{}", problems.join("\n"));
    Ok(())
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
