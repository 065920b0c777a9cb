//! The shared clock, which is the host's physics time as each peer estimates it, and world time.

mod estimator;
mod shared;
mod world;

pub use estimator::RoundTrip;
pub use shared::SharedClock;
pub use world::{Aim, TickGrid, WorldClock};
