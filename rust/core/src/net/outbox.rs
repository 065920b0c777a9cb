//! The bytes that wait to be sent.

use std::collections::VecDeque;

use crate::model::PeerId;
use crate::wire::{Header, Message, PacketWriter};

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
}

impl Outbox {
    pub fn send_message(&mut self, to: PeerId, message: &Message) {
        self.ready.push_back(Transmit { to, lane: Lane::Reliable, bytes: message.encode() });
    }

    pub fn start_packet(&mut self, header: &Header) -> PacketWriter {
        PacketWriter::new(header, self.spare.pop().unwrap_or_default())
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
