//! The host's impulses, as far as a replica has had them.

use glam::DVec3;

use super::Replica;
use crate::model::{Activity, ImpulseNumber, Snapshot, Twist, WorldTime};
use crate::vehicle::predict::Predictor;

impl Replica {
    /// The number of the last in the last snapshot that the body has been steered by.
    pub(in crate::vehicle) fn impulses_followed(&self) -> Option<ImpulseNumber> {
        self.impulses.followed()
    }

    /// The number of the last that the newest snapshot shows.
    pub(in crate::vehicle) fn impulses_shown(&self) -> Option<ImpulseNumber> {
        self.path.newest().map(|newest| newest.impulses)
    }

    /// What those that the authority has yet to show have added to the velocity, and the velocity that
    /// the vehicle has with them at `now`.
    pub(in crate::vehicle) fn with_unconfirmed_impulses(
        &self,
        now: WorldTime,
    ) -> Option<[DVec3; 2]> {
        let [gain, unpredicted] = self.impulses.unconfirmed(self.path.newest()?.world_time())?;
        Some([gain, self.path.motion_at(now).velocity.linear + unpredicted])
    }

    /// Notes that one has added `gain` to the body's velocity `now`.
    pub(in crate::vehicle) fn expect_impulse(
        &mut self,
        number: ImpulseNumber,
        gain: Twist,
        gravity: DVec3,
        now: WorldTime,
    ) {
        self.impulses.expect(number, now, gain, gravity);
        self.placer.jumped_at = None;
        if let Some(tracker) = &mut self.tracker {
            tracker.hand_over.expect_blow();
        }
        // Silence from a resting authority no longer means that it rests.
        let newest = self.path.newest().zip(self.path.newest_values());
        if let Some((resting, values)) = newest.filter(|(it, _)| it.activity == Activity::Resting) {
            let moving = Snapshot { time: now.0 - 1e-3, activity: Activity::Moving, ..*resting };
            self.path.assume(moving, &values.clone());
        }
    }
}
