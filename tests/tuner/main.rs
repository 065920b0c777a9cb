//! The tuner's command, with the smallest budget. `cargo xtask bench --only tuner` has the figures.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use xtask::godot::{Ending, Godot, Run};
use xtask::{Addon, Engine, Profile, Stage, workspace};

const CAR: &str = "--scene support/tuner/car.tscn";
const SMALLEST: &str = "--runs 1 --evaluations 12 --workers 2";
const OLD: &str = "[gd_resource type=\"ReplicaProfile\" format=3 uid=\"uid://b5kq3w2xn7p1d\"]\n\n\
                   [resource]\nblend_time = 2.0\n";

static PROJECT: LazyLock<(Godot, PathBuf)> = LazyLock::new(|| {
    let (godot, addon) = (Godot::find().unwrap(), Addon::build(Profile::Dev).unwrap());
    let stage = Stage::new("tuner", workspace::root().join("tests/project"), Engine::Jolt);
    let project = stage.prepare(&godot, &addon).unwrap();
    (godot, project)
});

/// An empty folder in the project, with `files` in it.
fn folder(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = PROJECT.1.join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    folder
}

fn run(script: &str, arguments: &str, code: i32) -> String {
    let mut command = PROJECT.0.headless(&PROJECT.1, script, 60);
    command.arg("--").args(arguments.split(' '));
    let outcome = Run::new(command, Duration::from_secs(240)).finish().unwrap();
    let log = outcome.log.text();
    assert!(matches!(outcome.ending, Ending::Exited(it) if it.code() == Some(code)), "{log}");
    assert!(outcome.log.messages().is_empty(), "{log}");
    log.to_owned()
}

fn tune(arguments: &str, code: i32) -> String {
    run("res://addons/vehicle_replica/tuner/tune.gd", arguments, code)
}

#[test]
fn a_poor_profile_is_replaced_by_a_better_one_under_its_uid() {
    let folder = folder("better", &[("car.tres", OLD)]);
    run("res://support/tuner/record.gd", "res://better/lap.vrec", 0);
    let files = "--profile support/tuner/poor.tres --drive better/lap.vrec --out better/car.tres";
    let log = tune(&format!("{CAR} {SMALLEST} {files} --overwrite"), 0);
    let report = fs::read_to_string(folder.join("car.report.md")).unwrap();
    assert!(log.contains(&report) && log.contains("%] Comparing on unseen runs"), "{log}");
    assert!(!report.contains("Logged during"), "{report}");
    let row = report.lines().find(|line| line.starts_with("| Combined error")).unwrap();
    let errors: Vec<f64> = row.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
    assert!(errors[1] < errors[0] / 2.0, "{report}");
    let saved = fs::read_to_string(folder.join("car.tres")).unwrap();
    assert_eq!(saved.lines().next(), OLD.lines().next());
    assert!(!saved.contains("blend_time = 2") && !saved.contains("prediction = 0"), "{saved}");
}

#[test]
fn it_says_when_nothing_is_better_and_keeps_the_old_file() {
    let folder = folder("same", &[("car.tres", OLD)]);
    let log = tune(&format!("{CAR} {SMALLEST} --out same/car.tres --overwrite"), 3);
    assert!(log.contains("Nothing better was found"), "{log}");
    assert_eq!(fs::read_to_string(folder.join("car.tres")).unwrap(), OLD);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn it_plays_over_the_line_that_it_is_given() {
    folder("line", &[]);
    let starting_gap = |line: &str| {
        let arguments = format!("{CAR} {SMALLEST} --out line/car.tres --overwrite --line {line}");
        let log = tune(&arguments, 3);
        assert!(log.contains(&format!("- Line: {line}")), "{log}");
        let row = log.lines().find(|row| row.starts_with("| Gap")).unwrap();
        row.split('|').find_map(|cell| cell.trim().parse::<f64>().ok()).unwrap()
    };
    assert!(starting_gap("mobile") > starting_gap("wired") * 1.5);
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let files = [
        ("old.tres", OLD),
        ("theme.tres", "[gd_resource type=\"Theme\" format=3]\n"),
        ("lap.csv", "t;px;py;pz;qx;qy;qz;qw\n0;0;0;0;0;0;0;1\n9;far;0;0;0;0;0;1\n"),
        ("lap.vrec", "no recording"),
    ];
    let folder = folder("bad", &files);
    for (arguments, cause) in [
        (format!("{CAR} --out bad/old.tres"), "exists. Give another --out, or add --overwrite"),
        (format!("{CAR} --out bad/theme.tres --overwrite"), "is not a ReplicaProfile"),
        (format!("{CAR} --out bad/new.tres --drive bad/lap.csv"), "in row 3: px is \"far\""),
        (format!("{CAR} --out bad/new.tres --drive bad/lap.vrec"), "bad/lap.vrec\": "),
        ("--scene bad/none.tscn --out bad/new.tres --workers 1".into(), "none.tscn is missing"),
    ] {
        let log = tune(&arguments, 2);
        assert!(log.contains(cause), "{log}");
    }
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), text);
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), files.len());
}
