//! The bytes that travel between peers. `docs/wire-format.md` specifies them.

mod bits;
mod driving;
mod message;
mod packet;
mod quantised;
mod record;

pub use driving::Driving;
pub use message::{
    Allegiance, Greeting, LineQuality, MAX_KEY_BYTES, MAX_MESSAGE_BYTES, MAX_RELIABLE_BYTES,
    MAX_RELIABLE_VALUES, Message, Player, Secret,
};
pub use packet::{Ack, Content, Echo, Header, MAX_PACKET_BYTES, PacketReader, PacketWriter};
pub use quantised::{Milestones, Quantised};
pub use record::{Baseline, EPOCH_PERIOD, MAX_VEHICLES, Record};

/// The first byte of every message. Peers with different versions cannot play together.
pub const VERSION: u8 = 5;

/// The number nearest to `near` that equals `wrapped` modulo `period`.
fn unwrap_near(wrapped: f64, period: f64, near: f64) -> f64 {
    wrapped + ((near - wrapped) / period).round() * period
}

#[cfg(test)]
mod tests;
