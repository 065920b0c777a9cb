//! The addon over each real transport, with players who join one after another.

use std::time::Duration;

use anyhow::{Result, ensure};
use xtask::bench::processes::{Game, Recording, SETTLING_TIME, Transport};

const SECONDS: f64 = 5.0;
/// In metres. Replicas spawn 400 m away, and the cars do 12 m/s or more.
const GAP: f64 = 1.5;
/// In seconds. The processes start over 400 ms apart.
const CLOCK_ERROR: f64 = 0.04;
/// A host of three that forwards sends about four times a client's bytes.
const FORWARDING: f64 = 1.6;

#[test]
fn enet_carries_every_car_through_the_host() -> Result<()> {
    let share = hosts_share(&play(Transport::Enet, 3, None)?);
    ensure!(share > FORWARDING, "the host sent only {share:.2} times a client's bytes");
    Ok(())
}

#[test]
fn websocket_carries_every_car_through_the_host() -> Result<()> {
    play(Transport::WebSocket, 3, None).map(drop)
}

#[test]
fn in_a_mesh_the_host_forwards_nothing() -> Result<()> {
    let share = hosts_share(&play(Transport::Mesh, 3, None)?);
    ensure!(share < FORWARDING, "the host sent {share:.2} times a client's bytes");
    Ok(())
}

#[test]
fn enet_works_through_a_slow_and_lossy_proxy() -> Result<()> {
    let round_trip = play(Transport::Enet, 2, Some(Duration::from_millis(100)))?[1].round_trip;
    ensure!(round_trip > 0.06, "a round trip of {round_trip} s did not go through the proxy");
    Ok(())
}

/// Plays a game, and checks that everyone shared the clock and saw every car where it was.
fn play(transport: Transport, players: usize, proxy: Option<Duration>) -> Result<Vec<Recording>> {
    let recordings = Game { transport, players, proxy, seconds: SECONDS }.play(&crate::LAB)?;
    let host = &recordings[0];
    let from = recordings[players - 1].start() + SETTLING_TIME;
    ensure!(host.violations == 0, "the host took honest driving for cheating");
    for (index, viewer) in recordings.iter().enumerate() {
        let clock = viewer.clock_error(host, from)?;
        let parked = viewer.gap(host, "parked", from)?;
        println!("player {index}: clock {clock:.4?}, parked car {parked:.3?}");
        ensure!(clock.median < CLOCK_ERROR, "player {index}'s clock is off: {clock:?}");
        ensure!(parked.median < 0.1, "player {index} misplaces the parked car: {parked:?}");
        for (other, driver) in recordings.iter().enumerate().filter(|(other, _)| *other != index) {
            let gap = viewer.gap(driver, &driver.car(), from)?;
            let travel = viewer.travel(&driver.car(), from);
            println!("  player {other}'s car: {travel:.0} m, gap {gap:.3?}");
            ensure!(travel > 10.0, "player {index} saw car {other} move only {travel} m");
            ensure!(gap.median < GAP, "player {index} misplaces car {other}: {gap:?}");
        }
    }
    Ok(recordings)
}

/// The host's bytes over those of the first client, while all three are there.
fn hosts_share(recordings: &[Recording]) -> f64 {
    let (from, to) = (recordings[2].start() + SETTLING_TIME, recordings[2].end());
    let [host, client] = [0, 1].map(|index| recordings[index].bytes_a_second(from, to));
    println!("bytes a second: host {host:.0}, client {client:.0}");
    host / client
}
