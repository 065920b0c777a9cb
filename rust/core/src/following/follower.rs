//! One replica, from the snapshots that arrive to the steering of each tick.

use super::cadence::Cadence;
use super::ground::Ground;
use super::obstacle::Obstacle;
use super::steering::{Helm, Situation, Target};
use super::{Arrival, OffsetInputs, SnapshotBuffer, Steering, TimeOffset, Trail};
use crate::collisions::{HandOver, Replay, Touch};
use crate::controls::ControlSample;
use crate::motion::{Motion, Pose, Reading, Twist, flat};
use crate::profile::Profile;
use crate::snapshot::{Activity, Snapshot};

/// Seconds of travel that add to the profile's teleport distance.
const TELEPORT_TRAVEL: f64 = 0.2;
/// Within this many metres and radians of a resting authority, a replica is left alone.
const SETTLED: (f64, f64) = (0.01, 0.005);
/// And beyond this many it is steered again.
const UNSETTLED: (f64, f64) = (0.04, 0.02);
/// A settled replica sleeps after it has been still for this many seconds.
const SLEEP_AFTER: f64 = 0.5;
/// The time constant with which a body without physics stops when snapshots do, in seconds.
const GLIDE_STOP_TIME: f64 = 0.2;

/// One tick, as a follower needs it.
#[derive(Clone, Copy, Debug)]
pub struct Tick<'a> {
    /// World time.
    pub now: f64,
    /// The length of the coming step.
    pub step: f64,
    /// The vehicle's tunables.
    pub profile: &'a Profile,
    /// From 0 to 1.
    pub collision_likelihood: f64,
}

/// Diagnostics of one replica.
#[derive(Clone, Copy, Debug, Default)]
pub struct FollowerStats {
    /// How far in the past it is drawn, in seconds.
    pub offset: f64,
    /// The age of the newest snapshot, in seconds.
    pub snapshot_age: f64,
    /// Its distance from the last snapshot at that snapshot's time, in metres.
    pub error: f64,
    /// The share of local physics, from 0 to 1.
    pub local_weight: f64,
}

/// Steers one body after its authority.
#[derive(Debug, Default)]
pub struct Follower {
    buffer: SnapshotBuffer,
    cadence: Cadence,
    offset: TimeOffset,
    local: LocalState,
    /// Whether the buffer has changed since the last tick.
    retargeted: bool,
    placed: bool,
    must_jump: bool,
    /// The time of the last snapshot before the buffer was last emptied by a teleport.
    teleported_after: Option<f64>,
}

/// What a follower knows of its own body. A jump or a gap in time makes all of it void.
#[derive(Debug, Default)]
struct LocalState {
    last_tick: Option<f64>,
    helm: Helm,
    ground: Ground,
    obstacle: Obstacle,
    hand_over: HandOver,
    replay: Replay,
    trail: Trail,
    /// The time of the last snapshot that was compared with the trail, and the distance then.
    compared: Option<(f64, f64)>,
    /// Since when the body has been in its place beside a resting authority.
    settled_since: Option<f64>,
    coasting: bool,
    /// Where a body without physics is, and the velocity of its next step.
    glide: Option<Motion>,
}

impl Follower {
    /// For a body that is already where it belongs, as after a transfer.
    pub fn in_place() -> Self {
        Self { placed: true, ..Self::default() }
    }

    /// Whether the body has had a pose. Until then it should be hidden.
    pub fn is_placed(&self) -> bool {
        self.placed
    }

    /// Takes a snapshot that arrived at world time `now`. Returns false if it was of no use.
    pub fn receive(&mut self, snapshot: Snapshot, now: f64) -> bool {
        let newest = self.buffer.newest().copied();
        if self.teleported_after.is_some_and(|last| snapshot.time <= last) {
            return false;
        }
        if let Some(newest) = newest.filter(|newest| newest.teleports != snapshot.teleports) {
            if snapshot.time < newest.time {
                return false;
            }
            self.teleported_after = Some(newest.time);
            self.buffer.clear();
            self.must_jump = true;
        }
        let arrival = self.buffer.insert(snapshot);
        if arrival == Arrival::Duplicate {
            return false;
        }
        let since_last = newest
            .filter(|newest| arrival == Arrival::Newest && newest.activity == Activity::Moving)
            .map(|newest| snapshot.time - newest.time);
        self.cadence.arrived(now - snapshot.time, since_last);
        self.retargeted = true;
        true
    }

    /// Forgets all snapshots, since their authority or their clock is gone. The body coasts.
    pub fn forget(&mut self) {
        self.buffer.clear();
        self.teleported_after = None;
    }

    /// Jumps at the next tick: to `snapshot`, unless the authority has been heard from since.
    pub fn place_at(&mut self, snapshot: Snapshot) {
        if self.buffer.newest().is_none() {
            self.buffer.insert(snapshot);
        }
        self.must_jump = true;
    }

