//! The results of the races and the contact scenarios as Markdown tables.

use super::results::{Contact, Race, Results, groups, mean, percentile};
use super::tables::table;

/// The kinds that a figure tells something about, its label, and the figure.
type Detail = (&'static [&'static str], &'static str, fn(&Contact) -> Option<f64>);

const TOWS: &[&str] = &["tow_rope", "tow_cable", "tow_joint"];
const DETAILS: [Detail; 7] = [
    (&["leaning", "bump_draft", "shoving"], "least distance, m", |run| run.least_distance),
    (&["bump_draft", "ball_shot"], "distance against offline, %", travel_error),
    (TOWS, "distance against offline, %", travel_error),
    (TOWS, "extra surge, m/s²", |run| Some(run.extra_surge)),
    (TOWS, "top speed, times offline", |run| Some(run.speed_ratio)),
    (&["ball_match", "ball_shot"], "the ball jumps back, m", |run| Some(run.jump_back)),
    (&["loop"], "outside it, m", |run| run.outside_loop),
];

pub fn all(results: &Results) -> String {
    races(&results.races) + &contacts(&results.contacts) + &details(&results.contacts)
}

fn travel_error(run: &Contact) -> Option<f64> {
    Some(run.travel_error * 100.0)
}

fn header(subject: &'static str, rest: &[&'static str]) -> Vec<&'static str> {
    [&["Engine", subject, "Mode", "Method", "Round trip"], rest].concat()
}

fn row(
    (labels, round_trip): ([&String; 4], u32),
    figures: impl IntoIterator<Item = String>,
) -> Vec<String> {
    labels.into_iter().cloned().chain([format!("{round_trip} ms")]).chain(figures).collect()
}

fn cell(run: &Contact) -> ([&String; 4], u32) {
    ([&run.engine, &run.kind, &run.mode, &run.method], run.round_trip)
}

fn races(races: &[Race]) -> String {
    let rows = races.iter().map(|race| {
        let figures = [
            format!("{:.3} / {:.2} / {:.1}", race.gap, race.high_gap, race.worst_gap),
            format!("{:.1}", race.clock_error * 1000.0),
            format!("{} ({}) of {}", race.spins, race.offline_spins, race.cars),
            race.teleports.to_string(),
            format!("{:.0} ({:.0})", race.touching * 100.0, race.offline_touching * 100.0),
        ];
        row(([&race.engine, &race.track, &race.mode, &race.method], race.round_trip), figures)
    });
    let columns = [
        "Gap: mean / 99th / largest, m",
        "Clock error, ms",
        "Spun (offline)",
        "Teleports",
        "Touching (offline), %",
    ];
    table("Pack races", &header("Track", &columns), rows.collect())
}

fn contacts(contacts: &[Contact]) -> String {
    let rows = groups(contacts, cell).into_iter().map(|(labels, runs)| {
        let average = |figure: fn(&Contact) -> f64| mean(&runs, figure);
        let figures = [
            format!(
                "{:.3} / {:.2} / {:.2}",
                average(|run| run.gap),
                average(|run| run.high_gap),
                percentile(&runs, 1.0, |run| run.worst_gap)
            ),
            format!("{:.1}", average(|run| run.clock_error) * 1000.0),
            format!("{} in {}", runs.iter().map(|run| run.teleports).sum::<f64>(), runs.len()),
            format!(
                "{:.0} ({:.0})",
                average(|run| run.touching) * 100.0,
                average(|run| run.offline_touching) * 100.0
            ),
        ];
        row(labels, figures)
    });
    let columns = [
        "Gap: mean / a run's 99th / largest, m",
        "Clock error, ms",
        "Teleports in runs",
        "Touching (offline), %",
    ];
    table("Contacts", &header("Scenario", &columns), rows.collect())
}

fn details(contacts: &[Contact]) -> String {
    let mut rows = Vec::new();
    for (labels, runs) in groups(contacts, cell) {
        for (kinds, label, figure) in DETAILS {
            if kinds.contains(&runs[0].kind.as_str()) {
                let at = |share| percentile(&runs, share, |run| figure(run).unwrap_or(f64::NAN));
                let spread = format!("{:.2} / {:.2} / {:.2}", at(0.0), at(0.5), at(1.0));
                rows.push(row(labels, [label.to_owned(), spread]));
            }
        }
    }
    table("Contacts in detail", &header("Scenario", &["Figure", "Least / median / most"]), rows)
}
