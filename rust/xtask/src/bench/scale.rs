//! The benchmark's `scale` part: bytes, time, memory and precision.

mod pair;
mod report;
mod times;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use vehicle_replica_core::record::RecordingRules;

use crate::godot::{Godot, Run};
use crate::{Addon, Engine, Stage, files, process, workspace};
use pair::Pair;
use times::Sizes;

const THIRTY_DAYS: f64 = 30.0 * 86_400.0;

/// What `tests/bench/scale/worker.gd` has measured.
#[derive(Debug, Deserialize)]
struct Methods<T> {
    default: T,
    synchronizer: T,
}

#[derive(Debug, Deserialize)]
struct Traffic {
    bare: f64,
    wheeled: f64,
    parked: f64,
    near: f64,
    far: f64,
    fast: f64,
}

/// What has been measured on the core alone.
#[derive(Debug)]
struct InCore {
    bytes_per_replica: f64,
    /// What the flight recorder adds with 8 cars, and with 100.
    recorder: [f64; 2],
    minutes: f64,
    /// In those minutes, on sender and receiver together.
    growth: f64,
    allocations: f64,
    fresh_gap: f64,
    aged_gap: f64,
}

/// Measures, and gives the table. `small` sizes suit an unoptimised build.
pub fn run(godot: &Godot, addon: &Addon, out: &Path, small: bool) -> Result<String> {
    process::announce("Measuring bytes, time and memory at scale");
    let (sizes, minutes) = if small { (Sizes::SMALL, 2.0) } else { (Sizes::FULL, 60.0) };
    let project = Stage::new("bench", workspace::root().join("tests/bench"), Engine::Jolt)
        .prepare(godot, addon)?;
    let result_file = out.join("scale.json");
    let mut command = godot.headless(&project, "res://scale/worker.gd", 60);
    command.args(["--no-header", "--"]).arg(&result_file);
    let deadline = Duration::from_secs(if small { 240 } else { 1800 });
    Run::new(command, deadline).echo().finish()?.require(|_| false)?;
    let traffic = serde_json::from_slice(&files::read(&result_file)?)
        .with_context(|| format!("cannot read {}", result_file.display()))?;
    let times = times::measure(godot, &project, sizes)?;
    Ok(report::table(&traffic, &times, &measure_core(minutes)))
}

fn measure_core(minutes: f64) -> InCore {
    let usual = RecordingRules::default().seconds;
    let settle = |mut pair: Pair| {
        pair.run(60.0);
        pair
    };
    let settled = |cars, uptime| settle(Pair::new(cars, uptime, usual));
    let held =
        |cars, recorded| settle(Pair::new(cars, 0.0, recorded)).heaps()[1].bytes_current as f64;
    let mut pair = settled(8, 0.0);
    let total = |pair: &Pair| {
        let [host, client] = pair.heaps();
        [
            (host.bytes_current + client.bytes_current) as f64,
            (host.count_total + client.count_total) as f64,
        ]
    };
    let before = total(&pair);
    pair.run(minutes * 60.0);
    let after = total(&pair);
    InCore {
        bytes_per_replica: (held(100, 0.0) - held(0, 0.0)) / 100.0,
        recorder: [8, 100].map(|cars| held(cars, usual) - held(cars, 0.0)),
        minutes,
        growth: after[0] - before[0],
        allocations: after[1] - before[1],
        fresh_gap: settled(8, 0.0).run(60.0),
        aged_gap: settled(8, THIRTY_DAYS).run(60.0),
    }
}
