//! The command line.

use clap::{Parser, value_parser};
use serde::{Serialize, Serializer};
use vehicle_replica_core::link::Line;

use super::budget::Budget;

const USAGE: &str = "godot --headless --script res://addons/vehicle_replica/tuner/tune.gd -- --scene <PATH> --out <PATH> [OPTIONS]";
const EXIT_CODES: &str = "Paths are res:// paths, absolute, or relative to the project.

Exit codes:
  0  A better profile was saved
  1  The tuner failed, or was cancelled
  2  An option or a file is wrong
  3  Nothing better was found, and nothing was saved";

/// Searches for the ReplicaProfile with which a vehicle follows and crashes best.
#[derive(Debug, Parser, Serialize)]
#[command(no_binary_name = true, allow_negative_numbers = true)]
#[command(override_usage = USAGE, after_help = EXIT_CODES)]
pub struct Options {
    /// The vehicle's scene
    #[arg(long, value_name = "PATH")]
    pub scene: String,
    /// The .tres file to save the profile in. The report goes beside it
    #[arg(long, value_name = "PATH")]
    pub out: String,
    /// Replace the profile at --out, if a better one is found
    #[arg(long)]
    pub overwrite: bool,
    /// The profile to start from [default: the scene's own]
    #[arg(long, value_name = "PATH")]
    pub profile: Option<String>,
    /// A recorded drive, as CSV or .vrec. May be given more than once
    #[arg(long = "drive", value_name = "PATH")]
    pub drives: Vec<String>,
    /// A script with drive(body, speed, turn_rate), in place of the autopilot
    #[arg(long, value_name = "PATH")]
    pub driver: Option<String>,
    /// From a client to the host and back, up to 500
    #[arg(long, value_name = "MS", default_value_t = 100.0, value_parser = up_to::<500>)]
    pub round_trip: f64,
    /// How far each one-way delay varies up and down, up to 100
    #[arg(long, value_name = "PERCENT", default_value_t = 10.0, value_parser = up_to::<100>)]
    pub jitter: f64,
    /// Packets lost, up to 30
    #[arg(long, value_name = "PERCENT", default_value_t = 2.0, value_parser = up_to::<30>)]
    pub loss: f64,
    /// Each client's way to the internet, on top of those: wired, wifi, mobile, congested or satellite
    #[arg(long, value_name = "NAME", default_value = "wired", value_parser = line_named)]
    #[serde(serialize_with = "line_number")]
    pub line: Line,
    /// The time budget, from 10 to 86400. The closing comparisons are always played in full
    #[arg(long, value_name = "SECONDS", default_value_t = 240, value_parser = value_parser!(u32).range(10..=86_400))]
    pub seconds: u32,
    /// The most profiles to try, from 12 to 2000. A search that ends by this count repeats exactly
    #[arg(long, value_name = "COUNT", default_value_t = 400, value_parser = value_parser!(u16).range(12..=2000))]
    pub evaluations: u16,
    /// The drives, and as many crashes, that each is tried on, from 1 to 64
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = value_parser!(u16).range(1..=64))]
    pub runs: u16,
    /// Chooses the runs and the search's steps
    #[arg(long, value_name = "NUMBER", default_value_t = 1)]
    pub seed: u32,
    /// Processes to play the runs in [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=256))]
    pub workers: Option<u16>,
    /// Quit when standard input closes, which is how the dialog's child ends with the editor.
    #[arg(long, hide = true)]
    pub watch_parent: bool,
}

impl Options {
    pub fn read(arguments: &[String]) -> Result<Self, clap::Error> {
        Self::try_parse_from(arguments)
    }

    pub fn budget(&self) -> Budget {
        Budget {
            seconds: self.seconds.into(),
            evaluations: self.evaluations.into(),
            runs: self.runs.into(),
            seed: self.seed,
        }
    }

    pub fn worker_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.workers.map_or_else(|| cores().min(self.budget().widest_step()), usize::from)
    }
}

/// A mistake on the command line, in one line.
pub fn describe(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    format!("{}. --help lists the options", cause.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn up_to<const MOST: u16>(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (0.0..=MOST.into()).contains(number));
    number.ok_or_else(|| format!("give a plain number from 0 to {MOST}"))
}

fn line_named(name: &str) -> Result<Line, String> {
    Line::from_name(name)
        .ok_or_else(|| format!("give one of {}", Line::ALL.map(Line::name).join(", ")))
}

/// The workers take a line as `SimulatedLink`'s constant.
fn line_number<S: Serializer>(line: &Line, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_i32(*line as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistake(line: &str) -> String {
        let arguments: Vec<_> = line.split(' ').map(String::from).collect();
        describe(&Options::read(&arguments).unwrap_err())
    }

    #[test]
    fn a_mistake_names_its_option() {
        assert!(mistake("--scene a").contains("--out <PATH>. --help lists"));
        for loss in ["nan", "-1", "31", "2%"] {
            let message = mistake(&format!("--scene a --out b --loss {loss}"));
            assert!(message.contains("--loss") && message.contains("from 0 to 30"), "{message}");
        }
        let message = mistake("--scene a --out b --line dsl");
        assert!(message.contains("--line") && message.contains("wired, wifi, mobile"), "{message}");
    }
}
