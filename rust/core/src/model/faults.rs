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
    /// The peer that should be the host is not there.
    #[error(
        "host_peer is {0}, but no such peer is connected, so no vehicles are shared. Set host_peer \
         to the id of the peer that is to host"
    )]
    NoHost(PeerId),
    /// The game has named another host than the server.
    #[error(
        "host_peer cannot be {0}, since only a mesh can have another host than peer 1. Leave it at 1"
    )]
    NoMesh(PeerId),
    /// The game has named a host that is not there to take it over.
    #[error(
        "host_peer cannot become {0} during a game, since no such peer is connected. Set it to one that is"
    )]
    AbsentHost(PeerId),
    /// Two peers each take themselves for the host.
    #[error(
        "peer {0} is a host too, so the two share no vehicles. Give every peer the same host_peer"
    )]
    OtherHost(PeerId),
    /// A new host cannot tell how far players are from the seats that they ask for.
    #[error(
        "the host before this one had avatars and this one has none, so it refuses every request for \
         a seat. Call set_avatar() on every peer, or in host_changed"
    )]
    NoAvatars,
    /// This peer's game runs at another speed than the host's.
    #[error(
        "Engine.time_scale differs from the host's, so the clock keeps jumping and vehicles stutter. \
         Set it to the same on every peer"
    )]
    TimeScale,
    /// A snapshot does not fit in a packet.
    #[error(
        "its snapshots are larger than the transport's largest packet, and are not sent. List \
         fewer synced properties, or make some reliable"
    )]
    Oversized,
    /// The game has broken a replica's body.
    #[error(
        "a script has given this replica's body a force, velocity or position that is NAN or INF. \
         It has been put back. Look for a division by zero in the vehicle's script"
    )]
    NotFinite,
    /// A value has come for a reliable property that this peer does not list.
    #[error(
        "its authority sends a reliable property that this peer does not list, so that is not \
         applied. Give the node the same synced_properties on every peer"
    )]
    StrayValue,
    /// The authority's body cannot be sent.
    #[error(
        "its body's state is not finite, or beyond 1,000 km, 2,000 m/s or 500 rad/s, and is not \
         sent. Find what throws the body, or bring it back with teleport()"
    )]
    Unsendable,
    /// The peers list different properties.
    #[error(
        "its authority lists other controls, synced properties, attached bodies or another visual than \
         this peer, so only what both list is applied. Give the node the same on every peer"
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
    /// The host has made its node anew, and this peer has not.
    #[error(
        "the host has freed this vehicle and made it anew a minute ago, so this node takes no part \
         in the game. Make it anew on this peer too"
    )]
    Outdated,
}

impl Problem {
    /// Whether it has befallen one body in play. Any other is in how a game or a scene is set up.
    pub fn is_accident(self) -> bool {
        matches!(self, Self::NotFinite | Self::Unsendable)
    }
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

/// What one of the game's validators has said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Yes.
    Allowed,
    /// No.
    Refused,
    /// The game has no such validator.
    Unasked,
    /// It is broken. That allows nothing, but is not the client's fault.
    Unable,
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
