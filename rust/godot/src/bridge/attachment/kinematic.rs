//! A body that physics does not move: a character, a frozen body, or any other node.

use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Contact, Hit, Pose, Sweep};

use super::Attachment;

impl Attachment {
    /// Before anything else in a tick: has a body that slides feel its crashes and its deck.
    pub(super) fn feel(&self) {
        let Some(mut session) = self.session().filter(|_| self.body.slides()) else { return };
        let sweep = |from: &Pose, way, passed: &[u64]| self.sweep(from, way, passed);
        let shifted = session.feel(self.handle, self.body.pose(), self.read_ground(), &sweep);
        let may_lack_ground = session.vehicle(self.handle).may_lack_ground();
        drop(session);
        if let Some(pose) = shifted {
            self.body.set_pose(&pose);
        }
        if may_lack_ground {
            self.hold_up();
        }
    }

    /// Keeps a body that slides from falling where there is no ground yet.
    fn hold_up(&self) {
        let Some(mut session) = self.session() else { return };
        let (pose, step) = (self.body.pose(), self.hub.time().step);
        let fall = session.vehicle(self.handle).place_in_question().and_then(|place| {
            self.body.fall().filter(|down| self.is_over_void(&session, place, *down))
        });
        let place = session.vehicle_mut(self.handle).hold_up(pose, fall, step);
        drop(session);
        if let Some(place) = place {
            self.body.undo_fall(&place);
        }
    }

    /// Moves it as the core says.
    pub(super) fn glide(&self) {
        let (pose, time) = (self.body.pose(), self.hub.time());
        let Some(mut session) = self.session() else { return };
        let sweep: Sweep = &|from, way, passed| self.sweep(from, way, passed);
        let sweep = (self.body.slides() && self.body.is_running()).then_some(sweep);
        let Some(seen) = session.glide(self.handle, pose, sweep, time.tick) else { return };
        let vehicle = session.vehicle(self.handle);
        let (is_local, by_deck) = (vehicle.is_local(), vehicle.deck_velocity(time.step));
        drop(session);
        // These keep their velocity for when the game sets them going again.
        if seen.has_jumped && (is_local || !self.body.is_running()) {
            self.body.place(&seen.motion);
        } else {
            let velocity = seen.motion.velocity.linear - by_deck;
            self.body.lead_to(&seen.motion.pose, velocity, seen.has_jumped);
        }
    }

    /// At the end of a frame: tells the core where the game has moved it.
    pub(super) fn observe(&self, is_paused: bool) {
        let is_running = !is_paused && self.body.is_running();
        if self.body.is_dynamic() && is_running {
            return;
        }
        self.body.still_wheels();
        for (_, part) in self.found().parts.bodies().filter(|(_, part)| !part.is_dynamic()) {
            part.still_wheels();
        }
        if is_running {
            let (pose, now) = (self.body.pose(), self.hub.time().tick);
            self.hub.session.borrow_mut().observe(self.handle, pose, false, now);
        }
    }

    /// Has the vehicle that this one has crashed into know of that, if it slides and so feels nothing.
    pub fn pass_on_crash(&self, contact: Contact) {
        if let Some((other, mut session)) = self.hub.vehicle_with(contact.other).zip(self.session())
        {
            let mirrored = Contact { other: self.body.id(), normal: -contact.normal, ..contact };
            session.note_struck(other, mirrored);
        }
    }

    fn sweep(&self, from: &Pose, way: DVec3, passed: &[u64]) -> Option<Hit> {
        self.body.sweep(from, way, passed, |id| self.hub.vehicle_with(id))
    }
}
