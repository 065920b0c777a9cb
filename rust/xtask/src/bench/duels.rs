//! The benchmark's `duels` part: whether long contact ends as it would offline.

use anyhow::Result;

use super::measured::{Measured, Over};
use super::tables;
use crate::godot::Godot;
use crate::{Addon, process};

const WORST: Over = Over::Percentile(1.0);
const HIGH: Over = Over::Percentile(0.9);

/// A figure's target at one round trip.
#[derive(Clone, Copy)]
enum Target {
    None,
    AtMost(f64),
    AtLeast(f64),
}

/// Measures so many `duels` and so many `races` on each track, and gives the table.
pub fn run(godot: &Godot, addon: &Addon, seed: u32, duels: u32, races: u32) -> Result<String> {
    process::announce("Playing duels and other long contact on both physics engines");
    let (script, arguments) = ("res://support/contact_bench.gd", [seed, duels, races]);
    let mut table = Vec::new();
    for measured in Measured::on_each_engine(script, &arguments, godot, addon)? {
        for trip in [100.0, 200.0, 300.0] {
            for (label, value, target) in figures(&measured, trip) {
                let (limit, is_met) = match target {
                    _ if !measured.has(trip, label.split(':').next().unwrap_or_default()) => {
                        continue;
                    }
                    Target::None => (String::new(), None),
                    Target::AtMost(limit) => (format!("≤ {limit}"), Some(value <= limit)),
                    Target::AtLeast(limit) => (format!("≥ {limit}"), Some(value >= limit)),
                };
                let verdict = is_met.map_or("", |it| if it { "met" } else { "MISSED" });
                let (engine, trip) = (measured.engine.name().to_owned(), format!("{trip} ms"));
                table.push(vec![
                    engine,
                    trip,
                    label,
                    format!("{value:.3}"),
                    limit,
                    verdict.to_owned(),
                ]);
            }
        }
    }
    let header = ["Engine", "Round trip", "Figure", "Measured", "Target", "Verdict"];
    Ok(tables::table("Duels and long contact", &header, table))
}

/// Each figure at one round trip: its label, which begins with its subject, its value and its target.
fn figures(measured: &Measured, trip: f64) -> Vec<(String, f64, Target)> {
    let of = |subject, name, over| measured.figure(trip, subject, name, over);
    let by_trip = |near, far| if trip <= 100.0 { near } else { far };
    let (at_most, at_least) = (
        |near, far| Target::AtMost(by_trip(near, far)),
        |near, far| Target::AtLeast(by_trip(near, far)),
    );
    let mut all = Vec::new();
    let mut add = |subject: &str, label, value, target| {
        all.push((format!("{subject}: {label}"), value, target))
    };
    for (mode, wrong) in [("driver", at_most(3.0, 5.0)), ("server", at_most(4.0, 8.0))] {
        add(
            mode,
            "clear duels that end otherwise, %",
            of(mode, "wrong", Over::Mean) * 100.0,
            wrong,
        );
        for (name, label) in [
            ("harmless", "harmless duels"),
            ("invented", "those that throw a car"),
            ("hard", "hard duels"),
            ("missed", "those that throw none"),
        ] {
            add(mode, label, of(mode, name, Over::Sum), Target::None);
        }
        add(mode, "overlap on a screen, 90th, m", of(mode, "overlap", HIGH), at_most(0.15, 0.2));
        add(mode, "of the real cars, 90th, m", of(mode, "real_overlap", HIGH), at_most(0.15, 0.45));
    }
    add("corner", "overlap beyond offline, m", of("corner", "overlap", WORST), at_most(0.3, 0.4));
    add("corner", "teleports", of("corner", "teleports", Over::Sum), Target::None);
    let distance = |share| of("leaning", "distance", Over::Percentile(share));
    add("leaning", "least distance, m", distance(0.0), at_least(1.5, 1.3));
    add("leaning", "its median, m", distance(0.5), Target::None);
    let touching = of("pack", "touching", Over::Mean) / of("pack", "offline", Over::Mean);
    add(
        "pack",
        "spun beyond offline, %",
        of("pack", "spins", Over::Mean) * 100.0,
        at_most(1.0, 3.0),
    );
    add("pack", "ticks in contact, % of offline", touching * 100.0, at_least(85.0, 75.0));
    let spins = of("bad line", "spins", Over::Mean) * 100.0;
    add("bad line", "the others' cars spun beyond offline, %", spins, Target::AtMost(1.0));
    add("ball", "over 1 m off, s", of("ball", "time_off", WORST), at_most(0.4, 0.6));
    add("ball", "teleports", of("ball", "teleports", Over::Sum), Target::AtMost(0.0));
    all
}
