//! A frame: what arrives goes through the roster's checks to the vehicles, and what is due goes out.

use super::{Places, Session};
use crate::model::{
    DriverReport, DropReason, Event, HOST, Handle, LocalTime, Moment, PeerId, Problem, Snapshot,
    Timing, VehicleId,
};
use crate::net::{Heard, Lane, Subject, Subjects};
use crate::roster::{Evidence, MAX_CLOCK_ERROR, Register, Roster};
use crate::vehicle::Fleet;
use crate::wire::{Content, Driving, Header, Record, VERSION};

/// Arriving.
impl Session {
    /// Takes bytes from peer `from`. `arrival` is the best guess at when they reached this machine,
    /// which is half a frame before they were polled.
    pub fn handle_bytes(
        &mut self,
        from: PeerId,
        lane: Lane,
        bytes: &[u8],
        arrival: LocalTime,
        now: LocalTime,
    ) {
        let result = self.net.admit(from, lane, bytes.len(), now).and_then(|()| match lane {
            Lane::Unreliable => self.handle_packet(from, bytes, arrival, now),
            Lane::Reliable => self.handle_message(from, bytes, arrival, now),
        });
        result.unwrap_or_else(|reason| self.net.count_drop(reason));
    }

    fn handle_message(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        arrival: LocalTime,
        now: LocalTime,
    ) -> Result<(), DropReason> {
        let heard = self.net.open_message(from, bytes, arrival, now)?;
        let now = self.at(now);
        match heard {
            Heard::Nothing => {}
            Heard::Joined => _ = self.as_host(now.local, |host| host.greet(from)),
            Heard::Left if from == HOST => self.with_roster(Roster::forget_host),
            Heard::Left => self.with_roster(|roster| roster.part_from(from, now)),
            Heard::Stranger(version) => {
                let problem = Problem::Version { peer: from, version, ours: VERSION };
                self.events.push(Event::Problem(None, problem));
            }
            Heard::Message(message) => {
                let (fleet, feeds) = (&self.fleet, self.net.feeds());
                let position_of = |register: &Register, id| {
                    Places { register, fleet }.position(id, feeds.latest(id))
                };
                let result = self.roster.handle_message(from, message, position_of, now);
                self.settle();
                return result;
            }
        }
        self.set_recorder_clock();
        Ok(())
    }

    fn handle_packet(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        arrival: LocalTime,
        now: LocalTime,
    ) -> Result<(), DropReason> {
        let was_settling = self.at(now).is_settling;
        let mut packet = self.net.open_packet(from, bytes, arrival, now)?;
        let header = packet.header;
        if from == HOST {
            self.roster.client().iter_mut().for_each(|client| client.hear_host(header.time));
            self.advance_clock(now);
            if was_settling {
                // The first snapshot goes out, and the first replica is placed, before the next tick.
                self.keep_world_time();
                self.set_recorder_clock();
            }
        }
        let now = self.at(now);
        if header.time > now.shared + MAX_CLOCK_ERROR
            && let Ok(mut host) = self.roster.host(now)
        {
            host.suspect_stall(from, header.time - now.shared, self.net.peers());
        }
        let (mut are_all_used, mut has_snapshots) = (true, false);
        while let Some(content) =
            packet.next(|id, epoch, time| self.net.feeds().baseline(id, epoch, time))
        {
            let result = match content {
                Ok(Content::Snapshot(ref record, size)) => {
                    has_snapshots = true;
                    self.handle_record(from, &header, (record, size), &now)
                }
                Ok(Content::Driving(id, driving)) => {
                    self.handle_driving(from, &header, (id, driving), &now)
                }
                Err(reason) => Err(reason),
            };
            are_all_used &= result.inspect_err(|reason| self.net.count_drop(*reason)).is_ok();
        }
        if are_all_used {
            self.net.acknowledge(from, &header, has_snapshots);
        }
        Ok(())
    }

    fn handle_record(
        &mut self,
        from: PeerId,
        header: &Header,
        (record, size): (&Record, usize),
        now: &Moment,
    ) -> Result<(), DropReason> {
        self.with_roster(|roster| roster.admit(from, record, header.time, *now))?;
        self.net.feeds_mut().remember(record)?;
        let snapshot = record.snapshot();
        if self.is_host() {
            if !self.net.feeds().is_newest(record) {
                // It has missed the checks, so it must not shape the path.
                return Ok(());
            }
            let evidence = self.evidence(record.id, &snapshot);
            let passes =
                self.as_host(now.local, |host| host.examine(from, (record, &snapshot), &evidence));
            if !passes.unwrap_or(Ok(false))? {
                return Ok(());
            }
        }
        self.accept((record, &snapshot), size, now);
        Ok(())
    }

    /// Uses a record that has passed every check.
    pub(super) fn accept(
        &mut self,
        (record, snapshot): (&Record, &Snapshot),
        size: usize,
        now: &Moment,
    ) {
        let passes_on = self.is_host();
        self.net.feeds_mut().accept(record, passes_on);
        if let Some(handle) = self.roster.note_heard(record.id)
            && self.fleet.receive(handle, (snapshot, &record.values, size), now, &mut self.events)
        {
            self.observer.note_snapshot(handle, snapshot, now);
        }
    }

