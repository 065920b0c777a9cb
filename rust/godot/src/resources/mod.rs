//! The public resources.

mod profile;
mod recording;
mod state;
mod synced_property;

pub use profile::{ProfileEdition, ReplicaProfile, Tuning};
pub use recording::VehicleRecording;
pub use state::ReplicaState;
pub use synced_property::{PropertySettings, SyncedProperty};
