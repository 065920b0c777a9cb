//! One replica, from the snapshots that arrive to the steering of each tick.

mod easer;
mod impulses;
mod tracker;
mod values;

use glam::DVec3;

use super::contact::{Leeway, coast_clear, pull};
use super::correct::ShownSteering;
use super::place::{Homing, Placer, short_of};
use super::predict::{Impulses, OffsetInputs, Path, Predictor, Reception, TimeOffset};
use super::publishing::HEARTBEAT;
use super::tick::{Knowledge, Tick};
use crate::model::{
    Activity, Footprint, Ground, Motion, Outlook, Pose, Profile, Reading, ReplicaStats, SharedTime,
    Snapshot, Steering, Touch, Twist, Values, WorldTime, ease,
};
use easer::Easer;
use tracker::Tracker;

/// The time constant with which a body without physics stops when snapshots do, in seconds.
const GLIDE_STOP_TIME: f64 = 0.2;
/// Seconds beyond the lag in which a resting authority would have told that it moves.
const RESTING_MARGIN: f64 = 0.05;

/// Who works a replica's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pilot {
    /// Another peer. The body follows snapshots.
    #[default]
    Remote,
    /// This peer. The body runs ahead by local physics, and snapshots correct its past.
    Local,
    /// This peer, which has long changed no control. Local physics then knows nothing new of a vehicle at
    /// rest, and a script's tyres may fight each correction until the body shakes.
    Idle,
    /// This peer, with a step function that does the correcting. The body is only ever placed.
    Stepped,
}

/// Steers one body after its authority.
#[derive(Debug, Default)]
pub struct Replica {
    path: Path,
    pilot: Pilot,
    offset: TimeOffset,
    placer: Placer,
    /// None while it coasts.
    tracker: Option<Tracker>,
    leeway: Leeway,
    /// Some for a ball or a prop.
    homing: Option<Homing>,
    steering: ShownSteering,
    impulses: Impulses,
    /// For each synced property, while it is eased.
    easers: Vec<Option<Easer>>,
    /// Where a body without physics is.
    glide: Option<Motion>,
    is_coasting: bool,
    /// Whether its snapshots are a former authority's, or a stand-in for lack of any real one.
    is_transferred: bool,
    has_stand_in: bool,
}

/// What it is told.
impl Replica {
    /// For a body that was simulated here until `last`.
    pub fn taking_over_from(last: Option<(Snapshot, &Values)>) -> Self {
        let mut replica = Self { is_transferred: true, ..Self::default() };
        replica.placer.is_placed = true;
        if let Some((last, values)) = last {
            replica.path.assume(last, values);
            replica.path.carrier = last.carrier;
        }
        replica
    }

    /// Takes a snapshot that has arrived `now`. Returns false if it was of no use.
    pub fn receive(&mut self, snapshot: &Snapshot, values: &Values, now: SharedTime) -> bool {
        let snapshot = self.impulses.add_to(*snapshot);
        self.has_stand_in = false;
        if std::mem::take(&mut self.is_transferred) {
            self.path.forget();
        }
        match self.path.receive(&snapshot, values, now) {
            Reception::Useless => return false,
            Reception::Continued => {}
            Reception::Jumped => self.placer.must_jump = true,
            Reception::Alighted => {
                // It was drawn with its carrier, and would fall back by all of its own offset.
                self.offset.cancel();
                self.tracker = None;
            }
        }
        true
    }

    /// Notes that another peer simulates the vehicle from now on. The old one's snapshots are
    /// followed until the new one's come.
    pub(super) fn transfer(&mut self) {
        self.is_transferred = true;
    }

    /// Follows a stand-in from where the body is, until a real snapshot comes.
    pub(super) fn follow_stand_in(&mut self, snapshot: Snapshot, values: &Values) {
        self.path.forget();
        self.path.assume(snapshot, values);
        (self.placer.is_placed, self.placer.must_jump) = (true, false);
        (self.is_transferred, self.has_stand_in) = (true, true);
    }

