//! Writing the flight recorder to files, on a call or by itself.

use godot::classes::Time;
use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::model::LocalTime;

use super::VehicleNetwork;
use crate::bridge::Hub;
use crate::files;

/// Only files with this prefix are ever deleted.
const AUTOMATIC: &str = "auto_";
/// How many of those are kept.
const KEPT: usize = 50;
const EXTENSION: &str = ".vrec";

impl VehicleNetwork {
    /// Saves if a large correction or a violation has made that due by `now`.
    pub(super) fn autosave(this: &Gd<Self>, hub: &Hub, now: LocalTime) {
        let Some(reason) = hub.session.borrow_mut().poll_alarm(now) else { return };
        if this.bind().autosave_enabled {
            let folder = this.bind().recording_folder.clone();
            let path = this.bind().new_path(AUTOMATIC);
            if Self::save(this, &path, &reason) == Error::OK {
                prune(&folder);
            }
        }
    }

    pub(super) fn save(this: &Gd<Self>, path: &GString, reason: &str) -> Error {
        let (node, hub) = (this.clone().upcast(), this.bind().hub.clone());
        if hub.session.borrow().settings().recording.seconds == 0.0 {
            let problem = "nothing is saved, since recording_seconds is 0. Raise it";
            this.clone().bind_mut().complain_once("save_recording", problem.into());
            return Error::ERR_UNCONFIGURED;
        }
        let bytes = hub.session.borrow().recent_recording(reason);
        match files::write(path, |out| out.write_all(&bytes)) {
            Ok(()) => {
                this.signals().recording_saved().emit(path);
                Error::OK
            }
            Err(failure) => {
                crate::complain(&node, format!("the recording is not saved: {}", failure.message));
                failure.code
            }
        }
    }

    /// A path in the recording folder that no file has. Names sort by time.
    pub(super) fn new_path(&self, prefix: &str) -> GString {
        let time = Time::singleton().get_datetime_string_from_system().to_string();
        let (time, peer) =
            (time.replace(':', "-").replace('T', "_"), self.hub.session.borrow().last_id());
        let path = |count: u32| {
            let count = if count > 1 { format!("_{count}") } else { String::new() };
            self.recording_folder.path_join(&format!("{prefix}{time}_peer{peer}{count}{EXTENSION}"))
        };
        (1..).map(path).find(|path| !files::globalize(path).exists()).unwrap_or_default()
    }
}

/// Deletes the oldest automatic recordings.
fn prune(folder: &GString) {
    let entries = std::fs::read_dir(files::globalize(folder)).into_iter().flatten().flatten();
    let mut automatic: Vec<_> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_automatic))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    automatic.sort();
    for (_, path) in automatic.iter().rev().skip(KEPT) {
        _ = std::fs::remove_file(path);
    }
}

/// Whether a name is still as it was made, so that a file that someone has renamed stays.
fn is_automatic(name: &str) -> bool {
    let middle = name.strip_prefix(AUTOMATIC).and_then(|name| name.strip_suffix(EXTENSION));
    middle.is_some_and(|middle| {
        middle.contains("_peer")
            && middle
                .replace("_peer", "")
                .chars()
                .all(|it| it.is_ascii_digit() || "-_".contains(it))
    })
}
