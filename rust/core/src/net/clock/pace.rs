//! Noticing that this peer's game runs at another speed than the host's.

use crate::model::Problem;

/// The clock is corrected by this many seconds before that is a mistake. Slow motion that begins on
/// all peers by an RPC needs less.
const PATIENCE: f64 = 0.5;

/// The engine's time scale, here and on the host.
#[derive(Debug)]
pub(super) struct Pace {
    own: f64,
    hosts: Option<f64>,
    /// The clock's corrections since the two were last the same, in seconds.
    corrected: f64,
    has_reported: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { own: 1.0, hosts: None, corrected: 0.0, has_reported: false }
    }
}

impl Pace {
    /// This peer's time scale.
    pub fn own(&self) -> f64 {
        self.own
    }

    /// Takes this peer's time scale, and returns whether it has changed.
    pub fn set_own(&mut self, time_scale: f64) -> bool {
        if self.hosts == Some(time_scale) {
            self.corrected = 0.0;
        }
        std::mem::replace(&mut self.own, time_scale) != time_scale
    }

    pub fn hear_host(&mut self, time_scale: f64) {
        self.hosts = Some(time_scale);
    }

    pub fn note_correction(&mut self, seconds: f64) {
        if self.hosts.is_some_and(|hosts| hosts != self.own) {
            self.corrected += seconds;
        }
    }

    /// The mistake, once.
    pub fn take_problem(&mut self) -> Option<Problem> {
        let is_new =
            self.corrected.abs() > PATIENCE && !std::mem::replace(&mut self.has_reported, true);
        is_new.then_some(Problem::TimeScale)
    }
}
