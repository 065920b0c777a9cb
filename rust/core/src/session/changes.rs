//! Carrying out what the roster has decided.

use super::Session;
use crate::model::{
    Event, Handle, LocalTime, PeerId, Placement, Problem, Snapshot, Twist, VehicleId, WorldTime,
};
use crate::roster::{Change, Host, NotHost, Roster, Seating};
use crate::wire::Record;

impl Session {
    /// Calls the roster, and carries out all that comes of that.
    pub(super) fn with_roster<R>(&mut self, call: impl FnOnce(&mut Roster) -> R) -> R {
        let result = call(&mut self.roster);
        self.settle();
        result
    }

    /// Does what only the host may, such as naming players and posting notices, and carries that out.
    pub fn as_host<R>(
        &mut self,
        now: LocalTime,
        call: impl FnOnce(&mut Host) -> R,
    ) -> Result<R, NotHost> {
        let now = self.at(now);
        self.with_roster(|roster| Ok(call(&mut roster.host(now)?)))
    }

    pub(super) fn settle(&mut self) {
        // Clients must stop sending to each other before they hear of a hidden vehicle.
        self.pass_routing();
        while let Some(change) = self.roster.poll_change() {
            self.carry_out(change);
        }
    }

    fn carry_out(&mut self, change: Change) {
        match change {
            Change::Send(to, message) => self.send(to, message),
            Change::Broadcast(message, except) => self.broadcast(&message, except),
            Change::Event(event) => self.events.push(event),
            Change::EpochBegan(id, epoch) => self.net.feeds_mut().begin_epoch(id, epoch),
            Change::EpochAnticipated(id, epoch) => self.net.feeds_mut().anticipate_epoch(id, epoch),
            Change::Viewed(id) => self.pass_sight(id),
            Change::Concealed(handle) => self.fleet.wake(handle).conceal(),
            Change::Unlisted { handle, is_own } => {
                self.journal.forget(handle);
                self.fleet.wake(handle).unlist(is_own);
            }
            Change::Overdue(handle) if self.fleet.get(handle).is_hidden() => {
                self.events.push(Event::Problem(Some(handle), Problem::Unlisted));
            }
            Change::Overdue(_) => {}
            Change::Listed { handle, id, is_own, placement } => {
                let latest = self.net.feeds().latest(id).map(|it| (it.snapshot(), &it.values));
                self.fleet.wake(handle).list(id, is_own, placement, latest);
            }
            Change::SentHome(handle) => {
                let time = self.last_tick().world;
                self.fleet.wake(handle).send_home(time);
            }
            Change::Wished(handle, enter) => self.use_seat(handle, enter, self.last_tick().local),
            Change::Limited(handle, limit) => self.fleet.get_mut(handle).set_limit(limit),
            Change::Inherited(id) => self.inherit(id),
            Change::Transferred { handle, is_own } => self.transfer(handle, is_own),
            Change::Seated(handle, Seating { has_driver, is_an_end, is_new }) => {
                self.fleet.seat(handle, has_driver, is_an_end, is_new);
                if let Some(id) = self.register().id_of(handle) {
                    self.pass_sight(id);
                }
            }
            Change::Placed(handle, placement) => {
                let vehicle = self.fleet.wake(handle);
                vehicle.place(placement);
                if let Some(number) = self.events.drop_impulses(handle) {
                    vehicle.skip_impulses(number);
                }
            }
            Change::Renewed(id) => {
                if let Ok(mut host) = self.roster.host(self.last_tick()) {
                    host.note_renewal(id);
                }
            }
            Change::Entrusted { id, from, to, jumped } => self.entrust(id, from, to, jumped),
        }
    }

    /// A vehicle that becomes this peer's before it has had a pose starts from the last one heard.
    fn inherit(&mut self, id: VehicleId) {
        let latest = self.net.feeds().latest(id).map(Record::snapshot);
        let Some(Snapshot { time, motion, carrier: None, .. }) = latest else { return };
        let placement = Placement { time: WorldTime(time), origin: motion, is_centre: true };
        match self.roster.register().handle_of(id) {
            Some(handle) if self.fleet.get(handle).is_returning() => {}
            Some(handle) if self.fleet.get(handle).is_hidden() => {
                self.fleet.wake(handle).start_from(placement);
            }
            Some(_) => {}
            None => {
                if let Some(mut client) = self.roster.client() {
                    client.keep_placement(id, placement);
                }
            }
        }
    }

    /// The host watches a vehicle that it gives away from where it has left it.
    fn transfer(&mut self, handle: Handle, is_own: bool) {
        let last_tick = self.last_tick();
        let vehicle = self.fleet.wake(handle);
        if let Some((left_at, id)) = vehicle.transfer(is_own, &last_tick).zip(vehicle.id())
            && let Ok(mut host) = self.roster.host(last_tick)
        {
            host.watch_from(id, left_at);
            self.hand_on_impulses(handle);
        }
    }

    /// A new authority that has lost track of its vehicle, or had no snapshot since that `jumped`, must be
    /// told where it is. So must any after a silence of the last one, since each peer's copy has then coasted
    /// a way of its own, and the gates have gone by the host's.
    fn entrust(&mut self, id: VehicleId, from: PeerId, to: PeerId, jumped: WorldTime) {
        // The host is not told which snapshots have gone from one client to another.
        let after = if self.net.is_direct(from, to) { WorldTime::LONG_AGO } else { jumped };
        let Some(handle) = self.register().handle_of(id) else { return };
        let vehicle = self.fleet.get(handle);
        let shown = if vehicle.is_hidden() { None } else { self.places().shown(id) };
        let velocity = vehicle.placed_velocity().or(shown.map(|it| it.velocity));
        if (vehicle.past().ends_in_guess() || !self.net.has_kept_track(to, id, after))
            && let Ok(mut host) = self.roster.host(self.last_tick())
        {
            host.entrust(id, shown.map(|it| it.pose), velocity.unwrap_or(Twist::ZERO));
            if let Some(motion) = shown {
                let now = self.last_tick().world;
                self.fleet.get_mut(handle).past_mut().hand_over_at(motion, now);
            }
        }
    }
}
