//! One vehicle on one peer: from its body to snapshots, or from snapshots to its body.
//!
//! A [`Vehicle`] has a mode, which holds a `Publisher` or a [`Replica`]. The [`Fleet`] holds all of a
//! peer's vehicles. In each tick a replica goes through five stages:
//!
//! 1. `predict`: the newest snapshot and the driver's controls give a path.
//! 2. `place`: a new, teleported or lost body jumps onto that path.
//! 3. `contact`: other bodies decide how far local physics is trusted, and are kept clear of.
//! 4. `reconcile`: the path and what has happened here since give the estimate.
//! 5. `correct`: the body is led to the estimate, as that vehicle can move.

mod axes;
mod commands;
mod contact;
mod correct;
mod driving;
mod fleet;
mod learner;
mod mode;
mod place;
mod predict;
mod publishing;
mod reconcile;
mod replica;
mod riding;
mod single;
#[cfg(test)]
mod tests;
mod tick;
mod towing;
mod visual;

pub use commands::{Boarding, Commands, Presence, Sighting, Writing};
pub use contact::Nearby;
pub use driving::Request;
pub use fleet::Fleet;
pub use predict::{OffsetInputs, TimeOffset};
pub use replica::{Pilot, Replica};
pub use single::{Vehicle, VehicleStats};
pub use tick::Tick;
pub use towing::{MAX_PARTS, PartListing};
