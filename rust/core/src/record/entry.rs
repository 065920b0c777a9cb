//! The entries of a recording as they are stored: whole numbers, which postcard keeps short.
//!
//! These types are the file format. A change to them needs a new kind of block.

use std::borrow::Cow;

use glam::{DQuat, DVec3, DVec4};
use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

use super::file::MAX_TIME;
use super::{Following, Frame, Incident};
use crate::model::{
    Activity, Felt, MAX_VALUES, Motion, PeerId, Physics, Pose, Snapshot, Twist, Violation, nearest,
};

/// Thousandths of a metre, a second or a radian.
pub(super) type Vector = [i32; 3];

/// No entry is longer than this.
pub(super) const MAX_ENTRY_BYTES: usize = 5 * MAX_VALUES + 16;

const ACTIVITIES: [Activity; 3] = [Activity::Moving, Activity::Resting, Activity::Held];
const VIOLATIONS: [Violation; 6] = [
    Violation::Speed,
    Violation::Jump,
    Violation::Hover,
    Violation::Hijack,
    Violation::Teleport,
    Violation::Property,
];

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Entry<'a> {
    /// The time of the entries that follow, in microseconds from the block's, and the tick's length.
    Time {
        at: i32,
        step: u32,
    },
    Frame {
        vehicle: u32,
        motion: StoredMotion,
        following: Option<StoredFollowing>,
    },
    Snapshot {
        vehicle: u32,
        snapshot: StoredSnapshot,
    },
    Incident {
        vehicle: u32,
        incident: StoredIncident,
    },
    /// The values of a snapshot that is `age` microseconds old.
    Values {
        vehicle: u32,
        age: i32,
        steps: Cow<'a, [i32]>,
    },
    /// An incident that is `age` microseconds old.
    EarlierIncident {
        vehicle: u32,
        age: i32,
        incident: StoredIncident,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredMotion {
    pub position: Vector,
    pub rotation: [i16; 4],
    pub velocity: [Vector; 2],
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredFollowing {
    pub offset: u16,
    pub error: u32,
    pub weight: u8,
    pub likelihood: u8,
    pub placed: bool,
    pub physics: Option<StoredPhysics>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredPhysics {
    pub steered: [Vector; 2],
    pub gravity: i32,
    pub flags: u8,
    pub normal: Option<Vector>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredSnapshot {
    /// In microseconds.
    pub age: i32,
    pub motion: StoredMotion,
    pub acceleration: Vector,
    pub yaw_acceleration: i32,
    pub activity: u8,
    pub impacts: u8,
    pub teleports: u8,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum StoredIncident {
    Contact { position: Vector, normal: Vector, closing_speed: i32 },
    Teleport,
    Driver(PeerId, PeerId),
    Authority(PeerId, PeerId),
    Violation(PeerId, u8),
    Crash { position: Vector, closing_speed: i32, is_first: bool },
    Crossing(bool),
    Impulse(Vector),
    Lagging(bool),
}

/// When the entries after an [`Entry::Time`] are, and the length of that tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tick {
    pub time: f64,
    pub step: f64,
}

/// What an entry or a row adds to its vehicle's track.
pub(super) enum Piece {
    Frame(Frame),
    Snapshot {
        arrival: f64,
        /// None if it comes after just the frames that stand before it in the file.
        after_frames: Option<usize>,
        snapshot: Snapshot,
    },
    Values(f64, Box<[i32]>),
    Incident(f64, Incident),
}

impl Tick {
    /// `at` microseconds after `start`, and `step` microseconds long.
    pub fn after(start: f64, at: i32, step: u32) -> Self {
        Self { time: later(start, at.into()), step: f64::from(step) / 1e6 }
    }
}

/// Most numbers take a byte or two, and postcard's own writers call `memcpy` for each.
struct ByteWriter<'a>(std::slice::IterMut<'a, u8>);

impl Flavor for ByteWriter<'_> {
    /// The room that is left.
    type Output = usize;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        *self.0.next().ok_or(postcard::Error::SerializeBufferFull)? = byte;
        Ok(())
    }

    fn finalize(self) -> postcard::Result<usize> {
        Ok(self.0.len())
    }
}

impl Entry<'_> {
    /// Writes it at the start of `bytes`, and gives its length. None if it does not fit.
    pub fn write(&self, bytes: &mut [u8]) -> Option<usize> {
        let left = postcard::serialize_with_flavor(self, ByteWriter(bytes.iter_mut())).ok()?;
        Some(bytes.len() - left)
    }

    /// The number of the vehicle that it is of.
    pub fn vehicle(&self) -> Option<u32> {
        match *self {
            Self::Time { .. } => None,
            Self::Frame { vehicle, .. }
            | Self::Snapshot { vehicle, .. }
            | Self::Incident { vehicle, .. }
            | Self::Values { vehicle, .. }
            | Self::EarlierIncident { vehicle, .. } => Some(vehicle),
        }
    }

    /// None if it is of no vehicle, or out of range.
    pub fn restore(self, tick: Tick) -> Option<Piece> {
        let Tick { time, step } = tick;
        let earlier = |age| Some(later(time, -f64::from(age))).filter(|time| time.abs() < MAX_TIME);
        let time = earlier(0)?;
        Some(match self {
            Self::Frame { motion, following, .. } => {
                let following = following.as_ref().map(StoredFollowing::restore);
                Piece::Frame(Frame { time, step, motion: motion.restore()?, following })
            }
            Self::Snapshot { snapshot, .. } => {
                let snapshot = snapshot.restore(time)?;
                Piece::Snapshot { arrival: time, after_frames: None, snapshot }
            }
            Self::Incident { incident, .. } => Piece::Incident(time, incident.restore()?),
            Self::EarlierIncident { age, incident, .. } => {
                Piece::Incident(earlier(age)?, incident.restore()?)
            }
            Self::Values { age, steps, .. } if (1..=MAX_VALUES).contains(&steps.len()) => {
                Piece::Values(earlier(age)?, steps.into())
            }
            Self::Time { .. } | Self::Values { .. } => return None,
        })
    }
}

