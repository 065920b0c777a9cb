//! An ENet server that freezes while two clients run through a row of gates.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;
use xtask::bench::processes::{Process, Transport, Wiring};

const GATES: usize = 20;
const FREEZES: [u32; 2] = [300, 1500];
/// In seconds. On a busy machine, a client may stall on a line, and a frame may be read late.
const USUAL_ERROR: f64 = 0.005;
const CLOCK_SHIFT: f64 = 0.06;

/// A car, a gate and a world time.
type Crossing = (usize, usize, f64);

/// What `sprinter.gd` sees.
#[derive(Debug, Deserialize)]
struct Sight {
    told: Vec<Crossing>,
    driven: Vec<Crossing>,
    steps_back: u32,
    clock_less_wall: f64,
}

fn look(player: &mut Process) -> Result<Sight> {
    player.call("look", json!([]))
}

fn wait(goal: &str, mut is_reached: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_reached()? {
        ensure!(start.elapsed() < Duration::from_secs(30), "a peer did not {goal}");
    }
    Ok(())
}

/// Its clock less the wall clock. A late frame only makes that seem less.
fn clock(player: &mut Process) -> Result<f64> {
    (0..20).try_fold(f64::MIN, |most, _| Ok(most.max(look(player)?.clock_less_wall)))
}

#[test]
fn a_freeze_of_the_server_moves_no_clock_and_loses_no_crossing() -> Result<()> {
    let wiring = Wiring::new(Transport::Enet, 3, Some(Duration::from_millis(60)))?;
    let mut players = Vec::new();
    for index in 0..3 {
        let job = wiring.job(index, json!({}));
        players.push(crate::LAB.start(&format!("player {index}"), "sprinter", job, &[])?);
        look(&mut players[index])?;
    }
    for client in &mut players[1..] {
        wait("get in", || client.call("get_in", json!([])))?;
    }
    let before = players.iter_mut().map(clock).collect::<Result<Vec<_>>>()?;
    for client in &mut players[1..] {
        client.call::<()>("run", json!([]))?;
    }
    for (index, milliseconds) in FREEZES.into_iter().enumerate() {
        wait("drive on", || Ok(look(&mut players[1])?.driven.len() > 2 + 4 * index))?;
        players[0].call::<()>("freeze", json!([milliseconds]))?;
    }
    for player in &mut players {
        wait("hear of every crossing", || Ok(look(player)?.told.len() >= 2 * GATES))?;
    }

    let sights = players.iter_mut().map(look).collect::<Result<Vec<_>>>()?;
    let told = &sights[0].told;
    ensure!(told.len() == 2 * GATES && told.is_sorted_by(|one, two| one.2 <= two.2), "{told:?}");
    ensure!(sights.iter().all(|it| it.told == *told && it.steps_back == 0), "{sights:?}");
    let error = |(car, gate, time): &Crossing| (time - sights[*car].driven[*gate].2).abs();
    let mut errors: Vec<_> = told.iter().map(error).collect();
    errors.sort_by(f64::total_cmp);
    println!("a crossing is off by {:.4} s at most", errors[errors.len() - 1]);
    ensure!(errors[errors.len() * 9 / 10] < USUAL_ERROR, "crossings are off by {errors:?}");
    for (player, before) in players.iter_mut().zip(before) {
        let shift = clock(player)? - before;
        println!("a clock has moved by {shift:.4} s against the wall clock");
        ensure!(shift.abs() < CLOCK_SHIFT, "a clock has moved by {shift} s");
    }
    players.into_iter().rev().try_for_each(|player| player.stop().map(drop))
}
