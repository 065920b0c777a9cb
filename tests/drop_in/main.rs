//! The zip as a user gets it: unpacked into a project outside the checkout, imported, run, exported.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use scene_tests::Preset;
use serde_json::{Value, json};
use xtask::godot::{Godot, Run};
use xtask::{package, workspace};

#[test]
fn the_zip_drops_into_a_project_that_then_runs_and_exports() -> Result<()> {
    let (godot, dir) = (Godot::find()?, tempfile::tempdir()?);
    let project = dir.path().join("My Game");
    let zip = package::run(&package::Options { debug: true, ..Default::default() })?;
    scene_tests::unpack(&zip, &project)?;
    let top: Vec<_> = fs::read_dir(&project)?.flatten().map(|entry| entry.file_name()).collect();
    assert_eq!(top, ["addons"]);
    let notices = fs::read_to_string(project.join("addons/vehicle_replica/THIRD-PARTY.txt"))?;
    assert!(notices.contains("MPL-2.0, https://github.com/godot-rust/gdext"));
    assert!(notices.contains("Permission is hereby granted"));

    for (name, path) in xtask::list_files(&workspace::root().join("tests/drop_in/project"))? {
        fs::copy(path, project.join(name))?;
    }
    // As the manual says: without this list, Godot's first headless import crashes at exit.
    fs::create_dir(project.join(".godot"))?;
    let extension = "res://addons/vehicle_replica/vehicle_replica.gdextension\n";
    fs::write(project.join(".godot/extension_list.cfg"), extension)?;
    cleanly(godot.command(&project), &["--import"])?;
    let in_editor = crash(godot.command(&project))?;
    assert!(in_editor["round_trip"].as_f64() > Some(0.16), "{in_editor}");

    let preset = Preset::native(&godot.release_template()?);
    let whole = dir.path().join("whole");
    let exported = crash(Command::new(preset.export(&godot, &project, &whole)?))?;
    has_no_tools(&whole)?;
    assert_eq!(exported["debug"], false);
    assert!(exported["round_trip"].as_f64() < Some(0.14), "bad_network is on in {exported}");
    let selected = preset.setting("export_filter", "scenes");
    let selected = selected
        .setting("export_files", json!(["res://main.tscn", "res://car.tscn", "res://world.tscn"]));
    crash(Command::new(selected.export(&godot, &project, &dir.path().join("selected"))?))?;
    an_export_with_no_library_fails(&godot, &project, dir.path())
}

/// Neither the editor's library nor its scripts are in the export in `dir`.
fn has_no_tools(dir: &Path) -> Result<()> {
    let files = xtask::list_files(dir)?;
    assert!(!files.keys().any(|name| name.contains(".editor.")), "{files:?}");
    let (_, pack) = files.iter().find(|(name, _)| name.ends_with(".pck")).context("no pack")?;
    let pack = String::from_utf8_lossy(&fs::read(pack)?).into_owned();
    // The list of all the project's ids has the scripts' own names, and the pack those of what they became.
    assert!(pack.contains("vehicle_replica/presets/car.tres.remap"));
    for script in ["editor/tools", "test_kit/run", "tuner/tune", "viewer/replay"] {
        assert!(!pack.contains(&format!("vehicle_replica/{script}.gd.remap")), "{script}");
    }
    Ok(())
}

/// The zip has only this machine's platform, so Linux on 32 bits is one that it lacks.
fn an_export_with_no_library_fails(godot: &Godot, project: &Path, dir: &Path) -> Result<()> {
    // Godot looks no further than at the kind of processor that a template is for.
    let template = dir.join("template");
    fs::write(&template, [&b"\x7fELF\x01"[..], &[0; 13], &[3], &[0; 100]].concat())?;
    let preset = Preset::new("Linux", "x86_32", &template);
    for (flag, file) in [("--export-release", "other.bin"), ("--export-pack", "other.pck")] {
        let target = dir.join(file);
        let output = preset.command(godot, project, flag, &target)?.output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(log.contains("There is no library for Linux on x86_32"), "{log}");
        assert!(!output.status.success() && !target.exists(), "{flag}: {log}");
    }
    Ok(())
}

/// The README's first command. Its second is the one that runs this.
#[test]
fn the_demo_command_sets_itself_up_and_reports_its_figures() -> Result<()> {
    let output = workspace::cargo().args(["xtask", "demo", "--headless", "--quick"]).output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let rows = log.lines().filter(|line| line.starts_with("Vehicle Replica  ")).count();
    assert!(output.status.success() && rows == 4 && !log.contains(" nan"), "{log}");
    Ok(())
}

/// Runs the project's crash, and checks that both peers saw it and agree on its outcome.
fn crash(mut command: Command) -> Result<Value> {
    command.env("RUST_LIB_BACKTRACE", "0").env("GODOT_SILENCE_ROOT_WARNING", "1");
    let log = cleanly(command, &["--fixed-fps", "60"])?;
    let line = log.lines().find_map(|line| line.strip_prefix("RESULT "));
    let result: Value = serde_json::from_str(line.with_context(|| format!("no result in {log}"))?)?;
    assert_eq!(result["impacts"], json!([1, 1]), "{result}");
    assert!(result["apart"].as_f64().is_some_and(|metres| metres < 0.1), "{result}");
    assert!(result["furthest"].as_f64().is_some_and(|metres| metres < 4.0), "{result}");
    Ok(result)
}

/// Runs headless, and returns the log, in which there is no error or warning.
fn cleanly(mut command: Command, arguments: &[&str]) -> Result<String> {
    command.arg("--headless").args(arguments);
    let outcome = Run::new(command, Duration::from_secs(180)).finish()?;
    outcome.require(|_| false)?;
    Ok(outcome.log.text().to_owned())
}
