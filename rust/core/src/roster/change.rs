//! What the roster has decided, for the rest of the peer to carry out.

use crate::model::{Event, Handle, PeerId, Placement, VehicleId, WorldTime};
use crate::wire::Message;

/// One consequence of a call to the roster. They must be carried out in order.
#[derive(Clone, Debug)]
pub enum Change {
    /// A message for one peer.
    Send(PeerId, Message),
    /// A message for all peers but one, who may be [`NOBODY`].
    Broadcast(Message, PeerId),
    /// Something for the game to hear of.
    Event(Event),
    /// An id is in this epoch from now on, and all that was known of its motion is void.
    EpochBegan(VehicleId, u8),
    /// On a client: the same for an epoch that the host has yet to begin, and may not.
    EpochAnticipated(VehicleId, u8),
    /// On the host: an entry has other viewers.
    Viewed(VehicleId),
    /// On a client: it may no longer see this vehicle.
    Concealed(Handle),
    /// A vehicle has no ledger entry, and its node says who simulates it.
    Unlisted {
        /// The vehicle.
        handle: Handle,
        /// Whether that is this peer.
        is_own: bool,
    },
    /// A client's vehicle has waited too long for its entry.
    Overdue(Handle),
    /// A vehicle has got its entry.
    Listed {
        /// The vehicle.
        handle: Handle,
        /// The entry.
        id: VehicleId,
        /// Whether this peer simulates it.
        is_own: bool,
        /// Where the host has put it meanwhile.
        placement: Option<Placement>,
    },
    /// A vehicle that has followed another peer's is this peer's in a new entry, as after the host's
    /// restart. It goes back to where it was made.
    SentHome(Handle),
    /// This peer's wish to get in, or out, has found no host so far.
    Wished(Handle, bool),
    /// A vehicle must hit nothing harder than at this speed, if any.
    Limited(Handle, Option<f64>),
    /// On a client: it is about to simulate this entry, whose epoch has not ended yet.
    Inherited(VehicleId),
    /// A vehicle has a new authority.
    Transferred {
        /// The vehicle.
        handle: Handle,
        /// Whether that is this peer.
        is_own: bool,
    },
    /// A vehicle's seat has been confirmed or changed.
    Seated(Handle, Seating),
    /// The host has teleported a vehicle.
    Placed(Handle, Placement),
    /// On the host: a client has become an entry's authority, and may not know where that is.
    Entrusted {
        /// The entry.
        id: VehicleId,
        /// Its last authority.
        from: PeerId,
        /// The client.
        to: PeerId,
        /// Snapshots from before this time show it somewhere else.
        jumped: WorldTime,
    },
    /// On the host: an entry has gone back to a client that has made its node anew.
    Renewed(VehicleId),
}

/// What a seat means for its vehicle on this peer.
#[derive(Clone, Copy, Debug)]
pub struct Seating {
    /// Whether anyone drives it.
    pub has_driver: bool,
    /// Whether its controls cross the network, with this peer at one end.
    pub is_an_end: bool,
    /// Whether its driver or its authority is another than before.
    pub is_new: bool,
}
