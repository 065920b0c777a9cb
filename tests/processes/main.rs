//! Separate Godot processes on loopback. They run in real time on a machine that may be busy, so
//! the limits here are loose; `cargo xtask bench` has the figures.

mod demo;
mod transports;

use std::sync::{LazyLock, Mutex, MutexGuard};

use xtask::bench::processes::{self, Lab};
use xtask::godot::Godot;
use xtask::{Addon, Profile};

#[test]
#[ignore = "takes 45 s, and its figures need an idle machine"]
fn figures() -> anyhow::Result<()> {
    let _turn = lab();
    println!("{}", processes::measure(&Godot::find()?, &Addon::build(Profile::Dev)?)?);
    Ok(())
}

/// The tests take turns, so as not to stall each other's processes.
fn lab() -> MutexGuard<'static, Lab> {
    static LAB: LazyLock<Mutex<Lab>> = LazyLock::new(|| {
        let (godot, addon) = (Godot::find().unwrap(), Addon::build(Profile::Dev).unwrap());
        Mutex::new(Lab::new(&godot, &addon).unwrap())
    });
    LAB.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}
