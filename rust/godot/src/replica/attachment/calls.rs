//! What the game asks of a vehicle.

use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::motion::{Motion, Twist};
use vehicle_replica_core::session::{Handle, Session, TeleportError};
use vehicle_replica_core::snapshot::Snapshot;
use vehicle_replica_core::wheels::Wheel;

use super::Attachment;
use crate::convert::{self, to_core};
use crate::values::Layout;

impl Attachment {
    /// Calls into the core with this vehicle and the time, after bringing it up to date.
    pub fn call<R>(&self, action: impl FnOnce(&mut Session, Handle, f64) -> R) -> Option<R> {
        self.prepare(false);
        self.ask(action)
    }

    /// The same for a mere question, which may be asked often.
    pub fn ask<R>(&self, action: impl FnOnce(&mut Session, Handle, f64) -> R) -> Option<R> {
        if self.age.get() == 0 {
            self.prepare(false);
        }
        let now = self.hub.time.get().now();
        self.session().map(|mut session| action(&mut session, self.handle, now))
    }

    pub fn teleport(
        &self,
        transform: &Transform3D,
        linear_velocity: Vector3,
    ) -> Option<Result<(), TeleportError>> {
        if self.listed.get().is_none() {
            self.prepare(true);
        }
        // Passengers that were named in the scene file have not boarded before the first tick.
        self.hub.each_attachment(|other| {
            if other.has_carrier.get() && other.age.get() == 0 {
                other.board();
            }
        });
        if self.has_carrier.get() && self.ask(|session, handle, _| session.is_local(handle))? {
            self.replica.clone().bind_mut().carrier = None;
            self.board();
        }
        let velocity = Twist { linear: to_core(linear_velocity), ..Twist::ZERO };
        let origin = Motion { pose: convert::pose(transform, DVec3::ZERO), velocity };
        let result = self
            .is_in_world()
            .then(|| self.call(|session, handle, now| session.teleport(handle, origin, now)))??;
        if result.is_ok() && self.is_in_world() {
            let place = Motion { pose: self.body.pose_at(transform), velocity };
            self.stepper.take();
            self.carry_parts(&place);
            self.body.place(&place);
        }
        Some(result)
    }

    /// Has a new replica follow `transform`, which is where it is at world `time`, until its
    /// authority is heard from.
    pub fn foretell(&self, transform: &Transform3D, velocity: Twist, time: f64) {
        let motion = Motion { pose: self.body.pose_at(transform), velocity };
        let Some(mut session) = self.session() else { return };
        session.foretell(self.handle, Snapshot { time, motion, ..Snapshot::default() });
        drop(session);
        self.show();
    }

    pub fn wheel(&self, index: usize) -> Option<Wheel> {
        if self.listed.get().is_none() {
            self.prepare(true);
        }
        let (sample, standing) = self.ask(|session, handle, now| {
            (
                session.values(handle, now).filter(|_| !self.predicted.get()),
                session.is_standing(handle),
            )
        })?;
        self.layout().wheel(index, sample.as_ref(), standing)
    }

    pub(super) fn publish_reliable(&self, layout: &Layout) {
        let limit = self.ask(|session, handle, now| {
            session.may_publish_values(handle, now).then_some(session.settings.max_reliable_bytes)
        });
        let Some(limit) = limit.flatten() else { return };
        for (index, property) in layout.reliable.iter().enumerate() {
            match property.encode() {
                Some(bytes) if bytes.len() <= limit => {
                    self.ask(|session, handle, _| {
                        session.publish_value(handle, index as u8, bytes.to_vec())
                    });
                }
                _ => {
                    let problem = format!(
                        "\"{}\" is not sent: it is larger than {limit} bytes, has changed its type, or holds an object. Keep it plain and small, or raise the VehicleNetwork's max_reliable_bytes",
                        property.path
                    );
                    self.complain_once(&problem, &problem);
                }
            }
        }
    }
}