    /// The controls to apply at `now`; none while the body coasts.
    pub fn controls(&self, now: f64) -> Option<ControlSample> {
        self.buffer.controls(now - self.offset.seconds()).filter(|_| !self.local.coasting)
    }

    /// Diagnostics at `now`.
    pub fn stats(&self, now: f64) -> FollowerStats {
        FollowerStats {
            offset: self.offset.seconds(),
            snapshot_age: self.buffer.newest().map_or(0.0, |newest| now - newest.time),
            error: self.local.compared.map_or(0.0, |(_, gap)| gap),
            local_weight: if self.local.coasting { 1.0 } else { self.local.hand_over.weight() },
        }
    }

    /// Steers a simulated body. `is_free` says whether no other vehicle stands at a pose.
    pub fn steer(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        tick: &Tick,
        is_free: impl Fn(&Pose) -> bool,
    ) -> Steering {
        let body = reading.motion;
        self.local.glide = None;
        let Some((time, target)) = self.aim(tick) else {
            return self.coast(&body);
        };
        let retargeted = std::mem::take(&mut self.retargeted);
        let overdue = self.is_overdue(tick);
        if (self.must_jump || !self.placed || !body.is_sane()) && !overdue {
            return self.jump(&target, tick);
        }
        let Some(&known) = self.buffer.at_or_before(time) else {
            return self.coast(&body);
        };

        self.local.begin(&body, tick);
        self.local.feel(reading, touch, time, tick.step);
        let gap = self.local.compare(&known, &body, &target, tick.profile);
        let (target, local) = self.local.hand_over(&body, touch, &known, target, time, tick);
        if overdue {
            return self.coast(&body);
        }
        self.local.coasting = false;

        let profile = tick.profile;
        let speed = known.motion.velocity.linear.length();
        let wall = self.local.obstacle.blocking(target.motion.pose.position);
        let blocked = self.local.obstacle.blocking(known.motion.pose.position).is_some();
        let lost = self.local.obstacle.outwaited(blocked, gap, speed, profile, tick.step)
            || gap > profile.teleport_distance + speed * TELEPORT_TRAVEL;
        if lost
            && let Some(place) =
                self.target_at(time, 1.0, tick).filter(|place| is_free(&place.motion.pose))
        {
            return self.jump(&place, tick);
        }

        let freedom = match known.activity {
            Activity::Held => Twist::ZERO,
            _ => self.local.ground.freedom(known.time, profile.ground_tolerance),
        };
        let situation = Situation {
            body,
            target,
            retargeted,
            local,
            strength: 1.0 - self.local.hand_over.weight(),
            freedom,
            knocked: touch.knocked,
            touching: touch.pressing && profile.hand_over_enabled,
            wall: wall.filter(|_| local == 0.0 || known.activity == Activity::Resting),
            collision_likelihood: tick.collision_likelihood,
            held: known.activity == Activity::Held,
        };
        if let Some(steering) = self.local.settle(&situation, &known, time) {
            return steering;
        }
        let (velocity, nudge) = self.local.helm.steer(&situation, profile, tick.step);
        self.local.replay.steered(velocity + nudge - body.velocity, tick.step);
        Steering::Drive { velocity, nudge }
    }

    /// Moves a body that has no physics. Returns its motion now and whether it jumped there.
    pub fn glide(&mut self, pose: Pose, tick: &Tick) -> Option<(Motion, bool)> {
        let velocity = self.local.glide.map_or(Twist::ZERO, |last| last.velocity);
        let pose = self.local.glide.map_or(pose, |last| last.pose.moved(velocity * tick.step));
        let mut motion = Motion { pose, velocity };
        let reading = Reading { motion, ..Reading::default() };
        let steering = self.steer(&reading, &Touch::default(), tick, |_| true);
        match steering {
            Steering::Drive { velocity, nudge } => motion.velocity = velocity + nudge,
            Steering::Jump(place) => motion = place,
            Steering::Sleep => motion.velocity = Twist::ZERO,
            Steering::Leave => motion.velocity = velocity * (-tick.step / GLIDE_STOP_TIME).exp(),
        }
        if !matches!(steering, Steering::Drive { .. }) {
            self.local.helm.release(motion.velocity);
        }
        self.local.glide = self.placed.then_some(motion);
        self.local.glide.map(|motion| (motion, matches!(steering, Steering::Jump(_))))
    }

    /// The time that the replica shows, and the dead-reckoned path there.
    fn aim(&mut self, tick: &Tick) -> Option<(f64, Target)> {
        let inputs = OffsetInputs {
            lag: self.cadence.lag(),
            speed: self.buffer.newest()?.motion.velocity.linear.length(),
            collision_likelihood: tick.collision_likelihood,
        };
        let (offset, next_offset) = self.offset.advance(inputs, tick.profile, tick.step);
        let time = tick.now - offset;
        self.buffer.forget_before(time - 2.0 * tick.step);
        let pace = 1.0 - (next_offset - offset) / tick.step;
        Some((time, self.target_at(time, pace, tick)?))
    }

