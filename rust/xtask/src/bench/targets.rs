//! The default profile's results against the project's targets.

use super::results::{Crash, Drive, Results, groups, mean, percentile};
use super::tables;

/// One of two limits, for the round trips that have targets.
fn limit(round_trip: u32, limits: [f64; 2]) -> Option<f64> {
    [100, 250].iter().position(|trip| *trip == round_trip).map(|index| limits[index])
}

pub fn table(results: &Results) -> String {
    let mut rows = Vec::new();
    let mut judge = |engine: &str, round_trip, name: String, measured: f64, limits| {
        rows.extend(limit(round_trip, limits).map(|limit| {
            let verdict = if measured <= limit { "met" } else { "MISSED" };
            vec![
                engine.to_owned(),
                format!("{round_trip} ms"),
                name,
                format!("{measured:.3}"),
                limit.to_string(),
                verdict.to_owned(),
            ]
        }));
    };

    let traces =
        results.drives.iter().filter(|drive| drive.kind == "trace" && drive.method == "default");
    for ((engine, trip), runs) in groups(traces, |drive| (&drive.engine, drive.round_trip)) {
        let mut drive = |name, figure: fn(&Drive) -> f64, limits| {
            judge(engine, trip, format!("trace: {name}"), mean(&runs, figure), limits)
        };
        drive("mean gap, m", |drive| drive.gap, [0.15, 0.25]);
        drive("ripple, m/s", |drive| drive.ripple, [0.4, 0.7]);
        drive("bytes a second", |drive| drive.bytes, [1200.0; 2]);
        drive("mean angle, °", |drive| drive.angle, [2.0, 5.0]);
    }

    let crashes = results.crashes.iter().filter(|crash| crash.method == "default");
    for ((engine, mode, trip), runs) in
        groups(crashes, |crash| (&crash.engine, &crash.mode, crash.round_trip))
    {
        let mut crash = |name, measured, limits| {
            judge(engine, trip, format!("{mode}: {name}"), measured, limits)
        };
        let at = |share, figure: fn(&Crash) -> f64| percentile(&runs, share, figure);
        let (median, worst) = if engine == "jolt" && mode == "steady" {
            ([0.3, 0.4], [1.5, 2.0])
        } else {
            ([0.8, 1.0], [2.5, 3.0])
        };
        crash("outcome median, m", at(0.5, |crash| crash.outcome), median);
        crash("outcome 90th, m", at(0.9, |crash| crash.outcome), worst);
        let apart = if mode == "relayed" { [0.3, 0.5] } else { [0.2, 0.4] };
        crash("disagreement median, m", at(0.5, |crash| crash.disagreement), apart);
        crash("energy gain 90th, %", at(0.9, |crash| crash.energy * 100.0), [2.0, 2.0]);
        if mode == "steady" {
            crash(
                "missed or invented, %",
                mean(&runs, |crash| f64::from(crash.missed) * 100.0),
                [0.0, 1.0],
            );
        }
    }
    tables::table(
        "Targets",
        &["Engine", "Round trip", "Figure", "Measured", "At most", "Verdict"],
        rows,
    )
}
