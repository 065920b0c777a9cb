//! Taking a body to the estimate.
//!
//! An error is taken out by shifting the body a little in each tick, and never by its velocity. So a
//! correction has no momentum: tyres do not fight it, a wall does not throw it back, and it cannot
//! spin or launch a real vehicle that the body touches.

use super::axes::{Axes, Shares};
use super::smoothing::{Spring, VelocityBlend};
use crate::model::{Profile, Smoothing, Twist};

/// The spring's rate times the blend time. It leaves about a third of an error after that time,
/// which follows as closely as a velocity blend that is restarted by each snapshot.
pub(crate) const SPRING_TURNS: f64 = 2.2;
/// How much stiffer the spring gets when a collision is certain: then place matters more than looks.
const URGENCY: f64 = 4.0;
/// The same for rotation at all times. A quick turn is hard to see, while a wrong heading makes the
/// tyres steer the body off.
const TURNING_URGENCY: f64 = 1.5;
/// The share of its speed that a vehicle can be moved by without seeming to slide.
const SLIDE_SHARE: f64 = 0.15;
/// An error beyond this, in metres, is worse than a slide, and is hurried.
const LARGE_ERROR: f64 = 0.5;
/// How fast such an error is hurried, per second.
const LARGE_ERROR_RATE: f64 = 3.0;
/// A vehicle under way that is ahead of its place slows by at most this share, and never steps
/// back.
const MAX_SLOWING: f64 = 0.5;
/// From this speed, in metres a second, that begins to apply.
const UNDER_WAY: f64 = 2.0;

/// What one tick's correction depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deviation {
    /// The body's offset from the estimate, with no correction in this step.
    pub error: Twist,
    /// The estimate's velocity.
    pub velocity: Twist,
    /// How much of that a snapshot has added in this tick, if there was one.
    pub news: Option<Twist>,
    /// How near a collision is, from 0 to 1.
    pub urgency: f64,
    /// Whether a quick return looks better than a creep, as when the authority was stopped dead.
    pub is_hurried: bool,
    pub axes: Axes,
    /// The highest rate of the spring along the way, in radians a second.
    pub max_rate_along: f64,
}

#[derive(Debug, Default)]
pub(super) struct Actuator {
    /// How fast the body is being shifted, relative to the estimate.
    correction: Twist,
    blend: VelocityBlend,
}

impl Actuator {
    /// For a body that moves at `correction` relative to the estimate.
    pub fn carrying(correction: Twist) -> Self {
        Self { correction, ..Self::default() }
    }

    /// The shift for the step just gone. The shown velocity never steps, although the estimate's
    /// does.
    pub fn correct(&mut self, now: &Deviation, profile: &Profile, step: f64) -> Twist {
        let drift = self.correction - now.news.unwrap_or_default();
        self.correction = match profile.smoothing {
            Smoothing::Spring => spring(now, drift, profile, step),
            Smoothing::VelocityBlend => {
                if now.news.is_some() || self.blend.is_over(profile.blend_time) {
                    self.blend.restart(now.error, drift);
                }
                self.blend.advance(profile.blend_time, step)
            }
        };
        let (ahead, speed) = now.velocity.linear.normalize_and_length();
        let excess = -self.correction.linear.dot(ahead) - MAX_SLOWING * speed;
        self.correction.linear +=
            ahead * excess.max(0.0) * (speed / UNDER_WAY - 1.0).clamp(0.0, 1.0);
        self.correction * step
    }

    /// Notes a further `shift` in this step, so that the body goes on smoothly from it.
    pub fn add(&mut self, shift: Twist, step: f64) {
        self.correction += shift / step;
    }

    /// Keeps only the part of the correction that `allowed` lets through.
    pub fn limit(&mut self, allowed: impl Fn(Twist) -> Twist) {
        self.correction = allowed(self.correction);
    }
}

fn spring(now: &Deviation, drift: Twist, profile: &Profile, step: f64) -> Twist {
    let rate = SPRING_TURNS / profile.blend_time;
    let max_speed = if now.is_hurried { f64::INFINITY } else { profile.slide_speed }
        + SLIDE_SHARE * now.velocity.linear.length()
        + LARGE_ERROR_RATE * (now.error.linear.length() - LARGE_ERROR).max(0.0);
    let advance = |rate: f64| Spring { rate, max_speed }.advance(now.error, drift, step);
    let urgent = rate * (1.0 + URGENCY * now.urgency);
    let turning = advance(urgent + rate * TURNING_URGENCY).angular;
    let full = Twist { linear: advance(urgent).linear, angular: turning };
    now.axes.mix(full, advance(urgent.min(now.max_rate_along)), Shares::ALONG)
}
