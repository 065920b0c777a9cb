//! `cargo xtask demo`.

use std::env;
use std::ffi::OsString;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, Run, Severity};
use crate::install::{self, Edits};
use crate::{Addon, Profile, process, workspace};

const REPORT: &str = "res://report.gd";
const REPORT_DEADLINE: Duration = Duration::from_secs(600);

/// How to run the demo.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Open no window, as happens with no display. Outside a network game, print the figures of
    /// seeded races and crashes
    #[arg(long)]
    headless: bool,
    /// Play only a few seconds of those races and crashes, to see that they run
    #[arg(long, requires = "headless", conflicts_with_all = ["host", "server", "join"])]
    quick: bool,
    /// Host a network game, and play in it
    #[arg(long, group = "role")]
    host: bool,
    /// Run a dedicated server, with no window
    #[arg(long, group = "role")]
    server: bool,
    /// Join the game at this host name or IP address
    #[arg(long, group = "role", value_name = "ADDRESS")]
    join: Option<String>,
    /// The game's port [default: 24680]
    #[arg(long, requires = "role", value_parser = clap::value_parser!(u16).range(1024..))]
    port: Option<u16>,
    /// What to host [default: arena]
    #[arg(long, requires = "role", conflicts_with = "join", value_parser = ["arena", "race", "football"])]
    game: Option<String>,
    /// Use WebSocket instead of ENet
    #[arg(long, requires = "role")]
    websocket: bool,
    /// Listen on this IP address only
    #[arg(long, requires = "role", conflicts_with = "join", value_name = "ADDRESS")]
    bind: Option<IpAddr>,
    /// Passed on to Godot
    #[arg(last = true)]
    godot_arguments: Vec<OsString>,
}

/// What to start.
#[derive(Debug, PartialEq, Eq)]
enum Mode {
    Window,
    HeadlessGame,
    Report,
}

/// Builds the addon, then runs the demo or prints its report.
pub fn run(options: &Options) -> Result<()> {
    let project = install::find_project(&workspace::demo_project())?;
    let godot = Godot::find()?;
    install::copy(&Addon::build(Profile::Dev)?, &project, Edits::Overwrite)?;
    godot.import(&project)?;

    let arguments = options.arguments();
    let mut command = godot.command(&project);
    match options.mode(has_display()) {
        Mode::Window => {
            let status = command.args(arguments).status().context("cannot start Godot")?;
            ensure!(
                status.success(),
                "Godot ended with {status}. If no window opened, try \
                 `cargo xtask demo -- --rendering-driver opengl3` or `cargo xtask demo --headless`"
            );
        }
        Mode::HeadlessGame => {
            process::announce("Running with no window. Ctrl+C stops it.");
            command.args(["--headless", "--no-header"]).args(arguments);
            let status = command.status().context("cannot start Godot")?;
            ensure!(status.success(), "the demo ended with {status}");
        }
        Mode::Report => {
            if !options.headless {
                process::announce(
                    "There is no display, so races and crashes run without a window.",
                );
            }
            report(&godot, &project, &arguments, options.quick)?;
        }
    }
    Ok(())
}

impl Options {
    /// Godot's arguments, then `--` and the demo's own, if it has any.
    fn arguments(&self) -> Vec<OsString> {
        let own = [
            self.host.then(|| "--host".to_owned()),
            self.server.then(|| "--server".to_owned()),
            self.join.as_ref().map(|address| format!("--join={address}")),
            self.port.map(|port| format!("--port={port}")),
            self.game.as_ref().map(|game| format!("--game={game}")),
            self.websocket.then(|| "--websocket".to_owned()),
            self.bind.map(|address| format!("--bind={address}")),
        ];
        let mut arguments = self.godot_arguments.clone();
        if own.iter().any(Option::is_some) && !arguments.contains(&"--".into()) {
            arguments.push("--".into());
        }
        arguments.extend(own.into_iter().flatten().map(OsString::from));
        arguments
    }

    fn mode(&self, has_display: bool) -> Mode {
        let arguments = self.arguments();
        let own: Vec<_> = arguments.iter().skip_while(|word| *word != "--").skip(1).collect();
        if has_display && !self.headless && !own.iter().any(|word| *word == "--server") {
            Mode::Window
        } else if own.is_empty() {
            Mode::Report
        } else {
            Mode::HeadlessGame
        }
    }
}

fn report(godot: &Godot, project: &Path, godot_arguments: &[OsString], quick: bool) -> Result<()> {
    let mut command = godot.headless(project, REPORT, 60);
    // With this feature tag the project has one worker thread. With more, the figures vary by run.
    command.env("GODOT_EDITOR_CUSTOM_FEATURES", "report").args(godot_arguments);
    if quick {
        command.args(["--", "--quick"]);
    }
    let outcome = Run::new(command, REPORT_DEADLINE).echo().finish()?;
    let problems = outcome.problems(|message| message.severity == Severity::Warning);
    ensure!(problems.is_empty(), "the report failed:\n{}", problems.join("\n"));
    Ok(())
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        options: Options,
    }

    fn parse(line: &str) -> Result<Options, clap::Error> {
        Ok(Line::try_parse_from(["demo"].into_iter().chain(line.split_whitespace()))?.options)
    }

    #[test]
    fn a_network_game_needs_no_display_and_a_server_uses_none() {
        for (line, with_display, without) in [
            ("", Mode::Window, Mode::Report),
            ("--headless", Mode::Report, Mode::Report),
            ("--headless --quick", Mode::Report, Mode::Report),
            ("--host", Mode::Window, Mode::HeadlessGame),
            ("--headless --join localhost", Mode::HeadlessGame, Mode::HeadlessGame),
            ("--server", Mode::HeadlessGame, Mode::HeadlessGame),
            ("-- -- --server --port 2000", Mode::HeadlessGame, Mode::HeadlessGame),
        ] {
            let options = parse(line).unwrap();
            assert_eq!(
                (options.mode(true), options.mode(false)),
                (with_display, without),
                "{line}"
            );
        }
    }

    #[test]
    fn the_demos_options_follow_godots() {
        let options = parse("--host --port 2000 -- --verbose").unwrap();
        assert_eq!(options.arguments(), ["--verbose", "--", "--host", "--port=2000"]);
    }

    #[test]
    fn contradictions_are_refused_before_anything_is_built() {
        for line in ["--host --server", "--websocket", "--host --port 80", "--join a --bind ::1"] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
