//! Seeing a collision coming, noticing it, and letting local physics play it out.

mod contacts;
mod hand_over;
mod hull;
mod predictor;
mod replay;

pub use contacts::{Contact, ContactSense, Obstruction, Touch};
pub use hand_over::HandOver;
pub use hull::Hull;
pub use predictor::{CollisionPredictor, Mover};
pub(crate) use replay::{Own, Replay};
