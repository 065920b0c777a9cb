//! Checking what arrives, before any of it reaches a vehicle.

use super::ledger::{Entry, Placement};
use super::peer::Peer;
use super::vehicle::Role;
use super::{Event, Lane, Problem, Session};
use crate::clock::RoundTrip;
use crate::wire::{DropReason, Header, Message, PacketReader, Record, STAMP_UNIT, unwrap_near};
use crate::{HOST, PeerId};

/// How far a sender's clock may be ahead of ours, in seconds.
const MAX_CLOCK_ERROR: f64 = 0.1;
/// How far a sender's world may run ahead of its clock, in seconds.
const MAX_LEAD: f64 = 1.0;
/// The oldest snapshot that is used, in seconds.
const MAX_AGE: f64 = 3.0;
/// A hello is answered with the whole ledger, so one peer's are answered this many seconds apart.
const MIN_HELLO_INTERVAL: f64 = 0.5;

impl Session {
    /// Takes bytes from peer `from`. `arrival` is the best guess at when they reached this machine,
    /// which is half a frame before they were polled.
    pub fn receive(&mut self, from: PeerId, lane: Lane, bytes: &[u8], arrival: f64, local: f64) {
        self.stats.bytes_received += bytes.len() as u64;
        let result = self.admit(from, local).and_then(|()| match lane {
            Lane::Unreliable => self.receive_packet(from, bytes, arrival, local),
            Lane::Reliable => self.receive_message(from, bytes, arrival, local),
        });
        self.count(result);
    }

    fn admit(&mut self, from: PeerId, local: f64) -> Result<(), DropReason> {
        match self.local {
            None => Err(DropReason::UnknownPeer),
            Some(HOST) => self.peers.get_mut(&from).map_or(Ok(()), |peer| peer.admit(local)),
            Some(_) if from == HOST => Ok(()),
            Some(_) => Err(DropReason::NotAuthority),
        }
    }

    fn count(&mut self, result: Result<(), DropReason>) {
        if let Err(reason) = result {
            self.stats.dropped[reason as usize] += 1;
        }
    }

    fn receive_packet(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        arrival: f64,
        local: f64,
    ) -> Result<(), DropReason> {
        let near = self.shared_time(local);
        let peer = self.peers.get_mut(&from).ok_or(DropReason::UnknownPeer)?;
        let packet = PacketReader::new(bytes, near)?;
        let header = packet.header;
        peer.accept(&header)?;
        if from == HOST {
            self.time_round_trip(&header, arrival, local);
        } else if let Some(sync) = header.sync {
            peer.time_outward(sync, arrival);
        }
        for record in packet {
            let result = record.and_then(|(record, bytes)| {
                self.receive_record(from, &header, record, bytes, local)
            });
            self.count(result);
        }
        Ok(())
    }

    fn time_round_trip(&mut self, header: &Header, arrival: f64, local: f64) {
        self.host_heard = header.time;
        let homeward = header.time - arrival;
        // The echo wraps at 6.5 s. This puts the round trip between about -1 and 5.5 s.
        let outward = header.sync.map(|echo| {
            unwrap_near(f64::from(echo) * STAMP_UNIT, 65536.0 * STAMP_UNIT, homeward + 2.25)
        });
        self.clock.heard(homeward, outward, local);
        self.advance_clock(local);
    }

