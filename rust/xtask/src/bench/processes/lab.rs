//! Starting, watching and stopping Godot processes that run side by side.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::godot::{Godot, Outcome, Run};
use crate::{Addon, Engine, Stage, files, workspace};

/// No process lives longer.
pub(super) const DEADLINE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(50);

/// The staged project in which the processes run, with the demo and the examples in it.
#[derive(Debug)]
pub struct Lab {
    godot: Godot,
    project: PathBuf,
}

/// A running Godot. Dropping it stops it.
#[derive(Debug)]
pub struct Process {
    name: String,
    /// Holds its log, its report, its orders and the file that tells it to stop.
    dir: PathBuf,
    run: Option<JoinHandle<Result<Outcome>>>,
}

impl Lab {
    /// Stages the project.
    pub fn new(godot: &Godot, addon: &Addon) -> Result<Self> {
        let project = Stage::new("processes", workspace::root().join("tests/bench"), Engine::Jolt)
            .folder(workspace::demo_project().join("demo"), "demo")
            .folder(workspace::demo_project().join("examples"), "examples")
            .prepare(godot, addon)?;
        Ok(Self { godot: godot.clone(), project })
    }

    /// Starts `tests/bench/processes/<script>.gd` on `job`, an object. Errors call it `name`.
    pub fn start(
        &self,
        name: &str,
        script: &str,
        mut job: Value,
        arguments: &[&str],
    ) -> Result<Process> {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let unique = format!("{}-{}", std::process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
        let dir = workspace::target_dir().join("processes").join(unique);
        files::reset_dir(&dir)?;
        job["stop_file"] = json!(dir.join("stop"));
        job["order_file"] = json!(dir.join("order"));
        job["report_file"] = json!(dir.join("report.json"));
        job["deadline"] = json!(DEADLINE.as_secs() + 10);

        let mut command = self.godot.command(&self.project);
        command.env("PROCESS_JOB", job.to_string());
        command.args(["--headless", "--script", &format!("res://processes/{script}.gd")]);
        command.arg("--log-file").arg(dir.join("log")).arg("--").args(arguments);
        let run = thread::spawn(|| Run::new(command, DEADLINE).finish());
        Ok(Process { name: name.to_owned(), dir, run: Some(run) })
    }
}

impl Process {
    /// Waits until it has printed `text`, and fails if it ends without.
    pub fn wait_for(&mut self, text: &str) -> Result<()> {
        let log = self.dir.join("log");
        let is_printed = || fs::read_to_string(&log).is_ok_and(|log| log.contains(text));
        self.wait(&format!("printing \"{text}\""), is_printed)
    }

    /// Calls a `method` of its script with `arguments`, an array, and returns the result.
    pub fn call<T: DeserializeOwned>(&mut self, method: &str, arguments: Value) -> Result<T> {
        let (draft, order) = (self.dir.join("draft"), self.dir.join("order"));
        // Renamed, so that the process never reads half an order.
        files::write(&draft, json!([method, arguments]).to_string())?;
        fs::rename(draft, &order)?;
        self.wait(&format!("returning from {method}()"), || !order.exists())?;
        serde_json::from_slice(&files::read(&order.with_extension("answer"))?)
            .with_context(|| format!("cannot read what {method}() returned in {}", self.name))
    }

    /// Waits for it to end by itself.
    pub fn outcome(&mut self) -> Result<Outcome> {
        let run = self.run.take().with_context(|| format!("{} has ended already", self.name))?;
        run.join().map_err(|_| anyhow!("the thread that watched {} panicked", self.name))?
    }

    /// Stops it and returns its report. Any error or warning in its log is a failure.
    pub fn stop(mut self) -> Result<Vec<u8>> {
        self.finish()?.require(|_| false).with_context(|| format!("{} failed", self.name))?;
        files::read(&self.dir.join("report.json"))
    }

    /// Stops it, and leaves its log for the caller to judge.
    pub fn finish(&mut self) -> Result<Outcome> {
        files::write(&self.dir.join("stop"), "")?;
        self.outcome()
    }

    fn wait(&mut self, deed: &str, is_done: impl Fn() -> bool) -> Result<()> {
        loop {
            let has_ended = self.run.as_ref().is_none_or(JoinHandle::is_finished);
            if is_done() {
                return Ok(());
            }
            if has_ended {
                let log = self.outcome()?.log.excerpt();
                bail!("{} ended without {deed}. Its log:\n{log}", self.name);
            }
            thread::sleep(POLL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.run.is_some() {
            let _ = files::write(&self.dir.join("stop"), "");
            let _ = self.outcome();
        }
        let _ = fs::remove_dir_all(&self.dir);
    }
}

/// A loopback port that is free for both UDP and TCP, and that no earlier call has returned.
pub fn free_port() -> Result<u16> {
    static GIVEN: Mutex<Vec<u16>> = Mutex::new(Vec::new());
    let mut given = GIVEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    for _ in 0..100 {
        let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = udp.local_addr()?;
        if !given.contains(&address.port()) && TcpListener::bind(address).is_ok() {
            given.push(address.port());
            return Ok(address.port());
        }
    }
    bail!("found no free port on loopback")
}
