//! The host's impulses that a replica has had before its authority.
//!
//! The snapshots that come meanwhile would undo them, so each is added to those that lack it.

use glam::DVec3;

use crate::model::{Activity, ImpulseNumber, Snapshot, Twist, WorldTime, shows_impulse};

/// An impulse that no snapshot has shown after this many seconds is given up.
const PATIENCE: f64 = 2.0;
/// A snapshot that lacks an impulse shows that the real vehicle starts later still. So the replica is put
/// ahead by at most this many seconds of it, which it can give back without going backwards.
const MAX_HEAD_START: f64 = 0.15;
/// The most that wait.
const CAPACITY: usize = 100;

#[derive(Debug, Default)]
pub struct Impulses {
    /// Each with its number, its time and what it has added to the velocity.
    waiting: Vec<(ImpulseNumber, WorldTime, Twist)>,
    gravity: DVec3,
    /// The number in the last snapshot that the body has been steered by.
    followed: Option<ImpulseNumber>,
    /// What those that only later snapshots show add to the velocity.
    unfollowed: DVec3,
}

impl Impulses {
    pub fn expect(&mut self, number: ImpulseNumber, time: WorldTime, gain: Twist, gravity: DVec3) {
        self.gravity = gravity;
        if self.waiting.len() < CAPACITY {
            self.waiting.push((number, time, gain));
        }
    }

    pub fn followed(&self) -> Option<ImpulseNumber> {
        self.followed
    }

    /// Notes that the body is steered by a snapshot with this `number`, and returns the last one's.
    pub fn follow(&mut self, number: Option<ImpulseNumber>) -> Option<ImpulseNumber> {
        self.unfollowed = DVec3::ZERO;
        std::mem::replace(&mut self.followed, number)
    }

    /// What those that no snapshot has given the body add to the velocity: all, and those from after
    /// `time` that none has shown.
    pub fn unconfirmed(&self, time: WorldTime) -> Option<[DVec3; 2]> {
        let gains = self.waiting.iter().map(|(_, given, gain)| {
            [gain.linear, if *given >= time { gain.linear } else { DVec3::ZERO }]
        });
        let shown = [self.unfollowed, DVec3::ZERO];
        let sum = gains.fold(shown, |sum, gain| [sum[0] + gain[0], sum[1] + gain[1]]);
        (sum[0] != DVec3::ZERO).then_some(sum)
    }

    /// `snapshot` as it would be with those that it lacks.
    pub fn add_to(&mut self, mut snapshot: Snapshot) -> Snapshot {
        self.waiting.retain(|(number, time, gain)| {
            let is_shown = shows_impulse(snapshot.impulses, *number);
            if is_shown {
                self.unfollowed += gain.linear;
            }
            !is_shown && snapshot.world_time() - *time < PATIENCE
        });
        if !self.waiting.is_empty() && snapshot.activity == Activity::Resting {
            // Even one from before the impulse no longer means that silence is rest.
            snapshot.activity = Activity::Moving;
        }
        let is_felt = |(_, time, _): &&(ImpulseNumber, WorldTime, Twist)| {
            snapshot.world_time() > *time && !snapshot.activity.is_immovable()
        };
        let (mut motion, mut airborne) = (snapshot.motion, None);
        for (_, time, gain) in self.waiting.iter().filter(is_felt) {
            let elapsed = (snapshot.world_time() - *time).min(MAX_HEAD_START);
            (motion.pose, motion.velocity) =
                (motion.pose.moved(*gain * elapsed), motion.velocity + *gain);
            let is_lifted = (gain.linear + self.gravity * elapsed).dot(self.gravity) < 0.0;
            airborne = airborne.or(is_lifted.then_some(elapsed));
        }
        if motion != snapshot.motion && motion.is_sane() {
            if let Some(elapsed) = airborne
                && !snapshot.is_falling()
            {
                motion.pose.position += self.gravity * (0.5 * elapsed * elapsed);
                motion.velocity.linear += self.gravity * elapsed;
                snapshot.acceleration = self.gravity;
            }
            (snapshot.motion, snapshot.activity) = (motion, Activity::Moving);
        }
        snapshot
    }
}
