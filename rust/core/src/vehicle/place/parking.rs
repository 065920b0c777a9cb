//! Keeping a parked vehicle up on a peer that does not have what it stands on yet.

use glam::DVec3;

use crate::model::{Ground, Motion, Pose, Reading, Twist};

/// A body falls freely while nothing else adds this share of what gravity does.
const FREE_FALL: f64 = 0.1;
/// A new vehicle that is faster than this many metres or radians a second is not held.
const AT_REST: f64 = 0.5;
/// The most seconds that a new vehicle waits for a deck.
const DECK_PATIENCE: f64 = 2.0;

/// The place where a vehicle has been left at rest.
#[derive(Debug)]
pub struct ParkingHold {
    /// None until its body has been seen there.
    pose: Option<Pose>,
    /// Whether it was put there at rest in the last tick.
    was_held: bool,
    /// For a new vehicle: how many seconds more it waits for a deck.
    patience: Option<f64>,
}

/// What a held body needs in a tick.
#[derive(Debug, PartialEq)]
pub enum Need {
    /// Nothing for now.
    Nothing,
    /// To be put here.
    Holding(Motion),
    /// Nothing any more: something is under it or has touched it, or the game has moved it.
    Release,
}

impl ParkingHold {
    /// Where another peer has left it, on ground that this one may not have loaded.
    pub fn at(pose: Pose) -> Self {
        Self { pose: Some(pose), was_held: false, patience: None }
    }

    /// Where the game has just spawned it, which may be on a replica that has no pose yet.
    pub fn awaiting_deck() -> Self {
        Self { pose: None, was_held: false, patience: Some(DECK_PATIENCE) }
    }

    pub fn awaits_deck(&self) -> bool {
        self.patience.is_some()
    }

    /// What is left of it after a teleport, which may be into the air above ground that is there.
    pub fn after_jump(self) -> Option<Box<Self>> {
        self.awaits_deck().then(|| Box::new(Self { pose: None, was_held: false, ..self }))
    }

    /// A deck `may_appear` while a larger vehicle than this is hidden.
    pub fn check(&mut self, reading: &Reading, may_appear: bool, step: f64) -> Need {
        let (fall, body) = (reading.gravity * step, reading.motion);
        let was_held = std::mem::replace(&mut self.was_held, !reading.is_asleep);
        let is_pushed = match self.patience {
            // The deck may have been solid for a tick, and have given its springs a small push.
            Some(_) => !body.velocity.is_within(AT_REST, AT_REST),
            None => was_held && body.velocity.linear.distance(fall) > FREE_FALL * fall.length(),
        };
        let pose = *self.pose.get_or_insert(body.pose);
        self.patience = self.patience.map(|it| it - step);
        if reading.ground != Ground::Unknown
            || !reading.contacts.is_empty()
            || fall == DVec3::ZERO
            || body.pose.position.distance(pose.position) > 1.0
            || is_pushed
            || self.patience.is_some_and(|left| left < 0.0 || !may_appear)
        {
            Need::Release
        } else if reading.is_asleep {
            Need::Nothing
        } else {
            Need::Holding(Motion { pose, velocity: Twist::ZERO })
        }
    }
}