    fn target_at(&self, time: f64, pace: f64, tick: &Tick) -> Option<Target> {
        let pose = |steps: f64| {
            let time = time + steps * pace * tick.step;
            Some(self.buffer.sample(time, tick.profile.prediction)?.pose)
        };
        Some(Target::through([pose(-1.0)?, pose(0.0)?, pose(1.0)?], tick.step))
    }

    fn is_overdue(&self, tick: &Tick) -> bool {
        let limit =
            self.cadence.expected_age(tick.profile.send_rate) + tick.profile.prediction_limit;
        self.buffer.newest().is_none_or(|newest| {
            newest.activity == Activity::Moving && tick.now - newest.time > limit
        })
    }

    /// Hands the body to local physics, without whatever correction it was carrying.
    fn coast(&mut self, body: &Motion) -> Steering {
        let correction = self.local.helm.correction();
        let velocity = body.velocity - correction;
        self.local.coasting = true;
        self.local.helm.release(velocity);
        if correction == Twist::ZERO {
            return Steering::Leave;
        }
        Steering::Drive { velocity, nudge: Twist::ZERO }
    }

    fn jump(&mut self, target: &Target, tick: &Tick) -> Steering {
        let velocity = target.motion.velocity + target.gain;
        (self.placed, self.must_jump) = (true, false);
        self.local = LocalState { last_tick: Some(tick.now), ..LocalState::default() };
        self.local.helm.release(velocity);
        Steering::Jump(Motion { pose: target.motion.pose, velocity })
    }
}

impl LocalState {
    /// Starts afresh if ticks were missed, as in a pause, or the clock has jumped.
    fn begin(&mut self, body: &Motion, tick: &Tick) {
        let follows = |last: f64| (0.0..tick.step * 2.5).contains(&(tick.now - last));
        if !self.last_tick.is_some_and(follows) {
            *self = Self::default();
            self.helm.release(body.velocity);
        }
        self.last_tick = Some(tick.now);
    }

    fn feel(&mut self, reading: &Reading, touch: &Touch, time: f64, step: f64) {
        let body = &reading.motion;
        self.ground.feel(time, self.helm.gained(body).linear, reading.gravity, step);
        self.obstacle.feel(body.pose.position, touch.wall);
        self.trail.push(time, *body);
    }

    /// How far the replica is from its place. Comparing at the snapshot's own time keeps the
    /// error of the prediction out of it.
    fn compare(
        &mut self,
        known: &Snapshot,
        body: &Motion,
        target: &Target,
        profile: &Profile,
    ) -> f64 {
        let is_new = self.compared.is_none_or(|(time, _)| time != known.time);
        let then = match known.activity {
            Activity::Moving if is_new => self.trail.at(known.time),
            Activity::Moving => None,
            Activity::Resting | Activity::Held => Some(*body),
        };
        if let Some(then) = then {
            let error = then.pose.offset_from(&known.motion.pose);
            self.ground.compare(error, profile.ground_tolerance);
            self.compared = Some((known.time, error.linear.length()));
        } else if is_new {
            let gap = body.pose.position.distance(target.motion.pose.position);
            self.compared = Some((known.time, gap));
        }
        self.compared.map_or(0.0, |(_, gap)| gap)
    }

    /// The target with the hand-over's share of local physics in it, and that share.
    fn hand_over(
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
            return (target, 0.0);
        }
        if was_idle {
            self.replay.start(self.helm.correction(), known);
        }
        let replayed = self.replay.estimate(body, touch, known, time, tick.step);
        let share = self.hand_over.replay_share();
        target.motion = target.motion.lerp(&replayed, share);
        (target, share)
    }

    /// Leaves a replica alone once it stands where its resting authority does, so that it can
    /// sleep.
    fn settle(&mut self, now: &Situation, known: &Snapshot, time: f64) -> Option<Steering> {
        let mut error = now.body.pose.offset_from(&known.motion.pose).mix(Twist::ZERO, now.freedom);
        if now.wall.is_some() {
            error =
                Twist { linear: error.linear - flat(error.linear), angular: flat(error.angular) };
        }
        let (distance, angle) = if self.settled_since.is_some() { UNSETTLED } else { SETTLED };
        let in_place = known.activity == Activity::Resting && error.is_within(distance, angle);
        if !(in_place && now.body.velocity.is_within(0.1, 0.1)) {
            self.settled_since = None;
            return None;
        }
        self.helm.release(now.body.velocity);
        let since = *self.settled_since.get_or_insert(time);
        Some(if time - since > SLEEP_AFTER { Steering::Sleep } else { Steering::Leave })
    }
}
