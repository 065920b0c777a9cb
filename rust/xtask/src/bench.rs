//! `cargo xtask bench`: drives, crashes and races in real Godot, on both physics engines.

mod contact_tables;
mod duels;
mod lines;
mod looks;
mod measured;
mod plots;
pub mod processes;
mod results;
mod scale;
mod server;
mod tables;
mod targets;
mod traffic;
mod tuner;
mod verdicts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use vehicle_replica_core::model::Profile as Tunables;
use vehicle_replica_tuning::drive;

use crate::godot::{Godot, Message, Run};
use crate::{Addon, Engine, Profile, Stage, files, process, workspace};
use results::Results;

/// The first is the one that the targets are for.
const METHODS: [&str; 4] = ["default", "classic", "interpolation", "synchronizer"];
/// The other methods get this many of the crashes. In three modes, that is over 200 runs for each
/// round trip.
const BASELINE_RUNS: u32 = 78;
/// `--runs` for each race, and for each round of the contact scenarios. By default that gives 16
/// races, which is 96 cars, and 8 rounds.
const RUNS_A_RACE: u32 = 13;
const RUNS_A_ROUND: u32 = 26;
/// `--runs` for each race over a line. By default that gives 4 races, which is 24 cars.
const RUNS_A_LINE_RACE: u32 = 52;
/// Duels for each of `--runs`. Some are a matter of luck even offline, and do not count.
const DUELS_A_RUN: u32 = 3;

/// A part of the benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// One car, followed by its replica
    Drives,
    /// Slide, turning and wag of five vehicles under irregular drivers, at 100 and 200 ms
    Looks,
    /// Several cars, against the same crash offline
    Crashes,
    /// Six cars door to door on two tracks, in both authority modes
    Races,
    /// Races with every client on Wi-Fi, a mobile line and others, at the first round trip
    Lines,
    /// Leaning, bump-drafting, shoving, a derby, towing, a ball, a boost pad and a loop
    Contacts,
    /// Duels, a first corner, leaning, a pack, one bad line and a pinched ball, at 100 and 200 ms
    Duels,
    /// Bytes, time and memory with many cars; fewer with --debug
    Scale,
    /// The clock and the gap between processes, over ENet on this machine
    Processes,
    /// Server authority: prediction, pushes and crashes, at 100 and 250 ms with 5% loss
    Server,
    /// Distant cars, change-overs and crashes into traffic
    Traffic,
    /// The tuner, from a poor profile and from the presets, for a car and a truck
    Tuner,
}

/// What to measure.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Also follow this recorded drive: CSV with t, px..pz, qx..qw, and optionally vx..vz, wx..wz
    #[arg(long, value_name = "PATH")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    lines: lines::Choice,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Crashes for each engine, round trip and mode. There are three duels for each, a race for
    /// every 13, a round of contacts and of looks for every 26, and a race over each line for every 52
    #[arg(long, default_value_t = 208, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: u32,
    /// The first seed. Tune on seeds below the default, and report on the default
    #[arg(long, default_value_t = 1_000_000)]
    seed: u32,
    /// Round trips in milliseconds
    #[arg(long, value_delimiter = ',', default_value = "50,100,250", value_parser = clap::value_parser!(u32).range(0..=2000))]
    round_trips: Vec<u32>,
    /// The methods to compare. Races and contacts use the first, and once no replication at all
    #[arg(long, value_delimiter = ',', default_values = METHODS, value_parser = METHODS)]
    methods: Vec<String>,
    /// Replace a number in every profile, as in --set blend_time=0.2
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_override)]
    set: Vec<(String, f64)>,
    /// Use an unoptimised build, which is quicker to make
    #[arg(long)]
    debug: bool,
}

