//! The benchmark's `tuner` part: what the tuner gains, and how long it takes.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::tables;
use crate::godot::{Ending, Godot, Run};
use crate::{Addon, Engine, Stage, files, process, workspace};

const SCRIPT: &str = "res://addons/vehicle_replica/tuner/tune.gd";
const NOTHING_BETTER: i32 = 3;
/// From a poor profile, the error must fall to this share in this time, with two workers.
const TARGET: (f64, f64) = (0.5, 300.0);

/// Tunes a car and a truck with the default budget, and gives the table. The profiles and reports
/// go to `out`.
pub fn run(godot: &Godot, addon: &Addon, out: &Path, seed: u32) -> Result<String> {
    // Unlike the benchmark's own project, this one has the thread settings that a game has.
    let project = Stage::new("bench-tuner", workspace::root().join("tests/project"), Engine::Jolt)
        .prepare(godot, addon)?;
    let mut rows = Vec::new();
    for (vehicle, start) in
        [("car", "poor"), ("truck", "poor"), ("car", "preset"), ("truck", "preset")]
    {
        process::announce(&format!("Tuning the {vehicle} from the {start} profile"));
        let profile = match start {
            "poor" => "res://support/tuner/poor.tres".to_owned(),
            _ => format!("res://addons/vehicle_replica/presets/{vehicle}.tres"),
        };
        let saved = out.join(format!("tuned-{vehicle}-from-{start}.tres"));
        let mut command = godot.headless(&project, SCRIPT, 60);
        command.args(["--no-header", "--", "--workers", "2", "--profile", &profile]);
        command.args(["--scene", &format!("res://support/tuner/{vehicle}.tscn")]);
        command.args(["--seed", &seed.to_string(), "--out"]).arg(&saved);
        let began = Instant::now();
        let outcome = Run::new(command, Duration::from_secs(1800)).echo().finish()?;
        let seconds = began.elapsed().as_secs_f64();
        let code = if let Ending::Exited(status) = outcome.ending { status.code() } else { None };
        let log = outcome.log.text();
        if !matches!(code, Some(0 | NOTHING_BETTER)) {
            bail!("the tuner failed:\n{}", outcome.log.excerpt());
        }
        files::write(&saved.with_extension("log"), log)?;
        let [before, after] = combined_errors(log).context("the report has no combined error")?;
        let verdict = match (start, code == Some(0)) {
            ("poor", true) if after <= before * TARGET.0 && seconds <= TARGET.1 => "met",
            ("poor", _) => "MISSED",
            (_, true) => "beats the preset",
            (_, false) => "nothing better",
        };
        let source = match after_words(log, "its own best had ") {
            Some(share) => format!("defaults; the search had {}", share.trim_end_matches('.')),
            None => "search".to_owned(),
        };
        rows.push(vec![
            vehicle.to_owned(),
            start.to_owned(),
            format!("{before:.3}"),
            format!("{after:.3}"),
            source,
            after_words(log, "- Search: ").unwrap_or_default().to_owned(),
            format!("{seconds:.0}"),
            verdict.to_owned(),
        ]);
    }
    Ok(tables::table(
        "Tuner: combined error on unseen runs, with 2 workers on Jolt at 100 ms",
        &["Vehicle", "From", "Before", "After", "Values from", "Profiles", "Seconds", "Verdict"],
        rows,
    ))
}

/// The word that follows `words`.
fn after_words<'a>(log: &'a str, words: &str) -> Option<&'a str> {
    log.split_once(words)?.1.split_whitespace().next()
}

fn combined_errors(log: &str) -> Option<[f64; 2]> {
    let row = log.lines().find(|line| line.starts_with("| Combined error"))?;
    let mut numbers = row.split('|').filter_map(|cell| cell.trim().parse().ok());
    Some([numbers.next()?, numbers.next()?])
}
