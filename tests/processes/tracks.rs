//! A change of track over ENet, with one client that is slow to load.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xtask::bench::processes::{Process, Transport, Wiring};

const PLAYERS: usize = 3;
const SLOW: usize = 2;
/// The seconds for which the slow client drives on. It passes the finish line's place in that time.
const LATE: f64 = 4.0;
/// The longest wait for anything to happen.
const PATIENCE: Duration = Duration::from_secs(20);

/// What `track_changer.gd` has seen on its present track.
#[derive(Debug)]
struct Seen {
    id: u64,
    peers: u64,
    time: f64,
    /// Whether every car is shown on its slot.
    is_grid_full: bool,
    /// The furthest from its slot that another peer's car has been shown, in metres.
    furthest: f64,
    /// Those of the car that has driven off.
    teleports: u64,
    crossings: u64,
    violations: u64,
}

fn look(player: &mut Process) -> Result<Seen> {
    let seen: Value = player.call("look", json!([]))?;
    let number = |key: &str| seen[key].as_f64().with_context(|| format!("no {key} in {seen}"));
    let count = |key: &str| number(key).map(|it| it as u64);
    Ok(Seen {
        id: count("id")?,
        peers: count("peers")?,
        time: number("time")?,
        is_grid_full: count("on_slots")? == PLAYERS as u64,
        furthest: number("furthest")?,
        teleports: count("teleports")?,
        crossings: count("crossings")?,
        violations: count("violations")?,
    })
}

fn until(player: &mut Process, goal: &str, holds: impl Fn(&Seen) -> bool) -> Result<Seen> {
    let start = Instant::now();
    loop {
        let seen = look(player)?;
        if holds(&seen) {
            return Ok(seen);
        }
        ensure!(start.elapsed() < PATIENCE, "peer {} did not {goal}: {seen:?}", seen.id);
    }
}

/// What a player sees after `seconds` more of its game.
fn play(player: &mut Process, seconds: f64) -> Result<Seen> {
    let end = look(player)?.time + seconds;
    until(player, "play on", |it| it.time >= end)
}

#[test]
fn a_slow_loader_starts_on_its_slot_and_is_not_accused() -> Result<()> {
    let wiring = Wiring::new(Transport::Enet, PLAYERS, None)?;
    let (mut players, mut drivers) = (Vec::new(), Vec::new());
    for index in 0..PLAYERS {
        let job = wiring.job(index, json!({}));
        let mut player = crate::LAB.start(&format!("player {index}"), "track_changer", job, &[])?;
        drivers.push(until(&mut player, "join", |it| index == 0 || it.peers > 0)?.id);
        players.push(player);
    }
    for player in players.iter_mut().rev() {
        player.call::<()>("load_track", json!([0, drivers]))?;
    }
    for player in &mut players {
        until(player, "see the first grid", |it| it.is_grid_full)?;
    }

    for player in &mut players[..SLOW] {
        player.call::<()>("load_track", json!([1, drivers]))?;
    }
    players[SLOW].call::<()>("drive_off", json!([]))?;
    let old = play(&mut players[SLOW], LATE)?;
    ensure!(old.teleports == 0, "the old car has jumped: {old:?}");
    players[SLOW].call::<()>("load_track", json!([1, drivers]))?;

    for player in &mut players {
        until(player, "see the second grid", |it| it.is_grid_full)?;
    }
    for player in &mut players {
        let seen = play(player, 1.0)?;
        println!("{seen:?}");
        ensure!(seen.is_grid_full && seen.furthest < 0.5, "a car was elsewhere: {seen:?}");
        ensure!(seen.crossings + seen.violations == 0, "a crossing or a violation: {seen:?}");
    }
    players.into_iter().rev().try_for_each(|player| player.stop().map(drop))
}
