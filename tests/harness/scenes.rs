//! Presents every case in `tests/project/cases` to `cargo test`.

use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::Result;
use libtest_mimic::{Arguments, Failed, Trial};
use scene_tests::{Case, Suite};

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::new("cases", "tests/project/cases"));

fn main() -> Result<ExitCode> {
    #[cfg(target_os = "linux")]
    schedule_as_batch();
    let arguments = Arguments::from_args();
    let show_log = arguments.nocapture || arguments.show_output;
    let mut trials = Vec::new();
    for (file, cases) in SUITE.files()? {
        match cases {
            Ok(cases) => trials.extend(
                cases
                    .into_iter()
                    .map(|case| Trial::test(case.name(), move || run(&case, show_log))),
            ),
            Err(error) => trials.push(Trial::test(file, move || Err(error.into()))),
        }
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

/// Godot wakes a worker thread many times in each tick of each world. If that may not push another
/// case off its core, the cases take about a seventh less time. Processes that are started inherit this.
#[cfg(target_os = "linux")]
fn schedule_as_batch() {
    let parameters = libc::sched_param { sched_priority: 0 };
    // SAFETY: the pointer is valid for the call. If it is refused, the cases are only slower.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &parameters) };
}

fn run(case: &Case, show_log: bool) -> Result<(), Failed> {
    let verdict = SUITE.run(case)?;
    if show_log {
        // In one piece, as cases run side by side.
        println!("\n---- {} ----\n{}", case.name(), verdict.log.text());
    }
    if verdict.problems.is_empty() {
        return Ok(());
    }
    let mut report = verdict.problems.join("\n");
    if !show_log {
        report += &format!("\n\nGodot's log:\n{}", verdict.log.excerpt());
    }
    Err(report.into())
}
