//! The order in which Godot is looked for.

use std::env::{self, consts};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use super::official::Release;
use super::{Godot, debian};
use crate::{files, process, workspace};

const ADVICE: &str = "Install Godot 4.4 or newer from https://godotengine.org/download, then put it \
                      on PATH as `godot` or set GODOT to its executable";

/// The places in which to look for Godot, in order.
#[derive(Clone, Debug)]
pub struct Search {
    /// The value of `$GODOT`. If there is one, nothing else is tried.
    pub chosen: Option<OsString>,
    /// The folders of `PATH`.
    pub path: Vec<PathBuf>,
    /// The folder for downloads, if the user has one.
    pub cache: Option<PathBuf>,
    /// What fills the cache.
    pub source: Source,
}

/// Where to download Godot from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A Debian suite, on the mirror that apt uses.
    Debian {
        /// The suite's code name.
        suite: String,
    },
    /// The official release.
    Official {
        /// The address of the folder with the archives and `SHA512-SUMS.txt`.
        url: String,
        /// As in the release's tag: `4.4-stable`.
        version: String,
    },
}

impl Search {
    /// The search for this user on this machine.
    pub fn from_environment() -> Self {
        let source = if debian::is_this_system() && variable("GODOT_VERSION").is_none() {
            let suite = env::var("GODOT_DEBIAN_SUITE");
            Source::Debian { suite: suite.unwrap_or_else(|_| debian::SUITE.to_owned()) }
        } else {
            let release = Release::wanted();
            Source::Official { url: release.url(), version: release.version }
        };
        Self {
            chosen: variable("GODOT"),
            path: variable("PATH").iter().flat_map(env::split_paths).collect(),
            cache: user_cache().map(|dir| dir.join("vehicle-replica")),
            source,
        }
    }

    /// The first usable Godot.
    pub fn find(&self) -> Result<Godot> {
        if let Some(chosen) = &self.chosen {
            return self.chosen(chosen).with_context(|| {
                format!(
                    "GODOT is set to `{}`, which is not usable. Set it to the executable of Godot \
                     4.4 or newer, or unset it",
                    chosen.display()
                )
            });
        }
        for program in ["godot", "godot4"].iter().flat_map(|name| self.on_path(name.as_ref())) {
            match Godot::at(&program) {
                Ok(godot) => return Ok(godot),
                Err(error) => process::announce(&format!("Looking further for Godot: {error:#}")),
            }
        }
        self.cached().with_context(|| format!("no Godot was found or could be fetched. {ADVICE}"))
    }

    fn chosen(&self, chosen: &OsStr) -> Result<Godot> {
        // Tests start in their package's folder, so a relative path is tried from the root too.
        let given = [path::absolute(chosen)?, workspace::root().join(chosen)];
        let bundles = given.clone().map(|path| path.join("Contents/MacOS/Godot"));
        let mut candidates = given.into_iter().chain(bundles).chain(self.on_path(chosen));
        Godot::at(&candidates.find(|path| path.is_file()).context("there is no such file")?)
    }

    fn on_path(&self, name: &OsStr) -> Vec<PathBuf> {
        let mut file = name.to_owned();
        file.push(consts::EXE_SUFFIX);
        self.path.iter().map(|dir| dir.join(&file)).filter(|path| path.is_file()).collect()
    }

    /// A download counts only once it has run and been marked, so one that was cut short is redone.
    fn cached(&self) -> Result<Godot> {
        let cache = self.cache.as_ref().context("there is no home folder to keep a download in")?;
        let (name, program) = match &self.source {
            Source::Debian { suite } => (format!("godot-debian-{suite}"), debian::LAUNCHER.into()),
            Source::Official { version, .. } => {
                let release = Release { version: version.clone() };
                (format!("godot-{}", release.version), release.asset()?.program)
            }
        };
        let dir = path::absolute(cache.join(name))?;
        let (program, mark) = (dir.join(program), dir.join(".complete"));
        let _lock = files::lock(&dir.with_added_extension("lock"))?;
        if mark.exists() && program.exists() {
            return Godot::at(&program)
                .with_context(|| format!("the cached Godot is broken; delete {}", dir.display()));
        }

        files::reset_dir(&dir)?;
        let godot = self.fetch(&dir).and_then(|()| Godot::at(&program));
        if godot.is_ok() {
            files::write(&mark, "")?;
        } else {
            let _ = fs::remove_dir_all(&dir);
        }
        godot
    }

    fn fetch(&self, dir: &Path) -> Result<()> {
        match &self.source {
            Source::Debian { suite } => debian::fetch(suite, dir),
            Source::Official { url, version } => {
                Release { version: version.clone() }.fetch(url, dir)
            }
        }
    }
}

fn user_cache() -> Option<PathBuf> {
    match consts::OS {
        "windows" => variable("LOCALAPPDATA").map(PathBuf::from),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache"))),
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
