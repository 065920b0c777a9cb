//! The systems that the addon has libraries for.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};

/// A system and its processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Platform {
    /// With glibc 2.28 or newer
    #[value(name = "linux-x86_64")]
    LinuxX86_64,
    /// With glibc 2.28 or newer
    LinuxArm64,
    /// Windows 10 or newer
    #[value(name = "windows-x86_64")]
    WindowsX86_64,
    /// Only ever built on such a machine
    #[value(skip)]
    WindowsArm64,
    /// 11 or newer, Intel and Apple silicon in one library
    Macos,
}

/// Which of a platform's two libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flavour {
    /// For the editor and for games that it runs: with help texts and the editor's tools.
    Editor,
    /// For exported games.
    Game,
}

impl Flavour {
    /// Both. The game's is first, as it can be built while another command builds the editor's.
    pub const ALL: [Self; 2] = [Self::Game, Self::Editor];
}

impl Platform {
    /// The one that this program runs on.
    pub fn native() -> Result<Self> {
        Ok(match (OS, ARCH) {
            ("macos", _) => Self::Macos,
            ("linux", "x86_64") => Self::LinuxX86_64,
            ("linux", "aarch64") => Self::LinuxArm64,
            ("windows", "x86_64") => Self::WindowsX86_64,
            ("windows", "aarch64") => Self::WindowsArm64,
            _ => bail!(
                "{OS} on {ARCH} is not supported; use Linux, Windows or macOS on x86_64 or arm64"
            ),
        })
    }

    /// Its folder below `bin/`.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinuxX86_64 => "linux-x86_64",
            Self::LinuxArm64 => "linux-arm64",
            Self::WindowsX86_64 => "windows-x86_64",
            Self::WindowsArm64 => "windows-arm64",
            Self::Macos => "macos",
        }
    }

    /// A library's path below the addon's folder.
    pub fn library(self, flavour: Flavour) -> String {
        let tag = if flavour == Flavour::Editor { ".editor" } else { "" };
        format!("bin/{}/{}", self.name(), self.file_name(tag))
    }

    /// The library's file name, with `tag` before its extension.
    pub(crate) fn file_name(self, tag: &str) -> String {
        match self {
            Self::LinuxX86_64 | Self::LinuxArm64 => format!("libvehicle_replica{tag}.so"),
            Self::WindowsX86_64 | Self::WindowsArm64 => format!("vehicle_replica{tag}.dll"),
            Self::Macos => format!("libvehicle_replica{tag}.dylib"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{addon, files, workspace};

    #[test]
    fn the_gdextension_file_names_both_libraries_of_every_platform() {
        let path = workspace::root().join(addon::FOLDER).join("vehicle_replica.gdextension");
        let text = files::read_text(&path).unwrap();
        let listed = <Platform as clap::ValueEnum>::value_variants();
        for platform in listed.iter().chain([&Platform::WindowsArm64]) {
            for (flavour, tag) in [(Flavour::Editor, ".editor"), (Flavour::Game, "")] {
                let (key, library) = (platform.name().replace('-', "."), platform.library(flavour));
                let entry = format!("{key}{tag} = \"{library}\"");
                assert!(text.lines().any(|line| line == entry), "{entry} is missing");
            }
        }
    }
}
