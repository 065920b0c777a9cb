//! All of a peer's vehicles, and which of them need anything in a tick.

mod evidence;
mod kinematic;
mod passengers;
mod props;
mod trailers;

use std::collections::BTreeSet;

use glam::DQuat;

use super::driving::ReplayBudget;
use super::single::Setting;
use super::{Nearby, Request, Sighting, Vehicle};
use crate::model::{
    ByHandle, Config, ControlRun, Controls, Event, Events, Felt, Footprint, Handle, LocalTime,
    Moment, Motion, Physics, Problem, Reading, Snapshot, Steering, Timing, Twist, Values,
    VehicleId,
};

/// Vehicles that are spawned together take turns to send, this many at a time, in this many phases.
/// Fewer at a time would cost more packets.
const BATCH: usize = 32;
const PHASES: usize = 3;

/// When a vehicle is next looked at.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// When its body needs a step, if the engine has not asked for one by then.
    step_due: LocalTime,
    is_dozing: bool,
    /// Whether its nodes need a visit even so: since its last step, or once after a change.
    needs_visits: bool,
    has_changed: bool,
    /// Whether it is among those that may send.
    may_send: bool,
}

impl Slot {
    const EMPTY: Self = Self {
        step_due: LocalTime::NEVER,
        is_dozing: false,
        needs_visits: false,
        has_changed: false,
        may_send: false,
    };
}

/// Each kind of work has a list of the vehicles that it concerns, or a due time in a small slot.
#[derive(Debug, Default)]
pub struct Fleet {
    vehicles: ByHandle<Vehicle>,
    /// By the indices of the handles.
    slots: Vec<Slot>,
    nearby: Nearby,
    /// The vehicles that may send a snapshot in this frame.
    senders: Vec<Handle>,
    /// The vehicles whose controls have last been said to cross the network.
    connected: BTreeSet<Handle>,
    /// The vehicles that ride in another, or have just got out.
    riders: BTreeSet<Handle>,
    /// The vehicles that are attached to another.
    trailers: BTreeSet<Handle>,
    /// The vehicles that have last been configured as people on foot.
    walkers: BTreeSet<Handle>,
    /// The radius of the largest hidden one, and the tick in which that was last asked for.
    largest_hidden: Option<(f64, LocalTime)>,
    replay_budget: ReplayBudget,
}

/// Vehicles coming, going and being told things.
impl Fleet {
    /// A vehicle.
    pub fn get(&self, handle: Handle) -> &Vehicle {
        &self.vehicles[handle]
    }

    /// A vehicle, for what concerns no step of its body.
    pub fn get_mut(&mut self, handle: Handle) -> &mut Vehicle {
        &mut self.vehicles[handle]
    }

    /// A vehicle, for anything else. It is stepped and visited in the next tick.
    pub fn wake(&mut self, handle: Handle) -> &mut Vehicle {
        let slot = &mut self.slots[handle.0];
        (slot.step_due, slot.has_changed) = (LocalTime::LONG_AGO, true);
        &mut self.vehicles[handle]
    }

    /// A vehicle, for the visit that its nodes get in this tick.
    pub fn visit(&mut self, handle: Handle) -> &mut Vehicle {
        self.slots[handle.0].has_changed = false;
        &mut self.vehicles[handle]
    }

    /// Gives a replica a snapshot with its values and its size. Returns whether it was of use.
    pub fn receive(
        &mut self,
        handle: Handle,
        snapshot: &Snapshot,
        values: &Values,
        size: usize,
        now: &Moment,
        events: &mut Events,
    ) -> bool {
        self.slots[handle.0].step_due = LocalTime::LONG_AGO;
        let vehicle = &mut self.vehicles[handle];
        let is_used = vehicle.receive(snapshot, values, size, now.shared);
        if is_used && let Err(problem) = vehicle.check_layout(values, now.local) {
            events.push(Event::Problem(Some(handle), problem));
        }
        is_used
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &Vehicle)> {
        self.vehicles.iter()
    }

    /// Where their bodies are.
    pub fn nearby(&self) -> &Nearby {
        &self.nearby
    }

