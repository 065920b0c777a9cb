//! Server authority: a driver's controls on both ends, and the calls of a game's step function.

mod ends;
mod function;
mod log;
mod queue;

pub use ends::{DriverEnd, ServerEnd};
pub use function::{Outcome, ReplayBudget, Request, StepFunction};
