//! Messages between a client and its host, of any size, each delivered once and in order.
//!
//! The transport's reliable lane is not enough for that. It has a largest packet, it refuses a send
//! while its buffer is full, and Godot tells the caller of an RPC nothing of either. So messages are
//! cut into numbered segments, which are kept until the other side has confirmed them.

use std::collections::{BTreeMap, VecDeque};

use crate::model::{DropReason, LocalTime};
use crate::wire::{MAX_MESSAGE_BYTES, MAX_PACKET_BYTES, Message};

/// The most segments that may be unconfirmed: one for each bit of a receipt.
const WINDOW: usize = u64::BITS as usize;
/// The same in bytes. It is half of a WebSocket's buffer, which the game's own traffic shares.
const WINDOW_BYTES: usize = 32_768;
/// The most bytes that may wait for a peer. A peer that lets more pile up has stopped confirming.
const MAX_BACKLOG: usize = 64 << 20;
/// What a segment adds to its part of the stream, in bytes.
const SEGMENT_HEADER: usize = 9;
/// Seconds until an unconfirmed segment is sent again. It doubles with each try, up to the second.
const FIRST_PATIENCE: f64 = 0.6;
const LAST_PATIENCE: f64 = 2.4;
/// The least time between receipts, in seconds.
const RECEIPT_INTERVAL: f64 = 0.03;
/// Seconds in which packets that were sent before a receipt may still come after it.
const STRAGGLING_TIME: f64 = 1.0;

/// Both directions.
#[derive(Debug, Default)]
pub(super) struct Stream {
    pub sender: Sender,
    pub receiver: Receiver,
}

impl Stream {
    /// Whether a segment or a receipt has come.
    pub fn has_heard(&self) -> bool {
        self.sender.first > 0 || self.receiver.next > 0
    }
}

#[derive(Debug)]
struct Unconfirmed {
    bytes: Vec<u8>,
    resend_at: LocalTime,
    patience: f64,
    /// How many segments had been sent before it last was.
    turn: u64,
}

/// How far the stream had come at some time.
#[derive(Clone, Copy, Debug)]
struct Checkpoint {
    time: LocalTime,
    length: u64,
    confirmed_at: Option<LocalTime>,
}

#[derive(Debug, Default)]
pub(super) struct Sender {
    /// What has not been cut into segments yet.
    waiting: VecDeque<u8>,
    /// The segments from number `first` on.
    unconfirmed: VecDeque<Unconfirmed>,
    first: u32,
    /// How many segments have been sent, repeats included.
    turns: u64,
    /// How many bytes have ever been pushed, and how many of those confirmed.
    length: u64,
    confirmed: u64,
    checkpoint: Option<Checkpoint>,
    informed_until: Option<LocalTime>,
}

impl Sender {
    pub fn push(&mut self, message: &Message) {
        let bytes = message.encode();
        let before = self.waiting.len();
        self.waiting.extend((bytes.len() as u32).to_le_bytes().into_iter().take(3).chain(bytes));
        self.length += (self.waiting.len() - before) as u64;
    }

