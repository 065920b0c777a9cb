//! One vehicle on one peer.

use glam::DVec3;

use super::Problem;
use super::ledger::Placement;
use crate::PeerId;
use crate::collisions::{ContactSense, Hull};
use crate::controls::ControlValues;
use crate::following::{Follower, FollowerStats};
use crate::motion::Motion;
use crate::profile::Profile;
use crate::publishing::Publisher;
use crate::snapshot::Snapshot;

/// Names a vehicle within its session, until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub(super) usize);

/// What the game says of a vehicle. It may change at any time.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The tunables, all within range.
    pub profile: Profile,
    /// The body's size.
    pub hull: Hull,
    /// In the body's own axes.
    pub centre_of_mass: DVec3,
    /// The controls as they stand on this peer. On a replica only their number matters.
    pub controls: ControlValues,
    /// The game's own guess at a collision, from 0 to 1.
    pub collision_hint: f64,
}

/// Diagnostics of one vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub struct VehicleStats {
    /// All zero on the authority.
    pub follower: FollowerStats,
    /// The larger of the game's hint and the predictor's result.
    pub collision_likelihood: f64,
    /// Snapshots published or received.
    pub snapshots: u64,
    /// Their size.
    pub bytes: u64,
}

#[derive(Debug)]
pub(super) enum Role {
    /// Simulated here.
    Local(Box<Publisher>),
    /// Simulated elsewhere.
    Replica(Box<Follower>),
}

#[derive(Debug)]
pub(super) struct Vehicle {
    pub key: String,
    pub inputs: Inputs,
    /// The multiplayer authority that its node has.
    pub claimed: PeerId,
    /// Its number in the ledger.
    pub id: Option<u16>,
    pub role: Role,
    pub sense: ContactSense,
    /// Where the host has sent it, until its body's next step.
    pub placement: Option<Placement>,
    pub predicted_likelihood: f64,
    /// How long it has been waiting for its first ledger entry; none once it has had one.
    pub unlisted_for: Option<f64>,
    pub traffic: VehicleStats,
    reported: Vec<std::mem::Discriminant<Problem>>,
}

impl Vehicle {
    pub fn new(key: String, claimed: PeerId) -> Self {
        Self {
            key,
            inputs: Inputs::default(),
            claimed,
            id: None,
            role: Role::Local(Box::default()),
            sense: ContactSense::default(),
            placement: None,
            predicted_likelihood: 0.0,
            unlisted_for: Some(0.0),
            traffic: VehicleStats::default(),
            reported: Vec::new(),
        }
    }

    pub fn follower(&self) -> Option<&Follower> {
        match &self.role {
            Role::Local(_) => None,
            Role::Replica(follower) => Some(follower),
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.follower().is_some_and(|follower| !follower.is_placed())
    }

    pub fn collision_likelihood(&self) -> f64 {
        // `max` also turns a hint of NaN into the prediction.
        self.predicted_likelihood.max(self.inputs.collision_hint).min(1.0)
    }

    /// Starts the host's teleport, if there is one. Returns where a local body must jump to.
    pub fn take_placement(&mut self) -> Option<Motion> {
        let Placement { time, origin: mut motion } = self.placement.take()?;
        motion.pose.position += motion.pose.rotation * self.inputs.centre_of_mass;
        match &mut self.role {
            Role::Local(_) => return Some(motion),
            Role::Replica(follower) => {
                follower.place_at(Snapshot { time, motion, ..Snapshot::default() })
            }
        }
        None
    }

    pub fn forget_snapshots(&mut self) {
        if let Role::Replica(follower) = &mut self.role {
            follower.forget();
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
