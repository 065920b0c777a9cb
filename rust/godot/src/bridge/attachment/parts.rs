//! Trailers and other attached bodies.

use std::rc::Rc;

use godot::classes::RigidBody3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Handle, Motion, Steering, ValueSample};
use vehicle_replica_core::vehicle::{MAX_PARTS, PartListing};

use super::Attachment;
use crate::bridge::body::Body;
use crate::bridge::joints::Joints;
use crate::mistakes;

type Listed = Array<Option<Gd<RigidBody3D>>>;

/// What a vehicle's list of attached bodies names.
#[derive(Default)]
pub(super) struct Parts {
    /// None for an entry that has no body in the world.
    slots: Vec<Option<Part>>,
    joints: Joints,
}

struct Part {
    body: Rc<Body>,
    /// The vehicle that it is in its own right. That one hides and freezes it.
    own: Option<Handle>,
    /// Whether joints lead to it from the vehicle.
    is_jointed: bool,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The bodies that are in the world, each with its index in the list.
    pub fn bodies(&self) -> impl Iterator<Item = (usize, &Body)> {
        let slots = self.slots.iter().enumerate();
        slots
            .filter_map(|(index, it)| Some((index, &*it.as_ref()?.body)))
            .filter(|(_, it)| it.is_in_world())
    }

    /// Those of them that have no replica of their own.
    pub fn dependents(&self) -> impl Iterator<Item = &Body> {
        let parts = self.slots.iter().flatten().filter(|part| part.own.is_none());
        parts.map(|part| &*part.body).filter(|body| body.is_in_world())
    }

    /// Whether a joint may have been made since.
    pub fn lacks_joints(&self) -> bool {
        self.slots.iter().flatten().any(|part| !part.is_jointed)
    }
}

impl Attachment {
    /// Whether the `listed` bodies, their replicas or their joints are others than it has found.
    pub(super) fn has_other_parts(&self, listed: &Listed) -> bool {
        let Parts { slots, joints } = &self.found().parts;
        let found = slots.iter().map(|it| it.as_ref().map(|part| (part.body.id(), part.own)));
        let id = |node: Gd<Node3D>| node.instance_id().to_i64() as u64;
        let now = self.listed_nodes(listed).into_iter().map(|it| it.map(id));
        !found.eq(now.map(|id| id.map(|id| (id, self.hub.vehicle_with(id)))))
            || joints.have_changed()
    }

    /// The listed bodies. It lets go of any others that it has had.
    pub(super) fn find_parts(&self, listed: &Listed) -> Parts {
        let (old, nodes) = (self.found(), self.listed_nodes(listed));
        if listed.len() > MAX_PARTS {
            self.owner.complain_once("parts", &mistakes::too_many_parts());
        } else if nodes.is_empty() && old.parts.is_empty() {
            return Parts::default();
        }
        let all: Vec<_> = nodes.iter().flatten().chain([self.body.root()]).cloned().collect();
        let joints = Joints::find(&all);
        let held = joints.held_by(self.body.root().instance_id());
        let part = |node: Gd<Node3D>| {
            let (id, is_jointed) =
                (node.instance_id().to_i64() as u64, held.contains(&node.instance_id()));
            let before = old.parts.slots.iter().flatten().find(|it| it.body.id() == id);
            Part {
                body: before
                    .map_or_else(|| Body::new(node, &self.hub.origin).into(), |it| it.body.clone()),
                own: self.hub.vehicle_with(id),
                is_jointed,
            }
        };
        let parts = Parts { slots: nodes.into_iter().map(|node| node.map(part)).collect(), joints };
        for part in old.parts.slots.iter().flatten() {
            if !parts.dependents().any(|body| body.id() == part.body.id()) {
                part.body.release();
            }
        }
        let listing = |part: &Option<Part>| PartListing {
            body: part.as_ref().map(|it| (it.body.id(), it.body.pose())),
            vehicle: self.body.pose(),
            own: part.as_ref().and_then(|it| it.own),
            is_jointed: part.as_ref().is_some_and(|it| it.is_jointed),
        };
        let listings: Vec<_> = parts.slots.iter().map(listing).collect();
        self.session().iter_mut().for_each(|it| it.set_parts(self.handle, &listings));
        parts
    }

    /// Takes the parts along to `to`, where the vehicle is about to be put.
    pub(super) fn carry_parts(&self, to: &Motion) {
        for (index, part) in self.found().parts.bodies() {
            let (pose, from) = (part.pose(), self.body.pose());
            let place = self
                .session()
                .and_then(|mut it| it.vehicle_mut(self.handle).carry_part(index, &pose, &from, to));
            place.inspect(|place| self.place_part(part, place));
        }
    }

    /// Tells the core where the parts are, and steers them as it says.
    pub(super) fn tow(&self, parts: &Parts, sample: Option<&ValueSample>) {
        if parts.is_empty() || self.progress.get().age < 2 {
            return;
        }
        let vehicle = self.body.motion();
        for (index, part) in parts.bodies() {
            let motion = part.motion();
            if !motion.is_finite() {
                part.renew_joints();
            }
            if part.is_dynamic() {
                part.roll_wheels();
            }
            let Some(mut session) = self.session() else { return };
            let (is_dynamic, now) = (part.is_dynamic(), session.last_tick());
            let steering = session
                .vehicle_mut(self.handle)
                .tow(index, &motion, is_dynamic, &vehicle, sample, &now);
            drop(session);
            match steering {
                Steering::Jump(place) if place.is_sane() => self.place_part(part, &place),
                Steering::Shift(_) => {
                    part.direct_state().iter_mut().for_each(|it| part.steer(it, steering))
                }
                Steering::Jump(_) | Steering::Leave | Steering::Sleep => {}
            }
        }
    }

    /// One that is a vehicle takes its own parts along.
    fn place_part(&self, part: &Body, place: &Motion) {
        let own = self.hub.vehicle_with(part.id()).and_then(|it| self.hub.attachment(it));
        let is_towed = |own: &Rc<Attachment>| {
            self.session().is_some_and(|it| it.vehicle(own.handle).tug() == Some(self.handle))
        };
        own.filter(is_towed).inspect(|own| own.carry_parts(place));
        part.place(place);
    }

    fn listed_nodes(&self, listed: &Listed) -> Vec<Option<Gd<Node3D>>> {
        let node = |item: Variant| {
            item.try_to::<Gd<Node3D>>()
                .ok()
                .filter(|it| it != self.body.root() && it.is_inside_tree())
        };
        listed.clone().upcast_any_array().iter_shared().take(MAX_PARTS).map(node).collect()
    }
}
