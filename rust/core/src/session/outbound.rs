//! Choosing what each peer gets, and batching it into packets, once a frame.

use std::collections::VecDeque;

use glam::DVec3;

use super::feed::Route;
use super::ledger::Entry;
use super::peer::{Peer, stamp};
use super::{Handle, Lane, Problem, Session, Transmit};
use crate::wire::{MAX_PACKET_BYTES, Message, PacketWriter, Record};
use crate::{HOST, PeerId};

/// The longest interval that distance alone causes, in seconds.
const MAX_INTERVAL: f64 = 0.5;
/// Seconds until a stopped vehicle's last snapshot is sent again, if it is not acknowledged.
const RESEND_INTERVAL: f64 = 0.5;
/// The byte budget can be saved up for this many seconds.
const BURST_TIME: f64 = 0.1;
/// What Godot adds to each RPC, in bytes.
const RPC_BYTES: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    pub ready: VecDeque<Transmit>,
    /// The memory of packets that have been sent.
    pub spare: Vec<Vec<u8>>,
    /// Reused in every frame: where each driver is, the vehicles that are due with how overdue,
    /// and one encoded record.
    viewpoints: Vec<(PeerId, DVec3)>,
    due: Vec<(f64, u16)>,
    pub record: Vec<u8>,
}

