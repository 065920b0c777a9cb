//! Checking what arrives, before any of it reaches a vehicle.

use super::ledger::Placement;
use super::{Event, Lane, Session};
use crate::checks::Violation;
use crate::clock::{RoundTrip, TickGrid};
use crate::driving::MAX_LEAD;
use crate::seats::Seat;
use crate::snapshot::Snapshot;
use crate::wire::{DropReason, Header, Message, PacketReader, Record, STAMP_UNIT, unwrap_near};
use crate::{HOST, PeerId};

/// How far a sender's clock may be ahead of ours, in seconds.
const MAX_CLOCK_ERROR: f64 = 0.1;
/// The oldest snapshot that is used, in seconds.
const MAX_AGE: f64 = 3.0;

impl Session {
    /// Takes bytes from peer `from`. `arrival` is the best guess at when they reached this machine,
    /// which is half a frame before they were polled.
    pub fn receive(&mut self, from: PeerId, lane: Lane, bytes: &[u8], arrival: f64, local: f64) {
        self.stats.bytes_received += bytes.len() as u64;
        let result = self.admit(from, lane, bytes.len(), local).and_then(|()| match lane {
            Lane::Unreliable => self.receive_packet(from, bytes, arrival, local),
            Lane::Reliable => self.receive_message(from, bytes, arrival, local),
        });
        self.count(result);
    }

    fn admit(
        &mut self,
        from: PeerId,
        lane: Lane,
        size: usize,
        local: f64,
    ) -> Result<(), DropReason> {
        match self.local {
            None => Err(DropReason::UnknownPeer),
            Some(own_id) if own_id == from => Err(DropReason::UnknownPeer),
            Some(_) if from == HOST => Ok(()),
            Some(own_id) if own_id != HOST && !self.hellos.contains_key(&from) => {
                Err(DropReason::NotAuthority)
            }
            Some(_) => self.limits.entry(from).or_default().admit(lane, size, local),
        }
    }

