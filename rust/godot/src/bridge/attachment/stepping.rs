//! A vehicle's work in each tick and frame: reading its nodes, and applying what the core says.

use godot::classes::PhysicsDirectBodyState3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Controls, Footprint, LocalTime, Steering, ValueSample};
use vehicle_replica_core::vehicle::Writing;

use super::{Attachment, Found};
use crate::bridge::body::Body;
use crate::mistakes;

/// Ticks that an awake body may go without a call to `integrate` before that is an error.
const MANUAL_PATIENCE: u8 = 30;

/// What has been done for a vehicle, and when the rest is due. Times are counts of ticks, unless typed.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// How many ticks it has been in the world for, up to 2.
    pub age: u8,
    /// Whether it waits to catch up with its owner's settings.
    pub has_changed: bool,
    /// Whether it has missed a tick by being out of the world, and has yet to start afresh.
    pub has_been_away: bool,
    /// Whether it has jumped since its last visit.
    pub has_jumped: bool,
    /// Whether the game is being told of that.
    pub is_telling_jump: bool,
    /// Until when the game may still be setting it up.
    pub spawning_until: LocalTime,
    pub has_step_function: bool,
    pub has_own_controls: bool,
    pub has_listed_values: bool,
    /// Whether its body slept at its last step.
    pub is_asleep: bool,
    pub poll_due: u64,
    pub slow_due: u64,
    /// The tick of its last step, and whether that has said that it may sleep.
    stepped: u64,
    may_sleep: bool,
    missed_callbacks: u8,
    /// Whether the core wants its controls after each tick, and the tick that they were last of.
    needs_controls: bool,
    controls_taken: u64,
}

/// What else a vehicle needs in the tick in which it has been visited.
pub(in crate::bridge) struct Needs {
    /// To be moved with its carrier.
    pub rides: bool,
    /// To be captured, once the game has had its turn.
    pub watching: bool,
    /// To be settled, likewise.
    pub settling: bool,
}

impl Attachment {
    /// The engine's callback, with `AUTOMATIC` integration. `trace` adds the memory that leads here.
    pub(super) fn integrate_hooked(&self, state: &Variant, trace: impl FnOnce(&mut Footprint)) {
        self.body.with_state(state, |state| self.integrate(state));
        let (Some(session), mut prefetcher) = (self.session(), self.hub.prefetcher.borrow_mut())
        else {
            return;
        };
        let footprint = prefetcher.begin(self.handle);
        trace(footprint);
        footprint.add(self);
        if !self.progress.get().is_asleep {
            self.found.borrow().as_deref().inspect(|found| footprint.add(*found));
            session.trace(self.handle, footprint);
        }
    }

    /// The body's force-integration step, which runs before the network's tick.
    pub fn integrate(&self, state: &mut Gd<PhysicsDirectBodyState3D>) {
        let (time, progress) = (self.hub.time(), self.progress.get());
        // A `VehicleBody3D`'s suspension has the engine call back even while the body sleeps.
        if time.step == 0.0
            || progress.stepped > time.count
            || progress.has_been_away
            || !self.is_in_world()
            || Body::is_asleep(state)
            || !self.body.is_dynamic()
        {
            return;
        }
        self.note(|progress| (progress.missed_callbacks, progress.is_asleep) = (0, false));
        if self.poll_settings(time.count + 1) {
            self.body.read_centre(state);
        }
        self.body.roll_wheels();
        self.take_controls();
        if progress.has_step_function {
            self.forecast(state, time.next_tick());
        }
        // The game's step function may have taken it out.
        if self.is_in_world() {
            self.step(state, time.count + 1, time.next_tick());
        }
    }

