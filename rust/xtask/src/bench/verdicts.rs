//! A table of figures against their targets.

use super::tables;

/// The round trips that most targets are for, in milliseconds. Limits come in this order.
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
    /// Which of a figure's two limits holds at that round trip, if either does.
    column: Option<usize>,
    subject: String,
}

impl Verdicts {
    pub fn on<'a>(&'a mut self, engine: &'a str, round_trip: u32, subject: &str) -> Judge<'a> {
        let column = ROUND_TRIPS.iter().position(|trip| *trip == round_trip);
        Judge { verdicts: self, engine, round_trip, column, subject: subject.to_owned() }
    }

    pub fn table(self, title: &str) -> String {
        let header = ["Engine", "Round trip", "Figure", "Measured", "Target", "Verdict"];
        tables::table(title, &header, self.rows)
    }
}

impl Judge<'_> {
    /// For limits of which the first holds up to 100 ms, and the second at any round trip beyond.
    pub fn near_or_far(self) -> Self {
        Self { column: Some(usize::from(self.round_trip > ROUND_TRIPS[0])), ..self }
    }

    /// Adds a figure that has no target.
    pub fn note(&mut self, figure: &str, measured: f64) {
        self.add(figure, measured, String::new(), None);
    }

    /// Adds a figure that may have upper limits.
    pub fn report(&mut self, figure: &str, measured: f64, limits: Option<[f64; 2]>) {
        match limits {
            Some(limits) => self.at_most(figure, measured, limits),
            None => self.note(figure, measured),
        }
    }

    pub fn at_most(&mut self, figure: &str, measured: f64, limits: [f64; 2]) {
        if let Some(limit) = self.limit(limits) {
            self.add(figure, measured, format!("≤ {limit}"), Some(measured <= limit));
        }
    }

    pub fn at_least(&mut self, figure: &str, measured: f64, limits: [f64; 2]) {
        if let Some(limit) = self.limit(limits) {
            self.add(figure, measured, format!("≥ {limit}"), Some(measured >= limit));
        }
    }

    fn limit(&self, limits: [f64; 2]) -> Option<f64> {
        let limit = limits[self.column?];
        limit.is_finite().then(|| (limit * 1000.0).round() / 1000.0)
    }

    fn add(&mut self, figure: &str, measured: f64, target: String, is_met: Option<bool>) {
        self.verdicts.rows.push(vec![
            self.engine.to_owned(),
            format!("{} ms", self.round_trip),
            format!("{}: {figure}", self.subject),
            format!("{measured:.3}"),
            target,
            is_met.map_or("", |it| if it { "met" } else { "MISSED" }).to_owned(),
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
