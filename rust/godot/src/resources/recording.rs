//! `VehicleRecording`: a saved recording, for the viewer and for scripts.

use std::cell::Cell;

use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::Motion;
use vehicle_replica_core::record::{
    FileProblem, Following, Incident, MAX_FILE_BYTES, Playback, Recording, Track,
};

use crate::bridge::convert::{self, to_godot};
use crate::resources::{ReplicaProfile, Tuning};
use crate::{files, packed};

/// What one peer saw of its vehicles, from [method VehicleNetwork.get_recording] or a file.
///
/// Times are world times, in seconds, so the recordings of several peers line up. Positions
/// and velocities are those of the centre of mass.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct VehicleRecording {
    recording: Recording,
    problem: String,
    /// Whether it has logged why it cannot be cropped as asked.
    has_complained: Cell<bool>,
}

#[godot_api]
impl VehicleRecording {
    /// Opens whatever is intact in the file at `path`. It never returns null, so ask
    /// [method get_problem].
    #[func]
    fn open(path: GString) -> Gd<Self> {
        let read = files::read(&path, MAX_FILE_BYTES).map(|bytes| match bytes {
            Some(bytes) => Recording::read(bytes),
            None => (Recording::default(), Some(FileProblem::TooLarge)),
        });
        let (recording, problem) = match read {
            Ok((recording, problem)) => (recording, problem.map(|problem| problem.to_string())),
            Err(problem) => (Recording::default(), Some(problem)),
        };
        let problem = problem.map_or(String::new(), |problem| format!("\"{path}\": {problem}."));
        Self::wrap(recording, problem)
    }

    /// As [method open], for what [method to_bytes] has given. The bytes may come from anyone.
    #[func]
    fn from_bytes(bytes: PackedByteArray) -> Gd<Self> {
        Self::of(bytes.as_slice())
    }

    /// The content of its file, to send or to store.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        packed::from_slice(self.recording.bytes())
    }

    /// Writes its file, and makes the folder if need be. It replaces any file at `path`, but leaves
    /// that as it was if the writing fails or the recording is empty.
    #[func]
    fn save(&self, path: GString) -> Error {
        if self.keys().next().is_none() {
            godot_error!(
                "VehicleRecording: \"{path}\" is not written, since the recording is empty. Ask its get_problem(), or set recording_seconds above 0."
            );
            return Error::ERR_INVALID_DATA;
        }
        write(&path, |out| out.write_all(self.recording.bytes()))
    }

    /// A new, compressed recording between two world times, of one `vehicle` or else of all. If either
    /// time was not kept, it logs that, and gives what there is with the cause in [method get_problem].
    #[func]
    fn crop(&self, from: f64, to: f64, #[opt(default = "")] vehicle: GString) -> Gd<Self> {
        let (cropped, error) = self.recording.crop(from, to, &vehicle.to_string());
        let Some(error) = error else { return Self::wrap(cropped, self.problem.clone()) };
        let problem = format!("crop() lacks what was asked for: {error}.");
        if !self.has_complained.replace(true) {
            godot_error!("VehicleRecording: {problem}");
        }
        Self::wrap(cropped, problem)
    }

    /// Why it is not whole, and what to do about it. Empty if it is.
    #[func]
    fn get_problem(&self) -> GString {
        (&self.problem).into()
    }

    /// The id of the peer that made it.
    #[func]
    fn get_peer(&self) -> i32 {
        self.recording.peer
    }

    /// Why it was saved, in words.
    #[func]
    fn get_reason(&self) -> GString {
        (&self.recording.reason).into()
    }

    /// The time of its first tick, or 0 if it has none.
    #[func]
    fn get_start_time(&self) -> f64 {
        self.recording.span().unwrap_or_default().0
    }

    /// The time of its last tick, or 0 if it has none.
    #[func]
    fn get_end_time(&self) -> f64 {
        self.recording.span().unwrap_or_default().1
    }

    /// The vehicles' ids, which are the same on all peers. The first is the car that the peer
    /// has last driven.
    #[func]
    fn get_vehicles(&self) -> PackedStringArray {
        packed::collect(self.keys().map(GString::from))
    }

    /// The box around a vehicle's collision shapes, in the axes of its recorded transforms.
    #[func]
    fn get_bounds(&self, vehicle: GString) -> Aabb {
        let hull = self.recording.hull(&vehicle.to_string()).unwrap_or_default();
        Aabb::new(to_godot(hull.centre - hull.half_size), to_godot(hull.half_size * 2.0))
    }

    /// A vehicle tick by tick, as arrays of one length: `times`, `transforms`, `velocities`,
    /// `is_authority`, and for a replica `offsets` in seconds, `errors` in metres and the hand-over
    /// `weights`. A vehicle that stands still has only one tick a second. One with a
    /// [member VehicleReplica.visual] is turned as that is.
    #[func]
    fn get_track(&self, vehicle: GString) -> VarDictionary {
        let recorded = self.track(&vehicle);
        let frames = &recorded.frames;
        let figure = |pick: fn(Following) -> f64| -> PackedFloat64Array {
            packed::collect(frames.iter().map(|frame| frame.following.map_or(0.0, pick)))
        };
        let is_authority = frames.iter().map(|frame| u8::from(frame.following.is_none()));
        let mut track = motions(frames.iter().map(|frame| (frame.time, recorded.as_seen(frame))));
        track.set("is_authority", &packed::collect(is_authority));
        track.set("offsets", &figure(|following| following.offset));
        track.set("errors", &figure(|following| following.error));
        track.set("weights", &figure(|following| following.weight));
        track
    }

    /// The snapshots that a replica received, in order of arrival, as arrays of one length:
    /// `times`, `arrivals`, `transforms` and `velocities`.
    #[func]
    fn get_snapshots(&self, vehicle: GString) -> VarDictionary {
        let track = self.track(&vehicle);
        let received = track.snapshots.iter();
        let mut snapshots =
            motions(received.clone().map(|it| (it.snapshot.time, it.snapshot.motion)));
        snapshots.set("arrivals", &packed::collect(received.map(|it| it.arrival)));
        snapshots
    }

    /// What happened, in order. Each has a `time`, a `vehicle`, a `text`, and a `kind`: "contact",
    /// "teleport", "driver", "authority", "violation", "crash", "crossing", "impulse" or "lagging". A
    /// contact also has a `position`, a `normal` and a `closing_speed`. A crash, which is the host's
    /// verdict, has the first and the last of those. A change of driver or authority has `from` and `to`.
    #[func]
    fn get_events(&self) -> Array<VarDictionary> {
        // All events of a vehicle share one string, however long its id is.
        let mut events = Vec::new();
        for (key, incidents) in self.keys().map(GString::from).zip(self.recording.incidents()) {
            events.extend(incidents.into_iter().map(|(time, it)| (time, key.clone(), it)));
        }
        events.sort_by(|one, two| one.0.total_cmp(&two.0));
        events.into_iter().map(|(time, key, incident)| event(time, &key, &incident)).collect()
    }

    /// The same snapshots, arriving at the same times, followed with `profile`, or with the
    /// defaults if that is null. The peer's own vehicles stay as they were recorded.
    #[func]
    fn rerun(&self, profile: Option<Gd<ReplicaProfile>>) -> Gd<Self> {
        let tuning = profile.map_or_else(Tuning::default, |profile| {
            let report = |_, problem| godot_error!("VehicleRecording: the profile's {problem}.");
            profile.bind().tuning(report)
        });
        match self.recording.rerun(&tuning.profile) {
            Ok(recording) => Self::wrap(recording, self.problem.clone()),
            Err(problem) => Self::wrap(Recording::default(), format!("The rerun: {problem}.")),
        }
    }

    /// Writes a row for each tick of each vehicle. It replaces any file at `path`.
    #[func]
    fn save_csv(&self, path: GString) -> Error {
        write(&path, |out| self.recording.write_csv(out))
    }
}

