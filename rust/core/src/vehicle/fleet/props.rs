//! Whose hit a prop has had, and when one may be silent.

use super::Fleet;
use crate::model::{Handle, LocalTime, VehicleId};

/// A touch is no hit unless one of the two moves at this many metres a second.
const LEAST_SPEED: f64 = 0.3;
/// A person on foot stops short of a body, with no contact. Within this many metres, that is a touch.
const FOOT_REACH: f64 = 0.15;

impl Fleet {
    /// The vehicles whose hulls are within `reach` metres of one's.
    pub fn beside(&self, handle: Handle, reach: f64) -> impl Iterator<Item = Handle> {
        let near = self.nearby.within(handle, reach).map(|(other, _)| other);
        near.filter(move |other| self.are_beside(handle, *other, reach))
    }

    fn are_beside(&self, one: Handle, two: Handle, reach: f64) -> bool {
        self.nearby.mover(one).zip(self.nearby.mover(two)).is_some_and(|(one, two)| {
            -one.hull.way_out(&one.motion.pose, &two.hull, &two.motion.pose).1 < reach
        })
    }

    /// Takes the vehicles that touch a prop `now`, when that has this `speed`. Returns the one by whose hit this peer should have it.
    pub fn note_touches(
        &mut self,
        prop: Handle,
        speed: f64,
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
        let walkers =
            self.walkers.iter().copied().filter(|it| self.are_beside(prop, *it, FOOT_REACH));
        let hitters = (touchers.iter().copied().chain(walkers))
            .filter(|it| self.get(*it).is_steered_here() && (moves(*it) || speed > LEAST_SPEED));
        hitters.min_by_key(|it| self.get(*it).is_loose_prop())
    }

    /// Keeps the props at rest from saying so again, of which every peer `has_heard`.
    pub fn put_off_heartbeats(&mut self, has_heard: impl Fn(VehicleId) -> bool) {
        for handle in &self.senders {
            let vehicle = &mut self.vehicles[*handle];
            if vehicle.is_loose_prop() && vehicle.id().is_some_and(&has_heard) {
                vehicle.put_off_heartbeat();
            }
        }
    }
}
