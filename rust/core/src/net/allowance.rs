//! A rate with a burst: a token bucket.

use crate::model::LocalTime;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    /// What has been spent and not earned back.
    debt: f64,
    since: LocalTime,
}

impl Allowance {
    /// What may be spent at `now`.
    pub fn left(&mut self, rate: f64, burst: f64, now: LocalTime) -> f64 {
        self.debt = (self.debt - (now - self.since).max(0.0) * rate).max(0.0);
        self.since = now;
        burst - self.debt
    }

    pub fn spend(&mut self, amount: f64) {
        self.debt += amount;
    }

    /// Spends `amount` if there is that much.
    pub fn take(&mut self, amount: f64, rate: f64, burst: f64, now: LocalTime) -> bool {
        let enough = self.left(rate, burst, now) >= amount;
        self.spend(if enough { amount } else { 0.0 });
        enough
    }
}
