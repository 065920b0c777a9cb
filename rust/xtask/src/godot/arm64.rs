//! Debian's export template for Linux on arm64, and an emulator to run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::apt::Apt;
use super::debian::{STABLE, SUITE};
use crate::{files, process};

/// The unpacked packages.
#[derive(Clone, Debug)]
pub struct Arm64 {
    dir: PathBuf,
}

impl Arm64 {
    /// Takes them from the user's cache, which the first call fills.
    pub fn fetch() -> Result<Self> {
        let dir = super::cache()?.join(format!("godot-arm64-{SUITE}"));
        let _lock = files::lock(&dir.with_added_extension("lock"))?;
        let (mark, downloads) = (dir.join(".complete"), dir.join("apt"));
        if !mark.exists() {
            process::announce(&format!("Fetching Godot for arm64 into {}", dir.display()));
            files::reset_dir(&dir)?;
            for (suite, processor, package, folder) in [
                (SUITE, Some("arm64"), "godot-template-debug", "root"),
                (STABLE, None, "qemu-user", "qemu"),
            ] {
                Apt::new(&downloads, "deb", &[suite], processor)
                    .and_then(|apt| apt.unpack(&[package], &dir.join(folder)))
                    .with_context(|| format!("cannot download {package} from Debian {suite}"))?;
                fs::remove_dir_all(&downloads)?;
            }
            files::write(&mark, "")?;
        }
        Ok(Self { dir })
    }

    /// The debug template.
    pub fn template(&self) -> PathBuf {
        self.dir.join("root/usr/bin/godot-template-debug")
    }

    /// Runs a `game` that was exported with it. That also finds libraries in its own folder.
    pub fn command(&self, game: &Path) -> Command {
        let folder = game.with_file_name("");
        let libraries = self.dir.join("root/usr/lib/aarch64-linux-gnu");
        let search =
            format!("LD_LIBRARY_PATH={}:{1}:{1}/pulseaudio", folder.display(), libraries.display());
        let mut command = Command::new(self.dir.join("qemu/usr/bin/qemu-aarch64"));
        command.arg("-L").arg(self.dir.join("root/usr")).args(["-E", &search]).arg(game);
        command
    }
}
