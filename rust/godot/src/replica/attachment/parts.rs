//! Trailers and other attached bodies.

use std::cell::{Cell, RefCell};

use godot::classes::RigidBody3D;
use godot::prelude::*;
use vehicle_replica_core::motion::{Motion, Pose};
use vehicle_replica_core::values::ValueSample;
use vehicle_replica_core::vehicle::{Steering, Towing};

use super::Attachment;
use crate::body::Body;
use crate::replica::mistakes::{self, MAX_PARTS};

pub struct Part {
    pub body: Body,
    towing: RefCell<Towing>,
    /// Its pose relative to the vehicle in the last tick.
    relative: Cell<Pose>,
}

impl Part {
    pub fn relative(&self) -> Pose {
        self.relative.get()
    }

    pub fn is_in_world(&self) -> bool {
        self.body.node.is_instance_valid() && self.body.node.is_inside_tree()
    }
}

impl Attachment {
    /// Takes on the listed bodies, if they are not the ones that it has.
    pub(super) fn find_parts(&self, listed: &Array<Option<Gd<RigidBody3D>>>) {
        let listed = listed.clone().upcast_any_array();
        let live = listed.iter_shared().filter_map(|item| item.try_to::<Gd<Node3D>>().ok());
        let mut nodes: Vec<_> =
            live.filter(|node| *node != self.body.node && node.is_inside_tree()).collect();
        if nodes.len() > MAX_PARTS {
            self.complain_once("parts", mistakes::too_many_parts());
            nodes.truncate(MAX_PARTS);
        }
        if self
            .parts()
            .iter()
            .map(|part| part.body.node.instance_id_unchecked())
            .eq(nodes.iter().map(Gd::instance_id))
        {
            return;
        }
        self.parts().iter().for_each(|part| part.body.release());
        let part = |node| {
            let body = Body::new(node);
            Part {
                relative: Cell::new(body.pose().relative_to(&self.body.pose())),
                body,
                towing: RefCell::default(),
            }
        };
        self.parts.replace(nodes.into_iter().map(part).collect());
        self.set_authority(self.authority.get());
    }

    /// Takes the parts along to `to`, where the vehicle is about to be put.
    pub(super) fn carry_parts(&self, to: &Motion) {
        for part in self.parts().iter().filter(|part| part.is_in_world()) {
            let relative = part.body.pose().relative_to(&self.body.pose());
            let place = part.towing.borrow_mut().jump(to, &relative);
            part.body.place(&place);
        }
    }

    /// Notes where the parts are, and on a replica steers them after `sample`.
    pub(super) fn tow(&self, sample: Option<&ValueSample>) {
        let (parts, time) = (self.parts(), self.hub.time.get());
        if parts.is_empty() || self.age.get() < 2 {
            return;
        }
        let jumped = match self.stepped.get() {
            (tick, Steering::Jump(motion)) if tick == time.count => Some(motion),
            _ => None,
        };
        let vehicle = jumped.unwrap_or_else(|| self.body.motion());
        let Some((shown, hidden)) = self.session().map(|session| {
            (session.shown_time(self.handle, time.tick), session.is_hidden(self.handle))
        }) else {
            return;
        };
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_in_world()) {
            let sent = sample
                .filter(|sample| !sample.coasting)
                .map(|sample| (self.layout().part(index, sample), sample.time));
            let wanted = sent.map_or(part.relative.get(), |(pose, _)| pose);
            let motion = part.body.motion();
            let mut towing = part.towing.borrow_mut();
            let steering = match sent {
                _ if jumped.is_some() || hidden => Steering::Jump(towing.jump(&vehicle, &wanted)),
                Some(_) if !part.body.is_dynamic() => {
                    Steering::Jump(towing.jump(&vehicle, &wanted))
                }
                Some((pose, sent_time)) => {
                    towing.steer(&motion, &vehicle, &pose, sent_time, (shown, time.step))
                }
                None => Steering::Leave,
            };
            drop(towing);
            if let Steering::Jump(place) = steering {
                part.body.place(&place);
                part.relative.set(wanted);
            } else {
                part.relative.set(motion.pose.relative_to(&vehicle.pose));
                part.body
                    .direct_state()
                    .iter_mut()
                    .for_each(|state| part.body.steer(state, steering));
            }
        }
    }

    pub(super) fn reset_interpolation(&self) {
        for part in self.parts().iter().filter(|part| part.is_in_world()) {
            part.body.node.clone().reset_physics_interpolation();
        }
        self.body.node.clone().reset_physics_interpolation();
    }
}
