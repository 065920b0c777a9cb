//! A game of `player.gd` processes that join one after another.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::{Lab, Recording, Transport, Wiring};

/// Between one player's first sight of the game and the next one's start. It is no whole number of
/// ticks.
const STAGGER: Duration = Duration::from_millis(437);

/// Each player laps in a car of their own, and the host also has one called `parked`.
#[derive(Clone, Copy, Debug)]
pub struct Game {
    /// How the players are connected.
    pub transport: Transport,
    /// How many there are, with the host.
    pub players: usize,
    /// The round trip of a proxy between each client and the host, for [`Transport::Enet`].
    pub proxy: Option<Duration>,
    /// It ends once every player has shown every car for this long.
    pub seconds: f64,
}

impl Game {
    /// Returns what each player saw, the host first. Any error or warning in a log is a failure.
    pub fn play(&self, lab: &Lab) -> Result<Vec<Recording>> {
        let wiring = Wiring::new(self.transport, self.players, self.proxy)?;
        let mut players = Vec::new();
        for index in 0..self.players {
            let job = wiring.job(index, json!({ "seconds": self.seconds }));
            let mut player = lab.start(&format!("player {index}"), "player", job, &[])?;
            player.wait_for("playing")?;
            players.push(player);
            thread::sleep(STAGGER);
        }
        for player in &mut players {
            player.wait_for("seen enough")?;
        }
        let mut recordings = Vec::new();
        while let Some(player) = players.pop() {
            recordings.insert(0, Recording::parse(&player.stop()?)?);
        }
        Ok(recordings)
    }
}
