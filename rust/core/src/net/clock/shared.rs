//! A clock that moves smoothly towards the estimate of the host's, and never back.

use super::estimator::Estimator;
use crate::model::ease;

/// A clock that is this many seconds behind jumps. One that is as far ahead runs much slower.
const FAR_OFF: f64 = 0.06;
/// The time constant of the slew, in seconds.
const SLEW_TIME: f64 = 0.25;
/// The fastest slew, as a share of real time: as a rule, and while it is far ahead.
const MAX_SLEW: f64 = 0.05;
const MAX_BRAKING: f64 = 0.9;

/// Round trips until the clock is good enough to use. The handshake alone may be far off.
const SETTLING_TRIPS: u32 = 8;
/// Seconds until an estimate is within a few milliseconds.
const STEADY_AFTER: f64 = 3.0;

/// Turns local physics time into the host's.
#[derive(Debug, Default)]
pub struct SharedClock {
    /// None while this peer keeps its own time.
    estimator: Option<Estimator>,
    offset: f64,
    last_advance: f64,
    last_restart: f64,
    /// How many more round trips it needs. Each of those sets it without slewing.
    settling: u32,
    /// Whether it has yet to become steady, or became the host's before that.
    is_rough: bool,
}

impl SharedClock {
    /// Shared time minus local time.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// Whether it is still too rough to stamp or to sample snapshots by.
    pub fn is_settling(&self) -> bool {
        self.settling > 0
    }

    /// Whether it has had the time to get over joining.
    pub fn is_steady(&self, local: f64) -> bool {
        self.age(local) > STEADY_AFTER
    }

    /// Whether it may be more than a few milliseconds from that of the last host that it has followed.
    pub fn is_rough(&self) -> bool {
        self.is_rough
    }

    /// How long the estimate has been building up at local time `local`.
    pub fn age(&self, local: f64) -> f64 {
        local - self.last_restart
    }

    /// The estimate that it follows, on a client.
    pub fn estimator(&mut self) -> Option<&mut Estimator> {
        self.estimator.as_mut()
    }

    /// Sets the clock roughly, on joining a game.
    pub fn start(&mut self, offset: f64, local: f64) {
        *self = Self {
            estimator: Some(Estimator::new(offset, local)),
            offset,
            last_advance: local,
            last_restart: local,
            settling: SETTLING_TRIPS,
            is_rough: true,
        };
    }

    /// Runs on from where it is, by itself.
    pub fn run_free(&mut self) {
        (self.estimator, self.settling) = (None, 0);
    }

    /// Runs on from where it is, after a host that has taken the same clock over. The two are known to
    /// agree only if neither is rough.
    pub fn resume(&mut self, local: f64, is_host_rough: bool) {
        self.is_rough |= is_host_rough;
        let estimator = if self.is_rough { Estimator::new } else { Estimator::for_heir };
        self.estimator = Some(estimator(self.offset, local));
        (self.last_advance, self.last_restart) = (local, local);
    }

    /// Notes that the estimate has had a round trip.
    pub fn count_trip(&mut self) {
        if let Some(estimator) = self.estimator.as_ref().filter(|_| self.settling > 0) {
            (self.offset, self.settling) = (estimator.offset(), self.settling - 1);
        }
    }

    /// Jumps over the seconds that this peer has lost.
    pub fn catch_up(&mut self, lost: f64) {
        self.offset += lost;
        if let Some(estimator) = &mut self.estimator {
            estimator.catch_up(lost);
        }
    }

    /// Slews on to `local`. Returns how far it has jumped ahead, if it had to.
    pub fn advance(&mut self, local: f64) -> Option<f64> {
        let step = (local - std::mem::replace(&mut self.last_advance, local)).max(0.0);
        let is_steady = self.is_steady(local);
        let estimator = self.estimator.as_mut()?;
        self.is_rough &= !is_steady;
        estimator.advance(local);
        let error = estimator.offset() - self.offset;
        if error > FAR_OFF {
            self.offset += error;
            return Some(error);
        }
        let braking = if error < -FAR_OFF { MAX_BRAKING } else { MAX_SLEW };
        self.offset += (error * ease(step, SLEW_TIME)).clamp(-braking * step, MAX_SLEW * step);
        None
    }
}
