//! What the game and the core's events ask of a vehicle.

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{
    Handle, LocalTime, Motion, PropertyName, Snapshot, Twist, Wheel,
};
use vehicle_replica_core::session::{Session, TeleportError};

use super::Attachment;
use crate::bridge::body::update_casts;
use crate::bridge::convert::to_core;
use crate::bridge::values::Reliable;

impl Attachment {
    /// Calls into the core with this vehicle and the time, after bringing it up to date.
    pub fn call<R>(&self, action: impl FnOnce(&mut Session, Handle, LocalTime) -> R) -> Option<R> {
        self.pass_settings();
        self.ask(action)
    }

    /// The same for a mere question, which may be asked often.
    pub fn ask<R>(&self, action: impl FnOnce(&mut Session, Handle, LocalTime) -> R) -> Option<R> {
        if self.progress.get().age == 0 {
            self.pass_settings();
        }
        let now = self.hub.time().now();
        self.session().map(|mut session| action(&mut session, self.handle, now))
    }

    /// Before a call that gives all new vehicles their ledger entries, which go by their settings.
    pub fn pass_newcomers_settings(&self) {
        self.hub.each_changed(|other| {
            if self.session().is_some_and(|it| it.register().id_of(other.handle).is_none()) {
                other.pass_settings();
            }
        });
    }

    pub fn teleport(
        &self,
        transform: &Transform3D,
        linear_velocity: Vector3,
    ) -> Option<Result<(), TeleportError>> {
        self.search_now();
        // Passengers that were named in the scene file have not boarded before the first tick.
        self.hub.each_changed(|other| {
            if other.progress.get().age == 0 && other.settings.borrow().declaration.names_carrier {
                other.board();
            }
        });
        let names_carrier = self.owner.declaration().names_carrier;
        if names_carrier && self.ask(|session, handle, _| session.vehicle(handle).is_local())? {
            self.owner.name_carrier(None);
            self.board();
        }
        let velocity = Twist { linear: to_core(linear_velocity), ..Twist::ZERO };
        let origin = Motion { pose: self.hub.origin.pose(transform, DVec3::ZERO), velocity };
        self.is_in_world().then_some(())?;
        let result = self.call(|session, handle, now| session.teleport(handle, origin, now))?;
        if result.is_ok() && self.is_in_world() {
            let place = Motion { pose: self.body.pose_at(transform), velocity };
            self.carry_parts(&place);
            self.body.place(&place);
            if let Some(visual) = self.visual() {
                visual.turn_to(place.pose.rotation);
                visual.catch_up(self.body.root());
            }
            self.update_casts();
        }
        Some(result)
    }

    /// Has a new replica follow `transform`, which is where it is at world `time`, until its
    /// authority is heard from.
    pub fn follow_stand_in(&self, transform: &Transform3D, velocity: Twist, time: f64) {
        let motion = Motion { pose: self.body.pose_at(transform), velocity };
        let snapshot = Snapshot { time, motion, ..Snapshot::default() };
        self.session()
            .iter_mut()
            .for_each(|it| it.vehicle_mut(self.handle).follow_stand_in(snapshot));
        self.show();
    }

    pub fn wheel(&self, index: usize) -> Option<Wheel> {
        if self.is_in_world() && self.found().layout.has_other_wheels(self.body.root()) {
            self.search_soon();
        }
        self.search_now();
        let (sample, is_standing) = self.ask(|session, handle, now| {
            let vehicle = session.vehicle(handle);
            let sample =
                if vehicle.is_predicted() { None } else { vehicle.sample(session.at(now).world) };
            (sample, vehicle.is_standing())
        })?;
        self.found().layout.wheel(index, sample.as_ref(), is_standing)
    }

    /// Lends `work` the reliable property with this name, if there is one.
    pub fn with_reliable(&self, name: PropertyName, work: impl FnOnce(&Reliable)) {
        if let Some(property) =
            self.found().layout.reliable.iter().find(|it| it.listing().name == name)
        {
            self.while_unhidden(|| work(property));
        }
    }

    pub fn restore_reliable(&self) {
        self.found().layout.reliable.iter().for_each(Reliable::restore);
    }

    pub fn rest_controls(&self) {
        self.found().layout.write_controls(None);
    }

    pub fn wake(&self) {
        self.body.wake();
    }

    /// Whether the game must hear of a teleport at once, since the vehicle's script may yet run in this tick.
    /// One that a handler of the last has made waits, so that the game cannot hang.
    pub fn poll_urgent_jump(&self) -> bool {
        self.hub.time().is_in_tick()
            && !self.progress.get().is_telling_jump
            && self.session().is_some_and(|mut session| session.poll_jump(self.handle))
    }

    /// Makes all of the engine see that the bodies have jumped, and then has the game told.
    pub fn tell_jump(&self, tell: impl FnOnce()) {
        self.finish_jump();
        self.note(|progress| progress.is_telling_jump = true);
        tell();
        self.note(|progress| progress.is_telling_jump = false);
    }

    fn finish_jump(&self) {
        if let Some(visual) = self.visual() {
            visual.catch_up(self.body.root());
        }
        for (_, part) in self.found().parts.bodies() {
            part.finish_jump();
        }
        self.body.finish_jump();
        self.update_casts();
        self.note(|progress| progress.has_jumped = true);
    }

    /// Brings the ray and shape casts on all its nodes up to date.
    pub(super) fn update_casts(&self) {
        update_casts(self.body.root());
        for (_, part) in self.found().parts.bodies() {
            update_casts(part.root());
        }
        if let Some(visual) = self.visual() {
            update_casts(&visual.node);
        }
    }
}
