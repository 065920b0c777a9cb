//! The connection to one other peer: sequence numbers, acknowledgements, pacing and its share in
//! the clock's round trips.

use crate::wire::{DropReason, Header, STAMP_UNIT};

/// The most packets and messages a second from one client, and in a burst. A client with a
/// thousand moving vehicles sends a third of that.
const MAX_RATE: f64 = 2000.0;
/// Seconds between packets when there is nothing to say but the time. It is seven frames at 60 a
/// second, so that they meet a slower peer's frames in every phase.
const KEEP_ALIVE: f64 = 0.11;
/// The same while the clock is new and wants many round trips.
const EAGER_KEEP_ALIVE: f64 = 0.016;
/// How long a clock counts as new, in seconds.
const EAGER_TIME: f64 = 3.0;

#[derive(Debug)]
pub(super) struct Peer {
    pub greeted: f64,
    next_sequence: u16,
    /// The highest sequence number received; bit `n` of the second says that `highest - n` was.
    received: Option<(u16, u64)>,
    last_sent: f64,
    loss: f64,
    /// Packets that it may still send, and when that was worked out.
    allowance: (f64, f64),
    /// On the host: the first outward time not yet echoed, the sum of the others' differences
    /// from it, and their number.
    outward: Option<(u16, i64, i64)>,
}

impl Peer {
    pub fn new(now: f64) -> Self {
        Self {
            greeted: now,
            next_sequence: 0,
            received: None,
            last_sent: f64::NEG_INFINITY,
            loss: 0.0,
            allowance: (MAX_RATE, now),
            outward: None,
        }
    }

    /// The peer may have started afresh, and its sequence numbers with it.
    pub fn greet_again(&mut self, now: f64) {
        (self.greeted, self.received) = (now, None);
    }

    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Counts a packet or message against the rate limit.
    pub fn admit(&mut self, now: f64) -> Result<(), DropReason> {
        let (left, since) = self.allowance;
        let left = (left + (now - since).max(0.0) * MAX_RATE).min(MAX_RATE);
        self.allowance = (if left >= 1.0 { left - 1.0 } else { left }, now);
        if left >= 1.0 { Ok(()) } else { Err(DropReason::Flood) }
    }

    /// Notes a packet's arrival, unless it has come before or is too old to tell.
    pub fn accept(&mut self, header: &Header) -> Result<(), DropReason> {
        let (highest, seen) = self.received.unwrap_or((header.sequence, 0));
        let ahead = header.sequence.wrapping_sub(highest) as i16;
        let distance = u32::from(ahead.unsigned_abs());
        self.received = Some(if ahead > 0 {
            (header.sequence, seen.checked_shl(distance).unwrap_or(0) | 1)
        } else {
            let bit = 1_u64.checked_shl(distance).ok_or(DropReason::Stale)?;
            if seen & bit != 0 {
                return Err(DropReason::Duplicate);
            }
            (highest, seen | bit)
        });
        // Until sixteen packets have gone, the missing bits are of packets that never were.
        if header.ack_bits != 0 && header.ack >= 16 {
            self.loss += 0.05 * (f64::from(header.ack_bits.count_zeros()) / 16.0 - self.loss);
        }
        Ok(())
    }

    /// On the host: notes that a packet stamped `sync` arrived at `arrival`.
    pub fn time_outward(&mut self, sync: u16, arrival: f64) {
        let outward = stamp(arrival).wrapping_sub(sync);
        let (first, sum, count) = self.outward.get_or_insert((outward, 0, 0));
        *sum += i64::from(outward.wrapping_sub(*first) as i16);
        *count += 1;
    }

    /// On the host: the mean outward time since the last call. Echoing only the newest packet would
    /// favour the quick ones, and bias the clock.
    pub fn take_echo(&mut self) -> Option<u16> {
        self.outward.take().map(|(first, sum, count)| first.wrapping_add((sum / count) as u16))
    }

    /// Whether a packet should go out even with no snapshot in it.
    pub fn is_due(&self, now: f64, clock_age: f64) -> bool {
        let interval = if clock_age < EAGER_TIME { EAGER_KEEP_ALIVE } else { KEEP_ALIVE };
        now - self.last_sent >= interval - 1e-4
    }

    pub fn next_header(&mut self, now: f64, time: f64, sync: Option<u16>) -> Header {
        let (ack, seen) = self.received.unwrap_or_default();
        let sequence = self.next_sequence;
        self.next_sequence = sequence.wrapping_add(1);
        self.last_sent = now;
        Header { sequence, ack, ack_bits: seen as u16, time, sync }
    }
}

/// The low bits of `time`.
pub(super) fn stamp(time: f64) -> u16 {
    (time / STAMP_UNIT).round() as i64 as u16
}