    /// Adds a vehicle, which this peer simulates until it is told otherwise.
    pub fn add(&mut self, handle: Handle) {
        self.vehicles.insert(handle, Vehicle::default());
        self.slots.resize(self.slots.len().max(handle.0 + 1), Slot::EMPTY);
        self.nearby.add(handle);
        self.wake(handle);
    }

    /// Removes one for good.
    pub fn remove(&mut self, handle: Handle) {
        self.unhitch(handle);
        self.trailers.remove(&handle);
        self.vehicles.remove(handle);
        self.vehicles.iter_mut().for_each(|(_, vehicle)| vehicle.forget_towed(handle));
        if std::mem::replace(&mut self.slots[handle.0], Slot::EMPTY).may_send {
            self.senders.retain(|sender| *sender != handle);
        }
        self.nearby.remove(handle);
        self.connected.remove(&handle);
        self.walkers.remove(&handle);
        self.riders.remove(&handle);
        self.riders.iter().for_each(|rider| self.vehicles[*rider].riding_mut().forget(handle));
    }

    /// Changes a vehicle's settings.
    pub fn configure(&mut self, handle: Handle, change: impl FnOnce(&mut Config)) {
        self.wake(handle).configure(change);
        let is_on_foot = self.vehicles[handle].is_on_foot();
        _ = if is_on_foot { self.walkers.insert(handle) } else { self.walkers.remove(&handle) };
    }

    /// The people on foot who may soon be hit.
    pub fn endangered(&self) -> impl Iterator<Item = Handle> {
        self.walkers.iter().copied().filter(|it| self.nearby.outlook(*it).likelihood > 0.0)
    }

    /// Tells a vehicle of its seat; see [`Vehicle::seat`].
    pub(crate) fn seat(&mut self, handle: Handle, has_driver: bool, is_an_end: bool, is_new: bool) {
        self.wake(handle).seat(has_driver, is_an_end, is_new);
        _ = if is_an_end { self.connected.insert(handle) } else { self.connected.remove(&handle) };
    }
}

/// A tick.
impl Fleet {
    /// The work that concerns all vehicles at once. Offline, only people on foot need to know what may hit them.
    pub fn tick(&mut self, now: &Moment, is_online: bool) {
        let (slots, is_needed) = (&mut self.slots, is_online || !self.walkers.is_empty());
        self.nearby
            .look_ahead(now, is_needed, |handle| slots[handle.0].step_due = LocalTime::LONG_AGO);
        self.riders
            .retain(|rider| self.vehicles[*rider].riding().passed(now.local).next().is_some());
    }

    /// After that: has vehicles keep clear only of those that they `can_collide` with.
    pub fn sift_neighbours(&mut self, can_collide: impl FnMut(Handle, Handle) -> bool) {
        self.nearby.sift(can_collide);
    }

    /// The first vehicle from the handle with index `from` on that needs anything at `now`.
    pub fn next_visit(&self, from: usize, now: LocalTime) -> Option<Handle> {
        let needs_visit =
            |slot: &Slot| slot.step_due <= now || slot.needs_visits || slot.has_changed;
        self.slots.get(from..)?.iter().position(needs_visit).map(|offset| Handle(from + offset))
    }

    /// The vehicles that doze, among every `stride`th from the handle with index `first` on.
    pub fn dozing(&self, first: usize, stride: usize) -> impl Iterator<Item = Handle> {
        let slots = self.slots.iter().enumerate().skip(first).step_by(stride);
        slots.filter(|(_, slot)| slot.is_dozing).map(|(index, _)| Handle(index))
    }

    /// Whether a vehicle's body has been stepped at `now`, or sleeps and needs no step.
    pub fn is_settled(&self, handle: Handle, now: LocalTime) -> bool {
        now < self.slots[handle.0].step_due
    }

