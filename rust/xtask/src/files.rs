//! File operations that stay safe when they are interrupted or run side by side.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha512};

/// Every file below `dir`, keyed by its relative path with `/` separators.
///
/// Hidden files and folders, such as `.godot`, are left out, apart from `.gdignore`. A missing
/// `dir` has no files.
pub fn list(dir: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    if !dir.exists() {
        return Ok(files);
    }
    for entry in fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with('.') && name != ".gdignore" {
            continue;
        }
        if path.is_dir() {
            let below = list(&path)?.into_iter();
            files.extend(below.map(|(rest, path)| (format!("{name}/{rest}"), path)));
        } else {
            files.insert(name, path);
        }
    }
    Ok(files)
}

/// Waits for exclusive use of `path`. The lock ends when the result is dropped or the process dies.
pub fn lock(path: &Path) -> Result<File> {
    let acquire = || -> io::Result<File> {
        create_parent(path)?;
        let file = File::options().create(true).write(true).truncate(false).open(path)?;
        file.lock()?;
        Ok(file)
    };
    acquire()
        .with_context(|| format!("cannot lock {}; its folder must be writable", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).into_owned())
}

/// Writes a file by renaming a finished one over it. Nobody sees half of it, and a process that
/// has the old one loaded as a library keeps running.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let draft = hidden_sibling(path, &format!("{}.new", std::process::id()));
    let result = create_parent(path)
        .and_then(|()| fs::write(&draft, contents))
        .and_then(|()| rename_over(&draft, path));
    if result.is_err() {
        let _ = fs::remove_file(&draft);
    }
    result.with_context(|| format!("cannot write {}", path.display()))
}

/// Makes `to` a copy of `from`, unless it is one already.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let contents = read(from)?;
    if fs::read(to).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    write(to, contents)
}

/// Leaves an empty folder at `dir`, whatever was in it.
pub fn reset_dir(dir: &Path) -> Result<()> {
    if dir.exists() {
        fs::remove_dir_all(dir).with_context(|| format!("cannot clear {}", dir.display()))?;
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))
}

/// The SHA-512 of `bytes` in lower-case hexadecimal.
pub fn sha512(bytes: &[u8]) -> String {
    Sha512::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Lets everyone run `path`, on systems that have such a permission.
pub fn make_executable(path: &Path) -> Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o755);
    #[cfg(not(unix))]
    let _ = &mut permissions;
    Ok(fs::set_permissions(path, permissions)?)
}

fn rename_over(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        // Windows will not replace a loaded library, but lets it be moved out of the way.
        Err(_) if cfg!(windows) && to.is_file() => {
            fs::rename(to, hidden_sibling(to, "old"))?;
            fs::rename(from, to)
        }
        result => result,
    }
}

fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{suffix}", path.file_name().unwrap_or_default().display()))
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
