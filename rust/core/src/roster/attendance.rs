//! What the host does about peers that leave, return, never come or were the host before it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Host, Seat};
use crate::model::{Attendance, Handle, LocalTime, NOBODY, PeerId, PlayerKey, USUAL_HOST};
use crate::wire::{Message, Player};

/// A peer that has never been seen has this many seconds to turn up for its vehicles.
const GRACE: f64 = 2.0;
/// A new host waits this many seconds for the nodes of the entries that it has inherited.
const NODE_PATIENCE: f64 = 10.0;

/// The peers that the ledger names.
#[derive(Debug, Default)]
pub(super) struct Roll {
    /// Each that has been given a seat or a vehicle, with when it first was.
    holders: BTreeMap<PeerId, LocalTime>,
    /// Those whose vehicles the host simulates until they turn up.
    awaited: BTreeSet<PeerId>,
    /// When inherited entries that still have no node here are closed.
    nodes_due: Option<LocalTime>,
}

impl Roll {
    pub fn add(&mut self, seat: &Seat, now: LocalTime) {
        for peer in [seat.driver, seat.authority].into_iter().filter(|peer| *peer != NOBODY) {
            self.holders.entry(peer).or_insert(now);
        }
    }
}

impl Host<'_> {
    /// Names the player behind `peer`, who gets any seat that is kept under that name, or that an
    /// older connection of the same player still has.
    pub fn set_player_key(&mut self, peer: PeerId, name: &str) {
        let (key, now, rules) = (PlayerKey::of(name), self.now.shared.0, self.rules.seats);
        let mut players = self.register.players.iter();
        let older =
            players.find(|(it, player)| **it != peer && player.key == Some(key)).map(|it| *it.0);
        older.inspect(|older| self.change_player(*older, |player| player.key = None));
        self.change_player(peer, |player| player.key = Some(key));
        self.change_seats(|seat| {
            older.inspect(|older| seat.disconnect(*older, Some(key), now, &rules));
            seat.recognise(peer, key);
        });
    }

    /// Takes over the vehicles of a peer that has gone.
    pub(super) fn part_from(&mut self, peer: PeerId) {
        self.state.roll.holders.remove(&peer);
        self.state.roll.awaited.remove(&peer);
        let (key, now, rules) = (self.key_of(peer), self.now.shared.0, self.rules.seats);
        self.change_player(peer, |player| *player = Player::default());
        self.change_seats(|seat| seat.disconnect(peer, key, now, &rules));
    }

    /// Takes over the vehicles of a client whose network node has gone. It may be reloading its level,
    /// so those that were spawned for it wait for it.
    pub(super) fn see_off(&mut self, peer: PeerId) {
        let (key, now, rules) = (self.key_of(peer), self.now.shared.0, self.rules.seats);
        self.change_player(peer, |player| *player = Player::default());
        for id in self.register.ledger.ids() {
            let is_its = self.register.ledger.get(id).is_some_and(|entry| entry.owner == peer);
            let leave = if is_its { Seat::wait_for } else { Seat::disconnect };
            self.change_seat(id, |seat| leave(seat, peer, key, now, &rules));
        }
    }

    /// Gives those back to a client that has joined again. Its new nodes have their own places and values.
    pub(super) fn take_back(&mut self, peer: PeerId) {
        for id in self.register.ledger.ids() {
            if let Some(entry) =
                self.register.ledger.get_mut(id).filter(|it| it.seat().awaits(peer))
            {
                entry.is_released = true;
                self.change_seat(id, |seat| seat.welcome(peer));
            }
        }
    }

    /// Leaves no vehicle with a peer that is not there, and gives each back when it is.
    pub(super) fn call_roll(&mut self, attendance: impl Fn(PeerId) -> Attendance) {
        let (Roll { holders, awaited, nodes_due }, now) = (&mut self.state.roll, self.now.local);
        let are_nodes_due = nodes_due.take_if(|due| now >= *due).is_some();
        let is_absent = |peer: &PeerId, since: &mut LocalTime| match attendance(*peer) {
            Attendance::Present => false,
            Attendance::Unknown => now - *since > GRACE,
            Attendance::Silent | Attendance::Gone => true,
        };
        let is_settled =
            |peer: &PeerId| matches!(attendance(*peer), Attendance::Present | Attendance::Gone);
        let absent = holders.extract_if(.., is_absent).map(|(peer, _)| peer);
        for peer in absent.chain(awaited.extract_if(.., is_settled)).collect::<Vec<_>>() {
            match attendance(peer) {
                Attendance::Present => self.change_seats(|seat| seat.welcome(peer)),
                Attendance::Gone => self.part_from(peer),
                Attendance::Silent | Attendance::Unknown => self.wait_for(peer),
            }
        }
        if are_nodes_due {
            let mut ids = self.register.ledger.ids();
            ids.retain(|id| self.register.handle_of(*id).is_none());
            ids.into_iter().for_each(|id| self.drop_entry(id));
        }
    }

    /// Goes on with the ledger of `last_host`. What that simulated as the host is this peer's now.
    pub(super) fn take_over(&mut self, last_host: PeerId) {
        let own_id = self.register.own_id();
        self.register.ledger.inherit(self.now.local);
        self.state.roll.nodes_due = Some(self.now.local + NODE_PATIENCE);
        for id in self.register.ledger.ids() {
            let Some(entry) = self.register.ledger.get_mut(id) else { continue };
            let (viewers, seat) = (entry.viewers().clone(), entry.seat());
            let has_seen =
                viewers.include(own_id) || [seat.driver, seat.authority].contains(&own_id);
            (entry.is_released, entry.is_concealed) = (false, false);
            if !has_seen || entry.handle.is_none() {
                entry.is_heard = false;
                self.search_for(id);
            }
            self.inherit_terms(id, viewers);
            self.note_hands(id);
            self.change_seat(id, |seat| {
                if (seat.driver, seat.authority) == (NOBODY, last_host) {
                    seat.authority = NOBODY;
                }
            });
            self.publish_terms(id);
            self.register.follow_limit(id);
        }
        self.register.all().into_iter().for_each(|handle| self.register.repeat_wish(handle));
    }

    /// The seat that a vehicle's entry opens with. Godot gives every node to peer 1, which in a game
    /// with no such peer means the host.
    pub(super) fn first_seat(
        &mut self,
        handle: Handle,
        attendance: impl Fn(PeerId) -> Attendance,
    ) -> Seat {
        let (host, member) = (self.register.own_id(), self.register.member_mut(handle));
        let claimant = member.claimed.max(USUAL_HOST);
        match attendance(claimant) {
            Attendance::Unknown if claimant == USUAL_HOST => member.claimed = host,
            Attendance::Gone => (member.claimed, member.is_orphan) = (host, true),
            _ => {}
        }
        self.register.seat_of(handle)
    }

    /// Changes what is known of a peer, and tells those who may need it as the next host.
    pub(super) fn change_player(&mut self, peer: PeerId, change: impl FnOnce(&mut Player)) {
        let before = self.register.players.remove(&peer).unwrap_or_default();
        let mut player = before;
        change(&mut player);
        if player != Player::default() {
            self.register.players.insert(peer, player);
        }
        if player != before && self.register.has_heirs() {
            self.broadcast(Message::Player { peer, player });
        }
    }

    fn wait_for(&mut self, peer: PeerId) {
        self.state.roll.awaited.insert(peer);
        let (key, now, rules) = (self.key_of(peer), self.now.shared.0, self.rules.seats);
        self.change_seats(|seat| seat.wait_for(peer, key, now, &rules));
    }

    fn key_of(&self, peer: PeerId) -> Option<PlayerKey> {
        self.register.players.get(&peer)?.key
    }

    fn change_seats(&mut self, change: impl Fn(&mut Seat)) {
        self.register.ledger.ids().into_iter().for_each(|id| self.change_seat(id, &change));
    }
}
