//! Going along one vehicle's path, and finding the gates that it crosses.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Placed;
use crate::model::{Crossing, Stretch};

/// A vehicle has crossed once it is this many metres past the gate. So one that stands on the line, or
/// changes hands there, crosses nothing by shaking.
const BAND: f64 = 0.1;
/// Others wait this many seconds for one that has stopped within that. It then crosses when it drives on.
pub(super) const STANDING_PATIENCE: f64 = 2.0;

/// A vehicle that is within the band about a gate's plane.
#[derive(Clone, Copy, Debug)]
struct Approach {
    came_from_behind: bool,
    /// When it has gone through the gate, while it is on the far side.
    through: Option<f64>,
}

/// How far a path has been looked at.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    time: f64,
    /// Where the vehicle was then, once that is known.
    position: Option<DVec3>,
    approaches: BTreeMap<u32, Approach>,
}

impl Cursor {
    pub fn at(time: f64) -> Self {
        Self { time, position: None, approaches: BTreeMap::new() }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// The times at which it has gone through a gate, by too little to be sure yet.
    pub fn unsure(&self) -> impl Iterator<Item = f64> {
        self.approaches.values().filter_map(|it| it.through)
    }

    pub fn forget_gate(&mut self, name: u32) {
        self.approaches.remove(&name);
    }

    /// Goes on to the end of the next `stretch`.
    pub fn advance(
        &mut self,
        stretch: &Stretch,
        gates: &BTreeMap<u32, Placed>,
        mut report: impl FnMut(Crossing),
    ) {
        let (start_time, end) = (stretch.times()[0], stretch.end());
        let known = self.position.filter(|_| self.time >= start_time);
        let early = std::mem::replace(&mut self.time, end.time).max(start_time);
        let to = end.state.motion.pose.position;
        self.position = Some(to);
        if stretch.has_leapt() || stretch.is_gap() || end.state.carrier.is_some() {
            // A vehicle that is taken away just past the line has crossed it.
            for (gate, approach) in std::mem::take(&mut self.approaches) {
                if let Some(time) = approach.through {
                    report(Crossing { gate, time, is_forwards: approach.came_from_behind });
                }
            }
            return;
        }
        let from = known.unwrap_or_else(|| stretch.at(early).motion.pose.position);
        for (&name, Placed { gate, since }) in gates {
            let [before, after] = [from, to].map(|it| gate.local(it).z);
            let fresh = Approach { came_from_behind: before < 0.0, through: None };
            let Approach { came_from_behind, mut through } =
                self.approaches.remove(&name).unwrap_or(fresh);
            if came_from_behind == (after < 0.0) {
                through = None;
            } else if (before < 0.0) != (after < 0.0) {
                through = gate.meeting(stretch, early, came_from_behind).filter(|it| it >= since);
            }
            if after.abs() < BAND {
                self.approaches.insert(name, Approach { came_from_behind, through });
            } else if let Some(time) = through {
                let time = if early - time > STANDING_PATIENCE { early } else { time };
                report(Crossing { gate: name, time, is_forwards: came_from_behind });
            }
        }
    }
}
