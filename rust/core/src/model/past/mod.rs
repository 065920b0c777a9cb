//! The authority's own account of a vehicle's last few seconds, for shots, gates and verdicts.
//!
//! What nobody has reported is a gap: neither a teleport nor a fast move. `gaps` fills those.

mod gaps;
mod mark;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use gaps::Excerpt;
pub use mark::{PastState, Stretch, Waypoint};

use mark::{Coverage, Mark, Way};

use super::{Snapshot, WorldTime};

/// How far back it reaches, in seconds.
pub const PAST_LENGTH: f64 = 5.0;
/// News that comes this many seconds later than usual has left others no chance to see it.
pub const TOO_LATE: f64 = 0.2;
/// The usual number of marks, which take under 8 kB, and the most while older ones are needed. That is
/// over ten minutes, for a host in a hidden tab.
const CAPACITY: usize = 140;
const MAX_CAPACITY: usize = 16_000;
/// The least time between two marks with nothing sudden about them.
const SPACING: f64 = 0.04;
/// More than this many seconds between two snapshots are a gap.
pub const SMOOTH_GAP: f64 = 0.25;
/// Before an impact, and before a jump, fewer are.
const IMPACT_GAP: f64 = 0.085;
const JUMP_GAP: f64 = 0.0;
/// A new authority goes on from where the old one was if it begins within this many seconds. Later, it
/// may have a new node somewhere else.
const LONGEST_HAND_OVER: f64 = 1.0;
/// A vehicle that was at rest and is still within this many metres has been nowhere else.
const SETTING_OFF: f64 = 0.5;
/// A vehicle may be this many seconds behind where the host has seen it as that teleports it.
const PLACING_GRACE: f64 = 0.05;
/// The usual age of snapshots follows a longer one by this share of the time that passes.
const AGEING: f64 = 0.05;

/// One vehicle's marks, in order of time.
#[derive(Debug, Default)]
pub struct Past {
    marks: VecDeque<Mark>,
    /// What this peer has shown of it since the last of those, while its authority is silent.
    guesses: Vec<Mark>,
    /// The counts of impacts and of teleports in the last snapshot, if the next continues those.
    counts: Option<(u8, u8)>,
    is_placed_anew: bool,
    /// The impacts from this time on have not been taken.
    impacts_from: Option<f64>,
    /// The least age that snapshots have lately had on arrival, in seconds.
    usual_age: Option<f64>,
    /// The marks between these two times are kept, however many they are.
    needed: [f64; 2],
    /// The times that its authority has been asked about.
    question: Option<[f64; 2]>,
    /// The parts of the answer that have come so far.
    answer: Vec<Mark>,
}

/// Adding to it.
impl Past {
    /// Notes that the next snapshot is another authority's, or a new node's.
    pub fn change_hands(&mut self) {
        (self.counts, self.usual_age) = (None, None);
        self.settle_gaps();
    }

    /// Notes that the host has teleported the vehicle at `time`. What it has done since, for not knowing,
    /// is undone.
    pub fn note_placement(&mut self, WorldTime(time): WorldTime) {
        (self.counts, self.is_placed_anew) = (None, true);
        while self.marks.pop_back_if(|last| last.time > time + PLACING_GRACE).is_some() {}
    }

    /// Adds a snapshot of a vehicle that this peer simulates.
    pub fn note_own(&mut self, snapshot: &Snapshot) {
        let is_taken_over = self.counts.is_none();
        let Some(mut mark) = self.mark_of(snapshot) else { return };
        if is_taken_over && self.is_gap_before(&mark) {
            mark.coverage = Coverage::Guessed;
        }
        self.push(mark);
    }

    /// Adds a snapshot that has arrived `age` seconds after its time, unless it has a later one.
    pub fn note(&mut self, snapshot: &Snapshot, age: f64) {
        let (is_new_authority, is_placed) = (self.counts.is_none(), self.is_placed_anew);
        let teleports = self.counts.map(|(_, teleports)| teleports);
        let Some(mut mark) = self.mark_of(snapshot) else { return };
        self.guesses.clear();
        let last = self.marks.back().copied();
        let waited = last.map_or(0.0, |last| mark.time - last.time);
        let usual = self.usual_age.map_or(age, |usual| age.min(usual + AGEING * waited.min(0.5)));
        (self.usual_age, mark.lateness) = (Some(usual), ((age - usual) * 1000.0) as u16);

        // The first snapshots after a teleport may have been lost.
        let landed = snapshot.landing.filter(|it| it.age > 0.0 && it.age < waited.min(SMOOTH_GAP));
        let mut first = match landed {
            Some(landing) => {
                let time = mark.time - landing.age;
                let landed = Snapshot { time, motion: mark.at(time), ..*snapshot };
                Mark { lateness: mark.lateness, ..Mark::new(&landed, Way::Jump) }
            }
            None => mark,
        };
        if self.is_gap_before(&first) {
            first.coverage = Coverage::Gap;
            let has_told_of_jump = is_placed
                || teleports != Some(snapshot.teleports)
                || last.is_some_and(|last| last.carrier != mark.carrier);
            if is_new_authority && waited > LONGEST_HAND_OVER {
                first.way = Way::Jump;
            } else if first.way == Way::Jump && !has_told_of_jump && waited > SMOOTH_GAP {
                first.way = Way::Smooth;
            }
        }
        self.push(first);
        if landed.is_some() {
            self.push(Mark { way: Way::Smooth, ..mark });
        }
    }

