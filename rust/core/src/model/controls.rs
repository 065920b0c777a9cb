//! A driver's controls on their way to the server, and what the server answers.

use arrayvec::ArrayVec;

use super::State;

/// The most numbers among the controls of a vehicle that the server simulates.
pub const MAX_CONTROLS: usize = 32;
/// The most ticks in one [`ControlRun`].
pub const MAX_RUN: usize = 32;
/// Controls that reach the server later than this, in seconds, are dropped.
pub const MAX_LATENESS: f64 = 0.7;
/// How far a peer's world may run ahead of its clock, in seconds.
pub const MAX_LEAD: f64 = 1.0;
/// How far back a driver can rebuild the present from, in seconds.
pub const REPLAY_REACH: f64 = 5.0;

/// One tick's controls, each in steps of its precision.
pub type Controls = ArrayVec<i32, MAX_CONTROLS>;

/// What a vehicle is told to do in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// None for nobody at the controls.
    pub controls: Option<Controls>,
    /// Whether it stands in for controls that may yet arrive.
    pub provisional: bool,
}

/// The number of the tick at `time`. The host's ticks fall on whole steps of the shared clock.
pub fn tick_at(time: f64, step: f64) -> i64 {
    (time / step).round() as i64
}

/// The controls of some ticks in a row.
#[derive(Clone, Debug, PartialEq)]
pub struct ControlRun {
    /// The world time of the last.
    pub time: f64,
    /// Seconds between them.
    pub step: f64,
    /// Oldest first. There is at least one, and all have the same length.
    pub samples: ArrayVec<Controls, MAX_RUN>,
}

/// What the server tells a driver, with each snapshot of its vehicle.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DriverReport {
    /// How its controls are arriving.
    pub timing: Option<Timing>,
    /// With a step function: the time from which controls are missing.
    pub gap: Option<f64>,
    /// With a step function: the latest settled state, and its time.
    pub state: Option<(f64, State)>,
}

/// What a driver must allow for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// Seconds from sending to the server's next tick, for all but the slowest packets.
    pub delay: f64,
    /// How many packets in a row must have had the time to bring a control.
    pub copies: u8,
}

impl Timing {
    /// Until the server has measured.
    pub fn guess(round_trip: f64, step: f64) -> Self {
        Self { delay: round_trip * 0.6 + step, copies: 3 }
    }

    /// The lead for packets that go every `interval`. A vehicle that `replays` waits for no copy.
    pub fn lead(&self, interval: f64, step: f64, replays: bool) -> f64 {
        self.delay + interval * if replays { 1.0 } else { self.copies.into() } - step / 2.0
    }
}
