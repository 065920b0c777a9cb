//! Passengers: bodies whose pose is relative to another vehicle.

use std::rc::{Rc, Weak};

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use vehicle_replica_core::motion::Pose;

use super::Attachment;
use crate::replica::VehicleReplica;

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
        let carrier = if local {
            self.named_carrier()
        } else {
            sent.flatten().and_then(|handle| self.hub.attachment(handle))
        };
        let mut carrier = carrier.filter(|carrier| carrier.is_in_world());
        if !local {
            self.replica.clone().bind_mut().carrier =
                carrier.as_ref().map(|carrier| carrier.replica.clone());
        } else if !self
            .hub
            .session
            .borrow_mut()
            .set_carrier(self.handle, carrier.as_ref().map(|carrier| carrier.handle))
        {
            carrier = None;
        }
        self.set_ride(carrier.as_ref());
        self.show();
        let Some(carrier) = carrier.filter(|carrier| self.is_in_world() && carrier.is_in_world())
        else {
            if sent.is_none() && self.is_in_world() && !self.body.is_dynamic() {
                self.glide(None);
            }
            return;
        };
        let frame = carrier.body.pose();
        if local {
            self.go_along(frame, carrier.body.node.is_ancestor_of(&self.body.node));
        } else {
            self.glide(Some(frame));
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

    /// Gets in or out. The two bodies do not collide meanwhile.
    pub(super) fn set_ride(&self, carrier: Option<&Rc<Attachment>>) {
        let old = self.ride.borrow().as_ref().map(|ride| ride.carrier.clone());
        if old.as_ref().map(Weak::as_ptr) == carrier.map(Rc::as_ptr) {
            return;
        }
        let solid = |attachment: &Attachment| {
            Some(&attachment.body.node)
                .filter(|node| node.is_instance_valid())?
                .clone()
                .try_cast::<PhysicsBody3D>()
                .ok()
        };
        if let Some((mut own, old)) = solid(self).zip(old.and_then(|old| solid(&*old.upgrade()?))) {
            own.remove_collision_exception_with(&old);
        }
        if let Some((mut own, new)) = solid(self).zip(carrier.and_then(|new| solid(new))) {
            own.add_collision_exception_with(&new);
        }
        let board = |carrier: &Rc<Attachment>| Ride {
            carrier: Rc::downgrade(carrier),
            frame: carrier.body.pose(),
            seated: None,
        };
        self.ride.replace(carrier.map(board));
    }

    fn named_carrier(&self) -> Option<Rc<Attachment>> {
        let named = self.replica.bind().carrier.clone().filter(Gd::is_instance_valid)?;
        let carrier = VehicleReplica::attachment(&named)?;
        if !Rc::ptr_eq(&carrier.hub, &self.hub) || carrier.has_carrier.get() {
            self.complain_once("carrier", "its carrier is itself, is carried, or belongs to another VehicleNetwork. Name a vehicle that travels by itself");
            return None;
        }
        Some(carrier)
    }

    /// Moves a local passenger as its carrier has moved. A child of the carrier has gone along
    /// already.
    fn go_along(&self, frame: Pose, is_child: bool) {
        let relative =
            if is_child { self.body.pose().relative_to(&frame) } else { self.travelling_pose() };
        self.body.set_pose(&relative.within(&frame));
        if let Some(ride) = self.ride.borrow_mut().as_mut().filter(|_| self.is_in_world()) {
            (ride.frame, ride.seated) =
                (frame, Some((self.body.node.get_global_transform(), relative)));
        }
    }
}