    /// Jumps at the next tick: to `snapshot`, unless the authority has been heard from since.
    pub(super) fn place_at(&mut self, snapshot: Snapshot, values: &Values) {
        if self.path.newest().is_none() {
            self.path.assume(snapshot, values);
            (self.path.carrier, self.is_transferred) = (snapshot.carrier, false);
        }
        self.lose_place();
    }

    /// Has it jump to its path as soon as it can follow that.
    pub(super) fn lose_place(&mut self) {
        self.placer.must_jump = true;
    }

    /// Hides a body that is back in the world `now`, until its authority has told where it is.
    pub(super) fn come_back(&mut self, now: WorldTime) {
        (self.placer.is_placed, self.placer.returned_at) = (false, Some(now));
        (self.tracker, self.glide) = (None, None);
    }

    /// Says who works the controls from now on.
    pub fn set_pilot(&mut self, pilot: Pilot) {
        let kind = |pilot| if pilot == Pilot::Idle { Pilot::Local } else { pilot };
        if kind(std::mem::replace(&mut self.pilot, pilot)) != kind(pilot) {
            (self.offset, self.tracker) = Default::default();
        }
    }

    /// Says whether it is a ball or a prop, which is never teleported for being lost.
    pub(super) fn set_loose(&mut self, is_loose: bool) {
        self.homing = is_loose.then(|| self.homing.take().unwrap_or_default());
    }

    /// Takes this peer's centre of mass, in the body's own axes.
    pub(super) fn set_centre(&mut self, centre: DVec3) {
        let shift = self.path.set_centre(centre);
        if shift != DVec3::ZERO
            && let Some(tracker) = &mut self.tracker
        {
            tracker.shift_centre(shift);
        }
    }

    pub(super) fn path_mut(&mut self) -> &mut Path {
        &mut self.path
    }
}

/// Questions.
impl Replica {
    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Its path at `time`, if it has any snapshot.
    pub fn predicted(&self, time: WorldTime) -> Option<Motion> {
        self.path.newest().map(|_| self.path.motion_at(time))
    }

    pub(super) fn has_stand_in(&self) -> bool {
        self.has_stand_in
    }

    /// Whether the body has had a pose. Until then it should be hidden.
    pub(super) fn is_placed(&self) -> bool {
        self.placer.is_placed
    }

    /// Whether the body has come back into the world, and has had no pose since.
    pub(super) fn is_returning(&self) -> bool {
        self.placer.returned_at.is_some()
    }

    /// Whether its authority was last heard to be under way, and carried by something.
    pub(super) fn is_rolling(&self) -> bool {
        self.path.newest().is_some_and(|it| it.activity.is_moving() && !it.is_falling())
    }

    /// The last position at which the real vehicle is known to have been before the time that it shows `now`.
    pub(super) fn known_position(&self, now: WorldTime) -> Option<DVec3> {
        self.path.snapshot_at(self.shown_time(now)).map(|it| it.motion.pose.position)
    }

    /// Whether it is on its way back from where the real one never was.
    pub(super) fn is_homing(&self) -> bool {
        self.homing.as_ref().is_some_and(Homing::is_flying)
    }

    /// While it is: the line from its newest snapshot to its place at `now`, which may cross a wall.
    pub(super) fn homing_line(&self, now: WorldTime) -> Option<[DVec3; 2]> {
        let newest = self.path.newest().filter(|_| self.is_homing())?;
        Some([newest.motion.pose, self.path.pose_at(self.shown_time(now))].map(|it| it.position))
    }

    /// Whether its authority is frozen or paused.
    pub(super) fn is_held(&self) -> bool {
        self.path.newest().is_some_and(|newest| newest.activity.is_immovable())
    }

    /// Where its authority was last heard to be at rest in the world.
    pub(super) fn resting_place(&self) -> Option<Pose> {
        let is_resting = |it: &&Snapshot| it.activity == Activity::Resting && it.carrier.is_none();
        self.path.newest().filter(is_resting).map(|it| it.motion.pose)
    }

    /// The velocity of a body that has had no physics.
    pub(super) fn glide_velocity(&self) -> Option<Twist> {
        self.glide.map(|glide| glide.velocity)
    }

