//! Vehicles that the server simulates for a driver on another peer.

use super::peer::stamp;
use super::vehicle::Role;
use super::{Handle, Lane, Problem, Session, Transmit};
use crate::checks::Violation;
use crate::driving::{
    Command, ControlLog, ControlQueue, Controls, MAX_LEAD, State, Timing, tick_at,
};
use crate::following::Pilot;
use crate::profile::Prediction;
use crate::seats::NOBODY;
use crate::snapshot::{Activity, Snapshot};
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

/// This peer's end of the controls of such a vehicle.
#[derive(Debug)]
pub(super) enum End {
    Driver(ControlLog),
    Server(ControlQueue),
}

#[derive(Debug)]
pub(super) struct Remote {
    end: End,
    /// With a step function: the state to tell the driver, or that it has been told.
    state: Option<(f64, State)>,
    /// On the driver's peer: since when only one of the two has had a step function.
    lopsided_since: Option<f64>,
}

impl Remote {
    pub fn is_driver(&self) -> bool {
        matches!(self.end, End::Driver(_))
    }

    pub fn report(&self, timing: Option<Timing>, now: f64) -> Option<Driving> {
        let End::Server(queue) = &self.end else { return None };
        let gap = self.state.as_ref().and_then(|_| queue.first_gap(now));
        Some(Driving::Report(Report { timing, gap, state: self.state.clone() }))
    }
}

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

    /// Whether this peer drives the vehicle ahead of the server, and sends it the controls.
    pub fn is_predicted(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].is_predicted()
    }

    /// Whether a step function has the say on this peer, rather than snapshots.
    pub fn is_stepped_here(&self, handle: Handle) -> bool {
        self.is_local(handle) || self.vehicles[handle.0].pilot() == Pilot::Stepped
    }

    /// Whether this peer simulates the vehicle with another peer's controls.
    pub fn is_commanded(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].remote.as_ref().is_some_and(|remote| !remote.is_driver())
    }

    /// The number of the tick at `local`, which is the same on the driver's peer and the server.
    pub fn tick_number(&self, local: f64, step: f64) -> i64 {
        tick_at(self.world_time(local), step)
    }

    /// Takes the controls that the game has set on a predicted vehicle in the tick at `local`.
    pub fn take_controls(&mut self, handle: Handle, controls: Controls, local: f64, step: f64) {
        let (time, vehicle) = (self.world_time(local), &mut self.vehicles[handle.0]);
        let is_ready = !vehicle.is_hidden() && self.world.has_lead();
        if let Some(End::Driver(log)) = vehicle.remote.as_mut().map(|it| &mut it.end)
            && is_ready
        {
            log.push(controls, time, step);
        }
    }

    /// What a predicted or commanded vehicle is told to do in `tick`.
    pub fn command(&self, handle: Handle, tick: i64) -> Option<Command> {
        Some(match &self.vehicles[handle.0].remote.as_ref()?.end {
            End::Driver(log) => Command { controls: log.at(tick).cloned(), provisional: false },
            End::Server(queue) => {
                queue.command(tick, tick_at(self.last_tick, self.step), self.step)
            }
        })
    }

    /// The controls to write on a commanded vehicle in the tick that is under way.
    pub fn obey_driver(&mut self, handle: Handle) -> Option<Command> {
        let (tick, vehicle) = (tick_at(self.last_tick, self.step), &mut self.vehicles[handle.0]);
        let Remote { end: End::Server(queue), state, .. } = vehicle.remote.as_deref_mut()? else {
            return None;
        };
        state.take_if(|_| !vehicle.inputs.has_step_function);
        if let Some(on_time) = queue.has(tick) {
            vehicle.traffic.commanded_ticks += 1;
            vehicle.traffic.late_controls += u64::from(!on_time);
        }
        Some(queue.command(tick, tick, self.step))
    }

    /// On the server: the state of a vehicle with a step function that its driver is to be told.
    pub fn tell_state(&mut self, handle: Handle, state: Option<(i64, State)>) {
        if let Some(remote) = self.vehicles[handle.0].remote.as_mut().filter(|it| !it.is_driver()) {
            remote.state = state.map(|(tick, state)| (tick as f64 * self.step, state));
        }
    }

    /// On the driver's peer: the server's latest such state, once, with its tick here.
    pub fn take_state(&mut self, handle: Handle, step: f64) -> Option<(i64, State)> {
        let remote = self.vehicles[handle.0].remote.as_mut().filter(|it| it.is_driver())?;
        let (time, state) = remote.state.take()?;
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
        let is_wanted = !vehicle.is_predicted()
            && vehicle.inputs.profile.prediction == Prediction::Acceleration;
        let Role::Replica(follower) = &mut vehicle.role else { return None };
        let newest = follower.buffer_mut().newest().filter(|newest| {
            is_wanted
                && newest.activity == Activity::Moving
                && newest.carrier.is_none()
                && newest.values.is_like(&vehicle.inputs.values)
        });
        newest.map(|newest| (*newest, until))
    }

    /// Takes what has come of the snapshot at time `from`.
    pub fn set_forecast(&mut self, handle: Handle, from: f64, forecast: Option<&Snapshot>) {
        if let Role::Replica(follower) = &mut self.vehicles[handle.0].role {
            follower.buffer_mut().set_forecast(from, forecast);
        }
    }

    /// Gives the vehicle the end that its seat calls for.
    pub(super) fn connect_ends(&mut self, handle: Handle, driver: PeerId, authority: PeerId) {
        let (own_id, vehicle) = (self.own_id(), &mut self.vehicles[handle.0]);
        if vehicle.remote.is_some() && vehicle.announced == (driver, authority) {
            return;
        } else if vehicle.remote.is_some() {
            vehicle.parting = Some((vehicle.announced.0, self.last_tick));
        }
        let end = match self.local {
            _ if driver == NOBODY || driver == authority => None,
            Some(_) if own_id == authority => Some(End::Server(ControlQueue::default())),
            Some(_) if own_id == driver => Some(End::Driver(ControlLog::default())),
            _ => None,
        };
        vehicle.remote = end.map(|end| Box::new(Remote { end, state: None, lopsided_since: None }));
    }

    /// On a client: how far ahead the vehicles that it drives need it to run, and whether all of
    /// those are still hidden.
    pub(super) fn wanted_lead(&self) -> (Option<f64>, bool) {
        let step = self.step;
        let timing = self.timing.unwrap_or_else(|| Timing::guess(self.clock.round_trip(), step));
        let (mut wanted, mut unseen) = (None::<f64>, true);
        for (_, vehicle) in &self.vehicles {
            if let Some(End::Driver(log)) = vehicle.remote.as_ref().map(|it| &it.end) {
                let lead = timing.lead(log.interval(step), step, vehicle.inputs.has_step_function);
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
            let (Some(End::Driver(log)), Some(id), Role::Replica(_)) =
                (vehicle.remote.as_mut().map(|it| &mut it.end), vehicle.id, &vehicle.role)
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
                let remote = self.vehicles[handle.0].remote.as_deref_mut();
                let Some(Remote { end: End::Driver(log), state: told, .. }) = remote else {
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
        let is_held = vehicle.pilot() == Pilot::Remote;
        let Some(remote) = &mut vehicle.remote else { return };
        if is_held || has_state == vehicle.inputs.has_step_function {
            remote.lopsided_since = None;
        } else if local - *remote.lopsided_since.get_or_insert(local) > STEP_PATIENCE {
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
        match vehicle.remote.as_mut().map(|it| &mut it.end).filter(|_| is_driver) {
            Some(End::Server(queue)) if self.step > 0.0 => {
                if run.samples.first().map(Controls::len) != Some(vehicle.inputs.control_count) {
                    return Err(DropReason::Incomplete);
                }
                if let Some(peer) = self.peers.get_mut(&from) {
                    peer.time_controls(header.sequence, self.last_tick + self.step - header.time);
                }
                queue.receive(run, self.last_tick, self.step)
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
