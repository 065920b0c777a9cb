//! Debian's packages, fetched by an apt that has all its state in one folder and needs no root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// An apt that believes that nothing is installed. Signatures are checked as usual.
pub struct Apt {
    dir: PathBuf,
}

impl Apt {
    /// Fetches the indexes of `suites` into `dir`. `kind` is `deb` or `deb-src`, and `architecture`
    /// is Debian's name for a processor other than this machine's.
    pub fn new(
        dir: &Path,
        kind: &str,
        suites: &[&str],
        architecture: Option<&str>,
    ) -> Result<Self> {
        let sources = configured_sources(Command::new("apt-get"))?;
        let mirror =
            choose_mirror(&sources).context("apt's sources name no Debian mirror; add one")?;
        for folder in ["lists/partial", "archives/partial", "empty"] {
            fs::create_dir_all(dir.join(folder))?;
        }
        files::write(&dir.join("status"), "")?;
        let line = |suite| format!("{kind} [signed-by={KEYRING}] {mirror} {suite} main\n");
        files::write(&dir.join("sources.list"), suites.iter().map(line).collect::<String>())?;
        // The system's hooks and pins are about the system's packages, and its hooks need root.
        let at = dir.display();
        let mut settings = format!(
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
        if let Some(name) = architecture {
            settings +=
                &format!("APT::Architecture \"{name}\";\nAPT::Architectures {{ \"{name}\"; }};\n");
        }
        files::write(&dir.join("apt.conf"), settings)?;
        let apt = Self { dir: dir.to_owned() };
        process::quietly(apt.command().args(["update", "--error-on=any"]))?;
        Ok(apt)
    }

    /// Unpacks `packages`, and all that they depend on, into `root`.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> Result<()> {
        let install = ["install", "--yes", "--download-only", "--no-install-recommends"];
        process::quietly(self.command().args(install).args(packages))?;
        for (name, archive) in files::list(&self.dir.join("archives"))? {
            if name.ends_with(".deb") {
                process::quietly(Command::new("dpkg-deb").arg("--extract").arg(archive).arg(root))?;
            }
        }
        Ok(())
    }

    /// Unpacks the source of `package` in `suite`, and returns its folder.
    pub fn source(&self, package: &str, suite: &str) -> Result<PathBuf> {
        let dir = self.dir.join(package);
        files::reset_dir(&dir)?;
        let source = ["source", "--only-source", &format!("{package}/{suite}")];
        process::quietly(self.command().current_dir(&dir).args(source))?;
        let mut unpacked = fs::read_dir(&dir)?.flatten().map(|entry| entry.path());
        unpacked.find(|path| path.is_dir()).with_context(|| format!("{package} has no source"))
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.arg("-c").arg(self.dir.join("apt.conf"));
        command
    }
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
        if !crate::godot::debian::is_this_system() {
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
