//! On the server: a driver's controls, filed under the tick that they are for.
//!
//! A tick has room for one, and the first to come stays. So a fast clock cannot fit more in, and
//! nothing can be taken back.

use std::collections::VecDeque;

use crate::model::{Command, ControlRun, Controls, DropReason, MAX_LATENESS, MAX_LEAD, tick_at};

/// Seconds for which the last controls are held when no more arrive.
const HOLD: f64 = 0.25;
/// Other peers are told of controls that are at most this many seconds from acting.
const MAX_AHEAD: f64 = 0.15;
/// The most of our ticks that one of the driver's lasts for.
const MAX_STRETCH: i64 = 16;
/// The most ticks that it keeps, however short they are.
const CAPACITY: usize = 1024;

#[derive(Debug)]
struct Filed {
    tick: i64,
    /// The tick from which it is held: its own, or that of its arrival if it was late.
    held_from: i64,
    controls: Controls,
}

/// One vehicle's controls.
#[derive(Debug, Default)]
pub struct ControlQueue {
    step: f64,
    filed: VecDeque<Filed>,
    /// The driver's first tick.
    first: Option<i64>,
}

impl ControlQueue {
    /// Files what has arrived after the tick at `now`.
    pub fn receive(&mut self, run: &ControlRun, now: f64, step: f64) -> Result<(), DropReason> {
        if run.time < now - MAX_LATENESS {
            return Err(DropReason::Stale);
        } else if run.time > now + MAX_LEAD {
            return Err(DropReason::FutureDated);
        } else if step != self.step {
            *self = Self { step, ..Self::default() };
        }
        let (present, oldest) = (tick_at(now, step), tick_at(now - MAX_LATENESS, step));
        // The stepper may look back as far as that, and at what was held there.
        while self.filed.get(1).is_some_and(|second| second.tick < oldest - 2) {
            self.filed.pop_front();
        }
        for (age, controls) in run.samples.iter().rev().enumerate() {
            let time = run.time - age as f64 * run.step;
            let from = tick_at(time, step);
            let to = tick_at(time + run.step, step).clamp(from + 1, from + MAX_STRETCH);
            for tick in from.max(oldest)..to {
                let place = self.filed.binary_search_by_key(&tick, |filed| filed.tick);
                if self.filed.len() < CAPACITY
                    && let Some(index) = place.err()
                {
                    let (held_from, controls) = (tick.max(present), controls.clone());
                    self.filed.insert(index, Filed { tick, held_from, controls });
                    self.first = Some(self.first.map_or(tick, |first| first.min(tick)));
                }
            }
        }
        Ok(())
    }

    /// What to do in `tick`, as far as is known in tick `present`.
    pub fn command(&self, tick: i64, present: i64, step: f64) -> Command {
        let latest = if step == self.step { self.latest(tick) } else { None };
        let held = latest.filter(|filed| (tick - filed.held_from) as f64 * step <= HOLD);
        let may_come = self.first.is_none_or(|first| tick > first)
            && (present - tick) as f64 * step <= MAX_LATENESS;
        Command {
            controls: held.map(|filed| filed.controls.clone()),
            provisional: may_come && latest.is_none_or(|filed| filed.tick != tick),
        }
    }

    /// The latest controls that are here for a tick after `present`, and those of the tick before them.
    pub fn ahead(&self, present: i64) -> Option<[&Controls; 2]> {
        let latest = self
            .latest(present.saturating_add((MAX_AHEAD / self.step) as i64))
            .filter(|it| it.tick > present)?;
        Some([&self.latest(latest.tick - 1)?.controls, &latest.controls])
    }

    /// Whether the driver's controls for `tick` are here. None before its first tick.
    pub fn has(&self, tick: i64) -> Option<bool> {
        self.latest(tick).map(|filed| filed.tick == tick)
    }

    /// The time of the first tick up to `now` whose controls are missing and still of use.
    pub fn first_gap(&self, now: f64) -> Option<f64> {
        let from = self.first?.max(tick_at(now - MAX_LATENESS, self.step));
        let mut ticks = (from..=tick_at(now, self.step)).take(CAPACITY);
        ticks.find(|tick| self.has(*tick) != Some(true)).map(|tick| tick as f64 * self.step)
    }

    fn latest(&self, tick: i64) -> Option<&Filed> {
        self.filed.get(self.filed.partition_point(|filed| filed.tick <= tick).checked_sub(1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 0.01;

    fn run(last: i64, step: f64, values: &[i32]) -> ControlRun {
        let samples = values.iter().map(|value| [*value].into_iter().collect()).collect();
        ControlRun { time: last as f64 * STEP, step, samples }
    }

    fn values<const N: usize>(queue: &ControlQueue, ticks: [i64; N]) -> [Option<i32>; N] {
        ticks.map(|tick| queue.command(tick, tick, STEP).controls.map(|controls| controls[0]))
    }

    #[test]
    fn it_holds_the_last_briefly_and_then_lets_go() {
        let mut queue = ControlQueue::default();
        queue.receive(&run(101, STEP, &[5, 6]), 0.9, STEP).unwrap();
        assert_eq!(
            values(&queue, [99, 100, 101, 125, 127]),
            [None, Some(5), Some(6), Some(6), None]
        );
        assert!(queue.command(102, 170, STEP).provisional);
        assert!(!queue.command(102, 173, STEP).provisional);
    }

    #[test]
    fn a_tick_takes_one_control_however_many_are_sent() {
        let mut queue = ControlQueue::default();
        queue.receive(&run(101, STEP, &[1, 2]), 0.9, STEP).unwrap();
        queue.receive(&run(102, STEP / 10.0, &[9; 30]), 0.9, STEP).unwrap();
        assert_eq!(values(&queue, [100, 101, 102]), [Some(1), Some(2), Some(9)]);
        assert_eq!(queue.filed.len(), 4);
    }

    #[test]
    fn controls_from_too_long_ago_or_too_far_ahead_are_dropped() {
        let mut queue = ControlQueue::default();
        assert_eq!(queue.receive(&run(129, STEP, &[1]), 2.0, STEP), Err(DropReason::Stale));
        assert_eq!(queue.receive(&run(301, STEP, &[1]), 2.0, STEP), Err(DropReason::FutureDated));
        queue.receive(&run(131, STEP, &[1, 2, 3]), 2.0, STEP).unwrap();
        assert_eq!(values(&queue, [129, 130, 201]), [None, Some(2), Some(3)]);
        assert_eq!(queue.first_gap(2.0), Some(1.32));
    }
}
