//! Unpacking Godot 4 from Debian testing, as Debian stable has only Godot 3.
//!
//! The package needs a newer C library than stable's. So it is unpacked into a private folder
//! with everything that it depends on, and patched to load those. This needs no root.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{files, process};

/// Debian testing, by the name that it keeps once released.
pub const SUITE: &str = "forky";
pub const LAUNCHER: &str = "godot";

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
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
    process::announce(&format!("Fetching Godot from Debian {suite} into {}", dir.display()));
    let (apt, root) = (dir.join("apt"), dir.join("root"));
    let packages = download(suite, &apt)
        .with_context(|| format!("cannot download Godot from Debian {suite}"))?;
    process::announce(&format!("Unpacking {} packages", packages.len()));
    for package in packages {
        process::run(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&root))?;
    }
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

/// Runs apt with all its state in `dir`. It believes that nothing is installed, and so downloads
/// every dependency. Signatures are checked as usual.
fn download(suite: &str, dir: &Path) -> Result<Vec<PathBuf>> {
    let sources = configured_sources(Command::new("apt-get"))?;
    let mirror = choose_mirror(&sources).context("apt's sources name no Debian mirror; add one")?;
    for folder in ["lists/partial", "archives/partial", "empty"] {
        fs::create_dir_all(dir.join(folder))?;
    }
    files::write(&dir.join("status"), "")?;
    files::write(
        &dir.join("sources.list"),
        format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"),
    )?;
    // The system's hooks and pins are about the system's packages, and its hooks need root.
    let at = dir.display();
    let settings = format!(
        r#"#clear APT::Update;
#clear APT::Default-Release;
Dir::Etc {{ SourceList "{at}/sources.list"; SourceParts "{at}/empty"; }};
Dir::Etc {{ Preferences "{at}/preferences"; PreferencesParts "{at}/empty"; }};
Dir::State "{at}";
Dir::State {{ Lists "{at}/lists"; Status "{at}/status"; }};
Dir::Cache "{at}";
Dir::Cache::Archives "{at}/archives";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
"#
    );
    files::write(&dir.join("apt.conf"), settings)?;

    let apt = |arguments: &[&str]| {
        process::run(Command::new("apt-get").arg("-c").arg(dir.join("apt.conf")).args(arguments))
    };
    apt(&["update", "--error-on=any"])?;
    apt(&[&["install", "--yes", "--download-only", "--no-install-recommends"], &PACKAGES[..]]
        .concat())?;
    let mut archives = files::list(&dir.join("archives"))?;
    archives.retain(|name, _| name.ends_with(".deb"));
    Ok(archives.into_values().collect())
}

/// One `address suite component` line per index. apt reads its own sources, in either format.
fn configured_sources(mut apt_get: Command) -> Result<String> {
    let format = "$(REPO_URI) $(RELEASE) $(COMPONENT)";
    process::capture(apt_get.args(["indextargets", "--no-release-info", "--format", format]))
}

/// The source that looks most like Debian's own archive. Vendors' often end in `/debian` too.
fn choose_mirror(sources: &str) -> Option<&str> {
    let candidates = sources.lines().filter_map(|line| {
        let [address, suite, "main"] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let signs = [
            suite.ends_with("-updates"),
            address.contains(".debian.org/"),
            address.ends_with("/debian/") || address.starts_with("mirror+"),
        ];
        let usable = !line.contains("security") && !address.starts_with("cdrom:");
        (usable && signs.contains(&true)).then_some((signs, address))
    });
    candidates.rev().max_by_key(|candidate| candidate.0).map(|candidate| candidate.1)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vendors_and_the_security_archive_are_not_taken_for_the_mirror() {
        let others = "http://vendor.example/linux/debian/ bookworm stable\n\
                      http://mirror.example/debian-security/ bookworm-security main\n\
                      http://other.example/apt/ bookworm main\n";
        assert_eq!(choose_mirror(others), None);
        let all = format!(
            "{others}http://tool.example/debian/ bookworm main\n\
             http://mirror.example/os/ bookworm-updates main\n"
        );
        assert_eq!(choose_mirror(&all), Some("http://mirror.example/os/"));
    }

    #[test]
    fn classic_and_deb822_sources_both_give_the_mirror() {
        if !is_this_system() {
            return; // Only Debian takes this path, and others have no apt to ask.
        }
        let deb822 =
            "Types: deb\nURIs: http://mirror.example/debian\nSuites: trixie\nComponents: main\n";
        let classic = "deb http://mirror.example/debian trixie main contrib\n";
        for (name, text) in [("a.sources", deb822), ("a.list", classic)] {
            let dir = tempfile::tempdir().unwrap();
            files::write(&dir.path().join(name), text).unwrap();
            let mut apt_get = Command::new("apt-get");
            apt_get.args(["-o", "Dir::Etc::SourceList=/dev/null", "-o"]);
            apt_get.arg(format!("Dir::Etc::SourceParts={}", dir.path().display()));
            apt_get.arg("-o").arg(format!("Dir::Cache={}", dir.path().display()));
            let sources = configured_sources(apt_get).unwrap();
            assert_eq!(choose_mirror(&sources), Some("http://mirror.example/debian/"), "{name}");
        }
    }
}
