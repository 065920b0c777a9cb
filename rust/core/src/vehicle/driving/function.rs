//! Running a game's own step function.
//!
//! The function is game code, which may call back into the session. So the core never calls it: it
//! hands out a [`Request`] for each step, and is given the answer.

use glam::DVec3;

use crate::model::{Command, Contact, Moment, Motion, Snapshot, State, Twist, WorldTime};
use crate::vehicle::predict::Forecast;
use crate::vehicle::reconcile::{Stepper, Touched};

/// The most steps that all vehicles of a peer replay in a frame, so that a slow one cannot spiral.
const STEPS_A_FRAME: u32 = 256;
/// The steps of a frame that forecasts leave to this peer's own vehicles.
const RESERVED_STEPS: u32 = STEPS_A_FRAME / 4;

/// What a vehicle with a step function needs next.
#[derive(Clone, Debug)]
pub enum Request {
    /// Call the function with these, and answer with what it returns.
    Step(State, Command),
    /// Give the body this motion, and the synced properties the numbers in this state. That is all.
    Follow(Motion, State),
    /// Give the body this velocity. That is all.
    SetVelocity(Twist),
    /// Nothing.
    Done,
}

/// What [`StepFunction::poll`] has come to.
#[derive(Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "it is returned and taken apart at once, never stored"
)]
pub enum Outcome<'a> {
    /// Something for the caller.
    Request(Request),
    /// The forecast has got this far in this tick.
    Forecast(&'a Snapshot),
}

/// The steps that have been replayed in this frame.
#[derive(Debug, Default)]
pub struct ReplayBudget(u32);

impl ReplayBudget {
    fn take(&mut self, reserve: u32) -> bool {
        let has_room = self.0 + reserve < STEPS_A_FRAME;
        self.0 += u32::from(has_room);
        has_room
    }
}

#[derive(Debug, Default)]
enum Job {
    #[default]
    None,
    /// Carrying another peer's vehicle on to this time.
    Forecast(WorldTime),
    /// Stepping a replica's body once, in place of gravity, drag and thrust.
    Single(State, Command),
    /// The single step has given this velocity.
    Stepped(Twist),
    /// Moving the body, which is this state, along the stepper's states.
    Lead(State),
}

/// One vehicle's use of its function.
#[derive(Debug, Default)]
pub struct StepFunction {
    stepper: Stepper,
    forecast: Forecast,
    job: Job,
    step: f64,
    /// What the body has touched in the last step.
    touched: Touched,
    /// Whether the body has jumped since the stepper last began a tick.
    has_jumped: bool,
}

impl StepFunction {
    /// Notes the body's contacts at the start of a tick.
    pub fn feel(&mut self, contacts: &[Contact], up: DVec3) {
        self.touched = Touched::new(contacts, up);
    }

    /// Notes that the body has jumped, so that no earlier state leads to it.
    pub fn note_jump(&mut self) {
        self.has_jumped = true;
    }

    /// Starts on a forecast from `newest` to `until`.
    pub fn begin_forecast<E: IntoIterator<Item = f64>>(
        &mut self,
        newest: &Snapshot,
        decode: impl FnOnce() -> (E, Command),
        until: WorldTime,
        step: f64,
    ) {
        self.forecast.start(newest, decode, step);
        (self.job, self.step) = (Job::Forecast(until), step);
    }

    /// Starts on the one step that a replica's body takes in a tick.
    pub fn begin_single(&mut self, body: State, command: Command) {
        self.job = Job::Single(body, command);
    }

    /// Starts on a tick in which the function has the say. `told` is the server's latest state.
    pub fn begin_lead(
        &mut self,
        body: State,
        told: Option<(i64, State)>,
        command: impl Fn(i64) -> Command,
        now: &Moment,
    ) {
        if std::mem::take(&mut self.has_jumped) {
            self.stepper = Stepper::default();
        }
        if let Some((tick, state)) = told {
            self.stepper.correct(tick, state);
        }
        self.stepper.begin(&body, &self.touched, now.tick(), now.step, command);
        self.job = Job::Lead(body);
    }

    /// Goes on with what it has started on.
    pub fn poll(
        &mut self,
        command: impl Fn(i64) -> Command,
        blend_time: f64,
        budget: &mut ReplayBudget,
    ) -> Outcome<'_> {
        let step = match &self.job {
            Job::None | Job::Stepped(_) => None,
            Job::Forecast(until) => {
                self.forecast.next_step(*until, self.step).take_if(|_| budget.take(RESERVED_STEPS))
            }
            Job::Single(body, command) => Some((body.clone(), command.clone())),
            Job::Lead(_) => self.stepper.next_step(command, || budget.take(0)),
        };
        if let Some((state, command)) = step {
            return Outcome::Request(Request::Step(state, command));
        }
        let request = match std::mem::take(&mut self.job) {
            Job::Forecast(_) => match self.forecast.result() {
                Some(ahead) => return Outcome::Forecast(ahead),
                None => Request::Done,
            },
            Job::Stepped(velocity) => Request::SetVelocity(velocity),
            Job::Lead(body) => (self.stepper.finish(&body, &self.touched, blend_time))
                .map_or(Request::Done, |(motion, state)| Request::Follow(motion, state)),
            Job::None | Job::Single(..) => Request::Done,
        };
        Outcome::Request(request)
    }

    /// Takes what the function has returned, or none if it has failed.
    pub fn answer(&mut self, next: Option<State>) {
        match (&self.job, next) {
            (Job::Forecast(_), next) => self.forecast.advance(next, self.step),
            (Job::Single(..), Some(next)) => self.job = Job::Stepped(next.motion().velocity),
            (Job::Lead(_), Some(next)) => self.stepper.advance(next),
            _ => (self.job, self.stepper) = Default::default(),
        }
    }

    /// On the server: the latest state that no control can change any more, and its tick.
    pub fn settled(&self) -> Option<(i64, &State)> {
        self.stepper.settled()
    }
}
