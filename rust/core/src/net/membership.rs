//! Peers coming and going: greetings, goodbyes, joining a host, and changing to another.

use super::connection::Connection;
use super::outbox::Outbox;
use super::peers::Peers;
use super::succession::{Continuity, Succession};
use super::{Feeds, Heard, Net, Transport};
use crate::model::{DropReason, LocalTime, NOBODY, PeerId, Problem, USUAL_HOST};
use crate::wire::{Allegiance, Greeting, Message, VERSION};

/// After this many seconds among other peers with no host, that is reported.
const HOSTLESS_PATIENCE: f64 = 3.0;
/// A host that has sent nothing for this many seconds may have died.
const HOST_SILENCE: f64 = 0.5;
/// A hand-over waits for a client that has been silent for up to this many seconds.
const BACKLOG_PATIENCE: f64 = 10.0;

/// What the transport and the game say. After each, the caller asks for [`Net::poll_change`].
impl Net {
    /// Starts afresh on a transport, or with none. Fails if the named host cannot be had on it, and
    /// then takes the usual one.
    pub fn connect(&mut self, transport: Option<Transport>) -> Result<(), Problem> {
        self.outbox = Outbox::new(transport.map_or(0, |it| it.max_bytes));
        self.peers = Peers::new(transport.and_then(|it| it.secret_seed));
        (self.transport, self.has_lost_host) = (transport, false);
        let named = self.succession.named();
        let host = if transport.is_some_and(|it| !it.is_mesh) { USUAL_HOST } else { named };
        self.succession = Succession::under(host);
        self.start_afresh();
        if host == named { Ok(()) } else { Err(Problem::NoMesh(named)) }
    }

    /// The transport has a new peer.
    pub fn note_arrival(&mut self, peer: PeerId) {
        let was_online = self.own_id().is_some();
        self.peers.arrive(peer);
        if self.own_id().is_some() != was_online {
            self.start_afresh();
        }
    }

    /// The transport has lost a peer. If that was a mesh's host, the lowest id takes over among those
    /// that `can_inherit` the game.
    pub fn note_departure(
        &mut self,
        peer: PeerId,
        can_inherit: impl Fn(PeerId) -> bool,
        now: LocalTime,
    ) {
        if !self.peers.is_in_reach(peer) {
            return;
        }
        self.part_from(peer);
        self.peers.depart(peer);
        self.has_lost_host |= peer == self.host();
        if self.succession.successor() == Some(peer) {
            self.succession.set_successor(None);
        }
        match self.transport {
            _ if peer != self.host() => {}
            _ if self.succession.offer().is_some() => {
                self.take_offer(now);
            }
            Some(Transport { own_id, is_mesh: true, .. }) => {
                let knows_heirs = self.succession.shares_game();
                let others = self.peers.neighbours().map(|(peer, ..)| peer);
                let heirs = others.filter(|peer| !knows_heirs || can_inherit(*peer));
                let lowest = heirs.fold(own_id, PeerId::min);
                self.follow(lowest, self.succession.term(), now);
            }
            _ => self.start_afresh(),
        }
    }

    /// The game names the host. On the host of a game under way, that makes it the successor.
    pub fn name_host(&mut self, host: PeerId, now: LocalTime) -> Result<(), Problem> {
        match self.transport {
            None => self.succession = Succession::under(host),
            Some(_) if host == self.host() => self.succession.set_successor(None),
            Some(Transport { is_mesh: false, .. }) => return Err(Problem::NoMesh(host)),
            Some(_) if self.succession.shares_game() && !self.is_reachable(host) => {
                return Err(Problem::AbsentHost(host));
            }
            Some(_) if self.is_host() && self.succession.shares_game() => {
                self.succession.set_successor(Some(host));
            }
            Some(_) => {
                self.send_messages(now);
                self.follow(host, self.succession.term(), now);
            }
        }
        self.succession.name(host);
        Ok(())
    }

    /// Whether this peer waits to hand the game over, or to take it.
    pub fn is_handing_over(&self) -> bool {
        self.succession.successor().is_some() || self.succession.offer().is_some()
    }

