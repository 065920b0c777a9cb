//! The worker processes.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::BadInput;
use super::channel::MARK;
use super::score::Figures;
use super::search::Lab;
use super::space::Values;
use super::trials::Trial;

/// With no reply for this long, a script is taken to hang.
const PATIENCE: Duration = Duration::from_secs(300);
const KEPT_LINES: usize = 8;

/// What a worker has found out about the scene.
#[derive(Debug, Deserialize)]
pub struct Vehicle {
    /// Its class, size and the like, in words.
    pub description: String,
    /// The profile to start from.
    pub values: Values,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    /// The project has started, and what is logged from now on is about the vehicle.
    Started(bool),
    Vehicle(Vehicle),
    /// For each profile of the job.
    Figures(Vec<Figures>),
    Problem(String),
}

/// A worker's line of output, or the end of it.
type Output = (usize, Option<String>);

pub struct Pool {
    workers: Vec<Worker>,
    output: Receiver<Output>,
    messages: Vec<String>,
    began: Instant,
}

struct Worker {
    process: Child,
    input: ChildStdin,
    last_lines: VecDeque<String>,
    /// The first since it started on the vehicle.
    script_error: Option<String>,
}

impl Pool {
    /// Starts `count` of `command`, and waits until each has measured the vehicle.
    pub fn start(command: &[String], count: usize) -> Result<(Self, Vehicle)> {
        let (sender, output) = mpsc::sync_channel(1024);
        let workers = (0..count).map(|index| Worker::start(command, index, sender.clone()));
        let workers = workers.collect::<Result<_>>().context("cannot start a worker")?;
        let mut pool = Self { workers, output, messages: Vec::new(), began: Instant::now() };
        let mut waiting = count;
        loop {
            let (index, reply) = pool.next_reply()?;
            match (reply, pool.workers[index].script_error.take()) {
                (Reply::Vehicle(_), Some(error)) => bail!(BadInput(format!(
                    "a script fails when the vehicle runs by itself: {error}. Make the scene work without a level around it"
                ))),
                (Reply::Vehicle(vehicle), None) if waiting == 1 => return Ok((pool, vehicle)),
                (Reply::Vehicle(_), None) => waiting -= 1,
                (Reply::Started(true), _) => {}
                _ => bail!("a worker replied out of turn"),
            }
        }
    }

    /// The first few different errors and warnings that the workers have logged.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }

    fn next_reply(&mut self) -> Result<(usize, Reply)> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let left = deadline.checked_duration_since(Instant::now());
            let Some((index, line)) = left.and_then(|left| self.output.recv_timeout(left).ok())
            else {
                bail!(
                    "no worker has finished a run in 5 minutes. Look for a script or an autoload that hangs or pauses the game"
                );
            };
            let worker = &mut self.workers[index];
            let Some(line) = line else {
                bail!(
                    "a worker has quit or crashed. Check that no autoload quits the game. Its last output:\n{}",
                    worker.last_lines.make_contiguous().join("\n")
                );
            };
            if let Some(reply) = line.strip_prefix(MARK) {
                match serde_json::from_str(reply).context("cannot read a worker's reply")? {
                    Reply::Problem(problem) => bail!(BadInput(match &worker.script_error {
                        Some(error) => format!("{problem}. Godot says: {error}"),
                        None => problem,
                    })),
                    reply => return Ok((index, reply)),
                }
            } else if !line.is_empty() {
                // Jolt says this whenever it runs faster than real time.
                let is_message = ["SCRIPT ERROR: ", "ERROR: ", "WARNING: "]
                    .iter()
                    .any(|kind| line.starts_with(kind) && !line.contains("maximum number of jobs"));
                if is_message && self.messages.len() < KEPT_LINES && !self.messages.contains(&line)
                {
                    self.messages.push(line.clone());
                }
                worker.note(line);
            }
        }
    }
}

impl Lab for Pool {
    fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    fn play(
        &mut self,
        profiles: &[Values],
        trials: &[Trial],
        played: &mut dyn FnMut(usize, f64),
    ) -> Result<Vec<Vec<Figures>>> {
        // Each job plays its crash offline too, so they are only split to keep all workers busy.
        let share = profiles.len().div_ceil((3 * self.workers.len()).div_ceil(trials.len()));
        let mut jobs = (0..trials.len())
            .flat_map(|trial| (0..profiles.len()).step_by(share).map(move |first| (trial, first)));
        let mut figures = vec![vec![Figures::default(); trials.len()]; profiles.len()];
        let mut busy = vec![None; self.workers.len()];
        loop {
            for (worker, job) in self.workers.iter_mut().zip(&mut busy) {
                if job.is_none()
                    && let Some((trial, first)) = jobs.next()
                {
                    *job = Some((trial, first));
                    let some = &profiles[first..profiles.len().min(first + share)];
                    let line = format!("{}\n", json!({ "trial": trials[trial], "profiles": some }));
                    // If the worker has gone, the end of its output says so.
                    let _ = worker.input.write_all(line.as_bytes());
                }
            }
            if busy.iter().all(Option::is_none) {
                return Ok(figures);
            }
            let (index, reply) = self.next_reply()?;
            let (Reply::Figures(results), Some((trial, first))) = (reply, busy[index].take())
            else {
                bail!("a worker replied out of turn");
            };
            played(results.len(), self.seconds());
            figures[first..].iter_mut().zip(results).for_each(|(runs, run)| runs[trial] = run);
        }
    }
}

impl Worker {
    fn start(command: &[String], index: usize, output: SyncSender<Output>) -> Result<Self> {
        let (program, arguments) = command.split_first().context("there is no command")?;
        let (reader, writer) = io::pipe()?;
        let mut process = Command::new(program)
            .args(arguments)
            // With RUST_BACKTRACE set, a debug build of the bindings records one for every borrow.
            .env("RUST_LIB_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        std::thread::spawn(move || {
            let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            let lines = lines.map(|line| Some(String::from_utf8_lossy(&line).trim().to_owned()));
            lines.chain([None]).try_for_each(|line| output.send((index, line)))
        });
        let input = process.stdin.take().context("it has no standard input")?;
        Ok(Self { process, input, last_lines: VecDeque::new(), script_error: None })
    }

    fn note(&mut self, line: String) {
        let error = self.last_lines.back().and_then(|last| last.strip_prefix("SCRIPT ERROR: "));
        if let (Some(error), Some(place)) = (error, line.strip_prefix("at: ")) {
            let error = error.trim_end_matches('.');
            self.script_error.get_or_insert_with(|| format!("{error}, in {place}"));
        }
        if self.last_lines.len() == KEPT_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(line);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
