//! Running a game's own step function.

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::driving::{Command, MAX_REPLAY_A_FRAME, State, Surroundings, Touched};
use vehicle_replica_core::motion::{Motion, Twist};
use vehicle_replica_core::vehicle::Steering;

use super::Attachment;
use crate::convert::{self, to_core, to_godot};
use crate::values::Layout;

const NO_STATE: &str = "has returned no state. Have it take (state, controls, delta), and return the Dictionary that it gets";
const OUT_OF_RANGE: &str = "has returned a basis that is no rotation, or a state beyond 1,000 km, 2,000 m/s or 500 rad/s. Keep it within those, and orthonormalize the basis";

/// One tick's calls of the function.
struct Call<'a> {
    attachment: &'a Attachment,
    function: Callable,
    layout: &'a Layout,
    step: f64,
    /// The steps of a frame that it leaves to others.
    reserve: u32,
}

impl Attachment {
    /// None until the network's first tick has found the controls that the function expects.
    fn ready_function(&self) -> Option<Callable> {
        self.step_function.borrow().clone().filter(|_| self.listed.get().is_some())
    }

    /// On a replica with a step function: predicts by that, from its newest state and controls.
    pub(super) fn forecast(&self, time: f64, step: f64) {
        let Some(function) = self.ready_function() else { return };
        let basis = self.session().and_then(|mut it| it.forecast_basis(self.handle, time));
        let Some((newest, until)) = basis else { return };
        let (layout, mut forecast) = (self.layout(), self.forecast.take().unwrap_or_default());
        // This peer's own vehicles come first.
        let reserve = MAX_REPLAY_A_FRAME / 4;
        let mut call = Call { attachment: self, function, layout: &layout, step, reserve };
        let (extras, command) = layout.sent_state(&newest.values);
        let ahead = forecast.advance(&newest, (extras, &command), (until, step), &mut call);
        self.session().iter_mut().for_each(|it| it.set_forecast(self.handle, newest.time, ahead));
        self.forecast.replace(Some(forecast));
    }

    /// Moves the body by the game's step function, if there is one. The body has been `steered`.
    pub(super) fn run_step_function(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        steered: Steering,
        touched: &Touched,
        (time, step): (f64, f64),
    ) {
        let Some(function) = self.ready_function() else { return };
        let Some((is_ours, tick, told, blend_time)) =
            self.session().filter(|it| !it.is_hidden(self.handle)).map(|mut session| {
                (
                    session.is_stepped_here(self.handle),
                    session.tick_number(time, step),
                    session.take_state(self.handle, step),
                    session.inputs_mut(self.handle).profile.blend_time,
                )
            })
        else {
            return;
        };
        let (layout, mut stepper) = (self.layout(), self.stepper.take());
        let Some(body) = State::new(&self.body.read_motion(state), layout.extras()) else { return };
        let mut call = Call { attachment: self, function, layout: &layout, step, reserve: 0 };
        if !is_ours {
            // On a replica it stands in for gravity, drag and thrust.
            let command = call.command(tick);
            let next = (steered != Steering::Sleep).then(|| call.step(&body, &command)).flatten();
            return next
                .into_iter()
                .for_each(|next| self.body.set_velocity(state, next.motion().velocity));
        }
        if matches!(steered, Steering::Jump(_)) {
            stepper = Default::default();
        }
        told.into_iter().for_each(|(tick, state)| stepper.correct(tick, state));
        let Some((motion, next)) =
            stepper.advance(&body, touched, (tick, step), blend_time, &mut call)
        else {
            return;
        };
        if let Some(mut session) = self.session() {
            session.tell_state(self.handle, stepper.settled().map(|(tick, it)| (tick, it.clone())));
            self.body.steer(state, Steering::Shift(motion));
        }
        self.stepper.replace(stepper);
        layout.set_extras(&next);
    }
}

impl Call<'_> {
    /// The state that the function has returned, or what is wrong with it.
    fn read(&self, result: &Variant) -> Result<State, String> {
        let next = result.try_to::<AnyDictionary>().map_err(|_| NO_STATE)?;
        let lacks = |key: &str| {
            format!(
                "has returned a state whose \"{key}\" is missing, of another type or not finite. Return the Dictionary that it gets, with each entry of the same type"
            )
        };
        let vector = |key: &str| {
            let vector = next.get(key).and_then(|it| it.try_to::<Vector3>().ok());
            vector.filter(|it| it.is_finite()).map(to_core).ok_or_else(|| lacks(key))
        };
        let velocity =
            Twist { linear: vector("linear_velocity")?, angular: vector("angular_velocity")? };
        let transform = next.get("transform").and_then(|it| it.try_to().ok());
        let transform =
            transform.filter(Transform3D::is_finite).ok_or_else(|| lacks("transform"))?;
        let extras = self.layout.extras_in(&next).map_err(|key| lacks(&key))?;
        State::new(&Motion { pose: self.attachment.body.pose_at(&transform), velocity }, extras)
            .ok_or_else(|| OUT_OF_RANGE.into())
    }
}

impl Surroundings for Call<'_> {
    /// A step uses the controls that were set in the tick before, as the engine's own vehicles do.
    fn command(&mut self, tick: i64) -> Command {
        let sent =
            self.attachment.session().and_then(|it| it.command(self.attachment.handle, tick - 1));
        sent.unwrap_or_else(|| Command {
            controls: Some(self.layout.controls()),
            provisional: false,
        })
    }

    fn step(&mut self, state: &State, command: &Command) -> Option<State> {
        let (Motion { pose, velocity }, body) = (state.motion(), &self.attachment.body);
        let mut given = vdict! {
            "transform" => convert::transform(&pose, body.centre()),
            "linear_velocity" => to_godot(velocity.linear),
            "angular_velocity" => to_godot(velocity.angular),
        };
        self.layout.describe_extras(state, &mut given);
        let controls = self.layout.describe_controls(command);
        let result = self.function.callv(&varray![&given, &controls, self.step]);
        if !self.attachment.is_in_world() {
            return None;
        }
        let complain = |problem: &String| {
            self.attachment.complain_once("step_function", format!("its step_function {problem}"));
        };
        self.read(&result).inspect_err(complain).ok()
    }

    fn may_replay(&mut self) -> bool {
        let left = &self.attachment.hub.replay_steps;
        (left.get() > self.reserve).then(|| left.set(left.get() - 1)).is_some()
    }
}
