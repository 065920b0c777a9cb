//! A replica that lags beyond its profile's `ghost_after` passes through all others.

use crate::model::Mover;

/// Two bodies within this many metres of each other go on passing. Turning solid would throw them apart.
const CLEAR: f64 = 0.05;

/// The pairs that do so, by the indices of their movers.
#[derive(Debug, Default)]
pub struct Passing {
    /// In order, and each with the one that has lagged first.
    pairs: Vec<(usize, usize)>,
}

impl Passing {
    /// Each with the one that has lagged first.
    pub fn pairs(&self) -> &[(usize, usize)] {
        &self.pairs
    }

    /// Makes the pairs solid again that are clear of each other.
    pub fn release(&mut self, movers: &[Option<Mover>]) {
        self.pairs.retain(|(one, two)| {
            movers[*one].zip(movers[*two]).is_some_and(|(one, two)| {
                let (_, depth) = one.hull.way_out(&one.motion.pose, &two.hull, &two.motion.pose);
                !(one.is_real && two.is_real) && depth > -CLEAR
            })
        });
    }

    /// Lets a body that lags pass through an `other`.
    pub fn add(&mut self, lagging: usize, other: usize) {
        if let Err(place) = self.pairs.binary_search(&(lagging, other)) {
            self.pairs.insert(place, (lagging, other));
        }
    }

    /// Forgets a body that has gone.
    pub fn remove(&mut self, index: usize) {
        self.pairs.retain(|(one, two)| ![*one, *two].contains(&index));
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn car(x: f64) -> Option<Mover> {
        let mut mover = Mover::default();
        (mover.hull.half_size, mover.motion.pose.position.x) = (DVec3::new(0.9, 0.45, 2.1), x);
        Some(mover)
    }

    #[test]
    fn a_pair_turns_solid_only_when_it_is_clear() {
        let mut passing = Passing::default();
        passing.add(1, 0);
        passing.release(&[car(0.0), car(1.5)]);
        assert_eq!(passing.pairs(), [(1, 0)]);
        passing.release(&[car(0.0), car(2.0)]);
        assert_eq!(passing.pairs(), []);
    }
}
