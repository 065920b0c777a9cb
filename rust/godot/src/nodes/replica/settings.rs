//! How the node's settings reach its attachment.

use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::model::{HostTerms, SeatTerms};

use super::VehicleReplica;
use crate::bridge::{Attachment, Declaration, Owner};

/// In metres a second.
pub(super) const USUAL_TOP_SPEED: f64 = 70.0;

impl VehicleReplica {
    /// The settings that make no sense, each with its name.
    pub fn problems(&self) -> Vec<(&'static str, String)> {
        let Self { authority_mode: mode, integration, expected_top_speed: speed, .. } = self;
        let mut problems = Vec::new();
        if ![Self::DRIVER, Self::SERVER, Self::TOUCH].contains(mode) {
            problems.push((
                "authority_mode",
                format!(
                    "authority_mode is {mode}, so DRIVER is used. Set it to DRIVER, SERVER or TOUCH"
                ),
            ));
        }
        if ![Self::AUTOMATIC, Self::MANUAL].contains(integration) {
            problems.push(("integration_mode", format!("integration is {integration}, so AUTOMATIC is used. Set it to AUTOMATIC or MANUAL")));
        }
        if self.top_speed().is_none() {
            problems.push(("expected_top_speed", format!("expected_top_speed is {speed}, so {USUAL_TOP_SPEED} is used. Set it to the fastest that the vehicle drives, or to 0 for no check")));
        }
        problems
    }

    fn top_speed(&self) -> Option<f64> {
        (self.expected_top_speed >= 0.0).then_some(self.expected_top_speed)
    }

    /// Shows the settings that the host before this peer had for the vehicle.
    pub(super) fn inherit(&mut self, terms: HostTerms) {
        (self.seat_locked, self.expected_top_speed) = (terms.is_locked, terms.expected_top_speed);
        if terms.is_served != (self.authority_mode == Self::SERVER) {
            self.authority_mode = if terms.is_served { Self::SERVER } else { Self::DRIVER };
        }
        self.fetch_viewers();
        self.note_change();
    }

    pub(super) fn note_change(&self) {
        self.attachment.iter().for_each(|attachment| attachment.note_change());
    }
}

impl Owner for Gd<VehicleReplica> {
    fn declaration(&self) -> Declaration {
        let problems = self.bind().problems();
        problems.iter().for_each(|(name, problem)| self.complain_once(name, problem));
        let node = self.bind();
        let is_prop = node.authority_mode == VehicleReplica::TOUCH;
        Declaration {
            terms: SeatTerms {
                is_served: node.authority_mode == VehicleReplica::SERVER,
                is_prop,
                starts_with_driver: node.starts_with_driver && !is_prop,
                is_locked: node.seat_locked,
                expected_top_speed: node.top_speed().unwrap_or(USUAL_TOP_SPEED),
            },
            is_manual: node.integration == VehicleReplica::MANUAL,
            names_carrier: node.get_carrier().is_some(),
            collision_hint: node.collision_likelihood,
            step_function: (!node.step_function.is_null()).then(|| node.step_function.clone()),
            profile: node.profile.clone(),
            visual: node.get_visual().map(|it| it.instance_id()),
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
