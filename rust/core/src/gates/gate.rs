//! One gate, and where a vehicle's path meets it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::model::{Pose, Stretch, Waypoint};

/// Unseen, a vehicle may be this many metres a second faster than it was, and gain this many in each
/// second.
const SPEED_MARGIN: f64 = 10.0;
const ACCELERATION: f64 = 15.0;

/// A rectangle in the XY plane of a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// Of its middle.
    pub pose: Pose,
    /// Its width and its height.
    pub size: DVec2,
}

impl Gate {
    /// `position` in its own axes.
    pub(super) fn local(&self, position: DVec3) -> DVec3 {
        self.pose.rotation.inverse() * (position - self.pose.position)
    }

    /// The least seconds between a vehicle's being at `waypoint` and its being in the gate.
    pub(super) fn time_from(&self, waypoint: &Waypoint) -> f64 {
        let motion = waypoint.state.motion;
        let outside = self.local(motion.pose.position).abs() - (self.size / 2.0).extend(0.0);
        let distance = outside.max(DVec3::ZERO).length();
        let speed = motion.velocity.linear.length() + SPEED_MARGIN;
        ((speed * speed + 2.0 * ACCELERATION * distance).sqrt() - speed) / ACCELERATION
    }

    /// Whether a vehicle may have passed it in a stretch of which only the ends are known.
    pub(super) fn may_be_in(&self, gap: &Stretch) -> bool {
        let ends = [gap.start(), gap.end()];
        let [there, back] = ends.map(|end| match end.state.carrier {
            Some(_) => None,
            None => Some(self.time_from(&end)),
        });
        let needed = match (there, back) {
            (Some(there), Some(back)) if gap.has_jumped() => there.min(back),
            (Some(there), Some(back)) => there + back,
            _ => there.or(back).unwrap_or(f64::INFINITY),
        };
        needed <= ends[1].time - ends[0].time
    }

    /// When a stretch goes through its plane after time `early`, if that is within it.
    pub(super) fn meeting(
        &self,
        stretch: &Stretch,
        mut early: f64,
        is_forwards: bool,
    ) -> Option<f64> {
        let (mut late, mut place) = (stretch.times()[1], DVec3::INFINITY);
        for _ in 0..24 {
            let middle = early.midpoint(late);
            place = self.local(stretch.at(middle).motion.pose.position);
            *if (place.z < 0.0) == is_forwards { &mut early } else { &mut late } = middle;
        }
        place.xy().abs().cmple(self.size / 2.0).all().then_some(late)
    }
}
