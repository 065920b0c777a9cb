//! Linux, Windows and macOS, with Zig as the linker.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::Build;
use crate::package::inspect::{ENTRY, OLDEST_GLIBC};
use crate::{Flavour, Platform, files, process};

/// Returns the library's folder.
pub fn build(platform: Platform, flavour: Flavour) -> Result<PathBuf> {
    process::capture(Command::new("cargo-zigbuild").arg("--version"))
        .context("it needs `pip install ziglang cargo-zigbuild`")?;
    let target = match platform {
        Platform::LinuxX86_64 => format!("x86_64-unknown-linux-gnu.2.{OLDEST_GLIBC}"),
        Platform::LinuxArm64 => format!("aarch64-unknown-linux-gnu.2.{OLDEST_GLIBC}"),
        Platform::WindowsX86_64 => "x86_64-pc-windows-gnu".into(),
        Platform::Macos => "universal2-apple-darwin".into(),
        _ => bail!("it can only be built on such a machine"),
    };
    let is_windows = platform == Platform::WindowsX86_64;
    let verb = if is_windows { "rustc" } else { "zigbuild" };
    let mut build = Build::new(["cargo-zigbuild", verb], &target, flavour, flavour.features());
    build.command.env("MACOSX_DEPLOYMENT_TARGET", "11.0");
    if is_windows {
        if !build.has_standard_library()? {
            build.build_std("panic_unwind");
        }
        // Without a list, Zig exports every symbol.
        let exports = build.folder.with_file_name("exports.def");
        files::write(&exports, format!("EXPORTS\n{ENTRY}\n"))?;
        build.command.args(["--", "-C"]).arg(format!("link-arg={}", exports.display()));
    }
    build.run()
}
