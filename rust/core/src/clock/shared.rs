//! A clock that moves smoothly towards the estimate of the host's.

use super::RoundTrip;
use super::estimator::Estimator;
use crate::ease;

/// An error above this many seconds means a stall, and is jumped rather than slewed.
const JUMP: f64 = 0.06;
/// The time constant of the slew, in seconds.
const SLEW_TIME: f64 = 0.25;
/// The fastest slew, as a share of real time.
const MAX_SLEW: f64 = 0.05;

/// Turns local physics time into the host's. On the host the two are the same.
#[derive(Debug, Default)]
pub struct SharedClock {
    estimator: Estimator,
    offset: f64,
    last_advance: f64,
    last_restart: f64,
}

impl SharedClock {
    /// Shared time minus local time.
    pub fn offset(&self) -> f64 {
        self.offset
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
        *self = Self { offset: trip.offset(), last_advance: local, ..Self::default() };
        self.restart(trip.offset(), local);
    }

    /// Takes a round trip that ended at `local`.
    pub fn add(&mut self, trip: RoundTrip, local: f64) {
        if self.estimator.add(trip, local) {
            self.last_restart = local;
        }
    }

    /// Takes the host's time of sending minus the local time of arrival. No packet arrives before
    /// it is sent, so this shows a stall of our own a round trip before anything else can.
    pub fn heard(&mut self, homeward: f64, local: f64) {
        let offset = homeward + self.round_trip() / 2.0;
        if self
            .estimator
            .offset(local)
            .is_some_and(|expected| offset > expected + JUMP + self.round_trip() / 2.0)
        {
            self.restart(offset, local);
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
        self.last_restart = local;
    }
}
