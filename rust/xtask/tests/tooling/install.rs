//! Installing and upgrading.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use tempfile::TempDir;
use xtask::Addon;
use xtask::godot::Run;
use xtask::install::{self, Edits};

use crate::{GODOT, PROJECT_FILE, assert_fails, folder, read, write};

const EXTENSION: &str = "res://addons/vehicle_replica/vehicle_replica.gdextension";

/// Installs a made-up version of the addon, whose library holds `library`.
fn install(
    project: &TempDir,
    library: &str,
    files: &[(&str, &str)],
    edits: Edits,
) -> anyhow::Result<Vec<String>> {
    let (source, build) = (folder(files), folder(&[("library", library)]));
    let addon = Addon { source: source.path().to_owned(), library: build.path().join("library") };
    install::copy(&addon, project.path(), edits)
}

fn installed(project: &TempDir, name: &str) -> PathBuf {
    project.path().join("addons/vehicle_replica").join(name)
}

fn xtask_install(from: &TempDir, project: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.current_dir(from).args(["install", project, "--debug"]).output().unwrap()
}

#[test]
fn the_command_installs_an_addon_that_godot_loads() {
    let script = format!(
        "extends SceneTree\nfunc _initialize():\n\
         \tquit(0 if GDExtensionManager.is_extension_loaded('{EXTENSION}') else 1)\n"
    );
    let home = folder(&[("my game/project.godot", PROJECT_FILE.1), ("my game/main.gd", &script)]);
    let output = xtask_install(&home, "my game");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let project = home.path().join("my game");
    let run = Run::new(GODOT.headless(&project, "res://main.gd", 60), Duration::from_secs(60));
    run.finish().unwrap().require(|_| false).unwrap();
    assert_eq!(read(project.join("project.godot")), PROJECT_FILE.1);
}

#[test]
fn what_is_not_a_godot_4_project_is_refused_before_the_build() {
    let home = folder(&[("plain/notes.txt", ""), ("old/project.godot", "config_version=4\n")]);
    for (name, cause) in
        [("plain", "no project.godot"), ("gone", "does not exist"), ("old", "Godot 3")]
    {
        let output = xtask_install(&home, name);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && error.starts_with("error:") && error.contains(cause),
            "{error}"
        );
        assert!(!home.path().join(name).join("addons").exists());
    }
}

#[test]
fn the_project_file_stands_for_its_folder() {
    let project = folder(&[PROJECT_FILE]);
    assert_eq!(
        install::find_project(&project.path().join("project.godot")).unwrap(),
        project.path()
    );
}

#[test]
fn an_upgrade_replaces_our_files_and_keeps_the_users() {
    let project = folder(&[PROJECT_FILE]);
    let old = [("kit.gd", "1"), ("car.tres", "1"), ("gone/a.gd", "1"), ("dropped.tres", "1")];
    install(&project, "1", &old, Edits::Keep).unwrap();
    let users = ["car.tres", "dropped.tres", "truck.tres", "bike.tres", "bin/other/library"];
    for name in users {
        write(installed(&project, name), "mine");
    }

    // Twice, as the first upgrade must not record the user's files as ours.
    for version in ["2", "3"] {
        let new = [("kit.gd", version), ("car.tres", version), ("bike.tres", version)];
        assert_eq!(
            install(&project, version, &new, Edits::Keep).unwrap(),
            ["bike.tres", "car.tres"]
        );
        assert_eq!(read(installed(&project, "kit.gd")), version);
        assert!(!installed(&project, "gone").exists());
        for name in users {
            assert_eq!(read(installed(&project, name)), "mine", "{name}");
        }
    }
}

#[test]
fn a_deleted_file_comes_back_and_the_demo_keeps_no_edits() {
    let (project, files) = (folder(&[PROJECT_FILE]), [("car.tres", "ours")]);
    let car = installed(&project, "car.tres");
    install(&project, "1", &files, Edits::Keep).unwrap();
    fs::remove_file(&car).unwrap();
    install(&project, "1", &files, Edits::Keep).unwrap();
    assert_eq!(read(&car), "ours");

    write(&car, "mine");
    install(&project, "1", &files, Edits::Overwrite).unwrap();
    assert_eq!(read(&car), "ours");
}

#[test]
fn a_library_in_use_is_replaced_without_being_written_to() {
    let project = folder(&[PROJECT_FILE]);
    install(&project, "old", &[], Edits::Keep).unwrap();
    let (_, library) = xtask::list_files(&installed(&project, "bin")).unwrap().pop_first().unwrap();
    let in_use = File::open(&library).unwrap();
    install(&project, "new", &[], Edits::Keep).unwrap();
    assert_eq!(io::read_to_string(in_use).unwrap(), "old");
    assert_eq!(read(library), "new");
}

#[test]
fn other_extensions_stay_registered() {
    let list = ".godot/extension_list.cfg";
    let project = folder(&[PROJECT_FILE, (list, "res://other.gdextension")]);
    for _ in 0..2 {
        install(&project, "1", &[], Edits::Keep).unwrap();
        assert_eq!(
            read(project.path().join(list)),
            format!("res://other.gdextension\n{EXTENSION}\n")
        );
    }
}

#[test]
fn a_damaged_manifest_stops_the_install() {
    for text in ["<<<<<<< HEAD", r#"{"../../project.godot": "0"}"#] {
        let project = folder(&[PROJECT_FILE]);
        write(installed(&project, ".installed.json"), text);
        assert_fails(
            install(&project, "1", &[], Edits::Overwrite),
            &[".installed.json is damaged"],
        );
        assert!(project.path().join("project.godot").exists());
    }
}
