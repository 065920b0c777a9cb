//! From snapshots to a replica's velocity.

mod buffer;
mod cadence;
mod follower;
mod ground;
mod local;
mod obstacle;
mod offset;
mod prediction;
mod smoothing;
mod steering;
mod towing;
mod trail;

pub use buffer::{Arrival, SnapshotBuffer};
pub use follower::{Follower, FollowerStats, Pilot, Tick};
pub use offset::{OffsetInputs, TimeOffset};
pub use prediction::predict;
pub(crate) use smoothing::Spring;
pub(crate) use steering::SPRING_TURNS;
pub use steering::Steering;
pub use towing::Towing;
pub(crate) use trail::Trail;
