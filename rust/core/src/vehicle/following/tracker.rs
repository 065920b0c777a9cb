//! One tick of a replica's body: feeling what physics has done, estimating, and correcting.

use glam::DVec3;

use super::Tick;
use super::actuator::{Actuator, Deviation};
use super::axes::Shares;
use super::clearance::Clearance;
use super::confines::Confines;
use super::estimator::{Effect, Estimator, Path, Step};
use super::hand_over::HandOver;
use super::obstacle::Obstacle;
use super::rest::Rest;
use super::support::Support;
use super::sway::Sway;
use crate::model::{
    Activity, Footprint, History, Motion, Pose, REPLAY_REACH, Reading, Snapshot, Steering, Touch,
    Twist, UPRIGHT, ease,
};

/// A body that is this many metres from where its velocity led has been moved by the game.
const MOVED: f64 = 0.1;
/// Seconds of travel that add to the profile's teleport distance.
const TELEPORT_TRAVEL: f64 = 0.2;
/// A driver changes a vehicle's speed less sharply than its line, so along its way a jolt counts this
/// many times.
const SURGE_WEIGHT: f64 = 2.0;
/// The urgency of a replica that has company.
const COMPANY_URGENCY: f64 = 0.25;
/// Along its way, a replica with company may be pulling or pushing a real vehicle, whose answer
/// comes back a lag later. To keep that loop stable, the spring's rate is at most this many radians
/// in a lag.
const TURNS_A_LAG: f64 = 1.5;
/// For the same reason it takes on the estimate's speed with a time constant of this many lags, and
/// of this many in a contact.
const SPEED_LAGS: f64 = 0.5;
const SPEED_LAGS_TOUCHING: f64 = 1.0;

/// What the snapshots say in one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knowledge<'a> {
    /// The time that the body shows.
    pub time: f64,
    /// The last snapshot before that.
    pub known: &'a Snapshot,
    /// The time until which all is known. A resting authority would have told of any change.
    pub known_until: f64,
    /// How old snapshots are on arrival.
    pub lag: f64,
    /// How far off the path is likely to be, in metres.
    pub doubt: f64,
    /// Whether the path has changed since the last tick.
    pub is_new: bool,
    /// Whether this peer works the controls, so that local physics knows better than any snapshot.
    pub is_driven_here: bool,
}

/// A jump or a gap in time makes all of it void.
#[derive(Debug)]
pub(super) struct Tracker {
    /// The time that the body has shown in the last tick, and how it went into the step from there.
    time: f64,
    body: Motion,
    /// What physics has added to its velocity in the last step without a blow.
    usual_gain: DVec3,
    trust: f64,
    known_until: f64,
    /// Whether a snapshot is waiting for the end of a hold.
    is_held_back: bool,
    /// Whether the game has given the body an impulse, however gentle, since the last tick.
    is_struck: bool,
    support: Support,
    sway: Sway,
    obstacle: Obstacle,
    hand_over: HandOver,
    estimator: Estimator,
    actuator: Actuator,
    history: History<Pose>,
    /// The time at which the history was last compared with a snapshot, and the distance then.
    compared: Option<(f64, f64)>,
    rest: Rest,
}

impl Tracker {
    /// For a body that goes into the step from `time` as `body`.
    pub fn new(body: Motion, time: f64, path: &impl Path, step: f64) -> Self {
        let mut estimator = Estimator::default();
        estimator.reckon(path, time - step, time);
        let actuator = Actuator::carrying(body.velocity - estimator.estimate().motion.velocity);
        Self {
            time,
            body,
            usual_gain: DVec3::ZERO,
            trust: 0.0,
            known_until: 0.0,
            is_held_back: true,
            is_struck: false,
            support: Support::default(),
            sway: Sway::default(),
            obstacle: Obstacle::default(),
            hand_over: HandOver::default(),
            estimator,
            actuator,
            history: History::default(),
            compared: None,
            rest: Rest::default(),
        }
    }

    /// Whether `time` is that of the next tick, with none missed and no jump of the clock.
    pub fn leads_to(&self, time: f64, step: f64) -> bool {
        (0.01 * step..2.5 * step).contains(&(time - self.time))
    }

    /// Moves on to `time` with a body that has slept, so that a blow that wakes it is felt.
    pub fn sleep_through(&mut self, time: f64) {
        if time > self.time {
            self.support.sleep_through(time);
            self.leave(self.body, time);
        }
    }

    pub fn trace(&self, footprint: &mut Footprint) {
        self.history.trace(footprint);
    }

    /// Has the next step count as a blow.
    pub fn expect_blow(&mut self) {
        self.is_struck = true;
    }

    /// Notes that a snapshot has brought an impulse, which no spring here would repeat.
    pub fn expect_lift(&mut self) {
        self.support.expect_lift();
    }

    /// The velocity with which the body went into the last step.
    pub fn velocity(&self) -> Twist {
        self.body.velocity
    }

    /// The share of local physics in the last step.
    pub fn trust(&self) -> f64 {
        self.trust
    }

