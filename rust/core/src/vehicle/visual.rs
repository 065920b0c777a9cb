//! The rotation of a node that shows a vehicle apart from its body, as on a sphere car.
//!
//! The game's script turns that node, so all is taken from how it has been seen to turn. A replica
//! predicts and corrects it as it does a body.

use glam::{DQuat, DVec3};

use super::Replica;
use super::correct::Spring;
use super::predict::{Learnt, Predictor};
use super::reconcile::Drift;
use crate::model::{
    Channel, Intent, Interpolation, Item, LocalTime, Motion, Pose, Snapshot, Twist, ValueSample,
    Values, WorldTime, ease,
};

const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);
const SPIN: Channel = Channel::symmetric(50.0, 0.02, Interpolation::None);
const SWING: Channel = Channel::symmetric(100.0, 0.25, Interpolation::None);
/// A turn of more radians than this in one tick is no motion: the game has set the rotation.
const SET: f64 = 0.5;
/// A change of swing that replicas must hear of at once, in radians a second squared.
const SURPRISE: f64 = 5.0;
/// The longest that a turn is carried forward, in seconds.
const MAX_AHEAD: f64 = 0.6;
/// The seconds in which a replica, and a driver ahead of the server, make up for most of an error.
const BLEND_TIME: f64 = 0.14;
/// The fastest that an error is pulled out, in radians a second.
const MAX_PULL: f64 = 3.0;
/// It turns alike at any speed, and is predicted as a vehicle at this many metres a second.
const NOMINAL_SPEED: f64 = 6.0;
/// On a replica it jumps if it is this many radians off.
const LOST: f64 = 1.5;

/// How the node turns at one time.
#[derive(Clone, Copy, Debug, Default)]
struct Turning {
    rotation: DQuat,
    /// In radians a second, and the change of that in a second.
    spin: DVec3,
    swing: DVec3,
}

impl Turning {
    fn read(values: &Values) -> Option<Self> {
        let steps = values.of(Item::VISUAL)?;
        let (spin, swing) = (SPIN.vector(&steps[4..]), SWING.vector(&steps[7..]));
        Some(Self { rotation: Channel::rotation(steps), spin, swing })
    }

    /// A snapshot of a vehicle that turns so at the time of `body`, and goes where it points.
    fn on(&self, body: &Snapshot, step: f64) -> Snapshot {
        let Snapshot { time, up, impacts, .. } = *body;
        let linear = (self.rotation * DVec3::Z).reject_from_normalized(up).normalize_or_zero()
            * NOMINAL_SPEED;
        let motion = Motion {
            pose: pose_of(self.rotation),
            velocity: Twist { linear, angular: self.spin + self.swing * (0.5 * step) },
        };
        Snapshot {
            time,
            up,
            impacts,
            motion,
            yaw_acceleration: self.swing.dot(up),
            ..Snapshot::default()
        }
    }
}

/// One vehicle's visual on one peer.
#[derive(Debug, Default)]
pub(super) struct Visual {
    /// As the last tick has left it, and as it was first seen.
    seen: Option<(LocalTime, Turning)>,
    first: Option<DQuat>,
    /// What it must take at its next chance.
    due: Option<DQuat>,
    /// On a replica: what it is to show in this tick, and what the script was given to start from.
    shown: Option<(DQuat, DQuat)>,
    /// What the script has added to that in the last tick.
    scripted: DVec3,
    /// The time of the snapshot that it is predicted from.
    known: Option<WorldTime>,
    path: Learnt,
    /// How fast it is being turned, relative to that path.
    correction: DVec3,
    /// On a driver's peer.
    drift: Drift,
}

impl Visual {
    /// Has it take `rotation` at once, and stand.
    pub fn jump(&mut self, rotation: DQuat) {
        self.start_afresh();
        self.due = Some(rotation);
        if let Some((_, seen)) = &mut self.seen {
            *seen = Turning { rotation, ..Turning::default() };
        }
    }

    /// Has it take the rotation that it had at first.
    pub fn go_home(&mut self) {
        if let Some(first) = self.first {
            self.jump(first);
        }
    }

    /// Has it take the next rotation that it is sent as that is.
    pub fn start_afresh(&mut self) {
        (self.shown, self.known, self.drift) = Default::default();
        self.path.interrupt();
    }

    pub fn take_due(&mut self) -> Option<DQuat> {
        self.shown = None;
        self.due.take()
    }

