//! The benchmark's `looks` part: whether a replica moves as the real vehicle does.

use anyhow::Result;

use super::measured::{Measured, Over};
use super::tables;
use crate::godot::Godot;
use crate::{Addon, process};

const ROUND_TRIPS: [f64; 2] = [100.0, 200.0];
/// Each figure's name, its decimals, and its limits at each round trip in `DRIVER` and `SERVER` mode.
const FIGURES: [(&str, usize, [[f64; 2]; 2]); 5] = [
    ("slide", 2, [[0.5, 0.7], [0.5, 1.0]]),
    ("turning", 2, [[1.7, 1.9], [1.7, 2.0]]),
    ("wag", 2, [[1.7, 1.9], [1.7, 2.0]]),
    ("gap", 3, [[0.13, 0.32], [0.15, 0.35]]),
    ("upload", 0, [[1500.0; 2], [2500.0; 2]]),
];

/// Measures with so many `seeds` from the first, and gives the table.
pub fn run(godot: &Godot, addon: &Addon, first_seed: u32, seeds: u32) -> Result<String> {
    process::announce("Measuring how replicas look on both physics engines");
    let script = "res://support/look_bench.gd";
    let mut rows = Vec::new();
    for measured in Measured::on_each_engine(script, &[first_seed, seeds], godot, addon)? {
        for subject in measured.subjects() {
            let cells = FIGURES.map(|(name, decimals, limits)| {
                let limits = limits[usize::from(subject.starts_with("server"))];
                let cell = |at: usize| {
                    let value = measured.figure(ROUND_TRIPS[at], subject, name, Over::Mean);
                    format!(
                        "{value:.decimals$}{}",
                        if value <= limits[at] { "" } else { " MISSED" }
                    )
                };
                format!("{} / {}", cell(0), cell(1))
            });
            rows.push(
                [&[measured.engine.name().to_owned(), subject.to_owned()][..], &cells].concat(),
            );
        }
    }
    let header = [
        "Engine",
        "Mode, vehicle, driver",
        "Slide, m/s",
        "Turning",
        "Wag",
        "Gap, m",
        "Upload, B/s",
    ];
    Ok(tables::table("Looks at 100 / 200 ms", &header, rows))
}
