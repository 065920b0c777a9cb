//! A vehicle's part in server authority, and its step function.

use super::Vehicle;
use crate::model::{
    Activity, Command, ControlRun, Controls, DriverReport, DropReason, LocalTime, Moment,
    Prediction, Problem, State, Steering, Timing, Values, VehicleId, WorldTime,
};
use crate::vehicle::driving::{Outcome, ReplayBudget};
use crate::vehicle::mode::Mode;
use crate::vehicle::{Pilot, Request};

/// On the driver's peer.
impl Vehicle {
    /// Whether its controls must be read after each tick: to be sent, or because a change is news.
    pub fn needs_controls(&self) -> bool {
        self.is_predicted()
            || (self.is_local() && self.entry.has_driver && self.config.control_count > 0)
    }

    /// Takes the controls that the game has set in `tick`.
    pub(in crate::vehicle) fn take_controls(&mut self, controls: Controls, tick: &Moment) {
        let may_send = !self.is_hidden() && tick.has_lead;
        match &mut self.mode {
            Mode::Predicted(_, end) | Mode::Stepped(_, end) if may_send => end.note(controls, tick),
            _ if controls.is_empty() => {}
            Mode::Own(publisher) => publisher.take_controls(&controls, None, tick),
            Mode::Commanded(publisher, end) => {
                publisher.take_controls(&controls, end.ahead(tick.tick()), tick)
            }
            _ => {}
        }
    }

    /// The controls to send now.
    pub(crate) fn poll_controls(
        &mut self,
    ) -> impl Iterator<Item = (VehicleId, ControlRun)> + use<> {
        let runs = self.entry.id.zip(self.mode.driver_end_mut()).map(|(id, end)| (id, end.poll()));
        runs.into_iter().flat_map(|(id, runs)| runs.map(move |run| (id, run)))
    }

    /// How far ahead of the shared clock it needs this peer to run.
    pub(crate) fn wanted_lead(&self, timing: &Timing, step: f64) -> Option<f64> {
        Some(self.mode.driver_end()?.lead(timing, step, self.function.is_some()))
    }

    /// Takes the server's report. A server that has a step function tells its states, unless the
    /// body is frozen or paused.
    pub(crate) fn hear_report(
        &mut self,
        report: DriverReport,
        now: LocalTime,
    ) -> Result<(), Problem> {
        let is_held = self.mode.pilot() == Pilot::Remote;
        let is_lopsided = !is_held && report.state.is_some() != self.function.is_some();
        let Some(end) = self.mode.driver_end_mut() else { return Ok(()) };
        end.hear(report);
        end.compare(is_lopsided, now)
    }
}

/// On the server.
impl Vehicle {
    /// Whether it is simulated here with another peer's controls.
    pub(crate) fn is_commanded(&self) -> bool {
        matches!(self.mode, Mode::Commanded(..))
    }

    /// Whether `run` has as many controls as the vehicle.
    pub(crate) fn fits_controls(&self, run: &ControlRun) -> bool {
        run.samples.first().map(Controls::len) == Some(self.config.control_count)
    }

    /// Files its driver's controls.
    pub(crate) fn receive_controls(
        &mut self,
        run: &ControlRun,
        last_tick: &Moment,
    ) -> Result<(), DropReason> {
        let Mode::Commanded(_, end) = &mut self.mode else { return Err(DropReason::NotAuthority) };
        end.receive(run, last_tick)
    }

    /// What its driver is told with a snapshot.
    pub(crate) fn report(&self, timing: Option<Timing>, now: WorldTime) -> Option<DriverReport> {
        let Mode::Commanded(_, end) = &self.mode else { return None };
        Some(end.report(timing, now))
    }

    pub(super) fn obey_driver(&mut self, now: &Moment) -> Option<Command> {
        let (Mode::Commanded(_, end), tick) = (&mut self.mode, now.tick()) else { return None };
        if self.function.is_none() {
            end.settle(None, now.step);
        }
        if let Some(is_on_time) = end.has(tick) {
            self.stats.commanded_ticks += 1;
            self.stats.late_controls += u64::from(!is_on_time);
        }
        Some(end.command(tick, tick, now.step))
    }
}

/// With a step function. After either way to begin, the caller polls the session for requests.
impl Vehicle {
    /// Before a replica's step: begins to predict by the function, from the newest snapshot.
    /// `decode` gives the game's own numbers and the controls in that snapshot's values.
    pub fn begin_forecast<E: IntoIterator<Item = f64>>(
        &mut self,
        decode: impl FnOnce(&Values) -> (E, Command),
        now: &Moment,
    ) {
        let (Mode::Replica(replica), Some(function)) = (&mut self.mode, &mut self.function) else {
            return;
        };
        let (until, path) = (replica.shown_time(now.world), replica.path());
        if let Some((newest, values)) = path.newest().zip(path.newest_values())
            && self.config.profile.prediction == Prediction::Acceleration
            && newest.activity == Activity::Moving
            && newest.carrier.is_none()
            && values.has_lists_of(&self.values)
        {
            function.begin_forecast(newest, || decode(values), until, now.step);
        }
    }

    /// After a step: begins to move the `body` by the function. `controls` are as they stand.
    pub fn begin_function(
        &mut self,
        body: State,
        controls: &Controls,
        now: &Moment,
        last_tick: &Moment,
    ) {
        let has_the_say = self.is_local() || self.mode.pilot() == Pilot::Stepped;
        let steering = self.body.steered.map(|(steering, _)| steering);
        let (false, Some(function)) = (self.is_hidden(), &mut self.function) else { return };
        let told = self.mode.driver_end_mut().and_then(|end| end.take_state(now.step));
        let command = |tick| command(&self.mode, controls, tick, last_tick);
        if !has_the_say || matches!(steering, Some(Steering::Jump(_))) {
            function.note_jump();
        }
        if has_the_say {
            function.begin_lead(body, told, command, now);
        } else if steering != Some(Steering::Sleep) {
            function.begin_single(body, command(now.tick()));
        }
    }

    /// Takes what the function has returned for the last request, or none if it has failed.
    pub fn answer(&mut self, next: Option<State>) {
        if let Some(function) = &mut self.function {
            function.answer(next);
        }
    }

    pub(in crate::vehicle) fn poll_request(
        &mut self,
        controls: &Controls,
        last_tick: &Moment,
        budget: &mut ReplayBudget,
    ) -> Request {
        let Some(function) = &mut self.function else { return Request::Done };
        let command = |tick| command(&self.mode, controls, tick, last_tick);
        match function.poll(command, self.config.profile.blend_time, budget) {
            Outcome::Forecast(ahead) => {
                if let Some(replica) = self.mode.replica_mut() {
                    replica.path_mut().follow_forecast(ahead);
                }
                Request::Done
            }
            Outcome::Request(request) => {
                if let (Request::Follow(..), Mode::Commanded(_, end)) = (&request, &mut self.mode) {
                    end.settle(function.settled(), last_tick.step);
                }
                request
            }
        }
    }
}

/// What a vehicle is told to do in the step from `tick`. That is what was set in the tick before, as
/// for the engine's own vehicles.
fn command(mode: &Mode, own: &Controls, tick: i64, last_tick: &Moment) -> Command {
    match mode {
        Mode::Commanded(_, end) => end.command(tick - 1, last_tick.tick(), last_tick.step),
        Mode::Predicted(_, end) | Mode::Stepped(_, end) => end.command(tick - 1),
        Mode::Own(_) | Mode::Replica(_) => {
            Command { controls: Some(own.clone()), provisional: false }
        }
    }
}
