//! Whether a replica's own springs pitch and roll it more than the real vehicle's do.
//!
//! Its tyres push at the ground, and a correction undoes that push but not the sway that comes with it.
//! Most vehicles shrug that off. With stiff tyres of a game's own making it can build up, and then the
//! body needs a damper.

use glam::{DVec2, DVec3};

use crate::model::ease;
use crate::vehicle::axes::Axes;

/// A tilt of this many radians beyond what the real vehicle's own swaying explains is too much.
const SLACK: f64 = 0.002;
/// What each radian of that adds to the need for damping, for one snapshot, and what each radian to
/// spare takes off. It takes off at most this much.
const RISE: f64 = 100.0;
const FALL: f64 = 1.0;
const MAX_FALL: f64 = 0.03;
/// The time constant of the damper when it is needed most, in seconds.
const DAMPING_TIME: f64 = 0.02;
/// The real vehicle's fastest swaying is forgotten by this share with each snapshot.
const FORGETTING: f64 = 0.1;

#[derive(Debug, Default)]
pub struct Sway {
    /// The real vehicle's recent rates of pitch and roll, in radians a second.
    rates: DVec2,
    /// From 0 to 1.
    need: f64,
}

impl Sway {
    /// Notes that the body was turned by `error` from a snapshot that is `lag` old and has this `spin`.
    pub fn compare(&mut self, error: DVec3, spin: DVec3, axes: &Axes, lag: f64) {
        let parts = |turn: DVec3| {
            let tilt = turn.reject_from_normalized(axes.up);
            let pitch = tilt.dot(axes.side);
            DVec2::new(pitch.abs(), (tilt - axes.side * pitch).length())
        };
        self.rates = parts(spin).max(self.rates * (1.0 - FORGETTING));
        let excess = (parts(error) - self.rates * lag).max_element() - SLACK;
        let change = if excess > 0.0 { excess * RISE } else { (excess * FALL).max(-MAX_FALL) };
        self.need = (self.need + change).clamp(0.0, 1.0);
    }

    /// The share of the pitch and roll that is steered in a `step`.
    pub fn damping(&self, step: f64) -> f64 {
        if self.need > 0.0 { ease(step * self.need, DAMPING_TIME) } else { 0.0 }
    }
}