    /// Takes a simulated body at the start of a tick. Says how to steer it, and where it is unless
    /// it is hidden.
    pub fn step(
        &mut self,
        handle: Handle,
        reading: &Reading,
        now: &Moment,
        events: &mut Events,
    ) -> (Steering, Option<Sighting>) {
        let (is_tug_placed, deck_shift) =
            (self.is_tug_placed(handle), self.shift_of(&reading.ground));
        let may_deck_appear = self.may_deck_appear(handle, now.local);
        let vehicle = &mut self.vehicles[handle];
        if !vehicle.is_local() && !reading.motion.is_finite() {
            events.push(Event::Problem(Some(handle), Problem::NotFinite));
        }
        let setting =
            Setting { handle, nearby: &self.nearby, is_tug_placed, deck_shift, may_deck_appear };
        if let Some(it) = vehicle.poll_lagging(now) {
            events.push(Event::Lagging(handle, it));
        }
        let was_hidden = vehicle.is_hidden();
        let stepped = vehicle.step(reading, setting, now);
        let (steering, slot) = (stepped.steering, &mut self.slots[handle.0]);
        stepped.touch.impacts.iter().for_each(|it| events.push(Event::Collided(handle, *it)));
        let next_tick = now.local + now.step / 2.0;
        slot.step_due = stepped.doze.map_or(next_tick, |it| next_turn(handle, it, now));
        (slot.is_dozing, slot.needs_visits) = (stepped.doze.is_some(), vehicle.needs_visits());
        // It cannot be shown, or put to sleep, in the engine's callback.
        slot.has_changed |= was_hidden || matches!(steering, Steering::Jump(_) | Steering::Sleep);
        if vehicle.is_hidden() {
            self.nearby.set(handle, None);
            return (steering, None);
        }
        let (motion, has_jumped) =
            (steering.outcome(reading.motion), matches!(steering, Steering::Jump(_)));
        // Others must reckon with its shifts too.
        let shown = match (steering, self.nearby.mover(handle)) {
            (Steering::Shift(_), Some(last)) if now.local - last.time < 1.5 * now.step => {
                motion.pose.offset_from(&last.motion.pose) / now.step
            }
            _ => motion.velocity,
        };
        self.note_move(handle, Motion { velocity: shown, ..motion }, has_jumped, now.local, events);
        let unsteered = if has_jumped { motion.velocity } else { reading.motion.velocity };
        let physics = Some(Physics {
            steered: motion.velocity - unsteered,
            gravity: reading.gravity.dot(self.vehicles[handle].up()),
            felt: Felt::new(&stepped.touch, reading.contacts),
        });
        (
            steering,
            Some(Sighting {
                motion: Motion { velocity: unsteered, ..motion },
                has_jumped,
                physics,
            }),
        )
    }

    /// Notes that the game has moved a body's origin to `origin`. Returns whether this peer
    /// simulates it, and so will tell the others.
    pub fn teleport(
        &mut self,
        handle: Handle,
        origin: Motion,
        now: LocalTime,
        events: &mut Events,
    ) -> bool {
        let is_local = self.wake(handle).teleport(origin, now);
        if is_local {
            self.note_move(handle, origin, true, now, events);
        }
        is_local
    }

    /// Notes that an impulse has added `gain` to a body's velocity since its last step.
    pub fn note_gain(&mut self, handle: Handle, gain: Twist) {
        if let Some(mut mover) = self.nearby.mover(handle).copied() {
            mover.motion.velocity += gain;
            if mover.motion.is_sane() {
                self.nearby.set(handle, Some(mover));
            }
        }
    }

    /// Adds the memory that a vehicle's next step reads.
    pub fn trace(&self, handle: Handle, footprint: &mut Footprint) {
        self.vehicles.trace(handle, footprint);
        self.vehicles[handle].trace(footprint);
        if let Some(mover) = self.nearby.mover(handle) {
            footprint.add(mover);
        }
    }

    /// Takes the `rotation` at which the game's scripts have left a visual, and returns the one to show.
    pub fn settle_visual(&mut self, handle: Handle, rotation: DQuat, now: &Moment) -> DQuat {
        let shown = self.vehicles[handle].settle_visual(rotation, now);
        self.list_sender(handle);
        shown
    }

    /// Takes the controls that the game has set in `tick`.
    pub fn take_controls(&mut self, handle: Handle, controls: Controls, tick: &Moment) {
        self.vehicles[handle].take_controls(controls, tick);
        self.list_sender(handle);
    }

    /// Notes that a body is out of the world for now.
    pub fn withdraw(&mut self, handle: Handle) {
        self.wake(handle);
        self.nearby.set(handle, None);
    }

