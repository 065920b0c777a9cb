//! One replica, from the snapshots that arrive to the steering of each tick.

use glam::{DVec3, DVec4};

use super::aboard::Aboard;
use super::cadence::Cadence;
use super::easer::{Easer, Pace};
use super::habit::Habit;
use super::impulses::Impulses;
use super::tracker::{Knowledge, Tracker};
use super::{Arrival, OffsetInputs, SnapshotBuffer, TimeOffset};
use crate::model::{
    Activity, Easing, Field, Footprint, Ground, Hull, ImpulseNumber, Moment, Motion, Mover,
    Outlook, Pose, Prediction, Profile, Reading, ReplicaStats, SharedTime, Snapshot, Steering,
    Touch, Twist, ValueSample, Values, VehicleId, WorldTime, rebound,
};
use crate::vehicle::berth;
use crate::vehicle::publishing::HEARTBEAT;

/// The time constant with which a body without physics stops when snapshots do, in seconds.
const GLIDE_STOP_TIME: f64 = 0.2;
/// Seconds beyond the lag in which a resting authority would have told that it moves.
const RESTING_MARGIN: f64 = 0.05;
/// For this many seconds after a jump, this many times the profile's acceleration limit is not believed.
const REELING_TIME: f64 = 0.3;
const REELING: f64 = 2.0;
/// A falling body first appears at most this many metres above where its fall would have led.
const MAX_UNSURE_FALL: f64 = 6.0;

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
    /// The same, but long with no change. Local physics then knows nothing new of a vehicle at rest, and
    /// a script's tyres may fight each correction until the body shakes.
    Idle,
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
    impulses: Impulses,
    /// None while it coasts.
    tracker: Option<Tracker>,
    /// Some while its authority is on a deck.
    aboard: Option<Box<Aboard>>,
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
    /// The time that it showed when it last jumped.
    jumped_at: Option<f64>,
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
        let kind = |pilot| if pilot == Pilot::Idle { Pilot::Local } else { pilot };
        if kind(std::mem::replace(&mut self.pilot, pilot)) != kind(pilot) {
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
        self.buffer.newest().is_some_and(|newest| newest.activity.is_immovable())
    }

    /// Where its authority was last heard to be at rest in the world.
    pub fn resting_place(&self) -> Option<Pose> {
        let is_resting = |it: &&Snapshot| it.activity == Activity::Resting && it.carrier.is_none();
        self.buffer.newest().filter(is_resting).map(|it| it.motion.pose)
    }

    /// Whether it needs to be told what is under its body.
    pub fn is_aboard(&self) -> bool {
        self.aboard.is_some()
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
        let snapshot = &self.impulses.add_to(*snapshot);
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
            let has_alighted = snapshot.carrier.is_none()
                && newest.is_some_and(|(_, count, _)| count == snapshot.teleports);
            if has_alighted {
                // It was drawn with its carrier, and would fall back by all of its own offset.
                self.offset.cancel();
                self.tracker = None;
            }
            self.buffer.clear();
            self.habit.interrupt();
            self.must_jump |= !has_alighted;
            (self.carrier, self.aboard) = (snapshot.carrier, None);
        }
        let arrival = self.buffer.insert(*snapshot, values);
        if arrival == Arrival::Duplicate {
            return false;
        }
        match berth::read(snapshot, values) {
            Some(berth) => self.aboard.get_or_insert_default().receive(berth),
            None => _ = self.aboard.take_if(|_| arrival == Arrival::Newest),
        }
        let since_last = newest
            .filter(|(.., activity)| arrival == Arrival::Newest && activity.is_moving())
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

    /// Forgets all snapshots, since their authority is gone. The body coasts.
    pub fn forget(&mut self) {
        self.buffer.clear();
        self.habit.interrupt();
        (self.teleported_after, self.aboard) = (None, None);
    }

    /// The number of the host's last impulse in the last snapshot that the body has been steered by.
    pub fn impulses_followed(&self) -> Option<ImpulseNumber> {
        self.impulses.followed()
    }

    /// The number of the host's last impulse that the newest snapshot shows.
    pub fn impulses_shown(&self) -> Option<ImpulseNumber> {
        self.buffer.newest().map(|newest| newest.impulses)
    }

    /// What the host's impulses that the authority has yet to show have added to the velocity, and the
    /// velocity that the vehicle has with those at `now`.
    pub fn with_unconfirmed_impulses(
        &self,
        now: WorldTime,
        prediction: Prediction,
    ) -> Option<[DVec3; 2]> {
        let [gain, unpredicted] = self.impulses.unconfirmed(self.buffer.newest()?.time)?;
        Some([gain, self.predicted(now.0, prediction)?.velocity.linear + unpredicted])
    }

    /// Notes that the host's impulse has added `gain` to the body's velocity `now`.
    pub fn expect_impulse(
        &mut self,
        number: ImpulseNumber,
        gain: Twist,
        gravity: DVec3,
        WorldTime(now): WorldTime,
    ) {
        self.impulses.expect(number, now, gain, gravity);
        self.jumped_at = None;
        self.tracker.iter_mut().for_each(Tracker::expect_blow);
        // Silence from a resting authority no longer means that it rests.
        let newest = self.buffer.newest().zip(self.buffer.newest_values());
        if let Some((resting, values)) = newest.filter(|(it, _)| it.activity == Activity::Resting) {
            let (moving, values) = (
                Snapshot { time: now - 1e-3, activity: Activity::Moving, ..*resting },
                values.clone(),
            );
            self.buffer.insert(moving, &values);
        }
    }

    /// By how many seconds its next snapshot is late at `now`, if it has any.
    pub fn overdue_by(&self, now: WorldTime, profile: &Profile) -> Option<f64> {
        let newest = self.buffer.newest()?;
        // A lost heartbeat is sent again, and the one after that is not far off.
        let silence = if newest.activity.is_moving() { 0.0 } else { 2.0 * HEARTBEAT };
        Some(now.0 - newest.time - silence - self.cadence.expected_age(profile.send_rate))
    }

    /// Its path at `time`.
    pub fn predicted(&self, time: f64, prediction: Prediction) -> Option<Motion> {
        self.buffer.sample(time, prediction)
    }

    /// Passes a tick in which another vehicle tows the body.
    pub fn be_towed(&mut self, tick: &Tick) {
        self.advance_time(tick);
        (self.tracker, self.glide, self.forced_by) = (None, None, None);
        (self.placed, self.must_jump, self.is_coasting) = (true, false, self.is_overdue(tick));
    }

    /// Jumps at the next tick: to `snapshot`, unless the authority has been heard from since.
    pub fn place_at(&mut self, snapshot: Snapshot, values: &Values) {
        if self.buffer.newest().is_none() {
            self.buffer.insert(snapshot, values);
            (self.carrier, self.transferred) = (snapshot.carrier, false);
        }
        self.must_jump = true;
    }

    /// Has it jump to its path as soon as it can follow that.
    pub fn lose_place(&mut self) {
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

    /// Its last snapshot at or before `time`.
    pub fn snapshot_at(&self, time: f64) -> Option<&Snapshot> {
        self.buffer.at_or_before(time)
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

    /// Steers a simulated body. `may_jump_to` says whether a pose is free for it, should it be lost.
    pub fn steer(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        tick: &Tick,
        may_jump_to: impl Fn(&Pose) -> bool,
    ) -> Steering {
        (self.glide, self.forced_by) = (None, None);
        self.cadence.set_lead(tick.lead);
        let (body, mut is_new) = (reading.motion, std::mem::take(&mut self.retargeted));
        let (time, is_overdue) = (self.advance_time(tick), self.is_overdue(tick));
        let (is_driven_here, doubt) = (self.pilot != Pilot::Remote, self.doubt(tick.profile));
        self.is_coasting = is_overdue && !(is_driven_here && self.placed);
        let (Some(known), false) = (self.buffer.at_or_before(time), self.is_coasting) else {
            (self.tracker, self.is_coasting) = (None, true);
            return Steering::Leave;
        };
        if let Some(aboard) = &mut self.aboard {
            let deck = if let Ground::Deck(deck) = reading.ground { Some(deck) } else { None };
            is_new |= aboard.observe(deck, known, time, tick.step);
        }
        if (self.must_jump || !self.placed || !body.is_sane()) && !is_overdue {
            return self.jump(self.landing(time, tick), time, tick);
        }
        if self.is_reeling(&body, touch, time, tick) {
            let to = self.landing(time, tick);
            let path = |time| self.buffer.pose_at(time, tick.profile.prediction);
            self.tracker = Some(Tracker::new(to, time, &path, tick.step));
            return Steering::Shift(to);
        }
        let (aboard, prediction) =
            (self.aboard.as_deref().filter(|it| it.leads()), tick.profile.prediction);
        let path = |time| match aboard {
            Some(aboard) => aboard.pose_at(time, prediction),
            None => self.buffer.pose_at(time, prediction),
        };
        let on_deck = aboard.map(|aboard| {
            let is_carried_off = aboard.is_deck_moving() && known.activity == Activity::Resting;
            Snapshot {
                motion: Motion { pose: path(known.time), ..known.motion },
                activity: if is_carried_off { Activity::Moving } else { known.activity },
                ..*known
            }
        });
        let known = on_deck.as_ref().unwrap_or(known);
        let Some(tracker) = self.tracker.as_mut().filter(|it| it.leads_to(time, tick.step)) else {
            self.tracker = Some(Tracker::new(body, time, &path, tick.step));
            return Steering::Leave;
        };

        let is_parked = self.pilot == Pilot::Idle && known.activity == Activity::Resting;
        let (lag, is_driven_here) = (self.cadence.lag(), is_driven_here && !is_parked);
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
        if news.is_some()
            && self.impulses.follow(Some(known.impulses)).is_some_and(|it| it != known.impulses)
        {
            tracker.expect_lift();
        }
        let is_lost = tracker.is_lost(&body.pose, known, tick) && !is_overdue;
        let steering = match self.pilot {
            Pilot::Stepped => Steering::Leave,
            _ => match tracker.correct(reading, touch, &knowledge, news, tick) {
                // No control would wake it.
                Steering::Sleep if is_parked => Steering::Leave,
                steering => steering,
            },
        };
        tracker.leave(steering.outcome(body), time);
        let gap = tracker.gap();
        if is_lost && may_jump_to(&path(time)) {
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
    pub fn go_on_from(&mut self, motion: Motion) {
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
        self.buffer
            .newest()
            .is_none_or(|newest| newest.activity.is_moving() && tick.now.0 - newest.time > limit)
    }

    /// Whether the body is being thrown about just after a jump, with no crash to explain that. A
    /// script that works its speed out from positions takes the jump for thousands of metres a second.
    fn is_reeling(&self, body: &Motion, touch: &Touch, time: f64, tick: &Tick) -> bool {
        let limit = REELING * tick.profile.acceleration_limit * tick.step;
        let is_thrown = |it: &Tracker| !(body.velocity - it.velocity()).is_within(limit, limit);
        self.jumped_at.is_some_and(|jumped| (0.0..REELING_TIME).contains(&(time - jumped)))
            && self.pilot != Pilot::Stepped
            && !(touch.pressing || touch.jolted)
            && self.tracker.as_ref().is_some_and(is_thrown)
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
            motion.pose.position -= newest.up * (0.5 * rebound * ahead);
            motion.velocity.linear -= newest.up * rebound;
            // A fall may have ended since, and a body that is put under the ground does not come back.
            let sunk = (newest.motion.pose.position - motion.pose.position).dot(newest.up);
            if newest.is_falling() && sunk > 0.0 && self.forced_by.is_none() {
                motion.pose.position += newest.up * sunk.min(MAX_UNSURE_FALL);
                let gained = motion.velocity.linear - newest.motion.velocity.linear;
                motion.velocity.linear -= gained.project_onto_normalized(newest.up);
            }
        }
        motion
    }

    fn jump(&mut self, to: Motion, time: f64, tick: &Tick) -> Steering {
        let path = |time| self.buffer.pose_at(time, tick.profile.prediction);
        self.tracker = Some(Tracker::new(to, time, &path, tick.step));
        if self.forced_by.is_none() {
            self.forget_easing();
        }
        self.impulses.follow(self.impulses_shown());
        (self.placed, self.must_jump, self.jumped_at) = (true, false, Some(time));
        Steering::Jump(to)
    }
}

#[cfg(test)]
mod tests {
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
