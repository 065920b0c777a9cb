//! A vehicle's past as its authority tells it.

use super::Vehicle;
use crate::model::{Moment, Past, PastState, WorldTime, predict};

/// The furthest that a state is predicted past the newest news, in seconds.
const MAX_AHEAD: f64 = 1.0;
/// Between snapshots that are further apart than this many seconds, a state is only a guess.
const LONGEST_CONFIRMED: f64 = 0.75;
/// In metres.
const MAX_WALKER_RADIUS: f64 = 4.0;

impl Vehicle {
    pub(crate) fn past(&self) -> &Past {
        &self.past
    }

    pub(crate) fn past_mut(&mut self) -> &mut Past {
        &mut self.past
    }

    /// Whether it is a person or the like, which physics does not move. A ferry is too large for that.
    pub(crate) fn is_on_foot(&self) -> bool {
        !self.config.is_rigid && self.hull().radius() < MAX_WALKER_RADIUS
    }

    /// Adds the body as it was last seen, if this peer simulates it. A client keeps all from the time
    /// that is `answerable`, in case the host asks.
    pub(crate) fn note_own_past(&mut self, now: &Moment, answerable: Option<f64>) {
        let last = self.mode.publisher().and_then(|it| it.last(now));
        if let Some(last) = last.filter(|last| last.motion.is_sane()) {
            if let Some(time) = answerable {
                self.past.keep_from(time, now.world);
            }
            self.past.note_own(&last);
        }
    }

    /// The vehicle at `time`, and whether its authority has told of that time.
    pub(crate) fn state_at(&self, WorldTime(time): WorldTime) -> Option<(PastState, bool)> {
        let newest = self.past.newest()?;
        if time <= newest.time + 1e-6 {
            let (state, gap) = self.past.at(time.min(newest.time))?;
            return Some((state, gap <= LONGEST_CONFIRMED));
        }
        let (ahead, prediction) =
            ((time - newest.time).min(MAX_AHEAD), self.config.profile.prediction);
        let told = self.mode.replica().and_then(|it| it.predicted(WorldTime(newest.time + ahead)));
        let own = || {
            let last = self.mode.publisher()?.last(&Moment::default())?;
            Some(predict(&last, prediction, ahead))
        };
        let motion = told.or_else(own).unwrap_or(newest.state.motion);
        // A body that sleeps here is looked at only now and then, and is known not to have moved.
        Some((PastState { motion, ..newest.state }, self.is_standing()))
    }
}
