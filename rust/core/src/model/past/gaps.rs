//! Filling the gaps in a vehicle's past: with what its authority says when the host asks, or else with
//! what this peer has shown meanwhile.

use serde::{Deserialize, Serialize};

use super::mark::{Coverage, Mark, UNEXPLAINED, Way};
use super::{MAX_CAPACITY, Past, Stretch};
use crate::model::{Motion, Snapshot, WorldTime};

/// Two peers' times for one tick differ by less than this many seconds, since the wire rounds them.
const SAME_TIME: f64 = 0.0007;
/// Guessing begins after this many seconds of silence, and then there is a guess in this many.
const SILENCE: f64 = 1.0;
const GUESS_SPACING: f64 = 0.1;
/// The most guesses. A silent peer loses its vehicles before there are so many.
const MAX_GUESSES: usize = 400;
/// The most marks in one excerpt. One that has so many is followed by another.
const MAX_MARKS: usize = 1000;
/// A vehicle may have gone this many times as fast in a gap as at its ends, whatever its limit.
const THROWN: f64 = 1.2;

/// A part of a vehicle's past, as its authority tells it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The times that were asked about.
    times: [f64; 2],
    marks: Vec<Mark>,
}

impl Excerpt {
    /// The answer of a peer that knows nothing of these `times`.
    pub fn empty(times: [f64; 2]) -> Self {
        Self { times, marks: Vec::new() }
    }

    /// Whether its times are numbers, and its marks few enough, in order and within the limits.
    pub fn is_sane(&self) -> bool {
        self.times.iter().all(|time| time.is_finite())
            && self.marks.len() <= MAX_MARKS
            && self.marks.iter().all(Mark::is_sane)
            && self.marks.is_sorted_by(|one, two| one.time < two.time)
    }
}

/// Asking the authority.
impl Past {
    /// The times to ask about for the gaps that end after `time`, unless a question is open.
    pub fn ask(&mut self, time: f64) -> Option<[f64; 2]> {
        if self.question.is_some() {
            return None;
        }
        let gaps = self.stretches_after(time).filter(Stretch::is_gap).map(|gap| gap.times());
        self.question = gaps.reduce(|[start, _], [_, end]| [start, end]);
        self.answer.clear();
        self.question
    }

    /// Notes that the open question may not have arrived.
    pub fn forget_question(&mut self) {
        self.question = None;
    }

    /// On the authority: the answer to a question about these `times`, in parts that each fit a message.
    pub fn excerpts(&self, times: [f64; 2]) -> Vec<Excerpt> {
        let first = self.marks.partition_point(|mark| mark.time <= times[0]);
        let end = self.marks.partition_point(|mark| mark.time <= times[1] + SAME_TIME) + 1;
        let mut marks: Vec<_> = self.marks.iter().take(end).skip(first).copied().collect();
        for index in 1..marks.len() {
            // The snapshot that tells of a teleport may have the time of the tick before it.
            let earlier = marks[index - 1].time - 2.0 * SAME_TIME;
            if marks[index].way == Way::Jump && (index < 2 || marks[index - 2].time < earlier) {
                marks[index - 1].time = earlier;
            }
        }
        let (full, rest) = marks.as_chunks::<MAX_MARKS>();
        let parts = full.iter().map(|part| part.as_slice()).chain([rest]);
        parts.map(|part| Excerpt { times, marks: part.to_vec() }).collect()
    }

    /// Takes a part of the authority's answer. Of the whole, as much counts as is possible within a speed
    /// `limit`. Returns whether it was asked for.
    pub fn fill(&mut self, excerpt: &Excerpt, limit: f64) -> bool {
        let ends = self.answer.last().zip(excerpt.marks.first());
        let is_next = ends.is_none_or(|(last, first)| last.time < first.time);
        let Some([start, end]) = self.question.filter(|times| *times == excerpt.times && is_next)
        else {
            return false;
        };
        self.answer.extend(&excerpt.marks);
        if excerpt.marks.len() == MAX_MARKS && self.answer.len() < MAX_CAPACITY {
            return true;
        }
        self.question = None;
        let answer = std::mem::take(&mut self.answer);
        let mut filled = Vec::<Mark>::new();
        for mark in self.marks.drain(..) {
            match filled.last().copied() {
                Some(last)
                    if mark.coverage == Coverage::Gap && (start..end).contains(&last.time) =>
                {
                    filled.extend(fill_gap(last, mark, &answer, limit));
                }
                _ => filled.push(mark),
            }
        }
        self.marks.extend(filled);
        self.recall_impacts(start);
        true
    }
}

