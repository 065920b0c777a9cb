//! What passes between the core and a body in one tick.

use glam::DVec3;

use super::{Contact, Felt, Handle, Motion, Obstruction, Pose, Twist};

/// What the physics engine says of a body at the start of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading<'a> {
    /// The velocity is the one that moved the body here during the last step.
    pub motion: Motion,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    /// In metres a second squared.
    pub gravity: DVec3,
    /// In kilograms.
    pub mass: f64,
    /// What it touched during the last step.
    pub contacts: &'a [Contact],
    /// Whether the engine has put it to sleep, and will report it again as soon as it wakes.
    pub is_asleep: bool,
    /// What was under it when that was last looked at.
    pub ground: Ground,
    /// The first scenery on the line that the vehicle has asked about.
    pub barrier: Option<Barrier>,
    /// Whether nothing at all is below it, if the vehicle has asked that.
    pub is_over_void: bool,
}

impl Reading<'_> {
    /// `shift` without what leads into the scenery that the body touches.
    pub fn along_scenery(&self, shift: DVec3) -> DVec3 {
        let scenery = self.contacts.iter().filter(|it| it.kind == Obstruction::Fixed);
        along(shift, scenery.map(|it| it.normal))
    }
}

/// `shift` without what leads into the surfaces with these `normals`.
pub(crate) fn along(shift: DVec3, normals: impl Iterator<Item = DVec3>) -> DVec3 {
    normals.fold(shift, |shift, normal| shift - normal * shift.dot(normal).min(0.0))
}

/// Where a line meets the scenery.
#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    /// A point of its surface.
    pub position: DVec3,
    /// Points away from it.
    pub normal: DVec3,
}

/// Tries moving a body from a pose along a way, through the bodies with these ids, and says what stops it.
pub type Sweep<'a> = &'a dyn Fn(&Pose, DVec3, &[u64]) -> Option<Hit>;

/// What stops a body in a [`Sweep`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Hit {
    /// The position that the body gets to.
    pub stop: DVec3,
    /// The engine's id of the other body.
    pub other: u64,
    /// The vehicle whose body that is, if any.
    pub vehicle: Option<Handle>,
    /// Where they touch.
    pub position: DVec3,
    /// Points away from the other body.
    pub normal: DVec3,
    /// Of the other body, at that point.
    pub velocity: DVec3,
}

/// What is under a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ground {
    /// Nothing, or nobody has looked.
    #[default]
    Unknown,
    /// Something that never moves.
    Fixed,
    /// Something that can.
    Deck(Deck),
}

/// A support that can move: a ferry, a lift or a flatbed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deck {
    /// The engine's id of it.
    pub id: u64,
    /// Of its origin.
    pub pose: Pose,
    /// The vehicle whose body it is, if any, or else whose attached body with this index.
    pub owner: Option<(Handle, Option<usize>)>,
}

/// What to do with a body this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
    /// Nothing: it belongs to local physics.
    Leave,
    /// Nothing, and it may as well sleep.
    Sleep,
    /// Set the pose and the velocity, as part of its smooth motion.
    Shift(Motion),
    /// Set them as a jump, which is not to be smoothed.
    Jump(Motion),
}

impl Steering {
    /// How `body` goes into the step.
    pub fn outcome(self, body: Motion) -> Motion {
        match self {
            Self::Leave | Self::Sleep => body,
            Self::Shift(motion) | Self::Jump(motion) => motion,
        }
    }
}

/// What passed between a replica and the physics engine in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Physics {
    /// The velocity that steering added.
    pub steered: Twist,
    /// Along the vehicle's up, in metres a second squared.
    pub gravity: f64,
    /// What it touched in the last step.
    pub felt: Felt,
}

/// Diagnostics of one replica.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplicaStats {
    /// How far in the past it is drawn, in seconds.
    pub offset: f64,
    /// The age of the newest snapshot, in seconds.
    pub snapshot_age: f64,
    /// Its distance from the last snapshot at that snapshot's time, in metres.
    pub error: f64,
    /// The share of local physics, from 0 to 1.
    pub local_weight: f64,
    /// Whether it has just jumped, because it was too far off or stuck.
    pub forced: bool,
}