impl VehicleRecording {
    /// Of a file's content.
    pub fn of(bytes: &[u8]) -> Gd<Self> {
        let (recording, problem) = if bytes.len() as u64 > MAX_FILE_BYTES {
            (Recording::default(), Some(FileProblem::TooLarge))
        } else {
            Recording::read(bytes.to_vec())
        };
        Self::wrap(recording, problem.map_or(String::new(), |it| format!("The data: {it}.")))
    }

    pub fn problem(&self) -> &str {
        &self.problem
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.recording.keys()
    }

    /// What a ghost plays for this `vehicle`, which may be empty.
    pub fn playback(&self, vehicle: &GString) -> Option<Playback> {
        self.recording.playback(&vehicle.to_string())
    }

    fn wrap(recording: Recording, problem: String) -> Gd<Self> {
        Gd::from_object(Self { recording, problem, has_complained: Cell::default() })
    }

    /// An empty one for a vehicle that is not there, as when only another peer had it.
    fn track(&self, vehicle: &GString) -> Track {
        self.recording.track(&vehicle.to_string()).unwrap_or_default()
    }
}

fn write(
    path: &GString,
    content: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>,
) -> Error {
    let Err(failure) = files::write(path, content) else { return Error::OK };
    godot_error!("VehicleRecording: {}.", failure.message);
    failure.code
}

fn motions(all: impl Iterator<Item = (f64, Motion)> + Clone) -> VarDictionary {
    let transforms = all.clone().map(|(_, motion)| convert::transform(&motion.pose, DVec3::ZERO));
    let velocities = all.clone().map(|(_, motion)| to_godot(motion.velocity.linear));
    vdict! {
        "times" => &packed::collect(all.map(|(time, _)| time)),
        "transforms" => &transforms.collect::<Array<Transform3D>>(),
        "velocities" => &packed::collect(velocities),
    }
}

fn event(time: f64, vehicle: &GString, incident: &Incident) -> VarDictionary {
    let mut event = vdict! {
        "time" => time,
        "vehicle" => vehicle,
        "kind" => incident.kind(),
        "text" => incident.to_string().as_str(),
    };
    match *incident {
        Incident::Contact { position, normal, closing_speed } => {
            event.set("position", to_godot(position));
            event.set("normal", to_godot(normal));
            event.set("closing_speed", closing_speed);
        }
        Incident::Driver(from, to) | Incident::Authority(from, to) => {
            event.set("from", from);
            event.set("to", to);
        }
        Incident::Crash { position, closing_speed, .. } => {
            event.set("position", to_godot(position));
            event.set("closing_speed", closing_speed);
        }
        _ => {}
    }
    event
}
