//! Running other programs, with errors that say which one failed.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Says what is happening. Unlike `eprintln!`, this is not swallowed during a test.
pub fn announce(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Runs a program to its end, showing all its output on standard error.
pub fn run(command: &mut Command) -> Result<()> {
    capture(command.stdout(io::stderr())).map(drop)
}

/// Runs a program to its end and returns its standard output. Its standard error is shown.
pub fn capture(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start `{name}`; install it and put it on PATH"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
