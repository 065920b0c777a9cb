//! The benchmark's `lines` part: the lines that it races over, and the table of the results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use vehicle_replica_core::link::{Line, Trace, TraceFormat};
use vehicle_replica_tuning::text;

use super::results::LineRace;
use super::tables;

const MAX_TRACE_MEGABYTES: u64 = 32;

/// The lines to race over.
#[derive(Debug, clap::Args)]
pub struct Choice {
    /// The built-in lines to race over. With no value, only the recorded ones are raced
    #[arg(long, value_delimiter = ',', num_args = 0.., default_values = Line::ALL.map(Line::name), value_parser = line_parser())]
    lines: Vec<Line>,
    /// Also race over the recorded line in PATH.up and PATH.down: the milliseconds from each chance
    /// to send 1,500 bytes to the next. May be given more than once
    #[arg(long, value_name = "PATH")]
    capacity_trace: Vec<PathBuf>,
    /// Also race over the recorded line in PATH.up and PATH.down: a period in milliseconds, then each
    /// period's one-way delay, or -1 if it is lost. May be given more than once
    #[arg(long, value_name = "PATH")]
    delay_trace: Vec<PathBuf>,
}

impl Choice {
    /// Each line as the worker's `lines.gd` takes it. Fails if a trace cannot be read.
    pub fn load(&self) -> Result<Vec<Value>> {
        let built_in = |line: &Line| json!({ "name": line.name(), "line": *line as i32 });
        let mut lines: Vec<_> = self.lines.iter().map(built_in).collect();
        for path in &self.capacity_trace {
            lines.push(load_recording(path, TraceFormat::Capacity)?);
        }
        for path in &self.delay_trace {
            lines.push(load_recording(path, TraceFormat::Delay)?);
        }
        Ok(lines)
    }
}

pub fn table(races: &[LineRace]) -> String {
    let rows = races.iter().map(|race| {
        vec![
            race.engine.clone(),
            race.line.clone(),
            race.mode.clone(),
            format!("{} ms", race.round_trip),
            format!("{:.3} / {:.2}", race.gap, race.high_gap),
            format!("{} ({}) of {}", race.spins, race.offline_spins, race.cars),
            format!("{:.1} / {:.1}", race.clock_error * 1000.0, race.worst_clock_error * 1000.0),
        ]
    });
    let header = [
        "Engine",
        "Line",
        "Mode",
        "Round trip",
        "Gap: mean / 99th, m",
        "Spun (offline)",
        "Clock error: mean / largest, ms",
    ];
    tables::table("Real lines", &header, rows.collect())
}

fn line_parser() -> impl TypedValueParser<Value = Line> {
    PossibleValuesParser::new(Line::ALL.map(Line::name))
        .try_map(|name| Line::from_name(&name).ok_or("there is no such line"))
}

/// `path` may also be either of the two files.
fn load_recording(path: &Path, format: TraceFormat) -> Result<Value> {
    let is_one_file = path.extension().is_some_and(|ending| ending == "up" || ending == "down");
    let stem = if is_one_file { path.with_extension("") } else { path.to_owned() };
    Ok(json!({
        "name": stem.file_name().unwrap_or_default().to_string_lossy(),
        "has_delays": format == TraceFormat::Delay,
        "up": load_trace(&stem.with_added_extension("up"), format)?,
        "down": load_trace(&stem.with_added_extension("down"), format)?,
    }))
}

/// The file's text, which is checked here so that a mistake shows before anything is built.
fn load_trace(path: &Path, format: TraceFormat) -> Result<String> {
    let read = || {
        let advice = "there is no such file. A recorded line is two, which end in .up and .down";
        anyhow::ensure!(path.exists(), advice);
        let text = text::read(path, MAX_TRACE_MEGABYTES)?;
        Trace::parse(format, &text)?;
        Ok(text)
    };
    read().with_context(|| format!("cannot read the trace in {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(up: &[u8], down: Option<&str>, name: &str) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("lte.2016.up"), up)?;
        if let Some(down) = down {
            std::fs::write(folder.path().join("lte.2016.down"), down)?;
        }
        load_recording(&folder.path().join(name), TraceFormat::Capacity)
    }

    #[test]
    fn a_recorded_line_is_found_by_its_name_or_by_either_file() {
        let utf_16 = b"\xff\xfe2\0\r\0\n\x004\0";
        for name in ["lte.2016", "lte.2016.up", "lte.2016.down"] {
            let line = load(utf_16, Some("6 8"), name).unwrap();
            assert_eq!([&line["name"], &line["up"], &line["down"]], ["lte.2016", "2\r\n4", "6 8"]);
        }
    }

    #[test]
    fn a_bad_recording_is_refused_with_its_file_and_the_cause() {
        for (down, cause) in [(None, "there is no such file"), (Some("2\nfast"), "line 2 has")] {
            let message = format!("{:#}", load(b"2 4", down, "lte.2016").unwrap_err());
            assert!(message.contains(&format!("lte.2016.down: {cause}")), "{message}");
        }
    }
}
