//! Has Godot's own compiler confirm that GDScript is statically typed.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::godot::{Godot, Run};
use crate::{Addon, Engine, Stage, files};

const LOADER: &str = ".load_scripts.gd";
const FINISHED: &str = "loaded every script";
const DEADLINE: Duration = Duration::from_secs(120);

/// Compiles every script of `project` and of the addon, in a copy staged as `name`, and fails if
/// a declaration has no type. An inferred type (`:=`) counts as one.
pub fn check(name: &str, project: &Path, godot: &Godot, addon: &Addon) -> Result<()> {
    let staged = Stage::new(name, project, Engine::Jolt)
        .setting("debug/gdscript/warnings/enable", "true")
        .setting("debug/gdscript/warnings/untyped_declaration", "2")
        // Addons are exempt by default: through the first setting until 4.5, then the second.
        .setting("debug/gdscript/warnings/exclude_addons", "false")
        .setting("debug/gdscript/warnings/directory_rules", "{}")
        .prepare(godot, addon)?;
    files::write(&staged.join(LOADER), include_str!("load_scripts.gd"))?;

    let mut command = godot.headless(&staged, &format!("res://{LOADER}"), 60);
    command.arg("--").args(files::list(&staged)?.into_keys().filter(|name| name.ends_with(".gd")));
    let outcome = Run::new(command, DEADLINE).past_script_errors().finish()?;
    let clean = outcome.problems(|_| false).is_empty() && outcome.log.text().contains(FINISHED);
    let details = || format!("{}\n{}", outcome.log.text(), outcome.problems(|_| true).join("\n"));
    ensure!(clean, "every script must compile, with a type on each declaration:\n{}", details());
    Ok(())
}
