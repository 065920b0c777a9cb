//! What a `puppet.gd` process sees, as `witness.gd` describes it.

use serde::Deserialize;

/// One peer's view of the game, and what it has noticed since it began to watch.
#[derive(Clone, Debug, Deserialize)]
pub struct Sight {
    /// Its peer id, or 0 while it is not connected.
    pub id: i32,
    /// Its `host_peer`.
    pub host: i32,
    /// How many other peers Godot lists.
    pub peers: usize,
    /// Its estimate of the round trip to the host, in seconds.
    pub round_trip: f64,
    /// Its own physics time, in seconds.
    pub time: f64,
    /// The cars, in the same order on every peer.
    pub cars: Vec<Car>,
    /// What has happened, each with the wall clock's time in seconds.
    pub events: Vec<(String, f64)>,
    /// The most by which `get_time()` has gained or lost on physics time in one tick, in seconds.
    pub clock_step: f64,
    /// The sum of its waits of over 50 ms for a tick, in seconds.
    pub stalled: f64,
}

/// One car on one peer.
#[derive(Clone, Debug, Deserialize)]
pub struct Car {
    /// The peer in its seat, or 0.
    pub driver: i32,
    /// Its multiplayer authority.
    pub authority: i32,
    /// Whether it is shown.
    pub visible: bool,
    /// In metres a second.
    pub speed: f64,
    /// How many snapshots of it have been counted.
    pub snapshots: u32,
    /// The encoded size and the hash of its reliable value.
    pub livery: (usize, u32),
}

impl Sight {
    /// The wall clock's time when `event` first happened.
    pub fn time_of(&self, event: &str) -> Option<f64> {
        self.events.iter().find(|(name, _)| name == event).map(|(_, time)| *time)
    }
}
