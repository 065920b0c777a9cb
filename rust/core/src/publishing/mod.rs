//! From an authority's body to snapshots.

mod acceleration;
mod publisher;

pub use publisher::Publisher;
