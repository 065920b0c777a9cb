//! Server authority: controls on their way to the server, the lead that gets them there in time,
//! and vehicles that can be replayed exactly.

mod amender;
mod ends;
mod forecast;
mod interference;
mod log;
mod punctuality;
mod queue;
mod state;
mod stepper;

pub use amender::Amender;
pub use ends::{DriverEnd, ServerEnd};
pub use forecast::Forecast;
pub use interference::Touched;
pub use log::ControlLog;
pub use punctuality::{Punctuality, Timing};
pub use queue::ControlQueue;
pub use state::{MAX_EXTRAS, State};
pub use stepper::{MAX_REPLAY_A_FRAME, Stepper, Surroundings};

/// The most numbers among the controls of a vehicle that the server simulates.
pub const MAX_CONTROLS: usize = 32;
/// Controls that reach the server later than this, in seconds, are dropped.
pub const MAX_LATENESS: f64 = 0.7;
/// How far a peer's world may run ahead of its clock, in seconds.
pub const MAX_LEAD: f64 = 1.0;
/// How far back a driver can rebuild the present from, in seconds.
pub const HISTORY: f64 = 5.0;

/// One tick's controls, each in steps of its precision.
pub type Controls = arrayvec::ArrayVec<i32, MAX_CONTROLS>;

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
