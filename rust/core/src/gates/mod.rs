//! Timing vehicles at gates, on the host, from their authorities' own accounts.
//!
//! A crossing is announced once no vehicle can have made an earlier one. Where an account has a gap
//! near a gate, the host asks the authority, and waits.

mod cursor;
mod gate;
mod progress;

use std::collections::BTreeMap;

pub use gate::Gate;

use progress::Progress;

use crate::model::{Crossing, Handle, Moment, Past, WorldTime};

/// The longest that a crossing waits for a silent vehicle that may have been earlier, in seconds.
const PATIENCE: f64 = 10.0;

/// A gate, with the time since which it has been there.
#[derive(Clone, Copy, Debug)]
struct Placed {
    gate: Gate,
    since: f64,
}

/// A vehicle, as far as the gates have to do with it.
#[derive(Clone, Copy, Debug)]
pub struct Runner<'a> {
    /// Which it is.
    pub handle: Handle,
    /// Its authority's account.
    pub past: &'a Past,
    /// Had it set off before this time, that would be in there.
    pub told_until: f64,
}

/// All gates of one peer.
#[derive(Debug, Default)]
pub struct Gates {
    /// By their names' digests.
    gates: BTreeMap<u32, Placed>,
    progress: BTreeMap<Handle, Progress>,
    /// Those that an earlier one may yet come before, the latest first.
    waiting: Vec<(Handle, Crossing)>,
    /// All that was earlier than this is known.
    known_until: f64,
}

impl Gates {
    /// Whether there is anything to time.
    pub fn is_empty(&self) -> bool {
        self.gates.is_empty()
    }

    /// Adds, moves or removes a gate.
    pub fn set(&mut self, name: u32, gate: Option<Gate>, now: WorldTime) {
        match gate {
            Some(gate) => {
                self.gates.entry(name).or_insert(Placed { gate, since: now.0 }).gate = gate;
            }
            None => {
                self.gates.remove(&name);
                self.waiting.retain(|(_, crossing)| crossing.gate != name);
                self.progress.values_mut().for_each(|it| it.forget_gate(name));
            }
        }
    }

    /// Forgets a vehicle that is gone.
    pub fn forget(&mut self, gone: Handle) {
        self.progress.remove(&gone);
        self.waiting.retain(|(handle, _)| *handle != gone);
    }

    /// Drops what it has found, since another peer is the host now.
    pub fn stand_down(&mut self) {
        self.progress.clear();
        self.waiting.clear();
    }

    /// This peer has joined a game at `time`. The times that it had before mean nothing there.
    pub fn join(&mut self, time: WorldTime) {
        self.stand_down();
        self.gates.values_mut().for_each(|placed| placed.since = time.0);
    }

    /// Looks at what is new in each vehicle's past. What was before `start`, a host before has announced.
    pub fn follow<'a>(
        &mut self,
        runners: impl Iterator<Item = Runner<'a>>,
        start: f64,
        now: &Moment,
    ) {
        self.known_until = now.world.0;
        for runner in runners {
            let progress =
                self.progress.entry(runner.handle).or_insert_with(|| Progress::starting_at(start));
            let report = |crossing| self.waiting.push((runner.handle, crossing));
            self.known_until =
                progress.follow(&runner, &self.gates, now, report).min(self.known_until);
        }
        self.waiting.sort_by(|one, two| two.1.time.total_cmp(&one.1.time));
    }

    /// The earliest crossing that has not been taken, once that is certain.
    pub fn poll(&mut self) -> Option<(Handle, Crossing)> {
        self.waiting.pop_if(|(_, crossing)| crossing.time <= self.known_until)
    }

    /// The vehicles whose authorities must fill a gap, each with the time at which that begins.
    pub fn gaps(&self) -> impl Iterator<Item = (Handle, f64)> {
        self.progress.iter().filter_map(|(handle, progress)| Some((*handle, progress.gap()?)))
    }
}
