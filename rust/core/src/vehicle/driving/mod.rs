//! Server authority: a driver's controls on both ends, and vehicles that can be replayed exactly.

mod amender;
mod ends;
mod forecast;
mod function;
mod interference;
mod log;
mod queue;
mod stepper;

pub use amender::Amender;
pub use ends::{DriverEnd, ServerEnd};
pub use function::{Outcome, ReplayBudget, Request, StepFunction};
