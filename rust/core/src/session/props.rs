//! Balls and props, which change hands when they are hit and when they come to rest.

use super::Session;
use crate::model::{
    Activity, DropReason, Handle, LocalTime, MAX_LEAD, Moment, PeerId, Snapshot, TOO_LATE,
    VehicleId, WorldTime,
};

/// A client may have seen a prop this many metres from its place, and this many seconds of its travel.
const REACH: f64 = 2.0;
const REACH_TIME: f64 = 0.15;
/// The oldest claim that is granted, in seconds.
const OLDEST_CLAIM: f64 = 1.0;

impl Session {
    /// Takes the vehicles that touch a prop in its step at `now`, in which it has this `speed`.
    pub fn note_touches(&mut self, prop: Handle, speed: f64, touchers: &[Handle], now: LocalTime) {
        if let Some(by) = self.fleet.note_touches(prop, speed, touchers, now) {
            self.claim_prop(prop, by, now);
        }
    }

    /// The game gives a prop an impulse. From a client with a body beside it, that counts as a hit.
    pub(super) fn claim_for_kick(&mut self, prop: Handle) {
        let vehicle = self.fleet.get(prop);
        let may_claim = !self.is_host() && vehicle.is_following() && vehicle.is_loose_prop();
        let is_kicker = |it: &Handle| {
            self.fleet.get(*it).is_steered_here() && !self.fleet.get(*it).is_loose_prop()
        };
        let kicker = may_claim.then(|| self.fleet.beside(prop, REACH).find(is_kicker)).flatten();
        if let Some(by) = kicker {
            self.claim_prop(prop, by, self.last_tick().local);
        }
    }

    fn claim_prop(&mut self, prop: Handle, by: Handle, now: LocalTime) {
        let moment = self.at(now);
        if self.with_roster(|roster| roster.claim_prop(prop, by, moment)) {
            self.fleet.get_mut(prop).note_hit();
        }
    }

    pub(super) fn hear_claim(
        &mut self,
        from: PeerId,
        id: VehicleId,
        epoch: u8,
        by: VehicleId,
        time: WorldTime,
        now: &Moment,
    ) -> Result<(), DropReason> {
        let is_plausible = (-MAX_LEAD..OLDEST_CLAIM).contains(&(now.world - time))
            && self.was_in_sight(by, time, now.world)
            && self.was_in_reach(id, by, time, now.local) == Some(true);
        let judged =
            self.as_host(now.local, |host| host.judge_claim(from, (id, epoch), by, is_plausible));
        judged.unwrap_or(Err(DropReason::NotAuthority))
    }

    /// On the host: takes a prop back whose `snapshot` says that it rests, unless it is about to be hit again.
    pub(super) fn take_back_prop(&mut self, handle: Handle, snapshot: &Snapshot) {
        if snapshot.activity == Activity::Resting
            && self.fleet.get(handle).is_loose_prop()
            && self.fleet.nearby().outlook(handle).likelihood == 0.0
        {
            _ = self.assign_authority(handle, self.host());
        }
    }

    /// Whether the news of where a vehicle was at `time` has come soon enough for others to answer it.
    fn was_in_sight(&self, id: VehicleId, time: WorldTime, now: WorldTime) -> bool {
        let vehicle = self.register().handle_of(id).map(|handle| self.fleet.get(handle));
        vehicle.is_some_and(|it| it.past().lateness(time.0, now) <= TOO_LATE)
    }

    fn was_in_reach(
        &self,
        id: VehicleId,
        by: VehicleId,
        time: WorldTime,
        now: LocalTime,
    ) -> Option<bool> {
        let (prop, by) = (self.register().handle_of(id)?, self.register().handle_of(by)?);
        let (there, hitter) = (self.state_at(prop, time, now)?.0, self.state_at(by, time, now)?.0);
        let (prop, by) = (self.fleet.get(prop), self.fleet.get(by));
        let (_, depth) = prop.hull().way_out(&there.pose, &by.hull(), &hitter.pose);
        Some(prop.is_loose_prop() && -depth < REACH + there.velocity.linear.length() * REACH_TIME)
    }
}
