//! One peer's access to a link: the line or the recording that its packets pass.

use std::collections::BTreeMap;

use rand::RngExt;

use super::line::{Line, Passage, Way, random_stream};
use super::trace::Trace;
use crate::model::PeerId;

#[derive(Debug)]
pub(super) enum Source {
    Pattern(Line),
    Recording { up: Trace, down: Trace },
}

#[derive(Debug)]
pub(super) struct Access {
    source: Source,
    /// The link's time at which the source began to play.
    start: f64,
    seed: u64,
    /// How much of a recording's capacity is gone, for each way and each peer at the far end. They
    /// do not share it, since a packet is passed when it is sent: one that another line holds for a
    /// second would take its place in the queue a second early.
    used_bytes: BTreeMap<(Way, PeerId), f64>,
}

impl Access {
    pub fn new(source: Source, start: f64) -> Self {
        Self { source, start, seed: 0, used_bytes: BTreeMap::new() }
    }

    /// Gives each `peer` of a link a pattern, or a place in a recording, of its own.
    pub fn reseed(&mut self, link_seed: u64, peer: PeerId) {
        self.seed = random_stream(link_seed, peer as u64).random();
        self.used_bytes.clear();
    }

    /// What happens to a packet of `size` bytes, to or from `other`, that enters at time `now`.
    pub fn pass(&mut self, way: Way, other: PeerId, size: usize, now: f64) -> Passage {
        let time = (now - self.start).max(0.0);
        match &self.source {
            Source::Pattern(line) => line.pass(way, time, self.seed),
            Source::Recording { up, down } => {
                let head_start = random_stream(self.seed, 0).random::<f64>() * up.length();
                let trace = if way == Way::Up { up } else { down };
                let used_bytes = self.used_bytes.entry((way, other)).or_default();
                trace.pass(time + head_start, size, used_bytes)
            }
        }
    }
}
