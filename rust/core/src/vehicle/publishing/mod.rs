//! From a body that this peer simulates to its snapshots.

mod acceleration;
mod centre;
mod controls;
mod deck;
mod publisher;
mod shake;
mod upright;

pub(super) use centre::{centre_shift, write_centre};
pub(super) use controls::ControlReader;
pub(super) use deck::DeckMotion;
pub(super) use publisher::HEARTBEAT;
pub use publisher::{Audience, Publisher};
pub(super) use upright::{STEEP, Upright};
