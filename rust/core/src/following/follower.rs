//! One replica, from the snapshots that arrive to the steering of each tick.

use super::cadence::Cadence;
use super::local::LocalState;
use super::prediction::rebound;
use super::steering::{Situation, Target};
use super::{Arrival, OffsetInputs, SnapshotBuffer, Steering, TimeOffset};
use crate::collisions::Touch;
use crate::motion::{Motion, Pose, Reading, Twist};
use crate::profile::Profile;
use crate::snapshot::{Activity, Snapshot};
use crate::values::ValueSample;

/// Seconds of travel that add to the profile's teleport distance.
const TELEPORT_TRAVEL: f64 = 0.2;
/// The time constant with which a body without physics stops when snapshots do, in seconds.
const GLIDE_STOP_TIME: f64 = 0.2;

/// One tick, as a follower needs it.
#[derive(Clone, Copy, Debug)]
pub struct Tick<'a> {
    /// World time.
    pub now: f64,
    /// The length of the coming step.
    pub step: f64,
    /// The world time that passes in it, as a multiple of it. A changing lead makes that not 1.
    pub pace: f64,
    /// The vehicle's tunables.
    pub profile: &'a Profile,
    /// From 0 to 1.
    pub collision_likelihood: f64,
}

/// Who works a replica's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pilot {
    /// Another peer. The body follows snapshots.
    #[default]
    Remote,
    /// This peer. The body runs ahead by local physics, and snapshots correct its past.
    Local,
    /// This peer, with a step function that does the correcting. The body is only ever placed.
    Stepped,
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
    /// Whether it has just jumped, because it was too far off or stuck.
    pub forced: bool,
}

/// Steers one body after its authority.
#[derive(Debug, Default)]
pub struct Follower {
    buffer: SnapshotBuffer,
    pilot: Pilot,
    cadence: Cadence,
    offset: TimeOffset,
    local: LocalState,
    /// Whether the buffer has changed since the last tick.
    retargeted: bool,
    placed: bool,
    must_jump: bool,
    transferred: bool,
    /// Whether it follows a stand-in, for lack of any real snapshot.
    foretold: bool,
    carrier: Option<u16>,
    /// The time of the last snapshot before the buffer was last emptied by a teleport.
    teleported_after: Option<f64>,
    /// The error that has made it jump in the last tick, if one has.
    forced_by: Option<f64>,
}

impl Follower {
    /// For a body that was simulated here until `last`.
    pub fn taking_over_from(last: Option<Snapshot>) -> Self {
        let mut follower = Self { placed: true, transferred: true, ..Self::default() };
        last.map(|last| follower.buffer.insert(last));
        follower
    }

    /// Notes that another peer simulates the vehicle from now on. The old one's snapshots are
    /// followed until the new one's come.
    pub fn transfer(&mut self) {
        self.transferred = true;
    }

    /// Follows a stand-in from where the body is, until a real snapshot comes.
    pub fn foretell(&mut self, snapshot: Snapshot) {
        self.forget();
        self.buffer.insert(snapshot);
        (self.placed, self.transferred, self.foretold) = (true, true, true);
        self.must_jump = false;
    }

    /// Whether it still does.
    pub fn is_foretold(&self) -> bool {
        self.foretold
    }

    /// Says who works the controls from now on.
    pub fn set_pilot(&mut self, pilot: Pilot) {
        if std::mem::replace(&mut self.pilot, pilot) != pilot {
            (self.offset, self.local.replay) = Default::default();
        }
    }

    /// How the body goes on when this peer takes it over: the velocity to give it if it has been
    /// gliding, or else the velocity of correction to take away.
    pub fn parting_velocity(&self) -> (Option<Twist>, Twist) {
        (self.local.glide.map(|glide| glide.velocity), self.local.helm.correction())
    }

    /// The vehicle that the newest snapshot is relative to.
    pub fn carrier(&self) -> Option<u16> {
        self.carrier
    }

    /// Whether its authority is frozen or paused.
    pub fn is_held(&self) -> bool {
        self.buffer.newest().is_some_and(|newest| newest.activity == Activity::Held)
    }

    /// Whether the body has had a pose. Until then it should be hidden.
    pub fn is_placed(&self) -> bool {
        self.placed
    }

