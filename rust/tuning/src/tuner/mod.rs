//! One run of the tuner, from its command line to its verdict.

mod budget;
mod channel;
mod options;
mod pool;
mod report;
mod score;
mod search;
mod space;
mod strategy;
mod trials;
mod verdict;

use anyhow::Result;
use serde_json::json;

pub use channel::{next_job, reply, watch_parent};
use options::Options;
use pool::Pool;
use search::Search;
use trials::Trials;
use verdict::Verdict;

/// The command's exit codes.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Failure = 1,
    BadInput = 2,
    NothingBetter = 3,
}

/// A failure that the user can mend.
#[derive(Debug)]
struct BadInput(String);

impl std::fmt::Display for BadInput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

/// Reads a command line. The JSON has `options`, or else `exit` with `help` or `error`.
pub fn parse(arguments: &[String]) -> String {
    match Options::read(arguments) {
        Ok(options) => json!({ "options": options }),
        Err(help) if !help.use_stderr() => {
            json!({ "exit": Exit::Success as u8, "help": help.to_string() })
        }
        Err(error) => json!({ "exit": Exit::BadInput as u8, "error": options::describe(&error) }),
    }
    .to_string()
}

/// Tunes, and gives lines of progress to `say`. `drives` are the CSV files that stand for the
/// command line's, and `worker` is the program that plays jobs, with its arguments.
///
/// The JSON has `exit`, and either `error` or `report`. If there is a profile to save, it also has
/// `values`.
pub fn run(
    arguments: &[String],
    drives: &[String],
    worker: &[String],
    say: &mut dyn FnMut(&str),
) -> String {
    tune(arguments, drives, worker, say)
        .unwrap_or_else(|error| {
            let exit = if error.is::<BadInput>() { Exit::BadInput } else { Exit::Failure };
            json!({ "exit": exit as u8, "error": format!("{error:#}") })
        })
        .to_string()
}

fn tune(
    arguments: &[String],
    drives: &[String],
    worker: &[String],
    say: &mut dyn FnMut(&str),
) -> Result<serde_json::Value> {
    let options = Options::read(arguments)?;
    let trials = Trials::load(options.seed, options.drives.iter().zip(drives))
        .map_err(|error| BadInput(format!("{error:#}")))?;
    say("[  0%] Measuring the vehicle");
    let (mut pool, vehicle) = Pool::start(worker, options.worker_count())?;
    space::check(&vehicle.values).map_err(BadInput)?;
    let finding = Search::new(&mut pool, trials, options.budget(), say).run(&vehicle.values)?;
    let verdict = Verdict::judge(&finding.before, &finding.after);
    let report = report::write(&options, &vehicle, &finding, verdict, pool.messages());
    Ok(match verdict {
        Verdict::Better => {
            json!({ "exit": Exit::Success as u8, "report": report, "values": finding.values })
        }
        _ => json!({ "exit": Exit::NothingBetter as u8, "report": report }),
    })
}