    /// The body's distance from the last snapshot, at that snapshot's time.
    pub fn gap(&self) -> f64 {
        self.compared.map_or(0.0, |(_, gap)| gap)
    }

    /// Takes the body as the last step has left it, along the path of the last tick.
    pub fn feel(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        knowledge: &Knowledge,
        path: &impl Path,
        tick: &Tick,
    ) {
        let (Knowledge { time, known, .. }, profile, step) = (*knowledge, tick.profile, tick.step);
        let effect = Effect::between(&self.body, &reading.motion, step);
        self.support.feel(reading, effect.gained.linear, known.up, (time, step));
        let up = self.support.up();
        self.obstacle.feel(reading, touch.wall, up);

        let blow = self.feel_blow(&effect, touch, knowledge, tick);
        let trust = self.advance_trust(knowledge, tick);
        let normals = reading.contacts.iter().map(|contact| contact.normal);
        let pressed = if touch.pressing || touch.wall.is_some() {
            normals.filter(|it| it.dot(up).abs() < UPRIGHT).sum::<DVec3>().try_normalize()
        } else {
            None
        };
        let step = Step {
            start: self.time,
            end: time,
            body: self.body,
            effect,
            trust: trust * self.support.likeness(known),
            up,
            footing: self.support.footing(reading.motion.velocity, time),
            pushed: pressed.or(blow.and_then(DVec3::try_normalize)),
        };
        let memory = if knowledge.is_driven_here { REPLAY_REACH } else { profile.hold_limit };
        self.estimator.forget_before(time - memory);
        self.estimator.advance(step, path, knowledge.is_new);
    }

    /// Compares the body with the snapshot at that snapshot's own time, which keeps the error of
    /// the prediction out of it.
    pub fn compare(&mut self, body: &Pose, knowledge: &Knowledge, path: &impl Path, tick: &Tick) {
        let Knowledge { known, known_until, .. } = *knowledge;
        if self.compared.is_some_and(|(time, _)| time == known_until) {
            return;
        }
        let then = self.history.at(known_until, Pose::lerp);
        let error = then.map(|then| then.offset_from(&known.motion.pose));
        if let Some(error) = error {
            self.support.compare(error, known, tick.profile.ground_tolerance);
            // After a blow the two differ for a better reason.
            if self.trust == 0.0 && !knowledge.is_driven_here && known.activity.is_moving() {
                let Twist { linear, angular } = known.motion.velocity;
                self.sway.compare(
                    error.angular,
                    angular,
                    &self.support.axes(linear),
                    knowledge.lag,
                );
            }
        }
        let error = error.unwrap_or_else(|| body.offset_from(&path(knowledge.time)));
        self.compared = Some((known_until, error.linear.length()));
    }

    /// Whether the body is too far from its place, or has been stuck for too long, to be led back.
    pub fn is_lost(&mut self, body: &Pose, known: &Snapshot, tick: &Tick) -> bool {
        let (speed, profile) = (known.motion.velocity.linear.length(), tick.profile);
        let is_blocked = self.obstacle.blocking(known.motion.pose.position).is_some();
        let apart = body.position.distance(self.estimator.estimate().motion.pose.position);
        self.obstacle.outwaited(is_blocked, self.gap(), speed, profile, tick.step)
            || apart > profile.teleport_distance + speed * TELEPORT_TRAVEL
    }

    /// Takes in a new `path`. Returns what that has added to the estimate's velocity.
    pub fn revise(
        &mut self,
        knowledge: &Knowledge,
        path: &impl Path,
        tick: &Tick,
    ) -> Option<Twist> {
        let known_before = std::mem::replace(&mut self.known_until, knowledge.known_until);
        let is_aging = known_before != knowledge.known_until && self.estimator.is_local();
        if !(knowledge.is_new || self.is_held_back || is_aging) {
            return None;
        }
        let told = Snapshot { time: knowledge.known_until, ..*knowledge.known };
        self.is_held_back = self.hand_over.holds_back(&told, knowledge.time, tick.profile);
        if self.is_held_back {
            return None;
        }
        let before = self.estimator.estimate().moved;
        let likeness = self.support.likeness(knowledge.known);
        self.estimator.restart(path, knowledge.known_until, (self.time, knowledge.time), likeness);
        Some((self.estimator.estimate().moved - before) / tick.step)
    }

