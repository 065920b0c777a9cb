//! One peer's whole state: its vehicles, its copy of the ledger, its clock and its connections.
//!
//! Each tick the caller gives [`Session::step_body`] a reading of every body and calls
//! [`Session::tick`]. Each frame it hands over what has arrived, calls [`Session::flush`] and sends
//! what [`Session::poll_transmit`] gives. All times are the caller's own physics time.

mod bodies;
mod events;
mod inbound;
mod ledger;
mod membership;
mod outbound;
mod peer;
mod vehicle;

use std::collections::{BTreeMap, HashMap, VecDeque};

use slab::Slab;

pub use bodies::TeleportError;
pub use events::{Event, Lane, Problem, Stats, Transmit};
pub use membership::AddError;
pub use vehicle::{Handle, Inputs, VehicleStats};

use crate::clock::SharedClock;
use crate::collisions::{CollisionPredictor, Mover};
use crate::wire::Message;
use crate::{HOST, PeerId};
use ledger::Ledger;
use outbound::Outbox;
use peer::Peer;
use vehicle::Vehicle;

/// One peer's whole state. The default is offline.
#[derive(Debug, Default)]
pub struct Session {
    /// This peer's id, while it is connected.
    local: Option<PeerId>,
    /// On the host, the clients that have said hello. On a client, the host once it has answered.
    peers: BTreeMap<PeerId, Peer>,
    last_hello: Option<f64>,
    /// The time in the host's latest packet.
    host_heard: f64,
    /// The peers that have been reported for speaking another version.
    strangers: Vec<PeerId>,
    clock: SharedClock,
    lead: f64,
    ledger: Ledger,
    vehicles: Slab<Vehicle>,
    handles: HashMap<String, Handle>,
    /// Each vehicle's body as last seen, by handle; none while it is hidden or out of the world.
    movers: Vec<Option<Mover>>,
    predictor: CollisionPredictor,
    next_prediction: f64,
    outbox: Outbox,
    events: VecDeque<Event>,
    stats: Stats,
}

impl Session {
    /// The shared clock at local time `local`.
    pub fn shared_time(&self, local: f64) -> f64 {
        local + self.clock.offset()
    }

    /// Makes this peer's world run `lead` seconds ahead of the shared clock, or behind if negative.
    /// It stamps and samples snapshots in that time.
    pub fn set_lead(&mut self, lead: f64) {
        self.lead = lead;
    }

    /// The next thing that has happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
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
            loss: losses.fold(0.0, f64::max),
            ..self.stats
        }
    }

    fn world_time(&self, local: f64) -> f64 {
        self.shared_time(local) + self.lead
    }

    fn is_host(&self) -> bool {
        self.local == Some(HOST)
    }

    /// Slews the clock. After a jump, the times of buffered snapshots mean nothing.
    fn advance_clock(&mut self, local: f64) {
        if self.clock.advance(local).is_some() {
            self.stats.clock_jumps += 1;
            for (_, vehicle) in &mut self.vehicles {
                vehicle.forget_snapshots();
            }
        }
    }

    fn broadcast(&mut self, message: &Message) {
        for peer in self.peers.keys() {
            self.outbox.send_message(*peer, message);
        }
    }
}
