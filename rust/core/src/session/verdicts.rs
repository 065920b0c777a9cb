//! What races and fights need: the past, gates, crashes and impulses.

use super::Session;
use crate::gates::Gate;
use crate::model::{
    Crash, Crossing, DropReason, Event, Handle, Impulse, ImpulseNumber, LocalTime, Motion, NOBODY,
    PAST_LENGTH, PeerId, Twist, VehicleId, WorldTime,
};
use crate::record::Incident;
use crate::referee::Party;
use crate::wire::Message;

/// A vehicle may be this many seconds of its travel from where the host shows it.
const SHOWN_DOUBT: f64 = 0.15;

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

    /// Adds, moves or removes the gate whose name has this digest.
    pub fn set_gate(&mut self, name: u32, gate: Option<Gate>) {
        self.gates.set(name, gate, self.last_tick().world);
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
        if let Some(id) = self.fleet.get(handle).id().filter(|_| self.is_host()) {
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
        (impulse, gain): (Impulse, Twist),
    ) {
        let now = self.last_tick().world;
        self.fleet.wake(handle).note_impulse(number, (impulse, gain), now);
        self.fleet.note_gain(handle, gain);
        self.observer.note_incident(
            handle,
            &Incident::Impulse(gain.linear),
            self.last_tick().local,
        );
    }

    /// On the host: announces the crossings that have become certain.
    pub(super) fn judge_gates(&mut self, now: WorldTime) {
        if self.gates.is_empty() || !self.is_host() {
            return;
        }
        let pasts = self.fleet.iter().map(|(handle, vehicle)| (handle, vehicle.past()));
        for (handle, crossing) in self.gates.judge(pasts, now) {
            if let Some(id) = self.fleet.get(handle).id() {
                self.broadcast(&Message::Crossed { id, crossing }, NOBODY);
            }
            self.events.push(Event::Crossed(handle, crossing));
        }
    }

    /// On the host: has the referee look at an impact that has just come into a vehicle's past.
    pub(super) fn look_into_impact(&mut self, handle: Handle, now: WorldTime) {
        if let Some(time) = self.fleet.get_mut(handle).take_impact().filter(|_| self.is_host()) {
            let others =
                self.fleet.within_reach(handle, (now.0 - time).clamp(0.0, 1.0) + SHOWN_DOUBT);
            others.for_each(|other| self.referee.suspect(handle, other, time));
        }
    }

    /// On the host: announces the crashes that have become certain.
    pub(super) fn judge_crashes(&mut self, now: WorldTime) {
        if !self.is_host() {
            return;
        }
        for walker in self.fleet.endangered() {
            let others = self.fleet.within_reach(walker, SHOWN_DOUBT);
            others.for_each(|other| self.referee.suspect(walker, other, now.0));
        }
        let party = |handle| {
            let vehicle = self.fleet.get(handle);
            Party {
                past: vehicle.past(),
                hull: vehicle.hull(),
                is_round: vehicle.config().is_round,
                is_on_foot: vehicle.is_on_foot(),
                impact_speed: vehicle.config().profile.impact_speed,
            }
        };
        let mut crashes = Vec::new();
        self.referee.judge(party, now, |pair, crash| crashes.push((pair, crash)));
        for ([one, two], crash) in crashes {
            if let Some((first, second)) = self.fleet.get(one).id().zip(self.fleet.get(two).id()) {
                self.broadcast(&Message::Crashed { first, second, crash }, NOBODY);
            }
            self.events.push(Event::Crashed(one, two, crash));
        }
    }

    pub(super) fn hear_crash(
        &mut self,
        from: PeerId,
        pair: [VehicleId; 2],
        crash: Crash,
    ) -> Result<(), DropReason> {
        let [first, second] = pair.map(|id| self.hosts_word_on(from, id));
        self.events.push(Event::Crashed(first?, second?, crash));
        Ok(())
    }

    pub(super) fn hear_crossing(
        &mut self,
        from: PeerId,
        id: VehicleId,
        crossing: Crossing,
    ) -> Result<(), DropReason> {
        let handle = self.hosts_word_on(from, id)?;
        self.gates.note_announced(handle, &crossing);
        self.events.push(Event::Crossed(handle, crossing));
        Ok(())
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
    fn hosts_word_on(&self, from: PeerId, id: VehicleId) -> Result<Handle, DropReason> {
        if self.is_host() || from != self.host() {
            return Err(DropReason::NotAuthority);
        }
        self.register().handle_of(id).ok_or(DropReason::UnknownVehicle)
    }
}
