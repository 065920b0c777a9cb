//! Every decision of Vehicle Replica, with no engine, clock or socket.
//!
//! Time is an argument. A [`Session`](session::Session) is one peer's whole state: body readings
//! and packets go in; steering, packets and events come out. `docs/architecture.md` follows a
//! snapshot through the parts, and says which may use which.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod gates;
mod journal;
pub mod link;
pub mod model;
pub mod net;
pub mod record;
pub mod referee;
mod rerun;
pub mod roster;
pub mod session;
pub mod traffic;
pub mod vehicle;
pub mod wire;

pub use glam;
