//! A vehicle's part in races and fights: its past, gates, impulses, touches and who sees it.

use std::rc::Rc;

use godot::prelude::*;
use vehicle_replica_core::model::{
    Contact, Handle, Impulse, ImpulseNumber, Motion, Twist, Viewers, WorldTime,
};

use super::Attachment;
use crate::bridge::convert::to_godot;
use crate::mistakes;
use crate::resources::ReplicaState;

impl Attachment {
    pub fn state_at(&self, time: f64) -> Option<ReplicaState> {
        let (Motion { pose, velocity }, confirmed) =
            self.ask(|session, handle, now| session.state_at(handle, WorldTime(time), now))??;
        Some(ReplicaState {
            transform: self.body.transform_at(&pose),
            linear_velocity: to_godot(velocity.linear),
            angular_velocity: to_godot(velocity.angular),
            confirmed,
        })
    }

    /// The node of the gate with this digest, in the vehicle's network.
    pub fn gate(&self, name: u32) -> Option<InstanceId> {
        self.hub.gate(name)
    }

    /// Another vehicle of its network.
    pub fn other(&self, handle: Handle) -> Option<Rc<Self>> {
        self.hub.attachment(handle).filter(|other| other.node.is_instance_valid())
    }

    pub fn set_viewers(&self, viewers: Viewers) {
        if let Some(mut session) = self.session() {
            session.set_viewers(self.handle, viewers);
        }
    }

    pub fn viewers(&self) -> Option<Viewers> {
        Some(self.session()?.register().viewers(self.handle).clone())
    }

    /// The vehicles among a body's `contacts`.
    pub(super) fn touchers(&self, contacts: &[Contact]) -> Vec<Handle> {
        contacts.iter().filter_map(|contact| self.hub.vehicle_with(contact.other)).collect()
    }

    /// The game's own call.
    pub fn give_impulse(&self, impulse: Impulse) -> Option<Result<(), String>> {
        if !self.body.is_rigid() {
            return Some(Err(mistakes::NEEDS_RIGID_BODY.into()));
        }
        self.is_in_world().then_some(())?;
        let number = self.call(|session, handle, _| session.announce_impulse(handle, impulse))?;
        Some(number.map(|number| self.apply_impulse(number, impulse)).map_err(|it| it.to_string()))
    }

    /// Applies one that has been announced, and tells the core what it has done.
    pub fn apply_impulse(&self, number: Option<ImpulseNumber>, impulse: Impulse) {
        let gain = if self.is_in_world() { self.body.apply_impulse(impulse) } else { Twist::ZERO };
        if let Some(mut session) = self.session() {
            session.note_impulse(self.handle, number, impulse, gain);
        }
    }
}
