//! A table of figures against their targets.

use super::tables;

/// The round trips that have targets, in milliseconds. Limits come in this order.
const ROUND_TRIPS: [u32; 2] = [100, 250];
/// In place of an upper limit, at a round trip where the figure has none.
pub const NO_LIMIT: f64 = f64::INFINITY;

#[derive(Default)]
pub struct Verdicts {
    rows: Vec<Vec<String>>,
}

/// Adds the verdicts on one subject, for one engine and round trip.
pub struct Judge<'a> {
    verdicts: &'a mut Verdicts,
    engine: &'a str,
    round_trip: u32,
    subject: String,
}

impl Verdicts {
    pub fn on<'a>(&'a mut self, engine: &'a str, round_trip: u32, subject: &str) -> Judge<'a> {
        Judge { verdicts: self, engine, round_trip, subject: subject.to_owned() }
    }

    pub fn table(self) -> String {
        let header = ["Engine", "Round trip", "Figure", "Measured", "Target", "Verdict"];
        tables::table("Targets", &header, self.rows)
    }
}

impl Judge<'_> {
    pub fn at_most(&mut self, figure: &str, measured: f64, limits: [f64; 2]) {
        if let Some(limit) = self.limit(limits) {
            self.add(figure, measured, format!("≤ {limit}"), measured <= limit);
        }
    }

    pub fn at_least(&mut self, figure: &str, measured: f64, limits: [f64; 2]) {
        if let Some(limit) = self.limit(limits) {
            self.add(figure, measured, format!("≥ {limit}"), measured >= limit);
        }
    }

    fn limit(&self, limits: [f64; 2]) -> Option<f64> {
        let limit = limits[ROUND_TRIPS.iter().position(|trip| *trip == self.round_trip)?];
        limit.is_finite().then(|| (limit * 1000.0).round() / 1000.0)
    }

    fn add(&mut self, figure: &str, measured: f64, target: String, is_met: bool) {
        self.verdicts.rows.push(vec![
            self.engine.to_owned(),
            format!("{} ms", self.round_trip),
            format!("{}: {figure}", self.subject),
            format!("{measured:.3}"),
            target,
            if is_met { "met" } else { "MISSED" }.to_owned(),
        ]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_judged_by_the_limit_of_its_round_trip_if_there_is_one() {
        let mut verdicts = Verdicts::default();
        for round_trip in [50, 100, 250] {
            let mut judge = verdicts.on("jolt", round_trip, "leaning");
            judge.at_least("distance", 1.5, [1.6, 1.2]);
            judge.at_most("gap", 0.5, [0.5, NO_LIMIT]);
            judge.at_most("not measured", f64::NAN, [NO_LIMIT, 1.0]);
        }
        let found: Vec<_> = verdicts.rows.iter().map(|row| [&row[4], &row[5]]).collect();
        let expected = [["≥ 1.6", "MISSED"], ["≤ 0.5", "met"], ["≥ 1.2", "met"], ["≤ 1", "MISSED"]];
        assert_eq!(found, expected);
    }
}
