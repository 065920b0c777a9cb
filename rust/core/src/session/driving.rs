//! Vehicles that the server simulates for a driver on another peer.

use super::peer::stamp;
use super::{Handle, Lane, Problem, Session, Transmit};
use crate::checks::Violation;
use crate::driving::{Command, Controls, DriverEnd, MAX_LEAD, State, Timing, tick_at};
use crate::profile::Prediction;
use crate::seats::NOBODY;
use crate::snapshot::{Activity, Snapshot};
use crate::vehicle::{Mode, Pilot, Transition};
use crate::wire::{ControlRun, Driving, DropReason, Header, PacketWriter, Report};
use crate::{HOST, PeerId};

/// For this many seconds, controls from a driver who has got out may still be on their way.
const PARTING_TIME: f64 = 3.0;
/// For this many seconds, only one of the driver's peer and the server may have a step function.
const STEP_PATIENCE: f64 = 2.0;
/// What the longest lead leaves to the error of the clock, in seconds.
const LEAD_MARGIN: f64 = 0.1;
/// A stamp this near to a tick, in seconds, is that tick's.
const SAME_TIME: f64 = 3e-4;

impl Session {
    /// Says whether the host simulates the vehicle whoever drives it. The host's word counts.
    pub fn set_served(&mut self, handle: Handle, served: bool) {
        let vehicle = &mut self.vehicles[handle.0];
        if std::mem::replace(&mut vehicle.served, served) == served {
            return;
        }
        match self.vehicles[handle.0].id {
            None => self.restart(handle),
            Some(id) if self.is_host() => self.change_seat(id, |seat, _| {
                seat.authority = if seat.driver == NOBODY { seat.authority } else { seat.driver };
            }),
            Some(_) => {}
        }
    }

    /// On the server: what the driver of a commanded vehicle is told with its snapshot.
    pub(super) fn driver_report(mode: &Mode, timing: Option<Timing>, now: f64) -> Option<Driving> {
        let Mode::Commanded(_, end) = mode else { return None };
        let gap = end.settled.as_ref().and_then(|_| end.queue.first_gap(now));
        Some(Driving::Report(Report { timing, gap, state: end.settled.clone() }))
    }

