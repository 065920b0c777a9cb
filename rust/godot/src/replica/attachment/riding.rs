//! Passengers: bodies whose pose is relative to another vehicle.

use std::rc::{Rc, Weak};

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use vehicle_replica_core::motion::{Motion, Pose};

use super::Attachment;
use crate::replica::{VehicleReplica, mistakes};

const ALIGHTING_TICKS: u64 = 4;

pub struct Ride {
    carrier: Weak<Attachment>,
    /// The carrier's pose in the last tick.
    frame: Pose,
    /// Where the passenger was last put, and that relative to the carrier. While the game has not
    /// moved it since, the same is used again, so that rounding does not add up.
    seated: Option<(Transform3D, Pose)>,
}

impl Attachment {
    /// The third part of the network's tick, when every carrier has been moved.
    pub fn ride(&self) {
        let Some((local, sent)) = self
            .session()
            .map(|session| (session.is_local(self.handle), session.carrier(self.handle)))
        else {
            return;
        };
        let idle =
            sent.is_none() && !(local && self.has_carrier.get()) && self.ride.borrow().is_none();
        if idle || !self.is_in_world() {
            return;
        }
        if local && self.hub.session.borrow().is_being_placed(self.handle) {
            self.replica.clone().bind_mut().carrier = None;
        }
        let carrier = if local {
            self.named_carrier()
        } else {
            sent.flatten().and_then(|handle| self.hub.attachment(handle))
        };
        let carrier = carrier.filter(|carrier| carrier.is_in_world());
        if local {
            self.hub
                .session
                .borrow_mut()
                .set_carrier(self.handle, carrier.as_ref().map(|carrier| carrier.handle));
        } else {
            self.replica.clone().bind_mut().carrier =
                carrier.as_ref().map(|carrier| carrier.replica.clone());
            self.has_carrier.set(carrier.is_some());
        }
        let left = self.set_ride(carrier.as_ref());
        self.show();
        if !self.is_in_world() {
            return;
        }
        match carrier.filter(|carrier| carrier.is_in_world()) {
            Some(carrier) => self.go_along(&carrier, local),
            None if sent.is_none() && !self.body.is_dynamic() => self.glide(None),
            None => {
                if let Some(left) = left.filter(|left| local && left.is_in_world()) {
                    self.body.place(&Motion {
                        pose: self.body.pose(),
                        velocity: left.body.motion().velocity,
                    });
                }
            }
        }
    }

    /// Lets a passenger collide with its old carrier again, once it has had time to step away. In
    /// the tick of that step, a kinematic body would sweep the vehicle along.
    pub(super) fn finish_alighting(&self) {
        let due = self
            .alighting
            .borrow_mut()
            .take_if(|(_, tick)| self.released.get() || *tick <= self.hub.time.get().count);
        if let Some((old, _)) = due.filter(|(old, _)| old.is_instance_valid())
            && let Some(mut own) = self.solid()
        {
            own.remove_collision_exception_with(&old);
        }
    }

    /// Boards at once, so that the passenger keeps the place in the carrier that it has now.
    pub fn board(&self) {
        self.prepare(false);
        self.ride();
    }

    /// The pose that is published: the body's, relative to its carrier if it has one.
    pub(super) fn travelling_pose(&self) -> Pose {
        match &*self.ride.borrow() {
            Some(Ride { seated: Some((put, relative)), .. })
                if *put == self.body.node.get_global_transform() =>
            {
                *relative
            }
            Some(ride) => self.body.pose().relative_to(&ride.frame),
            None => self.body.pose(),
        }
    }

    /// Gets in or out, and returns the carrier that it has left. The two do not collide meanwhile.
    pub(super) fn set_ride(&self, carrier: Option<&Rc<Attachment>>) -> Option<Rc<Attachment>> {
        let old = self.ride.borrow().as_ref().map(|ride| ride.carrier.clone());
        if old.as_ref().map(Weak::as_ptr) == carrier.map(Rc::as_ptr) {
            return None;
        }
        let old = old.and_then(|old| old.upgrade());
        self.alighting.borrow_mut().iter_mut().for_each(|(_, tick)| *tick = 0);
        self.finish_alighting();
        let tick = self.hub.time.get().count + ALIGHTING_TICKS;
        self.alighting.replace(old.as_ref().and_then(|old| Some((old.solid()?, tick))));
        if let Some((mut own, new)) = self.solid().zip(carrier.and_then(|new| new.solid())) {
            own.add_collision_exception_with(&new);
        }
        let board = |carrier: &Rc<Attachment>| Ride {
            carrier: Rc::downgrade(carrier),
            frame: carrier.body.pose(),
            seated: None,
        };
        self.ride.replace(carrier.map(board));
        old
    }

    fn solid(&self) -> Option<Gd<PhysicsBody3D>> {
        Some(&self.body.node).filter(|node| node.is_instance_valid())?.clone().try_cast().ok()
    }

    fn named_carrier(&self) -> Option<Rc<Attachment>> {
        let named = self.replica.bind().get_carrier()?;
        let carrier = VehicleReplica::attachment(&named)?;
        if !Rc::ptr_eq(&carrier.hub, &self.hub) || carrier.has_carrier.get() {
            self.complain_once("carrier", mistakes::BAD_CARRIER);
            return None;
        }
        Some(carrier)
    }

    /// Moves the passenger as its carrier has moved. A child of the carrier has gone along already.
    fn go_along(&self, carrier: &Attachment, local: bool) {
        let frame = carrier.body.pose();
        let relative = if local && !carrier.body.node.is_ancestor_of(&self.body.node) {
            let relative = self.travelling_pose();
            self.body.set_pose(&relative.within(&frame));
            Some(relative)
        } else {
            if !local {
                self.glide(Some(frame));
            }
            None
        };
        if let Some(ride) = self.ride.borrow_mut().as_mut().filter(|_| self.is_in_world()) {
            let relative = relative.unwrap_or_else(|| self.body.pose().relative_to(&frame));
            (ride.frame, ride.seated) =
                (frame, Some((self.body.node.get_global_transform(), relative)));
        }
    }
}