    /// The velocity at which the real vehicle's place draws the body, if that place is sure.
    pub(super) fn pull(&self) -> DVec3 {
        let is_sure = self.pilot == Pilot::Remote && self.leeway.metres() == 0.0;
        let tracker = self.tracker.as_ref().filter(|_| is_sure);
        tracker.map_or(DVec3::ZERO, |it| pull(it.shortfall(), self.path.cadence.lag()))
    }

    /// By how many seconds its next snapshot is late at `now`, if it has any.
    pub(super) fn overdue_by(&self, now: WorldTime, profile: &Profile) -> Option<f64> {
        let newest = self.path.newest()?;
        // A lost heartbeat is sent again, and the one after that is not far off.
        let silence = if newest.activity.is_moving() { 0.0 } else { 2.0 * HEARTBEAT };
        Some(
            now - newest.world_time() - silence - self.path.cadence.expected_age(profile.send_rate),
        )
    }

    /// The world time that the body shows at `now`.
    pub(super) fn shown_time(&self, now: WorldTime) -> WorldTime {
        now - self.offset.seconds()
    }

    /// About how far its snapshots are carried forward, in seconds.
    pub(super) fn horizon(&self) -> f64 {
        self.path.cadence.mean_age() - self.offset.seconds()
    }

    /// Diagnostics at `now`.
    pub fn stats(&self, now: WorldTime) -> ReplicaStats {
        let (tracker, forced_by) = (self.tracker.as_ref(), self.placer.forced_by);
        ReplicaStats {
            offset: self.offset.seconds(),
            snapshot_age: self.path.newest().map_or(0.0, |newest| now - newest.world_time()),
            error: forced_by.or(tracker.map(|it| it.gap)).unwrap_or(0.0),
            forced: forced_by.is_some(),
            local_weight: tracker.map_or(f64::from(self.is_coasting), |it| it.hand_over.trust()),
        }
    }

    /// Adds the memory that its next step reads.
    pub(super) fn trace(&self, footprint: &mut Footprint) {
        footprint.add(self);
        self.path.trace(footprint);
        if let Some(tracker) = &self.tracker {
            tracker.trace(footprint);
        }
    }
}

/// A tick.
impl Replica {
    /// Steers a simulated body. `may_jump_to` says whether a pose is free for it, should it be lost.
    pub fn steer(
        &mut self,
        reading: &Reading,
        touch: &Touch,
        tick: &Tick,
        may_jump_to: impl Fn(&Pose) -> bool,
    ) -> Steering {
        (self.glide, self.placer.forced_by) = (None, None);
        let (body, is_overdue) = (reading.motion, self.is_overdue(tick));
        self.is_coasting = is_overdue && !(self.pilot != Pilot::Remote && self.is_placed());
        self.advance_leeway(tick);
        let (Some(knowledge), false) = (self.predict(reading, tick), self.is_coasting) else {
            (self.tracker, self.is_coasting) = (None, true);
            let clear = self.path.newest().and_then(|it| coast_clear(reading, it.up, tick));
            return clear.map_or(Steering::Leave, Steering::Shift);
        };
        let time = knowledge.time;
        let is_thrown = |it: &Tracker| {
            self.placer.is_thrown(body.velocity - it.body.velocity, touch, time, tick)
        };
        let is_thrown =
            self.pilot != Pilot::Stepped && self.tracker.as_ref().is_some_and(is_thrown);
        let is_broken = if is_thrown { !body.is_finite() } else { !body.is_sane() };
        if (self.placer.needs_jump() || is_broken) && !is_overdue {
            return self.jump(time, tick);
        }
        if let Some(motion) = self.fly_home(reading, time, tick) {
            return Steering::Shift(motion);
        }
        if is_thrown {
            return Steering::Shift(self.land(time, tick));
        }
        let Some(tracker) = self.tracker.as_mut().filter(|it| it.leads_to(time, tick.step)) else {
            self.tracker = Some(Tracker::new(body, time, &self.path, tick.step));
            return Steering::Leave;
        };

        let news = tracker.estimate(reading, touch, &self.path, &knowledge, tick);
        let impulses = Some(knowledge.known.impulses);
        if news.is_some() && self.impulses.follow(impulses).is_some_and(|it| Some(it) != impulses) {
            // No spring here would repeat an impulse that the snapshot has brought.
            tracker.support.expect_lift();
        }
        if let Some(homing) = &mut self.homing {
            // What has happened here since the snapshot may be right, as long as the past was.
            let off =
                tracker.gap.min(body.pose.position.distance(self.path.pose_at(time).position));
            homing.watch(
                off,
                knowledge.known.motion.velocity.linear.length(),
                tick.profile,
                tick.step,
            );
        }
        let is_lost =
            self.homing.is_none() && tracker.is_lost(&body.pose, &knowledge, tick) && !is_overdue;
        let steering = match self.pilot {
            Pilot::Stepped => Steering::Leave,
            _ => match tracker.correct(reading, touch, news, &knowledge, tick) {
                // No control would wake it.
                Steering::Sleep if self.pilot == Pilot::Idle => Steering::Leave,
                steering => steering,
            },
        };
        tracker.leave(steering.outcome(body), time);
        if is_lost && may_jump_to(&self.path.pose_at(time)) {
            self.placer.forced_by = Some(tracker.gap);
            return self.jump(time, tick);
        }
        self.turn_wheels(&knowledge, tick);
        steering
    }

