//! What races and fights need: the past, and impulses.

use super::Session;
use crate::model::{
    DropReason, Event, Handle, Impulse, ImpulseNumber, LocalTime, Motion, NOBODY, PAST_LENGTH,
    PeerId, Twist, VehicleId, WorldTime,
};
use crate::record::Incident;
use crate::wire::Message;

/// Why an impulse was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImpulseError {
    /// It is unsafe for a physics engine.
    #[error(
        "the impulse or its position is not finite, or beyond 1e9 N s or 1 km. Pass the position relative to the body, as for the body's own apply_impulse()"
    )]
    OutOfRange,
    /// This peer has no say.
    #[error(
        "this peer is neither the vehicle's authority nor the host. Call it on one of those, or for a TOUCH prop within 2 m of this peer's own body"
    )]
    NotAllowed,
}

impl Session {
    /// A vehicle's motion in the world at `time`, and whether its authority has confirmed that. None if
    /// that is too long before `now`, or before the vehicle was first heard of.
    pub fn state_at(
        &self,
        handle: Handle,
        time: WorldTime,
        now: LocalTime,
    ) -> Option<(Motion, bool)> {
        if self.at(now).world - time > PAST_LENGTH + 1e-6 {
            return None;
        }
        let (state, is_confirmed) = self.fleet.get(handle).state_at(time)?;
        let Some(carrier) = state.carrier else { return Some((state.motion, is_confirmed)) };
        let (frame, is_frame_confirmed) =
            self.fleet.get(self.register().handle_of(carrier)?).state_at(time)?;
        let (Motion { pose: own, velocity }, Motion { pose: frame, velocity: carried }) =
            (state.motion, frame.motion);
        let pose = own.within(&frame);
        let velocity = Twist {
            linear: carried.linear
                + carried.angular.cross(pose.position - frame.position)
                + frame.rotation * velocity.linear,
            angular: carried.angular + frame.rotation * velocity.angular,
        };
        Some((Motion { pose, velocity }, is_confirmed && is_frame_confirmed))
    }

    /// Announces an impulse. If this succeeds, the caller applies it to the body, and passes what this
    /// returns to [`Session::note_impulse`].
    pub fn announce_impulse(
        &mut self,
        handle: Handle,
        impulse: Impulse,
    ) -> Result<Option<ImpulseNumber>, ImpulseError> {
        self.list_vehicles();
        if !impulse.is_sane() {
            return Err(ImpulseError::OutOfRange);
        }
        self.claim_for_kick(handle);
        let vehicle = self.fleet.get(handle);
        let (number, is_local) = (vehicle.next_impulse(), vehicle.is_local());
        match vehicle.id() {
            Some(id) if self.is_host() => {
                if !is_local {
                    self.broadcast(
                        &Message::Impulse { id, number, impulse, is_past: false },
                        NOBODY,
                    );
                }
                Ok(Some(number))
            }
            _ if is_local => Ok(None),
            _ => Err(ImpulseError::NotAllowed),
        }
    }

    /// On the host: tells a vehicle's new authority of the impulses that it has just had here.
    pub(super) fn hand_on_impulses(&mut self, handle: Handle) {
        let now = self.last_tick().world;
        let untold = self.fleet.get_mut(handle).hand_on_impulses(now);
        if let Some(id) = self.fleet.get(handle).id()
            && self.is_host()
        {
            for (number, impulse) in untold {
                self.broadcast(&Message::Impulse { id, number, impulse, is_past: true }, NOBODY);
            }
        }
    }

    /// Notes that an impulse has added `gain` to a body's velocity. One of the host's has a `number`.
    pub fn note_impulse(
        &mut self,
        handle: Handle,
        number: Option<ImpulseNumber>,
        impulse: Impulse,
        gain: Twist,
    ) {
        let now = self.last_tick().world;
        self.fleet.wake(handle).note_impulse(number, impulse, gain, now);
        self.fleet.note_gain(handle, gain);
        self.observer.note_incident(
            handle,
            &Incident::Impulse(gain.linear),
            self.last_tick().local,
        );
    }

    pub(super) fn hear_impulse(
        &mut self,
        from: PeerId,
        id: VehicleId,
        number: ImpulseNumber,
        impulse: Impulse,
        is_past: bool,
    ) -> Result<(), DropReason> {
        let handle = self.hosts_word_on(from, id)?;
        if !is_past {
            self.fleet.get_mut(handle).note_fresh_impulse(number);
        }
        self.events.push(Event::Impulse(handle, number, impulse));
        Ok(())
    }

    /// The vehicle that a message is about, which only the host may send.
    pub(super) fn hosts_word_on(&self, from: PeerId, id: VehicleId) -> Result<Handle, DropReason> {
        if self.is_host() || from != self.host() {
            return Err(DropReason::NotAuthority);
        }
        self.register().handle_of(id).ok_or(DropReason::UnknownVehicle)
    }
}
