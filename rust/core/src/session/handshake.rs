//! Connections coming and going.

use super::ledger::Ledger;
use super::peer::Peer;
use super::{Event, Problem, Session};
use crate::clock::{RoundTrip, SharedClock, TickGrid};
use crate::wire::{DropReason, Message};
use crate::{HOST, PeerId};

/// Seconds between hellos until the other side answers. It may not have its network node yet.
const HELLO_INTERVAL: f64 = 1.0;

impl Session {
    /// Starts afresh as peer `local`, or offline. The ledger and the clock are cleared, and
    /// vehicles that were another peer's become this one's.
    pub fn connect(&mut self, local: Option<PeerId>) {
        let before = std::mem::replace(&mut self.local, local);
        self.last_id = local.unwrap_or(self.last_id);
        self.strangers.clear();
        self.hellos.clear();
        self.limits.clear();
        self.outbox.clear();
        if before.is_some() {
            self.player_keys.clear();
            for handle in self.all_handles() {
                let vehicle = &mut self.vehicles[handle.0];
                let was_ours = vehicle.is_predicted() || Some(vehicle.claimed) == before;
                vehicle.orphaned = !was_ours;
                self.events.extend((!was_ours).then_some(Event::Abandoned(handle)));
                self.impose(
                    handle,
                    local.filter(|_| was_ours && before != Some(HOST)).unwrap_or(HOST),
                );
            }
        }
        self.forget_host();
    }

    /// In a mesh: another client can be reached directly, so snapshots go to it that way.
    pub fn peer_in_reach(&mut self, peer: PeerId) {
        if !self.is_host() && peer != HOST {
            self.hellos.entry(peer).or_insert(f64::NEG_INFINITY);
        }
    }

    /// Tells the other peers that this one's network node is going away.
    pub fn say_goodbye(&mut self) {
        self.broadcast(&Message::Goodbye);
    }

    /// A peer has disconnected. The host takes over its vehicles.
    pub fn peer_left(&mut self, peer: PeerId, local: f64) {
        self.limits.remove(&peer);
        self.part_from(peer, local);
    }

    fn part_from(&mut self, peer: PeerId, local: f64) {
        let was_greeted = self.peers.remove(&peer).is_some();
        self.hellos.remove(&peer);
        self.strangers.retain(|stranger| *stranger != peer);
        self.outbox.cancel(peer);
        if !self.is_host() {
            if was_greeted && self.peers.contains_key(&HOST) {
                self.outbox.send_message(HOST, &Message::Direct { peer, linked: false });
            }
            return;
        }
        self.list_new_vehicles(0.0);
        let key = self.player_keys.remove(&peer);
        self.avatars.iter_mut().for_each(|avatars| _ = avatars.remove(&peer));
        self.peers.values_mut().for_each(|other| other.direct.retain(|direct| *direct != peer));
        for id in self.ledger.ids() {
            self.change_seat(id, |seat, rules| seat.disconnect(peer, key.as_deref(), local, rules));
        }
    }

    /// On a client: says hello to the host, and then to the clients in reach, until each answers.
    pub(super) fn say_hellos(&mut self, local: f64) {
        let joined = self.peers.contains_key(&HOST);
        self.hellos.entry(HOST).or_insert(f64::NEG_INFINITY);
        for (peer, last) in &mut self.hellos {
            let answered = self.peers.get(peer).is_some_and(|peer| peer.answered)
                || self.strangers.contains(peer);
            if !answered && (joined || *peer == HOST) && local - *last >= HELLO_INTERVAL {
                *last = local;
                self.outbox.send_message(*peer, &Message::Hello { sent: local });
            }
        }
    }

    pub(super) fn hear_hello(
        &mut self,
        client: PeerId,
        hello_sent: f64,
        arrival: f64,
        local: f64,
    ) -> Result<(), DropReason> {
        let is_host = self.is_host();
        self.limits.entry(client).or_default().admit_hello(local)?;
        if !is_host && (client == HOST || !self.peers.contains_key(&HOST)) {
            return Err(DropReason::UnknownPeer);
        }
        self.peers.entry(client).or_insert_with(|| Peer::new(local)).greet_again(local);
        let host_time = (arrival + local) / 2.0;
        self.outbox.send_message(client, &Message::Welcome { hello_sent, host_time });
        let ticks =
            self.host_ticks.map(|TickGrid { origin, step }| Message::Ticks { origin, step });
        for message in ticks
            .into_iter()
            .chain(self.ledger.iter().flat_map(|(id, entry)| entry.messages(id)))
            .chain(self.notices.messages())
            .take_while(|_| is_host)
        {
            self.outbox.send_message(client, &message);
        }
        Ok(())
    }

    pub(super) fn hear_welcome(
        &mut self,
        from: PeerId,
        trip: RoundTrip,
        local: f64,
    ) -> Result<(), DropReason> {
        if self.is_host() || (from != HOST && !self.peers.contains_key(&HOST)) {
            return Err(DropReason::NotAuthority);
        }
        let peer = self.peers.entry(from).or_insert_with(|| Peer::new(local));
        if std::mem::replace(&mut peer.answered, true) {
            return Err(DropReason::Duplicate);
        } else if from == HOST {
            self.clock.start(trip, local);
        } else {
            self.outbox.send_message(HOST, &Message::Direct { peer: from, linked: true });
        }
        Ok(())
    }

    /// A peer's network node has gone, although it may stay connected and make another.
    pub(super) fn hear_goodbye(&mut self, from: PeerId, local: f64) {
        if from == HOST {
            self.forget_host();
        } else {
            self.part_from(from, local);
        }
        if !self.is_host() {
            self.hellos.insert(from, local);
        }
    }

    /// Reports a peer of another version, once. The host's answer lets that peer report it too.
    pub(super) fn meet_stranger(&mut self, peer: PeerId, version: u8) {
        if self.strangers.contains(&peer) || self.peers.contains_key(&peer) {
            return;
        }
        self.strangers.push(peer);
        self.events.push_back(Event::Problem(None, Problem::Version { peer, version }));
        if self.is_host() {
            self.outbox.send_message(peer, &Message::Welcome { hello_sent: 0.0, host_time: 0.0 });
        }
    }

    /// Forgets all that came from the host, or was told as the host.
    fn forget_host(&mut self) {
        self.peers.clear();
        self.host_heard = 0.0;
        self.ledger = Ledger::default();
        self.notices.clear();
        (self.clock, self.world) = (SharedClock::default(), Default::default());
        (self.timing, self.host_ticks) = (None, None);
        for handle in self.all_handles() {
            self.restart(handle);
        }
    }
}
