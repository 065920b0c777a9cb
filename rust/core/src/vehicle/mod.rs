//! One vehicle on one peer: from its body to snapshots, or from snapshots to its body.
//!
//! A [`Vehicle`] has a mode, which holds a `Publisher` or a `Replica`. The [`Fleet`] holds all of a
//! peer's vehicles, and what concerns several at once.

mod berth;
mod commands;
mod driving;
mod fleet;
mod following;
mod governor;
mod mode;
mod mooring;
mod nearby;
mod publishing;
mod riding;
mod sense;
mod single;
#[cfg(test)]
mod tests;
mod towing;
mod upright;
mod visual;

pub use commands::{Boarding, Commands, Presence, Sighting, Writing};
pub use driving::Request;
pub use fleet::Fleet;
pub use following::{Arrival, OffsetInputs, Pilot, Replica, SnapshotBuffer, Tick, TimeOffset};
pub use nearby::Nearby;
pub use single::{Vehicle, VehicleStats};
pub use towing::{MAX_PARTS, PartListing};
