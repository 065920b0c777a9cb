//! The velocity that takes a replica along its target path.
//!
//! The body is given the velocity that the authority is believed to have, so that its tyres and
//! scripts see what the real ones see. The correction comes on top as a *nudge*, applied after
//! them, where tyre friction cannot fight it.

use glam::DVec3;

use super::smoothing::{Spring, VelocityBlend};
use crate::motion::{Motion, Pose, Twist, flat};
use crate::profile::{Profile, Smoothing};

/// The spring's rate times the blend time. It leaves about a third of an error after that time,
/// which follows as closely as a velocity blend that is restarted by each snapshot.
pub(crate) const SPRING_TURNS: f64 = 2.2;
/// How much stiffer the spring gets when a collision is certain or under way: then place matters
/// more than looks.
const URGENCY: f64 = 4.0;
/// The same for rotation at all times, and twice over in a collision. A quick turn is hard to see,
/// while a wrong heading makes the tyres steer the body off.
const TURNING_URGENCY: f64 = 1.5;
/// The share of its speed that a vehicle can be moved by without seeming to slide.
const SLIDE_SHARE: f64 = 0.15;
/// An error beyond this, in metres, is worse than a slide, and is hurried.
const LARGE_ERROR: f64 = 0.5;
/// How fast such an error is hurried, per second.
const LARGE_ERROR_RATE: f64 = 3.0;
/// The hardest that a correction may push against another body, in metres a second squared.
const MAX_SHOVE: f64 = 15.0;

/// Below this speed, in metres a second, what the engine adds in one step says little of the next.
const CRAWL: f64 = 1.0;

/// A vehicle under way that is ahead of its place slows by at most this share, and never steps
/// back.
const MAX_SLOWING: f64 = 0.5;
/// From this speed, in metres a second, that begins to apply.
const UNDER_WAY: f64 = 2.0;

/// What to do with a replica's body this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
    /// Nothing: it belongs to local physics.
    Leave,
    /// Nothing, and it may as well sleep.
    Sleep,
    /// Set the velocity, and add the nudge during the step, after the body's own forces.
    Drive {
        /// The authority's velocity as far as it is known.
        velocity: Twist,
        /// A change of velocity.
        nudge: Twist,
    },
    /// Set the pose and the velocity.
    Jump(Motion),
}

impl Steering {
    /// Where it leaves `body` before the step, and the velocity that it adds during the step.
    pub fn outcome(self, body: Motion) -> (Motion, Twist) {
        match self {
            Self::Leave | Self::Sleep => (body, Twist::ZERO),
            Self::Drive { velocity, nudge } => (body, velocity + nudge - body.velocity),
            Self::Jump(place) => (place, Twist::ZERO),
        }
    }
}

/// One step of the path that a replica should be on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    /// The velocity is that of the step just gone, as an engine reports it.
    pub motion: Motion,
    /// The velocity that the coming step adds.
    pub gain: Twist,
}

impl Target {
    /// From the path's poses a step ago, now and a step ahead.
    pub fn through([before, pose, after]: [Pose; 3], step: f64) -> Self {
        let velocity = pose.offset_from(&before) / step;
        Self { motion: Motion { pose, velocity }, gain: after.offset_from(&pose) / step - velocity }
    }
}

/// Everything that one tick's steering depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Situation {
    pub body: Motion,
    pub target: Target,
    /// Whether a snapshot has changed the target since the last tick.
    pub retargeted: bool,
    /// How far local physics rather than the target says what the next step does, from 0 to 1.
    pub local: f64,
    /// The share of the full correction that applies.
    pub strength: f64,
    /// For each axis, how far it is left alone.
    pub freedom: Twist,
    /// Whether the last step had a contact, whose push will not repeat.
    pub knocked: bool,
    /// Whether it touches something that a correction would push along.
    pub touching: bool,
    /// The direction away from a wall that is in the way.
    pub wall: Option<DVec3>,
    /// How near a collision is, or how far under way, from 0 to 1.
    pub urgency: f64,
    /// Whether a quick return looks better than a creep, as when the authority was stopped dead.
    pub hurried: bool,
    /// Whether a correction must roll it along, as friction would undo one that slides it.
    pub rolls: bool,
}

#[derive(Debug, Default)]
pub(super) struct Helm {
    /// The velocity that the body had after the last tick's steering, nudge included.
    commanded: Twist,
    /// The velocity that the last step was meant to move it with.
    planned: Twist,
    /// The part of that which was correction.
    correction: Twist,
    /// What gravity, damping, tyres and scripts add in one step.
    own_gain: Twist,
    blend: VelocityBlend,
}

