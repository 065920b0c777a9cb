//! A vehicle's motion relative to the deck that it is on, as its authority measures and sends it.

use glam::DVec3;

use super::acceleration::AccelerationFilter;
use crate::model::{
    Activity, Channel, Deck, Interpolation, Item, LocalTime, Motion, Pose, Profile, Snapshot,
    Twist, Values,
};

/// The channels of the position, the rotation, the velocity, the spin and the acceleration.
const POSITION: Channel = Channel::symmetric(10_000.0, 0.004, Interpolation::None);
const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);
const VELOCITY: Channel = Channel::symmetric(1000.0, 0.02, Interpolation::None);
const SPIN: Channel = Channel::symmetric(250.0, 0.01, Interpolation::None);
const ACCELERATION: Channel = Channel::symmetric(250.0, 0.25, Interpolation::None);
/// Slower than this, in metres and radians a second, it only shakes on its brakes.
const SHAKING: f64 = 0.3;

/// Watches a body on one deck.
#[derive(Debug)]
pub struct DeckMotion {
    deck: u64,
    time: LocalTime,
    motion: Motion,
    /// In the deck's axes.
    up: DVec3,
    filter: AccelerationFilter,
    /// For how many ticks it has been there. The velocity is known from the second.
    ticks: u8,
}

impl DeckMotion {
    /// The `last` one, moved on to a body that is at `pose` on `deck`.
    pub fn observe(
        last: Option<Box<Self>>,
        pose: &Pose,
        up: DVec3,
        deck: &Deck,
        time: LocalTime,
        profile: &Profile,
    ) -> Box<Self> {
        let (pose, up) = (pose.relative_to(&deck.pose), deck.pose.rotation.inverse() * up);
        let Some(mut watched) = last.filter(|it| it.deck == deck.id && it.time < time) else {
            let (motion, filter) = (Motion { pose, ..Motion::default() }, Default::default());
            return Box::new(Self { deck: deck.id, time, motion, up, filter, ticks: 1 });
        };
        let step = time - std::mem::replace(&mut watched.time, time);
        watched.motion = Motion { pose, velocity: pose.offset_from(&watched.motion.pose) / step };
        let velocity = watched.motion.velocity;
        watched.filter.push(velocity, step, false, profile.acceleration_limit, up);
        (watched.up, watched.ticks) = (up, watched.ticks.saturating_add(1));
        watched
    }

    pub fn write(&self, values: &mut Values) {
        if self.ticks < 2 {
            return;
        }
        let Motion { pose, velocity } = self.motion;
        let (upright, acceleration) = (velocity.upright(self.up), self.filter.value().linear);
        // It goes on shaking while it bounces on its springs, as on a lift that starts or stops.
        let (velocity, acceleration) = if velocity.is_within(SHAKING, SHAKING) {
            (Twist::ZERO, DVec3::ZERO)
        } else if (velocity - upright).is_within(SHAKING, SHAKING) {
            (upright, acceleration.project_onto_normalized(self.up))
        } else {
            (velocity, acceleration)
        };
        values.begin(Item::ON_DECK);
        values.extend(pose.position.to_array().map(|it| POSITION.quantise(it)));
        values.extend(pose.rotation.to_array().map(|it| ROTATION.quantise(it)));
        for (channel, vector) in
            [(VELOCITY, velocity.linear), (SPIN, velocity.angular), (ACCELERATION, acceleration)]
        {
            values.extend(vector.to_array().map(|it| channel.quantise(it)));
        }
    }

    /// `snapshot` as seen from its deck, if its `values` say that it is on one.
    pub fn read(snapshot: &Snapshot, values: &Values) -> Option<Snapshot> {
        let steps = values.of(Item::ON_DECK)?;
        let pose =
            Pose { position: POSITION.vector(steps), rotation: Channel::rotation(&steps[3..]) };
        let velocity =
            Twist { linear: VELOCITY.vector(&steps[7..]), angular: SPIN.vector(&steps[10..]) };
        Some(Snapshot {
            motion: Motion { pose, velocity },
            acceleration: ACCELERATION.vector(&steps[13..]),
            up: pose.rotation * snapshot.motion.pose.rotation.inverse() * snapshot.up,
            yaw_acceleration: 0.0,
            activity: Activity::Moving,
            ..*snapshot
        })
    }
}
