//! One replica, from the snapshots that arrive to the steering of each tick.

use glam::DVec4;

use super::cadence::Cadence;
use super::easer::{Easer, Pace};
use super::habit::Habit;
use super::tracker::{Knowledge, Tracker};
use super::{Arrival, OffsetInputs, SnapshotBuffer, TimeOffset};
use crate::model::{
    Activity, Easing, Field, Footprint, Hull, Moment, Motion, Mover, Outlook, Pose, Prediction,
    Profile, Reading, ReplicaStats, SharedTime, Snapshot, Steering, Touch, Twist, ValueSample,
    Values, VehicleId, WorldTime, rebound,
};

/// The time constant with which a body without physics stops when snapshots do, in seconds.
const GLIDE_STOP_TIME: f64 = 0.2;
/// Seconds beyond the lag in which a resting authority would have told that it moves.
const RESTING_MARGIN: f64 = 0.05;

/// One tick, as a replica needs it.
#[derive(Clone, Copy, Debug)]
pub struct Tick<'a> {
    /// When it is.
    pub now: WorldTime,
    /// How far that is ahead of the shared clock.
    pub lead: f64,
    /// The length of the coming step.
    pub step: f64,
    /// The vehicle's tunables.
    pub profile: &'a Profile,
    /// What other bodies may do to it.
    pub outlook: Outlook,
    /// Its size.
    pub hull: &'a Hull,
    /// The bodies that it could touch, as they are in this tick.
    pub neighbours: &'a [Mover],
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

/// Steers one body after its authority.
#[derive(Debug, Default)]
pub struct Replica {
    buffer: SnapshotBuffer,
    pilot: Pilot,
    cadence: Cadence,
    offset: TimeOffset,
    habit: Habit,
    /// None while it coasts.
    tracker: Option<Tracker>,
    /// For each synced property, while it is eased.
    easers: Vec<Option<Easer>>,
    /// Where a body without physics is.
    glide: Option<Motion>,
    /// Whether the buffer has changed since the last tick.
    retargeted: bool,
    is_coasting: bool,
    placed: bool,
    must_jump: bool,
    transferred: bool,
    /// Whether it follows a stand-in, for lack of any real snapshot.
    has_stand_in: bool,
    carrier: Option<VehicleId>,
    /// The time of the last snapshot before the buffer was last emptied by a teleport.
    teleported_after: Option<f64>,
    /// The error that has made it jump in the last tick, if one has.
    forced_by: Option<f64>,
}

impl Replica {
    /// For a body that was simulated here until `last`.
    pub fn taking_over_from(last: Option<(Snapshot, &Values)>) -> Self {
        let mut replica = Self { placed: true, transferred: true, ..Self::default() };
        last.map(|(last, values)| replica.buffer.insert(last, values));
        replica
    }

    /// Notes that another peer simulates the vehicle from now on. The old one's snapshots are
    /// followed until the new one's come.
    pub fn transfer(&mut self) {
        self.transferred = true;
    }

    /// Follows a stand-in from where the body is, until a real snapshot comes.
    pub fn follow_stand_in(&mut self, snapshot: Snapshot, values: &Values) {
        self.forget();
        self.buffer.insert(snapshot, values);
        (self.placed, self.transferred, self.has_stand_in) = (true, true, true);
        self.must_jump = false;
    }

    /// Whether it follows a stand-in.
    pub fn has_stand_in(&self) -> bool {
        self.has_stand_in
    }

    /// Says who works the controls from now on.
    pub fn set_pilot(&mut self, pilot: Pilot) {
        if std::mem::replace(&mut self.pilot, pilot) != pilot {
            (self.offset, self.tracker) = Default::default();
        }
    }

    /// The velocity of a body that has had no physics.
    pub fn glide_velocity(&self) -> Option<Twist> {
        self.glide.map(|glide| glide.velocity)
    }

    /// The vehicle that the newest snapshot is relative to.
    pub fn carrier(&self) -> Option<VehicleId> {
        self.carrier
    }

    /// Whether its authority is frozen or paused.
    pub fn is_held(&self) -> bool {
        self.buffer.newest().is_some_and(|newest| newest.activity == Activity::Held)
    }

    /// How far off its predicted place is likely to be, in metres. Only the default prediction
    /// keeps count of its errors.
    pub fn doubt(&self, profile: &Profile) -> f64 {
        let is_known =
            self.pilot == Pilot::Remote && profile.prediction == Prediction::Acceleration;
        if is_known { self.habit.doubt() } else { 0.0 }
    }

