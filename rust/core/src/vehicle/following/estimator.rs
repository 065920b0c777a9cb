//! Where the real vehicle is now: the newest snapshot, carried forward, plus what has happened here
//! since that snapshot's time.
//!
//! Each tick leaves a [`Step`]: what local physics did to the body, and how far that is trusted over
//! dead reckoning. A new snapshot starts the estimate afresh, and the steps since its time are taken
//! again from there. Nothing older counts, so the error is bounded by what can happen in one lag.
//!
//! A driver's own predicted vehicle differs only in that all of its steps are trusted.

use std::collections::VecDeque;

use glam::{DQuat, DVec3};

use super::axes::{Axes, Shares, nearest_axis};
use crate::model::{Motion, Pose, Twist, ease};

/// Tyres resist a sideways slip with up to this many metres a second squared, and with half of that
/// at a slip of this many metres a second.
const GRIP: f64 = 8.0;
const HALF_GRIP_SLIP: f64 = 0.6;
/// The time constant with which they wear down a small difference in yaw rate, in seconds, and what
/// each radian a second adds to that.
const SPIN_TIME: f64 = 0.08;
const SPIN_TIME_GROWTH: f64 = 0.1;
/// The time constant with which springs wear down a difference in height, pitch and roll.
const SPRING_TIME: f64 = 0.25;
/// Differences within the precision of a snapshot are no news: in metres and radians, and in those a
/// second.
const POSITION_PRECISION: f64 = 0.005;
const ANGLE_PRECISION: f64 = 0.002;
const SPEED_PRECISION: f64 = 0.02;
const SPIN_PRECISION: f64 = 0.01;

/// What physics has done to a body in one step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effect {
    /// The change of its velocity.
    pub gained: Twist,
    /// The move that its velocity does not explain, as when the engine parts two bodies.
    pub displaced: Twist,
}

impl Effect {
    /// Of a step that has taken a body from `before` to `after`.
    pub fn between(before: &Motion, after: &Motion, step: f64) -> Self {
        let displaced = after.pose.offset_from(&before.pose.moved(after.velocity * step));
        Self { gained: after.velocity - before.velocity, displaced }
    }
}

/// One step of the local body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// The times at which it began and ended.
    pub start: f64,
    pub end: f64,
    /// The body as it went into it.
    pub body: Motion,
    pub effect: Effect,
    pub trust: Shares,
    pub up: DVec3,
    /// How far it stood on its support, from 0 to 1.
    pub footing: f64,
    /// The direction in which a contact or a blow has pushed it.
    pub pushed: Option<DVec3>,
}

/// The estimate in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    /// The velocity is that of the step just gone, as an engine reports it.
    pub motion: Motion,
    /// All of its move in that step.
    pub moved: Twist,
}

/// Dead reckoning: the pose at a time.
pub(super) trait Path: Fn(f64) -> Pose {}
impl<T: Fn(f64) -> Pose> Path for T {}

#[derive(Debug, Default)]
pub(super) struct Estimator {
    /// From the first trusted step that the newest snapshot cannot know of.
    steps: VecDeque<Step>,
    estimate: Estimate,
    /// The velocity of dead reckoning alone, in the last step.
    reckoned: Twist,
}

impl Estimator {
    pub fn estimate(&self) -> Estimate {
        self.estimate
    }

    /// Starts from dead reckoning over the step from `start` to `end`, with no local past.
    pub fn reckon(&mut self, path: &impl Path, start: f64, end: f64) {
        let pose = path(end);
        let moved = pose.offset_from(&path(start));
        self.reckoned = moved / (end - start);
        self.estimate = Estimate { motion: Motion { pose, velocity: self.reckoned }, moved };
    }

    /// Takes one more step. If the `path` `is_new`, only its change of velocity counts for now.
    pub fn advance(&mut self, step: Step, path: &impl Path, is_new: bool) {
        let is_local = self.is_local() || step.trust != Shares::NONE;
        if is_new {
            let length = step.end - step.start;
            self.reckoned = path(step.start).offset_from(&path(step.start - length)) / length;
        } else if !is_local {
            return self.reckon(path, step.start, step.end);
        }
        self.take(&step, path);
        self.steps.extend(is_local.then_some(step));
    }

