//! How the built-in bot works a wheeled car's controls.

/// Its steering lock in radians, and how fast it turns the wheel, in radians a second.
const LOCK: f64 = 0.6;
const STEERING_RATE: f64 = 1.5;

/// A car with steered and driven wheels.
#[derive(Clone, Copy, Debug)]
pub struct Chassis {
    /// From the steered axle to the other, in metres.
    pub wheelbase: f64,
    /// How many wheels it has.
    pub wheels: f64,
    /// How many of those the engine drives.
    pub driven_wheels: f64,
    /// 1 if the body faces +Z, where a positive engine force takes it, and else -1.
    pub facing: f64,
}

impl Chassis {
    /// The engine force and the brake that push with `force` newtons for `step` seconds. The one is
    /// for each driven wheel, and the other is an impulse for each wheel.
    pub fn pedals(&self, force: f64, step: f64) -> (f64, f64) {
        (force.max(0.0) * self.facing / self.driven_wheels, (-force).max(0.0) * step / self.wheels)
    }

    /// The steering angle, `step` seconds after it `was` so, on the way to a path of `curvature`.
    pub fn steering(&self, curvature: f64, was: f64, step: f64) -> f64 {
        let angle = (curvature * self.wheelbase).atan().clamp(-LOCK, LOCK);
        angle.clamp(was - STEERING_RATE * step, was + STEERING_RATE * step)
    }
}
