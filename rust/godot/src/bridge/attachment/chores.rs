//! What is done for a vehicle only now and then.

use godot::prelude::*;

use super::{Attachment, Found};
use crate::bridge::values::{Fault, Layout};

impl Attachment {
    /// It looks at what is under the vehicle, and for nodes that have come or gone. On the authority,
    /// it sends the reliable values.
    pub(in crate::bridge) fn do_chores(&self) {
        let Some(session) = self.session_in_world() else { return };
        let (needs_check, may_publish) =
            (session.needs_support_check(self.handle), session.may_publish_values(self.handle));
        drop(session);
        if needs_check {
            self.check_support();
        }
        self.look_below();
        let Found { layout, parts } = &*self.found();
        if layout.has_other_wheels(self.body.root()) || layout.lacks_nodes() || parts.lacks_joints()
        {
            self.search_soon();
        }
        if self.progress.get().has_listed_values {
            if may_publish {
                self.publish_reliable(layout);
            }
            for (path, fault) in layout.take_faults() {
                self.report_fault(path, fault);
            }
        }
    }

    fn check_support(&self) {
        let (hull, mut vehicles) =
            (self.hub.session.borrow().vehicle(self.handle).hull(), Vec::new());
        let has_ground = self.body.has_ground(&hull, |other| {
            let vehicle = self.hub.vehicle_of(other);
            vehicles.extend(vehicle);
            vehicle.is_none()
        });
        self.hub.session.borrow_mut().note_support(self.handle, has_ground, &vehicles);
    }

    fn publish_reliable(&self, layout: &Layout) {
        for property in &layout.reliable {
            let Some(bytes) = property.encode() else { continue };
            let name = property.listing().name;
            if let Some(Err(error)) =
                self.session().map(|mut it| it.publish_value(self.handle, name, bytes.to_vec()))
            {
                self.refuse_value(&property.path, error);
            }
        }
    }

    fn report_fault(&self, path: &GString, fault: Fault) {
        if !matches!(fault, Fault::Clamped { .. }) {
            self.refuse_value(path, fault);
        } else if self.node.is_instance_valid() {
            self.owner.complain_once(&format!("{path} clamped"), &format!("\"{path}\" {fault}"));
        }
    }

    fn refuse_value(&self, path: &GString, cause: impl std::fmt::Display) {
        if self.node.is_instance_valid() {
            let problem = format!("\"{path}\" is not sent: {cause}");
            self.owner.complain_once(&problem, &problem);
        }
    }
}
