//! A ball or a prop, which the peer simulates whose vehicle has last hit it.

use glam::DVec3;

use super::Vehicle;
use crate::model::{LocalTime, WorldTime};
use crate::vehicle::Replica;

/// For this many seconds after another peer's vehicle has touched a prop, or this peer has lost it, its
/// authority's word holds. Else one that is caught between two cars would change hands without end.
const CONTEST_TIME: f64 = 0.15;

impl Vehicle {
    /// Whether it is one, and nothing else says who must simulate it.
    pub fn is_loose_prop(&self) -> bool {
        self.config.terms.is_prop
            && !self.entry.has_driver
            && self.tug.is_none()
            && !self.is_carried()
    }

    /// Whether it is that, or a ball in any other mode.
    pub(super) fn is_loose(&self) -> bool {
        let is_ball = self.config.bounds.is_some_and(|it| it.is_round) && self.visual.is_none();
        self.is_loose_prop() || (is_ball && !self.entry.has_driver)
    }

    /// The line on which its step at `now` needs to know of any scenery, if it does.
    pub fn line_in_question(&self, now: WorldTime) -> Option<[DVec3; 2]> {
        self.mode.replica()?.homing_line(now)
    }

    /// Whether this peer's view of its hits is the one that counts.
    pub(crate) fn is_steered_here(&self) -> bool {
        (self.is_local() && !self.is_commanded()) || self.is_predicted()
    }

    pub(in crate::vehicle) fn note_contest(&mut self, now: LocalTime) {
        self.contested_until = now + CONTEST_TIME;
    }

    pub(in crate::vehicle) fn is_contested(&self, now: LocalTime) -> bool {
        now < self.contested_until || self.mode.replica().is_some_and(Replica::is_homing)
    }

    /// Has its first snapshot from here tell of the hit that has brought it here.
    pub(crate) fn note_hit(&mut self) {
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.knock();
        }
    }

    /// Notes that all peers know how it rests.
    pub(in crate::vehicle) fn put_off_heartbeat(&mut self) {
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.put_off_heartbeat();
        }
    }
}
