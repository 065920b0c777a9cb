//! One snapshot in a vehicle's past, and the stretch of its path between two of them.

use glam::{DQuat, DVec3, DVec4, IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::LONGEST_HAND_OVER;
use crate::model::{Motion, Pose, Snapshot, Twist, VehicleId};

/// A vehicle that sets off tells of that within this many seconds, and one that crashes within this many.
const START_TIME: f64 = 0.1;
const IMPACT_TIME: f64 = 1.0 / 60.0;
/// A curve fits a stretch if the velocities at its ends explain all but this share of the move.
const CURVE_FIT: f64 = 0.3;
/// A move that is this many metres more than the velocities explain is a jump.
pub(super) const UNEXPLAINED: f64 = 2.0;
/// In metres, and in radians a second.
const POSITION_UNIT: f64 = 0.001;
const SPIN_UNIT: f64 = 0.016;

/// How a vehicle has got from one mark to the next. Its place in this list is its number on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Way {
    Smooth,
    Impact,
    Jump,
}

/// How well the path from one mark to the next is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Coverage {
    /// The authority has told enough of it.
    #[default]
    Told,
    /// Not at all, but the authority can be asked.
    Gap,
    /// Nobody can tell it any more, so what this peer has shown stands for it.
    Guessed,
}

/// One snapshot, kept small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub(super) time: f64,
    pub(super) position: IVec3,
    pub(super) velocity: Vec3,
    pub(super) rotation: [i16; 4],
    pub(super) spin: [i16; 3],
    pub(super) carrier: Option<VehicleId>,
    pub(super) way: Way,
    pub(super) is_moving: bool,
    #[serde(skip)]
    pub(super) coverage: Coverage,
    /// The milliseconds by which it has come later than its authority's snapshots usually do.
    #[serde(skip)]
    pub(super) lateness: u16,
}

impl Mark {
    pub(super) fn new(snapshot: &Snapshot, way: Way) -> Self {
        let Motion { pose, velocity } = snapshot.motion;
        Self {
            time: snapshot.time,
            position: (pose.position / POSITION_UNIT).as_ivec3(),
            velocity: velocity.linear.as_vec3(),
            rotation: pose.rotation.to_array().map(|it| (it * f64::from(i16::MAX)) as i16),
            spin: velocity
                .angular
                .to_array()
                .map(|it| (it / SPIN_UNIT + 0.5_f64.copysign(it)) as i16),
            carrier: snapshot.carrier,
            way,
            is_moving: snapshot.activity.is_moving(),
            coverage: Coverage::Told,
            lateness: 0,
        }
    }

    /// Whether all in it is finite and within the limits.
    pub fn is_sane(&self) -> bool {
        self.time.is_finite() && self.state().motion.is_sane()
    }

    pub(super) fn position(&self) -> DVec3 {
        self.position.as_dvec3() * POSITION_UNIT
    }

    pub(super) fn speed(&self) -> f64 {
        self.velocity.length().into()
    }

    /// Whether the vehicle can have got from here to `later` at about the speeds that the two have.
    pub(super) fn explains(&self, later: &Mark) -> bool {
        let reach = self.speed().max(later.speed()) * (later.time - self.time) * 1.5;
        self.carrier == later.carrier
            && self.position().distance(later.position()) <= reach + UNEXPLAINED
    }

    pub(super) fn seconds_late(&self) -> f64 {
        f64::from(self.lateness) / 1000.0
    }

    pub(super) fn state(&self) -> PastState {
        PastState { motion: self.at(self.time), carrier: self.carrier }
    }

    pub(super) fn waypoint(&self) -> Waypoint {
        Waypoint { time: self.time, state: self.state(), is_moving: self.is_moving }
    }

