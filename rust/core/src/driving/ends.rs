//! The two ends of a vehicle that the server simulates for a driver on another peer.

use super::{ControlLog, ControlQueue, State};

/// On the driver's peer.
#[derive(Debug, Default)]
pub struct DriverEnd {
    /// The controls that have been set here.
    pub log: ControlLog,
    /// With a step function: the server's latest state and its time, until that is taken.
    pub told: Option<(f64, State)>,
    /// Since when only one of the two ends has had a step function.
    pub lopsided_since: Option<f64>,
}

/// On the server.
#[derive(Debug, Default)]
pub struct ServerEnd {
    /// The controls that have arrived.
    pub queue: ControlQueue,
    /// With a step function: the state that the driver is to be told, and its time.
    pub settled: Option<(f64, State)>,
}
