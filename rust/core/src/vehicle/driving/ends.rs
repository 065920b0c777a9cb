//! The two ends of a vehicle that the server simulates for a driver on another peer.

use super::log::ControlLog;
use super::queue::ControlQueue;
use crate::model::{
    Command, ControlRun, Controls, DriverReport, DropReason, LocalTime, Moment, Problem, State,
    Timing, WorldTime, tick_at,
};

/// A stamp this near to a tick, in seconds, is that tick's.
const SAME_TIME: f64 = 3e-4;
/// For this many seconds, only one of the two ends may have a step function.
const STEP_PATIENCE: f64 = 2.0;
/// A driver who has changed no control for this many seconds does nothing that the server has not
/// heard of and answered, even with a slow clutch.
const IDLE_TIME: f64 = 1.5;

/// On the driver's peer.
#[derive(Debug, Default)]
pub struct DriverEnd {
    log: ControlLog,
    /// With a step function: the server's latest state and its time, until that is taken.
    told: Option<(f64, State)>,
    /// Since when only one of the two ends has had a step function.
    lopsided_since: Option<LocalTime>,
}

impl DriverEnd {
    /// Takes the controls that the game has set in `tick`.
    pub fn note(&mut self, controls: Controls, tick: &Moment) {
        self.log.push(controls, tick.world.0, tick.step);
    }

    /// Whether the controls have long been as they are.
    pub fn is_idle(&self) -> bool {
        self.log.unchanged_for() > IDLE_TIME
    }

    /// What was set in `tick`.
    pub fn command(&self, tick: i64) -> Command {
        Command { controls: self.log.at(tick).cloned(), provisional: false }
    }

    /// The controls to send now.
    pub fn poll(&mut self) -> impl Iterator<Item = ControlRun> + use<> {
        self.log.poll()
    }

    /// How far ahead of the shared clock the driver must run. One that `replays` needs less.
    pub fn lead(&self, timing: &Timing, step: f64, replays: bool) -> f64 {
        timing.lead(self.log.interval(step), step, replays)
    }

    /// Takes the server's report.
    pub fn hear(&mut self, DriverReport { gap, state, .. }: DriverReport) {
        if let Some(gap) = gap {
            self.log.want(gap);
        }
        if self.told.as_ref().map(|old| old.0) < state.as_ref().map(|new| new.0) {
            self.told = state;
        }
    }

    /// Notes whether only one end has a step function, and fails once that has lasted.
    pub fn compare(&mut self, is_lopsided: bool, now: LocalTime) -> Result<(), Problem> {
        self.lopsided_since = is_lopsided.then(|| self.lopsided_since.unwrap_or(now));
        match self.lopsided_since {
            Some(since) if now - since > STEP_PATIENCE => Err(Problem::StepFunction),
            _ => Ok(()),
        }
    }

    /// The server's latest state, once, with its tick here.
    pub fn take_state(&mut self, step: f64) -> Option<(i64, State)> {
        let (time, state) = self.told.take()?;
        let (tick, mut motion) = (tick_at(time, step), state.motion());
        let early = tick as f64 * step - time;
        if early.abs() < SAME_TIME {
            return Some((tick, state));
        }
        // The server has another tick rate.
        motion.pose = motion.pose.moved(motion.velocity * early);
        Some((tick, State::new(&motion, state.extras())?))
    }
}

/// On the server.
#[derive(Debug, Default)]
pub struct ServerEnd {
    queue: ControlQueue,
    /// With a step function: the state that the driver is to be told, and its time.
    settled: Option<(f64, State)>,
}

impl ServerEnd {
    /// Files controls that have arrived after `last_tick`.
    pub fn receive(&mut self, run: &ControlRun, last_tick: &Moment) -> Result<(), DropReason> {
        self.queue.receive(run, last_tick.world.0, last_tick.step)
    }

    /// What to do in `tick`, as far as is known in tick `present`.
    pub fn command(&self, tick: i64, present: i64, step: f64) -> Command {
        self.queue.command(tick, present, step)
    }

    /// The latest two ticks' controls, if the last is for a tick after `present`.
    pub fn ahead(&self, present: i64) -> Option<[&Controls; 2]> {
        self.queue.ahead(present)
    }

    /// Whether the driver's own controls for `tick` are here. None before its first tick.
    pub fn has(&self, tick: i64) -> Option<bool> {
        self.queue.has(tick)
    }

    /// Takes the latest state that no control can change any more, and its tick.
    pub fn settle(&mut self, state: Option<(i64, &State)>, step: f64) {
        self.settled = state.map(|(tick, state)| (tick as f64 * step, state.clone()));
    }

    /// What the driver is told with a snapshot.
    pub fn report(&self, timing: Option<Timing>, now: WorldTime) -> DriverReport {
        let gap = self.settled.as_ref().and_then(|_| self.queue.first_gap(now.0));
        DriverReport { timing, gap, state: self.settled.clone() }
    }
}
