//! The demo, started from the command line.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xtask::bench::processes::{Process, free_port};
use xtask::godot::Ending;

const HOST: &str = "--host --bind 127.0.0.1";
const SERVER: &str = "--server --bind 127.0.0.1";
const CLIENT: &str = "--join 127.0.0.1";

#[test]
fn a_dedicated_server_runs_a_game_over_enet() -> Result<()> {
    dedicated_server("")
}

#[test]
fn a_dedicated_server_runs_a_game_over_websocket() -> Result<()> {
    dedicated_server("--websocket")
}

#[test]
fn a_race_is_joined_and_left() -> Result<()> {
    let place = format!("--port {}", free_port()?);
    let mut server = start_contest(&format!("{SERVER} {place} --game race"))?;
    server.wait_for("Hosting on port")?;
    let mut client = start_contest(&format!("{CLIENT} {place}"))?;
    for line in ["drives Orange", "Orange has passed a gate with a player"] {
        client.wait_for(line)?;
    }
    client.stop()?;
    server.wait_for("Orange has passed a gate since its player left")?;
    server.stop().map(drop)
}

#[test]
fn football_is_played_between_a_host_and_a_client() -> Result<()> {
    let place = format!("--port {}", free_port()?);
    let mut host = start_contest(&format!("{HOST} {place} --game football"))?;
    host.wait_for("drives Orange")?;
    let mut client = start_contest(&format!("{CLIENT} {place}"))?;
    for line in ["drives Blue", "simulates the ball"] {
        client.wait_for(line)?;
    }
    host.call::<()>("throw_ball_into_goal", json!([]))?;
    client.wait_for("sees a goal")?;

    let mut spectator = start_contest(&format!("{CLIENT} {place}"))?;
    spectator.wait_for("sees a goal")?;
    client.stop()?;
    spectator.wait_for("drives Blue")?;
    host.stop()?;
    ends(spectator, 0, "The host has quit")
}

#[test]
fn a_taken_port_is_named() -> Result<()> {
    let port = free_port()?;
    let address = (Ipv4Addr::LOCALHOST, port);
    let _taken = (UdpSocket::bind(address)?, TcpListener::bind(address)?);
    for (transport, protocol) in [("", "UDP"), ("--websocket", "TCP")] {
        let server = start(&format!("{SERVER} --port {port} {transport}"), false)?;
        ends(server, 1, &format!("Cannot host on {protocol} port {port}: another program"))?;
    }
    Ok(())
}

#[test]
fn a_host_that_never_answers_is_named() -> Result<()> {
    let port = free_port()?;
    let address = (Ipv4Addr::LOCALHOST, port);
    let _silent = (UdpSocket::bind(address)?, TcpListener::bind(address)?);
    let enet = start(&format!("{CLIENT} --port {port}"), false)?;
    let websocket = start(&format!("{CLIENT} --port {port} --websocket"), false)?;
    ends(enet, 1, &format!("No answer from 127.0.0.1:{port} over ENet"))?;
    ends(websocket, 1, &format!("No answer from 127.0.0.1:{port} over WebSocket"))
}

#[test]
fn a_bad_option_is_named() -> Result<()> {
    ends(start("--port many", false)?, 2, "--port must be from 1024 to 65535")
}

fn dedicated_server(transport: &str) -> Result<()> {
    let place = format!("--port {} {transport}", free_port()?);
    let mut server = start(&format!("{SERVER} {place}"), false)?;
    server.wait_for("Hosting on port")?;
    server.wait_for("moved: AI here")?;

    // It drives its own car, gets out, and drives off in a parked one.
    let mut driver = start(&format!("{CLIENT} {place}"), true)?;
    for line in ["shows 8 cars", "moved: AI afar", "moved: PARKED here"] {
        driver.wait_for(line)?;
    }
    server.wait_for("moved: PLAYER afar")?;
    server.wait_for("moved: PARKED afar")?;

    let mut late = start(&format!("{CLIENT} {place}"), false)?;
    late.wait_for("shows 9 cars")?;
    late.wait_for("driven: PARKED")?;
    driver.stop()?;
    server.wait_for(" left.")?;
    server.stop()?;
    ends(late, 0, "The host has quit")
}

fn start(arguments: &str, drives: bool) -> Result<Process> {
    start_script("demo", arguments, json!({ "drives": drives }))
}

fn start_contest(arguments: &str) -> Result<Process> {
    start_script("contest", arguments, json!({}))
}

fn start_script(script: &str, arguments: &str, job: Value) -> Result<Process> {
    let list: Vec<_> = arguments.split_whitespace().collect();
    crate::LAB.start(&format!("the demo with {arguments}"), script, job, &list)
}

/// Checks that it ends by itself with `code`, having printed `message` and no error.
fn ends(mut process: Process, code: i32, message: &str) -> Result<()> {
    let outcome = process.outcome()?;
    let has_code = matches!(outcome.ending, Ending::Exited(status) if status.code() == Some(code));
    ensure!(
        has_code && outcome.log.text().contains(message) && outcome.log.messages().is_empty(),
        "expected \"{message}\", no errors and code {code}, but got {:?} and:\n{}",
        outcome.ending,
        outcome.log.excerpt()
    );
    Ok(())
}
