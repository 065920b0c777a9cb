//! From snapshots to the steering of a body that another peer simulates.

mod aboard;
mod actuator;
mod axes;
mod bend;
mod buffer;
mod cadence;
mod clearance;
mod confines;
mod easer;
mod estimator;
mod habit;
mod hand_over;
mod impulses;
mod lean;
mod obstacle;
mod offset;
mod replica;
mod rest;
mod rocking;
mod smoothing;
mod support;
mod sway;
mod tracker;

pub(crate) use actuator::SPRING_TURNS;
pub use buffer::{Arrival, SnapshotBuffer};
pub(crate) use estimator::Effect;
pub use offset::{OffsetInputs, TimeOffset};
pub use replica::{Pilot, Replica, Tick};
pub(crate) use smoothing::Spring;