impl Outbox {
    pub fn send_message(&mut self, to: PeerId, message: &Message) {
        self.ready.push_back(Transmit { to, lane: Lane::Reliable, bytes: message.encode() });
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
        if self.local.is_none() {
            return;
        }
        self.advance_clock(local);
        if !self.is_host() {
            self.say_hellos(local);
        }
        if self.peers.is_empty() {
            return;
        }
        if !self.clock.is_settling() {
            self.publish();
            self.send_controls(local);
        }
        self.find_viewpoints();
        let mut peers = std::mem::take(&mut self.peers);
        let mut next = peers.keys().next().copied();
        while let Some(to) = next {
            self.choose(to, &peers, local);
            if let Some(peer) = peers.get_mut(&to) {
                self.pack(to, peer, local);
            }
            next = peers.range(to..).nth(1).map(|(id, _)| *id);
        }
        self.peers = peers;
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

    fn publish(&mut self) {
        let clock_offset = self.world_offset(self.last_tick);
        let mut unsendable = Vec::new();
        for (index, vehicle) in &mut self.vehicles {
            let is_predicted = vehicle.mode.is_connected();
            let (Some(publisher), Some(id), false) =
                (vehicle.mode.publisher_mut(), vehicle.id, vehicle.muted)
            else {
                continue;
            };
            publisher.set_predicted(is_predicted);
            let snapshot =
                publisher.poll(&vehicle.inputs.values, clock_offset, &vehicle.inputs.profile);
            match (snapshot, self.ledger.get_mut(id)) {
                (Some(snapshot), Some(entry)) if snapshot.is_sane() => entry.feed.push(&snapshot),
                (Some(_), _) => unsendable.push(Handle(index)),
                (None, _) => {}
            }
        }
        for handle in unsendable {
            self.report(handle, Problem::Unsendable);
        }
    }

    /// A peer looks from its avatar and from whatever it drives.
    fn find_viewpoints(&mut self) {
        let mut viewpoints = std::mem::take(&mut self.outbox.viewpoints);
        viewpoints.clear();
        viewpoints.extend(self.avatars.iter().flatten().map(|(peer, position)| (*peer, *position)));
        let driven = self.ledger.iter().filter(|(_, entry)| entry.seat.driver > HOST);
        viewpoints.extend(
            driven.filter_map(|(id, entry)| Some((entry.seat.driver, self.position_of(id)?))),
        );
        viewpoints.sort_unstable_by_key(|(peer, _)| *peer);
        self.outbox.viewpoints = viewpoints;
    }

    /// Lists the vehicles that are due for `to`, the most overdue first. One that has to wait grows
    /// more overdue, so a tight budget slows all and starves none.
    fn choose(&mut self, to: PeerId, peers: &std::collections::BTreeMap<PeerId, Peer>, local: f64) {
        let mut due = std::mem::take(&mut self.outbox.due);
        due.clear();
        let viewpoints = &self.outbox.viewpoints;
        let viewpoints = &viewpoints[viewpoints.partition_point(|(peer, _)| *peer < to)
            ..viewpoints.partition_point(|(peer, _)| *peer <= to)];
        let (own_id, peer) = (self.own_id(), &peers[&to]);
        for (id, entry) in self.ledger.iter().filter(|_| peer.answered || own_id == HOST) {
            let (route, authority) = (peer.route(id), entry.seat.authority);
            let fresh = entry.feed.mark().serial != route.sent;
            let owed = || entry.feed.is_owed(&route) && local - route.last_sent >= RESEND_INTERVAL;
            if !fresh && !owed() {
                continue;
            }
            let forwards = || {
                own_id == HOST
                    && authority != to
                    && !peers.get(&authority).is_some_and(|from| from.direct.contains(&to))
            };
            if authority == own_id || forwards() {
                due.extend(
                    self.urgency(id, entry, &route, viewpoints, local).map(|urgency| (urgency, id)),
                );
            }
        }
        due.sort_unstable_by(|one, two| two.0.total_cmp(&one.0));
        self.outbox.due = due;
    }

    /// How many of its intervals a vehicle has waited, if it is due.
    fn urgency(
        &self,
        id: u16,
        entry: &Entry,
        route: &Route,
        viewpoints: &[(PeerId, DVec3)],
        local: f64,
    ) -> Option<f64> {
        entry.feed.latest()?;
        let profile = &self.vehicles[entry.handle?.0].inputs.profile;
        let distances = self
            .position_of(id)
            .into_iter()
            .flat_map(|place| viewpoints.iter().map(move |(_, eye)| eye.distance_squared(place)));
        let farness =
            distances.reduce(f64::min).unwrap_or(0.0) / profile.full_rate_distance.powi(2);
        let base = profile.send_rate.recip();
        let waited =
            (local - route.last_sent) / (base * farness.max(1.0)).min(MAX_INTERVAL.max(base));
        let news = entry.feed.news > route.sent;
        // The slack lets a snapshot go that comes a tick before its interval is up.
        (farness <= 1.0 || news || waited > 0.9).then_some(waited + f64::from(news))
    }

    fn pack(&mut self, to: PeerId, peer: &mut Peer, local: f64) {
        let (time, is_host) = (self.shared_time(local), self.is_host());
        let clock_age = if is_host {
            local - peer.greeted
        } else if to == HOST {
            self.clock.age(local)
        } else {
            f64::INFINITY
        };
        let rate = self.settings.bytes_per_second;
        let mut left =
            peer.budget.left(rate, (rate * BURST_TIME).max(MAX_PACKET_BYTES as f64), local);
        let Outbox { ready, spare, due, record, .. } = &mut self.outbox;
        let mut due =
            due.iter().filter_map(|(_, id)| Some((*id, self.ledger.get(*id)?))).peekable();
        let mut own_stamp = (to == HOST).then(|| stamp(local));
        // Waiting until a few records fit keeps a tight budget from going on headers.
        while (left > 200.0 && due.peek().is_some()) || peer.is_due(local, clock_age) {
            let sync = own_stamp.take().or_else(|| peer.take_echo());
            let header = peer.next_header(local, time, sync);
            let mut packet = PacketWriter::new(&header, spare.pop().unwrap_or_default());
            while let Some(&(id, entry)) = due.peek().filter(|_| (packet.size() as f64) < left) {
                let sections = entry.feed.sections(&peer.route(id), local);
                record.clear();
                let whole = entry.feed.latest().map(|snapshot| Record {
                    id,
                    epoch: entry.epoch,
                    snapshot: *snapshot,
                });
                if whole.is_some_and(|whole| whole.encode(sections, time, record).is_ok()) {
                    if let Some(handle) = entry.handle
                        && entry.seat.driver == to
                        && let Some(report) = Self::driver_report(
                            &self.vehicles[handle.0].mode,
                            peer.punctuality.timing(),
                            self.last_tick,
                        )
                    {
                        report.encode(id, time, record);
                    }
                    if !packet.push(record) {
                        break;
                    }
                    peer.sent(header.sequence, id, entry.feed.mark(), sections.whole, local);
                    if let Some(handle) =
                        entry.handle.filter(|_| Some(entry.seat.authority) == self.local)
                    {
                        self.vehicles[handle.0].count(record.len());
                    }
                }
                due.next();
            }
            let size = (packet.size() + RPC_BYTES) as f64;
            peer.budget.spend(size);
            left -= size;
            ready.push_back(Transmit { to, lane: Lane::Unreliable, bytes: packet.finish() });
        }
    }
}
