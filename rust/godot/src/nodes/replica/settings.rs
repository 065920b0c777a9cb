//! How the node's settings reach its attachment.

use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::model::SeatTerms;

use super::VehicleReplica;
use crate::bridge::{Attachment, Declaration, Owner};

impl VehicleReplica {
    pub(super) fn note_change(&self) {
        self.attachment.iter().for_each(|attachment| attachment.note_change());
    }
}

impl Owner for Gd<VehicleReplica> {
    fn declaration(&self) -> Declaration {
        let node = self.bind();
        Declaration {
            terms: SeatTerms {
                is_served: node.authority_mode == VehicleReplica::SERVER,
                starts_with_driver: node.starts_with_driver,
                is_locked: node.seat_locked,
            },
            is_manual: node.integration == VehicleReplica::MANUAL,
            names_carrier: node.get_carrier().is_some(),
            collision_hint: node.collision_likelihood,
            expected_top_speed: node.expected_top_speed,
            step_function: (!node.step_function.is_null()).then(|| node.step_function.clone()),
            profile: node.profile.clone(),
            controls: node.controls.clone(),
            properties: node.synced_properties.clone(),
            attached_bodies: node.attached_bodies.clone(),
        }
    }

    fn carrier(&self) -> Option<Rc<Attachment>> {
        VehicleReplica::attachment(&self.bind().get_carrier()?)
    }

    fn name_carrier(&self, carrier: Option<&Attachment>) {
        let carrier = carrier.map(VehicleReplica::of);
        if self.bind().get_carrier() != carrier {
            self.clone().bind_mut().carrier = carrier;
            self.bind().note_change();
        }
    }

    fn leave(&self) {
        self.clone().bind_mut().leave();
    }

    fn complain_once(&self, topic: &str, problem: &str) {
        VehicleReplica::complain_once(self, topic, problem);
    }
}
