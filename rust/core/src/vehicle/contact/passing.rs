//! Which bodies pass through each other on this peer.
//!
//! When neither of two bodies is simulated here, their contact changes nothing real: it is only a
//! guess at what their authorities do. While their places are in more doubt than their closing speed
//! can outweigh, that guess does more harm than good, since it throws both off their lines for a whole
//! lag. So they do not collide, and snapshots bring whatever has really happened.
//!
//! A lagging replica passes through all others.

use crate::model::Mover;

/// Two bodies may pass through each other once either is in doubt by this many metres.
const LEAST_DOUBT: f64 = 0.025;
/// They do while their speeds differ by less than this for each metre of doubt, in metres a second.
const SPEED_FOR_DOUBT: f64 = 80.0;
/// Two bodies within this many metres of each other stay as they are. Turning solid would throw them
/// apart, and one that is being pushed would sink into the other.
const CLEAR: f64 = 0.05;

/// The pairs that do so, by the indices of their movers.
#[derive(Debug, Default)]
pub struct Passing {
    /// In order, and each with the lower index first.
    pairs: Vec<(usize, usize)>,
}

impl Passing {
    /// In order, and each with the lower index first.
    pub fn pairs(&self) -> &[(usize, usize)] {
        &self.pairs
    }

    /// Makes the pairs solid again that are clear of each other.
    pub fn release(&mut self, movers: &[Option<Mover>]) {
        self.pairs.retain(|(one, two)| {
            let pair = movers[*one].zip(movers[*two]);
            pair.is_some_and(|(one, two)| {
                one.doubt.or(two.doubt).is_some() && !is_clear(&one, &two)
            })
        });
    }

    /// Adds two bodies that are close to each other, if their contact would be in doubt.
    pub fn consider(&mut self, movers: &[Option<Mover>], one: usize, two: usize) {
        let (Some(first), Some(second)) = (&movers[one], &movers[two]) else { return };
        let (Some(doubt), Some(other)) = (first.doubt, second.doubt) else { return };
        let doubt = doubt.max(other);
        let speed = first.motion.velocity.linear.distance(second.motion.velocity.linear);
        if doubt > LEAST_DOUBT && speed < doubt * SPEED_FOR_DOUBT && is_clear(first, second) {
            self.add(one, two);
        }
    }

    /// Adds two bodies in any case.
    pub fn add(&mut self, one: usize, two: usize) {
        let pair = (one.min(two), one.max(two));
        if let Err(place) = self.pairs.binary_search(&pair) {
            self.pairs.insert(place, pair);
        }
    }

    /// Forgets a body that has gone.
    pub fn remove(&mut self, index: usize) {
        self.pairs.retain(|(one, two)| ![*one, *two].contains(&index));
    }
}

fn is_clear(one: &Mover, two: &Mover) -> bool {
    let (_, depth) = one.hull.way_out(&one.motion.pose, &two.hull, &two.motion.pose);
    depth < -CLEAR
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn car(x: f64, speed: f64, doubt: Option<f64>) -> Option<Mover> {
        let mut mover = Mover { doubt, ..Mover::default() };
        mover.hull.half_size = DVec3::new(0.9, 0.45, 2.1);
        (mover.motion.pose.position.x, mover.motion.velocity.linear.x) = (x, speed);
        Some(mover)
    }

    fn passes(other: Option<Mover>) -> bool {
        let mut passing = Passing::default();
        passing.consider(&[car(0.0, 0.0, Some(0.0)), other], 1, 0);
        passing.pairs() == [(0, 1)]
    }

    #[test]
    fn only_a_light_contact_with_a_replica_in_doubt_is_passed_over() {
        assert!(passes(car(2.0, -1.0, Some(0.15))));
        assert!(!passes(car(2.0, -15.0, Some(0.15))), "a crash");
        assert!(!passes(car(2.0, 0.0, Some(0.01))), "a steady push");
        assert!(!passes(car(1.8, 0.0, Some(0.15))), "a push that has begun");
        assert!(!passes(car(2.0, -1.0, None)), "a vehicle that is simulated here");
    }

    #[test]
    fn a_pair_turns_solid_only_when_it_is_clear() {
        let mut passing = Passing::default();
        passing.consider(&[car(0.0, 0.0, Some(0.2)), car(2.0, 0.0, Some(0.2))], 0, 1);
        passing.release(&[car(0.0, 0.0, Some(0.0)), car(1.5, 0.0, None)]);
        assert_eq!(passing.pairs().len(), 1);
        passing.release(&[car(0.0, 0.0, Some(0.0)), car(2.0, 0.0, None)]);
        assert_eq!(passing.pairs(), []);
    }
}
