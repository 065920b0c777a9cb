//! Where things are in this repository, and how to call Cargo from inside Cargo.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the repository.
pub fn root() -> PathBuf {
    // The run-time value comes first: a shared target directory may hold another checkout's build.
    let running = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let compiled = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut candidates = running.iter().flat_map(|dir| dir.ancestors());
    match candidates.find(|dir| dir.join("rust/xtask/Cargo.toml").is_file()) {
        Some(dir) => dir.to_owned(),
        None => compiled.join("../.."),
    }
}

/// The demo's Godot project.
pub fn demo_project() -> PathBuf {
    root().join("godot-project")
}

/// Cargo's target directory.
pub fn target_dir() -> PathBuf {
    let variable = env::var_os("CARGO_TARGET_DIR").map(PathBuf::from);
    if let Some(dir) = variable.as_ref().filter(|dir| dir.is_absolute()) {
        return dir.clone();
    }
    // Tests do not start in the directory that a relative setting refers to, and `--target-dir`
    // leaves no trace in the environment. The running program is inside the answer either way.
    let program = env::current_exe().unwrap_or_default();
    match program.ancestors().find(|dir| dir.join(".rustc_info.json").is_file()) {
        Some(dir) => dir.to_owned(),
        None => root().join(variable.unwrap_or_else(|| "target".into())),
    }
}

/// A Cargo command that behaves as if typed at the root of the repository.
///
/// The variables in which an outer Cargo describes the running package are removed, because a
/// build script that watches one would rebuild whenever the caller changes.
pub fn cargo() -> Command {
    const PER_PACKAGE: [&str; 7] = [
        "CARGO_BIN_",
        "CARGO_CRATE_NAME",
        "CARGO_MANIFEST_",
        "CARGO_PKG_",
        "CARGO_PRIMARY_PACKAGE",
        "CARGO_TARGET_TMPDIR",
        "OUT_DIR",
    ];
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).env("CARGO_TARGET_DIR", target_dir());
    for (name, _) in env::vars_os() {
        if PER_PACKAGE.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}
