//! A game of `player.gd` processes that join one after another.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::lab::DEADLINE;
use super::{Lab, Proxy, Recording, free_port};

/// Between one player's first sight of the game and the next one's start. It is no whole number of
/// ticks.
const STAGGER: Duration = Duration::from_millis(437);

/// How the players are connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// ENet, each client to the host.
    Enet,
    /// WebSocket, each client to the host.
    WebSocket,
    /// ENet, everyone to everyone.
    Mesh,
}

/// Each player laps in a car of their own, and the host also has one called `parked`.
#[derive(Clone, Copy, Debug)]
pub struct Game {
    /// How the players are connected.
    pub transport: Transport,
    /// How many there are, with the host.
    pub players: usize,
    /// The round trip of a [`Proxy`] between each client and the host, for [`Transport::Enet`].
    pub proxy: Option<Duration>,
    /// It ends once every player has shown every car for this long.
    pub seconds: f64,
}

impl Game {
    /// Returns what each player saw, the host first. Any error or warning in a log is a failure.
    pub fn play(&self, lab: &Lab) -> Result<Vec<Recording>> {
        let host_port = free_port()?;
        let links = self.mesh_links()?;
        let mut proxies = Vec::new();
        let mut players = Vec::new();
        for index in 0..self.players {
            let mut port = host_port;
            if let Some(round_trip) = self.proxy.filter(|_| index > 0) {
                let proxy = Proxy::start(host_port, round_trip, DEADLINE)?;
                port = proxy.port();
                proxies.push(proxy);
            }
            let job = json!({
                "transport": self.transport,
                "index": index,
                "port": port,
                "links": links,
                "players": self.players,
                "seconds": self.seconds,
            });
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

    /// For each pair of a mesh: who listens, who calls, and the port.
    fn mesh_links(&self) -> Result<Vec<(usize, usize, u16)>> {
        let players = if self.transport == Transport::Mesh { self.players } else { 0 };
        let pairs = (0..players).flat_map(|caller| (0..caller).map(move |other| (other, caller)));
        pairs.map(|(listener, caller)| Ok((listener, caller, free_port()?))).collect()
    }
}
