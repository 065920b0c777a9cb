//! Watching what a peer's steps come to: the flight recorder, its files, and trajectories.

mod alarm;
mod crop;
mod entry;
mod file;
mod index;
mod legend;
mod observer;
mod packing;
mod playback;
mod player;
mod reading;
mod recorder;
mod recording;
mod rows;
mod table;
mod tape;
mod trajectory;
mod writing;

use glam::DVec3;

use crate::model::{
    Hull, Legend, Motion, PeerId, Physics, PropertyName, ReplicaStats, Snapshot, Violation,
};

pub use crop::CropError;
pub use file::{FORMAT_VERSION, MAX_FILE_BYTES};
pub use observer::Observer;
pub use playback::{NotKept, Playback, Still};
pub use player::Driving;
pub use reading::{FileProblem, Limit};
pub use recorder::{Extent, RecordingRules};
pub use recording::Recording;
pub use trajectory::{Sketch, Trajectory};

/// One vehicle on one peer. Each list is in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    /// The vehicle's identity across peers.
    pub key: String,
    /// Its size.
    pub hull: Hull,
    /// One for each tick, but only one a second while it stands still.
    pub frames: Vec<Frame>,
    /// The snapshots that it followed, in order of arrival.
    pub snapshots: Vec<Received>,
    /// What happened to it, and when.
    pub incidents: Vec<(f64, Incident)>,
    /// In the body's own axes. A file of version 1 has neither this nor any of what follows.
    pub centre_of_mass: Option<DVec3>,
    /// What its values mean.
    pub legend: Legend,
    /// Those of each snapshot, with that one's time.
    pub values: Vec<(f64, Box<[i32]>)>,
    /// Each value of a reliable property, from its time on, property by property. It is plain, finite
    /// data of any type.
    pub reliable: Vec<(f64, PropertyName, Vec<u8>)>,
}

/// What a recording needs to know of a body.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    /// Its size.
    pub hull: Hull,
    /// In its own axes.
    pub centre_of_mass: DVec3,
}

/// A body at the start of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// The tick's time.
    pub time: f64,
    /// The length of its step.
    pub step: f64,
    /// In world space.
    pub motion: Motion,
    /// None on the authority.
    pub following: Option<Following>,
}

/// How a replica stood in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Following {
    /// How far in the past it was drawn, in seconds.
    pub offset: f64,
    /// Its distance from the last snapshot at that snapshot's time, in metres.
    pub error: f64,
    /// The share of local physics.
    pub weight: f64,
    /// Of a collision.
    pub likelihood: f64,
    /// Whether it was put in its place by a teleport or its first pose, or rode in another vehicle.
    pub placed: bool,
    /// None for a body that is moved by its transform.
    pub physics: Option<Physics>,
}

impl Following {
    /// With no physics, and not placed.
    pub fn new(stats: &ReplicaStats, likelihood: f64) -> Self {
        let ReplicaStats { offset, error, local_weight: weight, .. } = *stats;
        Self { offset, error, weight, likelihood, ..Self::default() }
    }
}

/// A snapshot as it reached a replica, without its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Received {
    /// When it arrived.
    pub arrival: f64,
    /// How many of the track's frames came before it.
    pub after_frames: usize,
    /// The snapshot itself.
    pub snapshot: Snapshot,
}

/// Something that happened to a vehicle.
#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    /// It crashed.
    Contact {
        /// Where the two touched.
        position: DVec3,
        /// Away from the other body.
        normal: DVec3,
        /// In metres a second.
        closing_speed: f64,
    },
    /// It jumped.
    Teleport,
    /// Its driver changed from the first to the second.
    Driver(PeerId, PeerId),
    /// The peer that simulates it changed from the first to the second.
    Authority(PeerId, PeerId),
    /// This peer failed a check.
    Violation(PeerId, Violation),
    /// The host has ruled that it has crashed with another vehicle.
    Crash {
        /// Where the two met.
        position: DVec3,
        /// In metres a second.
        closing_speed: f64,
        /// Whether it was the one that ran into the other.
        is_first: bool,
    },
    /// The host has timed it at a gate, which it passed forwards if this is true.
    Crossing(bool),
    /// An impulse has added this to its velocity.
    Impulse(DVec3),
    /// It has begun to lag, or has ceased to.
    Lagging(bool),
}

impl Incident {
    /// One word for its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Contact { .. } => "contact",
            Self::Teleport => "teleport",
            Self::Driver(..) => "driver",
            Self::Authority(..) => "authority",
            Self::Violation(..) => "violation",
            Self::Crash { .. } => "crash",
            Self::Crossing(_) => "crossing",
            Self::Impulse(_) => "impulse",
            Self::Lagging(_) => "lagging",
        }
    }
}

impl std::fmt::Display for Incident {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Contact { closing_speed, .. } => write!(out, "Crashes at {closing_speed:.1} m/s"),
            Self::Crash { closing_speed, is_first, .. } => {
                let part = if *is_first { "Hits another" } else { "Is hit" };
                write!(out, "{part} at {closing_speed:.1} m/s, the host rules")
            }
            Self::Crossing(true) => write!(out, "Passes a gate"),
            Self::Crossing(false) => write!(out, "Passes a gate backwards"),
            Self::Impulse(gain) => write!(out, "Gets an impulse of {:.1} m/s", gain.length()),
            Self::Lagging(true) => write!(out, "Lags"),
            Self::Lagging(false) => write!(out, "No longer lags"),
            Self::Teleport => write!(out, "Jumps"),
            Self::Driver(from, 0) => write!(out, "Peer {from} leaves the seat"),
            Self::Driver(_, to) => write!(out, "Peer {to} takes the seat"),
            Self::Authority(_, to) => write!(out, "Peer {to} simulates it"),
            Self::Violation(peer, kind) => {
                write!(out, "Peer {peer} fails the {} check", format!("{kind:?}").to_lowercase())
            }
        }
    }
}
