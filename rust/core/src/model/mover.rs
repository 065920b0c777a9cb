//! A body among others.

use glam::DVec3;

use super::{Hull, LocalTime, Motion};

/// A body as this peer shows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mover {
    /// Where it is and how it moves.
    pub motion: Motion,
    /// Its size.
    pub hull: Hull,
    /// Whether this peer simulates or drives it.
    pub is_own: bool,
    /// Whether it is the real one, which is so only on the peer that simulates it.
    pub is_real: bool,
    /// Whether it sleeps, and is looked at only now and then.
    pub is_dozing: bool,
    /// Whether its news is so overdue that it collides with no other vehicle.
    pub is_lagging: bool,
    /// Whether it is a ball or a prop, of which there may be hundreds in one place.
    pub is_prop: bool,
    /// In kilograms. None if physics does not move it.
    pub mass: Option<f64>,
    /// Of a replica: the velocity at which its real vehicle's place draws it.
    pub pull: DVec3,
    /// The time of its motion.
    pub time: LocalTime,
}

/// Bodies travel together while their velocities differ by less than this share of their speed.
const TOGETHER: f64 = 0.25;

impl Mover {
    /// Whether it goes much the same way as a body with this `velocity`, as in a pack.
    pub fn travels_with(&self, velocity: DVec3) -> bool {
        self.motion.velocity.linear.distance(velocity) < TOGETHER * velocity.length()
    }

    /// Carried on to `time`.
    pub fn at(mut self, time: LocalTime) -> Self {
        self.motion.pose = self.motion.pose.moved(self.motion.velocity * (time - self.time));
        Self { time, ..self }
    }
}

/// What other bodies may soon do to one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outlook {
    /// Of a collision, from 0 to 1.
    pub likelihood: f64,
    /// Whether it travels close to a body that this peer simulates or drives. A rope or a joint
    /// between the two would show in no contact.
    pub is_in_convoy: bool,
    /// Whether it also keeps its distance right before or behind that body, as on a tow bar.
    pub is_hitched: bool,
    /// Whether it is near enough to touch another before the predictor next runs.
    pub is_close: bool,
}

impl Outlook {
    /// With what one more body may do.
    pub fn with(self, other: Self) -> Self {
        Self {
            likelihood: self.likelihood.max(other.likelihood),
            is_in_convoy: self.is_in_convoy || other.is_in_convoy,
            is_hitched: self.is_hitched || other.is_hitched,
            is_close: self.is_close || other.is_close,
        }
    }
}
