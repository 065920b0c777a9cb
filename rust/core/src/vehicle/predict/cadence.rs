//! How late and how often a vehicle's snapshots arrive.

/// The weight of one snapshot in the running means.
const WEIGHT: f64 = 0.1;
/// How far above the mean one snapshot counts, so that the burst after a stall is not taken for
/// lag.
const OUTLIER: f64 = 0.1;

/// The weight of an interval that is shorter than the last.
const INTERVAL_WEIGHT: f64 = 0.25;
/// The longest interval that is expected to recur, in seconds.
const MAX_INTERVAL: f64 = 2.0;

/// Running means of the age of snapshots on arrival and of the time between them.
#[derive(Debug, Default)]
pub struct Cadence {
    lag: Option<f64>,
    lead: f64,
    interval: Option<f64>,
}

impl Cadence {
    pub fn arrived(&mut self, age: f64, since_last: Option<f64>) {
        self.lag = Some(self.lag.map_or(age, |lag| lag + WEIGHT * (age - lag).min(OUTLIER)));
        if let Some(interval) = since_last {
            // A longer interval counts at once: distance or the budget has lowered the rate.
            let interval = interval.min(MAX_INTERVAL);
            self.interval =
                Some(interval.max(
                    self.interval.map_or(0.0, |last| last + INTERVAL_WEIGHT * (interval - last)),
                ));
        }
    }

    /// Says how far this peer's world runs ahead of the clock that ages are measured by. A resting
    /// vehicle sends too seldom for the mean to follow a change of that.
    pub fn set_lead(&mut self, lead: f64) {
        self.lead = lead;
    }

    pub fn lag(&self) -> f64 {
        (self.lag.unwrap_or(0.0) + self.lead).max(0.0)
    }

    /// How old the newest snapshot is, in the mean.
    pub fn mean_age(&self) -> f64 {
        self.lag() + self.interval.unwrap_or(0.0) / 2.0
    }

    /// How old the newest snapshot normally gets before the next replaces it.
    pub fn expected_age(&self, send_rate: f64) -> f64 {
        self.lag() + self.interval.unwrap_or(0.0).max(send_rate.recip())
    }
}
