//! Who the host is. The game names the first. When a mesh's host leaves, the lowest id takes over.
//!
//! Peers notice a loss at different times, and may for a moment choose differently. So each host but
//! the usual one claims its place until all have joined it, and of two that meet, one yields.

use crate::model::{LocalTime, PeerId, USUAL_HOST};
use crate::wire::Allegiance;

/// For this many seconds after taking over, a host yields to a better one. Transports give up on a
/// silent peer within that time, so that everyone has chosen by then.
const CONTEST_TIME: f64 = 30.0;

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
        Self { named, host: named, shares_game: false, is_heir: false, changed: None }
    }

    pub fn named(&self) -> PeerId {
        self.named
    }

    pub fn host(&self) -> PeerId {
        self.host
    }

    pub fn allegiance(&self) -> Allegiance {
        Allegiance { host: self.host, is_heir: self.is_heir }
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
    pub fn confirm(&mut self) {
        self.changed = None;
    }

    /// Takes `host` for the host from now on.
    pub fn follow(&mut self, host: PeerId, own_id: PeerId, now: LocalTime) -> Continuity {
        (self.host, self.changed) = (host, Some(now));
        self.is_heir = host == own_id && self.shares_game;
        if self.shares_game { Continuity::Kept } else { Continuity::Lost }
    }

    /// On the host: whether peers that do not expect it must be told of it.
    pub fn must_claim(&self) -> bool {
        self.host != USUAL_HOST || self.changed.is_some()
    }

    /// On a client: whether to follow a `rival` that claims to be the host.
    pub fn is_open_to(&self, rival: PeerId, is_host_in_reach: bool) -> bool {
        rival != self.host && (!is_host_in_reach || (self.changed.is_some() && rival < self.host))
    }

    /// On the host: whether it has only just taken over.
    pub fn is_contested(&self, now: LocalTime) -> bool {
        self.changed.is_some_and(|changed| now - changed < CONTEST_TIME)
    }

    /// On the host: whether to give way to a `rival`. One with no game of its own is a player who has
    /// come back, unless it `guards` the game against its clients.
    pub fn yields_to(&self, rival: Allegiance, guards: bool, now: LocalTime) -> bool {
        let is_better = (!rival.is_heir, rival.host) < (!self.is_heir, self.host);
        is_better && (self.is_contested(now) || !(self.shares_game || guards))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heir(host: PeerId) -> Allegiance {
        Allegiance { host, is_heir: true }
    }

    #[test]
    fn an_heir_yields_only_to_a_lower_one_and_only_at_first() {
        let mut succession = Succession::default();
        succession.set_shares_game(true);
        succession.follow(5, 5, LocalTime(100.0));
        let yields = |rival, time| succession.yields_to(rival, true, LocalTime(time));
        assert!(yields(heir(4), 101.0));
        assert!(!yields(heir(6), 101.0) && !yields(heir(4), 131.0));
        assert!(!yields(Allegiance { host: 4, is_heir: false }, 101.0));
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
