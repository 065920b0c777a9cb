//! The offset of the host's clock, from noisy round trips.

use std::collections::VecDeque;

/// How many round trips say what a normal one is.
const WINDOW: usize = 15;
/// Polling once a frame alone varies a round trip by this many seconds.
const POLL_SPREAD: f64 = 0.02;
/// The least noise that a sample is taken to have, in seconds.
const MIN_NOISE: f64 = 0.003;
/// How far two clocks' rates are expected to differ.
const RATE_SPREAD: f64 = 3e-4;
/// How fast the offset and the rate wander, as variances per second.
const OFFSET_WANDER: f64 = 2e-8;
const RATE_WANDER: f64 = 2e-10;
/// The evidence, in standard deviations, at which the offset counts as having stepped.
const STEP_EVIDENCE: f64 = 8.0;

/// One packet each way. Each difference is the host's clock minus the local one, between the
/// sending and the arrival, so the true offset lies between them.
#[derive(Clone, Copy, Debug)]
pub struct RoundTrip {
    /// Host time of arrival minus local time of sending.
    pub outward: f64,
    /// Host time of sending minus local time of arrival.
    pub homeward: f64,
}

impl RoundTrip {
    /// The time spent in the network.
    pub fn duration(&self) -> f64 {
        self.outward - self.homeward
    }

    /// The offset, if both ways took equally long.
    pub fn offset(&self) -> f64 {
        (self.outward + self.homeward) / 2.0
    }
}

/// A Kalman filter of offset and rate. It skips delayed packets, and starts again when a run of
/// samples shows that either clock has stalled.
#[derive(Debug, Default)]
pub(super) struct Estimator {
    durations: VecDeque<f64>,
    filter: Option<Filter>,
    /// Accumulated surprise upwards and downwards.
    evidence: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
struct Filter {
    time: f64,
    offset: f64,
    rate: f64,
    offset_variance: f64,
    covariance: f64,
    rate_variance: f64,
}

impl Estimator {
    pub fn offset(&self, local: f64) -> Option<f64> {
        self.filter.map(|filter| filter.offset + filter.rate * (local - filter.time))
    }

    pub fn round_trip(&self) -> f64 {
        median(self.durations.iter().copied())
    }

    /// Starts again from a rough `offset`.
    pub fn restart(&mut self, offset: f64, local: f64) {
        self.evidence = [0.0; 2];
        self.filter = Some(Filter {
            time: local,
            offset,
            rate: self.filter.map_or(0.0, |filter| filter.rate),
            offset_variance: 1.0,
            covariance: 0.0,
            rate_variance: RATE_SPREAD * RATE_SPREAD,
        });
    }

    /// For another host's clock, which is known to be near `offset`.
    pub fn near(offset: f64, local: f64) -> Self {
        let mut estimator = Self::default();
        estimator.restart(offset, local);
        estimator.filter.iter_mut().for_each(|it| it.offset_variance = MIN_NOISE * MIN_NOISE);
        estimator
    }

    /// Takes a sample at local time `local`. Returns whether it had to start again.
    pub fn add(&mut self, trip: RoundTrip, local: f64) -> bool {
        if trip.duration() < -2.0 * POLL_SPREAD {
            return false;
        }
        if self.durations.len() == WINDOW {
            self.durations.pop_front();
        }
        self.durations.push_back(trip.duration());
        let usual = self.round_trip();
        let spread = 1.5 * median(self.durations.iter().map(|duration| (duration - usual).abs()));
        let unusual = (trip.duration() - usual).abs();
        if unusual > 3.0 * spread + POLL_SPREAD {
            return false;
        }
        // The median hides the spread of a round trip that takes one of two whole numbers of
        // frames.
        let noise = (spread / 2.0).max(MIN_NOISE + usual * 0.02);

        let stepped = self.has_stepped(trip.offset(), noise, local);
        if stepped {
            self.restart(trip.offset(), local);
        }
        if let Some(filter) = &mut self.filter {
            filter.update(trip.offset(), noise, local);
        }
        stepped
    }

    fn has_stepped(&mut self, sample: f64, noise: f64, local: f64) -> bool {
        let (Some(filter), Some(expected)) = (self.filter, self.offset(local)) else { return true };
        let surprise = (sample - expected) / (noise * noise + filter.offset_variance).sqrt();
        for (evidence, sign) in self.evidence.iter_mut().zip([1.0, -1.0]) {
            *evidence = (*evidence + (sign * surprise).min(4.0) - 1.25).max(0.0);
        }
        self.evidence.iter().any(|evidence| *evidence > STEP_EVIDENCE)
    }
}

impl Filter {
    fn update(&mut self, sample: f64, noise: f64, local: f64) {
        let elapsed = (local - self.time).max(0.0);
        self.time = local;
        self.offset += self.rate * elapsed;
        self.offset_variance +=
            elapsed * (2.0 * self.covariance + elapsed * self.rate_variance + OFFSET_WANDER);
        self.covariance += elapsed * self.rate_variance;
        self.rate_variance += elapsed * RATE_WANDER;

        let variance = self.offset_variance + noise * noise;
        let limit = 3.0 * variance.sqrt();
        let surprise = (sample - self.offset).clamp(-limit, limit);
        self.offset += surprise * self.offset_variance / variance;
        self.rate += surprise * self.covariance / variance;
        self.rate_variance -= self.covariance * self.covariance / variance;
        self.covariance *= noise * noise / variance;
        self.offset_variance *= noise * noise / variance;
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: arrayvec::ArrayVec<f64, WINDOW> = values.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
