//! What arrives goes through the roster's checks to the vehicles.

use super::{Places, Session};
use crate::model::{
    DropReason, Event, LocalTime, Moment, PeerId, Snapshot, Twist, VehicleId, WorldTime,
};
use crate::net::{Heard, Lane};
use crate::roster::{Evidence, Menace, Register, Roster, Surroundings};
use crate::wire::{Content, Driving, Header, Message, Record};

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
        let result = self.net.admit(from, lane, bytes, now).and_then(|bytes| match (bytes, lane) {
            (Some(bytes), Lane::Unreliable) => self.handle_packet(from, bytes, arrival, now),
            (Some(bytes), Lane::Reliable) => self.handle_message(from, bytes, now),
            (None, _) => Ok(()),
        });
        result.unwrap_or_else(|reason| self.net.count_drop(reason));
    }

    fn handle_message(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        now: LocalTime,
    ) -> Result<(), DropReason> {
        let heard = self.with_net(now, |net| net.open_message(from, bytes, now))?;
        self.act_on(from, heard, now)?;
        while let Some(heard) = self.net.next_message(from) {
            let result = heard.and_then(|heard| self.act_on(from, heard, now));
            result.unwrap_or_else(|reason| self.net.count_drop(reason));
        }
        Ok(())
    }

    fn act_on(&mut self, from: PeerId, heard: Heard, now: LocalTime) -> Result<(), DropReason> {
        let now = self.at(now);
        match heard {
            Heard::Nothing => {}
            Heard::Joined => {
                self.repeat_rulings(from);
                _ = self.as_host(now.local, |host| host.greet(from));
                self.pass_all_sight();
            }
            Heard::Greeted => self.pass_all_sight(),
            Heard::Welcomed { has_lost_game } => {
                if has_lost_game {
                    self.with_roster(Roster::forget_host);
                }
                if now.is_settling {
                    self.begin_rulings(now.world);
                }
                if let Some(mut client) = self.roster.client() {
                    client.begin_ledger();
                }
            }
            Heard::HostLeft => self.with_roster(Roster::forget_host),
            Heard::Left => {
                self.list_vehicles();
                self.with_roster(|roster| roster.see_off(from, now));
            }
            Heard::Problem(problem) => self.events.push(Event::Problem(None, problem)),
            Heard::Message(Message::Crossed { id, crossing }) => {
                return self.hear_crossing(from, id, crossing);
            }
            Heard::Message(Message::Impulse { id, number, impulse, is_past }) => {
                return self.hear_impulse(from, id, number, impulse, is_past);
            }
            Heard::Message(Message::Crashed { first, second, crash }) => {
                return self.hear_crash(from, [first, second], crash);
            }
            Heard::Message(Message::Repeats { since }) => return self.expect_repeats(from, since),
            Heard::Message(Message::Ask { id, times }) => return self.answer(from, id, times),
            Heard::Message(Message::Account { id, excerpt }) => {
                return self.hear_account(from, id, &excerpt);
            }
            Heard::Message(Message::Claim { id, epoch, by, time }) => {
                return self.hear_claim(from, id, epoch, by, WorldTime(time), &now);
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
        if from == self.host() {
            if let Some(mut client) = self.roster.client() {
                client.hear_host(header.time);
            }
            self.advance_clock(now);
            if was_settling {
                // The first snapshot goes out, and the first replica is placed, before the next tick.
                self.keep_world_time();
                self.set_recorder_clock();
            }
        }
        let now = self.at(now);
        let (mut are_all_used, mut has_snapshots) = (true, false);
        while let Some(content) =
            packet.next(|id, epoch, time| self.net.feeds().baseline(id, epoch, time))
        {
            let result = match content {
                Ok(Content::Snapshot(ref record, size)) => {
                    has_snapshots = true;
                    self.handle_record(from, &header, record, size, &now)
                }
                Ok(Content::Driving(id, driving)) => {
                    self.handle_driving(from, &header, id, driving, &now)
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
        record: &Record,
        size: usize,
        now: &Moment,
    ) -> Result<(), DropReason> {
        let sender = (from, self.net.informed_until(from));
        self.with_roster(|roster| roster.admit(sender, record, header.time, *now))?;
        self.net.feeds_mut().remember(record)?;
        let snapshot = self.snapshot_of(record);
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
        self.accept(record, &snapshot, size, now);
        Ok(())
    }

    /// A record's snapshot, as one of this peer's centre of mass.
    pub(super) fn snapshot_of(&self, record: &Record) -> Snapshot {
        let vehicle = self.register().handle_of(record.id).map(|handle| self.fleet.get(handle));
        let snapshot = record.snapshot();
        vehicle.map_or(snapshot, |it| it.recentred(snapshot, &record.values))
    }

    /// Uses a record that has passed every check.
    pub(super) fn accept(
        &mut self,
        record: &Record,
        snapshot: &Snapshot,
        size: usize,
        now: &Moment,
    ) {
        let passes_on = self.is_host();
        self.net.feeds_mut().accept(record, passes_on);
        if let Some(handle) = self.roster.note_heard(record.id)
            && self.fleet.receive(handle, snapshot, &record.values, size, now, &mut self.events)
        {
            self.observer.note_snapshot(handle, snapshot, now);
            self.observer.note_values(handle, (&record.values, snapshot.time), now);
            self.look_into_impacts(handle, now.world);
            if passes_on {
                self.take_back_prop(handle, snapshot);
            }
        }
    }

    /// What this peer's own world says of an entry's snapshot.
    pub(super) fn evidence(&self, id: VehicleId, snapshot: &Snapshot) -> Evidence {
        let vehicle_of = |id| Some(self.fleet.get(self.register().handle_of(id)?));
        let Some(handle) = self.register().handle_of(id) else { return Evidence::default() };
        let vehicle = self.fleet.get(handle);
        let (config, Twist { linear, angular }) = (vehicle.config(), snapshot.motion.velocity);
        let (speed, rim_speed) =
            (linear.length(), vehicle.hull().rim_speed(&snapshot.motion.pose, angular));
        let mut around = Surroundings {
            expected_top_speed: config.terms.expected_top_speed,
            gravity: vehicle.gravity(),
            unsupported: vehicle.is_unsupported(),
            carrier_radius: snapshot
                .carrier
                .and_then(vehicle_of)
                .map_or(0.0, |it| it.hull().radius()),
            home: vehicle.home().map(|home| home.position),
            ..Surroundings::default()
        };
        // Looking at all other vehicles takes time, and only one that may be over its limit needs it.
        if around.expected_top_speed > 0.0 && speed.max(rim_speed) > around.expected_top_speed {
            let is_simulated = config.is_rigid && !config.by_transform;
            let menace = if is_simulated { Menace::Simulated { rim_speed } } else { Menace::Moved };
            around.escort_speed = self.fleet.escort_speed(handle);
            around.menace = self.fleet.has_others_in_reach(handle, speed).then_some(menace);
        }
        Evidence {
            towed_at: vehicle.tug().and(self.fleet.nearby().mover(handle)).map(|it| it.motion.pose),
            pose: self.places().in_world(snapshot),
            centre_of_mass: vehicle.centre_of_mass(),
            teleports: self
                .net
                .feeds()
                .latest(id)
                .map_or(0, |it| it.quantised.milestones.teleports),
            around,
        }
    }

    fn handle_driving(
        &mut self,
        from: PeerId,
        header: &Header,
        id: VehicleId,
        driving: Driving,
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
                let informed = self.net.informed_until(from);
                let refusal =
                    self.as_host(now.local, |host| host.refuse_intruder(id, from, informed));
                Err(refusal.unwrap_or(DropReason::NotAuthority))
            }
            Driving::Report(report) if from == self.net.host() => {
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

    pub(super) fn advance_clock(&mut self, now: LocalTime) {
        self.net.advance_clock(now);
        self.set_recorder_clock();
    }
}