impl Helm {
    /// Notes that the body goes into the next step at `velocity`, unsteered.
    pub fn release(&mut self, velocity: Twist) {
        *self = Self { commanded: velocity, planned: velocity, ..Self::default() };
    }

    /// The velocity that the engine added during the last step.
    pub fn gained(&self, body: &Motion) -> Twist {
        body.velocity - self.commanded
    }

    /// The velocity that the body has only for the sake of correction.
    pub fn correction(&self) -> Twist {
        self.correction
    }

    /// Notes that `body` has touched something. If that has stopped a pull downwards, to take the
    /// pull away as well would throw the body up.
    pub fn land(&mut self, body: &Motion) {
        let lifted = self.gained(body).mix(Twist::ZERO, Twist::LEVEL);
        self.correction += lifted.against(self.correction);
    }

    /// Returns the velocity to set and the nudge.
    pub fn steer(&mut self, now: &Situation, profile: &Profile, step: f64) -> (Twist, Twist) {
        let Situation { body, target, freedom, .. } = *now;
        if !now.knocked {
            // Near a standstill, brakes oppose whatever velocity they are given. To make up for the
            // last step's push in full would shake the body ever harder.
            let trust = (target.motion.velocity.linear.length() / CRAWL).clamp(0.15, 1.0);
            self.own_gain += (self.gained(&body) - self.own_gain) * trust;
        }
        let local = Twist::splat(now.local).mix(Twist::splat(1.0), freedom);
        let mut believed = target.motion.velocity.mix(body.velocity - self.correction, freedom);
        let mut error = body.pose.offset_from(&target.motion.pose).mix(Twist::ZERO, freedom);
        let mut gain = target.gain.mix(self.own_gain, local);
        let mut moving = self.planned.mix(body.velocity, local);
        if let Some(away) = now.wall {
            error.linear = error.linear.reject_from_normalized(away);
            for vector in [&mut believed.linear, &mut gain.linear, &mut moving.linear] {
                *vector -= away * vector.dot(away).min(0.0);
            }
        }

        let drift = moving - believed;
        self.correction = self.correct(error, drift, believed, now, profile, step);
        if let Some(ahead) = flat(believed.linear).try_normalize().filter(|_| now.local == 0.0) {
            let (speed, braking) = (believed.linear.dot(ahead), -self.correction.linear.dot(ahead));
            let excess = braking - MAX_SLOWING * speed;
            self.correction.linear +=
                ahead * excess.max(0.0) * (speed / UNDER_WAY - 1.0).clamp(0.0, 1.0);
        }
        if now.rolls {
            let turns = flat(believed.angular).length() / believed.linear.length().max(CRAWL);
            self.correction.angular = DVec3::Y.cross(self.correction.linear) * turns.min(10.0);
        }
        self.planned = believed + gain + self.correction;
        self.commanded = self.planned - self.own_gain;
        (believed, self.commanded - believed)
    }

    fn correct(
        &mut self,
        error: Twist,
        drift: Twist,
        believed: Twist,
        now: &Situation,
        profile: &Profile,
        step: f64,
    ) -> Twist {
        let blends = profile.smoothing == Smoothing::VelocityBlend && now.local == 0.0;
        if now.retargeted || !blends || self.blend.is_over(profile.blend_time) {
            self.blend.restart(error, drift);
        }
        if blends {
            return self.blend.advance(profile.blend_time, step).mix(Twist::ZERO, now.freedom);
        }
        let urgency = 1.0 + URGENCY * now.urgency;
        let rate = SPRING_TURNS / profile.blend_time * now.strength;
        let spring = Spring {
            rate: rate * urgency,
            max_speed: if now.hurried { f64::INFINITY } else { profile.slide_speed }
                + SLIDE_SHARE * believed.linear.length()
                + LARGE_ERROR_RATE * (error.linear.length() - LARGE_ERROR).max(0.0),
        };
        let mut correction = spring.advance(error, drift, step);
        let turning =
            Spring { rate: rate * (urgency + TURNING_URGENCY * (1.0 + now.local)), ..spring };
        correction.angular = turning.advance(error, drift, step).angular;
        if now.touching {
            let shove = flat(correction.linear - drift.linear);
            correction.linear += shove.clamp_length_max(MAX_SHOVE * step) - shove;
        }
        correction
    }
}
