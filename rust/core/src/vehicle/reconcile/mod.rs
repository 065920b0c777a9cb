//! Where the real vehicle is now: its path, plus what has happened here since the newest snapshot.
//!
//! Each tick leaves a [`Step`]: what local physics did to the body, and how far that is trusted over
//! the path. A new snapshot starts the estimate afresh, and the steps since its time are replayed
//! from there. Nothing older counts, so the error is bounded by what can happen in one lag.
//!
//! A driver's own predicted vehicle differs only in that all of its steps are trusted.

mod amender;
mod drift;
mod history;
mod interference;
mod step;
mod stepper;
mod tyres;

pub(super) use amender::Amender;
pub(super) use drift::Drift;
pub(super) use history::{History, LONGEST_LAG};
pub(super) use interference::Touched;
pub(super) use step::{Effect, Shove, Step};
pub(super) use stepper::Stepper;
pub(super) use tyres::TyreSense;

use glam::DVec3;

use super::axes::{Axes, Shares};
use super::predict::Predictor;
use crate::model::{Footprint, Motion, Pose, REPLAY_REACH, Twist, WorldTime};

/// A snapshot may be this many seconds older than what was taken to be known.
const LATENESS: f64 = 0.03;

/// The estimate in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    /// The velocity is that of the step just gone, as an engine reports it.
    pub motion: Motion,
    /// All of its move in that step.
    pub moved: Twist,
}

/// The estimate and the path alone, after the same step.
#[derive(Clone, Copy, Debug, Default)]
struct Replay {
    estimate: Estimate,
    path: Motion,
}

#[derive(Debug, Default)]
pub(super) struct Reconciler {
    /// By the times at which they began.
    steps: History<Step>,
    replay: Replay,
    /// The time that the replay has reached.
    time: WorldTime,
    /// Whether any trusted step is in the estimate.
    is_local: bool,
}

impl Reconciler {
    /// With no local past, at the end of the `step` that ends at `time`.
    pub fn new(path: &impl Predictor, time: WorldTime, step: f64) -> Self {
        Self { replay: Replay::on(path.stepped_to(time, step), step), time, ..Self::default() }
    }

    pub fn estimate(&self) -> Estimate {
        self.replay.estimate
    }

    pub fn is_local(&self) -> bool {
        self.is_local
    }

    /// Where the body was at `time`, if it remembers.
    pub fn pose_at(&self, time: WorldTime) -> Option<Pose> {
        self.steps.at(time, |one, two, share| one.body.pose.lerp(&two.body.pose, share))
    }

    /// Where the body went into the last step that it has been given.
    pub fn last_pose(&self) -> Option<Pose> {
        self.steps.newest().map(|(_, step)| step.body.pose)
    }

    /// Takes one more `step`, which ends at `time`. If the `path` `is_new`, only its change of
    /// velocity counts until the next restart.
    pub fn advance(&mut self, step: Step, time: WorldTime, path: &impl Predictor, is_new: bool) {
        let start = time - step.length;
        if is_new || (start - self.time).abs() > 1e-6 {
            self.replay.path = path.stepped_to(start, step.length);
        }
        self.is_local |= step.trust != Shares::NONE;
        if self.is_local || is_new {
            self.replay.take(&step, step.trust, path.pose_at(time));
        } else {
            self.replay =
                Replay::on(self.replay.path_to(path.pose_at(time), step.length), step.length);
        }
        self.time = time;
        self.steps.forget_before(time - REPLAY_REACH);
        self.steps.push(start, step);
    }

    /// Starts afresh from a `path` that knows all that has happened until `known`. Only the
    /// `likeness` of the body to the real one is trusted.
    pub fn restart(&mut self, path: &impl Predictor, known: WorldTime, likeness: Shares) {
        let is_spent = |(start, step): &&(WorldTime, Step)| {
            *start + step.length / 2.0 < known || step.trust == Shares::NONE
        };
        let mut steps = self.steps.iter().skip_while(is_spent).peekable();
        self.is_local = steps.peek().is_some();
        self.replay = match steps.peek() {
            Some((start, first)) => Replay::on(path.stepped_to(*start, first.length), first.length),
            None => Replay::on(self.replay.path, self.steps.newest().map_or(0.0, |it| it.1.length)),
        };
        for (start, step) in steps {
            self.replay.take(step, step.trust * likeness, path.pose_at(*start + step.length));
        }
    }

    /// Forgets the steps that a snapshot from about `known` or later has no use for.
    pub fn forget_before(&mut self, known: WorldTime) {
        self.steps.forget_before(known - LATENESS);
    }

    /// Notes that the centre of mass has moved in the body.
    pub fn shift_centre(&mut self, shift: DVec3) {
        let poses = self.steps.iter_mut().map(|(_, step)| &mut step.body.pose);
        poses.chain([&mut self.replay.estimate.motion.pose]).for_each(|it| *it = it.shifted(shift));
    }

    /// Adds the memory that its next step reads.
    pub fn trace(&self, footprint: &mut Footprint) {
        self.steps.trace(footprint);
    }
}

impl Replay {
    fn on(path: Motion, step: f64) -> Self {
        Self { estimate: Estimate { motion: path, moved: path.velocity * step }, path }
    }

    fn path_to(&self, pose: Pose, step: f64) -> Motion {
        Motion { pose, velocity: pose.offset_from(&self.path.pose) / step }
    }

    /// Takes a `step` with this `trust`, in which the path leads to `pose`.
    fn take(&mut self, step: &Step, trust: Shares, pose: Pose) {
        let (from, path) = (self.estimate.motion, self.path_to(pose, step.length));
        let by_path = path.velocity - std::mem::replace(&mut self.path, path).velocity;
        let axes = Axes::new(step.up, from.velocity.linear);
        // The tyres' work on another slip is all across the way, and is dear to work out.
        let by_physics =
            if trust.across == 0.0 { step.effect.gained } else { step.gain_of(&from, &axes) };
        let velocity = from.velocity + axes.mix(by_path, by_physics, trust);
        let moved = velocity * step.length + axes.scale(step.effect.displaced, trust);
        self.estimate =
            Estimate { motion: Motion { pose: from.pose.moved(moved), velocity }, moved };
    }
}
