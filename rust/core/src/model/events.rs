//! What has happened, for the game to hear of.

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};

use glam::DVec3;

use super::{
    Contact, Handle, HostTerms, Impulse, ImpulseNumber, PeerId, Pose, Problem, PropertyName,
    Refusal, Violation,
};

/// A vehicle's passing through a gate.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Crossing {
    /// The digest of the gate's name.
    pub gate: u32,
    /// In world time.
    pub time: f64,
    /// Whether it went along the gate's +Z.
    pub is_forwards: bool,
}

/// The host's verdict that two vehicles have crashed.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Crash {
    /// In world time.
    pub time: f64,
    /// Where they met.
    pub position: DVec3,
    /// In metres a second.
    pub closing_speed: f64,
}

/// Something for the caller to act on or to announce.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The vehicle's nodes must get this multiplayer authority.
    Authority(Handle, PeerId),
    /// Nobody drives the vehicle any more, so its controls must be put to rest.
    Abandoned(Handle),
    /// The vehicle starts afresh here, so its reliable properties must be as they were before any
    /// other peer's values came.
    Restarted(Handle),
    /// The vehicle has jumped.
    Teleported(Handle),
    /// The vehicle has crashed, as this peer sees it.
    Collided(Handle, Contact),
    /// The host has timed the vehicle at a gate.
    Crossed(Handle, Crossing),
    /// The host has ruled that the first vehicle has run into the second.
    Crashed(Handle, Handle, Crash),
    /// The host's impulse with this number must be applied to the vehicle's body. The caller must then
    /// call [`Session::note_impulse`](crate::session::Session::note_impulse).
    Impulse(Handle, ImpulseNumber, Impulse),
    /// The vehicle has begun to lag, or has ceased to.
    Lagging(Handle, bool),
    /// The vehicle's driver has changed, from the first to the second.
    DriverChanged(Handle, PeerId, PeerId),
    /// The peer that simulates it has changed, from the first to the second.
    AuthorityChanged(Handle, PeerId, PeerId),
    /// This peer does not get the seat.
    SeatRefused(Handle, Refusal),
    /// On the host: a client has teleported its vehicle's origin here. The caller must answer with
    /// [`Session::judge_teleport`](crate::session::Session::judge_teleport).
    TeleportAsked(Handle, PeerId, Pose),
    /// A reliable property that the vehicle lists has a new value.
    Value {
        /// The vehicle.
        handle: Handle,
        /// On the host: the client that offers it. The caller must then answer with
        /// [`Session::judge_value`](crate::session::Session::judge_value).
        client: Option<PeerId>,
        /// The property.
        name: PropertyName,
        /// The value, as the engine serialises it. It is plain, finite data of any type.
        bytes: Vec<u8>,
    },
    /// A peer has failed a check.
    Violation {
        /// The vehicle.
        handle: Handle,
        /// The peer.
        peer: PeerId,
        /// What it did.
        violation: Violation,
        /// Whether this is the vehicle's first of the kind, and so worth logging.
        first: bool,
    },
    /// This peer has become the host, and takes over the last one's settings for the vehicle. Its viewers
    /// have changed with them.
    Terms(Handle, HostTerms),
    /// The host has changed, from the first to the second.
    HostChanged(PeerId, PeerId),
    /// Something is wrong with a vehicle, or with the network as a whole. Each is reported once.
    Problem(Option<Handle>, Problem),
}

impl Event {
    /// The vehicle that it is about, if any.
    pub fn vehicle(&self) -> Option<Handle> {
        match *self {
            Self::Authority(handle, _)
            | Self::Abandoned(handle)
            | Self::Restarted(handle)
            | Self::Teleported(handle)
            | Self::Terms(handle, ..)
            | Self::Crossed(handle, _)
            | Self::Crashed(handle, ..)
            | Self::Impulse(handle, ..)
            | Self::Lagging(handle, _)
            | Self::DriverChanged(handle, ..)
            | Self::AuthorityChanged(handle, ..)
            | Self::SeatRefused(handle, _)
            | Self::TeleportAsked(handle, ..)
            | Self::Value { handle, .. }
            | Self::Violation { handle, .. }
            | Self::Collided(handle, _) => Some(handle),
            Self::Problem(handle, _) => handle,
            Self::HostChanged(..) => None,
        }
    }
}

/// The events that the caller has yet to take.
#[derive(Debug, Default)]
pub struct Events {
    waiting: VecDeque<Event>,
    /// The kinds of problem that each vehicle has had, by handle.
    reported: Vec<Vec<Discriminant<Problem>>>,
}

impl Events {
    /// Adds an event. A vehicle's problem counts only the first time.
    pub fn push(&mut self, event: Event) {
        if let Event::Problem(Some(handle), problem) = &event {
            self.reported.resize(self.reported.len().max(handle.index() + 1), Vec::new());
            let reported = &mut self.reported[handle.index()];
            if reported.contains(&discriminant(problem)) {
                return;
            }
            reported.push(discriminant(problem));
        }
        self.waiting.push_back(event);
    }

    /// Takes the oldest.
    pub fn pop(&mut self) -> Option<Event> {
        self.waiting.pop_front()
    }

    /// Takes the latest word that a vehicle has jumped, ahead of all others.
    pub fn take_jump(&mut self, handle: Handle) -> Option<Event> {
        let is_its = |event: &Event| matches!(event, Event::Teleported(it) if *it == handle);
        self.waiting.remove(self.waiting.iter().rposition(is_its)?)
    }

    /// How many are waiting.
    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    /// Whether a value for one of a vehicle's reliable properties is waiting.
    pub fn has_value_for(&self, handle: Handle) -> bool {
        let mut events = self.waiting.iter();
        events.any(|it| matches!(it, Event::Value { .. }) && it.vehicle() == Some(handle))
    }

    /// Drops the impulses that wait for a vehicle, and returns the number of the last.
    pub fn drop_impulses(&mut self, handle: Handle) -> Option<ImpulseNumber> {
        let mut last = None;
        self.waiting.retain(|event| match *event {
            Event::Impulse(it, number, _) if it == handle => {
                last = Some(number);
                false
            }
            _ => true,
        });
        last
    }

    /// Drops all about a vehicle that is gone, whose handle another may get.
    pub fn forget(&mut self, handle: Handle) {
        let is_struck = |event: &Event| matches!(event, Event::Crashed(_, it, _) if *it == handle);
        self.waiting.retain(|event| event.vehicle() != Some(handle) && !is_struck(event));
        self.reported.get_mut(handle.index()).into_iter().for_each(Vec::clear);
    }
}
