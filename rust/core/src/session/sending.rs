//! The end of a frame: what is due goes out.

use super::{Places, Session};
use crate::model::{
    DriverReport, Event, Events, Handle, LocalTime, Moment, PeerId, Problem, Timing, VehicleId,
};
use crate::net::{Subject, Subjects};
use crate::roster::Register;
use crate::vehicle::Fleet;
use crate::wire::Record;

impl Session {
    /// The vehicles that need fresh values for the next flush, since those may be sent or recorded.
    pub fn senders(&self) -> &[Handle] {
        if self.can_publish() { self.fleet.senders() } else { &self.unrecorded }
    }

    /// Packs all that is due. Call it once a frame, after the frame's ticks and arrivals, so that
    /// the host forwards without waiting for a tick.
    pub fn flush(&mut self, now: LocalTime) {
        self.fleet.end_frame();
        let last_tick = self.last_tick();
        for handle in self.unrecorded.drain(..) {
            self.observer.note_values(
                handle,
                (self.fleet.get(handle).values(), last_tick.world.0),
                &last_tick,
            );
        }
        self.hand_over(now);
        if let Err(problem) = self.net.say_hellos(now) {
            self.events.push(Event::Problem(None, problem));
        }
        if self.is_offline() {
            return;
        }
        self.advance_clock(now);
        self.net.set_caps(self.settings.caps);
        self.net.send_messages(now);
        let (now, last_tick) = (self.at(now), self.last_tick());
        if self.can_publish() {
            if self.is_host() {
                self.fleet.put_off_heartbeats(|id| self.net.feeds().is_delivered(id));
            }
            self.fleet.publish(&last_tick, |handle, id, snapshot, values| {
                self.observer.note_values(handle, (values, snapshot.time), &last_tick);
                if let Err(problem) = self.net.feeds_mut().publish(id, snapshot, values) {
                    self.events.push(Event::Problem(Some(handle), problem));
                }
            });
            if now.has_lead {
                self.net.send_controls(self.fleet.poll_controls(), &now);
            }
        }
        self.find_viewpoints();
        let mut subjects = Outgoing {
            register: self.roster.register(),
            fleet: &mut self.fleet,
            events: &mut self.events,
            last_tick,
        };
        self.net.send_records(&mut subjects, &self.viewpoints, &now);
    }

    pub(super) fn can_publish(&self) -> bool {
        self.net.has_peers() && !self.last_tick().is_settling
    }

    /// A peer looks from its avatar, from whatever it drives, and from its viewpoint.
    fn find_viewpoints(&mut self) {
        let (register, feeds) = (self.roster.register(), self.net.feeds());
        let places = Places { register, fleet: &self.fleet };
        let driven = register.driven().filter(|(_, seat)| seat.driver != register.host());
        let driven =
            driven.filter_map(|(id, it)| Some((it.driver, places.position(id, feeds.latest(id))?)));
        self.viewpoints.clear();
        self.viewpoints.extend(self.roster.avatars().chain(driven).chain(self.net.viewpoints()));
        self.viewpoints.sort_unstable_by_key(|(peer, _)| *peer);
    }
}

/// The roster and the fleet, as sending sees them.
struct Outgoing<'a> {
    register: &'a Register,
    fleet: &'a mut Fleet,
    events: &'a mut Events,
    last_tick: Moment,
}

impl Subjects for Outgoing<'_> {
    fn describe(&self, record: &Record) -> Option<Subject> {
        let (register, id) = (self.register, record.id);
        let (seat, profile) =
            (register.seat(id)?, &self.fleet.get(register.handle_of(id)?).config().profile);
        Some(Subject {
            authority: register.simulator(id)?,
            driver: seat.driver,
            position: Places { register, fleet: self.fleet }.position(id, Some(record)),
            send_rate: profile.send_rate,
            full_rate_distance: profile.full_rate_distance,
        })
    }

    fn may_see(&self, id: VehicleId, peer: PeerId) -> bool {
        !self.register.has_secrets() || self.register.may_see(id, peer)
    }

    fn report(&self, id: VehicleId, timing: Option<Timing>) -> Option<DriverReport> {
        self.fleet.get(self.register.handle_of(id)?).report(timing, self.last_tick.world)
    }

    fn refuse(&mut self, id: VehicleId) {
        if let Some(handle) = self.register.handle_of(id) {
            self.events.push(Event::Problem(Some(handle), Problem::Oversized));
        }
    }

    fn count_sent(&mut self, id: VehicleId, bytes: usize) {
        if let Some(handle) = self.register.handle_of(id) {
            self.fleet.get_mut(handle).count(bytes);
        }
    }
}
