//! A seeded network in simulated time.

mod detour;

use std::collections::{BTreeMap, VecDeque};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::PeerId;

pub use detour::{Detour, Direction};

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
#[derive(Debug)]
pub struct Link {
    /// Applies to packets sent from now on.
    pub conditions: Conditions,
    random: Pcg64Mcg,
    /// For each receiver, its packets in order of arrival.
    queues: BTreeMap<PeerId, VecDeque<(f64, Packet)>>,
    routes: BTreeMap<(PeerId, PeerId, i32), Route>,
    blackout_until: f64,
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
            random: Pcg64Mcg::seed_from_u64(seed),
            queues: BTreeMap::new(),
            routes: BTreeMap::new(),
            blackout_until: f64::NEG_INFINITY,
        }
    }

    /// Restarts the random sequence.
    pub fn reseed(&mut self, seed: u64) {
        self.random = Pcg64Mcg::seed_from_u64(seed);
    }

    /// Loses all that is sent before `until`. Reliable packets arrive afterwards.
    pub fn black_out(&mut self, until: f64) {
        self.blackout_until = until;
    }

    /// Sends `packet` at time `now`.
    pub fn send(&mut self, to: PeerId, packet: Packet, now: f64) {
        let key = (packet.from, to, packet.channel);
        let mut route = self.routes.remove(&key).unwrap_or_default();
        if packet.delivery == Delivery::Reliable {
            let resends = (0..MAX_RESENDS).take_while(|_| self.loses(&mut route)).count();
            let resend_time = (self.one_way() * 2.5).max(MIN_RESEND_TIME);
            let arrival =
                now.max(self.blackout_until) + resends as f64 * resend_time + self.delay();
            route.last_reliable = arrival.max(route.last_reliable);
            self.enqueue(to, packet, route.last_reliable);
        } else if !self.loses(&mut route) && now >= self.blackout_until {
            let mut arrival = now + self.delay();
            if self.chance(self.conditions.reordering) {
                arrival += self.random.random_range(0.05..0.15);
            }
            if packet.delivery == Delivery::Unreliable {
                if self.chance(self.conditions.duplication) {
                    let again = now + self.delay();
                    self.enqueue(to, packet.clone(), again);
                }
                self.enqueue(to, packet, arrival);
            } else if arrival >= route.last_ordered {
                route.last_ordered = arrival;
                self.enqueue(to, packet, arrival);
            }
        }
        self.routes.insert(key, route);
    }

    /// The next packet that has reached `peer` by `now`.
    pub fn receive(&mut self, peer: PeerId, now: f64) -> Option<Packet> {
        let queue = self.queues.get_mut(&peer)?;
        // The slack keeps a delay of exactly three ticks from becoming four by rounding.
        queue.pop_front_if(|(arrival, _)| *arrival <= now + 1e-9).map(|(_, packet)| packet)
    }

    /// Drops all that is on its way to or from `peer`.
    pub fn remove(&mut self, peer: PeerId) {
        self.queues.remove(&peer);
        self.routes.retain(|(from, to, _), _| *from != peer && *to != peer);
        for queue in self.queues.values_mut() {
            queue.retain(|(_, packet)| packet.from != peer);
        }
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
mod tests;
