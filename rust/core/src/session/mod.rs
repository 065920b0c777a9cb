//! One peer's whole state: its vehicles, its copy of the ledger, its clock and its connections.
//!
//! Each tick the caller gives [`Session::step_body`] a reading of every body and calls
//! [`Session::tick`]. Each frame it hands over what has arrived, calls [`Session::flush`] and sends
//! what [`Session::poll_transmit`] gives. All times are the caller's own physics time.

mod allowance;
mod bodies;
mod driving;
mod events;
mod feed;
mod handshake;
mod inbound;
mod ledger;
mod limits;
mod membership;
mod notices;
mod observing;
mod outbound;
mod peer;
mod policing;
mod properties;
mod seating;
mod surroundings;
mod vehicle;

use std::collections::{BTreeMap, HashMap, VecDeque};

use glam::DVec3;
use slab::Slab;

pub use bodies::TeleportError;
pub use events::{Event, Lane, Problem, Stats, Transmit};
pub use membership::AddError;
pub use seating::NotHost;
pub use vehicle::{Handle, Inputs, VehicleStats};

use crate::checks::CheckRules;
use crate::clock::{Aim, SharedClock, TickGrid, WorldClock};
use crate::collisions::{CollisionPredictor, Mover, Passing};
use crate::driving::Timing;
use crate::motion::Pose;
use crate::recording::{Alarm, Recorder, RecordingRules};
use crate::seats::SeatRules;
use crate::snapshot::Snapshot;
use crate::wire::Message;
use crate::{HOST, PeerId};
use ledger::Ledger;
use outbound::Outbox;
use peer::Peer;
use vehicle::Vehicle;

/// The settings of a whole peer. Seats and checks matter only on the host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// For seats.
    pub seats: SeatRules,
    /// For the checks of clients' vehicles.
    pub checks: CheckRules,
    /// The most that is sent to any one peer in packets.
    pub bytes_per_second: f64,
    /// The largest value of a reliable property.
    pub max_reliable_bytes: usize,
    /// For the flight recorder.
    pub recording: RecordingRules,
    /// Whether each vehicle's trajectory is kept, for the overlay.
    pub trajectories: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seats: SeatRules::default(),
            checks: CheckRules::default(),
            bytes_per_second: 30_000.0,
            max_reliable_bytes: 16_384,
            recording: RecordingRules::default(),
            trajectories: false,
        }
    }
}

/// One peer's whole state. The default is offline.
#[derive(Debug, Default)]
pub struct Session {
    /// They may change at any time.
    pub settings: Settings,
    /// This peer's id, while it is connected.
    local: Option<PeerId>,
    /// On the host, the clients that have said hello. On a client, the host once it has answered.
    peers: BTreeMap<PeerId, Peer>,
    /// On a client: the peers in reach, and when each was last said hello to.
    hellos: BTreeMap<PeerId, f64>,
    limits: BTreeMap<PeerId, limits::Limits>,
    player_keys: BTreeMap<PeerId, String>,
    /// Where each peer's avatar is; none in a game that registers no avatars.
    avatars: Option<BTreeMap<PeerId, DVec3>>,
    /// The time in the host's latest packet.
    host_heard: f64,
    /// The peers that have been reported for speaking another version.
    strangers: Vec<PeerId>,
    clock: SharedClock,
    world: WorldClock,
    /// The host's ticks, as it has last told its clients.
    host_ticks: Option<TickGrid>,
    /// On a client: what the host has last said of how its controls arrive.
    timing: Option<Timing>,
    last_tick: f64,
    /// The length of that tick.
    step: f64,
    /// On the host: the seconds lost in its last stall, and when that was noticed.
    stall: Option<(f64, f64)>,
    ledger: Ledger,
    notices: notices::Notices,
    vehicles: Slab<Vehicle>,
    handles: HashMap<String, Handle>,
    /// Each vehicle's body as last seen, by handle; none while it is hidden or out of the world.
    movers: Vec<Option<Mover>>,
    predictor: CollisionPredictor,
    passing: Passing,
    next_prediction: f64,
    outbox: Outbox,
    events: VecDeque<Event>,
    stats: Stats,
    recorder: Recorder,
    alarm: Alarm,
    /// How many vehicles there have ever been.
    added: u32,
    /// This peer's id when it was last connected, or 0.
    last_id: PeerId,
}

