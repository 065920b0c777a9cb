//! The shared clock: the host's physics time, as each peer estimates it.

mod estimator;
mod shared;

pub use estimator::RoundTrip;
pub use shared::SharedClock;
