//! Trailers and other attached bodies.

use std::rc::Rc;

use godot::classes::RigidBody3D;
use godot::prelude::*;
use vehicle_replica_core::model::{Motion, Steering, ValueSample};

use super::Attachment;
use crate::bridge::body::Body;
use crate::mistakes::{self, MAX_PARTS};

impl Attachment {
    /// The listed bodies. If they are not the ones that it has, it lets go of those.
    pub(super) fn find_parts(&self, listed: &Array<Option<Gd<RigidBody3D>>>) -> Rc<[Body]> {
        let listed = listed.clone().upcast_any_array();
        let live = listed.iter_shared().filter_map(|item| item.try_to::<Gd<Node3D>>().ok());
        let mut nodes: Vec<_> =
            live.filter(|node| *node != self.body.node && node.is_inside_tree()).collect();
        if nodes.len() > MAX_PARTS {
            self.owner.complain_once("parts", &mistakes::too_many_parts());
            nodes.truncate(MAX_PARTS);
        }
        let old = self.found().parts.clone();
        if old
            .iter()
            .map(|part| part.node.instance_id_unchecked())
            .eq(nodes.iter().map(Gd::instance_id))
        {
            return old;
        }
        old.iter().for_each(Body::release);
        let parts: Rc<[Body]> =
            nodes.into_iter().map(|node| Body::new(node, &self.hub.origin)).collect();
        if let Some(mut session) = self.session() {
            let poses = parts.iter().map(|part| part.pose().relative_to(&self.body.pose()));
            session.vehicle_mut(self.handle).set_parts(poses);
        }
        parts
    }

    /// Takes the parts along to `to`, where the vehicle is about to be put.
    pub(super) fn carry_parts(&self, to: &Motion) {
        for (index, part) in
            self.found().parts.iter().enumerate().filter(|(_, it)| it.is_in_world())
        {
            let relative = part.pose().relative_to(&self.body.pose());
            let place = self
                .session()
                .and_then(|mut it| it.vehicle_mut(self.handle).carry_part(index, relative, to));
            place.inspect(|place| part.place(place));
        }
    }

    /// Tells the core where the parts are, and steers them as it says.
    pub(super) fn tow(&self, parts: &[Body], sample: Option<&ValueSample>) {
        if parts.is_empty() || self.progress.get().age < 2 {
            return;
        }
        let vehicle = self.body.motion();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_in_world()) {
            let motion = part.motion();
            if !motion.is_finite() {
                part.renew_joints();
            }
            let Some(mut session) = self.session() else { return };
            let (reading, now) = ((index, &motion, part.is_dynamic()), session.last_tick());
            let steering = session.vehicle_mut(self.handle).tow(reading, &vehicle, sample, &now);
            drop(session);
            match steering {
                Steering::Jump(place) => part.place(&place),
                Steering::Shift(_) => {
                    part.direct_state().iter_mut().for_each(|it| part.steer(it, steering))
                }
                Steering::Leave | Steering::Sleep => {}
            }
        }
    }
}