    /// Whether the body has had a pose. Until then it should be hidden.
    pub fn is_placed(&self) -> bool {
        self.placed
    }

    /// Takes a snapshot that has arrived `now`. Returns false if it was of no use.
    pub fn receive(&mut self, snapshot: &Snapshot, values: &Values, now: SharedTime) -> bool {
        self.has_stand_in = false;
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
            self.habit.interrupt();
            (self.must_jump, self.carrier) = (true, snapshot.carrier);
        }
        let arrival = self.buffer.insert(*snapshot, values);
        if arrival == Arrival::Duplicate {
            return false;
        }
        let since_last = newest
            .filter(|(.., activity)| arrival == Arrival::Newest && *activity == Activity::Moving)
            .map(|(time, ..)| snapshot.time - time);
        self.cadence.arrived(now.0 - snapshot.time, since_last);
        if arrival == Arrival::Newest && self.pilot == Pilot::Remote {
            let horizon = self.cadence.mean_age() - self.offset.seconds();
            let reliance = 1.0 - self.tracker.as_ref().map_or(0.0, Tracker::trust);
            self.buffer.set_bend(self.habit.learn(snapshot, horizon, reliance));
        }
        self.retargeted = true;
        true
    }

    /// Forgets all snapshots, since their authority or their clock is gone. The body coasts.
    pub fn forget(&mut self) {
        self.buffer.clear();
        self.habit.interrupt();
        self.teleported_after = None;
    }

    /// Jumps at the next tick: to `snapshot`, unless the authority has been heard from since.
    pub fn place_at(&mut self, snapshot: Snapshot, values: &Values) {
        if self.buffer.newest().is_none() {
            self.buffer.insert(snapshot, values);
            (self.carrier, self.transferred) = (snapshot.carrier, false);
        }
        self.must_jump = true;
    }

    /// Notes that the body has slept, with no step, in all ticks up to the one at `time`.
    pub fn sleep_through(&mut self, time: WorldTime) {
        let shown = time.0 - self.offset.seconds();
        self.tracker.iter_mut().for_each(|tracker| tracker.sleep_through(shown));
    }

    /// The world time that the body shows at `now`.
    pub fn shown_time(&self, now: WorldTime) -> WorldTime {
        now - self.offset.seconds()
    }

    /// Adds the memory that its next step reads.
    pub fn trace(&self, footprint: &mut Footprint) {
        footprint.add(self);
        self.buffer.newest().inspect(|newest| footprint.add(*newest));
        self.buffer.newest_values().inspect(|values| values.trace(footprint));
        self.tracker.as_ref().inspect(|tracker| tracker.trace(footprint));
    }

    /// Its snapshots.
    pub fn buffer_mut(&mut self) -> &mut SnapshotBuffer {
        &mut self.buffer
    }

    /// The values to apply at `now`.
    pub fn values(&self, now: WorldTime) -> Option<ValueSample> {
        let mut sample = self.buffer.values(self.shown_time(now).0)?;
        sample.coasting = self.is_coasting;
        Some(sample)
    }

    /// What to show of synced property number `index` in the tick at `now`, unless it steps. Its
    /// numbers begin at `start` in `sample`.
    pub fn ease(
        &mut self,
        (index, field): (usize, &Field),
        (sample, start): (&ValueSample, usize),
        now: &Moment,
        profile: &Profile,
    ) -> Option<DVec4> {
        let time = self.shown_time(now.world).0;
        self.easers.resize(self.easers.len().max(index + 1), None);
        let easer = &mut self.easers[index];
        if field.easing == Easing::Stepped || sample.is_integer(start, &field.channel) {
            *easer = None;
            return None;
        }
        let (value, pace) = (
            field.read(sample, start),
            Pace { time, step: now.step, interval: profile.send_rate.recip() },
        );
        Some(easer.get_or_insert(Easer::at(value, sample.time)).advance(field, value, sample, pace))
    }

    /// Shows all synced properties as they are, in the next tick.
    pub fn forget_easing(&mut self) {
        self.easers.clear();
    }

    /// Diagnostics at `now`.
    pub fn stats(&self, now: WorldTime) -> ReplicaStats {
        ReplicaStats {
            offset: self.offset.seconds(),
            snapshot_age: self.buffer.newest().map_or(0.0, |newest| now.0 - newest.time),
            error: self.forced_by.or(self.tracker.as_ref().map(Tracker::gap)).unwrap_or(0.0),
            forced: self.forced_by.is_some(),
            local_weight: self.tracker.as_ref().map_or(f64::from(self.is_coasting), Tracker::trust),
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
        (self.glide, self.forced_by) = (None, None);
        self.cadence.set_lead(tick.lead);
        let (body, is_new) = (reading.motion, std::mem::take(&mut self.retargeted));
        let (time, is_overdue) = (self.advance_time(tick), self.is_overdue(tick));
        let (is_driven_here, doubt) = (self.pilot != Pilot::Remote, self.doubt(tick.profile));
        self.is_coasting = is_overdue && !(is_driven_here && self.placed);
        let (Some(known), false) = (self.buffer.at_or_before(time), self.is_coasting) else {
            (self.tracker, self.is_coasting) = (None, true);
            return Steering::Leave;
        };
        if (self.must_jump || !self.placed || !body.is_sane()) && !is_overdue {
            return self.jump(self.landing(time, tick), time, tick);
        }
        let path = |time| self.buffer.pose_at(time, tick.profile.prediction);
        let Some(tracker) = self.tracker.as_mut().filter(|it| it.leads_to(time, tick.step)) else {
            self.tracker = Some(Tracker::new(body, time, &path, tick.step));
            return Steering::Leave;
        };

        let lag = self.cadence.lag();
        let known_until = match known.activity {
            Activity::Resting | Activity::Held if !is_driven_here => {
                known.time.max(time - lag - RESTING_MARGIN)
            }
            _ => known.time,
        };
        let knowledge = Knowledge { time, known, known_until, lag, doubt, is_new, is_driven_here };
        tracker.feel(reading, touch, &knowledge, &path, tick);
        tracker.compare(&body.pose, &knowledge, &path, tick);
        let news = tracker.revise(&knowledge, &path, tick);
        let is_lost = tracker.is_lost(&body.pose, known, tick) && !is_overdue;
        let steering = match self.pilot {
            Pilot::Stepped => Steering::Leave,
            _ => tracker.correct(reading, touch, &knowledge, news, tick),
        };
        tracker.leave(steering.outcome(body), time);
        let gap = tracker.gap();
        if is_lost && is_free(&path(time)) {
            self.forced_by = Some(gap);
            return self.jump(self.landing(time, tick), time, tick);
        }
        steering
    }

    /// Moves a body that has no physics. Returns its motion now and whether it jumped there.
    pub fn glide(&mut self, pose: Pose, tick: &Tick) -> Option<(Motion, bool)> {
        let mut motion = self.glide.map_or(Motion { pose, velocity: Twist::ZERO }, |last| Motion {
            pose: last.pose.moved(last.velocity * tick.step),
            ..last
        });
        // With no physics, nothing keeps it awake.
        let reading = Reading { motion, is_asleep: true, ..Reading::default() };
        let tick = &Tick {
            outlook: Outlook { likelihood: tick.outlook.likelihood, ..Outlook::default() },
            ..*tick
        };
        let steering = self.steer(&reading, &Touch::default(), tick, |_| true);
        motion = steering.outcome(motion);
        if steering == Steering::Sleep {
            motion.velocity = Twist::ZERO;
        } else if self.is_coasting {
            motion.velocity = motion.velocity * (-tick.step / GLIDE_STOP_TIME).exp();
        }
        self.glide = self.placed.then_some(motion);
        self.glide.map(|motion| (motion, matches!(steering, Steering::Jump(_))))
    }

    /// Has a body without physics go on from `motion`, rather than from where it was told to go.
    pub fn hold_back(&mut self, motion: Motion) {
        self.glide = Some(motion);
    }

    /// The time that the replica shows in this tick.
    fn advance_time(&mut self, tick: &Tick) -> f64 {
        let mut time = tick.now.0;
        if self.pilot == Pilot::Remote
            && let Some(newest) = self.buffer.newest()
        {
            let inputs = OffsetInputs {
                lag: self.cadence.lag(),
                speed: newest.motion.velocity.linear.length(),
                collision_likelihood: tick.outlook.likelihood,
            };
            time -= self.offset.advance(inputs, tick.profile, tick.step);
        }
        self.buffer.forget_before(time - 2.0 * tick.step);
        time
    }

    fn is_overdue(&self, tick: &Tick) -> bool {
        let limit =
            self.cadence.expected_age(tick.profile.send_rate) + tick.profile.prediction_limit;
        self.buffer.newest().is_none_or(|newest| {
            newest.activity == Activity::Moving && tick.now.0 - newest.time > limit
        })
    }

    /// Where a jump at `time` puts the body.
    fn landing(&self, time: f64, tick: &Tick) -> Motion {
        let prediction = tick.profile.prediction;
        let pose = self.buffer.pose_at(time, prediction);
        let before = self.buffer.pose_at(time - tick.step, prediction);
        let mut motion = Motion { pose, velocity: pose.offset_from(&before) / tick.step };
        if let Some(newest) = self.buffer.newest() {
            let ahead = (time - newest.time).max(0.0);
            let rebound = rebound(newest, prediction) * ahead;
            motion.pose.position.y -= 0.5 * rebound * ahead;
            motion.velocity.linear.y -= rebound;
        }
        motion
    }

    fn jump(&mut self, to: Motion, time: f64, tick: &Tick) -> Steering {
        let path = |time| self.buffer.pose_at(time, tick.profile.prediction);
        self.tracker = Some(Tracker::new(to, time, &path, tick.step));
        if self.forced_by.is_none() {
            self.forget_easing();
        }
        (self.placed, self.must_jump) = (true, false);
        Steering::Jump(to)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    /// How a body that stands at the origin is steered for a second, when its authority is at rest
    /// `away` along x.
    fn steerings(away: f64, touch: &Touch, is_free: bool) -> Vec<Steering> {
        let (profile, mut replica) = (Profile::default(), Replica::taking_over_from(None));
        let mut snapshot = Snapshot { activity: Activity::Resting, ..Snapshot::default() };
        snapshot.motion.pose.position.x = away;
        replica.receive(&snapshot, &Values::default(), SharedTime(0.0));
        let steer = |index| {
            let tick = Tick {
                now: WorldTime(f64::from(index) / 60.0),
                lead: 0.0,
                hull: &Hull::default(),
                neighbours: &[],
                step: 1.0 / 60.0,
                profile: &profile,
                outlook: Outlook::default(),
            };
            replica.steer(&Reading { is_asleep: true, ..Reading::default() }, touch, &tick, |_| {
                is_free
            })
        };
        (1..60).map(steer).collect()
    }

    #[test]
    fn a_lost_replica_teleports_only_to_a_free_place() {
        let jumps = |is_free| {
            let steerings = steerings(30.0, &Touch::default(), is_free);
            steerings.iter().any(|it| matches!(it, Steering::Jump(_)))
        };
        assert_eq!((jumps(true), jumps(false)), (true, false));
    }

    /// The height at which a replica first appears, 0.5 s after a snapshot with 20 m/s² upwards.
    fn first_height(pitch_rate: f64) -> f64 {
        let mut snapshot = Snapshot { acceleration: DVec3::Y * 20.0, ..Snapshot::default() };
        snapshot.motion.velocity =
            Twist { linear: DVec3::X * 40.0, angular: DVec3::Z * pitch_rate };
        let (profile, mut replica) = (&Profile::default(), Replica::default());
        replica.set_pilot(Pilot::Local);
        replica.receive(&snapshot, &Values::default(), SharedTime(0.5));
        let (outlook, hull) = (Outlook::default(), &Hull::default());
        let tick = Tick {
            now: WorldTime(0.5),
            lead: 0.0,
            step: 0.01,
            profile,
            outlook,
            hull,
            neighbours: &[],
        };
        let steering = replica.steer(&Reading::default(), &Touch::default(), &tick, |_| true);
        steering.outcome(Motion::default()).pose.position.y
    }

    #[test]
    fn a_climbing_turn_lifts_a_new_replica_and_a_rebound_does_not() {
        approx::assert_abs_diff_eq!(first_height(0.5), 2.5, epsilon = 0.02);
        approx::assert_abs_diff_eq!(first_height(0.0), 0.0, epsilon = 1e-6);
    }

    #[test]
    fn a_replica_sleeps_against_a_wall_rather_than_push_it() {
        let wall = |normal| Touch { wall: Some(normal), ..Touch::default() };
        assert_eq!(steerings(0.6, &wall(DVec3::NEG_X), true)[58], Steering::Sleep);
        assert!(matches!(steerings(0.6, &wall(DVec3::X), true)[58], Steering::Shift(_)));
    }
}