    /// Whether anything has yet to be handed to the transport.
    pub fn has_backlog(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn has_overflowed(&self) -> bool {
        self.waiting.len() > MAX_BACKLOG
    }

    /// All packets that now come from the peer were sent in the knowledge of every message that was
    /// pushed before this time.
    pub fn informed_until(&self) -> LocalTime {
        self.informed_until.unwrap_or(LocalTime::LONG_AGO)
    }

    pub fn hear_receipt(&mut self, next: u32, held: u64) -> Result<(), DropReason> {
        let count = next.wrapping_sub(self.first) as usize;
        if count > self.unconfirmed.len() {
            return Err(DropReason::Stale);
        }
        self.confirmed +=
            self.unconfirmed.drain(..count).map(|it| it.bytes.len() as u64).sum::<u64>();
        self.first = next;
        let is_held = |bit: usize| held >> bit & 1 == 1;
        let arrived = self.unconfirmed.iter().enumerate().filter(|(bit, _)| is_held(*bit));
        let last_turn = arrived.map(|(_, segment)| segment.turn).max();
        for (bit, segment) in self.unconfirmed.iter_mut().enumerate() {
            if is_held(bit) {
                segment.resend_at = LocalTime::NEVER;
            } else if Some(segment.turn) < last_turn {
                // The lane keeps its order, so a segment that a later one has passed was refused.
                segment.resend_at = LocalTime::LONG_AGO;
            }
        }
        Ok(())
    }

    /// Sends the segments that are due, each in at most `size` bytes. A peer that has not been
    /// `heard` from lately has stalled rather than lost anything, so it gets nothing twice. A segment
    /// waits while there is no room for its length.
    pub fn poll(
        &mut self,
        size: usize,
        heard: LocalTime,
        now: LocalTime,
        mut has_room: impl FnMut(usize) -> bool,
        mut send: impl FnMut(&Message),
    ) {
        let mut in_flight = (self.length - self.confirmed) as usize - self.waiting.len();
        while !self.waiting.is_empty()
            && self.unconfirmed.len() < WINDOW
            && in_flight < WINDOW_BYTES
        {
            let length = self.waiting.len().min(size - SEGMENT_HEADER);
            in_flight += length;
            self.unconfirmed.push_back(Unconfirmed {
                bytes: self.waiting.drain(..length).collect(),
                resend_at: LocalTime::LONG_AGO,
                patience: FIRST_PATIENCE,
                turn: u64::MAX,
            });
        }
        for (offset, segment) in (0..).zip(&mut self.unconfirmed) {
            if segment.resend_at <= heard && has_room(segment.bytes.len()) {
                segment.resend_at = now + segment.patience;
                segment.patience = LAST_PATIENCE.min(2.0 * segment.patience);
                segment.turn = self.turns;
                self.turns += 1;
                let number = self.first.wrapping_add(offset);
                send(&Message::Segment { number, bytes: segment.bytes.clone() });
            }
        }
        self.keep_checkpoint(now);
    }

    fn keep_checkpoint(&mut self, now: LocalTime) {
        let fresh = Checkpoint { time: now, length: self.length, confirmed_at: None };
        let checkpoint = self.checkpoint.get_or_insert(fresh);
        if self.confirmed >= checkpoint.length
            && now - *checkpoint.confirmed_at.get_or_insert(now) > STRAGGLING_TIME
        {
            self.informed_until = Some(std::mem::replace(checkpoint, fresh).time);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Receiver {
    /// The number of the first segment that has not come.
    next: u32,
    /// Later ones that have.
    held: BTreeMap<u32, Vec<u8>>,
    /// What has come in order, and is no whole message yet.
    bytes: VecDeque<u8>,
    is_receipt_owed: bool,
    receipt_due: LocalTime,
}

impl Receiver {
    pub fn hear_segment(&mut self, number: u32, bytes: Vec<u8>) -> Result<(), DropReason> {
        self.is_receipt_owed = true;
        if bytes.len() > MAX_PACKET_BYTES {
            return Err(DropReason::Oversized);
        } else if number.wrapping_sub(self.next) as usize >= WINDOW {
            return Err(DropReason::Duplicate);
        }
        self.held.insert(number, bytes);
        while let Some(bytes) = self.held.remove(&self.next) {
            self.bytes.extend(bytes);
            self.next = self.next.wrapping_add(1);
        }
        Ok(())
    }

    /// The next whole message.
    pub fn pop(&mut self) -> Option<Result<Message, DropReason>> {
        let length = usize::from(*self.bytes.get(2)?) << 16
            | usize::from(self.bytes[1]) << 8
            | usize::from(self.bytes[0]);
        if length > MAX_MESSAGE_BYTES {
            self.bytes.clear();
            return Some(Err(DropReason::Oversized));
        }
        (self.bytes.len() >= 3 + length)
            .then(|| Message::decode(&self.bytes.drain(..3 + length).skip(3).collect::<Vec<_>>()))
    }

    pub fn poll_receipt(&mut self, now: LocalTime) -> Option<Message> {
        if now < self.receipt_due || !std::mem::take(&mut self.is_receipt_owed) {
            return None;
        }
        self.receipt_due = now + RECEIPT_INTERVAL;
        let held = self.held.keys().map(|number| 1 << number.wrapping_sub(self.next)).sum();
        Some(Message::Receipt { next: self.next, held })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    const SIZE: usize = 500;

    fn value(length: usize) -> Message {
        Message::Value { id: 0, name: length as u32, bytes: vec![7; length] }
    }

    #[test]
    fn messages_of_any_size_arrive_in_order_though_a_third_of_all_sends_is_refused() {
        let (mut sender, mut receiver) = (Sender::default(), Receiver::default());
        let (messages, mut arrived) = ([65_536, 0, 491, 3, 20_000].map(value), Vec::new());
        messages.iter().for_each(|message| sender.push(message));
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for now in (0..3000).map(|tick| LocalTime(f64::from(tick) / 60.0)) {
            sender.poll(
                SIZE,
                now,
                now,
                |_| true,
                |segment| {
                    assert!(segment.encode().len() <= SIZE);
                    let Message::Segment { number, bytes } = segment.clone() else {
                        unreachable!()
                    };
                    if random.random_ratio(2, 3) {
                        _ = receiver.hear_segment(number, bytes);
                    }
                },
            );
            arrived.extend(std::iter::from_fn(|| receiver.pop()).map(Result::unwrap));
            if let Some(Message::Receipt { next, held }) = receiver.poll_receipt(now)
                && random.random_ratio(2, 3)
            {
                sender.hear_receipt(next, held).unwrap();
            }
        }
        assert!(arrived == messages, "{} messages have arrived", arrived.len());
        assert!(sender.informed_until() > LocalTime(47.0));
    }

    #[test]
    fn a_peer_that_has_stalled_gets_one_window_and_nothing_twice() {
        let (mut sender, mut sent) = (Sender::default(), 0);
        (0..4).for_each(|_| sender.push(&value(60_000)));
        for now in (0..60).map(f64::from).map(LocalTime) {
            sender.poll(
                1100,
                LocalTime(0.0),
                now,
                |_| true,
                |segment| sent += segment.encode().len(),
            );
        }
        assert!((WINDOW_BYTES..WINDOW_BYTES + 1500).contains(&sent), "{sent}");
        assert_eq!(sender.informed_until(), LocalTime::LONG_AGO);
    }
}
