//! Noticing that this peer's game runs at another speed than the host's.

use crate::model::Problem;

/// The clock jumps this many times before that is a mistake. Slow motion that begins on all peers by
/// an RPC makes it jump once or twice.
const JUMPS: u32 = 4;

/// The engine's time scale, here and on the host.
#[derive(Debug, Default)]
pub struct Pace {
    own: f64,
    hosts: Option<f64>,
    /// The clock's jumps since the two were last the same.
    jumps: u32,
    has_reported: bool,
}

impl Pace {
    /// This peer's.
    pub fn own(&self) -> f64 {
        self.own
    }

    /// Takes that.
    pub fn set_own(&mut self, time_scale: f64) {
        self.own = time_scale;
        if self.hosts == Some(time_scale) {
            self.jumps = 0;
        }
    }

    pub(in crate::net) fn hear_host(&mut self, time_scale: f64) {
        self.hosts = Some(time_scale);
    }

    pub(super) fn note_jump(&mut self) {
        self.jumps += u32::from(self.hosts.is_some_and(|hosts| hosts != self.own));
    }

    /// The mistake, once.
    pub fn take_problem(&mut self) -> Option<Problem> {
        let is_new = self.jumps >= JUMPS && !std::mem::replace(&mut self.has_reported, true);
        is_new.then_some(Problem::TimeScale)
    }
}
