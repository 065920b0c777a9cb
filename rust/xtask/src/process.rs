//! Running other programs, with errors that say which one failed.

use std::io::{self, Read, Write};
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

/// Runs a program to its end. Its output is shown only if it fails, as part of the error.
pub fn quietly(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let child = command.spawn();
    // The pipe ends only when the command has let go of it too.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = child.with_context(|| cannot_start(&name))?;
    let mut log = Vec::new();
    reader.read_to_end(&mut log)?;
    let status = child.wait()?;
    ensure!(status.success(), "`{name}` failed ({status}):\n{}", String::from_utf8_lossy(&log));
    Ok(())
}

/// Runs a program to its end and returns its standard output. Its standard error is shown.
pub fn capture(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| cannot_start(&name))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn cannot_start(name: &str) -> String {
    format!("cannot start `{name}`; install it and put it on PATH")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_quiet_program_that_fails_has_its_whole_log_in_the_error() {
        let shell = |script| quietly(Command::new("sh").args(["-c", script]));
        assert!(shell("echo fine").is_ok());
        let error = shell("echo one; echo two >&2; exit 3").unwrap_err().to_string();
        assert!(error.ends_with("one\ntwo\n"), "{error}");
    }
}
