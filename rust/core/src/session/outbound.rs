//! Batching snapshots into packets, once a frame.

use std::collections::VecDeque;
use std::ops::Range;

use super::peer::stamp;
use super::vehicle::Role;
use super::{Handle, Lane, Problem, Session, Transmit};
use crate::wire::{Message, PacketWriter, Record};
use crate::{HOST, PeerId};

/// Seconds between hellos until the host answers. It may not have its network node yet.
const HELLO_INTERVAL: f64 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// This frame's encoded records, and for each the peer that it came from and its place.
    bytes: Vec<u8>,
    records: Vec<(PeerId, Range<usize>)>,
    ready: VecDeque<Transmit>,
    /// The memory of packets that have been sent.
    spare: Vec<Vec<u8>>,
}

impl Outbox {
    pub fn send_message(&mut self, to: PeerId, message: &Message) {
        self.ready.push_back(Transmit { to, lane: Lane::Reliable, bytes: message.encode() });
    }

    /// Queues an encoded record for everyone but `origin`.
    pub fn relay(&mut self, origin: PeerId, record: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(record);
        self.records.push((origin, start..self.bytes.len()));
    }

    pub fn cancel(&mut self, peer: PeerId) {
        self.ready.retain(|transmit| transmit.to != peer);
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl Session {
    /// Packs all that is due. Call it once a frame, after the frame's ticks and arrivals, so that
    /// the host forwards without waiting for a tick.
    pub fn flush(&mut self, local: f64) {
        let Some(own_id) = self.local else { return };
        self.advance_clock(local);
        let unanswered = own_id != HOST && self.peers.is_empty() && self.strangers.is_empty();
        if unanswered && self.last_hello.is_none_or(|last| local - last >= HELLO_INTERVAL) {
            self.last_hello = Some(local);
            self.outbox.send_message(HOST, &Message::Hello { sent: local });
        }
        if !self.peers.is_empty() {
            if !self.clock.is_settling() {
                self.publish(own_id);
            }
            self.pack(local);
        }
        self.outbox.records.clear();
        self.outbox.bytes.clear();
    }

    /// The next bytes to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        let transmit = self.outbox.ready.pop_front()?;
        self.stats.bytes_sent += transmit.bytes.len() as u64;
        Some(transmit)
    }

    /// Takes back a sent packet's memory, so that sending allocates nothing.
    pub fn recycle(&mut self, transmit: Transmit) {
        if transmit.lane == Lane::Unreliable {
            self.outbox.spare.push(transmit.bytes);
        }
    }

    fn publish(&mut self, own_id: PeerId) {
        let clock_offset = self.world_time(0.0);
        let mut unsendable = Vec::new();
        for (index, vehicle) in &mut self.vehicles {
            let (Role::Local(publisher), Some(id)) = (&mut vehicle.role, vehicle.id) else {
                continue;
            };
            let snapshot =
                publisher.poll(vehicle.inputs.controls, clock_offset, &vehicle.inputs.profile);
            let (Some(snapshot), Some(entry)) = (snapshot, self.ledger.get(id)) else { continue };
            let start = self.outbox.bytes.len();
            if (Record { id, epoch: entry.epoch, snapshot }).encode(&mut self.outbox.bytes).is_ok()
            {
                self.outbox.records.push((own_id, start..self.outbox.bytes.len()));
                vehicle.count(self.outbox.bytes.len() - start);
            } else {
                unsendable.push(Handle(index));
            }
        }
        for handle in unsendable {
            self.report(handle, Problem::Unsendable);
        }
    }

    fn pack(&mut self, local: f64) {
        let (time, is_host) = (self.shared_time(local), self.is_host());
        let Outbox { bytes, records, ready, spare } = &mut self.outbox;
        for (&to, peer) in &mut self.peers {
            let mut records = records
                .iter()
                .filter(|(origin, _)| *origin != to)
                .map(|(_, place)| &bytes[place.clone()])
                .peekable();
            let clock_age = if is_host { local - peer.greeted } else { self.clock.age(local) };
            let mut own_stamp = (!is_host).then(|| stamp(local));
            while records.peek().is_some() || peer.is_due(local, clock_age) {
                let sync = own_stamp.take().or_else(|| peer.take_echo());
                let header = peer.next_header(local, time, sync);
                let mut packet = PacketWriter::new(&header, spare.pop().unwrap_or_default());
                while records.next_if(|record| packet.push(record)).is_some() {}
                ready.push_back(Transmit { to, lane: Lane::Unreliable, bytes: packet.finish() });
            }
        }
    }
}
