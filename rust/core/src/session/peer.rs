//! The connection to one other peer: sequence numbers, acknowledgements, pacing and its share in
//! the clock's round trips.

use std::collections::VecDeque;

use super::allowance::Allowance;
use super::feed::{Mark, Route};
use crate::PeerId;
use crate::driving::Punctuality;
use crate::wire::{DropReason, Header, STAMP_UNIT};

/// A record is given up on after this many later packets.
const IN_FLIGHT_PACKETS: u16 = 256;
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
    /// On a client: whether the peer has answered our hello.
    pub answered: bool,
    /// On the host: the clients that this one sends its snapshots to directly.
    pub direct: Vec<PeerId>,
    /// On the host: how far its clock was last ahead, and when.
    pub ahead: Option<(f64, f64)>,
    /// The bytes that may be sent to it.
    pub budget: Allowance,
    /// On the host: how its controls arrive, and the last packet that had some.
    pub punctuality: Punctuality,
    timed: Option<u16>,
    /// By vehicle id.
    routes: Vec<Route>,
    /// The records that it has not answered for: the packet, the vehicle and the snapshot.
    in_flight: VecDeque<(u16, u16, Mark)>,
    next_sequence: u16,
    /// The highest sequence number received; bit `n` of the second says that `highest - n` was.
    received: Option<(u16, u64)>,
    last_sent: f64,
    loss: f64,
    /// Like `received`, but only those whose records were all used.
    used: u64,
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
            used: 0,
            answered: false,
            ahead: None,
            direct: Vec::new(),
            budget: Allowance::default(),
            punctuality: Punctuality::default(),
            timed: None,
            routes: Vec::new(),
            in_flight: VecDeque::with_capacity(256),
            outward: None,
        }
    }

    /// The peer may have started afresh, and its sequence numbers with it.
    pub fn greet_again(&mut self, now: f64) {
        (self.greeted, self.received, self.used) = (now, None, 0);
        self.routes.clear();
        self.in_flight.clear();
    }

    pub fn route(&self, id: u16) -> Route {
        self.routes.get(usize::from(id)).copied().unwrap_or_default()
    }

    /// Notes that packet `sequence` carries a record of vehicle `id`.
    pub fn sent(&mut self, sequence: u16, id: u16, mark: Mark, whole: bool, now: f64) {
        self.routes.resize(self.routes.len().max(usize::from(id) + 1), Route::default());
        let route = &mut self.routes[usize::from(id)];
        (route.sent, route.last_sent) = (mark.serial, now);
        if whole {
            route.last_whole = now;
        }
        while self
            .in_flight
            .pop_front_if(|(old, ..)| sequence.wrapping_sub(*old) > IN_FLIGHT_PACKETS)
            .is_some()
        {}
        self.in_flight.push_back((sequence, id, mark));
    }

    /// Acknowledges a packet that [`Peer::accept`] has passed. One with a record that could not be
    /// used gets no acknowledgement, so that the sender does not build on it.
    pub fn acknowledge(&mut self, sequence: u16) {
        let behind = self.received.map_or(0, |(highest, _)| highest.wrapping_sub(sequence));
        self.used |= 1_u64.checked_shl(behind.into()).unwrap_or(0);
    }

    /// On the host: notes the delay of packet `sequence`, however many records of controls it has.
    pub fn time_controls(&mut self, sequence: u16, delay: f64) {
        if self.timed.replace(sequence) != Some(sequence) {
            self.punctuality.arrived(delay);
        }
    }

    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// Notes a packet's arrival, unless it has come before or is too old to tell.
    pub fn accept(&mut self, header: &Header) -> Result<(), DropReason> {
        let (highest, seen) = self.received.unwrap_or((header.sequence, 0));
        let ahead = header.sequence.wrapping_sub(highest) as i16;
        let distance = u32::from(ahead.unsigned_abs());
        self.received = Some(if ahead > 0 {
            self.punctuality.count(distance - 1);
            self.used = self.used.checked_shl(distance).unwrap_or(0);
            (header.sequence, seen.checked_shl(distance).unwrap_or(0) | 1)
        } else {
            let bit = 1_u64.checked_shl(distance).ok_or(DropReason::Stale)?;
            if seen & bit != 0 {
                return Err(DropReason::Duplicate);
            }
            self.punctuality.count_late();
            (highest, seen | bit)
        });
        let age = |sequence: u16| header.ack.wrapping_sub(sequence) as i16;
        while let Some((sequence, id, mark)) = self
            .in_flight
            .pop_front_if(|(sequence, ..)| header.ack_bits != 0 && age(*sequence) >= 0)
        {
            if header.ack_bits.checked_shr(age(sequence) as u32).is_some_and(|bits| bits & 1 == 1) {
                self.routes[usize::from(id)].acked = mark;
            }
        }
        // Before the first packet that came, the missing bits are of packets that never were. The
        // newest few may still come out of order.
        if let Some((_, seen)) = self.received.filter(|(_, seen)| seen.leading_zeros() < 44) {
            self.loss += 0.05 * (f64::from(((seen >> 4) as u16).count_zeros()) / 16.0 - self.loss);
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
        let (ack, _) = self.received.unwrap_or_default();
        let sequence = self.next_sequence;
        self.next_sequence = sequence.wrapping_add(1);
        self.last_sent = now;
        Header { sequence, ack, ack_bits: self.used as u16, time, sync }
    }
}

/// The low bits of `time`.
pub(super) fn stamp(time: f64) -> u16 {
    (time / STAMP_UNIT).round() as i64 as u16
}
