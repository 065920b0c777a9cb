//! How likely each vehicle, or person, is to be in a collision soon.

use glam::{DVec2, Vec3Swizzles};

use crate::model::{Mover, Outlook};

/// Seconds between its runs.
pub const PREDICTION_INTERVAL: f64 = 0.1;
/// How far ahead it looks, in seconds: long enough to cut a pedestrian's offset in time.
const HORIZON: f64 = 1.5;
/// A collision this many seconds away counts as certain.
const CERTAIN: f64 = 0.75;
/// Passing within this many metres counts, since neither position is exact.
const MARGIN: f64 = 1.0;
/// Bodies that close more slowly than this, in metres a second, are travelling together.
const MIN_SPEED: f64 = 2.0;
/// Bodies within this many metres, and metres a second, of each other may be towing or drafting.
const CONVOY_DISTANCE: f64 = 24.0;
const CONVOY_SPEED: f64 = 5.0;
/// They may be hitched if they are at most this many metres apart, and that changes by less than
/// this many a second.
const HITCH: f64 = 3.0;
const HITCH_SPEED: f64 = 0.4;
/// The cosine of the largest angle between their way and the line from one to the other.
const IN_LINE: f64 = 0.8;
/// Below this cosine between their way and the gap between them, they are side by side, and neither tows the other.
const ABREAST: f64 = 0.5;
/// The side of a grid cell, in metres: about a horizon of travel.
const CELL: f64 = 48.0;
/// The most cells along one axis that a body's path is entered in.
const MAX_SPAN: i32 = 16;

/// Finds crossing paths through a grid, so that the cost grows with the bodies and not their pairs.
#[derive(Debug, Default)]
pub struct CollisionPredictor {
    /// Each cell with each body whose path crosses it, and whether that is passive: a prop, or dozing.
    cells: Vec<((i32, i32), bool, usize)>,
}

impl CollisionPredictor {
    /// Calls `report` with the index of a body, that of another and what that may do to it. A pair
    /// may be reported several times.
    pub fn predict(
        &mut self,
        movers: &[Option<Mover>],
        mut report: impl FnMut(usize, usize, Outlook),
    ) {
        self.cells.clear();
        for (index, mover) in movers.iter().enumerate() {
            let Some(mover) = mover else { continue };
            let start = mover.motion.pose.position.xz();
            let travel = mover.motion.velocity.linear.xz() * HORIZON;
            let end = start + travel.clamp_length_max(CELL * f64::from(MAX_SPAN - 2));
            let reach = DVec2::splat(
                mover.hull.radius() + if mover.is_own { CONVOY_DISTANCE } else { MARGIN },
            );
            let low = ((start.min(end) - reach) / CELL).floor().as_ivec2();
            let high = ((start.max(end) + reach) / CELL).floor().as_ivec2().min(low + MAX_SPAN);
            let is_passive = mover.is_dozing || mover.is_prop;
            for x in low.x..=high.x {
                self.cells.extend((low.y..=high.y).map(|z| ((x, z), is_passive, index)));
            }
        }
        self.cells.sort_unstable();
        for cell in self.cells.chunk_by(|one, two| one.0 == two.0) {
            // The passive ones come last, and need no warning of each other.
            for (position, &(.., one)) in cell.iter().take_while(|it| !it.1).enumerate() {
                for &(.., two) in &cell[position + 1..] {
                    let (Some(first), Some(second)) = (&movers[one], &movers[two]) else {
                        continue;
                    };
                    let outlook = outlook_between(first, second);
                    if outlook != Outlook::default() {
                        report(one, two, outlook);
                        report(two, one, outlook);
                    }
                }
            }
        }
    }
}

