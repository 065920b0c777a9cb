//! Every decision of Vehicle Replica, with no engine, clock or socket.
//!
//! Time is an argument, in seconds. A [`Session`](session::Session) is one peer's whole state:
//! body readings and packets go in; steering, packets and events come out.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod checks;
pub mod clock;
pub mod collisions;
pub mod driving;
pub mod link;
pub mod motion;
pub mod profile;
pub mod recording;
pub mod seats;
pub mod session;
pub mod snapshot;
pub mod traffic;
pub mod trajectory;
pub mod values;
pub mod vehicle;
pub mod wheels;
pub mod wire;

pub use glam;

/// A peer's id in Godot's multiplayer API.
pub type PeerId = i32;

/// The peer that keeps the ledger and the clock.
pub const HOST: PeerId = 1;

/// The share of a gap that closes in `step` when it decays with `time_constant`.
fn ease(step: f64, time_constant: f64) -> f64 {
    if time_constant > 0.0 { 1.0 - (-step / time_constant).exp() } else { 1.0 }
}