    /// Notes that it is back `now`.
    pub fn come_back(&mut self, handle: Handle, now: &Moment, events: &mut Events) {
        let vehicle = self.wake(handle);
        vehicle.come_back(now.world);
        if vehicle.is_local() {
            events.push(Event::Teleported(handle));
        }
    }

    /// What a vehicle's step function must do next. `controls` are as they stand.
    pub fn poll_request(
        &mut self,
        handle: Handle,
        controls: &Controls,
        last_tick: &Moment,
    ) -> Request {
        self.vehicles[handle].poll_request(controls, last_tick, &mut self.replay_budget)
    }

    /// The pairs that must not collide in the tick at `now`: a carrier with its passenger, and those of
    /// [`Fleet::lagging_pairs`].
    pub fn passing_pairs(&self, now: LocalTime) -> impl Iterator<Item = (Handle, Handle)> {
        self.lagging_pairs().chain(self.riders.iter().flat_map(move |rider| {
            self.vehicles[*rider].riding().passed(now).map(|carrier| (carrier, *rider))
        }))
    }

    /// The vehicles that pass through another because they lag, each with that one.
    pub fn lagging_pairs(&self) -> impl Iterator<Item = (Handle, Handle)> {
        let is_rigid = |handle: &Handle| self.vehicles[*handle].config().is_rigid;
        self.nearby.passing_pairs().filter(move |(one, two)| is_rigid(one) && is_rigid(two))
    }

    fn note_move(
        &mut self,
        handle: Handle,
        motion: Motion,
        has_jumped: bool,
        now: LocalTime,
        events: &mut Events,
    ) {
        self.nearby.set(handle, self.vehicles[handle].mover(motion, now));
        self.list_sender(handle);
        if has_jumped {
            events.push(Event::Teleported(handle));
        }
    }

    fn list_sender(&mut self, handle: Handle) {
        let slot = &mut self.slots[handle.0];
        if !slot.may_send && self.vehicles[handle].may_send() {
            slot.may_send = true;
            self.senders.push(handle);
        }
    }
}

/// The end of a frame.
impl Fleet {
    /// Lets step functions replay again.
    pub fn end_frame(&mut self) {
        self.replay_budget = ReplayBudget::default();
    }

    /// The vehicles that may send a snapshot in this frame, and so need fresh values.
    pub fn senders(&self) -> &[Handle] {
        &self.senders
    }

    /// Gives `publish` each snapshot that is due, with its entry and its values.
    pub fn publish(
        &mut self,
        last_tick: &Moment,
        mut publish: impl FnMut(Handle, VehicleId, &Snapshot, &Values),
    ) {
        for handle in self.senders.drain(..) {
            self.slots[handle.0].may_send = false;
            let vehicle = &mut self.vehicles[handle];
            let phase = (handle.0 / BATCH % PHASES) as f64 / PHASES as f64;
            if let Some((id, snapshot)) =
                vehicle.poll_snapshot(self.nearby.outlook(handle), phase, last_tick)
            {
                publish(handle, id, &snapshot, vehicle.values());
            }
        }
    }

    /// The controls to send to the server now.
    pub fn poll_controls(&mut self) -> impl Iterator<Item = (VehicleId, ControlRun)> {
        self.connected.iter().flat_map(|handle| self.vehicles[*handle].poll_controls())
    }

    /// How far ahead the vehicles that this peer drives on the server need it to run, and whether
    /// all of those are still hidden.
    pub fn wanted_lead(&self, timing: &Timing, step: f64) -> (Option<f64>, bool) {
        let driven =
            || self.connected.iter().map(|it| self.get(*it)).filter(|it| it.is_predicted());
        let leads = driven().filter_map(|vehicle| vehicle.wanted_lead(timing, step));
        (leads.reduce(f64::max), driven().all(Vehicle::is_hidden))
    }
}

/// The tick after `now` of something that is done once in `interval`. Each vehicle has a phase of its
/// own, so that those that fall asleep together do not all take their turns together.
fn next_turn(handle: Handle, interval: f64, now: &Moment) -> LocalTime {
    let phase = (handle.0 % 16) as f64 / 16.0;
    let turn = ((now.local.0 + now.step / 2.0) / interval - phase).floor() + 1.0;
    LocalTime((turn + phase) * interval - now.step / 2.0)
}
