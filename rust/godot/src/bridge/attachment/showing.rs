//! What is seen of a vehicle: whether its nodes are hidden, and how its visual is turned.

use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::model::ValueSample;
use vehicle_replica_core::vehicle::Presence;

use super::{Attachment, Found};
use crate::bridge::hider::Cover;
use crate::bridge::visual::Visual;
use crate::mistakes;

/// For this many seconds after its spawn, a vehicle that waits for its first pose is only left undrawn, so
/// that the game's own `hide()` and `show()` work as ever.
const SPAWNING_TIME: f64 = 1.0;

impl Attachment {
    /// Hides, shows, freezes or thaws the bodies, as the core has it.
    pub fn show(&self) {
        if let Some(presence) = self.session().map(|session| session.presence(self.handle)) {
            self.apply(presence, &self.found());
        }
    }

    /// Does that for a vehicle that has just joined, and once more for what the game adds to it.
    pub fn show_at_first(self: &Rc<Self>) {
        self.begin_spawning();
        self.show_before_frame();
    }

    pub(super) fn begin_spawning(&self) {
        self.note(|progress| progress.spawning_until = self.hub.time().now() + SPAWNING_TIME);
        self.show();
    }

    /// Has it look at its nodes once the game has set them up, and before the frame is drawn.
    pub(super) fn show_before_frame(self: &Rc<Self>) {
        let this = Rc::downgrade(self);
        let show = move |_: &[&Variant]| {
            if let Some(this) = this.upgrade() {
                this.come_back();
                this.show();
            }
        };
        Callable::from_fn("VehicleReplica.show", show).call_deferred(&[]);
    }

    /// Whether it is kept from view, for want of a pose.
    pub fn is_hidden(&self) -> bool {
        self.body.is_ghost()
    }

    /// Lets `work` change the visibility of its nodes, as if they were not hidden.
    pub fn while_unhidden(&self, work: impl FnOnce()) {
        let is_hidden = self.session().is_some_and(|it| it.presence(self.handle).is_hidden);
        if is_hidden {
            self.cover(Cover::None, &self.found());
        }
        work();
        if is_hidden {
            self.show();
        }
    }

    pub(super) fn apply(&self, presence: Presence, found: &Found) {
        if !self.is_in_world() {
            return;
        }
        for part in found.parts.dependents() {
            part.set_frozen(presence.are_parts_frozen);
            part.set_ghost(presence.is_hidden);
            self.hub.note_shown_part(part.id(), !presence.is_hidden);
        }
        self.body.set_frozen(presence.is_frozen);
        self.body.set_ghost(presence.is_hidden);
        let cover = match presence.is_hidden {
            false => Cover::None,
            true if self.hub.time().now() < self.progress.get().spawning_until => Cover::Undrawn,
            true => Cover::Hidden,
        };
        self.cover(cover, found);
    }

    fn cover(&self, cover: Cover, found: &Found) {
        found.parts.dependents().for_each(|part| part.cover(cover));
        if let Some(visual) = self.visual() {
            visual.cover(cover);
        }
        self.body.cover(cover);
    }

    pub(super) fn visual(&self) -> Option<Rc<Visual>> {
        self.visual.borrow().clone()
    }

    /// Takes the visual that the owner names, and lets go of any other.
    pub(super) fn take_visual(&self, named: Option<&Gd<Node3D>>) {
        let suited = named.filter(|node| Visual::suits(node, self.body.root()));
        if suited != named {
            self.owner.complain_once("visual", mistakes::VISUAL_IS_BODY);
        }
        if self.visual().map(|it| it.node.instance_id_unchecked()) != suited.map(Gd::instance_id) {
            let new = suited.map(|node| Rc::new(Visual::new(node.clone(), self.body.root())));
            self.visual.replace(new).inspect(|old| old.cover(Cover::None));
        }
    }

    /// Before the game's scripts run in a tick. Returns whether it has a visual.
    pub(super) fn turn_visual(&self, sample: Option<&ValueSample>) -> bool {
        let Some((visual, mut session)) = self.visual().zip(self.session()) else { return false };
        let now = session.last_tick();
        let rotation = session.vehicle_mut(self.handle).turn_visual(sample, &now);
        drop(session);
        rotation.inspect(|rotation| visual.turn_to(*rotation));
        true
    }

    /// After they have.
    pub(super) fn settle_visual(&self) {
        let Some(visual) = self.visual() else { return };
        let Some((left, mut session)) = visual.rotation().zip(self.session_in_world()) else {
            return;
        };
        let rotation = session.settle_visual(self.handle, left);
        drop(session);
        if rotation != left {
            visual.turn_to(rotation);
        }
        visual.note_offset(self.body.root());
    }
}
