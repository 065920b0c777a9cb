//! The latest rulings, which every peer keeps, so that each comes once and in order whoever the host is.
//!
//! A host that goes may have told some peers more than others. The next one looks at the last seconds
//! again, and repeats what it has heard to each peer that joins it. Each peer drops what it has had.

use std::collections::VecDeque;
use std::ops::Range;

use crate::model::{Crash, Crossing, Event, Handle, WorldTime};

/// Seconds for which a ruling is kept. Transports give up on a host sooner.
const MEMORY: f64 = 60.0;
/// The most rulings that are kept.
const CAPACITY: usize = 4096;
/// Two hosts' times for one crossing differ by less than this many seconds.
pub const SAME_CROSSING: f64 = 0.1;
/// A crossing is announced within this many seconds, as a rule.
pub const LONGEST_WAIT: f64 = 12.0;
/// A host that has missed a crossing finds it anew within this many seconds of its time, if at all.
const FOUND_ANEW: Range<f64> = -1.0..LONGEST_WAIT;
/// Further blows between two vehicles within this many seconds belong to the same crash.
const SAME_CRASH: f64 = 0.5;

/// What a host has decided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    /// A vehicle has crossed a gate.
    Crossed(Handle, Crossing),
    /// The first vehicle has run into the second.
    Crashed(Handle, Handle, Crash),
}

impl Ruling {
    fn time(&self) -> f64 {
        match self {
            Self::Crossed(_, crossing) => crossing.time,
            Self::Crashed(.., crash) => crash.time,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let apart = (self.time() - other.time()).abs();
        match (*self, *other) {
            (Self::Crossed(one, first), Self::Crossed(two, second)) => {
                (one, first.gate, first.is_forwards) == (two, second.gate, second.is_forwards)
                    && apart < SAME_CROSSING
            }
            (Self::Crashed(one, two, _), Self::Crashed(three, four, _)) => {
                ([one, two] == [three, four] || [one, two] == [four, three]) && apart < SAME_CRASH
            }
            _ => false,
        }
    }
}

impl From<Ruling> for Event {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Crossed(handle, crossing) => Self::Crossed(handle, crossing),
            Ruling::Crashed(first, second, crash) => Self::Crashed(first, second, crash),
        }
    }
}

/// One peer's rulings, in the order in which it has had them.
#[derive(Debug, Default)]
pub struct Journal {
    rulings: VecDeque<Ruling>,
    /// The last host's crossings that the present one has not told of yet.
    unconfirmed: Vec<(Handle, Crossing)>,
    joined: f64,
    last_crossing: f64,
    /// The last time at which the host is known to have been at work, if that is another peer.
    host_seen: f64,
}

impl Journal {
    /// For a peer that has joined a game at `time`.
    pub fn joining_at(WorldTime(time): WorldTime) -> Self {
        Self { joined: time, host_seen: time, ..Self::default() }
    }

    /// On a client: notes that the host was still at work at `time`.
    pub fn see_host(&mut self, time: f64) {
        self.host_seen = self.host_seen.max(time);
    }

    /// The last such time.
    pub fn host_seen(&self) -> f64 {
        self.host_seen
    }

    /// When this peer has joined the game.
    pub fn joined(&self) -> f64 {
        self.joined
    }

    /// On a client: a new host will tell of each crossing `since` then once more. If it was frozen or cut
    /// off as the last one ruled, that is with a time of its own.
    pub fn expect_repeats(&mut self, since: f64) {
        let crossings = self.rulings.iter().filter_map(|ruling| match *ruling {
            Ruling::Crossed(handle, crossing) if crossing.time >= since => Some((handle, crossing)),
            _ => None,
        });
        self.unconfirmed = crossings.collect();
    }

    /// The time of the last crossing that has been announced.
    pub fn last_crossing(&self) -> f64 {
        self.last_crossing
    }

