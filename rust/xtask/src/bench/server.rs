//! The benchmark's `server` part: server authority against its targets.

use anyhow::Result;

use super::measured::{Measured, Over};
use super::verdicts::Verdicts;
use crate::godot::Godot;
use crate::{Addon, process};

const WORST: Over = Over::Percentile(1.0);
const MEDIAN: Over = Over::Percentile(0.5);

/// The subject, the figure, its label, how it is summed up, its factor, and its limits at 100 and
/// 250 ms.
type Row = (&'static str, &'static str, &'static str, Over, f64, Option<[f64; 2]>);

/// Measures with a quarter of `runs` crashes in each mode, and gives the table.
pub fn run(godot: &Godot, addon: &Addon, seed: u32, runs: u32) -> Result<String> {
    process::announce("Measuring server authority on both physics engines");
    let arguments = [seed, runs.div_ceil(4)];
    let mut verdicts = Verdicts::default();
    for measured in
        Measured::on_each_engine("res://support/server_bench.gd", &arguments, godot, addon)?
    {
        for trip in [100, 250] {
            for (subject, name, label, over, factor, limits) in rows() {
                let value = measured.figure(trip.into(), subject, name, over) * factor;
                verdicts.on(measured.engine.name(), trip, subject).report(label, value, limits);
            }
        }
    }
    Ok(verdicts.table("Server authority, with 5% loss"))
}

fn rows() -> Vec<Row> {
    let both = |limit| Some([limit; 2]);
    let mut rows = vec![(
        "car",
        "wrong",
        "controls lost or in the wrong tick, %",
        Over::Mean,
        100.0,
        both(0.1),
    )];
    for (subject, gap) in [("car", 0.05), ("aircraft", 0.01)] {
        rows.extend([
            (subject, "slower", "ticks of response other than offline", WORST, 1.0, both(0.0)),
            (subject, "gap", "slalom, mean distance, m", Over::Mean, 1.0, both(gap)),
            (subject, "other", "slalom, as another driver sees it, m", Over::Mean, 1.0, None),
            (subject, "largest", "push, largest distance, m", WORST, 1.0, None),
            (subject, "left", "push, from 1 s after the news, median, m", MEDIAN, 1.0, both(0.1)),
            (subject, "left", "push, from 1 s after the news, worst, m", WORST, 1.0, both(0.1)),
            (subject, "step", "push, largest extra step, m", WORST, 1.0, None),
            (subject, "jumps", "push, jumps", WORST, 1.0, both(0.0)),
            (subject, "upload", "upload, B/s", WORST, 1.0, both(2500.0)),
            (subject, "lead", "lead, ms", Over::Mean, 1000.0, None),
        ]);
    }
    for mode in ["steady", "evasive", "relayed", "mixed"] {
        rows.extend([
            (mode, "apart", "largest distance, median, m", MEDIAN, 1.0, Some([0.5, 1.0])),
            (mode, "apart", "largest distance, 90th, m", Over::Percentile(0.9), 1.0, None),
            (mode, "energy", "energy gain, 90th, %", Over::Percentile(0.9), 100.0, both(2.0)),
            (mode, "energy", "energy gain, largest, %", WORST, 100.0, None),
            (mode, "crashed", "runs with a contact, %", Over::Mean, 100.0, None),
        ]);
    }
    rows
}