impl Session {
    /// The shared clock at local time `local`.
    pub fn shared_time(&self, local: f64) -> f64 {
        local + self.clock.offset()
    }

    /// The next thing that has happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front().inspect(|event| self.observe_event(event))
    }

    /// How many events are waiting.
    pub fn pending_events(&self) -> usize {
        self.events.len()
    }

    /// Counters and measurements.
    pub fn stats(&self) -> Stats {
        let losses = self.peers.values().map(Peer::loss);
        Stats {
            peers: self.peers.len(),
            vehicles: self.vehicles.len(),
            round_trip: self.clock.round_trip(),
            lead: f64::from(self.world.has_lead())
                * (self.world_offset(self.last_tick) - self.clock.offset()).max(0.0),
            loss: losses.fold(0.0, f64::max),
            ..self.stats
        }
    }

    /// The time that this peer's world shows at `local`: on the host's ticks, and with any lead.
    pub fn world_time(&self, local: f64) -> f64 {
        local + self.world_offset(local)
    }

    /// World time minus local time. Snapshots are stamped and sampled in world time.
    fn world_offset(&self, local: f64) -> f64 {
        self.world.offset(local).unwrap_or(self.clock.offset())
    }

    /// Whether this peer keeps the ledger: it is the host, or offline.
    pub fn is_host(&self) -> bool {
        self.own_id() == HOST
    }

    fn own_id(&self) -> PeerId {
        self.local.unwrap_or(HOST)
    }

    fn handle_of(&self, id: u16) -> Option<Handle> {
        self.ledger.get(id)?.handle
    }

    /// Where a vehicle is, as well as this peer knows.
    fn position_of(&self, id: u16) -> Option<DVec3> {
        let entry = self.ledger.get(id)?;
        let shown = entry
            .handle
            .and_then(|handle| self.movers[handle.0].as_ref())
            .map(|mover| mover.motion.pose);
        shown.or_else(|| self.world_pose(entry.feed.latest()?)).map(|pose| pose.position)
    }

    /// A snapshot's pose in the world, if its carrier's is known.
    fn world_pose(&self, snapshot: &Snapshot) -> Option<Pose> {
        let Some(carrier) = snapshot.carrier else { return Some(snapshot.motion.pose) };
        Some(snapshot.motion.pose.within(&self.movers[self.handle_of(carrier)?.0]?.motion.pose))
    }

    /// Slews the clock. After a jump back, the snapshots at hand would seem to be from the future.
    fn advance_clock(&mut self, local: f64) {
        let Some(jump) = self.clock.advance(local) else { return };
        self.stats.clock_jumps += 1;
        self.world.shift(jump, self.step);
        if jump < 0.0 {
            self.vehicles.iter_mut().for_each(|(_, vehicle)| vehicle.forget_snapshots());
            for id in self.ledger.ids() {
                self.ledger.get_mut(id).into_iter().for_each(|entry| entry.feed.shift(jump));
            }
        }
    }

    /// On the host: tells the clients when its ticks are, if their length has changed.
    fn announce_ticks(&mut self) {
        if self.host_ticks.is_none_or(|ticks| ticks.step != self.step) {
            self.host_ticks = Some(TickGrid { origin: self.last_tick, step: self.step });
            self.broadcast(&Message::Ticks { origin: self.last_tick, step: self.step });
        }
    }

    /// On a client: puts the last tick on one of the host's, ahead by whatever lead is needed.
    fn keep_world_time(&mut self) {
        if self.clock.is_settling() || self.step == 0.0 {
            return;
        }
        let (lead, may_jump) = self.wanted_lead();
        let aim = Aim {
            shared: self.clock.offset(),
            is_steady: self.clock.is_steady(self.last_tick),
            grid: self.host_ticks.and_then(|ticks| ticks.shared_with(self.step)),
            lead,
            may_jump,
        };
        self.world.follow(&aim, self.last_tick, self.step);
    }

    fn broadcast(&mut self, message: &Message) {
        for peer in self.peers.keys() {
            self.outbox.send_message(*peer, message);
        }
    }
}