    /// Moves a body that has no physics. Returns its motion now and whether it jumped there.
    pub fn glide(&mut self, pose: Pose, tick: &Tick) -> Option<(Motion, bool)> {
        self.glide_over(pose, Ground::Unknown, DVec3::ZERO, tick)
    }

    /// Moves one that has no physics and is known to be over this `ground`, which takes it along at
    /// `ground_velocity`.
    pub(super) fn glide_over(
        &mut self,
        pose: Pose,
        ground: Ground,
        ground_velocity: DVec3,
        tick: &Tick,
    ) -> Option<(Motion, bool)> {
        let mut motion = self.glide.map_or(Motion { pose, velocity: Twist::ZERO }, |last| Motion {
            pose: last.pose.moved(last.velocity * tick.step),
            ..last
        });
        // With no physics, nothing keeps it awake.
        let reading = Reading { motion, ground, is_asleep: true, ..Reading::default() };
        let outlook = Outlook { likelihood: tick.outlook.likelihood, ..Outlook::default() };
        let steering =
            self.steer(&reading, &Touch::default(), &Tick { outlook, ..*tick }, |_| true);
        motion = steering.outcome(motion);
        if steering == Steering::Sleep {
            motion.velocity = Twist::ZERO;
        } else if self.is_coasting {
            let at_rest = Twist { linear: ground_velocity, ..Twist::ZERO };
            motion.velocity += (at_rest - motion.velocity) * ease(tick.step, GLIDE_STOP_TIME);
        }
        self.glide = self.is_placed().then_some(motion);
        // The deck moves in real time, however fast the time runs that the body shows.
        let on_deck = self.path.velocity_on_deck(self.shown_time(tick.now));
        if let Some(own) = on_deck.filter(|_| !self.is_coasting) {
            motion.velocity.linear = ground_velocity + own;
        }
        self.is_placed().then_some((motion, matches!(steering, Steering::Jump(_))))
    }

    /// Has a body without physics go on from `motion`, rather than from where it was told to go.
    pub(super) fn go_on_from(&mut self, motion: Motion) {
        self.glide = Some(motion);
    }

    /// Notes that something in its way has moved a body without physics by `shift` from where it was told
    /// to go in this `step`. That is no blow: the path goes on, and so will the body once it can.
    pub(super) fn deflect(&mut self, shift: DVec3, step: f64) {
        if let Some(glide) = &mut self.glide {
            glide.pose.position += shift;
        }
        if let Some(tracker) = &mut self.tracker {
            tracker.body.pose.position += shift;
            tracker.corrector.add(Twist { linear: shift, ..Twist::ZERO }, step);
        }
    }

    /// Passes a tick in which another vehicle tows the body.
    pub(super) fn be_towed(&mut self, tick: &Tick) {
        let time = self.advance_time(tick);
        self.path.forget_before(time - 2.0 * tick.step);
        (self.tracker, self.glide, self.is_coasting) = (None, None, self.is_overdue(tick));
        self.placer = Placer { is_placed: true, ..Placer::default() };
    }