    /// What this peer's own world says of an entry's snapshot.
    pub(super) fn evidence(&self, id: VehicleId, snapshot: &Snapshot) -> Evidence {
        let vehicle_of = |id| Some(self.fleet.get(self.register().handle_of(id)?));
        let Some(vehicle) = vehicle_of(id) else { return Evidence::default() };
        Evidence {
            pose: self.places().in_world(snapshot),
            centre_of_mass: vehicle.centre_of_mass(),
            expected_top_speed: vehicle.config().expected_top_speed,
            is_unsupported: vehicle.is_unsupported(),
            carrier_radius: snapshot
                .carrier
                .and_then(vehicle_of)
                .map_or(0.0, |it| it.hull().radius()),
            teleports: self
                .net
                .feeds()
                .latest(id)
                .map_or(0, |it| it.quantised.milestones.teleports),
        }
    }

    fn handle_driving(
        &mut self,
        from: PeerId,
        header: &Header,
        (id, driving): (VehicleId, Driving),
        now: &Moment,
    ) -> Result<(), DropReason> {
        let handle = self.register().handle_of(id).ok_or(DropReason::UnknownVehicle)?;
        let (is_driver, last_tick) = (self.driver(handle) == from, self.last_tick());
        let vehicle = self.fleet.get_mut(handle);
        match driving {
            Driving::Controls(run) if is_driver && vehicle.is_commanded() && now.step > 0.0 => {
                if !vehicle.fits_controls(&run) {
                    return Err(DropReason::Incomplete);
                }
                self.net.time_controls(from, header);
                vehicle.receive_controls(&run, &last_tick)
            }
            Driving::Controls(_) => {
                let refusal = self.as_host(now.local, |host| host.refuse_controls(id, from));
                Err(refusal.unwrap_or(DropReason::NotAuthority))
            }
            Driving::Report(report) if from == HOST => {
                if vehicle.is_predicted() {
                    self.net.clock_mut().hear_timing(report.timing);
                }
                if let Err(problem) = vehicle.hear_report(report, now.local) {
                    self.events.push(Event::Problem(Some(handle), problem));
                }
                Ok(())
            }
            Driving::Report(_) => Err(DropReason::NotAuthority),
        }
    }

    fn advance_clock(&mut self, now: LocalTime) {
        if self.net.advance_clock(now) {
            self.fleet.forget_snapshots();
        }
        self.set_recorder_clock();
    }
}

/// Leaving.
impl Session {
    /// The vehicles that may send a snapshot in the next flush, and so need fresh values.
    pub fn senders(&self) -> &[Handle] {
        if self.can_publish() { self.fleet.senders() } else { &[] }
    }

    /// Packs all that is due. Call it once a frame, after the frame's ticks and arrivals, so that
    /// the host forwards without waiting for a tick.
    pub fn flush(&mut self, now: LocalTime) {
        self.fleet.end_frame();
        if self.is_offline() {
            return;
        }
        self.advance_clock(now);
        self.net.say_hellos(now);
        let (now, last_tick) = (self.at(now), self.last_tick());
        if self.can_publish() {
            self.fleet.publish(&last_tick, |handle, id, snapshot, values| {
                if let Err(problem) = self.net.feeds_mut().publish(id, snapshot, values) {
                    self.events.push(Event::Problem(Some(handle), problem));
                }
            });
            if now.has_lead {
                self.net.send_controls(self.fleet.poll_controls(), &now);
            }
        }
        self.find_viewpoints();
        let mut subjects =
            Outgoing { register: self.roster.register(), fleet: &mut self.fleet, last_tick };
        self.net.send_records(
            &mut subjects,
            &self.viewpoints,
            self.settings.bytes_per_second,
            &now,
        );
    }

    fn can_publish(&self) -> bool {
        self.net.peers().next().is_some() && !self.last_tick().is_settling
    }

    /// A peer looks from its avatar and from whatever it drives.
    fn find_viewpoints(&mut self) {
        let (register, feeds) = (self.roster.register(), self.net.feeds());
        let places = Places { register, fleet: &self.fleet };
        let driven = register.driven().filter(|(_, seat)| seat.driver != HOST);
        let driven =
            driven.filter_map(|(id, it)| Some((it.driver, places.position(id, feeds.latest(id))?)));
        self.viewpoints.clear();
        self.viewpoints.extend(self.roster.avatars().chain(driven));
        self.viewpoints.sort_unstable_by_key(|(peer, _)| *peer);
    }
}

/// The roster and the fleet, as sending sees them.
struct Outgoing<'a> {
    register: &'a Register,
    fleet: &'a mut Fleet,
    last_tick: Moment,
}

impl Subjects for Outgoing<'_> {
    fn describe(&self, record: &Record) -> Option<Subject> {
        let (register, id) = (self.register, record.id);
        let (seat, profile) =
            (register.seat(id)?, &self.fleet.get(register.handle_of(id)?).config().profile);
        Some(Subject {
            authority: seat.authority,
            driver: seat.driver,
            position: Places { register, fleet: self.fleet }.position(id, Some(record)),
            send_rate: profile.send_rate,
            full_rate_distance: profile.full_rate_distance,
        })
    }

    fn report(&self, id: VehicleId, timing: Option<Timing>) -> Option<DriverReport> {
        self.fleet.get(self.register.handle_of(id)?).report(timing, self.last_tick.world)
    }

    fn count_sent(&mut self, id: VehicleId, bytes: usize) {
        if let Some(handle) = self.register.handle_of(id) {
            self.fleet.get_mut(handle).count(bytes);
        }
    }
}
