//! How late and how often a vehicle's snapshots arrive.

/// The weight of one snapshot in the running means.
const WEIGHT: f64 = 0.1;
/// How far above the mean one snapshot counts, so that the burst after a stall is not taken for
/// lag.
const OUTLIER: f64 = 0.1;

/// Running means of the age of snapshots on arrival and of the time between them.
#[derive(Debug, Default)]
pub(super) struct Cadence {
    lag: Option<f64>,
    interval: Option<f64>,
}

impl Cadence {
    pub fn arrived(&mut self, age: f64, since_last: Option<f64>) {
        blend(&mut self.lag, age.max(0.0));
        if let Some(interval) = since_last {
            blend(&mut self.interval, interval);
        }
    }

    pub fn lag(&self) -> f64 {
        self.lag.unwrap_or(0.0)
    }

    /// How old the newest snapshot normally gets before the next replaces it.
    pub fn expected_age(&self, send_rate: f64) -> f64 {
        self.lag() + self.interval.unwrap_or(0.0).max(send_rate.recip())
    }
}

fn blend(mean: &mut Option<f64>, value: f64) {
    *mean = Some(mean.map_or(value, |mean| mean + WEIGHT * (value - mean).min(OUTLIER)));
}