    /// Notes that the body has slept, with no step, in all ticks up to the one at `time`.
    pub(super) fn sleep_through(&mut self, time: WorldTime) {
        let shown = self.shown_time(time);
        if let Some(tracker) = &mut self.tracker {
            tracker.sleep_through(shown);
        }
    }

    fn predict(&mut self, reading: &Reading, tick: &Tick) -> Option<Knowledge> {
        let time = self.advance_time(tick);
        // A ball or a prop has no driver whose habits there are to learn, but only knocks.
        if self.pilot == Pilot::Remote && self.homing.is_none() {
            let Motion { pose, velocity } = &reading.motion;
            let rivals = (tick.neighbours.iter())
                .filter(|it| it.is_real && it.travels_with(velocity.linear))
                .map(|it| -tick.hull.way_out(pose, &it.hull, &it.motion.pose).0);
            self.path.learn(self.horizon(), rivals);
        }
        let (known, is_new) = self.path.advance(time, tick, &reading.ground)?;
        let is_parked = self.pilot == Pilot::Idle && known.activity == Activity::Resting;
        let (lag, is_driven_here) =
            (self.path.cadence.lag(), self.pilot != Pilot::Remote && !is_parked);
        let mut known_until = known.world_time();
        if !known.activity.is_moving() && !is_driven_here {
            known_until = known_until.max(time - lag - RESTING_MARGIN);
        }
        Some(Knowledge {
            time,
            known,
            known_until,
            lag,
            leeway: self.leeway.metres(),
            swerving: self.path.swerving(),
            is_new,
            is_driven_here,
        })
    }

    /// The time that the replica shows in this tick.
    fn advance_time(&mut self, tick: &Tick) -> WorldTime {
        self.path.set_prediction(tick.profile.prediction);
        self.path.cadence.set_lead(tick.lead);
        let (Some(newest), Pilot::Remote) = (self.path.newest(), self.pilot) else {
            return tick.now;
        };
        let inputs = OffsetInputs {
            lag: self.path.cadence.lag(),
            speed: newest.motion.velocity.linear.length(),
            collision_likelihood: tick.outlook.likelihood,
        };
        tick.now - self.offset.advance(inputs, tick.profile, tick.step)
    }

    fn advance_leeway(&mut self, tick: &Tick) {
        let overdue = self.overdue_by(tick.now, tick.profile).filter(|_| self.is_placed());
        if let Some((overdue, newest)) = overdue.zip(self.path.newest()) {
            let (lag, speed) = (self.path.cadence.lag(), newest.motion.velocity.linear.length());
            self.leeway.advance(overdue, lag - tick.lead, speed, tick.step);
        }
    }

    fn is_overdue(&self, tick: &Tick) -> bool {
        let is_late = |by| by > tick.profile.prediction_limit;
        self.path.newest().is_none_or(|newest| {
            let is_silent = self.overdue_by(tick.now, tick.profile).is_some_and(is_late);
            (newest.activity.is_moving() && is_silent)
                || self.placer.awaits_news(newest.world_time(), tick.now)
        })
    }

    /// Starts afresh on the path.
    fn land(&mut self, time: WorldTime, tick: &Tick) -> Motion {
        let to = self.placer.landing(&self.path, time, tick);
        self.tracker = Some(Tracker::new(to, time, &self.path, tick.step));
        self.steering = ShownSteering::default();
        to
    }

    fn fly_home(&mut self, reading: &Reading, time: WorldTime, tick: &Tick) -> Option<Motion> {
        let place = self.is_homing().then(|| self.land(time, tick))?;
        let place = reading.barrier.map_or(place, |it| short_of(it, place, tick.hull));
        Some(self.homing.as_mut()?.fly(&reading.motion.pose, place, tick.step))
    }

    fn jump(&mut self, time: WorldTime, tick: &Tick) -> Steering {
        if self.placer.forced_by.is_none() {
            self.forget_easing();
        }
        self.impulses.follow(self.impulses_shown());
        self.placer.note_jump(time);
        Steering::Jump(self.land(time, tick))
    }
}
