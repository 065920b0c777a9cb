//! The test command, in a game of its own.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use xtask::godot::{Ending, Godot, Run};
use xtask::{Addon, Engine, Profile, Stage, workspace};

static PROJECT: LazyLock<(Godot, PathBuf)> = LazyLock::new(|| {
    let (godot, addon) = (Godot::find().unwrap(), Addon::build(Profile::Dev).unwrap());
    let stage =
        Stage::new("test-kit", workspace::root().join("tests/test_kit/project"), Engine::Jolt)
            .folder(workspace::demo_project().join("examples"), "examples");
    let project = stage.prepare(&godot, &addon).unwrap();
    (godot, project)
});

fn run(arguments: &[&str], code: i32) -> String {
    let mut command = PROJECT.0.command(&PROJECT.1);
    command.args(["--headless", "--script", "res://addons/vehicle_replica/test_kit/run_tests.gd"]);
    command.arg("--").args(arguments);
    let outcome = Run::new(command, Duration::from_secs(240)).finish().unwrap();
    let log = outcome.log.text();
    assert!(matches!(outcome.ending, Ending::Exited(it) if it.code() == Some(code)), "{log}");
    log.to_owned()
}

#[test]
fn it_finds_the_tests_and_reports_each_failure() {
    let report = PROJECT.1.join("reports/all.xml");
    let _ = fs::remove_file(&report);
    let log = run(&["--junit", "reports/all.xml"], 1);
    for line in [
        "\n5 passed, 6 failed",
        "it has no test. Start each",
        "ok     res://tests/good.gd::test_my_own_drive",
        "FAILED res://tests/bad.gd::test_no_hand_over",
        "there is no \"loop\". Use one of head_on",
        "it has no VehicleReplica",
        "loss is 5.0. Set it between 0 and 0.5",
        "line is 7. Set it to one of SimulatedLink's LINE_ constants",
        "Nonexistent function 'drive'",
        "ok     res://tests/noisy.gd::test_the_games_own_warning_and_leak",
        "which fail no test",
        "WARNING: the gearbox whines",
        "ObjectDB instances leaked",
        "FAILED res://tests/noisy.gd::test_a_mistake_in_the_set_up",
    ] {
        assert!(log.contains(line), "no {line:?} in\n{log}");
    }
    assert_eq!(log.matches("synced_properties[0] is empty").count(), 1, "{log}");
    let xml = fs::read_to_string(report).unwrap();
    assert!(xml.contains(r#"<testsuites name="Vehicle Replica" tests="11" failures="6""#), "{xml}");
    assert!(xml.contains(r#"<failure message="failed: outcome &lt;error&gt;: "#), "{xml}");
}

#[test]
fn a_choice_of_passing_tests_ends_with_0() {
    assert!(
        run(&["res://tests/good.gd", "--filter", "compiles"], 0).contains("1 passed, 0 failed")
    );
}

#[test]
fn nothing_to_run_is_an_error() {
    for (arguments, cause) in [
        (&["nowhere"][..], "there is no nowhere"),
        (&["tests/foreign.gd"], "found no test"),
        (&["--filter", "zebra"], "no test's path or name has \"zebra\""),
        (&["--junit", "project.godot"], "does not end in .xml"),
    ] {
        let log = run(arguments, 2);
        assert!(log.contains(cause), "{log}");
    }
}