impl StoredMotion {
    pub fn new(motion: &Motion) -> Self {
        Self {
            position: pack(motion.pose.position),
            rotation: motion.pose.rotation.to_array().map(|part| nearest(part * 32767.0) as i16),
            velocity: pack_twist(motion.velocity),
        }
    }

    /// None if it is out of range, as for all that follow.
    pub fn restore(&self) -> Option<Motion> {
        let rotation = DQuat::from_vec4(DVec4::from(self.rotation.map(f64::from)).try_normalize()?);
        let pose = Pose { position: unpack(self.position), rotation };
        Some(Motion { pose, velocity: unpack_twist(self.velocity) }).filter(Motion::is_sane)
    }
}

impl StoredFollowing {
    pub fn new(following: &Following) -> Self {
        Self {
            offset: milli(following.offset) as u16,
            error: milli(following.error) as u32,
            weight: nearest(following.weight * 255.0) as u8,
            likelihood: nearest(following.likelihood * 255.0) as u8,
            placed: following.placed,
            physics: following.physics.map(|physics| StoredPhysics {
                steered: pack_twist(physics.steered),
                gravity: milli(physics.gravity),
                flags: physics.felt.flags,
                normal: physics.felt.normal.map(pack),
            }),
        }
    }

    pub fn restore(&self) -> Following {
        Following {
            offset: f64::from(self.offset) / 1000.0,
            error: f64::from(self.error) / 1000.0,
            weight: f64::from(self.weight) / 255.0,
            likelihood: f64::from(self.likelihood) / 255.0,
            placed: self.placed,
            physics: self.physics.as_ref().map(|physics| Physics {
                steered: unpack_twist(physics.steered),
                gravity: f64::from(physics.gravity) / 1000.0,
                felt: Felt {
                    normal: physics.normal.and_then(|normal| unpack(normal).try_normalize()),
                    flags: physics.flags,
                },
            }),
        }
    }
}