    /// Keeps the marks from `time` on. It must be said again within a second of `now`.
    pub fn keep_from(&mut self, time: f64, WorldTime(now): WorldTime) {
        self.needed = [time, now + 1.0];
    }

    /// Has the impacts from `time` on taken again.
    pub fn recall_impacts(&mut self, time: f64) {
        self.impacts_from = Some(self.impacts_from.map_or(time, |from| from.min(time)));
    }

    /// The times of the next stretch with an impact that has not been taken yet.
    pub fn take_impact(&mut self) -> Option<[f64; 2]> {
        let from = self.impacts_from.take()?;
        let times = self.stretches_after(from.next_down()).find(Stretch::has_crashed)?.times();
        self.impacts_from = Some(times[1].next_up());
        Some(times)
    }

    /// The mark for a snapshot, unless that is no news.
    fn mark_of(&mut self, snapshot: &Snapshot) -> Option<Mark> {
        // Joining a game sets the clock, and a new authority's word goes before the old one's.
        let kept_until = snapshot.time + if self.counts.is_none() { -1e-4 } else { 1.0 };
        while self.marks.pop_back_if(|last| last.time > kept_until).is_some() {}
        let is_news = self.marks.back().is_none_or(|last| last.time < snapshot.time);
        let mark = Mark::new(snapshot, Way::Smooth);
        is_news.then(|| Mark { way: self.way_to(&mark, snapshot), ..mark })
    }

    fn way_to(&mut self, mark: &Mark, snapshot: &Snapshot) -> Way {
        let counts = (snapshot.impacts, snapshot.teleports);
        // A new authority counts its impacts from 0.
        let (impacts, teleports) = self.counts.replace(counts).unwrap_or((0, counts.1));
        if std::mem::take(&mut self.is_placed_anew)
            || teleports != counts.1
            || !self.marks.back().is_some_and(|last| last.explains(mark))
        {
            Way::Jump
        } else if impacts != counts.0 {
            Way::Impact
        } else {
            Way::Smooth
        }
    }

    fn is_gap_before(&self, mark: &Mark) -> bool {
        let longest = match mark.way {
            Way::Smooth => SMOOTH_GAP,
            Way::Impact => IMPACT_GAP,
            Way::Jump => JUMP_GAP,
        };
        self.marks.back().is_some_and(|last| {
            mark.time - last.time > longest
                && (last.is_moving || last.position().distance(mark.position()) > SETTING_OFF)
        })
    }

    fn push(&mut self, mark: Mark) {
        if mark.way == Way::Impact {
            self.recall_impacts(mark.time);
        }
        let count = self.marks.len();
        let is_plain = |it: &Mark| it.way == Way::Smooth && it.coverage == Coverage::Told;
        let is_needless = |before: &Mark, last: &Mark| {
            last.time - before.time < SPACING
                && mark.time - last.time < 2.0 * SPACING
                && is_plain(last)
                && is_plain(&mark)
        };
        if count >= 2 && is_needless(&self.marks[count - 2], &self.marks[count - 1]) {
            self.marks.pop_back();
        }
        let [from, until] = self.needed;
        while self.marks.len() >= CAPACITY
            && (self.marks.len() >= MAX_CAPACITY || self.marks[1].time <= from || mark.time > until)
        {
            self.marks.pop_front();
        }
        if self.marks.is_empty() {
            self.marks.reserve_exact(CAPACITY);
        }
        self.marks.push_back(mark);
    }
}

/// Reading it.
impl Past {
    /// The vehicle at `time`, if that lies within its account, and the length of any gap that it lies in.
    pub fn at(&self, time: f64) -> Option<(PastState, f64)> {
        match self.stretches_after(time).next() {
            Some(stretch) if stretch.from.time == time => Some((stretch.from.state(), 0.0)),
            Some(stretch) => (stretch.from.time < time).then(|| {
                let [start, end] = stretch.times();
                (stretch.at(time), if stretch.is_told() { 0.0 } else { end - start })
            }),
            None => self.marks.back().filter(|it| it.time == time).map(|it| (it.state(), 0.0)),
        }
    }

    /// The stretches that end after `time`.
    pub fn stretches_after(&self, time: f64) -> impl Iterator<Item = Stretch<'_>> {
        let first = self.marks.partition_point(|mark| mark.time <= time).max(1);
        (first..self.marks.len())
            .map(|index| Stretch { from: &self.marks[index - 1], to: &self.marks[index] })
    }

    /// The last that its authority has told.
    pub fn newest(&self) -> Option<Waypoint> {
        self.marks.back().map(Mark::waypoint)
    }

    /// How many seconds later than usual the news of `time` has come, or would if it came `now`.
    pub fn lateness(&self, time: f64, WorldTime(now): WorldTime) -> f64 {
        let Some(usual_age) = self.usual_age else { return 0.0 };
        match self.stretches_after(time).next() {
            Some(stretch) if stretch.is_told() && !stretch.from.is_moving => {
                // That it stood there was no news.
                if time < stretch.to.time - SMOOTH_GAP { 0.0 } else { stretch.to.seconds_late() }
            }
            Some(stretch) => stretch.to.seconds_late() + stretch.to.time - time,
            None if self.marks.back().is_some_and(|last| !last.is_moving) => 0.0,
            None => now - time - usual_age,
        }
    }
}
