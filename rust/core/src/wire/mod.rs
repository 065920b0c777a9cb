//! The bytes that travel between peers. `docs/wire-format.md` specifies them.

mod bits;
mod driving;
mod message;
mod packet;
mod record;

pub use driving::{ControlRun, Driving, MAX_RUN, Report};
pub use message::{MAX_KEY_BYTES, MAX_RELIABLE_BYTES, MAX_RELIABLE_VALUES, Message};
pub use packet::{Header, MAX_PACKET_BYTES, PacketReader, PacketWriter, STAMP_UNIT};
pub use record::{EPOCH_PERIOD, MAX_VEHICLES, NEAR_TRAVEL, Record, Sections};

/// The first byte of every packet and message. Peers with different versions cannot play together.
pub const VERSION: u8 = 2;

/// Why something that arrived was not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropReason {
    /// Truncated, damaged, or not ours at all.
    Malformed,
    /// Longer than any that we send.
    Oversized,
    /// From another version of the protocol.
    WrongVersion,
    /// A value that is not finite, or beyond the limits.
    OutOfRange,
    /// It has arrived before.
    Duplicate,
    /// Too old, or from before a teleport or transfer.
    Stale,
    /// Stamped with a time that has not come yet.
    FutureDated,
    /// From a peer that has not been greeted.
    UnknownPeer,
    /// About a vehicle that is not in the ledger.
    UnknownVehicle,
    /// From a peer that has no say in the matter.
    NotAuthority,
    /// From a peer that sends too much.
    Flood,
    /// It leaves out values that have never arrived.
    Incomplete,
    /// It has failed one of the host's checks, which are enforced.
    Violation,
}

impl DropReason {
    /// Each reason with its name in statistics.
    pub const ALL: [(DropReason, &'static str); 13] = [
        (Self::Malformed, "malformed"),
        (Self::Oversized, "oversized"),
        (Self::WrongVersion, "wrong_version"),
        (Self::OutOfRange, "out_of_range"),
        (Self::Duplicate, "duplicate"),
        (Self::Stale, "stale"),
        (Self::FutureDated, "future_dated"),
        (Self::UnknownPeer, "unknown_peer"),
        (Self::UnknownVehicle, "unknown_vehicle"),
        (Self::NotAuthority, "not_authority"),
        (Self::Flood, "flood"),
        (Self::Incomplete, "incomplete"),
        (Self::Violation, "violation"),
    ];
}

/// The only way that reading from memory fails is by running out of it.
impl From<std::io::Error> for DropReason {
    fn from(_: std::io::Error) -> Self {
        Self::Malformed
    }
}

/// The number nearest to `near` that equals `wrapped` modulo `period`.
pub(crate) fn unwrap_near(wrapped: f64, period: f64, near: f64) -> f64 {
    wrapped + ((near - wrapped) / period).round() * period
}

#[cfg(test)]
mod tests;
