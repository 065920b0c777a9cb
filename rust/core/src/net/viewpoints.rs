//! The further places that peers look from, as spectators or through a scope.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::model::{LocalTime, PeerId};

/// A peer tells of its viewpoint when that has moved this many metres, at most once in this many seconds,
/// and anyhow once in this many, for peers that join and hosts that take over.
const MOVE: f64 = 5.0;
const LEAST_INTERVAL: f64 = 0.2;
const LONGEST_INTERVAL: f64 = 2.0;
/// One that is not told of for this many seconds is forgotten.
const LIFETIME: f64 = 7.0;

/// This peer's, and those of the others.
#[derive(Debug, Default)]
pub(super) struct Viewpoints {
    own: Option<DVec3>,
    told: Option<(DVec3, LocalTime)>,
    /// Each with the time at which it was heard, and at which one was last passed on.
    others: BTreeMap<PeerId, (Option<DVec3>, LocalTime, LocalTime)>,
}

impl Viewpoints {
    /// Says where this peer looks from.
    pub fn set_own(&mut self, position: Option<DVec3>) {
        self.own = position;
    }

    /// What to tell the host of that `now`, if anything.
    pub fn poll(&mut self, now: LocalTime) -> Option<Option<DVec3>> {
        self.others.retain(|_, (_, heard, _)| now - *heard < LIFETIME);
        let is_due = match (self.own, self.told) {
            (own, None) => own.is_some(),
            (own, Some((old, time))) => {
                let has_moved = own.is_none_or(|own| own.distance(old) > MOVE);
                now - time > if has_moved { LEAST_INTERVAL } else { LONGEST_INTERVAL }
            }
        };
        is_due.then(|| {
            self.told = self.own.map(|own| (own, now));
            self.own
        })
    }

    /// Takes another peer's. Returns whether it may be passed on, which a flood of them may not.
    pub fn hear(&mut self, peer: PeerId, position: Option<DVec3>, now: LocalTime) -> bool {
        let passed = self.others.get(&peer).map_or(LocalTime::LONG_AGO, |it| it.2);
        let may_pass = now - passed > LEAST_INTERVAL / 2.0;
        self.others.insert(peer, (position, now, if may_pass { now } else { passed }));
        may_pass
    }

    /// Those of the others.
    pub fn others(&self) -> impl Iterator<Item = (PeerId, DVec3)> {
        self.others.iter().filter_map(|(peer, (position, ..))| Some((*peer, (*position)?)))
    }
}
