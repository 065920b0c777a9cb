//! What an authority tells its replicas.

use glam::DVec3;

use super::{ImpulseNumber, Motion, Pose, Twist, WorldTime};

/// In metres a second squared.
const FALLING: f64 = 7.0;

/// A vehicle's motion at one instant. Its [`Values`](super::Values) travel beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapshot {
    /// In seconds of world time.
    pub time: f64,
    /// Pose and instantaneous velocity.
    pub motion: Motion,
    /// Measured and filtered, gravity included.
    pub acceleration: DVec3,
    /// The axis that it steers about: against gravity, or away from a wall or a ceiling that it drives
    /// on. Of unit length.
    pub up: DVec3,
    /// About that, in radians a second squared; measured and filtered likewise.
    pub yaw_acceleration: f64,
    /// Whether the body moves at all.
    pub activity: Activity,
    /// Counts crashes, modulo [`Snapshot::COUNTER_PERIOD`].
    pub impacts: u8,
    /// Counts the authority's own teleports, modulo [`Snapshot::COUNTER_PERIOD`].
    pub teleports: u8,
    /// The number of the last of the host's impulses that the motion shows.
    pub impulses: ImpulseNumber,
    /// The authority's last teleport, while that is recent.
    pub landing: Option<Landing>,
    /// The ledger's number of the vehicle that the motion is relative to, if any.
    pub carrier: Option<u16>,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            time: 0.0,
            motion: Motion::default(),
            acceleration: DVec3::ZERO,
            up: DVec3::Y,
            yaw_acceleration: 0.0,
            activity: Activity::Moving,
            impacts: 0,
            teleports: 0,
            impulses: 0,
            landing: None,
            carrier: None,
        }
    }
}

impl Snapshot {
    /// Where the counters wrap.
    pub const COUNTER_PERIOD: u8 = 16;
    /// Highest acceleration, in metres a second squared.
    pub const MAX_ACCELERATION: f64 = 500.0;

    /// When it was taken.
    pub fn world_time(&self) -> WorldTime {
        WorldTime(self.time)
    }

    /// A snapshot of the point at `offset` in the body's own axes.
    pub fn shifted(&self, offset: DVec3) -> Self {
        let Motion { pose, mut velocity } = self.motion;
        velocity.linear += velocity.angular.cross(pose.rotation * offset);
        Self { motion: Motion { pose: pose.shifted(offset), velocity }, ..*self }
    }

    /// The velocity that its acceleration adds in `time`.
    pub fn gain(&self, time: f64) -> Twist {
        Twist { linear: self.acceleration, angular: self.up * self.yaw_acceleration } * time
    }

    /// Whether it falls too fast to be on its springs.
    pub fn is_falling(&self) -> bool {
        self.acceleration.dot(self.up) <= -FALLING
    }

    /// Whether every value is finite and within the limits.
    pub fn is_sane(&self) -> bool {
        self.time.is_finite()
            && self.motion.is_sane()
            && self.landing.is_none_or(|landing| {
                Motion { pose: landing.origin, ..Motion::default() }.is_sane()
            })
            && self.acceleration.length() < Self::MAX_ACCELERATION
            && self.yaw_acceleration.abs() < Self::MAX_ACCELERATION
    }
}

/// Where a teleport went to. The first snapshots after it may be lost, and the host still judges
/// the very place that was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing {
    /// Seconds before the snapshot.
    pub age: f64,
    /// Of the body's origin.
    pub origin: Pose,
}

impl Landing {
    /// It is told for this many seconds.
    pub const MAX_AGE: f64 = 4.0;
}

/// Whether a body moves. One that does not stays where it is until a snapshot says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    /// Under way.
    #[default]
    Moving,
    /// Standing still or asleep.
    Resting,
    /// Paused or frozen, perhaps in mid-air.
    Held,
    /// Frozen, and moved by the game.
    Guided,
}

impl Activity {
    /// Whether the body is under way.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Moving | Self::Guided)
    }

    /// Whether no force acts on it.
    pub fn is_immovable(self) -> bool {
        matches!(self, Self::Held | Self::Guided)
    }
}
