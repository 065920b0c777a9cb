//! Which slip a vehicle's tyres answer.
//!
//! Most go by the body's velocity. Some work their speed out from positions, and so take a correction
//! for slip and push back. On a driver's own vehicle that push is trusted, and unless the replay knows
//! what caused it, each correction feeds the next.

use glam::DVec3;

use super::Step;
use crate::model::Twist;
use crate::vehicle::axes::LEAST_SPEED;
use crate::vehicle::learner::Learner;

/// What a change of slip by 1 m/s in a tick counts for as a sign.
const SIGN_WEIGHT: f64 = 100.0;
/// No change of acceleration counts for more than this many metres a second squared.
const LARGEST: f64 = 3.0;
/// The least that tyres answer a slip of 1 m/s with, in metres a second squared.
const LEAST_STIFFNESS: f64 = 2.0;

#[derive(Debug, Default)]
pub struct TyreSense {
    /// To the side in the last step: the speed by the velocity and by positions, and the acceleration.
    last: Option<DVec3>,
    learner: Learner<2, 1>,
    /// From -1, for tyres that go by the velocity, to 1, for those that go by positions.
    verdict: f64,
}

impl TyreSense {
    /// How sure it is that the tyres go by the velocity, and so do not feel a shift, from 0 to 1.
    pub fn ignores_shifts(&self) -> f64 {
        (-self.verdict).max(0.0)
    }

    /// Learns from a `step` before which the body was `seen` to move so, and gives it the velocity
    /// that the tyres have gone by.
    pub fn feel(&mut self, step: &mut Step, seen: Twist, is_weightless: bool) {
        if step.body.velocity.linear.length() < LEAST_SPEED {
            self.last = None;
            return;
        }
        let side = step.flank();
        let gained = step.effect.gained.linear / step.length;
        let now =
            DVec3::from([step.body.velocity.linear, seen.linear, gained].map(|it| it.dot(side)));
        let change = self.last.replace(now).map(|last| now - last);
        // Only where a correction sets the two apart can they be told from each other, and from steering.
        if let Some(change) = change
            .filter(|it| step.shove.is_none() && (it.x - it.y).abs() > (it.x + it.y).abs() / 2.0)
        {
            let signs = [change.x, change.y].map(|it| (it * SIGN_WEIGHT).clamp(-30.0, 30.0));
            self.learner.learn(&signs, [-change.z.clamp(-LARGEST, LARGEST)], step.length);
        }
        let stiffness =
            |signs: [f64; 2]| self.learner.expect(&signs.map(|it| it * SIGN_WEIGHT))[0].max(0.0);
        let (by_velocity, by_positions) = (stiffness([1.0, 0.0]), stiffness([0.0, 1.0]));
        self.verdict = ((by_positions - by_velocity) / LEAST_STIFFNESS).clamp(-1.0, 1.0);
        step.body.velocity += (seen - step.body.velocity) * self.verdict.max(0.0);
        if is_weightless {
            // Nothing else tells whether it has anything like tyres.
            step.footing = (by_velocity.max(by_positions) / LEAST_STIFFNESS).min(1.0);
        }
    }
}
