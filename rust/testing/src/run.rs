//! Running Godot under a deadline.

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::{Log, Message, Severity};

/// How long a doomed process is given to print its backtrace.
const GRACE: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(5);
/// An error on every tick of simulated time would otherwise fill the memory.
const LOG_LIMIT: usize = 32 << 20;

/// One run of Godot.
#[derive(Debug)]
pub struct Run {
    command: Command,
    deadline: Duration,
    echo: bool,
    stop_at: Severity,
}

/// What came of a run.
#[derive(Debug)]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// What it printed.
    pub log: Log,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process ended by itself.
    Exited(ExitStatus),
    /// It was killed when this time was up.
    Deadline(Duration),
    /// It was killed after a script error or a panic.
    Stopped,
    /// It was killed for printing too much.
    Flooded,
}

impl Run {
    /// A run that is killed at `deadline`, or at the first script error or panic: the script that
    /// was going to quit will then never get that far.
    pub fn new(command: Command, deadline: Duration) -> Self {
        Self { command, deadline, echo: false, stop_at: Severity::ScriptError }
    }

    /// Also prints each line as it arrives.
    pub fn echo(mut self) -> Self {
        self.echo = true;
        self
    }

    /// Lets the process carry on after a script error.
    pub fn past_script_errors(mut self) -> Self {
        self.stop_at = Severity::Panic;
        self
    }

    /// Runs to the end. This fails only if the process cannot be started or watched.
    pub fn finish(self) -> Result<Outcome> {
        let (mut child, lines) = spawn(self.command)?;
        let started = Instant::now();
        let mut log = Log::default();
        let mut limit = self.deadline;
        let mut if_killed = Ending::Deadline(self.deadline);
        let mut exit = None;

        while started.elapsed() < limit {
            match lines.recv_timeout(POLL) {
                Ok(line) => {
                    if self.echo {
                        let _ = writeln!(io::stdout(), "{line}");
                    }
                    if log.push(&line) >= Some(self.stop_at) && exit.is_none() {
                        if_killed = Ending::Stopped;
                        limit = limit.min(started.elapsed() + GRACE);
                    }
                    if log.text().len() > LOG_LIMIT {
                        if_killed = Ending::Flooded;
                        break;
                    }
                }
                Err(RecvTimeoutError::Disconnected) if exit.is_some() => break,
                Err(RecvTimeoutError::Disconnected) => {
                    exit = child.try_wait()?;
                    thread::sleep(POLL);
                }
                Err(RecvTimeoutError::Timeout) => {
                    // A process that Godot started may hold the pipe open after Godot has gone.
                    exit = child.try_wait()?;
                    if exit.is_some() {
                        limit = limit.min(started.elapsed() + 10 * GRACE);
                    }
                }
            }
        }
        if exit.is_none() {
            child.kill()?;
            child.wait()?;
        }
        Ok(Outcome { ending: exit.map_or(if_killed, Ending::Exited), log })
    }
}

impl Outcome {
    /// What went wrong: the messages that are not `allowed`, then the ending if it was not clean.
    pub fn problems(&self, allowed: impl Fn(&Message) -> bool) -> Vec<String> {
        const SHOWN: usize = 20;
        let mut messages = self.log.messages();
        messages.retain(|message| !allowed(message));
        let mut problems: Vec<_> = messages.iter().take(SHOWN).map(Message::to_string).collect();
        if messages.len() > SHOWN {
            problems.push(format!("and {} more errors or warnings", messages.len() - SHOWN));
        }
        problems.extend(match self.ending {
            Ending::Exited(status) if status.success() => None,
            Ending::Exited(status) => Some(format!("Godot ended with {status}")),
            Ending::Deadline(time) => Some(format!("Godot was killed at its deadline of {time:?}")),
            Ending::Stopped => Some("Godot was stopped after a script error or panic".to_owned()),
            Ending::Flooded => Some("Godot was stopped for flooding its log".to_owned()),
        });
        problems
    }

    /// Fails, quoting the log, if there are any [`problems`](Self::problems).
    pub fn require(&self, allowed: impl Fn(&Message) -> bool) -> Result<()> {
        let problems = self.problems(allowed);
        if !problems.is_empty() {
            bail!("{}\n\nGodot's log:\n{}", problems.join("\n"), self.log.excerpt());
        }
        Ok(())
    }
}

/// Takes the command by value, as it holds the pipe open for as long as it lives.
fn spawn(mut command: Command) -> Result<(Child, Receiver<String>)> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.spawn();
    // A program that was just unpacked is busy for as long as a process that another thread is
    // starting still holds its copy of the file handle.
    let is_busy = |error: &io::Error| error.kind() == io::ErrorKind::ExecutableFileBusy;
    if child.as_ref().is_err_and(is_busy) {
        thread::sleep(GRACE);
        child = command.spawn();
    }
    let child =
        child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    Ok((child, read_lines(reader)))
}

fn read_lines(reader: PipeReader) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).trim_end_matches('\r').to_owned();
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}
