//! Counters and measurements of a peer's connections.

use crate::model::DropReason;

/// The counters run for the session's whole life.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Peers that it exchanges packets with.
    pub peers: usize,
    /// To the host and back, in seconds; 0 on the host.
    pub round_trip: f64,
    /// How far its world runs ahead of the shared clock, in seconds.
    pub lead: f64,
    /// The share of recent packets that have not arrived here, from the worst peer.
    pub loss: f64,
    /// How often the clock has jumped.
    pub clock_jumps: u64,
    /// Bytes in packets and messages sent.
    pub bytes_sent: u64,
    /// Bytes in packets and messages received.
    pub bytes_received: u64,
    pub(super) dropped: [u64; DropReason::ALL.len()],
}

impl Stats {
    /// How many packets, messages and snapshots were dropped for `reason`.
    pub fn dropped(&self, reason: DropReason) -> u64 {
        self.dropped[reason as usize]
    }
}
