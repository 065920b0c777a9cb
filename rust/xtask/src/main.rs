//! `cargo xtask`: the project's commands.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use xtask::{Profile, bench, check, demo, install, package, process, workspace};

/// Builds, runs and installs Vehicle Replica.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the addon and open the demo, alone or in a network game
    Demo(demo::Options),
    /// Build the addon and copy it into a Godot project
    Install {
        /// The folder that holds project.godot
        project: PathBuf,
        /// Install an unoptimised build, which is quicker to make
        #[arg(long)]
        debug: bool,
    },
    /// Build the zip that users unpack into their projects
    Package(package::Options),
    /// Measure following and crashes in real Godot, and write tables and plots
    Bench(bench::Options),
    /// Run scene tests on the release libraries, in the browser, under Wine or on another processor
    #[command(disable_help_flag = true)]
    TestOn {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Check the formatting, lints and static types of all Rust and GDScript
    Check,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo(options) => demo::run(&options),
        Task::Install { project, debug } => {
            install::run(&project, if debug { Profile::Dev } else { Profile::Release })
        }
        Task::Package(options) => package::run(&options).map(drop),
        Task::Bench(options) => bench::run(&options),
        Task::TestOn { arguments } => {
            let run = "run --quiet -p scene-tests --features platforms --bin test-on --";
            process::run(workspace::cargo().args(run.split(' ')).args(arguments))
        }
        Task::Check => check::run(),
    };
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    for cause in error.chain().skip(1) {
        eprintln!("  cause: {cause}");
    }
    ExitCode::FAILURE
}
