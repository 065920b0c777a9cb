//! Reading and writing whole files at Godot's paths.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;

/// Why a file was not written.
pub struct Failure {
    pub code: Error,
    /// The cause and the fix.
    pub message: String,
}

/// The file's bytes, unless it is longer than `limit`.
pub fn read(path: &GString, limit: u64) -> Result<Option<Vec<u8>>, String> {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(|| {
        let cause =
            if FileAccess::file_exists(path) { "may not be read" } else { "does not exist" };
        format!("it {cause}. Check the path")
    })?;
    let length = file.get_length();
    Ok((length <= limit).then(|| file.get_buffer(length as i64).to_vec()))
}

/// Makes the folder, and replaces the file all at once: it is never seen half written, and a
/// failure leaves the old one.
pub fn write(
    path: &GString,
    content: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Failure> {
    let target = globalize(path);
    let draft = target.with_added_extension(format!("{}.part", std::process::id()));
    let attempt = || {
        if target.file_name().is_none() || target.is_dir() {
            return Err(std::io::Error::other("that is no file's name"));
        }
        std::fs::create_dir_all(target.parent().unwrap_or(Path::new("")))?;
        let mut out = BufWriter::new(std::fs::File::create(&draft)?);
        content(&mut out)?;
        out.into_inner()?.sync_all()?;
        std::fs::rename(&draft, &target)?;
        // In a browser, Godot stores user:// only after a frame in which it has written there itself.
        drop(FileAccess::open(path, ModeFlags::READ_WRITE));
        Ok(())
    };
    attempt().map_err(|error| {
        _ = std::fs::remove_file(&draft);
        Failure {
            code: match error.kind() {
                ErrorKind::PermissionDenied => Error::ERR_FILE_NO_PERMISSION,
                _ => Error::ERR_FILE_CANT_WRITE,
            },
            message: format!(
                "\"{path}\" cannot be written: {error}. Choose a file in a folder that can be, such as user://"
            ),
        }
    })
}

/// The operating system's path. As for `FileAccess`, a relative one starts at the project.
pub fn globalize(path: &GString) -> PathBuf {
    let path = if path.is_relative_path() {
        GString::from("res://").path_join(path)
    } else {
        path.clone()
    };
    ProjectSettings::singleton().globalize_path(&path).to_string().into()
}
