//! How far in the past a replica is drawn.

use crate::model::{Profile, ease};

/// What the offset depends on.
#[derive(Clone, Copy, Debug)]
pub struct OffsetInputs {
    /// The age of snapshots as they arrive, in seconds.
    pub lag: f64,
    /// In metres a second.
    pub speed: f64,
    /// From 0 to 1.
    pub collision_likelihood: f64,
}

impl OffsetInputs {
    /// The offset that `profile` asks for.
    pub fn target(&self, profile: &Profile) -> f64 {
        let slowness = (1.0 - self.speed / profile.offset_fast_speed).max(0.0);
        let wanted = profile.offset_lag_share * self.lag
            + profile.offset_extra
            + profile.offset_slow_extra * slowness;
        let cut = profile.offset_collision_cut * self.collision_likelihood;
        (wanted * (1.0 - cut)).clamp(0.0, profile.offset_max)
    }
}

/// The offset, eased so that the replica's speed changes little while it moves.
#[derive(Debug, Default)]
pub struct TimeOffset {
    seconds: Option<f64>,
}

impl TimeOffset {
    /// The offset now.
    pub fn seconds(&self) -> f64 {
        self.seconds.unwrap_or(0.0)
    }

    /// Has it start from the present.
    pub fn cancel(&mut self) {
        self.seconds = Some(0.0);
    }

    /// Moves on by `step` seconds, and returns the offset then.
    pub fn advance(&mut self, inputs: OffsetInputs, profile: &Profile, step: f64) -> f64 {
        let target = inputs.target(profile);
        let before = self.seconds.unwrap_or(target);
        let limit = profile.offset_max_rate * step;
        let change = (target - before) * ease(step, profile.offset_ease_time);
        *self.seconds.insert(before + change.clamp(-limit, limit))
    }
}
