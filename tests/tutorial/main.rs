//! The scripts of `docs/tutorial.md`, in the scenes that it has its reader make, and the manual's recipes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use xtask::bench::processes::free_port;
use xtask::godot::{Godot, Run};
use xtask::{Addon, Engine, Profile, Stage, workspace};

#[test]
fn the_tutorial_leads_to_two_networked_cars_and_passing_tests() -> Result<()> {
    let (godot, addon) = (Godot::find()?, Addon::build(Profile::Dev)?);
    let page = fs::read_to_string(workspace::root().join("docs/tutorial.md"))?;
    let page = page.replace("24680", &free_port()?.to_string());
    let scripts = blocks(&page, "gdscript");
    let project = stage(&scripts, &godot, &addon)?;

    let play = |arguments: &[&str]| {
        let mut command = godot.command(&project);
        command.args(["--headless", "--script", "res://player.gd"]).args(arguments);
        places::<2>(&finish(command)?)
    };
    let (host, client) = thread::scope(|scope| {
        let host = scope.spawn(|| play(&[]));
        let client = play(&["--join"]);
        (host.join().expect("the host's thread"), client)
    });
    let (host, client) = (host?, client?);
    for (index, ([x, z], seen)) in host.into_iter().zip(client).enumerate() {
        assert!((x - 4.0 * index as f64).abs() < 0.3 && z > 2.0, "{host:?}");
        assert!((x - seen[0]).hypot(z - seen[1]) < 0.2, "{host:?} {client:?}");
    }

    let mut command = godot.command(&project);
    command.args(blocks(&page, "sh")[0].split_whitespace().skip(1));
    assert!(finish(command)?.contains("\n2 passed, 0 failed"));

    fs::write(project.join("car.gd"), scripts[0])?;
    fs::write(project.join("main.gd"), scripts[1])?;
    let alone = finish(godot.headless(&project, "res://single_player.gd", 60))?;
    assert!(places::<1>(&alone)?[0][1] > 5.0, "{alone}");
    Ok(())
}

/// Scene tests run these. Each names its page in its second line.
#[test]
fn the_recipes_are_as_in_the_manual() -> Result<()> {
    let root = workspace::root();
    for (name, path) in xtask::list_files(&root.join("tests/project/support/recipes"))? {
        let script = fs::read_to_string(path)?;
        let (heading, code) = script.split_once("\n\n").context("no heading")?;
        let page = heading.rsplit(' ').next().context("no page")?.trim_end_matches('.');
        let page = fs::read_to_string(root.join(page))?;
        assert!(blocks(&page, "gdscript").iter().any(|it| it.trim() == code.trim()), "{name:?}");
    }
    Ok(())
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A script whose first line is a comment is in its final form, and that comment is its name.
fn stage(scripts: &[&str], godot: &Godot, addon: &Addon) -> Result<PathBuf> {
    let source = tempfile::tempdir()?;
    for (name, path) in xtask::list_files(&workspace::root().join("tests/tutorial/project"))? {
        fs::copy(path, source.path().join(name))?;
    }
    for script in scripts {
        if let Some(name) = script.lines().next().and_then(|line| line.strip_prefix("# ")) {
            fs::write(source.path().join(Path::new(name)), script)?;
        }
    }
    Stage::new("tutorial", source.path(), Engine::Jolt).prepare(godot, addon)
}

fn finish(command: Command) -> Result<String> {
    let outcome = Run::new(command, Duration::from_secs(120)).finish()?;
    outcome.require(|_| false)?;
    Ok(outcome.log.text().to_owned())
}

fn places<const CARS: usize>(log: &str) -> Result<[[f64; 2]; CARS]> {
    let line = log.lines().find_map(|line| line.strip_prefix("PLACES "));
    let places: Vec<[f64; 2]> = serde_json::from_str(line.with_context(|| log.to_owned())?)?;
    places.try_into().ok().context("another number of cars")
}
