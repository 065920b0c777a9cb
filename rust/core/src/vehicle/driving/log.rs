//! On the driver's peer: the controls of past ticks, and which of them to send.

use std::collections::VecDeque;

use crate::model::{ControlRun, Controls, MAX_RUN, REPLAY_REACH, tick_at};

/// Seconds between packets of controls. The lead has to wait for several, and more would be mostly headers.
const INTERVAL: f64 = 1.0 / 60.0;
/// How many packets in a row carry each control.
const COPIES: usize = 4;
/// The most ticks that it keeps, however short they are.
const CAPACITY: usize = 2048;

/// One vehicle's controls, one for each tick.
#[derive(Debug, Default)]
pub struct ControlLog {
    step: f64,
    /// The last is of tick `newest`.
    samples: VecDeque<Controls>,
    newest: i64,
    unsent: usize,
    /// How many of the last ticks have had the same controls.
    unchanged: u32,
    /// The mean number of new ticks in a packet.
    batch: f64,
    /// The first tick that the server has asked for again.
    wanted: Option<i64>,
}

impl ControlLog {
    /// Notes the controls of the tick at world `time`. While the lead changes, a tick may come
    /// twice or not at all.
    pub fn push(&mut self, controls: Controls, time: f64, step: f64) {
        let tick = tick_at(time, step);
        let mut new = tick.saturating_sub(self.newest);
        let is_alike = self.samples.back().is_some_and(|last| last.len() == controls.len());
        if step != self.step || !is_alike || !(0..=MAX_RUN as i64).contains(&new) {
            *self = Self { step, batch: batch_for(step) as f64, ..Self::default() };
            new = 1;
        }
        let is_same = self.samples.back() == Some(&controls);
        self.unchanged = if is_same { self.unchanged.saturating_add(1) } else { 0 };
        self.samples.extend(std::iter::repeat_n(controls, new as usize));
        (self.newest, self.unsent) = (tick, self.unsent + new as usize);
        let kept = ((REPLAY_REACH / step) as usize).clamp(1, CAPACITY);
        self.samples.drain(..self.samples.len().saturating_sub(kept));
    }

    /// The seconds since the controls last changed.
    pub fn unchanged_for(&self) -> f64 {
        f64::from(self.unchanged) * self.step
    }

    /// The controls of `tick`, or the latest before it.
    pub fn at(&self, tick: i64) -> Option<&Controls> {
        let age = usize::try_from(self.newest - tick).unwrap_or(0);
        self.samples.get(self.samples.len().checked_sub(age + 1)?)
    }

    /// Seconds between its packets. A low frame rate makes that longer.
    pub fn interval(&self, step: f64) -> f64 {
        self.batch.round().max(batch_for(step) as f64) * step
    }

    /// The server lacks the controls from world `time` on.
    pub fn want(&mut self, time: f64) {
        self.wanted = (self.step > 0.0).then(|| tick_at(time, self.step));
    }

    /// What to send now: the latest controls, and any older ones that the server lacks.
    pub fn poll(&mut self) -> impl Iterator<Item = ControlRun> + use<> {
        let mut runs = [None, None];
        if self.unsent >= batch_for(self.step) {
            let new = std::mem::take(&mut self.unsent);
            self.batch += 0.05 * ((new as f64).min(self.batch + 2.0) - self.batch);
            let count = (self.batch.round() as usize * COPIES).max(new).min(MAX_RUN);
            let first = self.newest + 1 - count as i64;
            let wanted = self.wanted.take().filter(|wanted| *wanted < first);
            runs = [
                self.run(first, self.newest),
                wanted.and_then(|from| self.run(from, first.min(from + MAX_RUN as i64) - 1)),
            ];
        }
        runs.into_iter().flatten()
    }

    fn run(&self, first: i64, last: i64) -> Option<ControlRun> {
        let samples: arrayvec::ArrayVec<_, MAX_RUN> =
            (first..=last).filter_map(|tick| self.at(tick)).cloned().collect();
        let time = last as f64 * self.step;
        (!samples.is_empty()).then_some(ControlRun { time, step: self.step, samples })
    }
}

fn batch_for(step: f64) -> usize {
    ((INTERVAL / step).round() as usize).clamp(1, MAX_RUN / COPIES)
}