impl StoredSnapshot {
    pub fn new(snapshot: &Snapshot, arrival: f64) -> Self {
        // The format has no number for a guided body.
        let activity =
            if snapshot.activity.is_moving() { Activity::Moving } else { snapshot.activity };
        Self {
            age: nearest((arrival - snapshot.time) * 1e6),
            motion: StoredMotion::new(&snapshot.motion),
            acceleration: pack(snapshot.acceleration),
            yaw_acceleration: milli(snapshot.yaw_acceleration),
            activity: index_in(&ACTIVITIES, activity),
            impacts: snapshot.impacts,
            teleports: snapshot.teleports,
        }
    }

    pub fn restore(&self, arrival: f64) -> Option<Snapshot> {
        let snapshot = Snapshot {
            time: arrival - f64::from(self.age) / 1e6,
            motion: self.motion.restore()?,
            acceleration: unpack(self.acceleration),
            yaw_acceleration: f64::from(self.yaw_acceleration) / 1000.0,
            activity: *ACTIVITIES.get(usize::from(self.activity))?,
            impacts: self.impacts,
            teleports: self.teleports,
            ..Snapshot::default()
        };
        snapshot.is_sane().then_some(snapshot)
    }
}

impl StoredIncident {
    pub fn new(incident: &Incident) -> Self {
        match *incident {
            Incident::Contact { position, normal, closing_speed } => Self::Contact {
                position: pack(position),
                normal: pack(normal),
                closing_speed: milli(closing_speed),
            },
            Incident::Teleport => Self::Teleport,
            Incident::Driver(from, to) => Self::Driver(from, to),
            Incident::Authority(from, to) => Self::Authority(from, to),
            Incident::Violation(peer, kind) => Self::Violation(peer, index_in(&VIOLATIONS, kind)),
            Incident::Crash { position, closing_speed, is_first } => Self::Crash {
                position: pack(position),
                closing_speed: milli(closing_speed),
                is_first,
            },
            Incident::Crossing(is_forwards) => Self::Crossing(is_forwards),
            Incident::Impulse(gain) => Self::Impulse(pack(gain)),
            Incident::Lagging(is_lagging) => Self::Lagging(is_lagging),
        }
    }

    pub fn restore(&self) -> Option<Incident> {
        Some(match *self {
            Self::Contact { position, normal, closing_speed } => Incident::Contact {
                position: unpack(position),
                normal: unpack(normal),
                closing_speed: f64::from(closing_speed) / 1000.0,
            },
            Self::Crash { position, closing_speed, is_first } => Incident::Crash {
                position: unpack(position),
                closing_speed: f64::from(closing_speed) / 1000.0,
                is_first,
            },
            Self::Crossing(is_forwards) => Incident::Crossing(is_forwards),
            Self::Impulse(gain) => Incident::Impulse(unpack(gain)),
            Self::Lagging(is_lagging) => Incident::Lagging(is_lagging),
            Self::Teleport => Incident::Teleport,
            Self::Driver(from, to) => Incident::Driver(from, to),
            Self::Authority(from, to) => Incident::Authority(from, to),
            Self::Violation(peer, kind) => {
                Incident::Violation(peer, *VIOLATIONS.get(usize::from(kind))?)
            }
        })
    }
}

/// Times are whole microseconds, so that they stay the same through any number of files.
pub(super) fn later(time: f64, microseconds: f64) -> f64 {
    ((time * 1e6).round() + microseconds) / 1e6
}

fn index_in<T: PartialEq>(all: &[T], one: T) -> u8 {
    all.iter().position(|other| *other == one).unwrap_or(all.len()) as u8
}

fn milli(value: f64) -> i32 {
    nearest(value * 1000.0)
}

pub(super) fn pack(vector: DVec3) -> Vector {
    vector.to_array().map(milli)
}

pub(super) fn unpack(vector: Vector) -> DVec3 {
    DVec3::from(vector.map(f64::from)) / 1000.0
}

fn pack_twist(twist: Twist) -> [Vector; 2] {
    [pack(twist.linear), pack(twist.angular)]
}

fn unpack_twist([linear, angular]: [Vector; 2]) -> Twist {
    Twist { linear: unpack(linear), angular: unpack(angular) }
}
