//! A learnt change to dead reckoning, and the fit that learns it.

use glam::{DMat4, DVec4};

use crate::model::{Motion, Twist, ease};

/// The time constant with which a fit forgets, in seconds.
const MEMORY: f64 = 10.0;
/// How much evidence it takes to move a fit, in (m/s²)². It keeps a few snapshots from doing so.
const CAUTION: f64 = 30.0;

/// What is added to the dead reckoning from one snapshot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bend {
    pub horizon: f64,
    /// What it has added to the pose and to the velocity, `horizon` seconds after the snapshot.
    pub offset: Twist,
    pub velocity: Twist,
}

impl Bend {
    /// `motion`, which is dead reckoned `ahead` seconds, along a cubic up to the horizon and
    /// straight on from there.
    pub fn apply(&self, motion: Motion, ahead: f64) -> Motion {
        let s = (ahead / self.horizon).clamp(0.0, 1.0);
        let mean = self.offset / self.horizon;
        let (square, cube) = (mean * 3.0 - self.velocity, self.velocity - mean * 2.0);
        let beyond = self.velocity * (ahead - self.horizon).max(0.0);
        Motion {
            pose: motion.pose.moved((square + cube * s) * (s * s * self.horizon) + beyond),
            velocity: motion.velocity + (square * 2.0 + cube * (3.0 * s)) * s,
        }
    }
}

/// A running least-squares fit of four misses to four signs, which are about as large as
/// accelerations.
#[derive(Debug)]
pub(super) struct Fit {
    /// The fading sums of signs × signs, and of misses × signs.
    signs: DMat4,
    misses: DMat4,
}

impl Default for Fit {
    fn default() -> Self {
        Self { signs: DMat4::ZERO, misses: DMat4::ZERO }
    }
}

impl Fit {
    pub fn learn(&mut self, signs: DVec4, misses: DVec4) {
        let times_signs = |column: DVec4| {
            DMat4::from_cols_array_2d(&signs.to_array().map(|sign| (column * sign).to_array()))
        };
        self.signs += times_signs(signs);
        self.misses += times_signs(misses);
    }

    /// Forgets as much as it does in `elapsed` seconds, and returns the share that it has kept.
    pub fn fade(&mut self, elapsed: f64) -> f64 {
        let kept = 1.0 - ease(elapsed, MEMORY);
        (self.signs, self.misses) = (self.signs * kept, self.misses * kept);
        kept
    }

    /// The misses that are likely after these `signs`.
    pub fn expect(&self, signs: DVec4) -> DVec4 {
        self.misses * ((self.signs + DMat4::IDENTITY * CAUTION).inverse() * signs)
    }
}

/// No part of `signs` or misses beyond `largest`.
pub(super) fn limited(signs: DVec4, largest: f64) -> DVec4 {
    signs.clamp(DVec4::splat(-largest), DVec4::splat(largest))
}
