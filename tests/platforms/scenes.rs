//! The scene tests, in exports of their project.

use std::sync::{Arc, LazyLock, Mutex};

use anyhow::{Result, anyhow};
use libtest_mimic::{Failed, Trial};
use scene_tests::{Case, Suite, Verdict};
use xtask::Engine;
use xtask::godot::Outcome;

use crate::release::Release;
use crate::target::{Game, Target};

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::new("cases", "tests/project/cases"));

/// An emulator, or an engine that is not optimised, may take this many times as long.
const SLOWNESS: u32 = 15;
/// The file whose tests all run everywhere.
const ALWAYS: &str = "platforms";
/// The files that do not run in an export: they need the editor's library, windows or ENet, or read
/// the source.
const LEFT_OUT: [&str; 11] = [
    "api",
    "demo",
    "demo_contests",
    "demo_online",
    "demo_wheels",
    "examples",
    "recipes",
    "soak",
    "threaded",
    "tuner_dialog",
    "viewer",
];
/// Those that need a class that [`Target::WebThreads`] lacks.
const STRIPPED: [&str; 5] = ["debugging", "hosts", "online_race", "origin", "traffic"];
/// A release template may fail to undo connections between the engine's own classes, as after any RPC
/// (Godot's issue 123751). Only those callables have no name.
const ENGINES_ERROR: [&str; 2] =
    ["ERROR: Attempt to disconnect a nonexistent connection", "callable: ''."];

/// The first test of each file, on the two engines in turn, or `all` on both.
pub fn trials(release: &'static Release, target: Target, all: bool) -> Result<Vec<Trial>> {
    let games = Arc::<Mutex<[Option<Game>; 2]>>::default();
    let mut trials = Vec::new();
    for (index, (file, cases)) in SUITE.files()?.into_iter().enumerate() {
        let is_stripped = target == Target::WebThreads && STRIPPED.contains(&file.as_str());
        if is_stripped || LEFT_OUT.contains(&file.as_str()) {
            continue;
        }
        let mut cases = cases?;
        if !all && file != ALWAYS {
            let first = cases[0].test.clone();
            cases.retain(|case| case.test == first);
            cases = vec![cases.swap_remove(index % cases.len())];
        }
        for mut case in cases {
            case.deadline *= SLOWNESS;
            let games = games.clone();
            let name = format!("{target:?}::{}", case.name());
            trials.push(Trial::test(name, move || {
                let mut games = games.lock().map_err(|_| "an export has panicked")?;
                let game = match &mut games[case.engine as usize] {
                    Some(game) => game.clone(),
                    none => {
                        none.insert(export(release, target, case.engine).map_err(failed)?).clone()
                    }
                };
                drop(games);
                run(&game, &case).map_err(failed)
            }));
        }
    }
    Ok(trials)
}

pub fn failed(error: anyhow::Error) -> Failed {
    format!("{error:#}").into()
}

fn export(release: &Release, target: Target, engine: Engine) -> Result<Game> {
    let stage = SUITE
        .recipe("test-on")
        .setting("application/config/name", "\"Game\"")
        .setting("application/run/main_loop_type", "\"RunCase\"")
        .setting("application/run/main_scene", "\"res://support/nothing.tscn\"")
        .setting("rendering/textures/vram_compression/import_etc2_astc", "true");
    release.export(stage, target, &format!("{target:?}-{}", engine.name()), |preset| {
        preset.setting("custom_features", engine.name()).setting("include_filter", "*.vrec,*.csv")
    })
}

fn run(game: &Game, case: &Case) -> Result<()> {
    let mut arguments = vec!["--headless".into(), "--fixed-fps".into(), case.fps.to_string()];
    arguments.extend(SUITE.arguments(case));
    let Outcome { ending, log } = game.run(&arguments, case.deadline)?;
    let [start, end] = ENGINES_ERROR;
    let log = log.text().lines().filter(|it| !(it.starts_with(start) && it.ends_with(end)));
    let Verdict { problems, log, .. } = Verdict::new(Outcome { ending, log: log.collect() });
    if problems.is_empty() {
        return Ok(());
    }
    Err(anyhow!("{}\n\nGodot's log:\n{}", problems.join("\n"), log.excerpt()))
}
