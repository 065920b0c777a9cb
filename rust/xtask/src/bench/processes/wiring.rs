//! The ports and proxies by which the players of one game reach each other.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::lab::DEADLINE;
use super::{Proxy, free_port};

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

/// What `transport.gd` needs to connect each player. Dropping it stops the proxies.
#[derive(Debug)]
pub struct Wiring {
    transport: Transport,
    players: usize,
    host_port: u16,
    /// For each pair of a mesh: who listens, who calls, and the port.
    links: Vec<(usize, usize, u16)>,
    /// One for each client, or none.
    proxies: Vec<Proxy>,
}

impl Wiring {
    /// `proxy` is the round trip of a [`Proxy`] for each client, for [`Transport::Enet`].
    pub fn new(transport: Transport, players: usize, proxy: Option<Duration>) -> Result<Self> {
        let host_port = free_port()?;
        let meshed = if transport == Transport::Mesh { players } else { 0 };
        let links = (0..meshed)
            .flat_map(|caller| (0..caller).map(move |other| Ok((other, caller, free_port()?))))
            .collect::<Result<_>>()?;
        let proxies = (1..players)
            .filter_map(|_| Some(Proxy::start(host_port, proxy?, DEADLINE)))
            .collect::<Result<_>>()?;
        Ok(Self { transport, players, host_port, links, proxies })
    }

    /// Adds to `job`, an object, how player `index` connects. Player 0 is the server.
    pub fn job(&self, index: usize, mut job: Value) -> Value {
        let proxy = index.checked_sub(1).and_then(|client| self.proxies.get(client));
        job["transport"] = json!(self.transport);
        job["players"] = json!(self.players);
        job["index"] = json!(index);
        job["port"] = json!(proxy.map_or(self.host_port, Proxy::port));
        job["links"] = json!(self.links);
        job
    }

    /// Changes the round trip of every proxy.
    pub fn set_round_trip(&self, round_trip: Duration) {
        self.proxies.iter().for_each(|proxy| proxy.set_round_trip(round_trip));
    }
}
