//! Kicks by force, for which Godot emits no signal.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xtask::bench::processes::Transport;

use crate::party::Party;

/// The seconds until the seat is empty, on top of the machine's stalls.
const DELAY: f64 = 1.0;

#[test]
fn a_kick_empties_the_seat_over_enet() -> Result<()> {
    kick_two(Transport::Enet)
}

#[test]
fn a_kick_empties_the_seat_over_websocket() -> Result<()> {
    kick_two(Transport::WebSocket)
}

/// The host kicks one client outright and another from a `violation` handler. A third watches.
fn kick_two(transport: Transport) -> Result<()> {
    let mut party = Party::start(transport, 4, json!({}))?;
    let (mut cheat, idler) = (party.players.remove(3), party.players.remove(2));

    party.players[0].order("kick", json!([idler.id]))?;
    seat_empties(&mut party, 2, idler.id)?;
    party.players[0].order("kick_cheats", json!([]))?;
    cheat.order("cheat", json!([3]))?;
    seat_empties(&mut party, 3, cheat.id)?;

    // Time for a flood to show in the logs.
    party.play(1.0)?;
    // The host stops first. Godot would try to tell the kicked of anyone who leaves, with an error.
    let report = format!("as peer {} reports it", cheat.id);
    party.players.remove(0).process.finish()?.require(|message| message.text.contains(&report))?;
    party.players.extend([idler, cheat]);
    party.stop()
}

/// Checks that the host soon has the `car` of the `kicked` peer, as everyone who is left sees it.
fn seat_empties(party: &mut Party, car: usize, kicked: i32) -> Result<()> {
    let sights = party.until("see the seat empty", |it| {
        (it.cars[car].driver, it.cars[car].authority) == (0, 1)
    })?;
    let kick = sights[0].time_of(&format!("kicked {kicked}")).context("there was no kick")?;
    let stalled: f64 = sights.iter().map(|it| it.stalled).sum();
    for sight in &sights {
        let emptied = sight.time_of(&format!("car {car} driver 0"));
        let delay = emptied.context("driver_changed did not come")? - kick;
        println!("car {car}: empty on peer {} after {delay:.3} s", sight.id);
        ensure!(delay < DELAY + stalled, "the seat was empty only after {delay} s: {sight:?}");
    }
    Ok(())
}
