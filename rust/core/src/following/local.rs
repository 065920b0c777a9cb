//! What a follower knows of its own body: the ground, obstacles, collisions and its recent path.

use super::ground::Ground;
use super::obstacle::Obstacle;
use super::steering::{Helm, Situation, Target};
use super::{Steering, Tick, Trail};
use crate::collisions::{HandOver, Own, Replay, Touch};
use crate::motion::{Motion, Pose, Reading, Twist, flat};
use crate::profile::Profile;
use crate::snapshot::{Activity, Snapshot};

/// Within this many metres and radians of a resting authority, a replica is left alone.
const SETTLED: (f64, f64) = (0.01, 0.005);
/// And beyond this many it is steered again.
const UNSETTLED: (f64, f64) = (0.04, 0.02);
/// A settled replica sleeps after it has been still for this many seconds.
const SLEEP_AFTER: f64 = 0.5;

/// A jump or a gap in time makes all of it void.
#[derive(Debug, Default)]
pub(super) struct LocalState {
    pub last_tick: Option<f64>,
    pub helm: Helm,
    pub ground: Ground,
    pub obstacle: Obstacle,
    pub hand_over: HandOver,
    pub replay: Replay,
    pub trail: Trail<Pose>,
    /// The time of the last snapshot that was compared with the trail, and the distance then.
    pub compared: Option<(f64, f64)>,
    /// Since when the body has been in its place beside a resting authority.
    pub settled_since: Option<f64>,
    pub coasting: bool,
    /// Whether the body has touched anything in the last step, the ground included.
    pub has_contact: bool,
    /// Where a body without physics is, and the velocity of its next step.
    pub glide: Option<Motion>,
}

impl LocalState {
    /// Starts afresh if ticks were missed, as in a pause, or the clock has jumped.
    pub fn begin(&mut self, body: &Motion, tick: &Tick) {
        let follows = |last: f64| (0.0..tick.step * 2.5).contains(&(tick.now - last));
        if !self.last_tick.is_some_and(follows) {
            *self = Self::default();
            self.helm.release(body.velocity);
        }
        self.last_tick = Some(tick.now);
    }

    pub fn feel(&mut self, reading: &Reading, touch: &Touch, time: f64, step: f64) {
        let body = &reading.motion;
        self.ground.feel(time, self.helm.gained(body).linear, reading.gravity, step);
        self.ground.roll(body.velocity.angular, time, step);
        self.obstacle.feel(body.pose.position, touch.wall);
        self.trail.push(time, body.pose);
        self.has_contact = !reading.contacts.is_empty();
    }

    /// How far the replica is from its place. Comparing at the snapshot's own time keeps the
    /// error of the prediction out of it.
    pub fn compare(
        &mut self,
        known: &Snapshot,
        body: &Motion,
        target: &Target,
        is_own: bool,
        profile: &Profile,
    ) -> f64 {
        let is_new = self.compared.is_none_or(|(time, _)| time != known.time);
        // A driver may have pulled away since.
        let then = match if is_own { Activity::Moving } else { known.activity } {
            Activity::Moving if is_new => self.trail.at(known.time, Pose::lerp),
            Activity::Moving => None,
            Activity::Resting | Activity::Held => Some(body.pose),
        };
        if let Some(then) = then {
            let error = then.offset_from(&known.motion.pose);
            self.ground.compare(error, profile.ground_tolerance);
            self.compared = Some((known.time, error.linear.length()));
        } else if is_new {
            let gap = body.pose.position.distance(target.motion.pose.position);
            self.compared = Some((known.time, gap));
        }
        self.compared.map_or(0.0, |(_, gap)| gap)
    }

    /// The target with the hand-over's share of local physics in it, and that share.
    pub fn hand_over(
        &mut self,
        body: &Motion,
        touch: &Touch,
        known: &Snapshot,
        mut target: Target,
        time: f64,
        tick: &Tick,
    ) -> (Target, f64) {
        let was_idle = self.hand_over.is_idle();
        self.hand_over.advance(touch, known, time, tick.profile);
        if self.hand_over.is_idle() {
            if !was_idle {
                self.replay = Replay::default();
            }
            return (target, 0.0);
        }
        if was_idle {
            self.replay.start(self.helm.correction(), known);
        }
        let has_heard = self.hand_over.weight() < 1.0;
        self.replay.anchor(
            body,
            &target.motion,
            self.ground.anchorage(known) * f64::from(has_heard),
        );
        let replayed = self.replay.estimate(body, touch, known, None, time, tick.step);
        let share = self.hand_over.replay_share();
        target.motion = target.motion.lerp(&replayed, share);
        (target, share)
    }

    /// For a vehicle that is driven here: the server's state, with the motion since then on top.
    pub fn reconcile(
        &mut self,
        body: &Motion,
        touch: &Touch,
        known: &Snapshot,
        freedom: Twist,
        reckoned: &Target,
        tick: &Tick,
    ) -> Target {
        self.hand_over.advance(touch, known, tick.now, tick.profile);
        if touch.wall.is_some() || touch.pressing {
            self.replay.obstructed(self.helm.gained(body), tick.step);
        } else if self.has_contact && !self.ground.is_ball() {
            self.replay.dragged(body, self.helm.gained(body), tick.step);
        }
        if self.has_contact {
            self.helm.land(body);
        }
        self.replay.anchor(body, &reckoned.motion, self.ground.anchorage(known));
        let own = Own {
            freedom,
            is_colliding: !self.hand_over.is_idle(),
            is_ball: self.ground.is_ball(),
            pace: tick.pace,
        };
        let motion = self.replay.estimate(body, touch, known, Some(own), tick.now, tick.step);
        Target { motion, gain: Twist::ZERO }
    }

    /// Leaves a replica alone once it stands where its resting authority does, so that it can
    /// sleep.
    pub fn settle(&mut self, now: &Situation, known: &Snapshot, time: f64) -> Option<Steering> {
        let mut error = now.body.pose.offset_from(&known.motion.pose).mix(Twist::ZERO, now.freedom);
        if now.wall.is_some() {
            error =
                Twist { linear: error.linear - flat(error.linear), angular: flat(error.angular) };
        }
        let (distance, angle) = if self.settled_since.is_some() { UNSETTLED } else { SETTLED };
        let in_place = known.activity == Activity::Resting && error.is_within(distance, angle);
        if !(in_place && now.body.velocity.is_within(1.0, 1.0)) {
            self.settled_since = None;
            return None;
        }
        self.helm.release(now.body.velocity);
        let since = *self.settled_since.get_or_insert(time);
        // Sleep would undo the start of a slow push.
        Some(if time - since > SLEEP_AFTER && !now.touching {
            Steering::Sleep
        } else {
            Steering::Leave
        })
    }
}
