//! The public resources.

mod profile;
mod recording;
mod synced_property;

pub use profile::{ProfileEdition, ReplicaProfile, Tuning};
pub use synced_property::{PropertySettings, SyncedProperty};
