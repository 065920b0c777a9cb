//! What an authority says, and when.

use glam::DVec3;

use super::acceleration::AccelerationFilter;
use super::shake::Shake;
use super::{ControlReader, Upright};
use crate::model::{
    Activity, Controls, ImpulseNumber, Intent, Landing, LocalTime, Moment, Motion, Pose, Profile,
    Snapshot, Touch, Twist, Values, VehicleId, predict,
};

/// Seconds between snapshots of a body that does not move.
pub(in crate::vehicle) const HEARTBEAT: f64 = 1.5;
/// The most seconds between them while heartbeats are put off, and the seconds by which one is each time.
const SLOW_HEARTBEAT: f64 = 60.0;
const POSTPONEMENT: f64 = 0.25;
/// A body that stays within this many metres and radians stands still. Its velocity cannot tell,
/// since a `VehicleBody3D` on its brakes shakes.
const STILL_DISTANCE: f64 = 0.01;
const STILL_ANGLE: f64 = 0.01;
/// It rests after standing still for this many seconds.
const REST_AFTER: f64 = 0.25;
/// How far ahead, in seconds, the replicas' prediction is checked: about when news can reach them.
const LOOK_AHEAD: f64 = 0.15;
/// A turn of one radian counts as this many metres: about from the middle of a car to its bumper.
const LEVER: f64 = 2.0;
/// The most extra snapshots in a row. They are earned back at half the send rate.
const BURST: f64 = 10.0;
/// A snapshot may be left out while the replicas are off by less than this share of `resend_error`.
const NEEDLESS_SHARE: f64 = 0.1;
/// None is for this many seconds after a surprise.
const PUNCTUAL_TIME: f64 = 0.5;
/// The least time between snapshots, a little under a tick at 60 a second.
const MIN_INTERVAL: f64 = 0.016;

/// Who a vehicle's snapshots matter to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Audience {
    /// Whether a driver on another peer predicts it. That one's own body may move while this one
    /// stands, so it needs the full rate even then.
    pub has_driver: bool,
    /// Whether another body may soon touch it. Replicas then wait for news that nothing has happened.
    pub is_near: bool,
    /// Whether replicas carry values forward, and so must hear that one has stopped changing.
    pub predicts_values: bool,
    /// The share of an interval by which its snapshots come before those of vehicles that began
    /// with it.
    pub phase: f64,
}

/// Why a snapshot is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    /// Something has happened that no replica could predict.
    News,
    /// Its time has come.
    Schedule,
    /// The replicas' prediction is going wrong.
    Surprise,
}

/// Watches one authority's body and decides when its replicas need a snapshot.
#[derive(Debug, Default)]
pub struct Publisher {
    filter: AccelerationFilter,
    /// The body at the last tick, and as it was last sent. Both are stamped in local time.
    current: Option<Snapshot>,
    sent: Option<Snapshot>,
    sent_values: Box<Values>,
    /// Whether those differed from the ones before.
    were_values_new: bool,
    /// Whether the values are not what replicas expect from those.
    has_surprise: bool,
    /// Some once it has been given controls.
    controls: Option<Box<ControlReader>>,
    /// The turn that those asked for in the last snapshot, its change in a second, and the surge.
    sent_asked: [f64; 3],
    /// Until when no snapshot is left out: a surprise may have been lost, or one just was left out.
    punctual_until: f64,
    next_due: f64,
    still_at: Pose,
    still_for: f64,
    /// Whether it is frozen, and the game has moved it in the last tick.
    has_been_moved: bool,
    /// Of a body without physics, until it has had two poses.
    first_velocity: Twist,
    shake: Shake,
    /// Extra snapshots that have not been earned back.
    debt: f64,
    impacts: u8,
    teleports: u8,
    impulses: ImpulseNumber,
    /// Whether the game has given it an impulse since it was last seen.
    is_knocked: bool,
    carrier: Option<VehicleId>,
    teleport_unsent: bool,
    /// When and where to it was last teleported.
    landing: Option<(f64, Pose)>,
}