    /// Hands the game to a successor that `can_inherit` it, or takes it as that. Either waits until the
    /// two are in touch, or the game would go on from copies that have coasted through a silence. A
    /// successor that hosts a game of its own will never be ready, and is not waited for.
    pub fn hand_over(&mut self, can_inherit: impl Fn(PeerId) -> bool, now: LocalTime) {
        let is_overdue = self.succession.offer().is_some_and(|(_, due)| now >= due);
        if is_overdue || self.is_in_touch(self.host(), now) {
            self.take_offer(now);
        }
        let Some(successor) = self.succession.successor() else { return };
        let is_in_touch = self.is_in_touch(successor, now);
        if let Some(neighbour) = self.peers.neighbour(successor)
            && (neighbour.is_reported || (is_in_touch && can_inherit(successor)))
        {
            self.send_messages(now);
            // What a client has yet to be sent would end with its stream.
            let is_owed = |it: &Connection| {
                it.stream().is_some_and(|stream| stream.sender.has_backlog())
                    && now - it.last_heard() < BACKLOG_PATIENCE
            };
            if !self.peers.all().values().any(is_owed) {
                self.follow(successor, self.succession.term().saturating_add(1), now);
            }
        }
    }

    /// On the host: says whether clients must send their snapshots to it alone.
    pub fn set_relayed(&mut self, is_relayed: bool) {
        if self.is_host() && std::mem::replace(&mut self.is_relayed, is_relayed) != is_relayed {
            self.peers.forget_direct();
            self.feeds.offer_all();
            self.broadcast(&Message::Routing { is_relayed }, NOBODY);
        }
    }

    /// Tells the other peers that this one's network node is going away.
    pub fn say_goodbye(&mut self, now: LocalTime) {
        self.send_messages(now);
        self.peers.all().keys().for_each(|to| self.outbox.send_message(*to, &Message::Goodbye));
    }

    /// Whether this peer has gone online or offline, or has another host, since the last call.
    pub fn poll_change(&mut self) -> Option<Continuity> {
        self.change.take()
    }

    /// Says hello to those who have not answered yet. Fails once if there has long been no host.
    pub fn say_hellos(&mut self, now: LocalTime) -> Result<(), Problem> {
        let Some(Transport { is_mesh, .. }) = self.transport else { return Ok(()) };
        self.watch_host(now);
        let (allegiance, links) = (self.succession.allegiance(), self.links_to_clients());
        let claims = self.is_host() && is_mesh && self.succession.must_claim();
        let (hearsay, mut has_company) = (self.succession.hearsay(), false);
        for (peer, neighbour, is_joined) in self.peers.neighbours() {
            let wants_answer = match peer == allegiance.host || claims {
                true => !is_joined,
                // If that peer is the host, a hello makes it say so.
                false if hearsay == Some(peer) => true,
                false => neighbour.is_misled || (links && !neighbour.has_answered),
            };
            if wants_answer && !neighbour.is_reported && neighbour.take_turn(now) {
                self.outbox.send_message(peer, &Message::Hello { sent: now.0, allegiance });
            }
            has_company = true;
        }
        // A star without peer 1 has lost its server, which the game hears of by itself.
        let is_misnamed = has_company && is_mesh;
        if !is_misnamed || self.own_id().is_some() {
            self.hostless_until = None;
        } else if now > *self.hostless_until.get_or_insert(now + HOSTLESS_PATIENCE) {
            self.hostless_until = Some(LocalTime::NEVER);
            return Err(Problem::NoHost(allegiance.host));
        }
        Ok(())
    }
}

/// What other peers say.
impl Net {
    pub(super) fn hear_hello(
        &mut self,
        from: PeerId,
        theirs: Allegiance,
        hello_sent: f64,
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        self.peers.neighbour(from).ok_or(DropReason::UnknownPeer)?.limits.admit_hello(now)?;
        if self.is_host()
            && theirs.host != self.host()
            && let Some(connection) = self.peers.get_mut(from)
        {
            // It may have been this peer's client until now.
            connection.leave();
        }
        if theirs.host == from {
            return Ok(self.hear_claim(theirs, now));
        }
        // Hellos and welcomes come in order, so a host's word after its welcome is always news.
        let is_handed_over = self.is_mesh()
            && from == self.host()
            && self.is_reachable(theirs.host)
            && (self.peers.is_joined(from) || self.succession.weigh(theirs));
        // A host whose network node is new may not know yet that it is one.
        let is_called = self.is_mesh()
            && self.own_id().is_none()
            && self.transport.is_some_and(|it| it.own_id == theirs.host);
        if is_handed_over && self.own_id() == Some(theirs.host) && !self.is_in_touch(from, now) {
            self.succession.note_offer(theirs.term, now);
            return Ok(Heard::Nothing);
        } else if is_handed_over || is_called {
            self.follow(theirs.host, theirs.term, now);
        }
        let is_host = self.is_host();
        if !is_host && self.own_id() == Some(theirs.host) {
            self.peers.neighbour(from).into_iter().for_each(|it| it.is_misled = true);
        }
        if theirs.host != self.host() || !(is_host || is_handed_over || self.links_to_clients()) {
            return Err(DropReason::UnknownPeer);
        }
        let greeting = self.clock.greeting(hello_sent, now);
        let allegiance = self.succession.allegiance();
        self.outbox.send_message(from, &Message::Welcome { greeting, allegiance });
        self.feeds.offer_all();
        let connection = self.peers.connect(from, now);
        connection.greet_again(now);
        if !is_host {
            return Ok(Heard::Nothing);
        } else if connection.awaits_first_word() {
            // A slow handshake repeats its hello, and what has been sent so far still holds.
            return Ok(Heard::Greeted);
        }
        connection.join();
        self.succession.set_shares_game(true);
        self.clock.ticks_message().inspect(|ticks| self.send(from, ticks));
        self.send(from, &Message::Routing { is_relayed: self.is_relayed });
        self.send_scoreboard(from);
        Ok(Heard::Joined)
    }

