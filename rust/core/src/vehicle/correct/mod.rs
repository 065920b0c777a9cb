//! Leading a body to the estimate.
//!
//! The body is given the estimate's velocity, and its error of place is taken out by shifting it a
//! little in each tick. A shift has no momentum: tyres do not fight it, a wall does not throw it back,
//! and it cannot launch a real vehicle that the body touches. Under way, most of a shift to the side
//! comes from turning the body, so that it is seen to steer and not to slide.

mod confines;
mod smoothing;
mod steering;
mod support;
mod sway;
mod wheels;

pub(super) use confines::Confines;
pub(super) use smoothing::Spring;
pub(super) use support::Support;
pub(super) use sway::Sway;
pub(super) use wheels::ShownSteering;

use super::axes::{LEAST_SPEED, Shares};
use super::reconcile::Estimate;
use super::tick::{Knowledge, Tick};
use crate::model::{Motion, Pose, Smoothing, Twist, ease};
use smoothing::VelocityBlend;
use steering::Helm;

/// How much stiffer the spring gets when a collision is certain: then place matters more than looks.
const URGENCY: f64 = 4.0;
/// How much stiffer it is for rotation. A wrong heading makes the tyres steer the body off.
const TURNING_URGENCY: f64 = 1.5;
/// A lesser error of heading than this many radians may be the snapshots' rounding, and is not hurried.
const OFF_HEADING: f64 = 0.01;
/// The most radians a second by which it is turned. Any faster, and a driver's view would snap round.
const MAX_TURNING: f64 = 4.0;
/// The share of its speed by which a vehicle can be shifted unnoticed.
const SHIFT_SHARE: f64 = 0.15;
/// An error beyond this many metres is worse than a slide, and is hurried by this share a second.
const LARGE_ERROR: f64 = 0.5;
const LARGE_ERROR_RATE: f64 = 3.0;
/// Along its way, a replica in a convoy may be pulling or pushing a real vehicle, whose answer comes
/// back a lag later. To keep that loop stable, the spring's rate is at most this many radians in a lag.
const TURNS_A_LAG: f64 = 1.5;
/// For the same reason it takes on the estimate's speed with a time constant of this many lags, and of
/// twice as many in a contact.
const SPEED_LAGS: f64 = 0.5;
/// A vehicle under way that is ahead of its place slows by at most this share, and never steps back.
const MAX_SLOWING: f64 = 0.5;

/// What one tick's correction depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deviation<'a> {
    /// The body's pose before the last step, and its motion after.
    pub last: Pose,
    pub body: Motion,
    pub estimate: Estimate,
    /// How much of the estimate's velocity a snapshot has added in this tick, if there was one.
    pub news: Option<Twist>,
    /// The share of local physics in the estimate's heading.
    pub trust: f64,
    /// On the driver's peer: how far its tyres are known not to fight a shift, from 0 to 1.
    pub ignores_shifts: f64,
    /// Whether it is against another body that can move.
    pub is_pressing: bool,
    pub confines: Confines<'a>,
}

#[derive(Debug, Default)]
pub(super) struct Corrector {
    /// How fast the body is being shifted, relative to the estimate.
    correction: Twist,
    blend: VelocityBlend,
    helm: Helm,
}

impl Corrector {
    /// Has it go on from a body that moves at `correction` relative to the estimate.
    pub fn restart(&mut self, correction: Twist) {
        (self.correction, self.blend) = (correction, VelocityBlend::default());
    }

    /// The body's next motion. The velocity that is seen never steps, although the estimate's does.
    pub fn correct(&mut self, now: &Deviation, knowledge: &Knowledge, tick: &Tick) -> Motion {
        let (Deviation { body, estimate, confines, .. }, Tick { profile, step, .. }) = (now, *tick);
        let carried = now.last.moved(estimate.moved);
        let error = confines.error(&carried, &estimate.motion.pose);
        let drift = self.correction - now.news.map_or(Twist::ZERO, |news| confines.steered(news));
        let mut velocity = estimate.motion.velocity;
        self.correction = match profile.smoothing {
            Smoothing::Spring => {
                let mut correction = spring(now, error, drift, knowledge, tick);
                velocity += self.helm.steer(&mut correction, error, drift, now, knowledge, tick);
                correction
            }
            Smoothing::VelocityBlend => {
                if now.news.is_some() || self.blend.is_over(profile.blend_time) {
                    self.blend.restart(error, drift);
                }
                self.blend.advance(profile.blend_time, step)
            }
        };
        let (ahead, speed) = estimate.motion.velocity.linear.normalize_and_length();
        let excess = -self.correction.linear.dot(ahead) - MAX_SLOWING * speed;
        self.correction.linear +=
            ahead * excess.max(0.0) * (2.0 * speed / LEAST_SPEED - 1.0).clamp(0.0, 1.0);
        let shift = confines.shift(carried.moved(self.correction * step).offset_from(&body.pose));
        self.correction = confines.steered(self.correction);

        let is_pushing = now.is_pressing && profile.hand_over_enabled;
        let softness = if is_pushing { 2.0 } else { 1.0 - tick.outlook.likelihood };
        let lags = f64::from(tick.outlook.is_in_convoy) * SPEED_LAGS * softness;
        let taken = Shares { along: ease(step, lags * knowledge.lag), ..Shares::all(1.0) };
        let change = confines.axes.scale(velocity - body.velocity, taken);
        Motion { pose: body.pose.moved(shift), velocity: confines.velocity(body.velocity, change) }
    }

    /// Notes a further `shift` in this step, so that the body goes on smoothly from it.
    pub fn add(&mut self, shift: Twist, step: f64) {
        self.correction += shift / step;
    }
}

fn spring(
    now: &Deviation,
    error: Twist,
    drift: Twist,
    knowledge: &Knowledge,
    tick: &Tick,
) -> Twist {
    let Tick { profile, outlook, step, .. } = *tick;
    // A quick return looks better than a creep when the authority was stopped dead, or is the server.
    let is_hurried = knowledge.known.activity.is_immovable() || knowledge.is_driven_here;
    let max_speed = if is_hurried { f64::INFINITY } else { profile.slide_speed }
        + SHIFT_SHARE * now.estimate.motion.velocity.linear.length()
        + LARGE_ERROR_RATE * (error.linear.length() - LARGE_ERROR).max(0.0);
    let calm = Spring::rate_for(profile.blend_time);
    let rate = calm * (1.0 + URGENCY * outlook.likelihood * (1.0 - now.trust));
    let shift = |rate| Spring::new(rate, step).advance(error.linear, drift.linear, max_speed);
    // All that a driver's own tyres do is trusted, so they must not work at a wrong heading for long.
    let is_off = (error.angular.length() / OFF_HEADING).powi(2).min(1.0);
    let urgency = TURNING_URGENCY + URGENCY * now.ignores_shifts * is_off;
    let turning = Spring::new(rate + calm * urgency, step);
    let angular = turning.advance(error.angular, drift.angular, MAX_TURNING);
    let full = Twist { linear: shift(rate), angular };
    match TURNS_A_LAG / knowledge.lag {
        stable if outlook.is_in_convoy && stable < rate => {
            now.confines.axes.mix(full, Twist { linear: shift(stable), angular }, Shares::ALONG)
        }
        _ => full,
    }
}