impl Publisher {
    /// Takes a simulated body's motion and its up at `time`, after a step of `step` seconds.
    pub fn observe(
        &mut self,
        motion: Motion,
        up: DVec3,
        touch: &Touch,
        LocalTime(time): LocalTime,
        step: f64,
        profile: &Profile,
    ) {
        let is_knocked = std::mem::take(&mut self.is_knocked);
        self.filter.push(
            motion.velocity,
            step,
            touch.jolted || is_knocked,
            profile.acceleration_limit,
            up,
        );
        if is_knocked || !touch.impacts.is_empty() {
            self.impacts = (self.impacts + 1) % Snapshot::COUNTER_PERIOD;
        }
        self.debt = (self.debt - step * profile.send_rate * 0.5).max(0.0);
        let still = motion.pose.offset_from(&self.still_at).is_within(STILL_DISTANCE, STILL_ANGLE)
            && motion.velocity.is_within(0.45, 0.45);
        (self.still_at, self.still_for) =
            if still { (self.still_at, self.still_for + step) } else { (motion.pose, 0.0) };
        if self.still_for >= REST_AFTER {
            self.stand(motion.pose, Activity::Resting, time);
            self.current = self.current.map(|it| Snapshot { up, ..it });
            return;
        }
        let Twist { linear: acceleration, angular } = self.filter.value();
        let mut snapshot = Snapshot {
            time,
            motion,
            acceleration,
            up,
            yaw_acceleration: angular.dot(up),
            ..Snapshot::default()
        };
        // The engine's velocity is the mean over the last step, and so half a step old.
        snapshot.motion.velocity += snapshot.gain(0.5 * step);
        self.current = Some(snapshot);
    }

    /// Takes the pose of a body that is moved by its transform, and derives its velocity.
    pub fn observe_pose(&mut self, pose: Pose, LocalTime(time): LocalTime, profile: &Profile) {
        let Some(last) = self.current.filter(|last| last.time < time) else {
            let motion = Motion { pose, velocity: std::mem::take(&mut self.first_velocity) };
            self.current = Some(Snapshot { time, motion, ..Snapshot::default() });
            return;
        };
        let (moved, step) = (pose.offset_from(&last.motion.pose), time - last.time);
        let mut motion = Motion { pose, velocity: moved / step };
        if motion.is_sane() && moved.linear.length() < profile.teleport_distance {
            motion.velocity.linear = self.shake.even_out(motion.velocity.linear);
            self.observe(
                motion,
                Upright::of(&motion),
                &Touch::default(),
                LocalTime(time),
                step,
                profile,
            );
        } else {
            self.count_teleport();
            self.stand(pose, Activity::Moving, time);
        }
    }

    /// Takes the pose of a frozen body, which the game may be moving. One move alone says nothing of
    /// the next.
    pub fn observe_frozen(&mut self, pose: Pose, time: LocalTime, profile: &Profile) {
        let has_moved = self.current.is_some_and(|last| last.motion.pose != pose);
        if std::mem::replace(&mut self.has_been_moved, has_moved) && has_moved {
            self.still_for = 0.0;
            self.observe_pose(pose, time, profile);
            self.current = self.current.map(|it| Snapshot { activity: Activity::Guided, ..it });
        } else {
            self.hold(pose, time);
        }
    }

    /// Takes the velocity that a body without physics has from the carrier that it has just left.
    pub fn set_first_velocity(&mut self, velocity: Twist) {
        self.first_velocity = velocity;
    }

    /// Notes that the body has been given an impulse, which counts as an impact.
    pub fn knock(&mut self) {
        (self.is_knocked, self.still_for) = (true, 0.0);
    }

    /// Sends no snapshot for a moment that would only say again that the body stands.
    pub fn put_off_heartbeat(&mut self) {
        if let Some((now, sent)) = self.current.as_ref().zip(self.sent.as_ref())
            && !now.activity.is_moving()
            && now.time - sent.time < SLOW_HEARTBEAT
        {
            self.next_due = self.next_due.max(now.time + POSTPONEMENT);
        }
    }

    /// Takes the number of the host's last impulse, just before the body is seen with that.
    pub fn set_impulses(&mut self, number: ImpulseNumber) {
        self.impulses = number;
    }

    /// Takes the pose of a body that is paused.
    pub fn hold(&mut self, pose: Pose, LocalTime(time): LocalTime) {
        self.filter = AccelerationFilter::default();
        self.stand(pose, Activity::Held, time);
    }

    /// Notes that the body's origin has jumped at `time`, so that replicas jump too. `centre`
    /// is the centre of mass in the body's own axes.
    pub fn teleported(&mut self, origin: Motion, centre: DVec3, LocalTime(time): LocalTime) {
        self.count_teleport();
        let motion = Motion { pose: origin.pose.shifted(centre), ..origin };
        self.current = Some(Snapshot { time, motion, ..Snapshot::default() });
        self.landing = Some((time, origin.pose));
    }

    /// Makes the poses that follow relative to vehicle `carrier`, or to the world.
    pub fn set_carrier(&mut self, carrier: Option<VehicleId>) {
        if carrier != self.carrier {
            self.start_afresh();
            self.carrier = carrier;
        }
    }

    /// Notes that the body has jumped to wherever it is next seen. Several teleports between two snapshots
    /// count as one, so that the counter cannot come round.
    pub fn count_teleport(&mut self) {
        self.start_afresh();
        if !std::mem::replace(&mut self.teleport_unsent, true) {
            self.teleports = (self.teleports + 1) % Snapshot::COUNTER_PERIOD;
        }
    }