    pub(super) fn hear_welcome(
        &mut self,
        from: PeerId,
        theirs: Allegiance,
        greeting: Greeting,
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        let (host, links) = (self.host(), self.links_to_clients());
        if theirs.host != host || self.is_host() {
            return Err(DropReason::NotAuthority);
        } else if from == host {
            return self.join_host(theirs, greeting, now);
        }
        let neighbour = self.peers.neighbour(from).ok_or(DropReason::UnknownPeer)?;
        neighbour.is_misled = false;
        if !links || std::mem::replace(&mut neighbour.has_answered, true) {
            return Err(DropReason::Duplicate);
        }
        self.peers.connect(from, now);
        self.feeds.offer_all();
        self.send(host, &Message::Direct { peer: from, linked: true });
        Ok(Heard::Nothing)
    }

    /// The sender stays connected, and may make another node.
    pub(super) fn hear_goodbye(&mut self, from: PeerId, now: LocalTime) -> Heard {
        self.part_from(from);
        self.peers.neighbour(from).into_iter().for_each(|neighbour| neighbour.wait(now));
        // A mesh's host may be about to disconnect, and then its game is needed.
        let may_inherit = self.is_mesh() && self.succession.shares_game();
        match from == self.host() {
            true if may_inherit => Heard::Nothing,
            true => {
                self.forget_game();
                Heard::HostLeft
            }
            false => Heard::Left,
        }
    }

    /// A peer has spoken another `version`. That is said once.
    pub(super) fn hear_stranger(&mut self, from: PeerId, version: u8) -> Result<Heard, DropReason> {
        let is_greeted = self.is_greeted(from);
        let neighbour = self.peers.neighbour(from).ok_or(DropReason::UnknownPeer)?;
        if is_greeted || std::mem::replace(&mut neighbour.seems_foreign, true) {
            return Err(DropReason::WrongVersion);
        }
        self.count_drop(DropReason::WrongVersion);
        if self.is_host() {
            // The answer lets the other side report it too.
            let allegiance = self.succession.allegiance();
            let welcome = Message::Welcome { greeting: Greeting::default(), allegiance };
            self.outbox.send_message(from, &welcome);
        }
        Ok(Heard::Problem(Problem::Version { peer: from, version, ours: VERSION }))
    }

    /// On a client: takes the host's word on whether snapshots must go through it.
    pub(super) fn hear_routing(&mut self, is_relayed: bool) {
        self.is_relayed = is_relayed;
        let host = self.host();
        if is_relayed {
            return self.peers.part_from_all_but(host);
        }
        let linked =
            self.peers.neighbours().filter(|(peer, it, _)| *peer != host && it.has_answered);
        for peer in linked.map(|(peer, ..)| peer).collect::<Vec<_>>() {
            self.send(host, &Message::Direct { peer, linked: true });
        }
    }

    pub(super) fn part_from(&mut self, peer: PeerId) {
        self.outbox.cancel(peer);
        if self.peers.part_from(peer) {
            self.send(self.host(), &Message::Direct { peer, linked: false });
        }
    }