    /// Its motion, carried straight on to `time`.
    pub(super) fn at(&self, time: f64) -> Motion {
        let rotation =
            DQuat::from_vec4(DVec4::from(self.rotation.map(f64::from)).normalize_or(DVec4::W));
        let angular = self.spin.map(|it| f64::from(it) * SPIN_UNIT).into();
        let velocity = Twist { linear: self.velocity.as_dvec3(), angular };
        let pose = Pose { position: self.position(), rotation };
        Motion { pose: pose.moved(velocity * (time - self.time)), velocity }
    }
}

/// A vehicle at one time.
#[derive(Clone, Copy, Debug)]
pub struct PastState {
    /// Relative to its carrier, if it has one.
    pub motion: Motion,
    /// The vehicle that it rode in.
    pub carrier: Option<VehicleId>,
}

/// One end of a [`Stretch`].
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    /// When the vehicle was there.
    pub time: f64,
    /// How it was then.
    pub state: PastState,
    /// Whether it was under way.
    pub is_moving: bool,
}

/// A vehicle's path from one mark to the next.
#[derive(Clone, Copy, Debug)]
pub struct Stretch<'a> {
    pub(super) from: &'a Mark,
    pub(super) to: &'a Mark,
}

impl Stretch<'_> {
    /// Where it begins.
    pub fn start(&self) -> Waypoint {
        self.from.waypoint()
    }

    /// Where it ends.
    pub fn end(&self) -> Waypoint {
        self.to.waypoint()
    }

    /// When it begins and ends.
    pub fn times(&self) -> [f64; 2] {
        [self.from.time, self.to.time]
    }

    /// Whether the vehicle has jumped somewhere in it.
    pub fn has_jumped(&self) -> bool {
        self.to.way == Way::Jump
    }

    /// Whether it has jumped further than it would have driven. A new authority begins with a jump that
    /// is not.
    pub fn has_leapt(&self) -> bool {
        let Self { from, to } = *self;
        let span = (to.time - from.time).min(LONGEST_HAND_OVER) + START_TIME;
        let is_driven = from.carrier == to.carrier
            && from.position().distance(to.position()) <= from.speed().min(to.speed()) * span;
        self.has_jumped() && !is_driven
    }

    /// Whether its authority has felt an impact on the way.
    pub fn has_crashed(&self) -> bool {
        self.to.way == Way::Impact
    }

    /// Whether its authority has told of it.
    pub fn is_told(&self) -> bool {
        self.to.coverage == Coverage::Told
    }

    /// Whether its authority has not, and can be asked.
    pub fn is_gap(&self) -> bool {
        self.to.coverage == Coverage::Gap
    }

    /// Until this time the vehicle goes on as it was. Then it bends towards the later mark.
    pub fn bends_at(&self) -> f64 {
        let Self { from, to } = *self;
        from.time.max(match to.way {
            Way::Jump => to.time,
            _ if !self.is_told() => from.time,
            Way::Impact => to.time - IMPACT_TIME,
            Way::Smooth if !from.is_moving => to.time - START_TIME,
            Way::Smooth => from.time,
        })
    }

    /// The vehicle at `time`. Its velocity lies between the two that its authority has reported, and is
    /// never worked out from the two places.
    pub fn at(&self, time: f64) -> PastState {
        let Self { from, to } = *self;
        let bends_at = self.bends_at();
        if time <= bends_at {
            return PastState { motion: from.at(time), carrier: from.carrier };
        }
        let (start, end, span) = (from.at(bends_at), to.at(to.time), to.time - bends_at);
        let mut motion = start.lerp(&end, (time - bends_at) / span);
        let explained = start.velocity.linear.midpoint(end.velocity.linear) * span;
        let moved = end.pose.position - start.pose.position;
        let sets_off = self.is_told() && !from.is_moving;
        // A curve would swing out where the vehicle has stood still in a stall.
        if sets_off || moved.distance(explained) <= CURVE_FIT * moved.length() {
            motion.pose = start.towards(&end, span, time - bends_at).pose;
        }
        PastState { motion, carrier: from.carrier }
    }
}
