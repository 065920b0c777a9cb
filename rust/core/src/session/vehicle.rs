//! One vehicle on one peer.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Problem;
use super::ledger::Placement;
use super::observing::Observed;
use crate::PeerId;
use crate::collisions::{ContactSense, Hull, Outlook};
use crate::motion::{Motion, Twist};
use crate::profile::Profile;
use crate::snapshot::Snapshot;
use crate::values::Values;
use crate::vehicle::{Mode, Replica, ReplicaStats, Transition};

/// The most bodies that one replica keeps clear of.
pub(super) const MAX_NEIGHBOURS: usize = 6;

/// Names a vehicle within its session, until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub(super) usize);

impl Handle {
    /// A small number that no other vehicle has at the moment.
    pub fn index(self) -> usize {
        self.0
    }
}

/// What the game says of a vehicle. It may change at any time.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The tunables, all within range.
    pub profile: Profile,
    /// The body's size.
    pub hull: Hull,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    /// The values as they stand on this peer. On a replica only their layout matters.
    pub values: Values,
    /// How many of them are controls.
    pub control_count: usize,
    /// Whether its authority at spawn is also its driver.
    pub starts_with_driver: bool,
    /// On the host: whether requests for its seat are refused.
    pub seat_locked: bool,
    /// On the host: in metres a second, or 0 for no check of speed.
    pub expected_top_speed: f64,
    /// On the host: whether gravity pulls it and nothing is under it.
    pub unsupported: bool,
    /// The game's own guess at a collision, from 0 to 1.
    pub collision_hint: f64,
}

/// Diagnostics of one vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub struct VehicleStats {
    /// All zero on the authority.
    pub replica: ReplicaStats,
    /// The larger of the game's hint and the predictor's result.
    pub collision_likelihood: f64,
    /// Snapshots published or received.
    pub snapshots: u64,
    /// Their size.
    pub bytes: u64,
    /// On the server: the ticks in which another peer has driven it.
    pub commanded_ticks: u64,
    /// Those whose own controls had not arrived.
    pub late_controls: u64,
}

#[derive(Debug)]
pub(super) struct Vehicle {
    pub key: String,
    pub inputs: Inputs,
    /// The multiplayer authority that its node has.
    pub claimed: PeerId,
    /// Its number in the ledger.
    pub id: Option<u16>,
    /// Only [`Vehicle::transition`] changes which mode it is.
    pub mode: Mode,
    /// Whether the game steps it by a function, which can be replayed.
    pub has_step_function: bool,
    /// Whether the host simulates it whoever drives.
    pub served: bool,
    /// The last driver whose controls have crossed the network, and when it got out.
    pub parting: Option<(PeerId, f64)>,
    pub sense: ContactSense,
    /// Where the host has sent it, until its body's next step.
    pub placement: Option<Placement>,
    pub predicted: Outlook,
    /// The indices of the bodies that it could touch before the predictor next runs.
    pub neighbours: ArrayVec<usize, MAX_NEIGHBOURS>,
    /// How long it has been waiting for its first ledger entry; none once it has had one.
    pub unlisted_for: Option<f64>,
    /// After the host has closed its entry: the host's time until which it joins no new one.
    pub closing_until: f64,
    /// Whether its poses are relative to a carrier that other peers cannot be told of yet.
    pub muted: bool,
    pub traffic: VehicleStats,
    pub observed: Observed,
    /// The driver and the authority that the game has last been told of.
    pub announced: (PeerId, PeerId),
    /// Whether it was another peer's when the connection was lost, and so has no driver.
    pub orphaned: bool,
    /// A request to get in or out that waits for the ledger entry.
    pub seat_wish: Option<bool>,
    /// For a replica that has just become local: the velocity that it had without physics.
    pub takeover: Option<Twist>,
    /// On the host: a client's snapshot that waits for the game's verdict, with its epoch.
    pub teleport_asked: Option<Box<(PeerId, u8, Snapshot)>>,
    /// When each kind of violation was last reported.
    pub accused: [Option<f64>; 6],
    /// Since when its authority's values have had another layout.
    pub mismatched_since: Option<f64>,
    reported: Vec<std::mem::Discriminant<Problem>>,
}

impl Vehicle {
    pub fn new(key: String, claimed: PeerId) -> Self {
        Self {
            key,
            inputs: Inputs::default(),
            claimed,
            id: None,
            mode: Mode::default(),
            has_step_function: false,
            served: false,
            parting: None,
            sense: ContactSense::default(),
            placement: None,
            predicted: Outlook::default(),
            neighbours: Default::default(),
            unlisted_for: Some(0.0),
            traffic: VehicleStats::default(),
            observed: Observed::default(),
            closing_until: 0.0,
            muted: false,
            announced: (0, 0),
            orphaned: false,
            seat_wish: None,
            takeover: None,
            teleport_asked: None,
            accused: [None; 6],
            mismatched_since: None,
            reported: Vec::new(),
        }
    }

    /// Changes its mode.
    pub fn transition(&mut self, transition: Transition) {
        if matches!(transition, Transition::Simulate) {
            self.takeover = self.mode.replica().and_then(Replica::glide_velocity);
        }
        self.mode = std::mem::take(&mut self.mode).after(transition, self.has_step_function);
    }

    pub fn is_predicted(&self) -> bool {
        self.mode.driver_end().is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.mode.replica().is_some_and(|replica| !replica.is_placed())
    }

    pub fn collision_likelihood(&self) -> f64 {
        // `max` also turns a hint of NaN into the prediction.
        self.predicted.likelihood.max(self.inputs.collision_hint).min(1.0)
    }

    pub fn outlook(&self) -> Outlook {
        Outlook { likelihood: self.collision_likelihood(), ..self.predicted }
    }

    /// Starts the host's teleport, if there is one. Returns where a local body must jump to.
    pub fn take_placement(&mut self) -> Option<Motion> {
        let Placement { time, origin: mut motion, is_centre } = self.placement.take()?;
        if !is_centre {
            motion.pose.position += motion.pose.rotation * self.inputs.centre_of_mass;
        }
        let Some(replica) = self.mode.replica_mut() else { return Some(motion) };
        replica.place_at(Snapshot { time, motion, ..Snapshot::default() });
        None
    }

    pub fn forget_snapshots(&mut self) {
        if let Some(replica) = self.mode.replica_mut() {
            replica.forget();
        }
    }

    pub fn count(&mut self, bytes: usize) {
        self.traffic.snapshots += 1;
        self.traffic.bytes += bytes as u64;
    }

    /// True the first time that the vehicle has this kind of problem.
    pub fn is_new(&mut self, problem: &Problem) -> bool {
        let kind = std::mem::discriminant(problem);
        let new = !self.reported.contains(&kind);
        self.reported.extend(new.then_some(kind));
        new
    }
}
