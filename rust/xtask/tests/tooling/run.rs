//! Endings that real Godot is hard to drive to. The harness's own tests cover the others.
#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use xtask::godot::{Ending, Outcome, Run};

fn shell(script: &str, seconds: u64) -> Outcome {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    Run::new(command, Duration::from_secs(seconds)).finish().unwrap()
}

#[test]
fn both_streams_are_kept_in_order_up_to_the_last_unfinished_line() {
    let outcome = shell("echo one; echo two >&2; printf three", 60);
    assert_eq!(outcome.log.text(), "one\ntwo\nthree\n");
    outcome.require(|_| false).unwrap();
}

#[test]
fn the_deadline_holds_for_a_process_that_closes_its_output() {
    assert!(matches!(shell("exec sleep 60 >&- 2>&-", 1).ending, Ending::Deadline(_)));
}

#[test]
fn a_panic_stops_the_run() {
    let outcome = shell("echo 'ERROR: [panic src/lib.rs:1] oh'; exec sleep 60", 30);
    assert_eq!(outcome.ending, Ending::Stopped);
}

#[test]
fn an_endless_log_stops_the_run() {
    assert_eq!(shell(&format!("exec yes {}", "x".repeat(4000)), 60).ending, Ending::Flooded);
}
