//! A clock that moves smoothly towards the estimate of the host's.

use super::estimator::{Estimator, RoundTrip};
use crate::model::ease;

/// An error above this many seconds means a stall, and is jumped rather than slewed.
const JUMP: f64 = 0.06;
/// The time constant of the slew, in seconds.
const SLEW_TIME: f64 = 0.25;
/// The fastest slew, as a share of real time.
const MAX_SLEW: f64 = 0.05;

/// Round trips until the clock is good enough to use. The handshake alone may be far off.
const SETTLING_TRIPS: u32 = 8;
/// Seconds until an estimate is within a few milliseconds.
const STEADY_AFTER: f64 = 3.0;

/// Turns local physics time into the host's. On the first host the two are the same.
#[derive(Debug, Default)]
pub struct SharedClock {
    estimator: Estimator,
    offset: f64,
    last_advance: f64,
    last_restart: f64,
    /// How many more round trips it needs. Each of those sets it without slewing.
    settling: u32,
    /// The sum and the number of the homeward times since the last round trip.
    homeward: (f64, f64),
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

    /// Whether it has had the time to get over joining, or over the last stall.
    pub fn is_steady(&self, local: f64) -> bool {
        self.age(local) > STEADY_AFTER
    }

    /// The usual time that a packet takes to the host and back.
    pub fn round_trip(&self) -> f64 {
        self.estimator.round_trip().max(0.0)
    }

    /// How long the estimate has been building up at local time `local`.
    pub fn age(&self, local: f64) -> f64 {
        local - self.last_restart
    }

    /// Sets the clock from the handshake, whose packets may have been resent.
    pub fn start(&mut self, trip: RoundTrip, local: f64) {
        *self = Self {
            offset: trip.offset(),
            last_advance: local,
            settling: SETTLING_TRIPS,
            ..Self::default()
        };
        self.restart(trip.offset(), local);
    }

    /// Runs on from where it is, as the clock that others follow.
    pub fn take_over(&mut self) {
        *self = Self { offset: self.offset, last_restart: self.last_restart, ..Self::default() };
    }

    /// Runs on from where it is, after a host that has taken the same clock over.
    pub fn resume(&mut self, local: f64) {
        self.estimator = Estimator::near(self.offset, local);
        (self.homeward, self.last_advance, self.last_restart) = ((0.0, 0.0), local, local);
    }

    /// Takes a packet's [`RoundTrip::homeward`] time, and the outward time that it echoes, if any.
    pub fn heard(&mut self, homeward: f64, outward: Option<f64>, local: f64) {
        // No packet arrives before it is sent, so this shows a stall of our own at once.
        if self.estimator.offset(local).is_some_and(|expected| homeward > expected + JUMP) {
            self.restart(homeward + self.round_trip() / 2.0, local);
        }
        // Every packet counts. Those with an echo alone would all meet our frames in one phase.
        let (sum, count) = (self.homeward.0 + homeward, self.homeward.1 + 1.0);
        self.homeward = (sum, count);
        if let Some(outward) = outward {
            self.homeward = (0.0, 0.0);
            if self.settling > 0 {
                self.settling -= 1;
                self.offset = self.estimator.offset(local).unwrap_or(self.offset);
            }
            if self.estimator.add(RoundTrip { outward, homeward: sum / count }, local) {
                self.last_restart = local;
            }
        }
    }

    /// Slews on to `local`. Returns the size of the jump, if it had to make one.
    pub fn advance(&mut self, local: f64) -> Option<f64> {
        let step = (local - std::mem::replace(&mut self.last_advance, local)).max(0.0);
        let error = self.estimator.offset(local)? - self.offset;
        if error.abs() > JUMP {
            self.offset += error;
            return Some(error);
        }
        self.offset += (error * ease(step, SLEW_TIME)).clamp(-MAX_SLEW * step, MAX_SLEW * step);
        None
    }

    fn restart(&mut self, offset: f64, local: f64) {
        self.estimator.restart(offset, local);
        self.homeward = (0.0, 0.0);
        self.last_restart = local;
    }
}
