//! The controls and the synced properties that a replica shows.

use glam::DVec4;

use super::Replica;
use super::easer::{EasedTick, Easer};
use crate::model::{Easing, Field, Moment, Profile, ValueSample, WorldTime};
use crate::vehicle::correct::ShownSteering;
use crate::vehicle::tick::{Knowledge, Tick};

impl Replica {
    /// The values to apply at `now`.
    pub(in crate::vehicle) fn values(&self, now: WorldTime) -> Option<ValueSample> {
        let mut sample = self.path.values_at(self.shown_time(now))?;
        sample.coasting = self.is_coasting;
        if self.tracker.is_some() {
            sample.steering = self.steering.shown();
        }
        Some(sample)
    }

    /// What to show of synced property number `index` in the tick at `now`, unless it steps. Its
    /// numbers begin at `start` in `sample`.
    pub(in crate::vehicle) fn ease(
        &mut self,
        index: usize,
        field: &Field,
        sample: &ValueSample,
        start: usize,
        now: &Moment,
        profile: &Profile,
    ) -> Option<DVec4> {
        let time = self.shown_time(now.world);
        self.easers.resize(self.easers.len().max(index + 1), None);
        let easer = &mut self.easers[index];
        if field.easing == Easing::Stepped || sample.is_integer(start, &field.channel) {
            *easer = None;
            return None;
        }
        let value = field.read(sample, start);
        let tick = EasedTick { time, step: now.step, interval: profile.send_rate.recip() };
        Some(easer.get_or_insert(Easer::at(value, sample.time)).advance(field, value, sample, tick))
    }

    /// Shows all synced properties as they are, in the next tick.
    pub(in crate::vehicle) fn forget_easing(&mut self) {
        self.easers.clear();
    }

    /// Only a replica that is predicted beyond its newest snapshot shows other steering than it is sent.
    pub(super) fn turn_wheels(&mut self, knowledge: &Knowledge, tick: &Tick) {
        match self.path.newest().zip(self.path.newest_values()) {
            Some((newest, values)) if newest.time == knowledge.known.time => {
                self.steering.advance(newest, values, self.path.intent(), tick.step);
            }
            _ => self.steering = ShownSteering::default(),
        }
    }
}
