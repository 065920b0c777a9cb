//! What the host's checks and verdicts need to know of a vehicle among others.

use super::Fleet;
use crate::model::{Handle, Mover, Past, WorldTime};
use crate::vehicle::contact::REACH_TIME;
use crate::vehicle::single::Bearer;

/// A vehicle may be pushed by one whose bounding sphere is within this many metres of its own.
const ESCORT_DISTANCE: f64 = 3.0;
/// Two vehicles may have lately been this many metres a second faster than they are.
const LOST_SPEED: f64 = 20.0;

impl Fleet {
    /// Notes what is near enough to carry a vehicle: the ground, or else these `others`.
    pub fn note_support(&mut self, handle: Handle, has_ground: bool, others: &[Handle]) {
        let others = others.iter().filter(|other| **other != handle);
        let stacks = others.filter_map(|other| self.get(*other).stack_under(self.get(handle)));
        let bearer = match has_ground {
            true => Bearer::Ground,
            false => stacks.min().map_or(Bearer::Nothing, Bearer::Vehicles),
        };
        self.vehicles[handle].set_bearer(bearer);
    }

    /// The highest speed among the vehicles that may be pushing or carrying one. None counts for more
    /// than its expected top speed.
    pub fn escort_speed(&self, handle: Handle) -> f64 {
        let speeds = self.nearby.within(handle, ESCORT_DISTANCE).map(|(other, mover)| {
            let top_speed = self.get(other).config().terms.expected_top_speed;
            mover.motion.velocity.linear.length().min(if top_speed > 0.0 {
                top_speed
            } else {
                f64::MAX
            })
        });
        speeds.fold(0.0, f64::max)
    }

    /// The vehicles that one may have touched within `seconds` of now, other than what tows it or it tows.
    pub fn within_reach(&self, handle: Handle, seconds: f64) -> impl Iterator<Item = Handle> {
        let own = self.nearby.mover(handle);
        let is_near = move |it: &Mover| {
            own.is_some_and(|own| {
                let speed =
                    own.motion.velocity.linear.length() + it.motion.velocity.linear.length();
                let reach = own.hull.radius()
                    + it.hull.radius()
                    + ESCORT_DISTANCE
                    + (speed + LOST_SPEED) * seconds;
                it.motion.pose.position.distance(own.motion.pose.position) < reach
            })
        };
        let near = self.nearby.movers().filter(move |(other, it)| *other != handle && is_near(it));
        near.map(|(other, _)| other).filter(move |other| {
            self.get(*other).tug() != Some(handle) && self.get(handle).tug() != Some(*other)
        })
    }

    /// The pasts of all vehicles.
    pub fn pasts_mut(&mut self) -> impl Iterator<Item = &mut Past> {
        self.vehicles.iter_mut().map(|(_, vehicle)| vehicle.past_mut())
    }

    /// Notes where the replicas are `now` whose authorities have long been silent.
    pub fn guess_at_silent_ones(&mut self, now: WorldTime) {
        for (handle, mover) in self.nearby.movers() {
            let vehicle = &mut self.vehicles[handle];
            if !vehicle.is_local() {
                vehicle.past_mut().guess_if_silent(mover.motion, now);
            }
        }
    }

    /// Whether a vehicle could soon hit another at `speed`.
    pub fn has_others_in_reach(&self, handle: Handle, speed: f64) -> bool {
        self.nearby.within(handle, speed * REACH_TIME).next().is_some()
    }
}
