//! A process's end of the pipes to its parent: a line of JSON for each job and each reply.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{LazyLock, Mutex};

/// Starts a reply, which shares standard output with whatever the game prints.
pub(super) const MARK: &str = "@vehicle-tuner ";

static JOBS: LazyLock<Mutex<Receiver<String>>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        std::process::exit(super::Exit::Failure as i32)
    });
    Mutex::new(receiver)
});

/// From now on, this process ends as soon as its standard input closes. That happens however its
/// parent goes, and works even while a script hangs.
pub fn watch_parent() {
    LazyLock::force(&JOBS);
}

/// Waits for the parent's next job.
pub fn next_job() -> String {
    JOBS.lock().ok().and_then(|jobs| jobs.recv().ok()).unwrap_or_default()
}

/// Sends a line to the parent.
pub fn reply(json: &str) {
    let mut out = io::stdout().lock();
    let _ = out.write_all(format!("\n{MARK}{json}\n").as_bytes()).and_then(|()| out.flush());
}
