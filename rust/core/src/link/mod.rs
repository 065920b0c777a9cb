//! A seeded network in simulated time.

mod access;
mod detour;
mod line;
mod trace;

use std::collections::{BTreeMap, VecDeque};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::PeerId;
use access::{Access, Source};
use line::Way;

pub use detour::{Detour, Direction};
pub use line::Line;
pub use trace::{Trace, TraceError, TraceFormat};

/// The most packets on their way to one peer. Past it, a peer that never polls loses unreliable
/// ones.
const MAX_QUEUED: usize = 100_000;
/// The most times that a reliable packet is lost before it gets through.
const MAX_RESENDS: usize = 8;
/// The least time until a lost reliable packet is sent again, in seconds.
const MIN_RESEND_TIME: f64 = 0.02;

/// The quality of a link. Values out of range count as the nearest that is in range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// Seconds there and back.
    pub round_trip: f64,
    /// The share by which each one-way delay varies, up and down.
    pub jitter: f64,
    /// The share of packets that is lost.
    pub loss: f64,
    /// The mean number of packets lost in a row. At 1 or less, losses are independent.
    pub loss_burst: f64,
    /// The share of unreliable packets that arrives twice.
    pub duplication: f64,
    /// The share of unreliable packets that is held back behind later ones.
    pub reordering: f64,
}

/// What a link promises of a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// Nothing.
    Unreliable,
    /// It is dropped rather than arrive after a later one.
    Ordered,
    /// It arrives once and in order, however late.
    Reliable,
}

/// A packet in the link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The sender.
    pub from: PeerId,
    /// Order is kept within a channel.
    pub channel: i32,
    /// What is promised.
    pub delivery: Delivery,
    /// The content.
    pub bytes: Vec<u8>,
}

/// Carries packets between any peers, the same way for the same seed.
///
/// A packet goes up its sender's [`Line`], across the link with its [`Conditions`], and down its
/// receiver's line.
#[derive(Debug)]
pub struct Link {
    /// Applies to packets sent from now on.
    pub conditions: Conditions,
    seed: u64,
    random: Pcg64Mcg,
    /// For each receiver, its packets in order of arrival.
    queues: BTreeMap<PeerId, VecDeque<(f64, Packet)>>,
    routes: BTreeMap<(PeerId, PeerId, i32), Route>,
    /// The peers that are not wired.
    accesses: BTreeMap<PeerId, Access>,
    /// For each sender and receiver, when the last packet that passed a line arrives.
    last_off_line: BTreeMap<(PeerId, PeerId), f64>,
    blackout_until: f64,
    peer_blackouts: BTreeMap<PeerId, f64>,
}

/// How a packet fares on its way across the link and both lines.
struct Journey {
    arrival: f64,
    /// Whether a line has lost it. It would arrive then if it were sent again as the loss ends.
    is_lost: bool,
}

#[derive(Debug, Default)]
struct Route {
    losing: bool,
    last_reliable: f64,
    last_ordered: f64,
}

