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
    /// 7 or newer
    AndroidArm64,
    /// 7 or newer, as in emulators and Chromebooks
    #[value(name = "android-x86_64")]
    AndroidX86_64,
    /// For a page without threads
    Web,
    /// For a page with them
    WebThreads,
}

/// Which of a platform's libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flavour {
    /// For the editor and for games that it runs: with help texts and the editor's tools.
    Editor,
    /// For exported games.
    Game,
}

impl Flavour {
    /// The extension's Cargo features.
    pub(crate) fn features(self) -> &'static str {
        match self {
            Self::Editor => "editor,threads",
            Self::Game => "threads",
        }
    }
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
            Self::AndroidArm64 => "android-arm64",
            Self::AndroidX86_64 => "android-x86_64",
            Self::Web => "web",
            Self::WebThreads => "web-threads",
        }
    }

    /// Its libraries. The game's is first, as it can be built while another command builds the editor's.
    pub fn flavours(self) -> &'static [Flavour] {
        match self {
            Self::AndroidArm64 | Self::AndroidX86_64 | Self::Web | Self::WebThreads => {
                &[Flavour::Game]
            }
            _ => &[Flavour::Game, Flavour::Editor],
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
            Self::LinuxX86_64 | Self::LinuxArm64 | Self::AndroidArm64 | Self::AndroidX86_64 => {
                format!("libvehicle_replica{tag}.so")
            }
            Self::WindowsX86_64 | Self::WindowsArm64 => format!("vehicle_replica{tag}.dll"),
            Self::Macos => format!("libvehicle_replica{tag}.dylib"),
            Self::Web | Self::WebThreads => format!("vehicle_replica{tag}.wasm"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{addon, files, workspace};

    #[test]
    fn the_gdextension_file_names_all_libraries_of_every_platform() {
        let path = workspace::root().join(addon::FOLDER).join("vehicle_replica.gdextension");
        let text = files::read_text(&path).unwrap();
        let listed = <Platform as clap::ValueEnum>::value_variants();
        for platform in listed.iter().chain([&Platform::WindowsArm64]) {
            for &flavour in platform.flavours() {
                let tag = if flavour == Flavour::Editor { ".editor" } else { "" };
                let (key, library) = (platform.name().replace('-', "."), platform.library(flavour));
                let entry = format!("{key}{tag} = \"{library}\"");
                assert!(text.lines().any(|line| line == entry), "{entry} is missing");
            }
        }
    }
}