    /// Whether this peer drives the vehicle ahead of the server, and sends it the controls.
    pub fn is_predicted(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].is_predicted()
    }

    /// Whether a step function has the say on this peer, rather than snapshots.
    pub fn is_stepped_here(&self, handle: Handle) -> bool {
        self.is_local(handle) || self.vehicles[handle.0].mode.pilot() == Pilot::Stepped
    }

    /// Whether this peer simulates the vehicle with another peer's controls.
    pub fn is_commanded(&self, handle: Handle) -> bool {
        matches!(self.vehicles[handle.0].mode, Mode::Commanded(..))
    }

    /// The number of the tick at `local`, which is the same on the driver's peer and the server.
    pub fn tick_number(&self, local: f64, step: f64) -> i64 {
        tick_at(self.world_time(local), step)
    }

    /// Takes the controls that the game has set on a predicted vehicle in the tick at `local`.
    pub fn take_controls(&mut self, handle: Handle, controls: Controls, local: f64, step: f64) {
        let (time, vehicle) = (self.world_time(local), &mut self.vehicles[handle.0]);
        let is_ready = !vehicle.is_hidden() && self.world.has_lead();
        if let Some(end) = vehicle.mode.driver_end_mut()
            && is_ready
        {
            end.log.push(controls, time, step);
        }
    }

    /// What a predicted or commanded vehicle is told to do in `tick`.
    pub fn command(&self, handle: Handle, tick: i64) -> Option<Command> {
        match &self.vehicles[handle.0].mode {
            Mode::Commanded(_, end) => {
                Some(end.queue.command(tick, tick_at(self.last_tick, self.step), self.step))
            }
            mode => {
                let controls = mode.driver_end()?.log.at(tick).cloned();
                Some(Command { controls, provisional: false })
            }
        }
    }

    /// The controls to write on a commanded vehicle in the tick that is under way.
    pub fn obey_driver(&mut self, handle: Handle) -> Option<Command> {
        let (tick, vehicle) = (tick_at(self.last_tick, self.step), &mut self.vehicles[handle.0]);
        let Mode::Commanded(_, end) = &mut vehicle.mode else { return None };
        end.settled.take_if(|_| !vehicle.has_step_function);
        if let Some(on_time) = end.queue.has(tick) {
            vehicle.traffic.commanded_ticks += 1;
            vehicle.traffic.late_controls += u64::from(!on_time);
        }
        Some(end.queue.command(tick, tick, self.step))
    }

    /// On the server: the state of a vehicle with a step function that its driver is to be told.
    pub fn tell_state(&mut self, handle: Handle, state: Option<(i64, State)>) {
        if let Mode::Commanded(_, end) = &mut self.vehicles[handle.0].mode {
            end.settled = state.map(|(tick, state)| (tick as f64 * self.step, state));
        }
    }

    /// On the driver's peer: the server's latest such state, once, with its tick here.
    pub fn take_state(&mut self, handle: Handle, step: f64) -> Option<(i64, State)> {
        let (time, state) = self.vehicles[handle.0].mode.driver_end_mut()?.told.take()?;
        let (tick, mut motion) = (tick_at(time, step), state.motion());
        let early = tick as f64 * step - time;
        if early.abs() < SAME_TIME {
            return Some((tick, state));
        }
        // The server has another tick rate.
        motion.pose = motion.pose.moved(motion.velocity * early);
        Some((tick, State::new(&motion, state.extras())?))
    }

    /// For another peer's vehicle with a step function: the snapshot to forecast from, if that is
    /// of use, and the time to go on to.
    pub fn forecast_basis(&mut self, handle: Handle, local: f64) -> Option<(Snapshot, f64)> {
        let (until, vehicle) = (self.shown_time(handle, local), &mut self.vehicles[handle.0]);
        let is_wanted = vehicle.inputs.profile.prediction == Prediction::Acceleration;
        let Mode::Replica(replica) = &mut vehicle.mode else { return None };
        let newest = replica.buffer_mut().newest().filter(|newest| {
            is_wanted
                && newest.activity == Activity::Moving
                && newest.carrier.is_none()
                && newest.values.is_like(&vehicle.inputs.values)
        });
        newest.map(|newest| (*newest, until))
    }

    /// Takes what has come of the snapshot at time `from`.
    pub fn set_forecast(&mut self, handle: Handle, from: f64, forecast: Option<&Snapshot>) {
        if let Some(replica) = self.vehicles[handle.0].mode.replica_mut() {
            replica.buffer_mut().set_forecast(from, forecast);
        }
    }

    /// Gives the vehicle the end that its seat calls for.
    pub(super) fn connect_ends(&mut self, handle: Handle, driver: PeerId, authority: PeerId) {
        let (own_id, vehicle) = (self.own_id(), &mut self.vehicles[handle.0]);
        if vehicle.mode.is_connected() && vehicle.announced == (driver, authority) {
            return;
        }
        let is_remote = self.local.is_some() && driver != NOBODY && driver != authority;
        let is_an_end = is_remote && [driver, authority].contains(&own_id);
        vehicle.transition(if is_an_end { Transition::Connect } else { Transition::Disconnect });
    }

    /// On a client: how far ahead the vehicles that it drives need it to run, and whether all of
    /// those are still hidden.
    pub(super) fn wanted_lead(&self) -> (Option<f64>, bool) {
        let step = self.step;
        let timing = self.timing.unwrap_or_else(|| Timing::guess(self.clock.round_trip(), step));
        let (mut wanted, mut unseen) = (None::<f64>, true);
        for (_, vehicle) in &self.vehicles {
            if let Some(DriverEnd { log, .. }) = vehicle.mode.driver_end() {
                let lead = timing.lead(log.interval(step), step, vehicle.has_step_function);
                wanted = Some(wanted.map_or(lead, |most| most.max(lead)));
                unseen &= vehicle.is_hidden();
            }
        }
        (wanted.map(|lead| lead.min(MAX_LEAD - LEAD_MARGIN)), unseen)
    }

    /// On a client: packs the controls that are due. They do not wait for the byte budget.
    pub(super) fn send_controls(&mut self, local: f64) {
        let time = self.shared_time(local);
        let Some(host) = self.peers.get_mut(&HOST).filter(|_| self.world.has_lead()) else {
            return;
        };
        let (outbox, mut open) = (&mut self.outbox, None::<PacketWriter>);
        let mut finish = |packet: Option<PacketWriter>| {
            let transmit = |bytes| Transmit { to: HOST, lane: Lane::Unreliable, bytes };
            outbox.ready.extend(packet.map(PacketWriter::finish).map(transmit));
        };
        for (_, vehicle) in &mut self.vehicles {
            let (Some(DriverEnd { log, .. }), Some(id)) =
                (vehicle.mode.driver_end_mut(), vehicle.id)
            else {
                continue;
            };
            for run in log.poll() {
                outbox.record.clear();
                Driving::Controls(run).encode(id, time, &mut outbox.record);
                if !open.as_mut().is_some_and(|packet| packet.push(&outbox.record)) {
                    let header = host.next_header(local, time, Some(stamp(local)));
                    let mut packet =
                        PacketWriter::new(&header, outbox.spare.pop().unwrap_or_default());
                    packet.push(&outbox.record);
                    finish(open.replace(packet));
                }
            }
        }
        finish(open);
    }

    pub(super) fn receive_driving(
        &mut self,
        from: PeerId,
        header: &Header,
        (id, record): (u16, Driving),
        local: f64,
    ) -> Result<(), DropReason> {
        let handle = self.handle_of(id).ok_or(DropReason::UnknownVehicle)?;
        match record {
            Driving::Controls(run) if self.is_host() => {
                self.receive_controls(from, header, (id, handle), &run, local)
            }
            Driving::Report(Report { timing, gap, state }) if from == HOST => {
                self.compare_step_functions(handle, state.is_some(), local);
                let end = self.vehicles[handle.0].mode.driver_end_mut();
                let Some(DriverEnd { log, told, .. }) = end else {
                    return Ok(());
                };
                gap.inspect(|gap| log.want(*gap));
                if told.as_ref().map(|old| old.0) < state.as_ref().map(|new| new.0) {
                    *told = state;
                }
                self.timing = timing.or(self.timing);
                Ok(())
            }
            _ => Err(DropReason::NotAuthority),
        }
    }

    /// A server that has a step function tells its states, unless the body is frozen or paused.
    fn compare_step_functions(&mut self, handle: Handle, has_state: bool, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        let is_held = vehicle.mode.pilot() == Pilot::Remote;
        let Some(end) = vehicle.mode.driver_end_mut() else { return };
        if is_held || has_state == vehicle.has_step_function {
            end.lopsided_since = None;
        } else if local - *end.lopsided_since.get_or_insert(local) > STEP_PATIENCE {
            self.report(handle, Problem::StepFunction);
        }
    }

    fn receive_controls(
        &mut self,
        from: PeerId,
        header: &Header,
        (id, handle): (u16, Handle),
        run: &ControlRun,
        local: f64,
    ) -> Result<(), DropReason> {
        let (is_driver, vehicle) = (self.driver(handle) == from, &mut self.vehicles[handle.0]);
        match &mut vehicle.mode {
            Mode::Commanded(_, end) if is_driver && self.step > 0.0 => {
                if run.samples.first().map(Controls::len) != Some(vehicle.inputs.control_count) {
                    return Err(DropReason::Incomplete);
                }
                if let Some(peer) = self.peers.get_mut(&from) {
                    peer.time_controls(header.sequence, self.last_tick + self.step - header.time);
                }
                end.queue.receive(run, self.last_tick, self.step)
            }
            _ if vehicle
                .parting
                .is_some_and(|(old, when)| old == from && local - when < PARTING_TIME) =>
            {
                Err(DropReason::Stale)
            }
            _ => {
                self.accuse(id, from, Violation::Hijack, local);
                Err(DropReason::NotAuthority)
            }
        }
    }
}
