//! One peer's whole state, and the only place that sees network, roster and vehicles together. It
//! decides nothing of its own: it passes what one part says on to the others.
//!
//! The caller uses four kinds of method:
//!
//! 1. At any time, those in `connections`: peers coming and going. And those in `setup`: adding and
//!    configuring vehicles, and the game's own calls. `verdicts`, `rulings`, `props` and `sight` have those for races
//!    and fights.
//! 2. Each tick, those in `ticks`: [`Session::step`] for each simulated body, then
//!    [`Session::tick`], then [`Session::commands`] for each vehicle that [`Session::next_visit`]
//!    names.
//! 3. Each frame, those in `receiving` and `sending`: [`Session::handle_bytes`] for all that has arrived, fresh values
//!    for the [`Session::senders`], and [`Session::flush`].
//! 4. After any of these, [`Session::poll_event`] and [`Session::poll_transmit`].

mod changes;
mod connections;
mod heritage;
mod props;
mod questions;
mod receiving;
mod rulings;
mod sending;
mod setup;
mod sight;
mod ticks;
mod verdicts;

use glam::DVec3;

use crate::gates::Gates;
use crate::journal::Journal;
use crate::model::{Event, Events, Handle, LocalTime, Motion, PeerId, Pose, Snapshot, VehicleId};
use crate::net::{Caps, Net, Transmit};
use crate::record::{Observer, RecordingRules};
use crate::referee::Referee;
use crate::roster::{Register, Roster, Rules};
use crate::vehicle::Fleet;
use crate::wire::Record;

pub use setup::TeleportError;
pub use verdicts::ImpulseError;

/// The settings of a whole peer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// They matter only on the host, apart from the size of reliable values.
    pub rules: Rules,
    /// How much may be sent.
    pub caps: Caps,
    /// On the host: whether snapshots go through it even in a mesh, though no checks are enforced.
    pub routes_through_host: bool,
    /// Whether the game judges clients' teleports itself.
    pub has_teleport_validator: bool,
    /// Whether it judges their reliable values.
    pub has_property_validator: bool,
    /// For the flight recorder.
    pub recording: RecordingRules,
    /// Whether each vehicle's trajectory is kept, for the overlay.
    pub trajectories: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: Rules::default(),
            caps: Caps { each: 30_000.0, total: None },
            routes_through_host: false,
            has_teleport_validator: false,
            has_property_validator: false,
            recording: RecordingRules::default(),
            trajectories: false,
        }
    }
}

/// One peer's whole state. The default is offline.
#[derive(Debug, Default)]
pub struct Session {
    settings: Settings,
    net: Net,
    roster: Roster,
    fleet: Fleet,
    gates: Gates,
    referee: Referee,
    journal: Journal,
    /// On a client: the time from which the host may yet ask about its vehicles' paths.
    answerable: f64,
    observer: Observer,
    events: Events,
    /// This peer's id when it was last connected.
    last_id: Option<PeerId>,
    /// Whether the settings are another host's, and the caller has yet to hear of that.
    has_inherited_settings: bool,
    /// While nothing is sent: the vehicles whose values the recorder wants in this frame.
    unrecorded: Vec<Handle>,
    /// Where each peer looks from in this frame. It is kept for its memory.
    viewpoints: Vec<(PeerId, DVec3)>,
}

impl Session {
    /// The next thing that has happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        // An impulse is weighed only now, since the vehicle may have changed hands after it came.
        let event = std::iter::from_fn(|| self.events.pop()).find(|event| match *event {
            Event::Impulse(handle, number, _) => self.fleet.get(handle).lacks_impulse(number),
            _ => true,
        })?;
        self.observer.note_event(&event, &self.last_tick());
        Some(event)
    }

    /// Takes the event of a vehicle's jump out of its turn, and returns whether there was one.
    pub fn poll_jump(&mut self, handle: Handle) -> bool {
        let Some(event) = self.events.take_jump(handle) else { return false };
        self.observer.note_event(&event, &self.last_tick());
        true
    }

    /// How many events are waiting.
    pub fn pending_events(&self) -> usize {
        self.events.count()
    }

    /// The next bytes to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.net.poll_transmit()
    }

    /// Takes back a sent packet's memory, so that sending allocates nothing.
    pub fn recycle(&mut self, transmit: Transmit) {
        self.net.recycle(transmit);
    }

    /// The reason for saving the recording `now`, if there is one; see [`Observer::poll_alarm`].
    pub fn poll_alarm(&mut self, now: LocalTime) -> Option<String> {
        self.observer.poll_alarm(now)
    }
}

/// Where the vehicles of ledger entries are, as well as this peer knows.
#[derive(Clone, Copy)]
struct Places<'a> {
    register: &'a Register,
    fleet: &'a Fleet,
}

impl Places<'_> {
    /// The motion of an entry's body.
    fn shown(self, id: VehicleId) -> Option<Motion> {
        Some(self.fleet.nearby().mover(self.register.handle_of(id)?)?.motion)
    }

    /// A snapshot's pose in the world, if its carrier's is known.
    fn in_world(self, snapshot: &Snapshot) -> Option<Pose> {
        let Some(carrier) = snapshot.carrier else { return Some(snapshot.motion.pose) };
        Some(snapshot.motion.pose.within(&self.shown(carrier)?.pose))
    }

    /// Where an entry's body is, or else where its `latest` record puts it.
    fn position(self, id: VehicleId, latest: Option<&Record>) -> Option<DVec3> {
        let pose = self.shown(id).map(|motion| motion.pose);
        Some(pose.or_else(|| self.in_world(&latest?.snapshot()))?.position)
    }
}
