//! Unpacking Godot 4 from Debian testing, as Debian stable has only Godot 3.
//!
//! The package needs a newer C library than stable's. So it is unpacked into a private folder
//! with everything that it depends on, and patched to load those. This needs no root.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::apt::Apt;
use crate::{files, process};

/// Debian testing, by the name that it keeps once released.
pub const SUITE: &str = "forky";
/// Debian stable, whose versions stay put.
pub const STABLE: &str = "trixie";
pub const LAUNCHER: &str = "godot";

const PACKAGES: [&str; 7] = [
    "godot",
    "godot-template-debug",
    "godot-template-release",
    "libgl1",
    "libgl1-mesa-dri",
    "libglx-mesa0",
    "patchelf",
];

pub fn is_this_system() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line.replace('"', "") == "ID=debian")
}

/// Fills the empty folder `dir`. Its path is patched into the programs, so it cannot be moved.
pub fn fetch(suite: &str, dir: &Path) -> Result<()> {
    ensure!(
        !dir.to_string_lossy().contains(['"', '\'', ':', '$']),
        "{} has a quote, colon or dollar sign in it; set XDG_CACHE_HOME to a plainer path",
        dir.display()
    );
    process::announce(&format!(
        "Fetching Godot (200 MB) from Debian {suite} into {}",
        dir.display()
    ));
    let (apt, root) = (dir.join("apt"), dir.join("root"));
    Apt::new(&apt, "deb", &[suite], None)
        .and_then(|apt| apt.unpack(&PACKAGES, &root))
        .with_context(|| format!("cannot download Godot from Debian {suite}"))?;
    fs::remove_dir_all(apt)?;

    let libraries = root.join(format!("usr/lib/{ARCH}-linux-gnu"));
    relocate(&root, &libraries)?;
    let launcher = format!(
        "#!/bin/sh\nLIBGL_DRIVERS_PATH='{}/dri' exec '{}/usr/bin/godot' \"$@\"\n",
        libraries.display(),
        root.display()
    );
    files::write(&dir.join(LAUNCHER), launcher)?;
    files::make_executable(&dir.join(LAUNCHER))
}

/// Points the editor and the export templates at the private libraries. A launcher that went
/// through the loader would not do, because the editor starts its own executable again.
fn relocate(root: &Path, libraries: &Path) -> Result<()> {
    let loader =
        starting_with(libraries, "ld-linux")?.pop().context("the packages have no loader")?;
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(libraries).arg(root.join("usr/bin/patchelf"));
        command
    };
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for program in starting_with(&root.join("usr/bin"), "godot")? {
        let arguments = ["--force-rpath", "--set-rpath", &search_path, "--set-interpreter"];
        process::run(patchelf().args(arguments).arg(&loader).arg(program))?;
    }
    // A library with a search path of its own would not inherit the program's.
    for prefix in ["libpulse", "libLLVM.so"] {
        for library in starting_with(libraries, prefix)? {
            process::run(patchelf().arg("--remove-rpath").arg(library))?;
        }
    }
    Ok(())
}

/// The regular files in `dir` whose names start with `prefix`.
fn starting_with(dir: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_file() && entry.file_name().to_string_lossy().starts_with(prefix) {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}
