//! The results as Markdown tables.

use super::results::{Crash, Drive, Results, groups, mean, percentile};

pub fn all(results: &Results) -> String {
    drives(&results.drives) + &crashes(&results.crashes) + &crashes_by_kind(&results.crashes)
}

/// A table under a heading, with its columns padded for a terminal; nothing if it has no rows.
pub fn table(title: &str, header: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let widths: Vec<usize> = (0..header.len())
        .map(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .fold(header[column].chars().count(), usize::max)
        })
        .collect();
    let line = |cells: Vec<String>| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} "));
        padded.collect::<String>() + "|\n"
    };
    let header = line(header.iter().map(|cell| cell.to_string()).collect());
    let rule = line(widths.iter().map(|width| "-".repeat(*width)).collect());
    format!("\n## {title}\n\n{header}{rule}{}", rows.into_iter().map(line).collect::<String>())
}

/// One figure for each round trip, as in "0.02 / 0.03 / 0.08".
fn across<T>(trips: &[(u32, Vec<&T>)], decimals: usize, figure: impl Fn(&[&T]) -> f64) -> String {
    let figures: Vec<_> =
        trips.iter().map(|(_, runs)| format!("{:.decimals$}", figure(runs))).collect();
    figures.join(" / ")
}

fn round_trips<T>(runs: &[T], round_trip: impl Fn(&T) -> u32) -> String {
    let trips: Vec<_> = groups(runs, round_trip).iter().map(|(trip, _)| trip.to_string()).collect();
    trips.join(" / ") + " ms"
}

fn drives(drives: &[Drive]) -> String {
    let rows = groups(drives, |drive| (&drive.engine, &drive.kind, &drive.method)).into_iter().map(
        |((engine, kind, method), runs)| {
            let trips = groups(runs.iter().copied(), |drive| drive.round_trip);
            let column = |decimals, figure: fn(&Drive) -> f64| {
                across(&trips, decimals, |runs| mean(runs, figure))
            };
            vec![
                engine.clone(),
                kind.clone(),
                method.clone(),
                column(3, |drive| drive.gap),
                column(2, |drive| drive.worst_gap),
                column(1, |drive| drive.clock_error * 1000.0),
                column(2, |drive| drive.ripple),
                column(1, |drive| drive.angle),
                column(2, |drive| drive.slide),
                column(2, |drive| drive.turning),
                column(2, |drive| drive.wag),
                column(2, |drive| drive.height),
                format!("{:.0}", mean(&runs, |drive| drive.bytes)),
            ]
        },
    );
    table(
        &format!("Drives at {}", round_trips(drives, |drive| drive.round_trip)),
        &[
            "Engine",
            "Drive",
            "Method",
            "Mean gap, m",
            "Largest gap, m",
            "Clock error, ms",
            "Ripple, m/s",
            "Angle, °",
            "Slide, m/s",
            "Turning",
            "Wag",
            "Height error, m",
            "Bytes/s",
        ],
        rows.collect(),
    )
}

const CRASH_COLUMNS: [&str; 8] = [
    "Outcome median, m",
    "Outcome 90th, m",
    "Floor median, 90th",
    "Disagreement, m",
    "Clock error, ms",
    "Slide, m/s",
    "Energy 90th, %",
    "Missed",
];

fn crash_row(labels: [&String; 3], runs: Vec<&Crash>) -> Vec<String> {
    let trips = groups(runs, |crash| crash.round_trip);
    let column = |decimals, share, figure: fn(&Crash) -> f64| {
        across(&trips, decimals, |runs| percentile(runs, share, figure))
    };
    let floor = |share| percentile(&trips[0].1, share, |crash| crash.floor);
    let missed = across(&trips, 0, |runs| runs.iter().filter(|crash| crash.missed).count() as f64);
    let figures = [
        column(2, 0.5, |crash| crash.outcome),
        column(2, 0.9, |crash| crash.outcome),
        format!("{:.2}, {:.2}", floor(0.5), floor(0.9)),
        column(2, 0.5, |crash| crash.disagreement),
        column(1, 0.5, |crash| crash.clock_error * 1000.0),
        column(2, 0.5, |crash| crash.slide),
        column(1, 0.9, |crash| crash.energy * 100.0),
        format!("{missed} of {}", trips[0].1.len()),
    ];
    labels.into_iter().cloned().chain(figures).collect()
}

fn crashes(crashes: &[Crash]) -> String {
    let rows = groups(crashes, |crash| [&crash.engine, &crash.mode, &crash.method]);
    table(
        &format!("Crashes at {}", round_trips(crashes, |crash| crash.round_trip)),
        &[&["Engine", "Mode", "Method"][..], &CRASH_COLUMNS].concat(),
        rows.into_iter().map(|(labels, runs)| crash_row(labels, runs)).collect(),
    )
}

fn crashes_by_kind(crashes: &[Crash]) -> String {
    let default = crashes.iter().filter(|crash| crash.method == "default");
    let rows = groups(default, |crash| [&crash.engine, &crash.kind, &crash.method]);
    table(
        "Crashes by kind, all modes together",
        &[&["Engine", "Crash", "Method"][..], &CRASH_COLUMNS].concat(),
        rows.into_iter().map(|(labels, runs)| crash_row(labels, runs)).collect(),
    )
}
