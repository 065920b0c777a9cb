//! How much one sender may send. It is kept for as long as the connection, whatever the sender
//! says.

use super::Lane;
use super::allowance::Allowance;
use crate::model::{DropReason, LocalTime};

/// The most packets a second from one client, and in a burst. A client with a
/// thousand moving vehicles sends a third of that.
const MAX_RATE: f64 = 2000.0;
/// The most reliable messages a second from one client, each of which may be told to everyone.
const MAX_MESSAGE_RATE: f64 = 200.0;
/// A message counts once more for each this many bytes.
const MESSAGE_BYTES: f64 = 1000.0;
/// Messages may be saved up for this many seconds.
const MESSAGE_BURST_TIME: f64 = 10.0;
/// A hello is answered with the whole ledger, so only this many a second are, after the first few.
const MAX_HELLO_RATE: f64 = 1.0;
const HELLO_BURST: f64 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Limits {
    packets: Allowance,
    messages: Allowance,
    hellos: Allowance,
}

impl Limits {
    /// Counts a packet or message against the rate limit.
    pub fn admit(&mut self, lane: Lane, size: usize, now: LocalTime) -> Result<(), DropReason> {
        let burst = MAX_MESSAGE_RATE * MESSAGE_BURST_TIME;
        let admitted = match lane {
            Lane::Unreliable => self.packets.take(1.0, MAX_RATE, MAX_RATE, now),
            Lane::Reliable => self.messages.take(
                1.0 + (size as f64 / MESSAGE_BYTES).floor(),
                MAX_MESSAGE_RATE,
                burst,
                now,
            ),
        };
        admitted.then_some(()).ok_or(DropReason::Flood)
    }

    /// Counts a message that has come inside admitted segments. Later segments wait for it.
    pub fn count_message(&mut self) {
        self.messages.spend(1.0);
    }

    pub fn admit_hello(&mut self, now: LocalTime) -> Result<(), DropReason> {
        self.hellos
            .take(1.0, MAX_HELLO_RATE, HELLO_BURST, now)
            .then_some(())
            .ok_or(DropReason::Flood)
    }
}