fn outlook_between(one: &Mover, two: &Mover) -> Outlook {
    let (line, distance) =
        (two.motion.pose.position - one.motion.pose.position).normalize_and_length();
    let (velocity, other) = (one.motion.velocity.linear, two.motion.velocity.linear);
    let (way, closing) = ((velocity + other).normalize_or(line), velocity.distance(other));
    let is_abreast = || {
        let (out, _) = one.hull.way_out(&one.motion.pose, &two.hull, &two.motion.pose);
        out.dot(way).abs() < ABREAST
    };
    let is_in_convoy = one.is_own != two.is_own
        && distance < CONVOY_DISTANCE
        && closing < CONVOY_SPEED
        && !is_abreast();
    let reach = one.hull.radius() + two.hull.radius();
    let is_in_line = line.dot(way).abs() > IN_LINE;
    let keeps_distance = (other - velocity).dot(line).abs() < HITCH_SPEED;
    Outlook {
        likelihood: likelihood(one, two).unwrap_or(0.0),
        is_in_convoy,
        is_hitched: is_in_convoy && is_in_line && keeps_distance && distance < reach + HITCH,
        is_close: distance < reach + MARGIN + closing * PREDICTION_INTERVAL,
    }
}

fn likelihood(one: &Mover, two: &Mover) -> Option<f64> {
    let velocity = two.motion.velocity.linear - one.motion.velocity.linear;
    if velocity.length_squared() < MIN_SPEED * MIN_SPEED {
        return None;
    }
    let apart = two.motion.pose.position - one.motion.pose.position;
    let nearest = (-apart.dot(velocity) / velocity.length_squared()).clamp(0.0, HORIZON);
    if (apart + velocity * nearest).length() > one.hull.radius() + two.hull.radius() + MARGIN {
        return None;
    }
    let time = one.hull.meets(&one.motion.pose, &two.hull, &two.motion.pose, velocity, MARGIN)?;
    (time < HORIZON).then(|| ((HORIZON - time) / (HORIZON - CERTAIN)).min(1.0))
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn car(position: [f64; 3], speed: f64) -> Option<Mover> {
        let mut mover = Mover::default();
        mover.hull.half_size = DVec3::new(0.9, 0.45, 2.1);
        mover.motion.pose.position = position.into();
        mover.motion.velocity.linear.z = speed;
        Some(mover)
    }

    fn risk_from(other: Option<Mover>) -> f64 {
        let mut risks = [0.0; 3];
        CollisionPredictor::default()
            .predict(&[car([0.0; 3], 20.0), None, other], |index, _, risk| {
                risks[index] = risk.likelihood
            });
        assert_eq!(risks[0], risks[2]);
        risks[0]
    }

    #[test]
    fn the_likelihood_rises_as_a_crash_nears() {
        assert_eq!(risk_from(car([0.0, 0.0, 100.0], -20.0)), 0.0);
        assert!((0.3..0.7).contains(&risk_from(car([0.0, 0.0, 50.0], -20.0))));
        assert_eq!(risk_from(car([0.0, 0.0, 20.0], -20.0)), 1.0);
    }

    #[test]
    fn only_a_car_in_line_at_a_fixed_distance_may_be_hitched() {
        let own = Mover { is_own: true, ..car([0.0; 3], 20.0).unwrap() };
        let outlook = |position, speed| outlook_between(&own, &car(position, speed).unwrap());
        assert!(outlook([0.0, 0.0, -5.0], 20.0).is_hitched);
        for loose in [outlook([5.0, 0.0, -12.0], 20.0), outlook([0.0, 0.0, -5.0], 21.0)] {
            assert!(loose.is_in_convoy && !loose.is_hitched);
        }
        assert!(!outlook([2.0, 0.0, -3.5], 20.0).is_in_convoy, "side by side");
    }

    #[test]
    fn the_next_lane_a_bridge_and_a_convoy_are_no_risk() {
        assert_eq!(risk_from(car([3.5, 0.0, 20.0], -20.0)), 0.0);
        assert_eq!(risk_from(car([0.0, 6.0, 20.0], -20.0)), 0.0);
        assert_eq!(risk_from(car([0.0, 0.0, 5.0], 20.0)), 0.0);
        assert_eq!(risk_from(car([0.0, 0.0, -10.0], -20.0)), 0.0);
    }
}
