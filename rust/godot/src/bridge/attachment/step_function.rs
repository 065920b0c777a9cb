//! Calling a game's own step function, whenever the core requests that.

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Command, Controls, LocalTime, Motion, State, Steering, Twist};
use vehicle_replica_core::vehicle::Request;

use super::Attachment;
use crate::bridge::convert::{to_core, to_godot};
use crate::bridge::values::Layout;

const NO_STATE: &str = "has returned no state. Have it take (state, controls, delta), and return the Dictionary that it gets";
const OUT_OF_RANGE: &str = "has returned a basis that is no rotation, or a state beyond 1,000 km, 2,000 m/s or 500 rad/s. Keep it within those, and orthonormalize the basis";

impl Attachment {
    /// Before the step at `now`: lets a replica predict by the function.
    pub(super) fn forecast(&self, state: &mut Gd<PhysicsDirectBodyState3D>, now: LocalTime) {
        let Some((found, mut session)) = self.found.borrow().clone().zip(self.session()) else {
            return;
        };
        let now = session.at(now);
        session
            .vehicle_mut(self.handle)
            .begin_forecast(|values| found.layout.sent_state(values), &now);
        drop(session);
        self.serve_requests(state, &found.layout, &Controls::new());
    }

    /// After the step at `now`: moves the body by the function.
    pub(super) fn run_step_function(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        now: LocalTime,
    ) {
        let Some(found) = self.found.borrow().clone() else { return };
        let Some(body) = State::new(&self.body.read_motion(state), found.layout.extras()) else {
            return;
        };
        let controls = found.layout.controls();
        let Some(mut session) = self.session_in_world() else { return };
        let (now, last_tick) = (session.at(now), session.last_tick());
        session.vehicle_mut(self.handle).begin_function(body, &controls, &now, &last_tick);
        drop(session);
        self.serve_requests(state, &found.layout, &controls);
    }

    fn serve_requests(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        layout: &Layout,
        controls: &Controls,
    ) {
        while let Some(request) =
            { self.session().map(|mut it| it.poll_request(self.handle, controls)) }
        {
            match request {
                Request::Step(from, command) => {
                    let next = self.call_function(&from, &command, layout);
                    let Some(mut session) = self.session() else { return };
                    session.vehicle_mut(self.handle).answer(next);
                    if !self.is_in_world() {
                        return;
                    }
                }
                Request::Follow(motion, next) => {
                    self.body.steer(state, Steering::Shift(motion));
                    return layout.set_extras(&next);
                }
                Request::SetVelocity(velocity) => return self.body.set_velocity(state, velocity),
                Request::Done => return,
            }
        }
    }

    fn call_function(&self, state: &State, command: &Command, layout: &Layout) -> Option<State> {
        let function = self.settings.borrow().declaration.working_function()?;
        let Motion { pose, velocity } = state.motion();
        let mut given = vdict! {
            "transform" => self.body.transform_at(&pose),
            "linear_velocity" => to_godot(velocity.linear),
            "angular_velocity" => to_godot(velocity.angular),
        };
        layout.describe_extras(state, &mut given);
        let result = function.callv(&varray![
            &given,
            &layout.describe_controls(command),
            self.hub.time().step
        ]);
        let complain = |problem: &String| {
            self.owner.complain_once("step_function", &format!("its step_function {problem}"));
        };
        self.is_in_world().then(|| self.read_state(&result, layout).inspect_err(complain).ok())?
    }

    /// The state that the function has returned, or what is wrong with it.
    fn read_state(&self, result: &Variant, layout: &Layout) -> Result<State, String> {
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
        let extras = layout.extras_in(&next).map_err(|key| lacks(&key))?;
        State::new(&Motion { pose: self.body.pose_at(&transform), velocity }, extras)
            .ok_or_else(|| OUT_OF_RANGE.into())
    }
}
