//! The stages that go from tick to tick with a replica's body, and their order.

use glam::DVec3;

use crate::model::{Activity, Footprint, Motion, Pose, Reading, Steering, Touch, Twist, WorldTime};
use crate::vehicle::axes::Shares;
use crate::vehicle::contact::{Clearance, HandOver};
use crate::vehicle::correct::{Confines, Corrector, Deviation, Support, Sway};
use crate::vehicle::place::{Obstacle, Rest};
use crate::vehicle::predict::Predictor;
use crate::vehicle::reconcile::{Effect, Reconciler, Shove, Step, TyreSense};
use crate::vehicle::tick::{Knowledge, Tick};

/// Seconds of travel that add to the profile's teleport distance.
const TELEPORT_TRAVEL: f64 = 0.2;

/// A jump or a gap in time makes all of it void.
#[derive(Debug, Default)]
pub(super) struct Tracker {
    /// The time that the body has shown in the last tick, and how it went into the step from there.
    time: WorldTime,
    pub body: Motion,
    known_until: WorldTime,
    /// Whether the estimate has yet to start from the newest snapshot.
    is_held_back: bool,
    /// The body's distance from the last snapshot, at that snapshot's time.
    pub gap: f64,
    pub support: Support,
    pub hand_over: HandOver,
    reconciler: Reconciler,
    pub corrector: Corrector,
    /// On the driver's peer.
    tyres: Option<Box<TyreSense>>,
    sway: Sway,
    obstacle: Obstacle,
    rest: Rest,
    /// How hard its driver had swerved before any contact. What a contact does to it is no swerve.
    swerving: f64,
}

impl Tracker {
    /// For a body that goes into the step from `time` as `body`.
    pub fn new(body: Motion, time: WorldTime, path: &impl Predictor, step: f64) -> Self {
        let reconciler = Reconciler::new(path, time, step);
        let mut corrector = Corrector::default();
        corrector.restart(body.velocity - reconciler.estimate().motion.velocity);
        let known_until = WorldTime::LONG_AGO;
        Self {
            time,
            body,
            known_until,
            is_held_back: true,
            reconciler,
            corrector,
            ..Self::default()
        }
    }

    /// Whether `time` is that of the next tick, with none missed and no jump of the clock.
    pub fn leads_to(&self, time: WorldTime, step: f64) -> bool {
        (0.01 * step..2.5 * step).contains(&(time - self.time))
    }

    /// Moves on to `time` with a body that has slept, so that a blow that wakes it is felt.
    pub fn sleep_through(&mut self, time: WorldTime) {
        if time > self.time {
            self.support.sleep_through(time);
            self.time = time;
        }
    }

    /// Notes that the centre of mass has moved in the body.
    pub fn shift_centre(&mut self, shift: DVec3) {
        self.body.pose = self.body.pose.shifted(shift);
        self.reconciler.shift_centre(shift);
    }

    /// From the body to the estimate.
    pub fn shortfall(&self) -> DVec3 {
        self.reconciler.estimate().motion.pose.position - self.body.pose.position
    }

    pub fn trace(&self, footprint: &mut Footprint) {
        self.reconciler.trace(footprint);
    }

    /// Adds the last step to the estimate, and then any new snapshot. Returns what that has added to the
    /// estimate's velocity.
    pub fn estimate(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        path: &impl Predictor,
        knowledge: &Knowledge,
        tick: &Tick,
    ) -> Option<Twist> {
        let Knowledge { time, known, known_until, is_new, .. } = knowledge;
        let effect = Effect::between(&self.body, &reading.motion, tick.step);
        self.support.feel(reading, effect.gained.linear, known.up, *time, tick.step);
        let (up, likeness) = (self.support.up(), self.support.likeness(known));
        self.obstacle.feel(reading, touch.wall, up);
        let pushed = self.hand_over.feel(&effect, touch, reading.contacts, up, knowledge, tick);
        let trust = self.hand_over.advance(knowledge, tick);
        let mut step = Step {
            length: *time - self.time,
            body: self.body,
            effect,
            trust: trust * likeness,
            up,
            footing: self.support.footing(reading.motion.velocity, *time),
            shove: pushed.map(|direction| Shove {
                direction,
                inertia: tick.hull.inertia_about(&self.body.pose, up),
            }),
        };
        if knowledge.is_driven_here {
            let seen = self
                .reconciler
                .last_pose()
                .map(|last| self.body.pose.offset_from(&last) / step.length);
            let seen = seen.unwrap_or(self.body.velocity);
            self.tyres.get_or_insert_default().feel(
                &mut step,
                seen,
                reading.gravity == DVec3::ZERO,
            );
        }
        self.reconciler.advance(step, *time, path, *is_new);

        let knows_more = std::mem::replace(&mut self.known_until, *known_until) != *known_until;
        if knows_more {
            self.compare(&reading.motion.pose, path, knowledge, tick);
        }
        if !(*is_new || self.is_held_back || (knows_more && self.reconciler.is_local())) {
            return None;
        }
        self.is_held_back = self.hand_over.holds_back(knowledge, tick.profile);
        if self.is_held_back {
            return None;
        }
        let before = self.reconciler.estimate().moved;
        self.reconciler.restart(path, *known_until, likeness);
        Some((self.reconciler.estimate().moved - before) / tick.step)
    }

