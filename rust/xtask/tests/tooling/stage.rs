//! Staging, in real Godot.

use std::path::Path;
use std::time::Duration;

use xtask::godot::Run;
use xtask::{Engine, Stage};

use crate::{ADDON, GODOT, PROJECT_FILE, folder, write};

fn printing(expression: &str) -> String {
    format!("extends SceneTree\nfunc _initialize():\n\tprint('got ', {expression})\n\tquit()\n")
}

fn printed(project: &Path) -> String {
    let run = Run::new(GODOT.headless(project, "res://main.gd", 60), Duration::from_secs(60));
    let outcome = run.finish().unwrap();
    outcome.require(|_| false).unwrap();
    outcome.log.text().lines().find_map(|line| line.strip_prefix("got ")).unwrap().to_owned()
}

#[test]
fn a_stage_follows_its_project_and_imports_only_when_it_must() {
    let main = printing("Engine.physics_ticks_per_second");
    let project = folder(&[PROJECT_FILE, ("main.gd", &main), ("old.gd", ""), ("thing.gd", "")]);
    let stage = Stage::new("stage-test", project.path(), Engine::Jolt)
        .setting("physics/common/physics_ticks_per_second", "90");
    let prepare = || stage.prepare(&GODOT, &ADDON).unwrap();
    let staged = prepare();
    assert_eq!(printed(&staged), "90");

    let witness = staged.join(".godot/witness");
    write(&witness, "");
    write(project.path().join("main.gd"), &printing("'edited'"));
    assert_eq!(printed(&prepare()), "edited");
    assert!(witness.exists(), "an edit to code caused an import");

    write(project.path().join("thing.gd"), "class_name Thing\nconst NAME = 'thing'\n");
    write(project.path().join("main.gd"), &printing("Thing.NAME"));
    assert_eq!(printed(&prepare()), "thing");

    std::fs::remove_file(project.path().join("old.gd")).unwrap();
    assert!(!prepare().join("old.gd").exists());
}
