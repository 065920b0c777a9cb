//! Running a worker that prints single measurements, and judging those against targets.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::results::{groups, mean, percentile};
use crate::godot::{Godot, Run};
use crate::{Addon, Engine, Stage, workspace};

/// The round trip in milliseconds, the subject, the figure's name and its value.
type Line = (f64, String, String, f64);

/// One engine's measurements.
pub struct Measured {
    pub engine: Engine,
    lines: Vec<Line>,
}

/// How the runs of one figure are summed up.
#[derive(Clone, Copy)]
pub enum Over {
    Mean,
    Sum,
    Percentile(f64),
}

impl Measured {
    /// Runs `script` of `tests/project` on both engines at once.
    pub fn on_each_engine(
        script: &str,
        arguments: &[u32],
        godot: &Godot,
        addon: &Addon,
    ) -> Result<Vec<Self>> {
        let measure = |engine| Self::run(script, arguments, engine, godot, addon);
        let all = std::thread::scope(|scope| {
            Engine::ALL.map(|engine| scope.spawn(move || measure(engine))).map(|it| it.join())
        });
        all.into_iter().map(|it| it.map_err(|_| anyhow!("a benchmark thread panicked"))?).collect()
    }

    /// Runs `script` of `tests/project`.
    pub fn run(
        script: &str,
        arguments: &[u32],
        engine: Engine,
        godot: &Godot,
        addon: &Addon,
    ) -> Result<Self> {
        let project = Stage::new("bench-cases", workspace::root().join("tests/project"), engine)
            .folder(workspace::demo_project().join("examples"), "examples")
            .prepare(godot, addon)?;
        let mut command = godot.headless(&project, script, 60);
        command.arg("--").args(arguments.iter().map(u32::to_string));
        let outcome = Run::new(command, Duration::from_secs(24 * 3600)).finish()?;
        outcome.require(|_| false)?;
        let lines = outcome.log.text().lines().filter_map(|line| line.strip_prefix("FIGURE "));
        let read = |line| serde_json::from_str(line).with_context(|| format!("cannot read {line}"));
        Ok(Self { engine, lines: lines.map(read).collect::<Result<_>>()? })
    }

    /// In the order in which they were first measured.
    pub fn subjects(&self) -> Vec<&str> {
        groups(&self.lines, |line| &*line.1).into_iter().map(|(subject, _)| subject).collect()
    }

    /// Whether anything of a subject was measured at that round trip.
    pub fn has(&self, round_trip: f64, subject: &str) -> bool {
        self.lines.iter().any(|line| (line.0, &*line.1) == (round_trip, subject))
    }

    /// NaN if there is no such figure.
    pub fn figure(&self, round_trip: f64, subject: &str, name: &str, over: Over) -> f64 {
        let is_wanted = |line: &&Line| (line.0, &*line.1, &*line.2) == (round_trip, subject, name);
        let runs: Vec<_> = self.lines.iter().filter(is_wanted).collect();
        match over {
            Over::Mean => mean(&runs, |line| line.3),
            Over::Sum => runs.iter().fold(0.0, |sum, line| sum + line.3),
            Over::Percentile(share) => percentile(&runs, share, |line| line.3),
        }
    }
}
