//! All that concerns other bodies: what is a crash, what may soon be one, how far local physics is
//! trusted after one, and how vehicles are kept out of each other.

mod clearance;
mod governor;
mod hand_over;
mod leeway;
mod nearby;
mod outlook;
mod parting;
mod passing;
mod sense;
mod sliding;

pub(super) use clearance::{Clearance, coast_clear};
pub(super) use governor::{Governor, Push, REACH_TIME};
pub(super) use hand_over::HandOver;
pub(super) use leeway::Leeway;
pub use nearby::Nearby;
pub(super) use nearby::Neighbours;
pub(super) use parting::{Parting, pull};
pub(super) use sense::ContactSense;
pub(super) use sliding::{Jerk, Slide, Slider};
