//! What a vehicle wants done to its nodes.

use crate::model::{Command, Handle, Motion, Physics, ValueSample};

/// What to do with a vehicle's nodes in a tick, once its body has been stepped.
#[derive(Clone, Debug)]
pub struct Commands {
    /// How its bodies are to be.
    pub presence: Presence,
    /// What to do with its controls and synced properties.
    pub writing: Writing,
    /// On a replica: its authority's values, if any have come.
    pub sample: Option<ValueSample>,
    /// Whether it rides in another vehicle, or is about to, and so must be moved after all others.
    pub rides: bool,
}

/// Whether a vehicle's bodies take part in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    /// Whether they are invisible and collide with nothing, for lack of a pose.
    pub is_hidden: bool,
    /// Whether its own body is frozen, to be moved by its transform.
    pub is_frozen: bool,
    /// Whether its attached bodies are.
    pub are_parts_frozen: bool,
}

/// What to do with a vehicle's controls and synced properties.
#[derive(Clone, Debug, PartialEq)]
pub enum Writing {
    /// Nothing: they are the game's.
    Nothing,
    /// Write both from the sample. With none, or one that coasts, put the controls to rest.
    All,
    /// Write only the properties from the sample.
    Properties,
    /// Ask [`Vehicle::amend`](super::Vehicle::amend) what to add to the properties.
    Amendments,
    /// Write these controls of a driver on another peer.
    Controls(Command),
}

/// What has become of a passenger in a tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boarding {
    /// The vehicle that it rides in.
    pub carrier: Option<Handle>,
    /// Whether its node's `carrier` must be set to that.
    pub renames_carrier: bool,
    /// Whether the vehicle that its node names is itself, or is carried too.
    pub is_refused: bool,
    /// The last motion of the vehicle that it has just got out of, or that has been freed under it.
    pub has_left: Option<Motion>,
}

/// A body as it goes into a tick, for those who watch.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// Relative to its carrier, if it has one. The velocity is that before any steering.
    pub motion: Motion,
    /// Whether it has jumped there.
    pub has_jumped: bool,
    /// None for a body that is moved by its transform.
    pub physics: Option<Physics>,
}