    /// For a `replica`, before the game's script runs in the tick that shows `time`: the rotation from
    /// which the script is likely to end at the right one.
    pub fn follow(
        &mut self,
        replica: &Replica,
        sample: &ValueSample,
        time: WorldTime,
        step: f64,
    ) -> Option<DQuat> {
        let known = Turning::read(&sample.earlier).zip(replica.path().snapshot_at(sample.time));
        let Some((turning, body)) = known else { return self.take_due() };
        self.due = None;
        let shown = if sample.later.is_some() {
            sample.rotation(sample.start_of(Item::VISUAL)?, true)
        } else {
            let expected = self.spin_at(time, step);
            if self.known.replace(sample.time) != Some(sample.time) {
                let intent = Intent::read(&sample.earlier);
                self.path.start(&turning.on(body, step), &intent, replica.horizon(), []);
            }
            self.correct(expected, time, step)
        };
        Some(self.shown.insert((shown, turned(shown, -self.scripted))).1)
    }

    /// For a driver ahead of the server, whose script has left it at `rotation` in the tick at `time`:
    /// takes out some of what it was off by at the time of `sample`.
    pub fn amend(
        &mut self,
        rotation: DQuat,
        sample: &ValueSample,
        time: WorldTime,
        step: f64,
    ) -> DQuat {
        self.drift.note(time, pose_of(rotation));
        let sent = Turning::read(&sample.earlier).map(|sent| pose_of(sent.rotation));
        let Some(error) = sent.and_then(|sent| self.drift.error(sample.time, &sent)) else {
            return rotation;
        };
        let change = error * -ease(step, BLEND_TIME);
        self.drift.correct(change);
        turned(rotation, change.angular)
    }

    /// Takes the `rotation` that the game's script has left in the tick at `time`, and returns the one
    /// to show.
    pub fn settle(&mut self, mut rotation: DQuat, time: LocalTime) -> DQuat {
        self.first.get_or_insert(rotation);
        if let Some((shown, given)) = self.shown {
            let scripted = way(given, rotation);
            self.scripted = if scripted.length() < SET { scripted } else { DVec3::ZERO };
            rotation = shown;
        }
        let mut now = Turning { rotation, ..Turning::default() };
        if let Some((then, last)) = self.seen.filter(|(then, _)| *then < time) {
            let (turn, step) = (way(last.rotation, rotation), time - then);
            if turn.length() < SET {
                (now.spin, now.swing) = (turn / step, (turn / step - last.spin) / step);
            }
        }
        self.seen = Some((time, now));
        rotation
    }

    /// Whether it turns otherwise than the `sent` values let replicas expect, as when a key goes down.
    pub fn is_surprising(&self, sent: &Values) -> bool {
        let both = self.seen.zip(Turning::read(sent));
        both.is_some_and(|((_, now), sent)| now.swing.distance(sent.swing) > SURPRISE)
    }

    /// Adds it to the vehicle's values.
    pub fn write(&self, values: &mut Values) {
        let Some((_, Turning { rotation, spin, swing })) = self.seen else {
            return values.begin(Item::VISUAL.away());
        };
        values.begin(Item::VISUAL);
        values.extend(rotation.to_array().map(|it| ROTATION.quantise(it)));
        values.extend(spin.to_array().map(|it| SPIN.quantise(it)));
        values.extend(swing.to_array().map(|it| SWING.quantise(it)));
    }

    fn rotation_at(&self, time: WorldTime) -> DQuat {
        self.path.pose_at(self.known.map_or(time, |known| time.min(known + MAX_AHEAD))).rotation
    }

    /// The path's mean spin in the `step` up to `time`.
    fn spin_at(&self, time: WorldTime, step: f64) -> DVec3 {
        way(self.rotation_at(time - step), self.rotation_at(time)) / step
    }

    /// The rotation to show at `time`. Before any new snapshot, the path had the `expected` spin.
    fn correct(&mut self, expected: DVec3, time: WorldTime, step: f64) -> DQuat {
        let (aim, spin) = (self.rotation_at(time), self.spin_at(time, step));
        let last = self.shown.map(|(last, _)| last).filter(|last| way(*last, aim).length() < LOST);
        let Some(last) = last else {
            self.correction = DVec3::ZERO;
            return aim;
        };
        let error = way(aim, turned(last, spin * step));
        let spring = Spring::new(Spring::rate_for(BLEND_TIME), step);
        self.correction = spring.advance(error, self.correction - (spin - expected), MAX_PULL);
        turned(last, (spin + self.correction) * step)
    }
}

fn pose_of(rotation: DQuat) -> Pose {
    Pose { rotation, ..Pose::default() }
}

/// The short way between two rotations, as an axis times an angle.
fn way(from: DQuat, to: DQuat) -> DVec3 {
    pose_of(to).offset_from(&pose_of(from)).angular
}

fn turned(rotation: DQuat, way: DVec3) -> DQuat {
    pose_of(rotation).moved(Twist { angular: way, ..Twist::ZERO }).rotation
}