    fn hear_claim(&mut self, rival: Allegiance, now: LocalTime) -> Heard {
        let (host, succession) = (self.host(), &self.succession);
        let follows = match self.is_host() {
            true => succession.yields_to(rival, self.is_relayed, now),
            // It has given the game away and got it back, and this peer must join it again.
            false if rival.host == host => self.peers.is_joined(host),
            false => succession.is_open_to(rival, self.peers.is_in_reach(host)),
        };
        if !self.is_mesh() {
            return Heard::Nothing;
        } else if follows {
            self.follow(rival.host, rival.term, now);
        } else if self.is_host() && !succession.is_contested(now) && self.note_reported(rival.host)
        {
            return Heard::Problem(Problem::OtherHost(rival.host));
        }
        Heard::Nothing
    }

    fn join_host(
        &mut self,
        Allegiance { is_heir, term, .. }: Allegiance,
        greeting: Greeting,
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        let (host, shares_game) = (self.host(), self.succession.shares_game());
        if self.peers.is_joined(host) {
            return Err(DropReason::Duplicate);
        } else if shares_game && !is_heir {
            self.forget_game();
        }
        self.clock.hear_welcome(greeting, shares_game && is_heir, now);
        self.succession.confirm(term);
        self.peers.connect(host, now).join();
        self.peers.neighbour(host).into_iter().for_each(|it| it.has_answered = true);
        self.feeds.offer_all();
        Ok(Heard::Welcomed { has_lost_game: shares_game && !is_heir })
    }

    /// Whether there is no silence of `peer` to get over.
    fn is_in_touch(&self, peer: PeerId, now: LocalTime) -> bool {
        self.peers.all().get(&peer).is_none_or(|it| it.is_in_touch(now))
    }

    /// Becomes the host, if it has been handed the game.
    fn take_offer(&mut self, now: LocalTime) {
        if let Some((own_id, (term, _))) = self.own_id().zip(self.succession.offer()) {
            self.follow(own_id, term, now);
        }
    }

    /// Takes `host` for the host from now on. The connections go on carrying snapshots meanwhile.
    fn follow(&mut self, host: PeerId, term: u32, now: LocalTime) {
        let (Some(Transport { own_id, .. }), was_host) = (self.transport, self.is_host()) else {
            return;
        };
        for (peer, neighbour, is_joined) in self.peers.neighbours() {
            neighbour.is_misled = (neighbour.is_misled || (was_host && is_joined)) && peer != host;
            neighbour.has_answered |= is_joined;
            neighbour.hurry();
        }
        self.peers.all_mut().for_each(|(_, connection)| connection.leave());
        self.peers.forget_direct();
        self.scoreboard = Default::default();
        if self.succession.follow(host, term, own_id, now) == Continuity::Lost {
            return self.start_afresh();
        } else if host == own_id {
            self.clock.take_over();
        }
        self.change.get_or_insert(Continuity::Kept);
    }

    fn start_afresh(&mut self) {
        self.forget_game();
        self.change = Some(Continuity::Lost);
    }

    fn forget_game(&mut self) {
        self.peers.part_from_all_but(NOBODY);
        self.clock.forget_host();
        self.scoreboard = Default::default();
        self.succession.set_shares_game(false);
        // No client may be sent to until the host has said so.
        (self.feeds, self.is_relayed) = (Feeds::default(), true);
    }

    /// Whether this is a client that exchanges snapshots directly with other clients.
    fn links_to_clients(&self) -> bool {
        self.is_mesh()
            && (!self.is_relayed || self.is_host_silent)
            && self.peers.is_joined(self.host())
    }

    /// A host that has died relays nothing, and its transport may take long to say so. So while it is
    /// silent, the clients of a mesh send to each other even if it has forbidden that.
    fn watch_host(&mut self, now: LocalTime) {
        let host = self.peers.all().get(&self.host()).filter(|it| it.is_joined());
        let is_silent = host.is_some_and(|it| now - it.last_heard() > HOST_SILENCE);
        let was_silent = std::mem::replace(&mut self.is_host_silent, is_silent);
        if was_silent && !is_silent && self.is_relayed && self.peers.is_joined(self.host()) {
            self.peers.part_from_all_but(self.host());
        }
    }

    fn is_reachable(&self, peer: PeerId) -> bool {
        self.transport.is_some_and(|it| it.own_id == peer) || self.peers.is_in_reach(peer)
    }

    /// Returns whether that is the first time.
    fn note_reported(&mut self, peer: PeerId) -> bool {
        self.peers.neighbour(peer).is_some_and(|it| !std::mem::replace(&mut it.is_reported, true))
    }
}
