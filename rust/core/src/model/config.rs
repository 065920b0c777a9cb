//! What the game says of a vehicle.

use super::{Hull, Motion, Profile, WorldTime};

/// A vehicle's settings. They may change at any time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Config {
    /// The tunables, all within range.
    pub profile: Profile,
    /// The box around the body's shapes, about its origin, if it has any.
    pub bounds: Option<Hull>,
    /// Whether the body is a rigid one.
    pub is_rigid: bool,
    /// Whether a replica is frozen and moved by its transform.
    pub by_transform: bool,
    /// Whether the game steps it by a function, which can be replayed.
    pub has_step_function: bool,
    /// How many of its values are controls.
    pub control_count: usize,
    /// Whether the game has listed values of its own, which its scripts may change at any time.
    pub has_listed_values: bool,
    /// Whether replicas carry some of those forward.
    pub has_predicted_values: bool,
    /// Whether a node apart from the body shows the vehicle.
    pub has_visual: bool,
    /// Whether its node names a vehicle that it rides in.
    pub names_carrier: bool,
    /// The game's own guess at a collision, from 0 to 1.
    pub collision_hint: f64,
    /// Who may simulate and drive it.
    pub terms: SeatTerms,
}

/// The settings of a vehicle that bear on its ledger entry.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SeatTerms {
    /// Whether the host simulates it whoever drives. The host's word counts.
    pub is_served: bool,
    /// Whether it is a prop, which goes to the peer whose vehicle has last hit it.
    pub is_prop: bool,
    /// Whether its authority at spawn is also its driver.
    pub starts_with_driver: bool,
    /// On the host: whether requests for its seat are refused.
    pub is_locked: bool,
    /// On the host: in metres a second, or 0 for no check of speed.
    pub expected_top_speed: f64,
}

/// The host's teleport of a vehicle that another peer simulates.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// When it was there.
    pub time: WorldTime,
    /// Of the body's origin, since a new body's centre of mass is not known yet. A visual takes that
    /// rotation too.
    pub origin: Motion,
    /// Whether it is of the centre of mass after all, having come from a snapshot.
    pub is_centre: bool,
}
