//! All that concerns other bodies: what is a crash, what may soon be one, how far local physics is
//! trusted after one, and how replicas keep out of those that never were.

mod clearance;
mod governor;
mod hand_over;
mod nearby;
mod outlook;
mod passing;
mod sense;

pub(super) use clearance::Clearance;
pub(super) use governor::{Governor, Push, REACH_TIME};
pub(super) use hand_over::HandOver;
pub use nearby::Nearby;
pub(super) use sense::ContactSense;