    fn receive_record(
        &mut self,
        from: PeerId,
        header: &Header,
        record: Record,
        bytes: &[u8],
        local: f64,
    ) -> Result<(), DropReason> {
        let (shared, now) = (self.shared_time(local), self.world_time(local));
        let (handle, is_host) = (self.handle_of(record.id), self.is_host());
        let snapshot = record.snapshot;
        let entry = self.ledger.get_mut(record.id).ok_or(DropReason::UnknownVehicle)?;
        if record.epoch != entry.epoch || snapshot.time < shared - MAX_AGE {
            return Err(DropReason::Stale);
        } else if (is_host && from != entry.authority) || self.local == Some(entry.authority) {
            return Err(DropReason::NotAuthority);
        } else if header.time > shared + MAX_CLOCK_ERROR || snapshot.time > header.time + MAX_LEAD {
            return Err(DropReason::FutureDated);
        }
        entry.placement = None;
        let Some(vehicle) = handle.map(|handle| &mut self.vehicles[handle.0]) else {
            entry.waiting = Some(snapshot);
            return Ok(());
        };
        if let Role::Replica(follower) = &mut vehicle.role
            && !follower.receive(snapshot, now)
        {
            return Err(DropReason::Stale);
        }
        vehicle.count(bytes.len());
        if is_host {
            self.outbox.relay(from, bytes);
        }
        Ok(())
    }

    fn receive_message(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        arrival: f64,
        local: f64,
    ) -> Result<(), DropReason> {
        let message = Message::decode(bytes).inspect_err(|reason| {
            if *reason == DropReason::WrongVersion && !self.peers.contains_key(&from) {
                self.meet_stranger(from, bytes[0]);
            }
        })?;
        let greeted = self.peers.contains_key(&from);
        match (message, self.is_host()) {
            (Message::Hello { sent }, true) => self.welcome(from, sent, arrival, local)?,
            (Message::Welcome { .. }, false) if greeted => return Err(DropReason::Duplicate),
            (Message::Welcome { hello_sent, host_time }, false) => {
                let trip =
                    RoundTrip { outward: host_time - hello_sent, homeward: host_time - arrival };
                self.clock.start(trip, local);
                self.peers.insert(HOST, Peer::new(local));
            }
            _ if !greeted => return Err(DropReason::UnknownPeer),
            (Message::Goodbye, true) => self.peer_left(from),
            (Message::Goodbye, false) => {
                self.forget_host();
                self.last_hello = Some(local);
            }
            (Message::Entry { id, key, authority, epoch }, false) => {
                self.learn_entry(id, Entry::new(key, authority, epoch));
            }
            (Message::Close { id }, false) => self.close_entry(id),
            (Message::Place { id, epoch, time, motion }, false) => {
                let entry = self.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
                if std::mem::replace(&mut entry.epoch, epoch) != epoch || !entry.placed_once {
                    entry.placed_once = true;
                    self.place(id, Placement { time, origin: motion });
                }
            }
            _ => return Err(DropReason::NotAuthority),
        }
        Ok(())
    }

    fn welcome(
        &mut self,
        client: PeerId,
        hello_sent: f64,
        arrival: f64,
        local: f64,
    ) -> Result<(), DropReason> {
        if self.peers.get(&client).is_some_and(|peer| local - peer.greeted < MIN_HELLO_INTERVAL) {
            return Err(DropReason::Flood);
        }
        // A second hello may only mean that the first answer is slow, so the sequence goes on.
        self.peers.entry(client).or_insert_with(|| Peer::new(local)).greet_again(local);
        let host_time = (arrival + local) / 2.0;
        self.outbox.send_message(client, &Message::Welcome { hello_sent, host_time });
        for (id, entry) in self.ledger.iter() {
            for message in std::iter::once(entry.message(id)).chain(entry.placement_message(id)) {
                self.outbox.send_message(client, &message);
            }
        }
        for (_, vehicle) in &mut self.vehicles {
            if let Role::Local(publisher) = &mut vehicle.role {
                publisher.repeat();
            }
        }
        Ok(())
    }

    /// Reports a peer of another version, once. The host's answer lets that peer report it too.
    fn meet_stranger(&mut self, peer: PeerId, version: u8) {
        if self.strangers.contains(&peer) {
            return;
        }
        self.strangers.push(peer);
        self.events.push_back(Event::Problem(None, Problem::Version { peer, version }));
        if self.is_host() {
            self.outbox.send_message(peer, &Message::Welcome { hello_sent: 0.0, host_time: 0.0 });
        }
    }
}
