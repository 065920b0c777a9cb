//! What an authority tells its replicas.

use glam::DVec3;

use crate::motion::{Motion, Twist};
use crate::values::Values;

/// A vehicle's state at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// Physics time on the shared clock.
    pub time: f64,
    /// Pose and instantaneous velocity.
    pub motion: Motion,
    /// Measured and filtered, gravity included.
    pub acceleration: DVec3,
    /// About the vertical, in radians a second squared; measured and filtered likewise.
    pub yaw_acceleration: f64,
    /// Whether the body moves at all.
    pub activity: Activity,
    /// Counts crashes, modulo [`Snapshot::COUNTER_PERIOD`].
    pub impacts: u8,
    /// Counts the authority's own teleports, modulo [`Snapshot::COUNTER_PERIOD`].
    pub teleports: u8,
    /// The ledger's number of the vehicle that the motion is relative to, if any.
    pub carrier: Option<u16>,
    /// The driver's inputs first, then whatever else travels with the pose.
    pub values: Values,
}

impl Snapshot {
    /// Where the counters wrap.
    pub const COUNTER_PERIOD: u8 = 16;
    /// Highest acceleration, in metres a second squared.
    pub const MAX_ACCELERATION: f64 = 500.0;

    /// The velocity that its acceleration adds in `time`.
    pub fn gain(&self, time: f64) -> Twist {
        Twist { linear: self.acceleration, angular: DVec3::Y * self.yaw_acceleration } * time
    }

    /// Whether every value is finite and within the limits.
    pub fn is_sane(&self) -> bool {
        self.time.is_finite()
            && self.motion.is_sane()
            && self.acceleration.length() < Self::MAX_ACCELERATION
            && self.yaw_acceleration.abs() < Self::MAX_ACCELERATION
    }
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
}