/// Runs the benchmark, prints its tables, and writes them with the plots to `target/bench`.
pub fn run(options: &Options) -> Result<()> {
    let trace = options.trace.as_deref().map(drive::load).transpose()?;
    let lines = options.lines.load()?;
    let godot = Godot::find()?;
    let addon = Addon::build(if options.debug { Profile::Dev } else { Profile::Release })?;
    let out = workspace::target_dir().join("bench");
    files::reset_dir(&out)?;

    let mut results = Results::default();
    let staged = [Part::Drives, Part::Crashes, Part::Races, Part::Lines, Part::Contacts];
    if staged.into_iter().any(|part| options.includes(part)) {
        process::announce("Playing the staged scenarios on both physics engines");
        std::thread::scope(|scope| {
            let workers = Engine::ALL.map(|engine| {
                let job = options.job(engine, &trace, &lines);
                let (godot, addon, out) = (&godot, &addon, &out);
                scope.spawn(move || play(engine, &job, godot, addon, out))
            });
            workers.into_iter().try_for_each(|worker| {
                let Ok(part) = worker.join() else { bail!("a benchmark thread panicked") };
                results.append(part?);
                Ok(())
            })
        })?;
    }

    let mut report = format!("Godot {}\n", godot.version());
    report += &(tables::all(&results) + &contact_tables::all(&results));
    report += &(lines::table(&results.lines) + &targets::table(&results));
    if options.includes(Part::Looks) {
        report += &looks::run(&godot, &addon, options.seed, options.runs.div_ceil(RUNS_A_ROUND))?;
    }
    if options.includes(Part::Duels) {
        let (duels, races) = (options.runs * DUELS_A_RUN, options.runs.div_ceil(RUNS_A_RACE));
        report += &duels::run(&godot, &addon, options.seed, duels, races)?;
    }
    if options.includes(Part::Server) {
        report += &server::run(&godot, &addon, options.seed, options.runs)?;
    }
    // These measure real time, so nothing else may run beside them.
    if options.includes(Part::Scale) {
        report += &scale::run(&godot, &addon, &out, options.debug)?;
    }
    if options.includes(Part::Processes) {
        report += &processes::measure(&godot, &addon)?;
    }
    if options.includes(Part::Traffic) {
        report += &traffic::run(&godot, &addon, options.seed, options.runs)?;
    }
    if options.includes(Part::Tuner) {
        report += &tuner::run(&godot, &addon, &out, options.seed)?;
    }
    files::write(&out.join("report.md"), &report)?;
    plots::write(&results, &out)?;
    println!("{report}\nThe tables, plots and raw results are in {}", out.display());
    Ok(())
}

impl Options {
    fn includes(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }

    fn job(&self, engine: Engine, trace: &Option<Vec<drive::Row>>, lines: &[Value]) -> Value {
        let count = |part, each| if self.includes(part) { self.runs.div_ceil(each) } else { 0 };
        json!({
            "engine": engine.name(),
            "drives": self.includes(Part::Drives),
            "trace": trace,
            "runs": count(Part::Crashes, 1),
            "races": count(Part::Races, RUNS_A_RACE),
            "lines": lines,
            "line_races": count(Part::Lines, RUNS_A_LINE_RACE),
            "contacts": count(Part::Contacts, RUNS_A_ROUND),
            "baseline_runs": BASELINE_RUNS,
            "first_seed": self.seed,
            "round_trips": self.round_trips,
            "methods": self.methods,
            "overrides": self.set.iter().cloned().collect::<BTreeMap<_, _>>(),
        })
    }
}

fn play(engine: Engine, job: &Value, godot: &Godot, addon: &Addon, out: &Path) -> Result<Results> {
    let project =
        Stage::new("bench", workspace::root().join("tests/bench"), engine).prepare(godot, addon)?;
    let (job_file, result_file) =
        (project.join("job.json"), out.join(format!("{}.json", engine.name())));
    files::write(&job_file, job.to_string())?;
    let mut command = godot.headless(&project, "res://worker.gd", 60);
    command.args(["--no-header", "--"]).arg(&job_file).arg(&result_file);
    let count = |part: &str| job[part].as_u64().unwrap_or(0);
    let line_races = count("line_races") * job["lines"].as_array().map_or(0, Vec::len) as u64;
    let seconds =
        3600 + 30 * count("runs") + 600 * (count("races") + count("contacts")) + 120 * line_races;
    let deadline = Duration::from_secs(seconds);
    Run::new(command, deadline)
        .echo()
        .finish()?
        .require(|message| count("contacts") > 0 && is_runaway(message))?;
    serde_json::from_slice(&files::read(&result_file)?)
        .with_context(|| format!("cannot read {}", result_file.display()))
}

/// Whether the addon complains of a body that has run away, as on an unstable tow. That shows in
/// the figures as a missed target, and is no reason to throw all the others away.
fn is_runaway(message: &Message) -> bool {
    let signs = ["it goes too fast", "it has jumped too far", "state is not finite"];
    signs.iter().any(|sign| message.text.contains(sign))
}

fn parse_override(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let value: f64 = value.parse().map_err(|_| format!("\"{value}\" is not a number"))?;
    let mut tunables = Tunables::default();
    match tunables.number_mut(name) {
        Some(number) => *number = value,
        None if ["prediction", "smoothing", "movement"].contains(&name) => {}
        None => return Err(format!("there is no tunable \"{name}\"; docs/profiles.md lists them")),
    }
    let mut result = Ok((name.to_owned(), value));
    tunables.repair(|problem| result = Err(format!("{name} must be {}", problem.range())));
    result
}
