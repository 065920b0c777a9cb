//! What a body touches.

use arrayvec::ArrayVec;
use glam::DVec3;

/// A contact whose normal is nearer to vertical than 45° carries weight.
pub const UPRIGHT: f64 = 0.7;

/// What kind of thing was touched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstruction {
    /// Something that never gives way.
    Fixed,
    /// A loose body.
    Loose {
        /// In kilograms.
        mass: f64,
    },
    /// A replicated, simulated vehicle.
    Vehicle,
}

/// One point of contact, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The engine's id of the other body.
    pub other: u64,
    /// What that is.
    pub kind: Obstruction,
    /// Where they touch.
    pub position: DVec3,
    /// Points away from the other body.
    pub normal: DVec3,
    /// How fast they approached along the normal before the solver ran, in metres a second.
    pub closing_speed: f64,
}

/// What one step's contacts amount to.
#[derive(Clone, Debug, Default)]
pub struct Touch {
    /// The crashes that began in this step, each with its hardest contact.
    pub impacts: ArrayVec<Contact, 4>,
    /// Whether the body is against another that is heavy and can move.
    pub pressing: bool,
    /// Whether it lies on or under another vehicle. That starts no hand-over, but keeps one going.
    pub stacked: bool,
    /// The normal of a fixed obstacle at its side.
    pub wall: Option<DVec3>,
    /// Whether a collision changed its velocity sharply.
    pub jolted: bool,
    /// Whether anything, even a cone or the ground, struck it rather than carried it.
    pub knocked: bool,
}

/// The gist of a step's contacts; see [`Touch`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Felt {
    /// Away from what stood in its way, if anything did.
    pub normal: Option<DVec3>,
    /// One bit each for an impact, pressing, stacked, a wall, jolted and knocked, from the lowest.
    pub flags: u8,
}

impl Felt {
    /// The gist of `touch`, which was made from `contacts`.
    pub fn new(touch: &Touch, contacts: &[Contact]) -> Self {
        let Touch { impacts, pressing, stacked, wall, jolted, knocked } = touch;
        let flags = [!impacts.is_empty(), *pressing, *stacked, wall.is_some(), *jolted, *knocked];
        let pressed = contacts.iter().find(|it| *pressing && it.kind != Obstruction::Fixed);
        Self {
            normal: wall.or(impacts.first().or(pressed).map(|contact| contact.normal)),
            flags: flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag)),
        }
    }

    /// Whether the body has crashed, or presses against another.
    pub fn is_crash(&self) -> bool {
        self.flags & 0b11 != 0
    }

    /// The touch that it is the gist of, as far as a replica can tell.
    pub fn touch(&self) -> Touch {
        let [impact, pressing, stacked, wall, jolted, knocked] =
            std::array::from_fn(|bit| self.flags >> bit & 1 == 1);
        // The replica asks only whether there was one.
        let impacts = impact.then_some(Contact {
            other: 0,
            kind: Obstruction::Vehicle,
            position: DVec3::ZERO,
            normal: self.normal.unwrap_or_default(),
            closing_speed: 0.0,
        });
        let (impacts, wall) =
            (impacts.into_iter().collect(), if wall { self.normal } else { None });
        Touch { impacts, pressing, stacked, wall, jolted, knocked }
    }
}
