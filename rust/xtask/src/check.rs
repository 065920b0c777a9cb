//! `cargo xtask check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::godot::Godot;
use crate::{Addon, Profile, files, gdtoolkit, process, typing, workspace};

const GDSCRIPT_FOLDERS: [&str; 4] = ["addons", "godot-project", "rust", "tests"];

/// Runs every check, even after one has failed.
pub fn run() -> Result<()> {
    let mut failed = Vec::new();
    let mut step = |name: &'static str, check: &dyn Fn() -> Result<()>| {
        process::announce(&format!("== {name}"));
        if let Err(error) = check() {
            process::announce(&format!("{error:#}"));
            failed.push(name);
        }
    };
    step("rustfmt", &|| cargo("fmt --all --check"));
    step("gdformat", &|| gdscript("gdformat", &["--check", "--line-length=100"]));
    step("gdlint", &|| gdscript("gdlint", &[]));
    step("static types", &static_types);
    step("clippy", &|| {
        cargo(
            "clippy --workspace --all-targets --features scene-tests/platforms -- --deny warnings",
        )
    });
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn cargo(arguments: &str) -> Result<()> {
    process::run(workspace::cargo().args(arguments.split(' ')))
}

fn gdscript(tool: &str, arguments: &[&str]) -> Result<()> {
    let mut command = gdtoolkit::command(tool)?;
    process::run(command.current_dir(workspace::root()).args(arguments).args(scripts()?))
}

/// Every script's path from the root, apart from the demo's copy of the addon.
fn scripts() -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for folder in GDSCRIPT_FOLDERS {
        let names = files::list(&workspace::root().join(folder))?.into_keys();
        let ours = names.filter(|name| name.ends_with(".gd") && !name.starts_with("addons/"));
        scripts.extend(ours.map(|name| PathBuf::from(folder).join(name)));
    }
    Ok(scripts)
}

fn static_types() -> Result<()> {
    let (godot, addon) = (Godot::find()?, Addon::build(Profile::Dev)?);
    typing::check("typing", &workspace::demo_project(), &godot, &addon)
}
