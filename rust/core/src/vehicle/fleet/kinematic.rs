//! Bodies that physics does not move.

use super::Fleet;
use crate::model::{Contact, Event, Events, Ground, Handle, LocalTime, Moment, Pose, Sweep};
use crate::vehicle::Sighting;
use crate::vehicle::single::Setting;

impl Fleet {
    /// For a body that slides, before anything else in a tick: takes the `pose` that the last has left it at,
    /// and what is under it. A deck that is corrected would slide away under a real one, so this returns
    /// where that must go.
    pub fn feel(
        &mut self,
        handle: Handle,
        pose: Pose,
        ground: Ground,
        sweep: Sweep,
        now: LocalTime,
        events: &mut Events,
    ) -> Option<Pose> {
        // Its script's own heading and speed have had no say here, and must be set as after a jump.
        if self.vehicles[handle].poll_takeover() {
            events.push(Event::Teleported(handle));
        }
        if let Some(jerk) = self.vehicles[handle].feel(pose, ground, sweep, now)
            && let other = jerk.hit.vehicle.map(|it| self.get(it))
            && let Some(contact) = self.get(handle).crash_of(jerk, other)
        {
            self.note_crash(handle, contact, now, events);
        }
        let vehicle = &self.vehicles[handle];
        let (from, to) =
            self.shift_of(&ground).filter(|_| vehicle.is_local() && !vehicle.is_carried())?;
        Some(pose.relative_to(&from).within(&to))
    }

    /// Notes a crash of a body that slides. It does not feel one in which it has only been struck.
    pub fn note_crash(
        &mut self,
        handle: Handle,
        contact: Contact,
        now: LocalTime,
        events: &mut Events,
    ) {
        if self.vehicles[handle].note_crash(&contact, now) {
            events.push(Event::Collided(handle, contact));
        }
    }

    /// For a body at `pose` that rides in nothing: where to put it. With a `sweep`, a replica slides along
    /// what is in its way.
    pub fn glide(
        &mut self,
        handle: Handle,
        pose: Pose,
        sweep: Option<Sweep>,
        now: &Moment,
        events: &mut Events,
    ) -> Option<Sighting> {
        if self.vehicles[handle].is_carried() {
            None
        } else {
            self.glide_from(handle, pose, sweep, now, events)
        }
    }

    /// Takes the pose of a local body.
    pub fn observe(
        &mut self,
        handle: Handle,
        pose: Pose,
        is_paused: bool,
        now: LocalTime,
        events: &mut Events,
    ) -> Option<Sighting> {
        let sighting = self.wake(handle).observe(pose, is_paused, now)?;
        self.note_move(handle, sighting.motion, false, now, events);
        Some(sighting)
    }

    pub(super) fn glide_from(
        &mut self,
        handle: Handle,
        pose: Pose,
        sweep: Option<Sweep>,
        now: &Moment,
        events: &mut Events,
    ) -> Option<Sighting> {
        if let Some(it) = self.wake(handle).poll_lagging(now) {
            events.push(Event::Lagging(handle, it));
        }
        let is_tug_placed = self.is_tug_placed(handle);
        let setting = Setting {
            handle,
            nearby: &self.nearby,
            is_tug_placed,
            deck_shift: None,
            may_deck_appear: false,
        };
        let sighting = self.vehicles[handle].glide(pose, sweep, setting, now)?;
        self.note_move(handle, sighting.motion, sighting.has_jumped, now.local, events);
        Some(sighting)
    }
}
