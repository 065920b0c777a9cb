//! What a mesh's host tells every peer, since any of them may be the next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::PeerId;

/// The settings of the network that count on the host. Lengths are in metres, and times in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostSettings {
    /// How near an avatar must be to get in.
    pub seat_reach: f64,
    /// How long a driver who gets out goes on simulating the vehicle.
    pub keep_authority: f64,
    /// How long the seat of a driver who has disconnected is kept.
    pub keep_seat: f64,
    /// A vehicle may go this many times its expected top speed.
    pub speed_tolerance: f64,
    /// The longest move beyond what the speed explains.
    pub jump_distance: f64,
    /// The longest stay in the air without falling.
    pub hover_time: f64,
    /// The largest value of a reliable property.
    pub max_reliable_bytes: usize,
    /// Whether a vehicle that fails a check is put back.
    pub enforces_checks: bool,
    /// Whether snapshots go through the host anyhow.
    pub routes_through_host: bool,
    /// What the game has given the host that cannot be sent.
    pub hooks: Hooks,
}

impl HostSettings {
    /// Whether each number is one that a game could have set. Infinity switches a rule off.
    pub fn is_sane(&self) -> bool {
        [self.seat_reach, self.keep_authority, self.keep_seat].iter().all(|it| *it >= 0.0)
            && [self.speed_tolerance, self.jump_distance, self.hover_time]
                .iter()
                .all(|it| *it > 0.0)
    }
}

/// Which of its own functions and nodes a game has given its host to decide by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hooks {
    /// A validator of teleports.
    pub teleport_validator: bool,
    /// A validator of reliable values.
    pub property_validator: bool,
    /// The players' avatars.
    pub avatars: bool,
}

impl Hooks {
    /// Those that are in either.
    pub fn with(self, other: Self) -> Self {
        Self {
            teleport_validator: self.teleport_validator || other.teleport_validator,
            property_validator: self.property_validator || other.property_validator,
            avatars: self.avatars || other.avatars,
        }
    }

    /// Those that are not in `other`.
    pub fn without(self, other: Self) -> Self {
        Self {
            teleport_validator: self.teleport_validator && !other.teleport_validator,
            property_validator: self.property_validator && !other.property_validator,
            avatars: self.avatars && !other.avatars,
        }
    }
}

/// The settings of one vehicle that count on the host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostTerms {
    /// Whether requests for its seat are refused.
    pub is_locked: bool,
    /// In metres a second, or 0 for no check of speed.
    pub expected_top_speed: f64,
    /// Whether the host simulates it whoever drives.
    pub is_served: bool,
}

/// Who may see a vehicle, beside the host, its driver and its authority. The default is everyone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewers {
    /// Whether only `peers` may.
    pub is_restricted: bool,
    /// Those that the game has named.
    pub peers: BTreeSet<PeerId>,
}

impl Viewers {
    /// The most peers that can be named. More would not fit in a message.
    pub const MAX_PEERS: usize = 4096;

    /// Whether `peer` is one of them.
    pub fn include(&self, peer: PeerId) -> bool {
        !self.is_restricted || self.peers.contains(&peer)
    }
}
