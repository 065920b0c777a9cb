//! Reading and moving the body, once a tick.

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::driving::Touched;
use vehicle_replica_core::vehicle::Steering;

use super::{Attachment, SLOW_TICKS};
use crate::replica::{VehicleReplica, mistakes};

/// Ticks that an awake body may go without a call to `integrate` before that is an error.
const MANUAL_PATIENCE: u32 = 30;

impl Attachment {
    /// The engine's callback, with `AUTOMATIC` integration.
    pub fn integrate_hooked(&self, state: &Variant) {
        self.body.with_state(state, |state| self.integrate(state));
    }

    /// The body's force-integration step, which runs before the network's tick.
    pub fn integrate(&self, state: &mut Gd<PhysicsDirectBodyState3D>) {
        let time = self.hub.time.get();
        if time.step > 0.0
            && self.stepped.get().0 <= time.count
            && self.is_in_world()
            && self.body.is_dynamic()
        {
            self.missed_callbacks.set(0);
            self.take_controls();
            self.forecast(time.next_tick(), time.step);
            // The game's step function may have taken it out.
            if self.is_in_world() {
                self.step(state, time.count + 1, time.next_tick(), time.step);
            }
        }
    }

    /// The second part of the network's tick, which runs before any other node's.
    pub fn tick(&self, paused: bool) {
        if !self.is_in_world() {
            return;
        }
        let time = self.hub.time.get();
        // Before its first step, the engine has not worked out a body's centre of mass.
        self.age.set(2.min(self.age.get() + 1));
        self.simulated.set(self.stepped.get().0 == time.count);
        if self.simulated.get() {
            self.let_sleep();
        } else if paused || !self.body.node.can_process() {
            let pose = self.travelling_pose();
            self.hub.session.borrow_mut().hold(self.handle, pose, time.tick);
        } else if self.body.is_dynamic() {
            self.step_without_callback();
        } else if self.ride.borrow().is_none()
            && self.hub.session.borrow().carrier(self.handle).is_none()
        {
            self.glide(None);
        }
        self.finish_alighting();
        self.show();
        let Some(mut session) = self.session().filter(|_| self.is_in_world()) else { return };
        let (local, commanded) = (session.is_local(self.handle), session.is_commanded(self.handle));
        self.predicted.set(session.is_predicted(self.handle));
        let sample = if local { None } else { session.values(self.handle, time.tick) };
        if !local && session.is_host() && self.is_due(SLOW_TICKS) {
            session.inputs_mut(self.handle).unsupported = self.body.is_unsupported();
        }
        drop(session);
        if !paused {
            self.tow(sample.as_ref());
        }
        if commanded {
            self.obey_driver();
        } else if !local && !self.predicted.get() {
            self.layout().write(sample.as_ref());
        } else if !local && self.step_function.borrow().is_none() {
            self.amend_properties(sample.as_ref());
        }
    }

    /// Moves a body that physics does not. With a `frame`, the core's poses are relative to that.
    pub(super) fn glide(&self, frame: Option<vehicle_replica_core::motion::Pose>) {
        let (time, pose) = (self.hub.time.get(), self.body.pose());
        let pose = frame.map_or(pose, |frame| pose.relative_to(&frame));
        if let Some(pose) = self
            .session()
            .and_then(|mut session| session.step_pose(self.handle, pose, time.tick, time.step))
        {
            self.body.set_pose(&frame.map_or(pose, |frame| pose.within(&frame)));
        }
    }

    /// Stands in for the callback that a sleeping body does not get.
    fn step_without_callback(&self) {
        let time = self.hub.time.get();
        let Some(mut state) = self.body.direct_state().filter(|_| self.age.get() > 1) else {
            return;
        };
        let missed = if state.is_sleeping() { 0 } else { self.missed_callbacks.get() + 1 };
        self.missed_callbacks.set(missed.min(MANUAL_PATIENCE));
        if missed == MANUAL_PATIENCE {
            let problem = match self.replica.bind().integration {
                VehicleReplica::MANUAL => mistakes::NOT_INTEGRATED,
                _ => {
                    "something else has taken the body's force-integration callback. Set integration to MANUAL, and call integrate() from there"
                }
            };
            self.complain_once("integration", problem);
        }
        match self.step(&mut state, time.count, time.tick, time.step) {
            Steering::Jump(motion) => self.body.place(&motion),
            _ => self.let_sleep(),
        }
    }

    /// In the callback this would be undone by a `VehicleBody3D`'s suspension.
    fn let_sleep(&self) {
        if self.stepped.get().1 == Steering::Sleep
            && let Some(rigid) = self
                .body
                .rigid
                .as_ref()
                .filter(|rigid| !rigid.is_sleeping() && rigid.is_able_to_sleep())
        {
            rigid.clone().set_sleeping(true);
        }
    }

    fn step(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        tick: u64,
        time: f64,
        step: f64,
    ) -> Steering {
        let is_replica = !self.hub.session.borrow().is_local(self.handle);
        let mut contacts = self.contacts.borrow_mut();
        let reading = self
            .body
            .read(state, &mut contacts, is_replica, |id| self.hub.bodies.borrow().contains(&id));
        let mut session = self.hub.session.borrow_mut();
        session.inputs_mut(self.handle).centre_of_mass = self.body.centre();
        let steering = session.step_body(self.handle, &reading, time, step);
        let has_step_function = self.step_function.borrow().is_some();
        let touched = has_step_function.then(|| Touched::new(reading.contacts));
        drop((session, contacts));
        self.body.steer(state, steering);
        self.stepped.set((tick, steering));
        if let Some(touched) = touched {
            self.run_step_function(state, steering, &touched, (time, step));
        }
        steering
    }
}
