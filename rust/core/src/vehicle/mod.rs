//! One vehicle on one peer: from its body to snapshots, or from snapshots to its body.

mod acceleration;
mod actuator;
mod axes;
mod buffer;
mod cadence;
mod clearance;
mod confines;
mod estimator;
mod habit;
mod hand_over;
mod mode;
mod obstacle;
mod offset;
mod prediction;
mod publisher;
mod replica;
mod rest;
mod rocking;
mod smoothing;
mod support;
mod towing;
mod tracker;
mod trail;

pub(crate) use actuator::SPRING_TURNS;
pub use actuator::Steering;
pub use buffer::{Arrival, SnapshotBuffer};
pub(crate) use estimator::Effect;
pub use mode::{Mode, Transition};
pub use offset::{OffsetInputs, TimeOffset};
pub use prediction::predict;
pub use publisher::Publisher;
pub use replica::{Pilot, Replica, ReplicaStats, Tick};
pub(crate) use smoothing::Spring;
pub use towing::Towing;
