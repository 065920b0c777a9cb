//! From a body that this peer simulates to its snapshots.

mod acceleration;
mod publisher;

pub(super) use acceleration::AccelerationFilter;
pub(super) use publisher::HEARTBEAT;
pub use publisher::{Audience, Publisher};
