//! `VehicleRecording`: a saved recording, for the viewer and for scripts.

use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::Motion;
use vehicle_replica_core::record::{
    FileProblem, Following, Incident, MAX_FILE_BYTES, Recording, Track,
};

use crate::bridge::convert::{self, to_godot};
use crate::files;
use crate::resources::{ReplicaProfile, Tuning};

/// What one peer saw of its vehicles, from a file that [method VehicleNetwork.save_recording] wrote.
///
/// Times are world times, in seconds, so the recordings of several peers line up. Positions
/// and velocities are those of the centre of mass.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct VehicleRecording {
    recording: Recording,
    problem: String,
}

#[godot_api]
impl VehicleRecording {
    /// Opens whatever is intact in the file at `path`. It never returns null, so ask
    /// [method get_problem].
    #[func]
    fn open(path: GString) -> Gd<Self> {
        let read = files::read(&path, MAX_FILE_BYTES).map(|bytes| match bytes {
            Some(bytes) => Recording::read(bytes.as_slice()),
            None => (Recording::default(), Some(FileProblem::TooLarge)),
        });
        let (recording, problem) = match read {
            Ok((recording, problem)) => (recording, problem.map(|problem| problem.to_string())),
            Err(problem) => (Recording::default(), Some(problem)),
        };
        let problem = problem.map_or(String::new(), |problem| format!("\"{path}\": {problem}."));
        Gd::from_object(Self { recording, problem })
    }

    /// Why the file did not open whole, and what to do about it. Empty if it did.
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

    /// The vehicles' ids, which are the same on all peers. Those that the peer simulated come first.
    #[func]
    fn get_vehicles(&self) -> PackedStringArray {
        self.keys().map(GString::from).collect()
    }

    /// The box around a vehicle's collision shapes, in the axes of its recorded transforms.
    #[func]
    fn get_bounds(&self, vehicle: GString) -> Aabb {
        let hull = self.track(&vehicle).hull;
        Aabb::new(to_godot(hull.centre - hull.half_size), to_godot(hull.half_size * 2.0))
    }

    /// A vehicle tick by tick, as arrays of one length: `times`, `transforms`, `velocities`,
    /// `is_authority`, and for a replica `offsets` in seconds, `errors` in metres and the hand-over
    /// `weights`. A vehicle that stands still has only one tick a second.
    #[func]
    fn get_track(&self, vehicle: GString) -> VarDictionary {
        let frames = &self.track(&vehicle).frames;
        let figure = |pick: fn(Following) -> f64| -> PackedFloat64Array {
            frames.iter().map(|frame| frame.following.map_or(0.0, pick)).collect()
        };
        let is_authority = frames.iter().map(|frame| u8::from(frame.following.is_none()));
        let mut track = motions(frames.iter().map(|frame| (frame.time, frame.motion)));
        track.set("is_authority", &is_authority.collect::<PackedByteArray>());
        track.set("offsets", &figure(|following| following.offset));
        track.set("errors", &figure(|following| following.error));
        track.set("weights", &figure(|following| following.weight));
        track
    }

    /// The snapshots that a replica received, in order of arrival, as arrays of one length:
    /// `times`, `arrivals`, `transforms` and `velocities`.
    #[func]
    fn get_snapshots(&self, vehicle: GString) -> VarDictionary {
        let received = self.track(&vehicle).snapshots.iter();
        let mut snapshots =
            motions(received.clone().map(|it| (it.snapshot.time, it.snapshot.motion)));
        snapshots.set("arrivals", &received.map(|it| it.arrival).collect::<PackedFloat64Array>());
        snapshots
    }

    /// What happened, in order. Each has a `time`, a `vehicle`, a `text`, and a `kind`: "contact",
    /// "teleport", "driver", "authority", "violation", "crash", "crossing", "impulse" or "lagging". A
    /// contact also has a `position`, a `normal` and a `closing_speed`. A crash, which is the host's
    /// verdict, has the first and the last of those. A change of driver or authority has `from` and `to`.
    #[func]
    fn get_events(&self) -> Array<VarDictionary> {
        let mut events: Vec<_> = (self.recording.tracks.iter())
            .flat_map(|track| track.incidents.iter().map(move |(time, it)| (*time, &track.key, it)))
            .collect();
        events.sort_by(|one, two| one.0.total_cmp(&two.0));
        events.into_iter().map(|(time, key, incident)| event(time, key, incident)).collect()
    }

    /// The same snapshots, arriving at the same times, followed with `profile`, or with the
    /// defaults if that is null. The peer's own vehicles stay as they were recorded.
    #[func]
    fn rerun(&self, profile: Option<Gd<ReplicaProfile>>) -> Gd<Self> {
        let tuning = profile.map_or_else(Tuning::default, |profile| {
            let report = |_, problem| godot_error!("VehicleRecording: the profile's {problem}.");
            profile.bind().tuning(report)
        });
        let recording = self.recording.rerun(&tuning.profile);
        Gd::from_object(Self { recording, problem: self.problem.clone() })
    }

    /// Writes a row for each tick of each vehicle. It replaces any file at `path`.
    #[func]
    fn save_csv(&self, path: GString) -> Error {
        let Err(failure) = files::write(&path, |out| self.recording.write_csv(out)) else {
            return Error::OK;
        };
        godot_error!("VehicleRecording: {}.", failure.message);
        failure.code
    }
}

impl VehicleRecording {
    /// Of a file's content, which this peer has just made.
    pub fn of(bytes: &[u8]) -> Gd<Self> {
        let (recording, problem) = Recording::read(bytes);
        Gd::from_object(Self {
            recording,
            problem: problem.map(|it| it.to_string()).unwrap_or_default(),
        })
    }

    pub fn problem(&self) -> &str {
        &self.problem
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.recording.tracks.iter().map(|track| &track.key)
    }

    /// The track of `vehicle`, or the first if that is empty.
    pub fn track_or_first(&self, vehicle: &GString) -> Option<&Track> {
        self.recording
            .tracks
            .iter()
            .find(|track| vehicle.is_empty() || *vehicle == track.key.as_str())
    }

    /// An empty one for a vehicle that is not there, as when only another peer had it.
    fn track(&self, vehicle: &GString) -> &Track {
        static EMPTY: std::sync::LazyLock<Track> = std::sync::LazyLock::new(Track::default);
        let key = vehicle.to_string();
        self.recording.tracks.iter().find(|track| track.key == key).unwrap_or(&EMPTY)
    }
}

fn motions(all: impl Iterator<Item = (f64, Motion)> + Clone) -> VarDictionary {
    let transforms = all.clone().map(|(_, motion)| convert::transform(&motion.pose, DVec3::ZERO));
    let velocities = all.clone().map(|(_, motion)| to_godot(motion.velocity.linear));
    vdict! {
        "times" => &all.map(|(time, _)| time).collect::<PackedFloat64Array>(),
        "transforms" => &transforms.collect::<Array<Transform3D>>(),
        "velocities" => &velocities.collect::<PackedVector3Array>(),
    }
}

fn event(time: f64, vehicle: &str, incident: &Incident) -> VarDictionary {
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
