//! The addon in the real editor, without a window. Each test installs it in a project that has
//! never been opened.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use scene_tests::Verdict;
use xtask::godot::{Godot, Run};
use xtask::install::{self, Edits};
use xtask::{Addon, Profile, workspace};

const DEADLINE: Duration = Duration::from_secs(180);
const BLANK: &str = "config_version=5\n";
const PROBE: &str =
    "\n[editor_plugins]\n\nenabled=PackedStringArray(\"res://addons/probe/plugin.cfg\")\n";

static TOOLS: LazyLock<(Godot, Addon)> =
    LazyLock::new(|| (Godot::find().unwrap(), Addon::build(Profile::Dev).unwrap()));

#[test]
fn the_editor_opens_and_closes_the_demo_with_a_clean_log() -> Result<()> {
    let settings = fs::read_to_string(workspace::demo_project().join("project.godot"))?;
    let project = project("demo", &settings)?;
    copy(&workspace::demo_project().join("demo"), &project.join("demo"))?;
    copy(&workspace::demo_project().join("examples"), &project.join("examples"))?;
    copy(&workspace::root().join("rust/core/tests/recordings"), &project.join("cases"))?;
    run_cases(&project, &["demo"])
}

#[test]
fn mistakes_have_warnings_members_have_help_and_the_buttons_set_a_car_up() -> Result<()> {
    let project = project("blank", BLANK)?;
    // Godot leaves out the help of all extensions until it has cached its own, in its first run.
    let mut first_run = godot(&project);
    first_run.arg("--import");
    Run::new(first_run, DEADLINE).finish()?.require(|_| false)?;
    run_cases(&project, &["warnings", "set_up", "help"])
}

/// A new project with the addon in it.
fn project(name: &str, settings: &str) -> Result<PathBuf> {
    let home = workspace::target_dir().join("godot").join(format!("editor-{name}"));
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    let project = home.join("project");
    fs::create_dir_all(&project)?;
    fs::write(project.join("project.godot"), settings)?;
    install::copy(&TOOLS.1, &project, Edits::Overwrite)?;
    Ok(project)
}

/// Godot with settings of its own, so that the user's neither count nor change.
fn godot(project: &Path) -> Command {
    let mut command = TOOLS.0.command(project);
    let home = project.with_file_name("home");
    for variable in ["HOME", "APPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"] {
        command.env(variable, &home);
    }
    command.arg("--headless");
    command
}

/// Runs scripts from `cases/` in one editor, as it is slow to start, and closes it as a user would.
fn run_cases(project: &Path, names: &[&str]) -> Result<()> {
    let tests = workspace::root().join("tests");
    let settings = project.join("project.godot");
    fs::write(&settings, fs::read_to_string(&settings)? + PROBE)?;
    copy(&tests.join("editor/probe"), &project.join("addons/probe"))?;
    copy(&tests.join("editor/cases"), &project.join("cases"))?;
    // The cases make networks, and must not be taken for part of the game.
    fs::write(project.join("cases/.gdignore"), "")?;

    let mut command = godot(project);
    command
        .args(["--editor", "--"])
        .args(names.iter().map(|name| format!("res://cases/{name}.gd")));
    let Verdict { problems, log, .. } = Verdict::new(Run::new(command, DEADLINE).finish()?);
    ensure!(problems.is_empty(), "{}\n\nGodot's log:\n{}", problems.join("\n"), log.excerpt());
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for (name, source) in xtask::list_files(from)? {
        let target = to.join(name);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        fs::copy(source, target)?;
    }
    Ok(())
}
