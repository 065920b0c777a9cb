//! How much of a vehicle's pitching and rolling is only rocking, learnt from its snapshots.
//!
//! An aircraft that rolls goes on rolling. A car that rolls at the same rate is swaying on its
//! springs, and if that were carried forward for a whole lag, its sill would dig into the road.

use glam::DVec3;

use crate::model::{Snapshot, path_turn};

/// No faster rate than this, in radians a second, is put down to springs.
const FASTEST: f64 = 1.0;
/// How much evidence it takes to move the share, in (rad/s)².
const CAUTION: f64 = 0.1;

/// A fading least-squares fit.
#[derive(Debug, Default)]
pub(super) struct Rocking {
    rates: f64,
    stops: f64,
}

impl Rocking {
    /// The rate of pitch and roll that may be rocking: what no bend of the path explains.
    pub fn rate(snapshot: &Snapshot) -> DVec3 {
        let unexplained = snapshot.motion.velocity.angular - path_turn(snapshot);
        let rate = unexplained.reject_from_normalized(snapshot.up).clamp_length_max(FASTEST);
        if snapshot.is_falling() { DVec3::ZERO } else { rate }
    }

    /// Notes that the vehicle has turned by `miss` a second more than a snapshot with `rate` said.
    pub fn learn(&mut self, rate: DVec3, miss: DVec3) {
        self.rates += rate.length_squared();
        self.stops -= rate.dot(miss.clamp_length_max(2.0 * FASTEST));
    }

    /// Keeps only this share of the evidence.
    pub fn fade(&mut self, kept: f64) {
        (self.rates, self.stops) = (self.rates * kept, self.stops * kept);
    }

    /// The share of such a rate that does not go on.
    pub fn share(&self) -> f64 {
        (self.stops / (self.rates + CAUTION)).clamp(0.0, 1.0)
    }
}
