//! The release export template that goes with an editor.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Godot, official};
use crate::files;

const DEBIAN: &str = "godot-template-release";

impl Godot {
    /// Takes `$GODOT_TEMPLATE`, then the one of Debian's package, then the official one, which is
    /// fetched into the user's cache if need be.
    pub fn release_template(&self) -> Result<PathBuf> {
        if let Some(chosen) = env::var_os("GODOT_TEMPLATE").filter(|it| !it.is_empty()) {
            let path = std::path::absolute(chosen)?;
            ensure!(path.is_file(), "GODOT_TEMPLATE is {}, which is no file", path.display());
            return Ok(path);
        }
        // Beside the editor, or in the unpacked packages that a launcher starts it from.
        let folders = self.path.ancestors().skip(1).take(2);
        let mut places = folders.flat_map(|dir| [dir.to_owned(), dir.join("root/usr/bin")]);
        if let Some(dir) = places.find(|dir| dir.join(DEBIAN).is_file()) {
            return Ok(dir.join(DEBIAN));
        }
        self.official_template().context(
            "no export template was found or could be fetched. Set GODOT_TEMPLATE to the release \
             template of this platform and this version of Godot",
        )
    }

    fn official_template(&self) -> Result<PathBuf> {
        let (number, _) = self.version.split_once(".stable").context("this Godot is no release")?;
        let release = official::Release { version: format!("{number}-stable") };
        let cache = super::cache()?;
        let path = cache.join(format!("template-{number}")).join(official::template_name()?);
        let _lock = files::lock(&path.with_added_extension("lock"))?;
        if !path.exists() {
            release.fetch_template(&release.url(), &path)?;
        }
        Ok(path)
    }
}
