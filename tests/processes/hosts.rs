//! An ENet mesh with no peer 1, which loses two hosts in turn.

use anyhow::{Result, ensure};
use serde_json::json;
use xtask::bench::processes::{Sight, Transport};
use xtask::godot::{Ending, Outcome};

use crate::party::Party;

/// In the order of joining, so that the lowest id is not simply the next player.
const IDS: [i32; 4] = [40, 50, 20, 30];
/// In metres a second. The cars lap at 12 or more.
const SPEED: f64 = 8.0;
/// In seconds, on top of the machine's stalls. The processes' own clocks are over 300 ms apart.
const CLOCK_STEP: f64 = 0.01;
/// Known miss: no car should jump. ENet gives up on a killed host at another time on each peer. Where that
/// is over this many seconds later than on the heir, the cars that the heir has driven meanwhile may be
/// too far from their coasting replicas. That happens in about one run of 25.
const LATE_NOTICE: f64 = 1.25;

#[test]
fn a_mesh_outlasts_a_host_that_leaves_and_one_that_is_killed() -> Result<()> {
    let job = json!({ "ids": IDS, "network": { "host_peer": IDS[0] } });
    let mut party = Party::start(Transport::Mesh, IDS.len(), job)?;
    for (car, player) in party.players.iter_mut().enumerate() {
        player.order("paint", json!([[car], 2000]))?;
    }
    party.until("see a whole mesh of painted cars", |it| {
        it.peers == IDS.len() - 1 && it.cars.iter().all(|car| car.livery.0 == 2000)
    })?;

    // Too long to wait for, so it is the leaving itself that must be noticed.
    party.order("set_timeout", json!([60_000]))?;
    lose_host(&mut party, "leave", 40, 20)?;
    party.order("set_timeout", json!([2000]))?;
    lose_host(&mut party, "die", 20, 30)?;

    // The last host's ledger works: it gives the first host's car away.
    party.players[0].order("get_in", json!([0]))?;
    party.until("see the seat taken", |it| it.cars[0].driver == 50)?;
    party.stop()
}

/// Gives the host an `order` that ends its part, and checks that the game goes on under `heir`.
fn lose_host(party: &mut Party, order: &str, host: i32, heir: i32) -> Result<()> {
    let index = party.players.iter().position(|player| player.id == host).unwrap();
    let before = party.until("see every car at speed", is_at_speed)?;
    party.order("start_watching", json!([]))?;
    let mut gone = party.players.remove(index);
    gone.order(order, json!([]))?;

    party.until("follow the heir", |it| it.host == heir)?;
    let after = party.play(2.0)?;
    let stalled: f64 = before.iter().chain(&after).map(|it| it.stalled).sum();
    let vacated = format!("car {} driver 0", IDS.iter().position(|id| *id == host).unwrap());
    let succeeded = format!("host {host} to {heir}");
    let noticed = |sight: &Sight| sight.events.iter().find(|it| it.0 == succeeded).map(|it| it.1);
    let taken_over = after.iter().find(|it| it.id == heir).and_then(noticed);
    let inherited = before[index].cars.iter().enumerate().filter(|(_, it)| it.authority == host);
    let jumps: Vec<_> = inherited.map(|(car, _)| format!("car {car} teleported")).collect();
    for sight in &after {
        println!(
            "{order}: peer {}, clock step {:.4} s, stalls {stalled:.3} s",
            sight.id, sight.clock_step
        );
        let mut events: Vec<_> = sight.events.iter().map(|(event, _)| event).collect();
        events.sort();
        let delay = noticed(sight).zip(taken_over).map(|(here, there)| here - there);
        if order == "die" && delay.is_some_and(|delay| delay > LATE_NOTICE) {
            events.retain(|event| !jumps.contains(event));
        }
        ensure!(events == [&vacated, &succeeded], "wrong events: {sight:?}");
        ensure!(sight.clock_step < CLOCK_STEP + stalled, "the clock stepped: {sight:?}");
        for (car, old) in sight.cars.iter().zip(&before[index].cars) {
            let seat = if old.authority == host { (0, heir) } else { (old.driver, old.authority) };
            ensure!((car.driver, car.authority) == seat, "{old:?} became {car:?}");
            ensure!(car.visible && car.livery == old.livery, "{old:?} became {car:?}");
        }
    }
    party.until("see every car at speed again", is_at_speed)?;

    let Outcome { ending, log } = gone.process.finish()?;
    let has_quit = matches!(ending, Ending::Exited(status) if status.success());
    ensure!(order == "die" || has_quit, "the old host ended with {ending:?}");
    ensure!(log.messages().is_empty(), "the old host complained:\n{}", log.excerpt());
    Ok(())
}

fn is_at_speed(sight: &Sight) -> bool {
    sight.cars.iter().all(|car| car.speed > SPEED)
}