    /// On the host: takes what it has found. Returns what to announce, unless that has been.
    pub fn enter(&mut self, mut ruling: Ruling) -> Option<Ruling> {
        if self.has(&ruling) {
            return None;
        }
        // This host may time a crossing a little earlier than the last would have. One that is much
        // earlier is of a vehicle that was silent for too long, and keeps its time.
        if let Ruling::Crossed(_, crossing) = &mut ruling
            && (0.0..SAME_CROSSING).contains(&(self.last_crossing - crossing.time))
        {
            crossing.time = self.last_crossing;
        }
        self.keep(ruling);
        Some(ruling)
    }

    /// On a client: takes the host's word. Returns whether it is news. A new host's `is_repeat` may be
    /// from before this peer had joined, or had the vehicle.
    pub fn hear(&mut self, ruling: Ruling, is_repeat: bool) -> bool {
        let earliest = match ruling {
            Ruling::Crossed(..) => {
                (self.joined - LONGEST_WAIT).max(self.last_crossing - SAME_CROSSING)
            }
            Ruling::Crashed(..) => self.joined,
        };
        let is_old = self.confirm(ruling) || self.has(&ruling);
        let is_news = (!is_repeat || ruling.time() >= earliest) && !is_old;
        if is_news {
            self.keep(ruling);
        }
        is_news
    }

    /// All that it keeps.
    pub fn rulings(&self) -> impl Iterator<Item = Ruling> {
        self.rulings.iter().copied()
    }

    /// Forgets a vehicle that is gone, or whose entry is.
    pub fn forget(&mut self, gone: Handle) {
        self.unconfirmed.retain(|(handle, _)| *handle != gone);
        self.rulings.retain(|ruling| match *ruling {
            Ruling::Crossed(handle, _) => handle != gone,
            Ruling::Crashed(first, second, _) => first != gone && second != gone,
        });
    }

    /// Whether `ruling` is the present host's word on a crossing that the last one has told of.
    fn confirm(&mut self, ruling: Ruling) -> bool {
        let Ruling::Crossed(handle, new) = ruling else { return false };
        let earlier = self.unconfirmed.extract_if(.., |(it, old)| {
            (*it, old.gate, old.is_forwards) == (handle, new.gate, new.is_forwards)
                && new.time - old.time >= FOUND_ANEW.start
        });
        earlier.last().is_some_and(|(_, old)| new.time - old.time < FOUND_ANEW.end)
    }

    fn has(&self, ruling: &Ruling) -> bool {
        self.rulings.iter().any(|kept| kept.is_same(ruling))
    }

    fn keep(&mut self, ruling: Ruling) {
        let is_old = |first: &mut Ruling| first.time() < ruling.time() - MEMORY;
        while self.rulings.pop_front_if(is_old).is_some() {}
        if self.rulings.len() == CAPACITY {
            self.rulings.pop_front();
        }
        self.rulings.push_back(ruling);
        if let Ruling::Crossed(_, crossing) = ruling {
            self.last_crossing = self.last_crossing.max(crossing.time);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lap(time: f64) -> Ruling {
        Ruling::Crossed(Handle(0), Crossing { gate: 1, time, is_forwards: true })
    }

    /// Which of a new host's laps are news to a client that has had those at 10 and 15 s from the last.
    fn news(host_joined: f64, times: &[f64]) -> Vec<f64> {
        let mut journal = Journal::default();
        assert!(journal.hear(lap(10.0), false) && journal.hear(lap(15.0), false));
        journal.expect_repeats(host_joined);
        times.iter().copied().filter(|time| journal.hear(lap(*time), false)).collect()
    }

    #[test]
    fn a_lap_that_a_new_host_finds_anew_is_no_news_but_the_next_is() {
        assert_eq!(news(0.0, &[10.0, 15.0, 20.0]), [20.0]);
        assert_eq!(news(0.0, &[10.0, 18.0, 23.0]), [23.0]);
        assert_eq!(news(0.0, &[10.0, 40.0]), [40.0]);
    }

    #[test]
    fn a_host_that_has_joined_since_the_last_lap_does_not_repeat_that() {
        assert_eq!(news(16.0, &[20.0]), [20.0]);
    }
}
