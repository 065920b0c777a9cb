//! What a correction may do to a body: it leaves the springs alone, and does not press the body into
//! the scenery.

use glam::DVec3;

use crate::model::{Contact, Obstruction, Pose, Twist, along};
use crate::vehicle::axes::{Axes, Shares};

/// The limits of a correction in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Confines<'a> {
    pub axes: Axes,
    /// How far each axis is left to local physics.
    pub freedom: Shares,
    pub contacts: &'a [Contact],
    /// The direction away from an obstacle that stands between the body and its place.
    pub wall: Option<DVec3>,
    /// The direction away from what carries it. Wheels and rays are no contacts.
    pub floor: Option<DVec3>,
}

impl Confines<'_> {
    /// `change` without the axes that are left to local physics.
    pub fn steered(&self, change: Twist) -> Twist {
        self.axes.mix(change, Twist::ZERO, self.freedom)
    }

    /// The offset of `pose` from `target`, as far as it may be corrected.
    pub fn error(&self, pose: &Pose, target: &Pose) -> Twist {
        self.shift(target.offset_from(pose)) * -1.0
    }

    /// `shift` without those axes, and without what leads into the scenery.
    pub fn shift(&self, shift: Twist) -> Twist {
        let shift = self.steered(shift);
        Twist { linear: along(shift.linear, self.scenery()), ..shift }
    }

    /// `velocity` with as much of `change` as does not drive the body harder into the scenery.
    pub fn velocity(&self, velocity: Twist, change: Twist) -> Twist {
        let mut change = self.steered(change);
        for normal in self.scenery() {
            let away = (velocity + change).linear.dot(normal).max(change.linear.dot(normal));
            change.linear -= normal * away.min(0.0);
        }
        velocity + change
    }

    fn scenery(&self) -> impl Iterator<Item = DVec3> {
        let fixed = self.contacts.iter().filter(|it| it.kind == Obstruction::Fixed);
        fixed.map(|it| it.normal).chain(self.wall).chain(self.floor)
    }
}