impl Link {
    /// An empty link.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self {
            conditions,
            seed,
            random: Pcg64Mcg::seed_from_u64(seed),
            queues: BTreeMap::new(),
            routes: BTreeMap::new(),
            accesses: BTreeMap::new(),
            last_off_line: BTreeMap::new(),
            blackout_until: f64::NEG_INFINITY,
            peer_blackouts: BTreeMap::new(),
        }
    }

    /// Restarts the random sequence.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.random = Pcg64Mcg::seed_from_u64(seed);
        for (peer, access) in &mut self.accesses {
            access.reseed(seed, *peer);
        }
    }

    /// Gives `peer` a line, whose pattern begins at time `now`. Each peer's differs.
    pub fn set_line(&mut self, peer: PeerId, line: Line, now: f64) {
        if line == Line::Wired {
            self.accesses.remove(&peer);
        } else {
            self.set_access(peer, Access::new(Source::Pattern(line), now));
        }
    }

    /// Gives `peer` a recorded connection as its line, from time `now`. Each peer begins at a place
    /// of its own in it.
    pub fn set_trace(&mut self, peer: PeerId, up: Trace, down: Trace, now: f64) {
        self.set_access(peer, Access::new(Source::Recording { up, down }, now));
    }

    /// Loses all that is sent before `until`. Reliable packets arrive afterwards.
    pub fn black_out(&mut self, until: f64) {
        self.blackout_until = until;
    }

    /// Loses all that is sent to or by `peer` before `until`. Reliable packets arrive afterwards.
    pub fn black_out_peer(&mut self, peer: PeerId, until: f64) {
        self.peer_blackouts.insert(peer, until);
    }

    /// Sends `packet` at time `now`.
    pub fn send(&mut self, to: PeerId, packet: Packet, now: f64) {
        let key = (packet.from, to, packet.channel);
        let mut route = self.routes.remove(&key).unwrap_or_default();
        let blackout_until = self.blackout_between(packet.from, to);
        if packet.delivery == Delivery::Reliable {
            self.send_reliable(to, packet, &mut route, now.max(blackout_until));
        } else if !self.loses(&mut route) && now >= blackout_until {
            self.send_unreliable(to, packet, &mut route, now);
        }
        self.routes.insert(key, route);
    }

    /// The next packet that has reached `peer` by `now`.
    pub fn receive(&mut self, peer: PeerId, now: f64) -> Option<Packet> {
        let queue = self.queues.get_mut(&peer)?;
        // The slack keeps a delay of exactly three ticks from becoming four by rounding.
        queue.pop_front_if(|(arrival, _)| *arrival <= now + 1e-9).map(|(_, packet)| packet)
    }

    /// Drops all that is on its way to or from `peer`. It keeps its line, should it come back.
    pub fn remove(&mut self, peer: PeerId) {
        self.queues.remove(&peer);
        self.routes.retain(|(from, to, _), _| *from != peer && *to != peer);
        self.last_off_line.retain(|(from, to), _| *from != peer && *to != peer);
        for queue in self.queues.values_mut() {
            queue.retain(|(_, packet)| packet.from != peer);
        }
    }

    fn set_access(&mut self, peer: PeerId, mut access: Access) {
        access.reseed(self.seed, peer);
        self.accesses.insert(peer, access);
    }

    fn blackout_between(&self, from: PeerId, to: PeerId) -> f64 {
        let own = [from, to].into_iter().filter_map(|peer| self.peer_blackouts.get(&peer));
        own.copied().fold(self.blackout_until, f64::max)
    }

    fn send_reliable(&mut self, to: PeerId, packet: Packet, route: &mut Route, now: f64) {
        let losses = (0..MAX_RESENDS).take_while(|_| self.loses(route)).count();
        let resend_time = (self.one_way() * 2.5).max(MIN_RESEND_TIME);
        let journey = self.travel(to, &packet, now);
        let resends = losses + usize::from(journey.is_lost);
        let arrival = journey.arrival + resends as f64 * resend_time;
        route.last_reliable = arrival.max(route.last_reliable);
        self.enqueue(to, packet, route.last_reliable);
    }

    fn send_unreliable(&mut self, to: PeerId, packet: Packet, route: &mut Route, now: f64) {
        let Journey { mut arrival, is_lost: false } = self.travel(to, &packet, now) else { return };
        if self.chance(self.conditions.reordering) {
            arrival += self.random.random_range(0.05..0.15);
        }
        if packet.delivery == Delivery::Unreliable {
            if self.chance(self.conditions.duplication) {
                let again = self.travel(to, &packet, now);
                if !again.is_lost {
                    self.enqueue(to, packet.clone(), again.arrival);
                }
            }
            self.enqueue(to, packet, arrival);
        } else if arrival >= route.last_ordered {
            route.last_ordered = arrival;
            self.enqueue(to, packet, arrival);
        }
    }

    fn travel(&mut self, to: PeerId, packet: &Packet, now: f64) -> Journey {
        let (from, size, delay) = (packet.from, packet.bytes.len(), self.delay());
        let up = self.accesses.get_mut(&from).map(|line| line.pass(Way::Up, to, size, now));
        let across = now + up.unwrap_or_default().wait + delay;
        let down = self.accesses.get_mut(&to).map(|line| line.pass(Way::Down, from, size, across));
        let mut arrival = across + down.unwrap_or_default().wait;
        // A queue keeps its order, so jitter must not shuffle what it lets go of at once.
        if let Some(last) = self.last_off_line.get(&(from, to)) {
            arrival = arrival.max(*last);
        }
        if up.is_some() || down.is_some() {
            self.last_off_line.insert((from, to), arrival);
        }
        Journey { arrival, is_lost: [up, down].iter().flatten().any(|passage| passage.is_lost) }
    }

    fn enqueue(&mut self, to: PeerId, packet: Packet, arrival: f64) {
        let queue = self.queues.entry(to).or_default();
        if queue.len() < MAX_QUEUED || packet.delivery == Delivery::Reliable {
            queue.insert(queue.partition_point(|(other, _)| *other <= arrival), (arrival, packet));
        }
    }

    fn one_way(&self) -> f64 {
        within(self.conditions.round_trip, 60.0) / 2.0
    }

    fn delay(&mut self) -> f64 {
        let variation = within(self.conditions.jitter, 1.0) * self.random.random_range(-1.0..1.0);
        self.one_way() * (1.0 + variation)
    }

    /// A two-state chain whose share of time in the losing state is the loss.
    fn loses(&mut self, route: &mut Route) -> bool {
        let loss = within(self.conditions.loss, 1.0);
        let burst = within(self.conditions.loss_burst, 1e6);
        let odds = match route.losing {
            _ if burst <= 1.0 || loss == 1.0 || loss == 0.0 => loss,
            true => 1.0 - burst.recip(),
            false => loss / (burst * (1.0 - loss)),
        };
        route.losing = self.chance(odds);
        route.losing
    }

    fn chance(&mut self, odds: f64) -> bool {
        self.random.random::<f64>() < odds
    }
}

fn within(value: f64, most: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, most) }
}

#[cfg(test)]
mod line_tests;
#[cfg(test)]
mod tests;
