//! The bytes that wait to be sent.

use std::collections::VecDeque;

use crate::model::PeerId;
use crate::wire::{Header, MAX_PACKET_BYTES, Message, PacketWriter, Secret};

/// Every transport is taken to carry this many bytes at once.
const LEAST_BYTES: usize = 200;

/// Which of the two RPCs carries some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Packets of snapshots.
    Unreliable,
    /// Messages.
    Reliable,
}

/// Bytes to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transmit {
    /// The receiver.
    pub to: PeerId,
    /// The RPC to send them with.
    pub lane: Lane,
    /// A packet or a message.
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    ready: VecDeque<Transmit>,
    /// The memory of packets that have been sent.
    spare: Vec<Vec<u8>>,
    max_bytes: usize,
}

impl Outbox {
    /// For a transport that takes at most `max_bytes` at once. Any receiver may ask for a secret.
    pub fn new(max_bytes: usize) -> Self {
        let max_bytes = max_bytes.clamp(LEAST_BYTES, MAX_PACKET_BYTES) - size_of::<Secret>();
        Self { max_bytes, ..Self::default() }
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub fn send_message(&mut self, to: PeerId, message: &Message) {
        self.ready.push_back(Transmit { to, lane: Lane::Reliable, bytes: message.encode() });
    }

    pub fn start_packet(&mut self, header: &Header) -> PacketWriter {
        PacketWriter::new(header, self.spare.pop().unwrap_or_default()).within(self.max_bytes)
    }

    pub fn send_packet(&mut self, to: PeerId, packet: PacketWriter) {
        self.ready.push_back(Transmit { to, lane: Lane::Unreliable, bytes: packet.finish() });
    }

    pub fn cancel(&mut self, peer: PeerId) {
        self.ready.retain(|transmit| transmit.to != peer);
    }

    pub fn pop(&mut self) -> Option<Transmit> {
        self.ready.pop_front()
    }

    pub fn recycle(&mut self, transmit: Transmit) {
        if transmit.lane == Lane::Unreliable {
            self.spare.push(transmit.bytes);
        }
    }
}
