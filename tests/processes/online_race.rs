//! The `online_race` example, on a dedicated server.

use anyhow::{Result, ensure};
use serde_json::json;
use xtask::bench::processes::free_port;

const FREEZE: f64 = 3.0;

#[test]
fn a_race_waits_for_a_slow_loader_and_outlasts_a_frozen_server() -> Result<()> {
    let port = free_port()?;
    let options = ["--server", "--bind=127.0.0.1", "--laps=1", &format!("--port={port}")];
    let mut server = crate::LAB.start("the server", "online_race", json!({}), &options)?;
    server.wait_for("Listening on port")?;
    let join = |name: &str, loading: f64| {
        let options = [format!("--join=ws://127.0.0.1:{port}"), format!("--name={name}")];
        let options = options.each_ref().map(String::as_str);
        crate::LAB.start(name, "online_race", json!({ "loading": loading }), &options)
    };
    let mut players = [join("Quick", 0.0)?, join("Slow", 5.0)?];
    for player in &mut players {
        player.wait_for("sees the countdown from its seat")?;
    }
    server.wait_for("is under way")?;
    server.call::<()>("freeze", json!([FREEZE]))?;

    server.wait_for("Result of race 1")?;
    let times: Vec<Vec<f64>> = server.call("get_times", json!([]))?;
    ensure!(times.iter().all(|it| it.len() == 9), "a checkpoint is lost: {times:?}");
    for player in &mut players {
        player.wait_for("Result of race 1")?;
        ensure!(player.call::<Vec<Vec<f64>>>("get_times", json!([]))? == times, "results differ");
    }
    // Only the bot has stood still with the server. The time to the first checkpoint is a standing start.
    let slowest =
        |car: usize| times[car][1..].windows(2).map(|it| it[1] - it[0]).fold(0.0, f64::max);
    let loss = slowest(2) - slowest(0).max(slowest(1));
    ensure!(loss > FREEZE / 3.0, "the freeze has cost the players time too: {times:?}");
    for process in players.into_iter().chain([server]) {
        process.stop()?;
    }
    Ok(())
}
