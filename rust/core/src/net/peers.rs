//! The peers that the transport has, and this peer's connections to them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::connection::Connection;
use super::limits::Limits;
use super::secrets::{Mint, Secrets};
use crate::model::{Attendance, LocalTime, PeerId};

/// Seconds between hellos until the other side answers. It may not have its network node yet.
const HELLO_INTERVAL: f64 = 1.0;
/// How many of the peers that have left are remembered.
const DEPARTED: usize = 256;

/// A peer that the transport has. It lasts as long as that, whatever the peer says.
#[derive(Debug, Default)]
pub(super) struct Neighbour {
    pub limits: Limits,
    pub secrets: Secrets,
    /// Whether it has answered a hello, and so gets this peer's snapshots.
    pub has_answered: bool,
    /// Whether it has been reported for being another host.
    pub is_reported: bool,
    /// Whether it has been reported for speaking another version. Anyone may have said that in its name.
    pub seems_foreign: bool,
    /// Whether it may still take this peer for the host, which this no longer is.
    pub is_misled: bool,
    next_hello: Option<LocalTime>,
}

impl Neighbour {
    /// Whether it is time for another hello, which this then counts as said.
    pub fn take_turn(&mut self, now: LocalTime) -> bool {
        let is_due = self.next_hello.is_none_or(|next| now >= next);
        if is_due {
            self.wait(now);
        }
        is_due
    }

    pub fn wait(&mut self, now: LocalTime) {
        self.next_hello = Some(now + HELLO_INTERVAL);
    }

    pub fn hurry(&mut self) {
        self.next_hello = None;
    }
}

#[derive(Debug, Default)]
pub(super) struct Peers {
    in_reach: BTreeMap<PeerId, Neighbour>,
    /// To those of them that have said hello, or answered one.
    connections: BTreeMap<PeerId, Connection>,
    /// On the host: each client that sends its snapshots directly to another, with that other.
    direct: BTreeSet<(PeerId, PeerId)>,
    departed: VecDeque<PeerId>,
    /// Some on a transport that does not vouch for senders.
    mint: Option<Mint>,
}

impl Peers {
    /// None yet. With a `secret_seed`, each will have to prove who it is.
    pub fn new(secret_seed: Option<[u8; 32]>) -> Self {
        Self { mint: secret_seed.map(Mint::new), ..Self::default() }
    }

    pub fn is_in_reach(&self, peer: PeerId) -> bool {
        self.in_reach.contains_key(&peer)
    }

    pub fn neighbour(&mut self, peer: PeerId) -> Option<&mut Neighbour> {
        self.in_reach.get_mut(&peer)
    }

    /// All in reach, each with whether it is joined to this peer as its host or its client.
    pub fn neighbours(&mut self) -> impl Iterator<Item = (PeerId, &mut Neighbour, bool)> {
        self.in_reach.iter_mut().map(|(peer, neighbour)| {
            (*peer, neighbour, self.connections.get(peer).is_some_and(Connection::is_joined))
        })
    }

    pub fn all(&self) -> &BTreeMap<PeerId, Connection> {
        &self.connections
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = (PeerId, &mut Connection)> {
        self.connections.iter_mut().map(|(peer, connection)| (*peer, connection))
    }

    pub fn get_mut(&mut self, peer: PeerId) -> Option<&mut Connection> {
        self.connections.get_mut(&peer)
    }

    pub fn is_joined(&self, peer: PeerId) -> bool {
        self.connections.get(&peer).is_some_and(Connection::is_joined)
    }

    pub fn attendance(&self, peer: PeerId, now: LocalTime) -> Attendance {
        match self.connections.get(&peer) {
            Some(connection) if connection.is_lost(now) => Attendance::Silent,
            _ if self.is_in_reach(peer) => Attendance::Present,
            _ if self.departed.contains(&peer) => Attendance::Gone,
            _ => Attendance::Unknown,
        }
    }

    /// Visits each connection, with a test of whether an authority's snapshots go over it.
    pub fn each_mut(
        &mut self,
        (own_id, is_host): (PeerId, bool),
        mut visit: impl FnMut(PeerId, &mut Connection, &dyn Fn(PeerId) -> bool),
    ) {
        for (&to, connection) in &mut self.connections {
            let forwards = is_host && connection.is_joined();
            let has_answered = self.in_reach.get(&to).is_some_and(|it| it.has_answered);
            visit(to, connection, &|authority| match forwards {
                true => authority != to && !self.direct.contains(&(authority, to)),
                false => authority == own_id && has_answered,
            });
        }
    }

    pub fn arrive(&mut self, peer: PeerId) {
        self.in_reach.entry(peer).or_insert_with(|| Neighbour {
            secrets: Secrets::asking_for(self.mint.as_mut().map(Mint::next_secret)),
            ..Neighbour::default()
        });
        self.departed.retain(|departed| *departed != peer);
    }

    pub fn depart(&mut self, peer: PeerId) {
        self.in_reach.remove(&peer);
        self.departed.truncate(DEPARTED - 1);
        self.departed.push_front(peer);
    }

    /// The connection to `peer`, which is made if there is none.
    pub fn connect(&mut self, peer: PeerId, now: LocalTime) -> &mut Connection {
        self.connections.entry(peer).or_insert_with(|| Connection::new(now))
    }

    /// On the host: notes whether client `from` sends its snapshots to `to` by itself.
    pub fn set_direct(&mut self, from: PeerId, to: PeerId, is_linked: bool) {
        if is_linked && self.is_in_reach(to) {
            self.direct.insert((from, to));
        } else {
            self.direct.remove(&(from, to));
        }
    }

    pub fn is_direct(&self, from: PeerId, to: PeerId) -> bool {
        self.direct.contains(&(from, to))
    }

    pub fn forget_direct(&mut self) {
        self.direct.clear();
    }

    /// Ends the connection to a peer, and returns whether there was one.
    pub fn part_from(&mut self, peer: PeerId) -> bool {
        self.neighbour(peer).into_iter().for_each(|it| it.has_answered = false);
        self.direct.retain(|(from, to)| *from != peer && *to != peer);
        self.connections.remove(&peer).is_some()
    }

    /// Ends all connections but the one to `kept`.
    pub fn part_from_all_but(&mut self, kept: PeerId) {
        let others: Vec<_> = self.connections.keys().copied().filter(|it| *it != kept).collect();
        others.into_iter().for_each(|peer| _ = self.part_from(peer));
    }
}
