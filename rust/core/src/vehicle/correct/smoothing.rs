//! The two ways of taking out an error. Both work on the replica's offset from its target, and give
//! the velocity, relative to the target, for the next step.

use glam::DVec3;

use crate::model::Twist;

/// Projective velocity blending (Curtiss Murphy, "Believable Dead Reckoning for Networked Games",
/// Game Engine Gems 2).
///
/// From each snapshot on, the replica's own path is projected with a velocity that blends into the
/// target's, and the position blends from that path to the target. Relative to the target, that is
/// `(1 - s) × (error + (1 - s) × drift × t)`, with `s` the share of the blend time gone.
#[derive(Debug, Default)]
pub(super) struct VelocityBlend {
    error: Twist,
    drift: Twist,
    elapsed: f64,
}

impl VelocityBlend {
    pub fn restart(&mut self, error: Twist, drift: Twist) {
        *self = Self { error, drift, elapsed: 0.0 };
    }

    pub fn is_over(&self, blend_time: f64) -> bool {
        self.elapsed >= blend_time
    }

    pub fn advance(&mut self, blend_time: f64, step: f64) -> Twist {
        let before = self.offset(blend_time);
        self.elapsed += step;
        (self.offset(blend_time) - before) / step
    }

    fn offset(&self, blend_time: f64) -> Twist {
        let left = (1.0 - self.elapsed / blend_time).max(0.0);
        (self.error + self.drift * (left * self.elapsed)) * left
    }
}

/// A critically damped spring, stable at any step.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// The velocity that it wants for each unit of error, and the share of another that is left after a step.
    pull: f64,
    kept: f64,
}

impl Spring {
    /// The natural frequency, in radians a second, that leaves about a third of an error after
    /// `blend_time`. That follows as closely as a velocity blend that is restarted by each snapshot.
    pub fn rate_for(blend_time: f64) -> f64 {
        2.2 / blend_time
    }

    pub fn new(rate: f64, step: f64) -> Self {
        let pole = (-rate * step).exp();
        Self { pull: (pole - 1.0) / ((pole + 1.0) * step), kept: pole * pole }
    }

    /// The next velocity of something that is `error` off and moves at `drift`. It pulls no faster than `max_speed`.
    pub fn advance(&self, error: DVec3, drift: DVec3, max_speed: f64) -> DVec3 {
        let pull = (error * self.pull).clamp_length_max(max_speed);
        pull + (drift - pull) * self.kept
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_blend_ends_on_the_target() {
        let mut blend = VelocityBlend::default();
        blend.restart(Twist::splat(0.4), Twist::splat(-3.0));
        let moved: f64 = (0..9).map(|_| blend.advance(0.15, 1.0 / 60.0).linear.x / 60.0).sum();
        assert_abs_diff_eq!(moved, -0.4, epsilon = 1e-9);
    }

    #[test]
    fn the_spring_settles_without_overshoot_at_any_tick_rate() {
        for rate in [10, 60, 240] {
            let step = f64::from(rate).recip();
            let (mut error, mut drift) = (DVec3::X, DVec3::ZERO);
            for _ in 0..rate {
                drift = Spring::new(15.0, step).advance(error, drift, 100.0);
                error += drift * step;
                assert!(error.x >= 0.0);
            }
            assert!(error.x < 1e-4);
        }
    }
}
