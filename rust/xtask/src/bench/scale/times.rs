//! What replication adds to the time of a tick.
//!
//! A shared machine's speed drifts by more than that, so no two runs can be compared. Instead each
//! method has a process, and they take turns a few ticks at a time. A method's cost in one round is
//! its time less that of the same bodies with no replication, and the median round counts. Where a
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
/// Ticks in one turn: a whole number of snapshots, polls and runs of the collision predictor.
const TICKS: u32 = 12;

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
    pub const FULL: Self = Self { cars: 256, ai_cars: 200, drivers: 16, starts: 3, rounds: 25 };
    /// For an unoptimised build.
    pub const SMALL: Self = Self { cars: 16, ai_cars: 20, drivers: 3, starts: 1, rounds: 5 };

    pub fn many_cars(&self) -> u32 {
        self.cars * 10
    }
}

/// What one method costs with one fleet.
#[derive(Debug)]
pub(super) struct Cost {
    /// In microseconds a tick.
    pub added: f64,
    /// The same in each round.
    rounds: Vec<f64>,
    /// Of its last process.
    pub summary: Summary,
}

impl Cost {
    /// Its ratio to another that has taken turns with it, each round scaled by the other's and its
    /// own sum. NaN if noise hides the other's cost.
    pub fn against(&self, other: &Cost) -> f64 {
        let pairs = self.rounds.iter().zip(&other.rounds);
        let share = median(pairs.map(|(own, other)| own / (own + other)));
        if other.added > 0.0 { share / (1.0 - share) } else { f64::NAN }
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
    pub many: Cost,
    pub server: Methods<Cost>,
}

/// One process: its method, its cars, its drivers, and whether the cars are parked.
type Setup = (&'static str, u32, u32, bool);

pub(super) fn measure(godot: &Godot, project: &Path, sizes: Sizes) -> Result<Times> {
    let (cars, many) = (sizes.cars, sizes.many_cars());
    process::announce(&format!("Timing {cars} and {many} cars"));
    let setups = [
        ("none", cars, 0, false),
        ("default", cars, 0, false),
        ("synchronizer", cars, 0, false),
        ("none", cars, 0, true),
        ("default", cars, 0, true),
        ("none", many, 0, false),
        ("default", many, 0, false),
    ];
    let [_, default, synchronizer, _, parked, _, many] = compare(godot, project, setups, sizes)?;
    let moving = Methods { default, synchronizer };

    process::announce("Timing a dedicated server");
    let setups =
        ["none", "default", "synchronizer"].map(|it| (it, sizes.ai_cars, sizes.drivers, false));
    let once = Sizes { starts: 1, ..sizes };
    let [_, default, synchronizer] = compare(godot, project, setups, once)?;
    Ok(Times { sizes, moving, parked, many, server: Methods { default, synchronizer } })
}

/// Each setup's cost over the last one before it whose method is "none".
fn compare<const N: usize>(
    godot: &Godot,
    project: &Path,
    setups: [Setup; N],
    sizes: Sizes,
) -> Result<[Cost; N]> {
    let mut costs =
        setups.map(|_| Cost { added: 0.0, rounds: Vec::new(), summary: Summary::default() });
    for _ in 0..sizes.starts {
        let start = |setup| Stopwatch::start(godot, project, setup);
        let mut watches = setups.iter().map(start).collect::<Result<Vec<_>>>()?;
        watches.iter_mut().try_for_each(|watch| watch.answer::<f64>().map(drop))?;
        for _ in 0..sizes.rounds {
            let mut bare = 0.0;
            for ((watch, cost), (method, ..)) in watches.iter_mut().zip(&mut costs).zip(setups) {
                let time: f64 = watch.ask(&TICKS.to_string())?;
                if method == "none" {
                    bare = time;
                }
                cost.rounds.push(time - bare);
            }
        }
        for (watch, cost) in watches.iter_mut().zip(&mut costs) {
            cost.summary = watch.ask("")?;
        }
    }
    Ok(costs.map(|cost| Cost { added: median(cost.rounds.iter().copied()), ..cost }))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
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
        (method, cars, drivers, parked): &Setup,
    ) -> Result<Self> {
        let setup = json!({ "method": method, "cars": cars, "drivers": drivers, "parked": parked });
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
