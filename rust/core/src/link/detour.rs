//! A bad network between a client's session and its real connection.

use std::collections::BTreeSet;

use super::{Conditions, Delivery, Link, Packet};
use crate::model::{LocalTime, PeerId};
use crate::net::{Lane, Transmit};

/// Holds traffic back in both directions alike, so that the clock stays true.
#[derive(Debug)]
pub struct Detour {
    /// Packets are sent to the number of their direction, and come from the other peer.
    link: Link,
    peers: BTreeSet<PeerId>,
}

/// Which way traffic goes.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    /// To another peer.
    Out,
    /// From another peer.
    In,
}

impl Detour {
    /// One that adds nothing yet.
    pub fn new(seed: u64) -> Self {
        Self { link: Link::new(Conditions::default(), seed), peers: BTreeSet::new() }
    }

    /// Applies to traffic from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.link.conditions = conditions;
    }

    /// Whether traffic may go past it: it adds nothing, and holds nothing that would be overtaken.
    pub fn is_idle(&self) -> bool {
        self.link.conditions == Conditions::default()
            && self.link.queues.values().all(|queue| queue.is_empty())
    }

    /// Takes traffic at time `now`. `traffic.to` is the other peer, in either direction.
    pub fn hold(&mut self, direction: Direction, traffic: Transmit, now: LocalTime) {
        let Transmit { to: from, lane, bytes } = traffic;
        let delivery =
            if lane == Lane::Reliable { Delivery::Reliable } else { Delivery::Unreliable };
        self.peers.insert(from);
        self.link.send(direction.address(), Packet { from, channel: 0, delivery, bytes }, now.0);
    }

    /// The next traffic whose time has come by `now`.
    pub fn release(&mut self, direction: Direction, now: LocalTime) -> Option<Transmit> {
        let Packet { from: to, delivery, bytes, .. } =
            self.link.receive(direction.address(), now.0)?;
        let lane = if delivery == Delivery::Reliable { Lane::Reliable } else { Lane::Unreliable };
        Some(Transmit { to, lane, bytes })
    }

    /// Drops the traffic of every peer that is not `connected`.
    pub fn retain(&mut self, connected: impl Fn(PeerId) -> bool) {
        for gone in self.peers.extract_if(.., |peer| !connected(*peer)) {
            self.link.remove(gone);
        }
    }
}

impl Direction {
    /// No peer has a negative id.
    fn address(self) -> PeerId {
        -1 - self as PeerId
    }
}
