//! A vehicle's attached bodies, and its being one of another's.

use super::Vehicle;
use crate::model::{Handle, Moment, Motion, Pose, Steering, ValueSample};
use crate::vehicle::PartListing;
use crate::vehicle::towing::Part;

impl Vehicle {
    /// The vehicle that it is attached to, and that steers its body.
    pub fn tug(&self) -> Option<Handle> {
        self.tug
    }

    pub(in crate::vehicle) fn set_tug(&mut self, tug: Option<Handle>) {
        self.tug = tug;
    }

    /// The vehicles that are attached to it.
    pub(in crate::vehicle) fn towed(&self) -> impl Iterator<Item = Handle> {
        self.parts.iter().filter_map(Part::towed)
    }

    pub(in crate::vehicle) fn forget_towed(&mut self, gone: Handle) {
        self.parts.iter_mut().for_each(|part| part.forget(gone));
    }

    /// A part goes by its key if it is a vehicle, and else by its place in a list of that length.
    pub(in crate::vehicle) fn set_parts(
        &mut self,
        listings: &[PartListing],
        key_of: impl Fn(Handle) -> String,
    ) {
        let (mut old, count) = (std::mem::take(&mut self.parts), listings.len());
        let part = |(index, listing): (usize, &PartListing)| {
            let name = listing.own.map_or_else(|| format!("{index}/{count}"), &key_of);
            Part::new(listing, &name, &mut old)
        };
        self.parts = listings.iter().enumerate().map(part).collect();
    }

    /// The pose of its body, or else of this part, before and after its last correction.
    pub(in crate::vehicle) fn last_shift(&self, part: Option<usize>) -> Option<(Pose, Pose)> {
        part.map_or(self.body.shift, |index| self.parts.get(index)?.shift)
    }

    /// Where an attached body at `part` goes when the vehicle is put `from` a pose `to` another. A
    /// loose one stays behind.
    pub fn carry_part(
        &mut self,
        index: usize,
        part: &Pose,
        from: &Pose,
        to: &Motion,
    ) -> Option<Motion> {
        let centre = self.centre_of_mass();
        let towed = self.parts.get_mut(index).filter(|it| !it.is_loose())?;
        towed.observe(part, from);
        Some(towed.jump(to, towed.hitched_place(centre)))
    }

    /// Notes where an attached body is, and on a replica steers it after `sample`. Physics moves it
    /// if it `is_dynamic`. `vehicle` is the motion of the vehicle's own body.
    pub fn tow(
        &mut self,
        index: usize,
        part: &Motion,
        is_dynamic: bool,
        vehicle: &Motion,
        sample: Option<&ValueSample>,
        now: &Moment,
    ) -> Steering {
        let jump = match &self.body.steered {
            Some((Steering::Jump(to), when)) if *when == now.local => Some(to),
            _ => None,
        };
        let is_waiting = self.is_hidden() || self.awaits_ground();
        let is_broken = !self.is_local() && !part.is_finite();
        let (limit, centre) = (self.speed_limit(), self.centre_of_mass());
        let Some(towed) = self.parts.get_mut(index).filter(|it| !it.is_on_its_own()) else {
            return Steering::Leave;
        };
        let sent = sample.filter(|sample| !sample.coasting);
        let replica = self.mode.replica();
        let sent = sent.and_then(|it| {
            Some((towed.place_in(it, centre)?, replica?.path().snapshot_at(it.time)?))
        });
        if let Some((place, _)) = &sent {
            towed.agree(place, part.pose);
        }
        let goes_along = (jump.is_some() || is_waiting) && !towed.is_loose();
        let mut steering = match sent.zip(replica) {
            _ if is_broken || goes_along || (sent.is_some() && !is_dynamic) => {
                let place = sent.map(|it| it.0).or_else(|| jump.and(towed.hitched_place(centre)));
                Steering::Jump(towed.jump(jump.unwrap_or(vehicle), place))
            }
            Some(((sent, known), replica)) => {
                // The vehicle's own correction would otherwise reach it as a jerk through the joint.
                let carried = self.body.shift.filter(|_| !towed.is_loose()).map(|(from, to)| {
                    let position = part.pose.position + (to.position - from.position);
                    Motion { pose: Pose { position, ..part.pose }, ..*part }
                });
                let (from, time) = (carried.unwrap_or(*part), replica.shown_time(now.world));
                match (towed.steer(&from, vehicle, sent, known, time, now.step), carried) {
                    (Steering::Leave, Some(carried)) => Steering::Shift(carried),
                    (steering, _) => steering,
                }
            }
            None => {
                towed.observe(&part.pose, &vehicle.pose);
                Steering::Leave
            }
        };
        if !is_waiting {
            towed.settle(centre, now.step);
        }
        towed.shift =
            if let Steering::Shift(to) = steering { Some((part.pose, to.pose)) } else { None };
        if let (Steering::Jump(to), Some(limit)) = (&mut steering, limit) {
            to.velocity.linear = to.velocity.linear.clamp_length_max(limit);
        }
        steering
    }
}
