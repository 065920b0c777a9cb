//! What the engine or the game has done to a body in one step, besides its step function.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Effect;
use crate::model::{Contact, MAX_EXTRAS, Motion, Obstruction, State, Twist, UPRIGHT, along};

/// Differences below these, in metres or radians and those a second, are the engine's rounding.
const POSE_NOISE: f64 = 0.02;
const VELOCITY_NOISE: f64 = 0.002;
/// Contacts whose normals have a larger cosine than this are one surface.
const SAME_SURFACE: f64 = 0.9;
/// A state is clear of a surface this many metres off it, or when it leaves at this many a second.
const CLEAR_DISTANCE: f64 = 0.03;
const CLEAR_SPEED: f64 = 0.1;
/// Within this many radians, a state on the ground takes the tilt that the body had.
const LEVEL: f64 = 0.1;

/// What a body has touched in one step.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    anything: bool,
    /// The normals of the scenery among that.
    surfaces: ArrayVec<DVec3, 3>,
    up: DVec3,
}

impl Touched {
    /// The gist of the `contacts` of a body with this `up`.
    pub fn new(contacts: &[Contact], up: DVec3) -> Self {
        let mut surfaces = ArrayVec::<DVec3, 3>::new();
        let fixed = contacts.iter().filter(|contact| contact.kind == Obstruction::Fixed);
        for normal in fixed.filter_map(|contact| contact.normal.try_normalize()) {
            if surfaces.iter().all(|known| known.dot(normal) < SAME_SURFACE) {
                let _ = surfaces.try_push(normal);
            }
        }
        Self { anything: !contacts.is_empty(), surfaces, up }
    }

    /// `shift` without what leads into the scenery.
    pub(super) fn along_scenery(&self, shift: DVec3) -> DVec3 {
        along(shift, self.surfaces.iter().copied())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Interference {
    moved: Twist,
    gained: Twist,
    extras: ArrayVec<f32, MAX_EXTRAS>,
    /// Scenery stops a state where it stopped the body, and does not push one that is elsewhere.
    surfaces: ArrayVec<DVec3, 3>,
    up: DVec3,
    outcome: Motion,
}

impl Interference {
    /// Compares `body` with the motion and the extras that it was given a `step` ago.
    pub fn feel(
        body: &State,
        touched: &Touched,
        (before, given): &(Motion, State),
        step: f64,
    ) -> Option<Self> {
        let outcome = body.motion();
        let Effect { mut gained, displaced } = Effect::between(before, &outcome, step);
        let mut moved = displaced + gained * step;
        let extras = body.extras().zip(given.extras()).map(|(now, was)| (now - was) as f32);
        let extras: ArrayVec<_, MAX_EXTRAS> = extras.collect();
        let is_noise = moved.is_within(POSE_NOISE, POSE_NOISE)
            && gained.is_within(VELOCITY_NOISE, VELOCITY_NOISE);
        if is_noise && !touched.anything {
            (moved, gained) = (Twist::ZERO, Twist::ZERO);
            extras.iter().find(|change| **change != 0.0)?;
        }
        Some(Self {
            moved,
            gained,
            extras,
            surfaces: touched.surfaces.clone(),
            up: touched.up,
            outcome,
        })
    }

    /// `state` after the same has been done to it.
    pub fn apply(&self, state: &State) -> State {
        let mut motion = state.motion();
        let is_met = |normal: &&DVec3| {
            let above = (motion.pose.position - self.outcome.pose.position).dot(**normal);
            let leaving = (motion.velocity - self.outcome.velocity).linear.dot(**normal);
            above < CLEAR_DISTANCE && (above < 0.0 || leaving < CLEAR_SPEED)
        };
        let met: ArrayVec<_, 3> = self.surfaces.iter().filter(is_met).collect();
        if self.surfaces.is_empty() || !met.is_empty() {
            motion = Motion {
                pose: motion.pose.moved(self.moved),
                velocity: motion.velocity + self.gained,
            };
        }
        for normal in met {
            let held = |apart: Twist, is_level: bool| Twist {
                linear: apart.linear.project_onto_normalized(*normal),
                angular: if is_level {
                    apart.angular.reject_from_normalized(*normal)
                } else {
                    DVec3::ZERO
                },
            };
            let apart = self.outcome.pose.offset_from(&motion.pose);
            let is_level =
                normal.dot(self.up) > UPRIGHT && held(apart, true).angular.length() < LEVEL;
            motion.pose = motion.pose.moved(held(apart, is_level));
            motion.velocity += held(self.outcome.velocity - motion.velocity, is_level);
        }
        let extras = state.extras().zip(&self.extras).map(|(was, change)| was + f64::from(*change));
        State::new(&motion, extras).unwrap_or_else(|| state.clone())
    }
}
