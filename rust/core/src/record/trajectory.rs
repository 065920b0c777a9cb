//! What the trajectory overlay draws of one vehicle.

use std::collections::VecDeque;

use glam::DVec3;

use crate::model::{Hull, Pose, Prediction, Snapshot, predict};

/// How far back it reaches, in seconds.
const SECONDS: f64 = 3.0;
/// The most points or snapshots that it holds, whatever their rate.
const CAPACITY: usize = 720;
/// Seconds between the dots of an extrapolation.
const DOT_INTERVAL: f64 = 0.025;
/// The longest extrapolation that is drawn, in seconds.
const MAX_REACH: f64 = 1.0;
/// In metres.
const RIBBON_WIDTH: f64 = 0.25;

/// A trajectory as geometry. Points are relative to the origin, which keeps them exact far out.
#[derive(Debug)]
pub struct Sketch {
    /// Where the body is.
    pub origin: DVec3,
    /// The path really taken, as a line strip.
    pub path: Vec<DVec3>,
    /// The same as a triangle strip.
    pub ribbon: Vec<DVec3>,
    /// Where the snapshots were taken.
    pub snapshots: Vec<DVec3>,
    /// Dots along the prediction from each.
    pub extrapolations: Vec<DVec3>,
    /// The edges of the body's box at the newest snapshot, as pairs of ends.
    pub ghost: Vec<DVec3>,
    /// The hand-over weight of a replica.
    pub weight: Option<f64>,
    /// A height that clears the body.
    pub headroom: f64,
}

/// A vehicle's recent path, and the snapshots that it has followed.
#[derive(Debug, Default)]
pub struct Trajectory {
    path: VecDeque<(f64, DVec3)>,
    /// Each with the time of its arrival.
    snapshots: VecDeque<(f64, Snapshot)>,
}

impl Trajectory {
    /// Notes where the body is at time `now`.
    pub fn pass(&mut self, position: DVec3, now: f64) {
        push(&mut self.path, position, now);
        forget(&mut self.snapshots, now);
    }

    /// Notes a snapshot that has arrived at time `now`.
    pub fn receive(&mut self, snapshot: &Snapshot, now: f64) {
        push(&mut self.snapshots, *snapshot, now);
    }

    /// Ends the path at a jump, so that no line leads across the map.
    pub fn jump(&mut self) {
        self.path.clear();
    }

    /// Where the body was last.
    pub fn end(&self) -> Option<DVec3> {
        self.path.back().map(|(_, position)| *position)
    }

    /// What to draw for a body of `hull`, which has a hand-over `weight` if it is a replica.
    pub fn sketch(
        &self,
        hull: &Hull,
        prediction: Prediction,
        weight: Option<f64>,
    ) -> Option<Sketch> {
        let origin = self.end()?;
        let mut path: Vec<_> = self.path.iter().map(|(_, position)| *position - origin).collect();
        path.dedup_by(|next, kept| next.distance(*kept) < RIBBON_WIDTH / 4.0);
        let edges = |pair: &[DVec3]| {
            let aside = (pair[1] - pair[0]).cross(DVec3::Y).normalize_or(DVec3::X);
            [-0.5, 0.5].map(|side| pair[1] + aside * RIBBON_WIDTH * side)
        };
        let snapshots = self.snapshots.iter().map(|(_, snapshot)| snapshot);
        let newest = snapshots.clone().max_by(|one, two| one.time.total_cmp(&two.time));
        let ghost = weight.and(newest).map(|newest| newest.motion.pose);
        Some(Sketch {
            origin,
            ribbon: path.windows(2).flat_map(edges).collect(),
            path,
            snapshots: snapshots.map(|it| it.motion.pose.position - origin).collect(),
            extrapolations: self.extrapolations(prediction).map(|dot| dot - origin).collect(),
            ghost: ghost
                .iter()
                .flat_map(|pose| outline(hull, pose))
                .map(|end| end - origin)
                .collect(),
            weight,
            headroom: hull.centre.y + hull.half_size.y + 1.0,
        })
    }

    /// Dots along the prediction from each snapshot, as far as it was carried: until the next
    /// arrived.
    fn extrapolations(&self, prediction: Prediction) -> impl Iterator<Item = DVec3> {
        let now = self.path.back().map(|(time, _)| *time);
        let replaced = self.snapshots.iter().skip(1).map(|(arrival, _)| *arrival).chain(now);
        self.snapshots.iter().zip(replaced).flat_map(move |((_, snapshot), until)| {
            let dots = ((until - snapshot.time).min(MAX_REACH) / DOT_INTERVAL).round() as u32;
            let at = move |dot| predict(snapshot, prediction, f64::from(dot) * DOT_INTERVAL);
            (1..=dots).map(move |dot| at(dot).pose.position)
        })
    }
}

fn outline(hull: &Hull, pose: &Pose) -> impl Iterator<Item = DVec3> {
    let corner = |bits: usize| {
        let signs =
            DVec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { 1.0 } else { -1.0 }));
        pose.position + pose.rotation * (hull.centre + hull.half_size * signs)
    };
    let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis]));
    pairs.filter(|[from, to]| from != to).flatten().map(corner)
}

fn push<T>(list: &mut VecDeque<(f64, T)>, item: T, now: f64) {
    list.push_back((now, item));
    forget(list, now);
}

fn forget<T>(list: &mut VecDeque<(f64, T)>, now: f64) {
    while list.len() > CAPACITY || list.front().is_some_and(|it| (now - it.0).abs() > SECONDS) {
        list.pop_front();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_snapshot_is_extrapolated_until_the_next_arrived() {
        let mut trajectory = Trajectory::default();
        for (time, z) in [(-5.0, 9.0), (0.0, 0.0), (0.05, 1.0)] {
            let mut snapshot = Snapshot { time, ..Snapshot::default() };
            (snapshot.motion.pose.position.z, snapshot.motion.velocity.linear.x) = (z, 10.0);
            trajectory.receive(&snapshot, time + 0.1);
        }
        trajectory.pass(DVec3::ZERO, 0.25);
        let reach = |z: f64| {
            let dots = trajectory.extrapolations(Prediction::Straight).filter(|dot| dot.z == z);
            (dots.map(|dot| dot.x).fold(0.0, f64::max) * 100.0).round()
        };
        assert_eq!([reach(9.0), reach(0.0), reach(1.0)], [0.0, 150.0, 200.0]);
        let sketch = trajectory.sketch(&Hull::default(), Prediction::Straight, Some(0.0)).unwrap();
        assert_eq!((sketch.snapshots.len(), sketch.ghost.len()), (2, 24));
        assert!((sketch.ghost.iter().sum::<DVec3>() / 24.0).abs_diff_eq(DVec3::Z, 1e-9));
    }
}
