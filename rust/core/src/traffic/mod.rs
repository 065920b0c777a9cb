//! Traffic that every peer works out alike from a seed and the shared clock, and the change-over of
//! a car to a physics vehicle and back. Nothing outside this folder depends on it.
//!
//! What decides which cars exist uses integers, and on floats only the operations that IEEE 754
//! makes the same on every platform: no sine, power or fused multiply.

mod board;
mod bot;
mod chassis;
mod dispatch;
mod flow;
mod route;
mod timetable;
mod view;

pub use board::{Board, Mismatch, Posting};
pub use bot::{Guidance, LaneKeeper, Obstacle};
pub use chassis::Chassis;
pub use dispatch::{Dispatcher, Embodied, Order, Player, Radii, Status};
pub use flow::{Car, CarId, Flow, FlowError, Lane, MAX_CARS};
pub use route::{Knot, LaneError, Route};
pub use view::View;

/// A number that looks random, and depends only on `parts`.
fn scramble(parts: &[u64]) -> u64 {
    // The finaliser of Vigna's SplitMix64. A library's hash might change between releases.
    parts.iter().fold(0, |state: u64, part| {
        let mut mixed = (state ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    })
}
