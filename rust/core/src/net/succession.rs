//! Who the host is. The game names the first. When a mesh's host leaves, the lowest id takes over.
//!
//! Peers notice a loss at different times, and may for a moment choose differently. So each host but
//! the usual one claims its place until all have joined it, and of two that meet, one yields.
//!
//! A host can also hand the game over, and the next may pass it on before all have heard of that. So
//! the hand-overs are counted, and the count, or *term*, tells old news of a host from new.

use std::cmp::Reverse;

use crate::model::{LocalTime, PeerId, USUAL_HOST};
use crate::wire::Allegiance;

/// For this many seconds after taking over, a host yields to a better one. Transports give up on a
/// silent peer within that time, so that everyone has chosen by then.
const CONTEST_TIME: f64 = 30.0;
/// A peer that is handed the game after a silence waits for news for up to this many seconds.
const CATCHING_UP_TIME: f64 = 2.0;

/// What a new host means for the game that this peer has been in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Continuity {
    /// Ledger and clock go on.
    Kept,
    /// There was none to speak of, and all starts afresh.
    Lost,
}

#[derive(Debug)]
pub(super) struct Succession {
    /// The host that the game has named.
    named: PeerId,
    host: PeerId,
    term: u32,
    /// On the host: the peer that gets the game as soon as it holds the whole ledger.
    successor: Option<PeerId>,
    /// On a client that has been handed the game, and catches up first: the term that it will have, and
    /// when it takes over at the latest.
    offer: Option<(u32, LocalTime)>,
    /// On a client: the peer that its host has named in its own place, in what seemed to be old news.
    hearsay: Option<PeerId>,
    /// Whether this peer holds a whole ledger that another has held too.
    shares_game: bool,
    /// Whether this peer is a host that has taken such a ledger over.
    is_heir: bool,
    /// When the host took the place of another. A client forgets it once that has answered.
    changed: Option<LocalTime>,
}

impl Default for Succession {
    fn default() -> Self {
        Self::under(USUAL_HOST)
    }
}

impl Succession {
    /// Before any game, with the host that has been `named`.
    pub fn under(named: PeerId) -> Self {
        Self {
            named,
            host: named,
            term: 0,
            successor: None,
            offer: None,
            hearsay: None,
            shares_game: false,
            is_heir: false,
            changed: None,
        }
    }

    pub fn named(&self) -> PeerId {
        self.named
    }

    pub fn host(&self) -> PeerId {
        self.host
    }

    pub fn allegiance(&self) -> Allegiance {
        Allegiance { host: self.host, is_heir: self.is_heir, term: self.term }
    }

    pub fn term(&self) -> u32 {
        self.term
    }

    pub fn hearsay(&self) -> Option<PeerId> {
        self.hearsay
    }

    pub fn successor(&self) -> Option<PeerId> {
        self.successor
    }

    pub fn set_successor(&mut self, successor: Option<PeerId>) {
        self.successor = successor;
    }

    pub fn offer(&self) -> Option<(u32, LocalTime)> {
        self.offer
    }

    pub fn note_offer(&mut self, term: u32, now: LocalTime) {
        self.offer.get_or_insert((term, now + CATCHING_UP_TIME));
    }

    pub fn shares_game(&self) -> bool {
        self.shares_game
    }

    pub fn name(&mut self, host: PeerId) {
        self.named = host;
    }

    pub fn set_shares_game(&mut self, shares_game: bool) {
        self.shares_game = shares_game;
    }

    /// On a client: the host has answered, so no other's claim counts any more.
    pub fn confirm(&mut self, term: u32) {
        (self.term, self.changed, self.hearsay) = (term, None, None);
    }

    /// Takes `host` for the host from now on.
    pub fn follow(
        &mut self,
        host: PeerId,
        term: u32,
        own_id: PeerId,
        now: LocalTime,
    ) -> Continuity {
        (self.host, self.term, self.changed) = (host, term, Some(now));
        (self.successor, self.offer, self.hearsay) = (None, None, None);
        self.is_heir = host == own_id && self.shares_game;
        if self.shares_game { Continuity::Kept } else { Continuity::Lost }
    }

    /// On the host: whether peers that do not expect it must be told of it.
    pub fn must_claim(&self) -> bool {
        self.host != USUAL_HOST || self.changed.is_some()
    }

    /// On a client whose host has yet to answer: takes that peer's `word` that another is the host, and
    /// returns whether it is news. It may be from before the peer got the game.
    pub fn weigh(&mut self, word: Allegiance) -> bool {
        self.hearsay = Some(word.host);
        !self.shares_game || rank(word) > rank(self.allegiance())
    }

    /// On a client: whether to follow a `rival` that claims to be the host.
    pub fn is_open_to(&self, rival: Allegiance, is_host_in_reach: bool) -> bool {
        let has_game = rival.is_heir || !self.shares_game;
        let is_better =
            self.changed.is_some() && has_game && rival.host < self.host && rival.term >= self.term;
        rival.host != self.host
            && (!is_host_in_reach || is_better || self.hearsay == Some(rival.host))
    }

    /// On the host: whether it has only just taken over.
    pub fn is_contested(&self, now: LocalTime) -> bool {
        self.changed.is_some_and(|changed| now - changed < CONTEST_TIME)
    }

    /// On the host: whether to give way to a `rival`. One with no game of its own is a player who has
    /// come back, unless it `guards` the game against its clients.
    pub fn yields_to(&self, rival: Allegiance, guards: bool, now: LocalTime) -> bool {
        let is_better = (rival.is_heir, rank(rival)) > (self.is_heir, rank(self.allegiance()));
        let is_unsettled = self.is_contested(now) || !(self.shares_game || guards);
        (is_better && is_unsettled) || self.successor == Some(rival.host)
    }
}

/// Of two hosts, the one with the higher rank is the later choice.
fn rank(allegiance: Allegiance) -> impl Ord {
    (allegiance.term, Reverse(allegiance.host))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heir(host: PeerId) -> Allegiance {
        Allegiance { host, is_heir: true, term: 0 }
    }

    #[test]
    fn an_heir_yields_only_to_a_lower_one_and_only_at_first() {
        let mut succession = Succession::default();
        succession.set_shares_game(true);
        succession.follow(5, 0, 5, LocalTime(100.0));
        let yields = |rival, time| succession.yields_to(rival, true, LocalTime(time));
        assert!(yields(heir(4), 101.0));
        assert!(!yields(heir(6), 101.0) && !yields(heir(4), 131.0));
        assert!(!yields(Allegiance { host: 4, is_heir: false, term: 0 }, 101.0));
    }

    #[test]
    fn a_first_host_yields_only_while_it_has_no_game_and_guards_none() {
        let mut succession = Succession::default();
        let yields =
            [false, true].map(|guards| succession.yields_to(heir(2), guards, LocalTime(0.0)));
        assert_eq!(yields, [true, false]);
        succession.set_shares_game(true);
        assert!(!succession.yields_to(heir(2), false, LocalTime(0.0)));
    }
}
