//! Reliable values of the largest size, more of them at once than a WebSocket's buffer holds.

use anyhow::{Result, ensure};
use serde_json::json;
use xtask::bench::processes::Transport;

use crate::party::Party;

const LARGEST: usize = 65_536;

#[test]
fn the_largest_values_arrive_whole_over_enet() -> Result<()> {
    paint_every_car(Transport::Enet)
}

#[test]
fn the_largest_values_arrive_whole_over_websocket() -> Result<()> {
    paint_every_car(Transport::WebSocket)
}

/// One client paints three cars in the same frame, for the host and the other client to see.
fn paint_every_car(transport: Transport) -> Result<()> {
    let mut party =
        Party::start(transport, 3, json!({ "network": { "max_reliable_bytes": LARGEST } }))?;
    let painter = party.players[1].id;
    party.players[0].order("hand_out_every_car", json!([painter]))?;
    party.until("see the cars handed out", |it| {
        it.cars.iter().all(|car| car.authority == painter)
    })?;
    party.players[1].order("paint", json!([[0, 1, 2], LARGEST]))?;

    let sights =
        party.until("get every livery", |it| it.cars.iter().all(|car| car.livery.0 == LARGEST))?;
    for sight in &sights {
        for (car, sent) in sight.cars.iter().zip(&sights[1].cars) {
            ensure!(car.livery == sent.livery, "peer {} has {car:?} for {sent:?}", sight.id);
        }
    }
    party.stop()
}
