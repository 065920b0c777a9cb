//! A private installation of the GDScript linter and formatter.

use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process, workspace};

/// Pinned, because versions format differently.
const VERSION: &str = "4.5.0";

/// A command for `gdlint` or `gdformat`, which are installed under `target/` on first use.
pub fn command(tool: &str) -> Result<Command> {
    let (python, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let venv = workspace::target_dir().join("gdtoolkit");
    let programs = venv.join(programs);
    let _lock = files::lock(&venv.with_added_extension("lock"))?;

    // A virtual environment stops working when it is moved, or when its Python is removed.
    let (stamp, wanted) = (venv.join(".installed"), format!("{VERSION} {}", venv.display()));
    let has_python =
        programs.join("python").with_extension(std::env::consts::EXE_EXTENSION).exists();
    if !(has_python && files::read_text(&stamp).is_ok_and(|stamp| stamp == wanted)) {
        process::announce(&format!("Installing gdtoolkit {VERSION} into {}", venv.display()));
        process::run(Command::new(python).args(["-m", "venv", "--clear"]).arg(&venv))
            .context("gdtoolkit needs Python 3 with its venv module (on Debian, python3-venv)")?;
        let mut pip = Command::new(programs.join("python"));
        pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
        process::run(pip.arg(format!("gdtoolkit=={VERSION}")))
            .context("cannot install gdtoolkit; check that pip can reach its package index")?;
        files::write(&stamp, wanted)?;
    }
    Ok(Command::new(programs.join(tool)))
}
