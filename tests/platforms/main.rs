//! `cargo xtask test-on`: the libraries of the release zip, in exported games on other platforms.

mod browser;
mod races;
mod release;
mod scenes;
mod target;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use libtest_mimic::{Arguments, Trial};

use release::Release;
use target::Target;

/// Runs scene tests on the release libraries, in exported games. With web, it also plays races between
/// browsers and native games. docs/development.md lists the tools that each target needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask test-on")]
struct Options {
    #[arg(required = true)]
    targets: Vec<Target>,
    /// Take the libraries from this zip, instead of building them as for a release
    #[arg(long)]
    zip: Option<PathBuf>,
    /// Run only the tests whose names have this in them
    #[arg(long)]
    filter: Option<String>,
    /// Run every scene test that can run in an export, not one from each file
    #[arg(long)]
    all: bool,
}

fn main() -> Result<ExitCode> {
    let Options { targets, zip, filter, all } = Options::parse();
    let release: &Release = Box::leak(Box::new(Release::new(zip, &targets)?));
    let run = |trials: Vec<Trial>, test_threads| {
        let arguments = Arguments { filter: filter.clone(), test_threads, ..Arguments::default() };
        libtest_mimic::run(&arguments, trials).has_failed()
    };
    let mut has_failed = false;
    for &target in &targets {
        has_failed |= run(scenes::trials(release, target, all)?, None);
    }
    if targets.contains(&Target::Web) {
        // They run in real time, so each has the machine to itself.
        has_failed |= run(races::trials(release, targets.contains(&Target::Windows)), Some(1));
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
