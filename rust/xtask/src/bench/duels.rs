//! The benchmark's `duels` part: whether long contact ends as it would offline.

use anyhow::Result;

use super::measured::{Measured, Over};
use super::verdicts::{Judge, Verdicts};
use crate::godot::Godot;
use crate::{Addon, process};

const ROUND_TRIPS: [u32; 3] = [100, 200, 300];
const SUBJECTS: [&str; 7] = ["driver", "server", "corner", "leaning", "pack", "bad line", "ball"];
const WORST: Over = Over::Percentile(1.0);
const HIGH: Over = Over::Percentile(0.9);

/// Measures so many `duels` and so many `races` on each track, and gives the table.
pub fn run(godot: &Godot, addon: &Addon, seed: u32, duels: u32, races: u32) -> Result<String> {
    process::announce("Playing duels and other long contact on both physics engines");
    let (script, arguments) = ("res://support/contact_bench.gd", [seed, duels, races]);
    let mut verdicts = Verdicts::default();
    for measured in Measured::on_each_engine(script, &arguments, godot, addon)? {
        for trip in ROUND_TRIPS {
            for subject in SUBJECTS.into_iter().filter(|it| measured.has(trip.into(), it)) {
                let judge = verdicts.on(measured.engine.name(), trip, subject).near_or_far();
                add(judge, subject, |name, over| measured.figure(trip.into(), subject, name, over));
            }
        }
    }
    Ok(verdicts.table("Duels and long contact"))
}

/// Adds the figures `of` one subject.
fn add(mut judge: Judge, subject: &str, of: impl Fn(&str, Over) -> f64) {
    let percent = |name| of(name, Over::Mean) * 100.0;
    match subject {
        "corner" => {
            judge.at_most("overlap beyond offline, m", of("overlap", WORST), [0.3, 0.4]);
            judge.note("teleports", of("teleports", Over::Sum));
        }
        "leaning" => {
            judge.at_least("least distance, m", of("distance", Over::Percentile(0.0)), [1.5, 1.3]);
            judge.note("its median, m", of("distance", Over::Percentile(0.5)));
        }
        "pack" => {
            let touching = percent("touching") / of("offline", Over::Mean);
            judge.at_most("spun beyond offline, %", percent("spins"), [1.0, 3.0]);
            judge.at_least("ticks in contact, % of offline", touching, [85.0, 75.0]);
        }
        "bad line" => {
            judge.at_most("the others' cars spun beyond offline, %", percent("spins"), [1.0; 2]);
        }
        "ball" => {
            judge.at_most("over 1 m off, s", of("time_off", WORST), [0.4, 0.6]);
            judge.at_most("teleports", of("teleports", Over::Sum), [0.0; 2]);
        }
        mode => {
            let limits = if mode == "server" { [4.0, 8.0] } else { [3.0, 5.0] };
            judge.at_most("clear duels that end otherwise, %", percent("wrong"), limits);
            judge.note("harmless duels", of("harmless", Over::Sum));
            judge.note("those that throw a car", of("invented", Over::Sum));
            judge.note("hard duels", of("hard", Over::Sum));
            judge.note("those that throw none", of("missed", Over::Sum));
            judge.at_most("overlap on a screen, 90th, m", of("overlap", HIGH), [0.15, 0.2]);
            judge.at_most("of the real cars, 90th, m", of("real_overlap", HIGH), [0.15, 0.45]);
        }
    }
}