    fn start_afresh(&mut self) {
        (self.current, self.sent, self.landing, self.still_for) = (None, None, None, 0.0);
        (self.filter, self.has_been_moved, self.first_velocity, self.shake) = Default::default();
    }

    /// Takes the controls that the game has set in `tick`. A server may know a later pair of ticks'.
    pub fn take_controls(
        &mut self,
        controls: &Controls,
        ahead: Option<[&Controls; 2]>,
        tick: &Moment,
    ) {
        let reader = self.controls.get_or_insert_default();
        reader.read(controls, ahead, tick.local, tick.step);
        if let Some(current) = self.current {
            reader.learn(&Snapshot { impacts: self.impacts, ..current });
        }
    }

    /// What the controls among these `values` ask for, if it has any.
    pub fn intent(&self, values: &Values) -> Option<Intent> {
        Some(self.controls.as_ref()?.intent(values))
    }

    /// The values of its last snapshot.
    pub fn sent_values(&self) -> &Values {
        &self.sent_values
    }

    /// Says whether the values call for an extra snapshot.
    pub fn set_surprise(&mut self, has_surprise: bool) {
        self.has_surprise = has_surprise;
    }

    /// Whether the next poll may send, and so needs fresh values.
    pub fn may_send(&self, profile: &Profile) -> bool {
        self.cause(true, profile).is_some()
    }

    /// Whether the body is at rest or held.
    pub fn is_standing(&self) -> bool {
        self.current.as_ref().is_some_and(|now| !now.activity.is_moving())
    }

    /// The vehicle that its poses are relative to.
    pub fn carrier(&self) -> Option<VehicleId> {
        self.carrier
    }

    /// The body as last seen, in world time. The clocks differ as they do in `tick`.
    pub fn last(&self, tick: &Moment) -> Option<Snapshot> {
        let Self { impacts, teleports, impulses, carrier, .. } = *self;
        let current = self.current?;
        let time = current.time + (tick.world.0 - tick.local.0);
        Some(Snapshot { time, impacts, teleports, impulses, carrier, ..current })
    }

    /// The body as last seen.
    pub fn motion(&self) -> Option<Motion> {
        self.current.map(|current| current.motion)
    }

    /// The snapshot to send now with `values`, if any.
    pub fn poll(
        &mut self,
        values: &Values,
        audience: Audience,
        tick: &Moment,
        profile: &Profile,
    ) -> Option<Snapshot> {
        let have_changed = *self.sent_values != *values;
        let has_new_values = have_changed || (audience.predicts_values && self.were_values_new);
        let (cause, now) = (self.cause(has_new_values, profile)?, self.current?);
        let is_quiet = !now.activity.is_moving() && !audience.has_driver;
        let interval = if is_quiet { HEARTBEAT } else { profile.send_rate.recip() };
        let on_schedule = self.is_due(&now) && now.time - self.next_due < interval * 0.5;
        let head_start = if self.sent.is_none() { audience.phase * interval } else { 0.0 };
        self.next_due = if on_schedule { self.next_due } else { now.time } + interval - head_start;
        if cause == Cause::Surprise {
            self.debt += 1.0;
        }
        if cause != Cause::Schedule {
            self.punctual_until = now.time + PUNCTUAL_TIME;
        } else if !(has_new_values || audience.has_driver || audience.is_near)
            && self.is_needless(&now, profile)
        {
            self.punctual_until = self.next_due + interval / 2.0;
            return None;
        }
        let landing = self
            .landing
            .map(|(time, origin)| Landing { age: (now.time - time).max(0.0), origin })
            .filter(|landing| landing.age < Landing::MAX_AGE);
        let Self { impacts, teleports, impulses, carrier, .. } = *self;
        let now =
            self.sent.insert(Snapshot { impacts, teleports, impulses, carrier, landing, ..now });
        (*self.sent_values).clone_from(values);
        self.sent_asked = self.controls.as_ref().map_or([0.0; 3], |it| it.asked());
        (self.teleport_unsent, self.were_values_new) = (false, have_changed);

        // The wire has whole milliseconds. Moving the pose to one keeps the rounding out of the
        // path.
        let exact = now.time + (tick.world.0 - tick.local.0);
        let time = (exact * 1000.0).round() / 1000.0;
        Some(Snapshot { time, motion: predict(now, profile.prediction, time - exact), ..*now })
    }

