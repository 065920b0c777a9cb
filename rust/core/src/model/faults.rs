//! What can go wrong, in words for the game's developer.

use serde::{Deserialize, Serialize};

use super::PeerId;

/// A mistake that the game's developer can mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// A peer runs another release.
    #[error(
        "peer {peer} speaks protocol version {version} and this one {ours}, so they share no \
         vehicles. Give every peer the same release of the addon"
    )]
    Version {
        /// The other peer.
        peer: PeerId,
        /// Its protocol version.
        version: u8,
        /// This peer's.
        ours: u8,
    },
    /// The authority's body cannot be sent.
    #[error(
        "its body's state is not finite, or beyond 1,000 km, 2,000 m/s or 500 rad/s, and is not \
         sent. Find what throws the body, or bring it back with teleport()"
    )]
    Unsendable,
    /// The peers list different properties.
    #[error(
        "its authority lists other controls, synced properties, wheels or attached bodies than this \
         peer, so none of them are applied. Give the node the same on every peer"
    )]
    Layout,
    /// Only one of the driver's peer and the server replays the vehicle.
    #[error(
        "its step_function runs on only one of the host and its driver's peer, so it cannot be \
         predicted. Set the same function on every peer"
    )]
    StepFunction,
    /// The host has no such vehicle.
    #[error(
        "the host has no vehicle with this id, so it stays hidden. Give it the same node path, or \
         the same vehicle_id, on every peer"
    )]
    Unlisted,
}

/// What a peer has done wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    /// Too fast.
    #[error("goes too fast. If that is honest, raise expected_top_speed")]
    Speed,
    /// Too far at once.
    #[error(
        "has jumped too far. If that is honest, call teleport() and allow it in the host's teleport_validator"
    )]
    Jump,
    /// In the air without falling.
    #[error("hovers. If that is honest, switch on can_fly in its profile")]
    Hover,
    /// Snapshots or values for another's vehicle.
    #[error(
        "is not that peer's to move. Change hands with request_driver_seat() or assign_authority()"
    )]
    Hijack,
    /// A teleport that the game has refused.
    #[error("has made a teleport that the teleport_validator refused")]
    Teleport,
    /// A reliable value that the game has refused.
    #[error(
        "has a reliable value that is too large, of the wrong type, or refused by the property_validator"
    )]
    Property,
}

/// Why a peer does not get a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The vehicle is locked.
    Locked,
    /// Someone else has the seat, or it is being kept for them.
    Taken,
    /// The game registers avatars, and this peer has none.
    NoAvatar,
    /// Its avatar is out of reach.
    TooFar,
}
