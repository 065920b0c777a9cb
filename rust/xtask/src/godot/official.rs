//! Fetching the official Godot release.
//!
//! The download is left to `curl`, which comes with Windows, macOS and most of Linux. It shows
//! progress, knows the user's proxy and certificates, and spares every build a TLS library.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use crate::{Platform, files, process};

const NEWEST: &str = "4.6.3";
const SUMS: &str = "SHA512-SUMS.txt";

/// One version of Godot.
#[derive(Debug)]
pub struct Release {
    /// As in its tag: `4.4-stable`.
    pub version: String,
}

/// The release's archive for one platform.
#[derive(Debug, PartialEq, Eq)]
pub struct Asset {
    pub archive: String,
    /// The editor's path inside the archive.
    pub program: String,
}

impl Asset {
    fn new(version: &str, os: &str, arch: &str) -> Result<Self> {
        let named = |suffix: &str| format!("Godot_v{version}_{suffix}");
        // On Windows, only the console wrapper passes on the log.
        let (archive, program) = match (os, arch) {
            ("linux", "x86_64") => ("linux.x86_64.zip", named("linux.x86_64")),
            ("linux", "aarch64") => ("linux.arm64.zip", named("linux.arm64")),
            ("windows", "x86_64") => ("win64.exe.zip", named("win64_console.exe")),
            ("windows", "aarch64") => ("windows_arm64.exe.zip", named("windows_arm64_console.exe")),
            ("macos", _) => ("macos.universal.zip", "Godot.app/Contents/MacOS/Godot".to_owned()),
            _ => bail!("there is no official Godot for {os} on {arch}"),
        };
        Ok(Self { archive: named(archive), program })
    }
}

impl Release {
    /// `$GODOT_VERSION`, or the newest that the addon is tested with.
    pub fn wanted() -> Self {
        let number = std::env::var("GODOT_VERSION").ok().filter(|it| !it.is_empty());
        Self { version: format!("{}-stable", number.as_deref().unwrap_or(NEWEST)) }
    }

    pub fn url(&self) -> String {
        format!("https://github.com/godotengine/godot/releases/download/{}", self.version)
    }

    pub fn asset(&self) -> Result<Asset> {
        Asset::new(&self.version, OS, ARCH)
    }

    /// Downloads the editor from `url`, verifies it and unpacks it into the empty folder `dir`.
    pub fn fetch(&self, url: &str, dir: &Path) -> Result<()> {
        let Asset { archive, program } = self.asset()?;
        process::announce(&format!("Fetching Godot {} into {}", self.version, dir.display()));
        ZipArchive::new(Cursor::new(verified(url, &archive, dir)?))
            .and_then(|mut zip| zip.extract(dir))
            .with_context(|| format!("cannot unpack {archive}"))?;
        ensure!(dir.join(&program).is_file(), "{archive} does not contain {program}");
        files::make_executable(&dir.join(program))
    }

    /// Downloads all export templates from `url`, and keeps this platform's as `path`.
    pub fn fetch_template(&self, url: &str, path: &Path) -> Result<()> {
        process::announce("Fetching Godot's export templates, about 1 GB, once");
        let archive = format!("Godot_v{}_export_templates.tpz", self.version);
        let mut zip =
            ZipArchive::new(Cursor::new(verified(url, &archive, &path.with_file_name(""))?))?;
        let mut template = Vec::new();
        zip.by_name(&format!("templates/{}", template_name()?))?.read_to_end(&mut template)?;
        files::write(path, template)
    }
}

/// This platform's release template in the official archive.
pub fn template_name() -> Result<&'static str> {
    Ok(match Platform::native()? {
        Platform::LinuxX86_64 => "linux_release.x86_64",
        Platform::LinuxArm64 => "linux_release.arm64",
        Platform::WindowsX86_64 => "windows_release_x86_64.exe",
        Platform::WindowsArm64 => "windows_release_arm64.exe",
        Platform::Macos => "macos.zip",
        other => anyhow::bail!("no editor runs on {}", other.name()),
    })
}

fn verified(url: &str, archive: &str, dir: &Path) -> Result<Vec<u8>> {
    let sums = download(url, SUMS, dir)?;
    let sums = String::from_utf8_lossy(&sums);
    let expected =
        checksum_of(archive, &sums).with_context(|| format!("{SUMS} does not list {archive}"))?;
    let bytes = download(url, archive, dir)?;
    ensure!(
        files::sha512(&bytes).eq_ignore_ascii_case(expected),
        "{archive} does not have the SHA-512 checksum given in {SUMS}, so it was discarded"
    );
    Ok(bytes)
}

fn download(folder: &str, name: &str, dir: &Path) -> Result<Vec<u8>> {
    let (url, path) = (format!("{folder}/{name}"), dir.join(name));
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--proto-redir", "=https", "--progress-bar"]);
    curl.args(["--connect-timeout", "30", "--speed-limit", "1000", "--speed-time", "60"]);
    if url.starts_with("http://127.0.0.1:") {
        curl.args(["--noproxy", "*"]); // A proxy's loopback is not ours.
    }
    process::run(curl.arg("--output").arg(&path).arg(&url))
        .with_context(|| format!("cannot download {url}"))?;
    let bytes = files::read(&path)?;
    fs::remove_file(path)?;
    Ok(bytes)
}

fn checksum_of<'a>(name: &str, sums: &'a str) -> Option<&'a str> {
    sums.lines().find_map(|line| {
        let (sum, file) = line.split_once(' ')?;
        (file.trim().trim_start_matches('*') == name).then_some(sum)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn archives_have_their_published_names() {
        for (os, arch, name) in [
            ("linux", "x86_64", "Godot_v4.6.3-stable_linux.x86_64.zip"),
            ("linux", "aarch64", "Godot_v4.6.3-stable_linux.arm64.zip"),
            ("windows", "x86_64", "Godot_v4.6.3-stable_win64.exe.zip"),
            ("macos", "aarch64", "Godot_v4.6.3-stable_macos.universal.zip"),
        ] {
            assert_eq!(Asset::new("4.6.3-stable", os, arch).unwrap().archive, name);
        }
        assert!(Asset::new("4.4-stable", "freebsd", "x86_64").is_err());
    }

    #[test]
    fn a_checksum_is_found_by_the_whole_file_name() {
        let sums = "11  mono_a.zip\r\n22  a.zip.sig\r\n33 *a.zip\r\n";
        assert_eq!(checksum_of("a.zip", sums), Some("33"));
        assert_eq!(checksum_of("b.zip", sums), None);
    }
}