    fn cause(&self, has_new_values: bool, profile: &Profile) -> Option<Cause> {
        let now = self.current.as_ref()?;
        let Some(sent) = &self.sent else { return Some(Cause::News) };
        let waited = now.time - sent.time;
        let has_shifted = || !now.motion.pose.offset_from(&sent.motion.pose).is_within(0.01, 0.005);
        let is_standing = !now.activity.is_moving();
        if waited < MIN_INTERVAL {
            None
        } else if sent.impacts != self.impacts
            || sent.activity != now.activity
            || is_standing && waited * profile.send_rate > 0.99 && (has_new_values || has_shifted())
        {
            Some(Cause::News)
        } else if self.is_due(now) {
            Some(Cause::Schedule)
        } else {
            (self.debt + 1.0 <= BURST
                && profile.resend_error > 0.0
                && (self.has_surprise
                    || self.miss_by_controls(waited) > profile.resend_error
                    || miss(sent, now, profile) > profile.resend_error))
                .then_some(Cause::Surprise)
        }
    }

    /// How far off the replicas will be, in metres, for what the controls have done in the `waited`
    /// seconds since the last snapshot. A surge is half as easy to see as a turn.
    fn miss_by_controls(&self, waited: f64) -> f64 {
        let Some(controls) = &self.controls else { return 0.0 };
        let ([turn, rate, surge], [sent_turn, sent_rate, sent_surge]) =
            (controls.asked(), self.sent_asked);
        let by_turn =
            turn - (sent_turn + sent_rate * waited) + (rate - sent_rate) * LOOK_AHEAD / 3.0;
        by_turn.abs().max((surge - sent_surge).abs() / 2.0) * LOOK_AHEAD * LOOK_AHEAD
    }

    /// Whether a snapshot would tell the replicas next to nothing.
    fn is_needless(&self, now: &Snapshot, profile: &Profile) -> bool {
        let is_known = |sent| miss(sent, now, profile) < profile.resend_error * NEEDLESS_SHARE;
        now.time > self.punctual_until
            && now.activity.is_moving()
            && self.sent.as_ref().is_some_and(is_known)
    }

    fn is_due(&self, now: &Snapshot) -> bool {
        now.time >= self.next_due - 1e-4
    }

    fn stand(&mut self, pose: Pose, activity: Activity, time: f64) {
        let motion = Motion { pose, velocity: Twist::ZERO };
        self.current = Some(Snapshot { time, motion, activity, ..Snapshot::default() });
    }
}

/// How far off the replicas will be, in metres, by the time that news can reach them.
fn miss(sent: &Snapshot, now: &Snapshot, profile: &Profile) -> f64 {
    let theirs = predict(sent, profile.prediction, now.time - sent.time + LOOK_AHEAD).pose;
    let error = theirs.offset_from(&predict(now, profile.prediction, LOOK_AHEAD).pose);
    error.linear.length().max(error.angular.dot(now.up).abs() * LEVER)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ticks, out of 600, in which a body with `speed` at each tick sends a snapshot.
    fn sent_ticks(speed: impl Fn(u32) -> f64) -> Vec<u32> {
        sent_to(Audience::default(), speed)
    }

    fn sent_to(audience: Audience, speed: impl Fn(u32) -> f64) -> Vec<u32> {
        let (profile, mut publisher) = (Profile::default(), Publisher::default());
        let mut motion = Motion::default();
        (0..600)
            .filter(|&tick| {
                motion.velocity.linear.x = speed(tick);
                motion.pose.position.x += speed(tick) / 60.0;
                let time = LocalTime(f64::from(tick) / 60.0);
                publisher.observe(motion, DVec3::Y, &Touch::default(), time, 1.0 / 60.0, &profile);
                publisher.poll(&Values::default(), audience, &Moment::default(), &profile).is_some()
            })
            .collect()
    }

    #[test]
    fn a_steady_car_leaves_out_every_other_snapshot_unless_another_is_near() {
        let near = Audience { is_near: true, ..Audience::default() };
        assert_eq!(sent_to(near, |_| 20.0), (0..600).step_by(3).collect::<Vec<_>>());
        assert_eq!(sent_to(Audience { phase: 1.0 / 3.0, ..near }, |_| 20.0)[..3], [0, 2, 5]);
        assert!(sent_ticks(|_| 20.0)[12..].windows(2).all(|pair| pair[1] - pair[0] == 6));
    }

    #[test]
    fn a_surprise_is_sent_at_once() {
        assert!(sent_ticks(|tick| if tick < 100 { 20.0 } else { 15.0 }).contains(&100));
    }

    #[test]
    fn endless_surprises_cost_at_most_half_as_much_again() {
        let sent = sent_ticks(|tick| 20.0 + f64::from(tick * 7 % 5)).len();
        assert!((220..=310).contains(&sent), "{sent}");
    }

    #[test]
    fn a_parked_car_falls_to_a_heartbeat_and_wakes_at_once() {
        let sent = sent_ticks(|tick| if tick < 500 { 0.0 } else { 0.5 });
        assert_eq!(sent.iter().filter(|tick| (60..480).contains(*tick)).count(), 5);
        assert!(sent.contains(&500));
    }
}
