//! Why something that arrived was not used.

/// The reasons that statistics count.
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
    /// It builds on an earlier snapshot that is not here.
    Incomplete,
    /// It has failed one of the host's checks, which are enforced.
    Violation,
    /// It lacks the secret that would show who has sent it.
    Unverified,
}

impl DropReason {
    /// Each reason with its name in statistics.
    pub const ALL: [(DropReason, &'static str); 14] = [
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
        (Self::Unverified, "unverified"),
    ];
}

/// The only way that reading from memory fails is by running out of it.
impl From<std::io::Error> for DropReason {
    fn from(_: std::io::Error) -> Self {
        Self::Malformed
    }
}
