//! One vehicle's last few records, for later ones to build on.
//!
//! A baseline is named by its time, so two different records must never share one.

use crate::wire::{Baseline, Quantised, Record};

/// A second's worth at the usual rate. A receiver has only some of what its sender has, so its own
/// reach at least as far back.
const CAPACITY: usize = 20;

/// A ring of records that all have as many values.
#[derive(Debug, Default)]
pub(super) struct Baselines {
    snapshots: Vec<Quantised>,
    /// The values of each snapshot in turn.
    steps: Vec<i32>,
    width: usize,
    /// The place for the next.
    next: usize,
}

impl Baselines {
    /// The one of `time`, in milliseconds.
    pub fn find(&self, time: i64) -> Option<Baseline<'_>> {
        let mut newest_first = (0..self.next).rev().chain((self.next..self.snapshots.len()).rev());
        let place = newest_first.find(|place| self.snapshots[*place].time == time)?;
        let steps = &self.steps[place * self.width..][..self.width];
        Some(Baseline { quantised: &self.snapshots[place], steps })
    }

    /// Keeps a record whose time is not among them, in place of the oldest.
    pub fn keep(&mut self, record: &Record) {
        let Baseline { quantised, steps } = record.as_baseline();
        if steps.len() != self.width || self.snapshots.is_empty() {
            self.clear();
            self.width = steps.len();
            self.snapshots.reserve_exact(CAPACITY);
            self.steps.reserve_exact(CAPACITY * self.width);
        }
        if self.snapshots.len() < CAPACITY {
            self.snapshots.push(*quantised);
            self.steps.extend_from_slice(steps);
        } else {
            self.snapshots[self.next] = *quantised;
            self.steps[self.next * self.width..][..self.width].copy_from_slice(steps);
        }
        self.next = (self.next + 1) % CAPACITY;
    }

    pub fn clear(&mut self) {
        self.snapshots.clear();
        self.steps.clear();
        self.next = 0;
    }
}