/// Going by what this peer has shown.
impl Past {
    /// Takes the `motion` that this peer shows `now`, if the authority has long been silent.
    pub fn guess_if_silent(&mut self, motion: Motion, now: WorldTime) {
        let Some(last) = self.marks.back().filter(|it| it.is_moving && it.carrier.is_none()) else {
            return;
        };
        let due = self.guesses.last().map_or(last.time + SILENCE, |it| it.time + GUESS_SPACING);
        // After a jump or with a new node, what is shown no longer follows from the last mark.
        if now.0 >= due && self.counts.is_some() && self.guesses.len() < MAX_GUESSES {
            self.guesses.push(guess(motion, now));
        }
    }

    /// Takes the `motion` that this peer shows `now`, as the one that a new authority starts from.
    pub fn hand_over_at(&mut self, motion: Motion, now: WorldTime) {
        let shown = guess(motion, now);
        let leads_there = |last: &Mark| last.time < shown.time && last.explains(&shown);
        if self.marks.back().is_some_and(leads_there) && !self.is_placed_anew {
            self.push(shown);
        }
    }

    /// Whether the last that is known of the vehicle is only what this peer has shown.
    pub fn ends_in_guess(&self) -> bool {
        self.marks.back().is_some_and(|last| last.coverage == Coverage::Guessed)
    }

    /// The stretches after the last mark that end after `time`, as this peer has shown them.
    pub fn guesses_after(&self, time: f64) -> impl Iterator<Item = Stretch<'_>> {
        let first = self.guesses.partition_point(|guess| guess.time <= time);
        let before = first.checked_sub(1).map_or(self.marks.back(), |last| self.guesses.get(last));
        let guesses = &self.guesses[first..];
        before.into_iter().chain(guesses).zip(guesses).map(|(from, to)| Stretch { from, to })
    }

    /// The authority has gone, so the guesses are all that will ever be known.
    pub(super) fn settle_gaps(&mut self) {
        self.question = None;
        for mark in self.marks.iter_mut().filter(|mark| mark.coverage == Coverage::Gap) {
            mark.coverage = Coverage::Guessed;
        }
        self.marks.extend(std::mem::take(&mut self.guesses));
    }
}

fn guess(motion: Motion, WorldTime(time): WorldTime) -> Mark {
    let snapshot = Snapshot { time, motion, ..Snapshot::default() };
    Mark { coverage: Coverage::Guessed, ..Mark::new(&snapshot, Way::Smooth) }
}

/// The marks that follow `start` up to `end`, given the authority's `answer`.
fn fill_gap(start: Mark, end: Mark, answer: &[Mark], limit: f64) -> Vec<Mark> {
    let first = answer.partition_point(|mark| mark.time <= start.time + SAME_TIME);
    let next = first.max(answer.partition_point(|mark| mark.time < end.time - SAME_TIME));
    let Some(way) = answer.get(next).map(|mark| mark.way) else {
        return vec![Mark { coverage: Coverage::Guessed, ..end }];
    };
    // Nobody has known of any of them before the snapshot that ended the gap.
    let late = |mark: &Mark| {
        let lateness = ((end.seconds_late() + end.time - mark.time) * 1000.0) as u16;
        Mark { lateness, ..*mark }
    };
    let mut marks: Vec<_> = answer[first..next].iter().map(late).collect();
    marks.push(Mark { way, coverage: Coverage::Told, ..end });

    let speed = limit.max(THROWN * start.speed().max(end.speed()));
    let from_start = count_possible(&start, marks.iter(), speed);
    if from_start == marks.len() {
        return marks;
    } else if end.way != Way::Jump {
        return vec![Mark { way: Way::Jump, coverage: Coverage::Guessed, ..end }];
    }
    // Of a path with a teleport, what leads on from its start and what leads up to its end count.
    let from_end = 1 + count_possible(&end, marks.iter().rev().skip(1), speed);
    let landing = from_start.max(marks.len() - from_end);
    marks[landing].way = Way::Jump;
    marks.drain(from_start..landing);
    marks
}

/// How many of the `marks` a vehicle can pass in turn from `start`, at no more than `speed`.
fn count_possible<'a>(start: &Mark, marks: impl Iterator<Item = &'a Mark>, speed: f64) -> usize {
    let (mut last, mut excess) = (*start, 0.0_f64);
    let is_possible = |mark: &&Mark| {
        let moved = mark.position().distance(last.position());
        excess = (excess + moved - speed * (mark.time - last.time).abs()).max(0.0);
        let is_in_same_frame = std::mem::replace(&mut last, **mark).carrier == mark.carrier;
        is_in_same_frame && excess <= UNEXPLAINED
    };
    marks.take_while(is_possible).count()
}