    /// Its part in the network's tick.
    pub(in crate::bridge) fn visit(&self, is_paused: bool) -> Option<Needs> {
        let time = self.hub.time();
        if self.poll_settings(time.count) && self.progress.get().has_changed {
            self.search_now();
        }
        if !self.is_in_world() {
            self.note(|it| it.has_been_away = it.age > 0);
            self.withdraw();
            return None;
        }
        self.come_back();
        self.note(|it| it.age = 2.min(it.age + 1));
        let was_called_back = self.progress.get().stepped == time.count;
        let is_moved_by_game = !was_called_back && self.move_without_callback(is_paused);
        self.let_sleep();

        let mut session = self.session()?;
        let commands = session.commands(self.handle, time.tick);
        let needs_controls = session.vehicle(self.handle).needs_controls();
        drop(session);
        self.note(|progress| progress.needs_controls = needs_controls);
        let (found, sample) = (self.found(), commands.sample.as_ref());
        self.apply(commands.presence, &found);
        self.is_in_world().then_some(())?;
        if !is_paused {
            self.tow(&found.parts, sample);
        }
        if self.note(|it| std::mem::take(&mut it.has_jumped)) {
            // Its parts have followed only now, and physics on its own thread answers only in a tick.
            self.update_casts();
        }
        match &commands.writing {
            Writing::Nothing => {}
            Writing::All => {
                found.layout.write_controls(sample);
                self.write_properties(&found, sample);
            }
            Writing::Properties => self.write_properties(&found, sample),
            Writing::Amendments => self.amend(&found, sample),
            Writing::Controls(command) => {
                // The driver's own body is awake all the time.
                let is_new = |controls: &Controls| *controls != found.layout.controls();
                if !was_called_back && command.controls.as_ref().is_some_and(is_new) {
                    self.body.wake();
                }
                found.layout.obey(command);
            }
        }
        let settling = self.turn_visual(sample) || self.body.slides();
        Some(Needs {
            rides: commands.rides,
            watching: is_moved_by_game || needs_controls,
            settling,
        })
    }

    /// Takes what the game has set in this frame's ticks, other than the values of a snapshot.
    pub(in crate::bridge) fn capture(&self, is_paused: bool) {
        self.take_controls();
        if self.is_in_world() && self.progress.get().stepped != self.hub.time().count {
            self.observe(is_paused);
        }
    }

    /// After the game's scripts have run in a tick: undoes what they have done to a replica.
    pub(in crate::bridge) fn settle(&self) {
        self.body.settle();
        self.settle_visual();
    }

    /// Tells the core the values as they stand.
    pub(in crate::bridge) fn pass_values(&self) {
        let Some(session) = self.session_in_world() else { return };
        let vehicle = session.vehicle(self.handle);
        let (before, is_standing) = (vehicle.values().clone(), vehicle.is_standing());
        drop(session);
        let values = self.found().layout.read(&before, is_standing);
        if let Some(mut session) = self.session() {
            session.vehicle_mut(self.handle).set_values(&values);
        }
    }

    /// Tells the core the controls and the other values, for a snapshot.
    pub(in crate::bridge) fn prepare_snapshot(&self) {
        self.pass_controls();
        self.pass_values();
    }

    /// Passes the controls on if the core wants those of each tick. The end of a frame, the body's
    /// callback and the next tick all call this.
    pub(in crate::bridge) fn take_controls(&self) {
        if self.progress.get().needs_controls {
            self.pass_controls();
        }
    }

    /// Tells the core the controls that the game has set in the last tick, unless that is done already.
    fn pass_controls(&self) {
        let time = self.hub.time();
        if self.note(|it| std::mem::replace(&mut it.controls_taken, time.count)) != time.count
            && self.is_in_world()
            && self.body.is_running()
        {
            let controls = self.found().layout.controls();
            let Some(mut session) = self.session() else { return };
            session.take_controls(self.handle, controls, time.tick);
        }
    }

    /// For a body that is asleep, paused or not simulated. Returns whether it is the last of these.
    fn move_without_callback(&self, is_paused: bool) -> bool {
        let now = self.hub.time().tick;
        if self.hub.session.borrow().fleet().is_settled(self.handle, now) {
            return false;
        }
        self.note(|progress| progress.is_asleep = false);
        if is_paused || !self.body.is_running() {
            if !is_paused {
                // It must be in its place when the game switches it on again.
                self.glide();
            }
            self.hub.session.borrow_mut().observe(self.handle, self.body.pose(), true, now);
        } else if self.body.is_dynamic() {
            self.step_without_callback();
            return false;
        } else {
            self.feel();
            self.glide();
        }
        true
    }

