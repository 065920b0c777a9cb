//! The two ways in which ENet discards snapshots before they are sent.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xtask::bench::processes::{Transport, Wiring};

use crate::party::Party;

/// In snapshots a second. 20 are sent, and a proxy loses 2%.
const FULL_RATE: f64 = 17.0;
/// ENet's own interval, acceleration and deceleration.
const STOCK_THROTTLE: [f64; 3] = [5000.0, 2.0, 2.0];
const STARVED: &str = "ENet discards nearly all snapshots";

#[test]
fn snapshots_keep_their_rate_when_the_round_trip_rises() -> Result<()> {
    let wiring = Wiring::new(Transport::Enet, 2, Some(Duration::from_millis(100)))?;
    let mut party = Party::start_on(wiring, 2, json!({}))?;
    // ENet judges the round trip by its last interval of 5 s, and is lenient after the first.
    let before = rates(&mut party, 10.5)?;
    party.wiring.set_round_trip(Duration::from_millis(200));
    party.play(2.0)?;
    let after = rates(&mut party, 4.0)?;
    println!("snapshots a second: {before:.1?}, then {after:.1?}");
    party.players[1].until("notice the longer round trip", |it| it.round_trip > 0.16)?;
    ensure!(after.iter().all(|rate| *rate > FULL_RATE), "{before:.1?} fell to {after:.1?}");
    for [_, _, deceleration] in throttles(&mut party)? {
        ensure!(deceleration == 0.0, "the throttle decelerates by {deceleration}");
    }
    party.stop()
}

#[test]
fn without_configure_enet_the_throttle_is_left_alone() -> Result<()> {
    let mut party =
        Party::start(Transport::Enet, 2, json!({ "network": { "configure_enet": false } }))?;
    let throttles = throttles(&mut party)?;
    ensure!(throttles == [STOCK_THROTTLE; 2], "the throttles are {throttles:?}");
    party.stop()
}

#[test]
fn a_server_with_max_channels_is_named_once_and_the_cure_works() -> Result<()> {
    let mut party = Party::start(Transport::Enet, 2, starving_job())?;
    // ENet works its limits out once a second, on each side in turn.
    party.play(1.5)?;
    let [starved, _] = rates(&mut party, 2.0)?;
    party.players[0].order("lift_bandwidth_limit", json!([]))?;
    // Its throttle opens again by steps, and how soon depends on the round trips that it measures.
    let mut cured = 0.0;
    for _ in 0..6 {
        [cured, _] = rates(&mut party, 2.0)?;
        if cured > FULL_RATE {
            break;
        }
    }
    println!("snapshots a second: {starved:.1}, then {cured:.1}");
    ensure!(starved < FULL_RATE / 2.0 && cured > FULL_RATE, "{starved:.1} became {cured:.1}");

    let client = party.players.remove(1).process.finish()?;
    client.require(|message| message.text.contains(STARVED))?;
    let count = client.log.messages().len();
    ensure!(count == 1, "it was said {count} times:\n{}", client.log.excerpt());
    party.stop()
}

#[test]
fn a_server_with_max_channels_that_is_cured_from_the_start_is_healthy() -> Result<()> {
    let mut party = Party { players: Vec::new(), wiring: Wiring::new(Transport::Enet, 2, None)? };
    party.add_player(starving_job())?;
    party.players[0].order("lift_bandwidth_limit", json!([]))?;
    party.add_player(starving_job())?;
    party.settle()?;
    let rates = rates(&mut party, 3.0)?;
    println!("snapshots a second: {rates:.1?}");
    ensure!(rates.iter().all(|rate| *rate > FULL_RATE), "the rates are {rates:.1?}");
    party.stop()
}

/// Godot takes a server's `max_channels` for its incoming bandwidth. That starves for good a client
/// that states its own bandwidth, however ample. Others are starved for a second or not at all.
fn starving_job() -> Value {
    json!({ "max_channels": 4, "out_bandwidth": 1_000_000 })
}

/// The snapshots that the host and the client get of each other's car in the next `seconds`, for
/// each second in which the sender did not stall.
fn rates(party: &mut Party, seconds: f64) -> Result<[f64; 2]> {
    let (first, last) = (party.play(0.0)?, party.play(seconds)?);
    Ok([(0, 1), (1, 0)].map(|(viewer, sender)| {
        let count = last[viewer].cars[sender].snapshots - first[viewer].cars[sender].snapshots;
        let [from, to] = [&first[sender], &last[sender]].map(|it| it.time - it.stalled);
        f64::from(count) / (to - from).max(0.5)
    }))
}

/// The throttle's settings on the host and on the client.
fn throttles(party: &mut Party) -> Result<[[f64; 3]; 2]> {
    let [host, client] = &mut party.players[..] else { unreachable!() };
    Ok([
        host.process.call("get_throttle_settings", json!([client.id]))?,
        client.process.call("get_throttle_settings", json!([host.id]))?,
    ])
}