    pub(super) fn count(&mut self, result: Result<(), DropReason>) {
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
        let mut packet = PacketReader::new(bytes, near)?;
        let header = packet.header;
        peer.accept(&header)?;
        if from == HOST {
            self.time_round_trip(&header, arrival, local);
        } else if let Some(sync) = header.sync {
            peer.time_outward(sync, arrival);
        }
        if self.is_host() && header.time > near + MAX_CLOCK_ERROR {
            self.suspect_stall(from, header.time - near, local);
        }
        let mut all_used = true;
        loop {
            let latest =
                |id, epoch| self.ledger.get(id).filter(|entry| entry.epoch == epoch)?.feed.latest();
            let result = if let Some(record) = packet.next_driving() {
                record.and_then(|record| self.receive_driving(from, &header, record, local))
            } else if let Some(record) = packet.next_record(latest) {
                record.and_then(|(record, size)| {
                    self.receive_record(from, &header, &record, size, local)
                })
            } else {
                break;
            };
            all_used &= result.is_ok();
            self.count(result);
        }
        if let Some(peer) = self.peers.get_mut(&from).filter(|_| all_used) {
            peer.acknowledge(header.sequence);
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
        let was_settling = self.clock.is_settling();
        self.clock.heard(homeward, outward, local);
        self.advance_clock(local);
        if was_settling {
            // The first snapshot goes out, and the first replica is placed, before the next tick.
            self.keep_world_time();
        }
    }

    fn receive_record(
        &mut self,
        from: PeerId,
        header: &Header,
        record: &Record,
        size: usize,
        local: f64,
    ) -> Result<(), DropReason> {
        let (shared, Record { id, snapshot, .. }) = (self.shared_time(local), record);
        let entry = self.ledger.get(*id).ok_or(DropReason::UnknownVehicle)?;
        let is_newest = entry.feed.latest().is_none_or(|latest| latest.time < snapshot.time);
        if record.epoch != entry.epoch || snapshot.time < shared - MAX_AGE {
            return Err(DropReason::Stale);
        } else if self.local == Some(entry.seat.authority)
            || (from != HOST && from != entry.seat.authority)
        {
            if from != HOST {
                self.accuse(*id, from, Violation::Hijack, local);
            }
            return Err(DropReason::NotAuthority);
        } else if header.time > shared + MAX_CLOCK_ERROR || snapshot.time > header.time + MAX_LEAD {
            return Err(DropReason::FutureDated);
        } else if self.is_host() && is_newest && !self.police(*id, from, snapshot, local)? {
            return Ok(());
        } else if self.is_host() && !is_newest {
            // It has missed the checks, so it must not shape the path.
            return Ok(());
        }
        self.accept(*id, snapshot, size, local)
    }

    /// Uses a snapshot that has passed every check.
    pub(super) fn accept(
        &mut self,
        id: u16,
        snapshot: &Snapshot,
        size: usize,
        local: f64,
    ) -> Result<(), DropReason> {
        let now = self.shared_time(local);
        let entry = self.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        entry.placement = None;
        if entry.feed.latest().is_none_or(|latest| latest.time < snapshot.time) {
            entry.feed.push(snapshot);
        }
        if let Some(handle) = entry.handle
            && let Some(replica) = self.vehicles[handle.0].mode.replica_mut()
            && replica.receive(snapshot, now)
        {
            self.vehicles[handle.0].count(size);
            self.observe_snapshot(handle, snapshot, local);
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
            if *reason == DropReason::WrongVersion {
                self.meet_stranger(from, bytes[0]);
            }
        })?;
        match message {
            Message::Hello { sent } => self.hear_hello(from, sent, arrival, local),
            Message::Welcome { hello_sent, host_time } => self.hear_welcome(
                from,
                RoundTrip { outward: host_time - hello_sent, homeward: host_time - arrival },
                local,
            ),
            _ if !self.peers.contains_key(&from) => Err(DropReason::UnknownPeer),
            Message::Goodbye => {
                self.hear_goodbye(from, local);
                Ok(())
            }
            Message::Value { id, index, bytes } if from == HOST || self.is_host() => {
                self.receive_value(from, id, index, bytes, local)
            }
            message if from == HOST => self.obey(message),
            message if self.is_host() => self.serve(from, message, local),
            _ => Err(DropReason::NotAuthority),
        }
    }

    /// On a client: a message from the host.
    fn obey(&mut self, message: Message) -> Result<(), DropReason> {
        match message {
            Message::Entry { id, key, authority, driver, epoch } => {
                self.learn_entry(id, &key, Seat::new(driver, authority), epoch)
            }
            Message::Close { id } => self.close_entry(id),
            Message::Ticks { origin, step } => self.host_ticks = Some(TickGrid { origin, step }),
            Message::Notice { name, value } => return self.notices.set(&name, value),
            Message::Place { id, epoch, time, motion } => {
                let entry = self.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
                if !std::mem::replace(&mut entry.placed_once, true) || entry.epoch != epoch {
                    entry.set_epoch(epoch);
                    self.place(id, Placement { time, origin: motion, is_centre: false });
                }
            }
            Message::Refused { id, reason } => self
                .events
                .extend(self.handle_of(id).map(|handle| Event::SeatRefused(handle, reason))),
            _ => return Err(DropReason::NotAuthority),
        }
        Ok(())
    }

    /// On the host: a message from a client.
    fn serve(&mut self, from: PeerId, message: Message, local: f64) -> Result<(), DropReason> {
        match message {
            Message::Seat { id, enter } => {
                self.ledger.get(id).ok_or(DropReason::UnknownVehicle)?;
                self.decide_seat(id, from, enter, local);
            }
            Message::Direct { peer, linked } => {
                let known = self.peers.contains_key(&peer);
                let direct = &mut self.peers.get_mut(&from).ok_or(DropReason::UnknownPeer)?.direct;
                direct.retain(|other| *other != peer);
                direct.extend((linked && known).then_some(peer));
            }
            Message::Entry { id, .. } | Message::Close { id } | Message::Place { id, .. } => {
                self.accuse(id, from, Violation::Hijack, local);
                return Err(DropReason::NotAuthority);
            }
            _ => return Err(DropReason::NotAuthority),
        }
        Ok(())
    }
}
