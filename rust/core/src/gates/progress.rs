//! What the gates know of one vehicle, and how long they wait for the rest.

use std::collections::BTreeMap;

use super::cursor::{Cursor, STANDING_PATIENCE};
use super::{PATIENCE, Placed, Runner};
use crate::model::{Crossing, Moment, Stretch};

/// While the host's copy of a vehicle is noted, that is never further behind than this many seconds.
const COPY_DELAY: f64 = 0.5;

#[derive(Debug)]
pub(super) struct Progress {
    /// On the authority's own account.
    told: Cursor,
    /// On the host's copy, once the authority has been silent for too long.
    guessed: Option<Cursor>,
    /// The crossings that the copy has made, which the real vehicle must not make again.
    advanced: Vec<Crossing>,
    /// The time from which nothing is known of it, and the seconds for which that has been so.
    unknown_from: f64,
    waited: f64,
    is_at_gap: bool,
}

impl Progress {
    pub fn starting_at(time: f64) -> Self {
        Self {
            told: Cursor::at(time),
            guessed: None,
            advanced: Vec::new(),
            unknown_from: time,
            waited: 0.0,
            is_at_gap: false,
        }
    }

    /// The start of a gap in its account in which it may have passed a gate, if that is next.
    pub fn gap(&self) -> Option<f64> {
        self.is_at_gap.then(|| self.told.time())
    }

    pub fn forget_gate(&mut self, name: u32) {
        self.told.forget_gate(name);
        self.guessed = None;
        self.advanced.retain(|crossing| crossing.gate != name);
    }

    /// Reports the crossings that are new. Returns the earliest time that another may yet have.
    pub fn follow(
        &mut self,
        runner: &Runner,
        gates: &BTreeMap<u32, Placed>,
        now: &Moment,
        mut report: impl FnMut(Crossing),
    ) -> f64 {
        let gap = self.follow_account(runner, gates, &mut report);
        self.is_at_gap = gap.is_some();
        let unsure = self.told.unsure().filter(|time| *time > now.world.0 - STANDING_PATIENCE);
        let unsure = unsure.fold(f64::INFINITY, f64::min);
        let last = gap.map(|gap| gap.start()).or_else(|| runner.past.newest());
        let Some(last) = last.filter(|_| gap.is_some() || runner.told_until < now.world.0) else {
            return unsure;
        };
        let is_resting = gap.is_none() && !last.is_moving;
        let since = if is_resting { last.time.max(runner.told_until) } else { last.time };
        let is_news = std::mem::replace(&mut self.unknown_from, since) != since;
        // A stall of the host's own is no reason to give up, so this counts its ticks.
        self.waited = if is_news { 0.0 } else { self.waited + now.step };
        if self.waited > PATIENCE {
            return if gap.is_some() {
                unsure
            } else {
                self.follow_copy(runner, gates, now, report)
            };
        }
        match gap {
            Some(gap) if gap.has_jumped() => unsure.min(since),
            _ if last.state.carrier.is_some() => unsure,
            _ => gates.values().map(|it| since + it.gate.time_from(&last)).fold(unsure, f64::min),
        }
    }

    /// Goes on to the end of the account, or else returns the gap that it must wait at.
    fn follow_account<'a>(
        &mut self,
        runner: &Runner<'a>,
        gates: &BTreeMap<u32, Placed>,
        report: &mut impl FnMut(Crossing),
    ) -> Option<Stretch<'a>> {
        for stretch in runner.past.stretches_after(self.told.time()) {
            let may_be_passed =
                |it: &Placed| it.since < stretch.times()[1] && it.gate.may_be_in(&stretch);
            if stretch.is_gap() && gates.values().any(may_be_passed) {
                return Some(stretch);
            }
            self.guessed = None;
            self.told.advance(&stretch, gates, |real| {
                let is_same =
                    |it: &Crossing| (it.gate, it.is_forwards) == (real.gate, real.is_forwards);
                match self.advanced.iter().position(is_same) {
                    Some(index) => _ = self.advanced.remove(index),
                    None => report(real),
                }
            });
            if stretch.has_jumped() {
                self.advanced.clear();
            }
        }
        None
    }

    /// Goes along what the host has shown. Returns how far that is.
    fn follow_copy(
        &mut self,
        runner: &Runner,
        gates: &BTreeMap<u32, Placed>,
        now: &Moment,
        mut report: impl FnMut(Crossing),
    ) -> f64 {
        let cursor = self.guessed.get_or_insert_with(|| self.told.clone());
        for stretch in runner.past.guesses_after(cursor.time()) {
            cursor.advance(&stretch, gates, |crossing| {
                self.advanced.push(crossing);
                report(crossing);
            });
        }
        if now.world.0 - cursor.time() < COPY_DELAY { cursor.time() } else { f64::INFINITY }
    }
}
