//! Separate Godot processes on loopback. They run in real time on a machine that may be busy, so
//! the limits here are loose; `cargo xtask bench` has the figures.

mod demo;
mod enet;
mod freeze;
mod hosts;
mod kicks;
mod online_race;
mod party;
mod tracks;
mod transports;
mod values;

use std::sync::LazyLock;

use xtask::bench::processes::Lab;
use xtask::godot::Godot;
use xtask::{Addon, Profile};

static LAB: LazyLock<Lab> = LazyLock::new(|| {
    let (godot, addon) = (Godot::find().unwrap(), Addon::build(Profile::Dev).unwrap());
    Lab::new(&godot, &addon).unwrap()
});