    /// Whether the body is too far from its place, or has been stuck for too long, to be led back.
    pub fn is_lost(&mut self, body: &Pose, knowledge: &Knowledge, tick: &Tick) -> bool {
        let known = knowledge.known.motion;
        let (speed, profile) = (known.velocity.linear.length(), tick.profile);
        let is_blocked = self.obstacle.blocking(known.pose.position).is_some();
        let apart = body.position.distance(self.reconciler.estimate().motion.pose.position);
        self.obstacle.outwaited(is_blocked, self.gap, speed, profile, tick.step)
            || apart > profile.teleport_distance + speed * TELEPORT_TRAVEL
    }

    /// Leads the body towards the estimate, and keeps it clear of its neighbours.
    pub fn correct(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        news: Option<Twist>,
        knowledge: &Knowledge,
        tick: &Tick,
    ) -> Steering {
        let (estimate, trust) = (self.reconciler.estimate(), self.hand_over.trust());
        let (known, tolerance) = (&knowledge.known, tick.profile.ground_tolerance);
        let mut freedom = self.support.freedom(known, tolerance);
        freedom.tilt *= 1.0 - self.sway.damping(tick.step) * (1.0 - trust);
        let confines = Confines {
            axes: self.support.axes(estimate.motion.velocity.linear),
            freedom,
            contacts: reading.contacts,
            floor: self.support.floor(known, tolerance),
            wall: self.obstacle.blocking(estimate.motion.pose.position),
        };
        if knowledge.is_driven_here || known.activity != Activity::Resting {
            self.rest = Rest::default();
        } else {
            // Behind a wall, it rests wherever it stands upright.
            let counted = if confines.wall.is_some() { Shares::UPRIGHT } else { Shares::all(1.0) };
            let error = confines.error(&reading.motion.pose, &estimate.motion.pose);
            let error = confines.axes.scale(error, counted);
            if let Some(steering) = self.rest.settle(error, reading, touch.pressing, knowledge.time)
            {
                self.corrector.restart(Twist::ZERO);
                return steering;
            }
        }
        let deviation = Deviation {
            last: self.body.pose,
            body: reading.motion,
            estimate,
            news,
            trust: if knowledge.is_driven_here { 1.0 } else { trust },
            ignores_shifts: self.tyres.as_ref().map_or(0.0, |it| it.ignores_shifts()),
            is_pressing: touch.pressing,
            confines,
        };
        let corrected = self.corrector.correct(&deviation, knowledge, tick);
        if trust == 0.0 {
            self.swerving = knowledge.swerving;
        }
        if knowledge.is_driven_here || tick.neighbours.is_empty() {
            return Steering::Shift(corrected);
        }
        let clearance = Clearance {
            hull: tick.hull,
            up: self.support.up(),
            last: self.body.pose,
            body: reading.motion,
            estimate: estimate.motion.pose.position,
            age: knowledge.time - knowledge.known_until,
            leeway: knowledge.leeway,
            swerving: self.swerving,
            step: tick.step,
        };
        let shift = clearance.shift(corrected.pose, tick.neighbours, reading);
        self.corrector.add(shift, tick.step);
        Steering::Shift(Motion { pose: corrected.pose.moved(shift), ..corrected })
    }

    /// Notes how the body goes into the step from `time`.
    pub fn leave(&mut self, body: Motion, time: WorldTime) {
        (self.body, self.time) = (body, time);
    }

    /// Compares the body with the snapshot at that snapshot's own time, which keeps the error of
    /// the prediction out of it.
    fn compare(&mut self, body: &Pose, path: &impl Predictor, knowledge: &Knowledge, tick: &Tick) {
        let Knowledge { time, known, known_until, lag, .. } = knowledge;
        let then = self.reconciler.pose_at(*known_until);
        self.reconciler.forget_before(*known_until);
        let Some(error) = then.map(|then| then.offset_from(&known.motion.pose)) else {
            self.gap = body.position.distance(path.pose_at(*time).position);
            return;
        };
        self.gap = error.linear.length();
        self.support.compare(error, known, tick.profile.ground_tolerance);
        // After a blow the two differ for a better reason.
        if self.hand_over.trust() == 0.0 && !knowledge.is_driven_here && known.activity.is_moving()
        {
            let Twist { linear, angular } = known.motion.velocity;
            self.sway.compare(error.angular, angular, &self.support.axes(linear), *lag);
        }
    }
}
