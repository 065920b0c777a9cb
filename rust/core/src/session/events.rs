//! What a session hands back to its caller.

use super::Handle;
use crate::PeerId;
use crate::checks::Violation;
use crate::collisions::Contact;
use crate::motion::Pose;
use crate::seats::Refusal;
use crate::wire::{DropReason, VERSION};

/// Something for the caller to act on or to announce.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The vehicle's nodes must get this multiplayer authority.
    Authority(Handle, PeerId),
    /// Nobody drives the vehicle any more, so its controls must be put to rest.
    Abandoned(Handle),
    /// The vehicle has jumped.
    Teleported(Handle),
    /// The vehicle has crashed, as this peer sees it.
    Collided(Handle, Contact),
    /// The vehicle's driver has changed, from the first to the second.
    DriverChanged(Handle, PeerId, PeerId),
    /// The peer that simulates it has changed, from the first to the second.
    AuthorityChanged(Handle, PeerId, PeerId),
    /// This peer does not get the seat.
    SeatRefused(Handle, Refusal),
    /// On the host: a client has teleported its vehicle's origin here. The caller must answer with
    /// [`Session::judge_teleport`](super::Session::judge_teleport).
    TeleportAsked(Handle, PeerId, Pose),
    /// A reliable property has a new value. On the host, the caller must answer with
    /// [`Session::judge_value`](super::Session::judge_value).
    Value {
        /// The vehicle.
        handle: Handle,
        /// The sender.
        peer: PeerId,
        /// Which of its reliable properties.
        index: u8,
        /// The value, as the engine serialises it. It has not been checked.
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
    /// Something is wrong with a vehicle, or with the network as a whole. Each is reported once.
    Problem(Option<Handle>, Problem),
}

impl Event {
    /// The vehicle that it is about, if any.
    pub fn vehicle(&self) -> Option<Handle> {
        match *self {
            Self::Authority(handle, _)
            | Self::Abandoned(handle)
            | Self::Teleported(handle)
            | Self::DriverChanged(handle, ..)
            | Self::AuthorityChanged(handle, ..)
            | Self::SeatRefused(handle, _)
            | Self::TeleportAsked(handle, ..)
            | Self::Value { handle, .. }
            | Self::Violation { handle, .. }
            | Self::Collided(handle, _) => Some(handle),
            Self::Problem(handle, _) => handle,
        }
    }
}

/// A mistake that the game's developer can mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// A peer runs another release.
    #[error(
        "peer {peer} speaks protocol version {version} and this one {VERSION}, so they share no \
         vehicles. Give every peer the same release of the addon"
    )]
    Version {
        /// Which.
        peer: PeerId,
        /// Its protocol version.
        version: u8,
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

/// Which of the two RPCs carries some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Packets of snapshots.
    Unreliable,
    /// Messages.
    Reliable,
}

/// Bytes to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transmit {
    /// The receiver.
    pub to: PeerId,
    /// How.
    pub lane: Lane,
    /// What.
    pub bytes: Vec<u8>,
}

/// A session's diagnostics. The counters run for its whole life.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Peers that it exchanges packets with.
    pub peers: usize,
    /// Vehicles on this peer.
    pub vehicles: usize,
    /// To the host and back, in seconds; 0 on the host.
    pub round_trip: f64,
    /// How far its world runs ahead of the shared clock, in seconds.
    pub lead: f64,
    /// The share of recent packets that have not arrived here, from the worst peer.
    pub loss: f64,
    /// How often the clock has jumped.
    pub clock_jumps: u64,
    /// Bytes in packets and messages sent.
    pub bytes_sent: u64,
    /// Bytes in packets and messages received.
    pub bytes_received: u64,
    pub(super) dropped: [u64; DropReason::ALL.len()],
}

impl Stats {
    /// How many packets, messages and snapshots were dropped for `reason`.
    pub fn dropped(&self, reason: DropReason) -> u64 {
        self.dropped[reason as usize]
    }
}
