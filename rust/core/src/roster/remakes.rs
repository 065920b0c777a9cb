//! Nodes that are made anew under the same key, as when every peer loads the next track in its own time.
//!
//! The host closes the old entry and opens a new one. A client that is still on the old track has a
//! node with that key, which must keep off the new entry. But the client may also have been quicker than
//! the host, and then its node is the right one. Nothing names a track, so it goes by when it made its node.
//! While the host has freed none of the client's own vehicles, there is no new track, and old nodes may join.

use super::{Change, Register};
use crate::model::{Event, Handle, LocalTime, Problem, VehicleId};

/// A node that is made within this many seconds after its entry came was made for that entry.
const SAME_MOMENT: f64 = 1.0;
/// A client may have loaded this many seconds sooner than the host, and still join at once.
const HEAD_START: f64 = 30.0;
/// An outdated node that is still there after this many seconds is reported.
const PATIENCE: f64 = 60.0;

/// On a client: what an entry has had to do with this peer's nodes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeHistory {
    /// A node that is made until then was made for this entry.
    expected_until: Option<LocalTime>,
    has_had_node: bool,
}

/// On a client: which of the host's nodes one of its own stands for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vintage {
    made: LocalTime,
    /// Until this age it may have been made for an entry that has yet to come. None if it surely was not.
    doubtful_age: Option<f64>,
    /// Some once the host has freed its counterpart.
    outdated: Option<Outdated>,
}

#[derive(Clone, Copy, Debug)]
struct Outdated {
    since: LocalTime,
    until: LocalTime,
    /// Whether this peer has driven or simulated it.
    was_own: bool,
}

impl Vintage {
    pub fn made_at(made: LocalTime) -> Self {
        Self { made, ..Self::default() }
    }

    /// Forgets what a host has done, when the game with it is over.
    pub fn forget_host(&mut self) {
        self.outdated = None;
    }
}

impl Register {
    /// Any node that this peer makes now for an entry is made for that very one.
    pub(super) fn expect_node(&mut self, id: VehicleId) {
        if let Some(entry) = self.ledger.get_mut(id) {
            entry.nodes.expected_until = Some(self.now + SAME_MOMENT);
        }
    }

    /// Notes that a vehicle has joined an entry.
    pub(super) fn date_node(&mut self, handle: Handle, id: VehicleId) {
        let made = self.member(handle).vintage.made;
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let is_expected = entry.nodes.expected_until.is_some_and(|until| made <= until);
        let doubtful_age = match std::mem::replace(&mut entry.nodes.has_had_node, true) {
            true => Some(HEAD_START),
            false if is_expected => None,
            false => Some(0.0),
        };
        self.member_mut(handle).vintage = Vintage { made, doubtful_age, outdated: None };
    }

    /// The host has freed its node of a vehicle, so this peer's joins no entry any more. One that may be
    /// of the next track already does after a while, which is longer the longer it has been in use.
    pub(super) fn outdate(&mut self, id: VehicleId) {
        let Some((handle, seat)) = self.handle_of(id).zip(self.seat(id)) else { return };
        let was_own = [seat.driver, seat.authority].contains(&self.own_id());
        let (now, vintage) = (self.now, &mut self.member_mut(handle).vintage);
        let until = match vintage.doubtful_age {
            Some(age) => now + (now - vintage.made - age),
            None => LocalTime::NEVER,
        };
        vintage.outdated = Some(Outdated { since: now, until, was_own });
    }

    pub(super) fn is_outdated(&self, handle: Handle) -> bool {
        let outdated =
            |it: Handle| self.member(it).vintage.outdated.filter(|it| self.now < it.until);
        let is_own = |it: Handle| outdated(it).is_some_and(|it| it.was_own);
        outdated(handle).is_some() && (is_own(handle) || self.all().into_iter().any(is_own))
    }

    /// Reports an outdated node that has long kept its peer from a new entry.
    pub(super) fn report_outdated(&mut self, handle: Handle) {
        let member = self.member(handle);
        if member.vintage.outdated.is_some_and(|it| self.now - it.since > PATIENCE)
            && self.ledger.id_of(&member.key).is_some()
        {
            self.push(Change::Event(Event::Problem(Some(handle), Problem::Outdated)));
        }
    }
}
