//! A bad network between a client's session and its real connection.

use std::collections::BTreeSet;

use super::{Conditions, Delivery, Line, Link, Packet};
use crate::model::{LocalTime, PeerId};
use crate::net::{Lane, Transmit};

/// This peer's id on the detour's link. No real peer has a negative one.
const HERE: PeerId = -1;

/// Holds traffic back in both directions.
#[derive(Debug)]
pub struct Detour {
    link: Link,
    line: Line,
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
        let link = Link::new(Conditions::default(), seed);
        Self { link, line: Line::Wired, peers: BTreeSet::new() }
    }

    /// Applies to traffic from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.link.conditions = conditions;
    }

    /// Gives this peer a line from time `now`, unless it has that one already.
    pub fn set_line(&mut self, line: Line, now: LocalTime) {
        if line != self.line {
            self.line = line;
            self.link.set_line(HERE, line, now.0);
        }
    }

    /// Whether traffic may go past it: it adds nothing, and holds nothing that would be overtaken.
    pub fn is_idle(&self) -> bool {
        self.link.conditions == Conditions::default()
            && self.line == Line::Wired
            && self.link.queues.values().all(|queue| queue.is_empty())
    }

    /// Takes traffic at time `now`. `traffic.to` is the other peer, in either direction.
    pub fn hold(&mut self, direction: Direction, traffic: Transmit, now: LocalTime) {
        let Transmit { to: other, lane, bytes } = traffic;
        let delivery =
            if lane == Lane::Reliable { Delivery::Reliable } else { Delivery::Unreliable };
        self.peers.insert(other);
        let (from, to) = match direction {
            Direction::Out => (HERE, other),
            Direction::In => (other, HERE),
        };
        self.link.send(to, Packet { from, channel: 0, delivery, bytes }, now.0);
    }

    /// The next traffic whose time has come by `now`.
    pub fn release(&mut self, direction: Direction, now: LocalTime) -> Option<Transmit> {
        let (to, Packet { delivery, bytes, .. }) = match direction {
            Direction::Out => {
                self.peers.iter().find_map(|to| Some((*to, self.link.receive(*to, now.0)?)))?
            }
            Direction::In => self.link.receive(HERE, now.0).map(|packet| (packet.from, packet))?,
        };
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
