//! Building optimised libraries for other platforms, and for older systems than this one.

mod android;
mod desktop;
mod web;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{Flavour, Platform, addon, process, workspace};

/// Builds a library, and returns its path.
pub fn build(platform: Platform, flavour: Flavour) -> Result<PathBuf> {
    let built = match platform {
        Platform::AndroidArm64 => android::build("aarch64"),
        Platform::AndroidX86_64 => android::build("x86_64"),
        Platform::Web => web::build(false),
        Platform::WebThreads => web::build(true),
        _ => desktop::build(platform, flavour),
    };
    let folder = built.with_context(|| {
        format!("cannot build for {}; docs/development.md lists what it needs", platform.name())
    })?;
    Ok(folder.join(platform.file_name("")))
}

/// One run of Cargo, or of a program that takes its arguments.
struct Build {
    command: Command,
    target: String,
    /// Where the library will be.
    folder: PathBuf,
}

impl Build {
    /// The program is the one on `PATH`, since that must match the standard libraries that are installed.
    /// A `target` may end in a version of glibc.
    fn new([program, verb]: [&str; 2], target: &str, flavour: Flavour, features: &str) -> Self {
        let dir = addon::target_dir(flavour).join("cross");
        let mut command = Command::new(program);
        command.current_dir(workspace::root()).env_remove("CARGO").env("CARGO_TARGET_DIR", &dir);
        command.args([verb, "--release", "--locked", "--target", target]);
        command.args(addon::cargo_arguments(features));
        let target = target.split('.').next().unwrap_or(target).to_owned();
        Self { command, folder: dir.join(&target).join("release"), target }
    }

    /// Sets one of Cargo's settings for the target, such as `RUSTFLAGS`.
    fn set(&mut self, setting: &str, value: impl AsRef<std::ffi::OsStr>) {
        let target = self.target.to_uppercase().replace('-', "_");
        self.command.env(format!("CARGO_TARGET_{target}_{setting}"), value);
    }

    /// Compiles the standard library too, with this crate for panics.
    fn build_std(&mut self, panics: &str) {
        self.command.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zbuild-std=std,{panics}"));
    }

    fn has_standard_library(&self) -> Result<bool> {
        let arguments = ["--print", "target-libdir", "--target", &self.target];
        Ok(Path::new(process::capture(Command::new("rustc").args(arguments))?.trim()).is_dir())
    }

    fn run(mut self) -> Result<PathBuf> {
        process::run(&mut self.command)?;
        Ok(self.folder)
    }
}