    /// Takes a snapshot that arrived at world time `now`. Returns false if it was of no use.
    pub fn receive(&mut self, snapshot: &Snapshot, now: f64) -> bool {
        self.foretold = false;
        if std::mem::take(&mut self.transferred) {
            self.forget();
        }
        let newest =
            self.buffer.newest().map(|newest| (newest.time, newest.teleports, newest.activity));
        if self.teleported_after.is_some_and(|last| snapshot.time <= last) {
            return false;
        }
        if snapshot.carrier != self.carrier
            || newest.is_some_and(|(_, count, _)| count != snapshot.teleports)
        {
            self.teleported_after = newest.map(|(time, ..)| time);
            if self.teleported_after.is_some_and(|last| snapshot.time < last) {
                self.teleported_after = None;
                return false;
            }
            self.buffer.clear();
            (self.must_jump, self.carrier) = (true, snapshot.carrier);
        }
        let arrival = self.buffer.insert(*snapshot);
        if arrival == Arrival::Duplicate {
            return false;
        }
        let since_last = newest
            .filter(|(.., activity)| arrival == Arrival::Newest && *activity == Activity::Moving)
            .map(|(time, ..)| snapshot.time - time);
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
            (self.carrier, self.transferred) = (snapshot.carrier, false);
        }
        self.must_jump = true;
    }

    /// Its snapshots.
    pub fn buffer_mut(&mut self) -> &mut SnapshotBuffer {
        &mut self.buffer
    }

    /// The values to apply at `now`.
    pub fn values(&self, now: f64) -> Option<ValueSample> {
        let mut sample = self.buffer.values(now - self.offset.seconds())?;
        sample.coasting = self.local.coasting;
        Some(sample)
    }

    /// Diagnostics at `now`.
    pub fn stats(&self, now: f64) -> FollowerStats {
        FollowerStats {
            offset: self.offset.seconds(),
            snapshot_age: self.buffer.newest().map_or(0.0, |newest| now - newest.time),
            error: self.forced_by.or(self.local.compared.map(|(_, gap)| gap)).unwrap_or(0.0),
            forced: self.forced_by.is_some(),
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
        (self.local.glide, self.forced_by) = (None, None);
        let Some((time, target)) = self.aim(tick) else {
            return self.coast(&body);
        };
        let retargeted = std::mem::take(&mut self.retargeted);
        let overdue = self.is_overdue(tick);
        if (self.must_jump || !self.placed || !body.is_sane()) && !overdue {
            return self.jump(&target, tick);
        }
        let Some(known) = self.buffer.at_or_before(time) else {
            return self.coast(&body);
        };

        self.local.begin(&body, tick);
        self.local.feel(reading, touch, time, tick.step);
        let is_own = self.pilot != Pilot::Remote;
        let gap = self.local.compare(known, &body, &target, is_own, tick.profile);
        let (ground, tolerance) = (&mut self.local.ground, tick.profile.ground_tolerance);
        let freedom = match known.activity {
            Activity::Held => Twist::ZERO,
            _ if is_own => ground.own_freedom(known, time, reading.gravity.y, tolerance),
            _ => ground.freedom(known.time, tolerance),
        };
        let is_own_ball = is_own && self.local.ground.is_ball();
        let freedom =
            if is_own_ball { Twist { linear: freedom.linear, ..Twist::ZERO } } else { freedom };
        let (target, local) = match self.pilot {
            Pilot::Remote => self.local.hand_over(&body, touch, known, target, time, tick),
            Pilot::Local => {
                (self.local.reconcile(&body, touch, known, freedom, &target, tick), 1.0)
            }
            Pilot::Stepped => (target, 1.0),
        };
        if overdue && !is_own {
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
            && !overdue
            && let Some(place) =
                self.target_at(time, 1.0, tick).filter(|place| is_free(&place.motion.pose))
        {
            self.forced_by = Some(gap);
            return self.jump(&place, tick);
        }

        if self.pilot == Pilot::Stepped {
            self.local.helm.release(body.velocity);
            return Steering::Leave;
        }
        let colliding = self.local.hand_over.replay_share();
        let situation = Situation {
            body,
            target,
            retargeted,
            local,
            strength: 1.0 - self.local.hand_over.weight(),
            freedom,
            knocked: touch.knocked,
            touching: touch.pressing && profile.hand_over_enabled,
            wall: wall.filter(|_| !is_own && (local == 0.0 || known.activity == Activity::Resting)),
            urgency: tick.collision_likelihood.max(colliding),
            rolls: is_own_ball,
            hurried: known.activity == Activity::Held || (is_own && colliding == 0.0),
        };
        if !is_own && let Some(steering) = self.local.settle(&situation, known, time) {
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
        let (offset, next_offset) = match self.pilot {
            Pilot::Remote => self.offset.advance(inputs, tick.profile, tick.step),
            Pilot::Local | Pilot::Stepped => (0.0, 0.0),
        };
        let time = tick.now - offset;
        self.buffer.forget_before(time - 2.0 * tick.step);
        let pace = tick.pace - (next_offset - offset) / tick.step;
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
        let (mut pose, mut velocity) = (target.motion.pose, target.motion.velocity + target.gain);
        if let Some(newest) = self.buffer.newest() {
            let ahead = (tick.now - self.offset.seconds() - newest.time).max(0.0);
            let rebound = rebound(newest, tick.profile.prediction) * ahead;
            pose.position.y -= 0.5 * rebound * ahead;
            velocity.linear.y -= rebound;
        }
        (self.placed, self.must_jump) = (true, false);
        self.local = LocalState { last_tick: Some(tick.now), ..LocalState::default() };
        self.local.helm.release(velocity);
        Steering::Jump(Motion { pose, velocity })
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    /// The last steering of a body that stands at the origin for a second, when its authority is at
    /// rest `away` along x.
    fn steering(away: f64, touch: &Touch, is_free: bool) -> Steering {
        let (profile, mut follower) = (Profile::default(), Follower::taking_over_from(None));
        let mut snapshot = Snapshot { activity: Activity::Resting, ..Snapshot::default() };
        snapshot.motion.pose.position.x = away;
        follower.receive(&snapshot, 0.0);
        let steer = |index| {
            let tick = Tick {
                now: f64::from(index) / 60.0,
                step: 1.0 / 60.0,
                pace: 1.0,
                profile: &profile,
                collision_likelihood: 0.0,
            };
            follower.steer(&Reading::default(), touch, &tick, |_| is_free)
        };
        (1..60).map(steer).last().unwrap()
    }

    #[test]
    fn a_lost_replica_teleports_only_to_a_free_place() {
        assert!(matches!(steering(30.0, &Touch::default(), true), Steering::Jump(_)));
        assert!(matches!(steering(30.0, &Touch::default(), false), Steering::Drive { .. }));
    }

    /// The height at which a replica first appears, 0.5 s after a snapshot with 20 m/s² upwards.
    fn first_height(pitch_rate: f64) -> f64 {
        let mut snapshot = Snapshot { acceleration: DVec3::Y * 20.0, ..Snapshot::default() };
        snapshot.motion.velocity =
            Twist { linear: DVec3::X * 40.0, angular: DVec3::Z * pitch_rate };
        let (profile, mut follower) = (&Profile::default(), Follower::default());
        follower.set_pilot(Pilot::Local);
        follower.receive(&snapshot, 0.5);
        let tick = Tick { now: 0.5, step: 0.01, pace: 1.0, profile, collision_likelihood: 0.0 };
        let steering = follower.steer(&Reading::default(), &Touch::default(), &tick, |_| true);
        steering.outcome(Motion::default()).0.pose.position.y
    }

    #[test]
    fn a_climbing_turn_lifts_a_new_replica_and_a_rebound_does_not() {
        approx::assert_abs_diff_eq!(first_height(0.5), 2.5, epsilon = 1e-6);
        approx::assert_abs_diff_eq!(first_height(0.0), 0.0, epsilon = 1e-6);
    }

    #[test]
    fn a_replica_sleeps_against_a_wall_rather_than_push_it() {
        let wall = |normal| Touch { wall: Some(normal), ..Touch::default() };
        assert_eq!(steering(0.6, &wall(DVec3::NEG_X), true), Steering::Sleep);
        assert!(matches!(steering(0.6, &wall(DVec3::X), true), Steering::Drive { .. }));
    }
}
