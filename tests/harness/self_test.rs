//! The harness must notice each way in which a case can fail. These run `fixtures/` in real Godot.

use std::sync::LazyLock;

use scene_tests::{Case, Suite, Verdict};
use xtask::Engine;

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::new("fixtures", "tests/harness/fixtures"));

fn run_on(name: &str, engine: Engine) -> Verdict {
    let name = format!("{name}::{}", engine.name());
    let mut cases = SUITE.files().unwrap().into_iter().flat_map(|(_, cases)| cases.unwrap());
    let case: Case = cases.find(|case| case.name() == name).expect("no such fixture");
    SUITE.run(&case).unwrap()
}

/// Each of `reasons` must be in one problem, in order, and there must be no other problem.
#[track_caller]
fn assert_problems(name: &str, reasons: &[&str]) -> Verdict {
    let verdict = run_on(name, Engine::Jolt);
    let problems = &verdict.problems;
    let agree = problems.iter().zip(reasons).all(|(problem, reason)| problem.contains(reason));
    assert!(agree && problems.len() == reasons.len(), "{problems:#?}\n{}", verdict.log.text());
    verdict
}

/// For failures that Godot follows up with complaints of its own.
#[track_caller]
fn assert_problem_among_others(name: &str, reason: &str) {
    let problems = run_on(name, Engine::Jolt).problems;
    assert!(problems.iter().any(|problem| problem.contains(reason)), "{problems:#?}");
}

#[test]
fn passing_checks_pass_and_print_what_they_measured() {
    let verdict = assert_problems("passing::checks", &[]);
    assert!(verdict.log.text().contains("gap: 0.25"), "{}", verdict.log.text());
}

#[test]
fn time_is_simulated_at_the_frame_rate_of_the_file() {
    assert_problems("passing::time", &[]);
}

#[test]
fn each_engine_really_runs_with_the_extension_loaded() {
    for (engine, class) in [(Engine::Jolt, "JoltPhysics"), (Engine::GodotPhysics, "GodotPhysics")] {
        let Verdict { problems, log, .. } = run_on("passing::engine", engine);
        assert!(problems.is_empty() && log.text().contains(class), "{problems:?}\n{}", log.text());
    }
}

#[test]
fn expected_messages_pass() {
    assert_problems("passing::expected_messages", &[]);
}

#[test]
fn every_failed_check_is_reported() {
    let reasons =
        ["untrue", "large: 2", "small: 1", "below: nan", "above: nan", "count: 1", "kind: 1"];
    assert_problems("failing::checks", &reasons);
}

#[test]
fn a_case_with_no_check_fails() {
    assert_problems("failing::no_check", &["made no check"]);
}

#[test]
fn errors_and_warnings_fail() {
    assert_problems("failing::messages", &["ERROR: broken", "WARNING: doubtful"]);
}

#[test]
fn a_missing_expected_message_fails() {
    assert_problems("failing::message_missing", &["but found 0"]);
}

#[test]
fn a_doubled_expected_message_fails() {
    assert_problems("failing::message_doubled", &["but found 2"]);
}

#[test]
fn a_script_error_fails_without_waiting_for_the_deadline() {
    assert_problems(
        "failing::script_error",
        &["SCRIPT ERROR", "was stopped", "not run to its end"],
    );
}

#[test]
fn a_script_error_cannot_be_expected() {
    assert_problem_among_others("failing::script_error_expected", "SCRIPT ERROR");
}

#[test]
fn a_script_that_does_not_compile_fails() {
    assert_problem_among_others("uncompilable::anything", "Parse Error");
}

#[test]
fn quitting_early_fails() {
    assert_problem_among_others("failing::early_quit", "not run to its end");
}

#[test]
fn a_bad_exit_code_fails() {
    assert_problem_among_others("failing::exit_code", "Godot ended with");
}

#[test]
fn a_hang_is_killed_at_the_deadline() {
    assert_problems("hanging::busy", &["deadline of 3s", "not run to its end"]);
}
