//! Passengers: bodies whose pose is relative to another vehicle.

use std::rc::Rc;

use vehicle_replica_core::model::Motion;

use super::Attachment;
use crate::mistakes;

impl Attachment {
    /// Boards at once, so that the passenger keeps the place in the carrier that it has now.
    pub fn board(&self) {
        self.pass_settings();
        if self.session().is_some_and(|session| session.vehicle(self.handle).rides()) {
            self.ride();
        }
    }

    /// Gets in or out as the core says, and goes along with the carrier.
    pub(in crate::bridge) fn ride(&self) {
        if !self.is_in_world() {
            return;
        }
        let named = self.owner.carrier();
        let is_foreign = named.as_ref().is_some_and(|named| !Rc::ptr_eq(&named.hub, &self.hub));
        let in_world = |handle| self.hub.attachment(handle).filter(|it| it.is_in_world());
        let named = if is_foreign { None } else { named.map(|named| named.handle) };
        let pose_of = |carrier| Some(in_world(carrier)?.body.pose());
        let boarding = self.hub.session.borrow_mut().board(self.handle, named, pose_of);
        if boarding.renames_carrier {
            self.owner.name_carrier(boarding.carrier.and_then(in_world).as_deref());
        } else if boarding.is_refused || is_foreign {
            self.owner.complain_once("carrier", mistakes::BAD_CARRIER);
        }
        self.hub.keep_exceptions();
        self.show();
        if !self.is_in_world() {
            return;
        }
        if let Some(carrier) = boarding.carrier.and_then(in_world) {
            return self.go_along(&carrier);
        }
        if let Some(left) = boarding.has_left {
            self.alight(left);
        }
        if !self.body.is_dynamic() {
            self.glide();
        }
    }

    fn alight(&self, carrier: Motion) {
        let (pose, is_dynamic) = (self.body.pose(), self.body.is_dynamic());
        let Some(mut session) = self.session() else { return };
        let motion = session.alight(self.handle, carrier, pose, is_dynamic);
        drop(session);
        motion.inspect(|motion| self.body.place(motion));
    }

    fn go_along(&self, carrier: &Attachment) {
        let (pose, frame) = (self.body.pose(), carrier.body.pose());
        let is_child = self.body.is_under(&carrier.body);
        let to = self.hub.session.borrow_mut().go_along(self.handle, pose, frame, is_child);
        match to {
            Some((to, Some(seen))) => {
                self.body.lead_to(&to, frame.rotation * seen.motion.velocity.linear, true);
            }
            Some((to, None)) => self.body.set_pose(&to),
            None => {}
        }
        self.note_put();
    }

    /// After the game's scripts, which may have moved a carrier that has no physics.
    pub(in crate::bridge) fn keep_up(&self) {
        let Some(carrier) = self.ridden().filter(|it| !it.body.is_dynamic()) else { return };
        let (pose, frame) = (self.body.pose(), carrier.body.pose());
        let is_child = self.body.is_under(&carrier.body);
        let to = self.hub.session.borrow_mut().keep_up(self.handle, pose, frame, is_child);
        if let Some(to) = to {
            self.body.set_pose(&to);
            self.note_put();
        }
    }

    /// Lets a passenger that slides stand and walk on its carrier while the game's scripts run, unless it
    /// sits inside that. The carrier never feels it.
    pub(in crate::bridge) fn find_footing(&self) {
        let Some(carrier) = self.ridden().filter(|_| self.body.slides()) else { return };
        self.hub.lift_exception(self.handle, carrier.handle, true);
        if self.body.is_embedded() {
            self.hub.lift_exception(self.handle, carrier.handle, false);
        }
    }

    /// What it rides in, if both are in the world.
    fn ridden(&self) -> Option<Rc<Attachment>> {
        let carrier = self.session_in_world()?.vehicle(self.handle).ridden()?;
        self.hub.attachment(carrier).filter(|it| it.is_in_world())
    }

    fn note_put(&self) {
        if self.is_in_world() {
            self.hub.session.borrow_mut().vehicle_mut(self.handle).note_put(self.body.pose());
        }
    }
}
