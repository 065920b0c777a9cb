//! Seeing a collision coming, and noticing it.

mod contacts;
mod hull;
mod passing;
mod predictor;

pub(crate) use contacts::UPRIGHT;
pub use contacts::{Contact, ContactSense, Obstruction, Touch};
pub use hull::Hull;
pub use passing::Passing;
pub use predictor::{CollisionPredictor, Mover, Outlook};
