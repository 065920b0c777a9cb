//! What a vehicle does with its visual, before and after the game's scripts run in a tick.

use glam::DQuat;

use super::Vehicle;
use crate::model::{Moment, ValueSample};
use crate::vehicle::mode::Mode;

impl Vehicle {
    /// Before: the rotation to give it, if any.
    pub fn turn_visual(&mut self, sample: Option<&ValueSample>, now: &Moment) -> Option<DQuat> {
        let visual = self.visual.as_mut()?;
        let has_jumped = self.body.has_jumped_at(now.local);
        match (&self.mode, sample) {
            (Mode::Replica(replica), Some(sample)) => {
                visual.follow(replica, sample, replica.shown_time(now.world), now.step)
            }
            (Mode::Predicted(replica, _) | Mode::Stepped(replica, _), Some(sample))
                if has_jumped =>
            {
                let rotation = visual.follow(replica, sample, now.world, now.step);
                visual.take_due();
                rotation
            }
            _ => visual.take_due(),
        }
    }

    /// After: takes the `rotation` that they have left, and returns the one to show.
    pub(in crate::vehicle) fn settle_visual(&mut self, mut rotation: DQuat, now: &Moment) -> DQuat {
        let sample = if self.is_predicted() { self.sample(now.world) } else { None };
        let (Some(visual), true) = (&mut self.visual, rotation.is_finite()) else {
            return rotation;
        };
        if let Some(sample) = sample {
            rotation = visual.amend(rotation, &sample, now.world, now.step);
        }
        let shown = visual.settle(rotation, now.local);
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.set_surprise(visual.is_surprising(publisher.sent_values()));
        }
        shown
    }
}
