//! Who this peer is connected to: greetings, goodbyes, and which clients reach each other directly.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::Connection;
use super::limits::Limits;
use super::outbox::{Lane, Outbox};
use crate::model::{DropReason, HOST, LocalTime, PeerId};
use crate::wire::Message;

/// Seconds between hellos until the other side answers. It may not have its network node yet.
const HELLO_INTERVAL: f64 = 1.0;

/// The default is offline.
#[derive(Debug, Default)]
pub(super) struct Peers {
    own_id: Option<PeerId>,
    /// On the host, the clients that have said hello. On a client, the host once it has answered,
    /// and the clients in reach that have said either.
    connections: BTreeMap<PeerId, Connection>,
    /// On a client: the peers in reach, and when each was last said hello to.
    in_reach: BTreeMap<PeerId, LocalTime>,
    /// On a client: those that have answered.
    answered: BTreeSet<PeerId>,
    /// On the host: each client that sends its snapshots directly to another, with that other.
    direct: BTreeSet<(PeerId, PeerId)>,
    /// The peers that have been reported for speaking another version.
    strangers: BTreeSet<PeerId>,
    limits: BTreeMap<PeerId, Limits>,
}

impl Peers {
    pub fn new(own_id: Option<PeerId>) -> Self {
        Self { own_id, ..Self::default() }
    }

    pub fn own_id(&self) -> Option<PeerId> {
        self.own_id
    }

    /// Offline, a peer is its own host.
    pub fn is_host(&self) -> bool {
        self.own_id.is_none_or(|id| id == HOST)
    }

    pub fn all(&self) -> &BTreeMap<PeerId, Connection> {
        &self.connections
    }

    pub fn get_mut(&mut self, peer: PeerId) -> Option<&mut Connection> {
        self.connections.get_mut(&peer)
    }

    /// Visits each connection, with a test of whether an authority's snapshots go over it.
    pub fn each_mut(
        &mut self,
        mut visit: impl FnMut(PeerId, &mut Connection, &dyn Fn(PeerId) -> bool),
    ) {
        let is_host = self.is_host();
        for (&to, connection) in &mut self.connections {
            visit(to, connection, &|authority| match is_host {
                true => authority != to && !self.direct.contains(&(authority, to)),
                false => Some(authority) == self.own_id && self.answered.contains(&to),
            });
        }
    }

    /// Whether bytes from `from` are worth reading, and within its rate.
    pub fn admit(
        &mut self,
        from: PeerId,
        lane: Lane,
        size: usize,
        now: LocalTime,
    ) -> Result<(), DropReason> {
        match self.own_id {
            None => Err(DropReason::UnknownPeer),
            Some(own_id) if own_id == from => Err(DropReason::UnknownPeer),
            Some(_) if from == HOST => Ok(()),
            Some(own_id) if own_id != HOST && !self.in_reach.contains_key(&from) => {
                Err(DropReason::NotAuthority)
            }
            Some(_) => self.limits.entry(from).or_default().admit(lane, size, now),
        }
    }

    pub fn note_in_reach(&mut self, peer: PeerId) {
        if !self.is_host() && peer != HOST {
            self.in_reach.entry(peer).or_insert(LocalTime::LONG_AGO);
        }
    }

    /// On a client: says hello to the host, and then to the clients in reach, until each answers.
    pub fn say_hellos(&mut self, now: LocalTime, outbox: &mut Outbox) {
        let has_joined = self.connections.contains_key(&HOST);
        self.in_reach.entry(HOST).or_insert(LocalTime::LONG_AGO);
        for (peer, last) in &mut self.in_reach {
            let has_answered = self.answered.contains(peer) || self.strangers.contains(peer);
            if !has_answered && (has_joined || *peer == HOST) && now - *last >= HELLO_INTERVAL {
                *last = now;
                outbox.send_message(*peer, &Message::Hello { sent: now.0 });
            }
        }
    }

    pub fn hear_hello(&mut self, from: PeerId, now: LocalTime) -> Result<(), DropReason> {
        self.limits.entry(from).or_default().admit_hello(now)?;
        if !self.is_host() && (from == HOST || !self.connections.contains_key(&HOST)) {
            return Err(DropReason::UnknownPeer);
        }
        self.connections.entry(from).or_insert_with(|| Connection::new(now)).greet_again(now);
        Ok(())
    }

    pub fn hear_welcome(&mut self, from: PeerId, now: LocalTime) -> Result<(), DropReason> {
        if self.is_host() || (from != HOST && !self.connections.contains_key(&HOST)) {
            return Err(DropReason::NotAuthority);
        }
        self.connections.entry(from).or_insert_with(|| Connection::new(now));
        self.answered.insert(from).then_some(()).ok_or(DropReason::Duplicate)
    }

    /// On the host: notes whether client `from` sends its snapshots to `to` by itself.
    pub fn hear_direct(&mut self, from: PeerId, to: PeerId, is_linked: bool) {
        if is_linked && self.connections.contains_key(&to) {
            self.direct.insert((from, to));
        } else {
            self.direct.remove(&(from, to));
        }
    }

    /// Whether a peer that speaks another version is yet to be reported.
    pub fn meet_stranger(&mut self, peer: PeerId) -> bool {
        !self.connections.contains_key(&peer) && self.strangers.insert(peer)
    }

    /// Ends the connection to a peer, and returns whether there was one.
    pub fn part_from(&mut self, peer: PeerId) -> bool {
        self.in_reach.remove(&peer);
        self.answered.remove(&peer);
        self.strangers.remove(&peer);
        self.direct.retain(|(from, to)| *from != peer && *to != peer);
        self.connections.remove(&peer).is_some()
    }

    /// Ends all connections, since the host has gone.
    pub fn part_from_all(&mut self) {
        self.connections.clear();
        self.answered.clear();
    }

    /// On a client: a peer that has said goodbye stays connected, and may make another node.
    pub fn await_return(&mut self, peer: PeerId, now: LocalTime) {
        if !self.is_host() {
            self.in_reach.insert(peer, now);
        }
    }

    /// A peer's rate limits last as long as its transport does, whatever it says.
    pub fn forget_limits(&mut self, peer: PeerId) {
        self.limits.remove(&peer);
    }
}
