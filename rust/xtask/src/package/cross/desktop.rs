//! Building for other platforms, and for older systems than this one, with Zig as the linker.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::inspect::{ENTRY, OLDEST_GLIBC};
use crate::{Flavour, Platform, addon, files, process, workspace};

/// Builds an optimised library, and returns its path.
pub fn build(platform: Platform, flavour: Flavour) -> Result<PathBuf> {
    process::capture(Command::new("cargo-zigbuild").arg("--version"))
        .context("other platforms need `pip install ziglang cargo-zigbuild`")?;
    let glibc = format!(".2.{OLDEST_GLIBC}");
    let (target, system) = match platform {
        Platform::LinuxX86_64 => ("x86_64-unknown-linux-gnu", glibc.as_str()),
        Platform::LinuxArm64 => ("aarch64-unknown-linux-gnu", glibc.as_str()),
        Platform::WindowsX86_64 => ("x86_64-pc-windows-gnu", ""),
        Platform::Macos => ("universal2-apple-darwin", ""),
        Platform::WindowsArm64 => bail!("Windows on arm64 can only be built on such a machine"),
    };
    let dir = addon::target_dir(flavour).join("cross");
    let is_windows = platform == Platform::WindowsX86_64;
    // Not through `cargo`: the one on PATH must match the standard libraries that are installed.
    let mut command = Command::new("cargo-zigbuild");
    command.current_dir(workspace::root()).env_remove("CARGO").env("CARGO_TARGET_DIR", &dir);
    command.env("MACOSX_DEPLOYMENT_TARGET", "11.0");
    command.arg(if is_windows { "rustc" } else { "zigbuild" });
    command.args(addon::cargo_arguments(flavour));
    command.args(["--release", "--locked", "--target", &format!("{target}{system}")]);
    if is_windows {
        if !has_standard_library(target)? {
            command.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_unwind");
        }
        // Without a list, Zig exports every symbol.
        let exports = dir.join("exports.def");
        files::write(&exports, format!("EXPORTS\n{ENTRY}\n"))?;
        command.args(["--", "-C"]).arg(format!("link-arg={}", exports.display()));
    }
    process::run(&mut command).with_context(|| {
        format!("cannot build for {}; docs/development.md lists what it needs", platform.name())
    })?;
    Ok(dir.join(target).join("release").join(platform.file_name("")))
}

fn has_standard_library(target: &str) -> Result<bool> {
    let mut rustc = Command::new("rustc");
    let folder = process::capture(rustc.args(["--print", "target-libdir", "--target", target]))?;
    Ok(Path::new(folder.trim()).is_dir())
}
