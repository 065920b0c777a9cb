//! The benchmark's `traffic` part.

use anyhow::Result;

use super::measured::{Measured, Over};
use super::verdicts::Verdicts;
use crate::godot::Godot;
use crate::{Addon, Engine, process};

const ROUND_TRIP: u32 = 250;
const WORST: Over = Over::Percentile(1.0);

/// The subject, the figure, its label, how it is summed up, its factor and its limit.
type Row = (&'static str, &'static str, &'static str, Over, f64, Option<f64>);

const ROWS: [Row; 14] = [
    ("city", "cars", "Distant cars, all drawn", WORST, 1.0, None),
    ("city", "bytes", "Bytes for them in 20 s", WORST, 1.0, Some(0.0)),
    ("city", "ms", "Time for them in a tick of one peer, ms", WORST, 1.0, Some(1.0)),
    (
        "late",
        "apart",
        "Joined 10 minutes late: distance at the same shared time, mm",
        WORST,
        1e3,
        Some(1.0),
    ),
    (
        "late",
        "same_instant",
        "The same at the same instant, with the clock's error, mm",
        WORST,
        1e3,
        None,
    ),
    (
        "passing",
        "changed",
        "Two players pass under 10% loss: cars made physical in a run",
        Over::Mean,
        1.0,
        None,
    ),
    ("passing", "rejoined", "Cars that rejoin", Over::Mean, 1.0, None),
    ("passing", "step", "Largest step on any peer, m", WORST, 1.0, Some(0.1)),
    ("passing", "miscounted", "Ticks with a double or a missing car", WORST, 1.0, Some(0.0)),
    ("crash", "crashed", "Into traffic at 30 m/s: runs with a crash, %", Over::Mean, 100.0, None),
    ("crash", "unseen", "Peers that miss it, in the worst run", WORST, 1.0, Some(0.0)),
    (
        "crash",
        "elsewhere",
        "Cars simulated elsewhere than by the player, %",
        Over::Mean,
        100.0,
        None,
    ),
    ("crash", "disagreement", "Disagreement, median, m", Over::Percentile(0.5), 1.0, Some(0.4)),
    ("crash", "disagreement", "Disagreement, 90th, m", Over::Percentile(0.9), 1.0, None),
];

/// Measures with a fifth of `runs` crashes, one engine at a time, and gives the table.
pub fn run(godot: &Godot, addon: &Addon, seed: u32, runs: u32) -> Result<String> {
    let mut verdicts = Verdicts::default();
    for engine in Engine::ALL {
        process::announce(&format!("Measuring traffic on {}", engine.name()));
        let script = "res://support/traffic_bench.gd";
        let measured = Measured::run(script, &[seed, runs.div_ceil(5)], engine, godot, addon)?;
        for (subject, name, label, over, factor, limit) in ROWS {
            let value = measured.figure(ROUND_TRIP.into(), subject, name, over) * factor;
            let limits = limit.map(|it| [it; 2]);
            verdicts.on(engine.name(), ROUND_TRIP, subject).report(label, value, limits);
        }
    }
    Ok(verdicts.table("Traffic"))
}
