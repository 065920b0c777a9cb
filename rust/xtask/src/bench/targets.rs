//! The default profile's results against the project's targets.

use super::results::{Contact, Crash, Drive, Race, Results, groups, mean, percentile};
use super::verdicts::{NO_LIMIT, Verdicts};

/// Some targets are to stay within this factor of what peers that tick together have scored.
const ALLOWANCE: f64 = 1.15;
/// A tow is stable while no car goes faster than this many times the top speed offline.
const STABLE: f64 = 1.5;

pub fn table(results: &Results) -> String {
    let mut verdicts = Verdicts::default();
    drives(&results.drives, &mut verdicts);
    crashes(&results.crashes, &mut verdicts);
    races(&results.races, &mut verdicts);
    contacts(&results.contacts, &mut verdicts);
    verdicts.table("Targets")
}

fn near(scored: [f64; 2]) -> [f64; 2] {
    scored.map(|figure| figure * ALLOWANCE)
}

fn drives(drives: &[Drive], verdicts: &mut Verdicts) {
    let traces = drives.iter().filter(|drive| drive.kind == "trace" && drive.method == "default");
    for ((engine, trip), runs) in groups(traces, |drive| (&drive.engine, drive.round_trip)) {
        let mut judge = verdicts.on(engine, trip, "trace");
        judge.at_most("mean gap, m", mean(&runs, |drive| drive.gap), near([0.05, 0.11]));
        judge.at_most("ripple, m/s", mean(&runs, |drive| drive.ripple), near([0.33, 0.56]));
        judge.at_most("bytes a second", mean(&runs, |drive| drive.bytes), [700.0; 2]);
        judge.at_most("mean angle, °", mean(&runs, |drive| drive.angle), [2.0, 5.0]);
    }
}

/// For the median outcome error, its 90th percentile, and the median disagreement.
fn crash_limits(engine: &str, mode: &str) -> [[f64; 2]; 3] {
    match (engine, mode) {
        ("jolt", "steady") => [[0.08, 0.1], [0.5, 0.6], [0.2, 0.4]],
        ("jolt", "evasive") => [[0.15, 0.3], [1.4, 1.7], [0.2, 0.4]],
        ("jolt", _) => [[0.8, 1.0], [2.5, 3.0], [0.3, 0.5]],
        (_, "steady") => [[0.02, 0.02], [0.41, 0.32], [0.02, 0.03]].map(near),
        (_, "evasive") => [[0.05, 0.19], [0.35, 1.63], [0.03, 0.15]].map(near),
        _ => [[0.02, 0.04], [0.53, 0.64], [0.03, 0.05]].map(near),
    }
}

fn crashes(crashes: &[Crash], verdicts: &mut Verdicts) {
    let crashes = crashes.iter().filter(|crash| crash.method == "default");
    for ((engine, mode, trip), runs) in
        groups(crashes, |crash| (&crash.engine, &crash.mode, crash.round_trip))
    {
        let mut judge = verdicts.on(engine, trip, mode);
        let at = |share, figure: fn(&Crash) -> f64| percentile(&runs, share, figure);
        let [median, worst, apart] = crash_limits(engine, mode);
        let energy = if engine == "jolt" && mode == "steady" { near([0.2; 2]) } else { [2.0; 2] };
        judge.at_most("outcome median, m", at(0.5, |crash| crash.outcome), median);
        judge.at_most("outcome 90th, m", at(0.9, |crash| crash.outcome), worst);
        judge.at_most("disagreement median, m", at(0.5, |crash| crash.disagreement), apart);
        judge.at_most("energy gain 90th, %", at(0.9, |crash| crash.energy * 100.0), energy);
        if mode == "steady" {
            let missed = mean(&runs, |crash| f64::from(crash.missed) * 100.0);
            judge.at_most("missed or invented, %", missed, [0.0; 2]);
        }
    }
}

fn races(races: &[Race], verdicts: &mut Verdicts) {
    for race in races.iter().filter(|race| race.method == "default") {
        let [gap, high_gap, worst_gap, spun, teleports] = if race.mode == "server" {
            [[0.12, 0.6], [0.5, 2.5], [2.0, 6.0], [5.0, 10.0], [0.0, NO_LIMIT]]
        } else {
            [[0.12, 0.3], [0.45, 1.3], [1.5, 4.0], [2.0, 5.0], [0.0, 0.0]]
        };
        let subject = format!("{}, {}", race.track, race.mode);
        let mut judge = verdicts.on(&race.engine, race.round_trip, &subject);
        judge.at_most("mean gap, m", race.gap, gap);
        judge.at_most("gap 99th, m", race.high_gap, high_gap);
        judge.at_most("largest gap, m", race.worst_gap, worst_gap);
        let extra_spins = (race.spins - race.offline_spins).max(0.0);
        let label = format!("spun beyond offline, % of {}", race.cars);
        judge.at_most(&label, extra_spins / f64::from(race.cars) * 100.0, spun);
        judge.at_most("teleports", race.teleports, teleports);
    }
}

/// Each figure is that of the worst run.
fn contacts(contacts: &[Contact], verdicts: &mut Verdicts) {
    let contacts = contacts.iter().filter(|run| run.method == "default");
    for ((engine, kind, mode, trip), runs) in
        groups(contacts, |run| (&run.engine, &run.kind, &run.mode, run.round_trip))
    {
        let mut judge = verdicts.on(engine, trip, &format!("{kind}, {mode}"));
        let most = |figure: fn(&Contact) -> f64| percentile(&runs, 1.0, figure);
        match kind.as_str() {
            "leaning" => {
                let least = percentile(&runs, 0.0, |run| run.least_distance.unwrap_or(f64::NAN));
                judge.at_least("least distance, m", least, [1.6, 1.2]);
            }
            "tow_rope" | "tow_cable" | "tow_joint" => {
                let off = most(|run| run.travel_error * 100.0);
                judge.at_most("distance against offline, %", off, [15.0, NO_LIMIT]);
                judge.at_most("extra surge, m/s²", most(|run| run.extra_surge), [3.0, NO_LIMIT]);
                let ratio = most(|run| run.speed_ratio);
                judge.at_most("top speed, times offline", ratio, [STABLE; 2]);
            }
            "boost_pad" => judge.at_most("largest gap, m", most(|run| run.worst_gap), [0.4, 0.8]),
            "ball_shot" => judge.at_most("teleports", most(|run| run.teleports), [0.0; 2]),
            "loop" => {
                let outside = most(|run| run.outside_loop.unwrap_or(f64::NAN));
                judge.at_most("outside it, m", outside, [0.0; 2]);
            }
            _ => {}
        }
    }
}