    /// Stands in for the callback that a sleeping body does not get.
    fn step_without_callback(&self) {
        // Before its first step, the engine has not worked out a body's centre of mass.
        let Some(mut state) =
            (self.progress.get().age > 1).then(|| self.body.direct_state()).flatten()
        else {
            return;
        };
        self.body.read_centre(&state);
        let is_asleep = self.body.has_fallen_asleep();
        if is_asleep && self.body.note_resting_place() {
            // If the game has only just moved the node, the physics state follows in the next tick.
            self.note_change();
        }
        let missed = self.note(|progress| {
            progress.is_asleep = is_asleep;
            progress.missed_callbacks =
                if is_asleep { 0 } else { progress.missed_callbacks.saturating_add(1) };
            progress.missed_callbacks
        });
        if missed == MANUAL_PATIENCE {
            let is_manual = self.settings.borrow().declaration.is_manual;
            let problem =
                if is_manual { mistakes::NOT_INTEGRATED } else { mistakes::CALLBACK_TAKEN };
            self.owner.complain_once("integration", problem);
        }
        let time = self.hub.time();
        if let Steering::Jump(motion) = self.step(&mut state, time.count, time.tick) {
            self.body.place(&motion);
        }
    }

    fn step(
        &self,
        state: &mut Gd<PhysicsDirectBodyState3D>,
        tick: u64,
        now: LocalTime,
    ) -> Steering {
        let (mut session, mut contacts) =
            (self.hub.session.borrow_mut(), self.hub.contacts.borrow_mut());
        let is_replica = !session.vehicle(self.handle).is_local();
        let mut reading =
            self.body.read(state, &mut contacts, is_replica, |id| self.hub.has_body(id));
        (reading.is_asleep, reading.ground) = (self.progress.get().is_asleep, self.read_ground());
        if let Some(line) = session.vehicle(self.handle).line_in_question(session.at(now).world) {
            reading.barrier = self.body.look_along(line);
        }
        if let Some(place) = session.vehicle(self.handle).place_in_question() {
            reading.is_over_void = self.is_over_void(&session, place, reading.gravity);
        }
        if session.vehicle(self.handle).is_loose_prop() {
            let speed = reading.motion.velocity.linear.length();
            session.note_touches(self.handle, speed, &self.touchers(reading.contacts), now);
        }
        let steering = session.step(self.handle, &reading, now);
        if self.progress.get().has_own_controls && session.vehicle(self.handle).is_following() {
            // The body is about to use them, so this spares it a visit.
            let sample = session.vehicle(self.handle).sample(session.at(now).world);
            self.found().layout.write_controls(sample.as_ref());
        }
        drop((session, contacts));
        self.body.steer(state, steering);
        let may_sleep = steering == Steering::Sleep;
        self.note(|it| (it.stepped, it.may_sleep) = (tick, may_sleep));
        if self.progress.get().has_step_function {
            self.run_step_function(state, now);
        }
        steering
    }

    /// In the callback this would be undone by a `VehicleBody3D`'s suspension.
    fn let_sleep(&self) {
        if self.note(|progress| std::mem::take(&mut progress.may_sleep)) && self.is_in_world() {
            self.body.sleep();
        }
    }

    fn write_properties(&self, found: &Found, sample: Option<&ValueSample>) {
        let Some(sample) = sample else { return };
        found.layout.write_properties(sample, |index, field, start| {
            let mut session = self.session()?;
            let now = session.last_tick();
            session.vehicle_mut(self.handle).ease(index, field, sample, start, &now)
        });
    }

    /// On the driver's peer: puts the synced properties right by the server's.
    fn amend(&self, found: &Found, sample: Option<&ValueSample>) {
        let (own, time) = (found.layout.read_properties(), self.hub.time());
        let (Some(mut session), false) = (self.session(), own.steps().is_empty()) else { return };
        let last_tick = session.at(time.tick - time.step);
        let amendments =
            session.vehicle_mut(self.handle).amend(own, found.layout.fields(), sample, &last_tick);
        let overruled = session.vehicle_mut(self.handle).poll_overruled();
        drop(session);
        if let Some(problem) = overruled.and_then(|index| found.layout.overruled_problem(index)) {
            self.owner.complain_once(&problem, &problem);
        }
        for (index, change) in amendments {
            found.layout.add_to_property(index, change);
        }
    }
}
