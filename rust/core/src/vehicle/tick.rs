//! What all stages of a replica go by in one tick.

use crate::model::{Hull, Mover, Outlook, Profile, Snapshot, WorldTime};

/// One tick, as a replica needs it.
#[derive(Clone, Copy, Debug)]
pub struct Tick<'a> {
    /// When it is.
    pub now: WorldTime,
    /// How far that is ahead of the shared clock.
    pub lead: f64,
    /// The length of the coming step.
    pub step: f64,
    /// The vehicle's tunables.
    pub profile: &'a Profile,
    /// What other bodies may do to it.
    pub outlook: Outlook,
    /// Its size.
    pub hull: &'a Hull,
    /// The bodies that it could touch and would not brush aside, as they are in this tick.
    pub neighbours: &'a [Mover],
}

/// What the snapshots say in one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knowledge {
    /// The time that the body shows.
    pub time: WorldTime,
    /// The last snapshot before that.
    pub known: Snapshot,
    /// The time until which all is known. A resting authority would have told of any change.
    pub known_until: WorldTime,
    /// How old snapshots are on arrival, in seconds.
    pub lag: f64,
    /// How far off the path may be for want of news, in metres.
    pub leeway: f64,
    /// How hard its driver has lately swerved, in metres a second squared.
    pub swerving: f64,
    /// Whether the path has changed since the last tick.
    pub is_new: bool,
    /// Whether this peer works the controls, so that local physics knows better than any snapshot.
    pub is_driven_here: bool,
}
