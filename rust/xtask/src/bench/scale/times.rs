//! What replication adds to the time of a tick.
//!
//! A shared machine's speed drifts by more than that, so no two runs can be compared. Instead each
//! method has a process, and they take turns a few ticks at a time. A method's cost in one round is
//! its time less that of the same bodies with no replication, and the extreme rounds are left out. Where a
//! process's memory happens to lie also matters, so all of it is done with several fresh ones.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Methods;
use crate::godot::Godot;
use crate::process;

/// What comes before each answer of `tests/bench/scale/stopwatch.gd`.
const MARK: &str = "[stopwatch] ";
/// Ticks in one turn: a whole number of snapshots and of runs of the collision predictor.
const TICKS: u32 = 6;
/// The cars in a pack.
pub(super) const PACK: u32 = 24;

/// How much is measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub cars: u32,
    pub ai_cars: u32,
    pub drivers: u32,
    /// How often the processes are started afresh, and how many turns each then takes.
    starts: u32,
    rounds: u32,
}

impl Sizes {
    pub const FULL: Self = Self { cars: 256, ai_cars: 200, drivers: 16, starts: 8, rounds: 60 };
    /// For an unoptimised build.
    pub const SMALL: Self = Self { cars: 16, ai_cars: 20, drivers: 3, starts: 1, rounds: 5 };

    pub fn many_cars(&self) -> u32 {
        self.cars * 10
    }
}

/// What one method costs with one fleet.
#[derive(Debug, Default)]
pub(super) struct Cost {
    /// In microseconds a tick.
    pub added: f64,
    /// Of its last process.
    pub summary: Summary,
}

impl Cost {
    /// Its ratio to another. NaN if noise hides the other.
    pub fn against(&self, other: &Cost) -> f64 {
        if other.added > 0.0 { self.added / other.added } else { f64::NAN }
    }
}

/// What a process says at its end.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Summary {
    /// The share of the host's snapshots that a client has used.
    pub delivered: f64,
    /// From the host to the mean client, in a second.
    pub bytes: f64,
    /// Of the cars near a driver, in metres.
    pub gap: f64,
    /// The share of the cars that sleep.
    pub asleep: f64,
}

#[derive(Debug)]
pub(super) struct Times {
    pub sizes: Sizes,
    pub moving: Methods<Cost>,
    pub parked: Cost,
    /// One client in a pack, and that client without its flight recorder.
    pub pack: Methods<Cost>,
    pub unrecorded: Cost,
    /// Ten times as many moving cars, and the usual number in turns with them.
    pub many: Cost,
    pub few: Cost,
    pub server: Methods<Cost>,
}

/// One process: its method, its cars, its drivers, and how the cars stand.
type Setup = (&'static str, u32, u32, &'static str);

pub(super) fn measure(godot: &Godot, project: &Path, sizes: Sizes) -> Result<Times> {
    let (cars, many) = (sizes.cars, sizes.many_cars());
    process::announce(&format!("Timing {cars} and {many} cars"));
    let setups = [
        ("none", cars, 0, "circles"),
        ("default", cars, 0, "circles"),
        ("synchronizer", cars, 0, "circles"),
        ("none", cars, 0, "parked"),
        ("default", cars, 0, "parked"),
    ];
    let [_, default, synchronizer, _, parked] = compare(godot, project, setups, sizes)?;
    let moving = Methods { default, synchronizer };
    process::announce("Timing a client in a pack");
    let setups = ["none", "default", "default_unrecorded", "synchronizer"];
    let [_, default, unrecorded, synchronizer] =
        compare(godot, project, setups.map(|it| (it, PACK - 1, 1, "pack")), sizes)?;
    let pack = Methods { default, synchronizer };
    // The rest are slow to start, so they get fewer turns.
    let brief =
        Sizes { starts: sizes.starts.div_ceil(4), rounds: sizes.rounds.div_ceil(2), ..sizes };
    let setups = [("none", cars), ("default", cars), ("none", many), ("default", many)];
    let [_, few, _, many] =
        compare(godot, project, setups.map(|(method, cars)| (method, cars, 0, "circles")), brief)?;

    process::announce("Timing a dedicated server");
    let setups =
        ["none", "default", "synchronizer"].map(|it| (it, sizes.ai_cars, sizes.drivers, "circles"));
    let [_, default, synchronizer] = compare(godot, project, setups, brief)?;
    Ok(Times {
        sizes,
        moving,
        parked,
        pack,
        unrecorded,
        many,
        few,
        server: Methods { default, synchronizer },
    })
}

/// Each setup's cost over the last one before it whose method is "none".
fn compare<const N: usize>(
    godot: &Godot,
    project: &Path,
    setups: [Setup; N],
    sizes: Sizes,
) -> Result<[Cost; N]> {
    let (mut costs, mut rounds) = (setups.map(|_| Cost::default()), setups.map(|_| Vec::new()));
    for _ in 0..sizes.starts {
        let start = |setup| Stopwatch::start(godot, project, setup);
        let mut watches = setups.iter().map(start).collect::<Result<Vec<_>>>()?;
        watches.iter_mut().try_for_each(|watch| watch.answer::<f64>().map(drop))?;
        for _ in 0..sizes.rounds {
            let mut bare = 0.0;
            for ((watch, added), (method, ..)) in watches.iter_mut().zip(&mut rounds).zip(setups) {
                let time: f64 = watch.ask(&TICKS.to_string())?;
                if method == "none" {
                    bare = time;
                }
                added.push(time - bare);
            }
        }
        for (watch, cost) in watches.iter_mut().zip(&mut costs) {
            cost.summary = watch.ask("")?;
        }
    }
    costs.iter_mut().zip(rounds).for_each(|(cost, rounds)| cost.added = middle_mean(rounds));
    Ok(costs)
}

/// The mean without the lowest and the highest tenth.
fn middle_mean(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let middle = &values[values.len() / 10..values.len() - values.len() / 10];
    middle.iter().sum::<f64>() / middle.len() as f64
}

/// A Godot that runs a fleet when it is told to.
struct Stopwatch {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Stopwatch {
    fn start(
        godot: &Godot,
        project: &Path,
        (method, cars, drivers, formation): &Setup,
    ) -> Result<Self> {
        let setup =
            json!({ "method": method, "cars": cars, "drivers": drivers, "formation": formation });
        let mut command = godot.headless(project, "res://scale/stopwatch.gd", 60);
        // After a script error it would run on for ever.
        command.args(["--no-header", "--quit-after", "100000", "--"]).arg(setup.to_string());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start Godot")?;
        let lines = BufReader::new(child.stdout.take().context("Godot has no output")?).lines();
        Ok(Self { child, lines })
    }

    fn ask<T: DeserializeOwned>(&mut self, line: &str) -> Result<T> {
        writeln!(self.child.stdin.as_mut().context("Godot has no input")?, "{line}")?;
        self.answer()
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        for line in &mut self.lines {
            if let Some(answer) = line?.strip_prefix(MARK) {
                return Ok(serde_json::from_str(answer)?);
            }
        }
        bail!("the stopwatch has ended without an answer. Godot's errors are above")
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
