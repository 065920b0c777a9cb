//! Taking an error to the side out by steering.
//!
//! A tenth of a metre of gap cannot be seen, and a slide of 2 m/s can. So the body aims a little
//! towards its place, and goes where it points. How much it may slide besides is measured on the real
//! vehicle, so that a hovercraft or a drifting car is simply shifted.

use super::{Deviation, Spring};
use crate::model::Twist;
use crate::vehicle::axes::{LEAST_SPEED, footing, nearest_axis};
use crate::vehicle::tick::{Knowledge, Tick};

/// As shares of the spring's rate: how fast the aim closes an error, and how fast the nose follows the aim.
const CLOSING: f64 = 0.33;
const TURNING: f64 = 1.45;
/// The furthest that the aim is from the estimate's heading, in radians.
const MAX_AIM: f64 = 0.2;
/// It may slide by this many times the profile's `slide_speed`, and by this many metres a second more for
/// each square metre of its error.
const ALLOWANCE: f64 = 1.2;
const FAR_SLIDE: f64 = 0.25;
/// A vehicle that slides at this many metres a second in the mean is not steered at all. The mean has
/// this time constant, in seconds.
const SLIDER: f64 = 3.0;
const SLIDE_TIME: f64 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Helm {
    /// The mean speed of the real vehicle along its own sideways axis.
    slide: f64,
}

impl Helm {
    /// Changes a `correction` that would slide the body into one that steers it. Returns what that adds
    /// to the body's velocity, whose tyres must roll the way it points.
    pub fn steer(
        &mut self,
        correction: &mut Twist,
        error: Twist,
        drift: Twist,
        now: &Deviation,
        knowledge: &Knowledge,
        tick: &Tick,
    ) -> Twist {
        let (estimate, up) = (now.estimate.motion, now.confines.axes.up);
        let (side, speed) = up.cross(estimate.velocity.linear).normalize_and_length();
        let slip = estimate.velocity.linear.dot(nearest_axis(estimate.pose.rotation, side));
        self.slide += (slip.abs() - self.slide) * (tick.step / SLIDE_TIME).min(1.0);
        // Near a collision and in one, place matters more than looks.
        let share = (speed / LEAST_SPEED - 1.0).clamp(0.0, 1.0)
            * footing(estimate.velocity.angular.reject_from_normalized(up).length())
            * (1.0 - (self.slide / SLIDER).powi(2)).max(0.0)
            * (1.0 - now.trust)
            * (1.0 - tick.outlook.likelihood)
            * f64::from(!knowledge.known.activity.is_immovable());
        if share == 0.0 {
            return Twist::ZERO;
        }
        let rate = Spring::rate_for(tick.profile.blend_time);
        let aim = (-error.linear.dot(side) * rate * CLOSING / speed).clamp(-MAX_AIM, MAX_AIM);
        let off_aim = error.angular - up * aim;
        let turning =
            Spring::new(rate * TURNING, tick.step).advance(off_aim, drift.angular, f64::INFINITY);
        correction.angular += up * ((turning - correction.angular).dot(up) * share);

        // Sliding as the real one does, or less, is free.
        let by_heading = speed * (error.angular + correction.angular * tick.step).dot(up);
        let allowed = (tick.profile.slide_speed * ALLOWANCE
            + error.linear.dot(side).powi(2) * FAR_SLIDE)
            / share;
        let sliding = correction.linear.dot(side) - by_heading;
        let kept = sliding.clamp(-slip.max(0.0) - allowed, -slip.min(0.0) + allowed);
        correction.linear += side * (kept - sliding);
        Twist { linear: side * by_heading, angular: up * correction.angular.dot(up) } * share
    }
}
