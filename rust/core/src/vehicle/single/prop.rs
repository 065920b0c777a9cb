//! A ball or a prop, which the peer simulates whose vehicle has last hit it.

use super::Vehicle;
use crate::model::LocalTime;

/// For this many seconds after another peer's vehicle has touched a prop, or this peer has lost it, its
/// authority's word holds. Else one that is caught between two cars would change hands without end.
const CONTEST_TIME: f64 = 0.15;
/// A ball that is pinched leaves another way on each peer, and fast. For this many seconds it is led to its
/// place however far that is, so that players can follow it with their eyes.
const SETTLING_TIME: f64 = 2.0;

impl Vehicle {
    /// Whether it is one, and nothing else says who must simulate it.
    pub fn is_loose_prop(&self) -> bool {
        self.config.terms.is_prop
            && !self.entry.has_driver
            && self.tug.is_none()
            && !self.is_carried()
    }

    /// Whether this peer's view of its hits is the one that counts.
    pub(crate) fn is_steered_here(&self) -> bool {
        (self.is_local() && !self.is_commanded()) || self.is_predicted()
    }

    pub(in crate::vehicle) fn note_contest(&mut self, now: LocalTime) {
        self.contested_until = now + CONTEST_TIME;
    }

    pub(in crate::vehicle) fn is_contested(&self, now: LocalTime) -> bool {
        now < self.contested_until
    }

    pub(super) fn is_contest_settled(&self, now: LocalTime) -> bool {
        !self.config.terms.is_prop || now >= self.contested_until + SETTLING_TIME
    }

    /// Has its first snapshot from here tell of the hit that has brought it here.
    pub(crate) fn note_hit(&mut self) {
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.knock();
        }
    }

    /// Notes that all peers know how it rests.
    pub(in crate::vehicle) fn put_off_heartbeat(&mut self) {
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.put_off_heartbeat();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_prop_is_kept_from_teleporting_after_a_contest() {
        let mut vehicle = Vehicle::default();
        vehicle.note_contest(LocalTime(10.0));
        assert!(vehicle.is_contest_settled(LocalTime(10.5)));
        vehicle.config.terms.is_prop = true;
        assert_eq!([10.5, 12.5].map(|it| vehicle.is_contest_settled(LocalTime(it))), [false, true]);
    }
}