    /// Leads the body towards the estimate.
    pub fn correct(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        knowledge: &Knowledge,
        news: Option<Twist>,
        tick: &Tick,
    ) -> Steering {
        let (body, known, step) = (reading.motion, knowledge.known, tick.step);
        let (estimate, outlook) = (self.estimator.estimate(), tick.outlook);
        let axes = self.support.axes(estimate.motion.velocity.linear);
        let mut freedom = self.support.freedom(known, tick.profile.ground_tolerance);
        freedom.tilt *= 1.0 - self.sway.damping(step) * (1.0 - self.trust);
        let confines = Confines {
            axes,
            freedom,
            contacts: reading.contacts,
            floor: self.support.floor(known, tick.profile.ground_tolerance),
            wall: self.obstacle.blocking(estimate.motion.pose.position),
        };
        let error_of = |pose: &Pose| confines.shift(estimate.motion.pose.offset_from(pose)) * -1.0;

        if !knowledge.is_driven_here && known.activity == Activity::Resting {
            // Behind a wall, it rests wherever it stands upright.
            let counted = if confines.wall.is_some() { Shares::UPRIGHT } else { Shares::all(1.0) };
            let error = axes.scale(error_of(&body.pose), counted);
            if let Some(it) = self.rest.settle(error, reading, touch.pressing, knowledge.time) {
                self.actuator = Actuator::default();
                return it;
            }
        } else {
            self.rest = Rest::default();
        }

        let company = f64::from(outlook.has_company);
        let carried = self.body.pose.moved(estimate.moved);
        let deviation = Deviation {
            error: error_of(&carried),
            velocity: estimate.motion.velocity,
            news: news.map(|news| confines.steered(news)),
            urgency: (outlook.likelihood * (1.0 - self.trust)).max(company * COMPANY_URGENCY),
            is_hurried: known.activity.is_immovable() || knowledge.is_driven_here,
            axes,
            max_rate_along: TURNS_A_LAG / (company * knowledge.lag),
        };
        let corrected = carried.moved(self.actuator.correct(&deviation, tick.profile, step));
        self.actuator.limit(|correction| confines.steered(correction));
        let mut shift = confines.shift(corrected.offset_from(&body.pose));
        let mut speed_lags = company * SPEED_LAGS * (1.0 - outlook.likelihood);
        if touch.pressing && tick.profile.hand_over_enabled {
            (shift, speed_lags) = (confines.soften_shove(shift, step), SPEED_LAGS_TOUCHING);
        }
        let taken = Shares { along: ease(step, speed_lags * knowledge.lag), ..Shares::all(1.0) };
        let change = axes.scale(estimate.motion.velocity - body.velocity, taken);
        let velocity = confines.velocity(body.velocity, change);
        Steering::Shift(self.keep_clear(
            Motion { pose: body.pose.moved(shift), velocity },
            knowledge,
            tick,
        ))
    }

    /// Notes how the body goes into the step from `time`.
    pub fn leave(&mut self, body: Motion, time: f64) {
        (self.body, self.time) = (body, time);
        self.history.push(time, body.pose);
    }

    /// Tells the hand-over of a blow or a touch in the last step. Returns what a blow has added to
    /// the velocity.
    fn feel_blow(
        &mut self,
        effect: &Effect,
        touch: &Touch,
        knowledge: &Knowledge,
        tick: &Tick,
    ) -> Option<DVec3> {
        let (Knowledge { time, known, .. }, Tick { profile, step, .. }) = (*knowledge, *tick);
        let up = self.support.up();
        let level = |vector: DVec3| vector.reject_from_normalized(up);
        let blow = level(effect.gained.linear - self.usual_gain);
        let unexplained = level(effect.gained.linear - known.acceleration * step);
        let strength = blow.length().min(unexplained.length());
        let way = known.motion.velocity.linear.normalize_or_zero();
        let surge = blow.dot(way).abs().min(unexplained.dot(way).abs());
        let is_struck = std::mem::take(&mut self.is_struck)
            || !touch.impacts.is_empty()
            || strength.max(surge * SURGE_WEIGHT) > profile.acceleration_limit * step
            || effect.displaced.linear.length() > MOVED;
        if is_struck {
            self.hand_over.strike(strength, known, time);
        } else {
            self.usual_gain = effect.gained.linear;
            if touch.pressing || touch.stacked {
                self.hand_over.touch(time);
            }
        }
        is_struck.then_some(blow)
    }

    /// How far local physics is trusted in the last step, on each axis.
    fn advance_trust(&mut self, knowledge: &Knowledge, tick: &Tick) -> Shares {
        let (Knowledge { time, known, .. }, Tick { profile, step, .. }) = (*knowledge, *tick);
        let can_give_way = profile.hand_over_enabled && !known.activity.is_immovable();
        if !can_give_way {
            self.hand_over = HandOver::default();
        }
        self.trust = self.hand_over.advance(knowledge.known_until, time, step, profile);
        let mut trust = Shares::all(if knowledge.is_driven_here { 1.0 } else { self.trust });
        if can_give_way && tick.outlook.is_hitched {
            trust = Shares { along: 1.0, across: 1.0, yaw: 1.0, ..trust };
        } else if can_give_way && tick.outlook.has_company {
            trust.along = 1.0;
        }
        trust
    }

    fn keep_clear(&mut self, motion: Motion, knowledge: &Knowledge, tick: &Tick) -> Motion {
        if knowledge.is_driven_here || tick.neighbours.is_empty() {
            return motion;
        }
        let clearance = Clearance {
            hull: tick.hull,
            up: self.support.up(),
            last: self.body.pose,
            estimate: self.estimator.estimate().motion.pose.position,
            doubt: knowledge.doubt,
            trust: self.trust,
            step: tick.step,
        };
        let clear = tick.neighbours.iter().fold(motion, |it, other| clearance.give_way(it, other));
        self.actuator.add(clear.pose.offset_from(&motion.pose), tick.step);
        clear
    }
}
