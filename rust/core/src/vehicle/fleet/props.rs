//! Whose hit a prop has had, and when one may be silent.

use super::Fleet;
use crate::model::{Handle, LocalTime, VehicleId};

/// A touch is no hit unless one of the two moves at this many metres a second.
const LEAST_SPEED: f64 = 0.3;

impl Fleet {
    /// Takes the vehicles that touch a prop `now`. Returns the one by whose hit this peer should have it.
    pub fn note_touches(
        &mut self,
        prop: Handle,
        touchers: &[Handle],
        now: LocalTime,
    ) -> Option<Handle> {
        let is_rival =
            |it: &Handle| !self.get(*it).is_steered_here() && !self.get(*it).is_loose_prop();
        if touchers.iter().any(is_rival) {
            self.vehicles[prop].note_contest(now);
        }
        let vehicle = self.get(prop);
        if !vehicle.is_following() || !vehicle.is_loose_prop() || vehicle.is_contested(now) {
            return None;
        }
        let moves = |handle| {
            self.nearby
                .mover(handle)
                .is_some_and(|it| it.motion.velocity.linear.length() > LEAST_SPEED)
        };
        let hitters = touchers
            .iter()
            .copied()
            .filter(|it| self.get(*it).is_steered_here() && (moves(*it) || moves(prop)));
        hitters.min_by_key(|it| self.get(*it).is_loose_prop())
    }

    /// Keeps the props at rest from saying so again, of which every peer `has_heard`.
    pub fn hush_props(&mut self, has_heard: impl Fn(VehicleId) -> bool) {
        for handle in &self.senders {
            let vehicle = &mut self.vehicles[*handle];
            if vehicle.is_loose_prop() && vehicle.id().is_some_and(&has_heard) {
                vehicle.hush();
            }
        }
    }
}