    /// Starts afresh from a `path` that knows all that has happened until `known`, and goes on to
    /// the end of the step from `start` to `end`. Only the `likeness` of the body to the real one
    /// is trusted.
    pub fn restart(&mut self, path: &impl Path, known: f64, now: (f64, f64), likeness: Shares) {
        let is_spent =
            |step: &mut Step| (step.start + step.end) / 2.0 < known || step.trust == Shares::NONE;
        while self.steps.pop_front_if(is_spent).is_some() {}
        let Some(&first) = self.steps.front() else { return self.reckon(path, now.0, now.1) };
        self.reckon(path, 2.0 * first.start - first.end, first.start);
        let (told, had) = (self.estimate.motion, first.body);
        self.estimate.motion = Motion {
            pose: had.pose.moved(beyond(
                told.pose.offset_from(&had.pose),
                (POSITION_PRECISION, ANGLE_PRECISION),
            )),
            velocity: had.velocity
                + beyond(told.velocity - had.velocity, (SPEED_PRECISION, SPIN_PRECISION)),
        };
        for index in 0..self.steps.len() {
            let step = self.steps[index];
            self.take(&Step { trust: step.trust * likeness, ..step }, path);
        }
    }

    /// Forgets the steps before `time`, for which no snapshot has come.
    pub fn forget_before(&mut self, time: f64) {
        while self.steps.pop_front_if(|step| step.end < time).is_some() {}
    }

    /// Whether anything local is in the estimate.
    pub fn is_local(&self) -> bool {
        !self.steps.is_empty()
    }

    fn take(&mut self, step: &Step, path: &impl Path) {
        let (Motion { pose, velocity }, length) = (self.estimate.motion, step.end - step.start);
        let reckoned = path(step.end).offset_from(&path(step.start)) / length;
        let by_path = reckoned - std::mem::replace(&mut self.reckoned, reckoned);
        let axes = Axes::new(step.up, velocity.linear);
        let by_physics = step.gain_of(&self.estimate.motion, &axes);
        let velocity = velocity + axes.mix(by_path, by_physics, step.trust);
        let mut displaced = axes.scale(step.effect.displaced, step.trust);
        if step.pushed.is_some() {
            // No two bodies are in one place, however little of the step is trusted.
            displaced.linear = step.effect.displaced.linear;
        }
        let moved = velocity * length + displaced;
        self.estimate = Estimate { motion: Motion { pose: pose.moved(moved), velocity }, moved };
    }
}

impl Step {
    /// What this step would have added to the velocity of a vehicle that went into it as `other`.
    fn gain_of(&self, other: &Motion, axes: &Axes) -> Twist {
        let (body, length) = (self.body, self.end - self.start);
        let heading = other.pose.offset_from(&body.pose).angular.dot(self.up);
        let turn = DQuat::from_axis_angle(self.up, heading * self.footing);
        let mut gained = Twist { linear: turn * self.effect.gained.linear, ..self.effect.gained };
        let apart = other.velocity - body.velocity;

        // The tyres and springs of the other work on its own slip and spin.
        let flank = nearest_axis(body.pose.rotation, axes.side).reject_from_normalized(self.up);
        let side = flank * axes.side.length();
        let friction = |slip: f64| -GRIP * slip / (slip.abs() + HALF_GRIP_SLIP);
        let extra_friction = friction(other.velocity.linear.dot(turn * side))
            - friction(body.velocity.linear.dot(side));
        let yaw = ease(length, SPIN_TIME + apart.angular.length() * SPIN_TIME_GROWTH);
        let springs = ease(length, SPRING_TIME);
        let worn = Shares { yaw, height: springs, tilt: springs, ..Shares::NONE };
        let mut by_ground = axes.scale(apart, worn) * -1.0;
        by_ground.linear += turn * side * (extra_friction * length);

        // A push that the other has had already, or does not need, is not given again.
        if let Some(normal) = self.pushed {
            let (given, ahead) = (gained.linear.dot(normal), apart.linear.dot(normal));
            if given > 0.0 && ahead > 0.0 {
                gained -= Twist { linear: normal * given, ..gained } * (ahead / given).min(1.0);
            }
        }
        gained + by_ground * self.footing
    }
}

/// What is left of `difference` with `slack` taken off its two parts.
fn beyond(difference: Twist, slack: (f64, f64)) -> Twist {
    let Twist { linear, angular } = difference;
    Twist {
        linear: linear - linear.clamp_length_max(slack.0),
        angular: angular - angular.clamp_length_max(slack.1),
    }
}
