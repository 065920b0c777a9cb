//! What a session does with each vehicle's body, tick by tick.

use arrayvec::ArrayVec;

use super::ledger::Placement;
use super::vehicle::MAX_NEIGHBOURS;
use super::{Event, Handle, Inputs, Problem, Session, VehicleStats};
use crate::checks::Watch;
use crate::collisions::Mover;
use crate::motion::{Motion, Pose, Reading, Twist};
use crate::recording::{Felt, Physics};
use crate::values::ValueSample;
use crate::vehicle::{Pilot, Publisher, Steering, Tick, Transition};
use crate::wire::Message;

/// Seconds between runs of the collision predictor.
const PREDICTION_INTERVAL: f64 = 0.1;

/// After this many seconds of values with another layout, that is reported.
const LAYOUT_PATIENCE: f64 = 2.0;

/// Why a teleport was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TeleportError {
    /// The destination is unsafe for a physics engine.
    #[error(
        "the transform or velocity is not finite, or beyond 1,000 km or 2,000 m/s. Check what is passed in"
    )]
    OutOfRange,
    /// This peer has no say.
    #[error("this peer is neither the vehicle's authority nor the host. Call it on one of those")]
    NotAllowed,
}

impl Session {
    /// What the game says of a vehicle, for changing.
    pub fn inputs_mut(&mut self, handle: Handle) -> &mut Inputs {
        &mut self.vehicles[handle.0].inputs
    }

    /// Says whether the game steps the vehicle by a function, which can be replayed.
    pub fn set_step_function(&mut self, handle: Handle, has_one: bool) {
        let vehicle = &mut self.vehicles[handle.0];
        if std::mem::replace(&mut vehicle.has_step_function, has_one) != has_one {
            vehicle.transition(Transition::Refit);
        }
    }

    /// The work of a tick that concerns all vehicles at once.
    pub fn tick(&mut self, local: f64, step: f64) {
        (self.last_tick, self.step) = (local, step);
        self.recorder.tick(self.settings.recording, step);
        self.list_new_vehicles(step);
        if self.is_host() {
            self.advance_seats(local);
            self.announce_ticks();
        } else {
            self.keep_world_time();
        }
        if local < self.next_prediction {
            return;
        }
        self.next_prediction = local + PREDICTION_INTERVAL - step / 2.0;
        for (_, vehicle) in &mut self.vehicles {
            (vehicle.predicted, vehicle.neighbours) = Default::default();
        }
        self.passing.release(&self.movers);
        if self.local.is_none() {
            return;
        }
        self.predictor.predict(&self.movers, |index, other, outlook| {
            let vehicle = &mut self.vehicles[index];
            vehicle.predicted = vehicle.predicted.with(outlook);
            if outlook.is_close && !vehicle.neighbours.contains(&other) {
                let _ = vehicle.neighbours.try_push(other);
                self.passing.consider(&self.movers, index, other);
            }
        });
    }

    /// The pairs of vehicles that must not collide on this peer, by the indices of their handles.
    pub fn passing_pairs(&self) -> &[(usize, usize)] {
        self.passing.pairs()
    }

    /// Takes a simulated body's state at the start of a tick, and says how to steer it.
    pub fn step_body(
        &mut self,
        handle: Handle,
        reading: &Reading,
        local: f64,
        step: f64,
    ) -> Steering {
        let now = self.world_time(local);
        let lead = now - self.shared_time(local);
        let vehicle = &mut self.vehicles[handle.0];
        let (outlook, placement) = (vehicle.outlook(), vehicle.take_placement());
        let pilot = vehicle.mode.pilot();
        let lacks_lead = pilot != Pilot::Remote && !self.world.has_lead();
        let Inputs { profile, hull, .. } = &vehicle.inputs;
        let touch = vehicle.sense.feel(reading, profile, local);
        self.events.extend(touch.impacts.iter().map(|impact| Event::Collided(handle, *impact)));

        let steering = if let Some(place) = placement {
            Steering::Jump(place)
        } else if let Some(publisher) = vehicle.mode.publisher_mut() {
            let (mut motion, takeover) = (reading.motion, vehicle.takeover.take());
            motion.velocity = takeover.unwrap_or(motion.velocity);
            publisher.observe(motion, &touch, local, step, profile);
            takeover.map_or(Steering::Leave, |_| Steering::Shift(motion))
        } else if let Some(replica) = vehicle.mode.replica_mut()
            && !(self.clock.is_settling() || lacks_lead)
        {
            let is_free = |pose: &Pose| {
                let others = self.movers.iter().enumerate().filter(|(index, _)| *index != handle.0);
                !others
                    .filter_map(|(_, other)| other.as_ref())
                    .any(|other| hull.overlaps(pose, &other.hull, &other.motion.pose))
            };
            let near = vehicle.neighbours.iter().filter_map(|index| self.movers[*index]);
            let neighbours: ArrayVec<_, MAX_NEIGHBOURS> = near.map(|it| it.at(local)).collect();
            let tick = Tick { now, lead, step, profile, outlook, hull, neighbours: &neighbours };
            replica.set_pilot(pilot);
            replica.steer(reading, &touch, &tick, is_free)
        } else {
            Steering::Leave
        };
        if vehicle.is_hidden() {
            // With nothing to collide with, it would fall for as long as it waits.
            let velocity = Twist { linear: -reading.gravity * step, ..Twist::ZERO };
            self.movers[handle.0] = None;
            return Steering::Shift(Motion { velocity, ..reading.motion });
        }
        let motion = steering.outcome(reading.motion);
        let jumped = matches!(steering, Steering::Jump(_));
        let before = if jumped { motion.velocity } else { reading.motion.velocity };
        let steered = motion.velocity - before;
        let felt = Felt::new(&touch, reading.contacts);
        // Others must reckon with its shifts too.
        let shown = match (steering, self.movers[handle.0]) {
            (Steering::Shift(_), Some(last)) if local - last.time < 1.5 * step => {
                motion.pose.offset_from(&last.motion.pose) / step
            }
            _ => motion.velocity,
        };
        self.moved(handle, Motion { velocity: shown, ..motion }, jumped, local);
        let physics = Physics { steered, gravity: reading.gravity.y, felt };
        self.observe_frame(
            handle,
            Motion { velocity: before, ..motion },
            jumped,
            Some(physics),
            local,
        );
        steering
    }

    /// For a body that physics does not move and that is now at `pose`: where to put it this tick.
    pub fn step_pose(&mut self, handle: Handle, pose: Pose, local: f64, step: f64) -> Option<Pose> {
        let now = self.world_time(local);
        let lead = now - self.shared_time(local);
        let vehicle = &mut self.vehicles[handle.0];
        let (outlook, placement) = (vehicle.outlook(), vehicle.take_placement());
        let (motion, jumped) = match vehicle.mode.replica_mut() {
            None => (placement?, true),
            Some(_) if self.clock.is_settling() => return None,
            Some(replica) => {
                let Inputs { profile, hull, .. } = &vehicle.inputs;
                let tick = Tick { now, lead, step, profile, outlook, hull, neighbours: &[] };
                replica.set_pilot(Pilot::Remote);
                replica.glide(pose, &tick)?
            }
        };
        self.moved(handle, motion, jumped, local);
        self.observe_frame(handle, motion, jumped, None, local);
        Some(motion.pose)
    }

    /// Takes the pose of a local body that the game moves by its transform.
    pub fn observe_pose(&mut self, handle: Handle, pose: Pose, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        if let (Some(publisher), None) = (vehicle.mode.publisher_mut(), vehicle.placement) {
            publisher.observe_pose(pose, local, &vehicle.inputs.profile);
            let motion = publisher.motion().unwrap_or_default();
            self.moved(handle, motion, false, local);
            self.observe_frame(handle, motion, false, None, local);
        }
    }

    /// Takes the pose of a local body that is paused or frozen.
    pub fn hold(&mut self, handle: Handle, pose: Pose, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        if let (Some(publisher), None) = (vehicle.mode.publisher_mut(), vehicle.placement) {
            publisher.hold(pose, local);
            let motion = Motion { pose, velocity: Twist::ZERO };
            self.moved(handle, motion, false, local);
            self.observe_frame(handle, motion, false, None, local);
        }
    }

    /// Notes that a body is out of the world for now.
    pub fn withdraw(&mut self, handle: Handle) {
        self.movers[handle.0] = None;
    }

    /// Announces a jump of the body's origin to `motion`. If this succeeds, the caller moves the
    /// body there.
    pub fn teleport(
        &mut self,
        handle: Handle,
        motion: Motion,
        local: f64,
    ) -> Result<(), TeleportError> {
        if !motion.is_sane() {
            return Err(TeleportError::OutOfRange);
        }
        self.list_new_vehicles(0.0);
        let is_host = self.is_host();
        let vehicle = &mut self.vehicles[handle.0];
        if let Some(publisher) = vehicle.mode.publisher_mut() {
            publisher.teleported(motion, vehicle.inputs.centre_of_mass, local);
            vehicle.observed.jump();
            self.moved(handle, motion, true, local);
            return Ok(());
        }
        let id = vehicle.id.filter(|_| is_host).ok_or(TeleportError::NotAllowed)?;
        self.order_placement(id, motion, local);
        Ok(())
    }

    /// The values to write on a replica now, if any have come that fit its own.
    pub fn values(&mut self, handle: Handle, local: f64) -> Option<ValueSample> {
        let now = self.world_time(local);
        let vehicle = &mut self.vehicles[handle.0];
        let sample = vehicle.mode.replica()?.values(now)?;
        let own = &vehicle.inputs.values;
        if sample.earlier.is_like(own) && sample.later.is_like(own) {
            vehicle.mismatched_since = None;
            return Some(sample);
        }
        // A game may set its lists up a moment apart on each peer.
        if local - *vehicle.mismatched_since.get_or_insert(local) > LAYOUT_PATIENCE
            && !sample.coasting
        {
            self.report(handle, Problem::Layout);
        }
        None
    }

    /// Whether a local vehicle may be about to send a regular snapshot, and so needs fresh values.
    pub fn wants_values(&self, handle: Handle) -> bool {
        let publisher = self.vehicles[handle.0].mode.publisher();
        self.local.is_some() && publisher.is_some_and(Publisher::wants_values)
    }

    /// Whether a local vehicle is at rest or held.
    pub fn is_standing(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].mode.publisher().is_some_and(Publisher::is_standing)
    }

    /// The world time that a vehicle shows at `local`.
    pub fn shown_time(&self, handle: Handle, local: f64) -> f64 {
        self.world_time(local) - self.vehicle_stats(handle, local).replica.offset
    }

    /// Says what carries a local vehicle. Its poses are relative to that from now on, and are not
    /// sent until the carrier has a ledger entry.
    pub fn set_carrier(&mut self, handle: Handle, carrier: Option<Handle>) {
        let id = carrier.and_then(|carrier| self.vehicles[carrier.0].id);
        let vehicle = &mut self.vehicles[handle.0];
        vehicle.muted = carrier.is_some() && id.is_none();
        if let Some(publisher) = vehicle.mode.publisher_mut() {
            publisher.set_carrier(id);
        }
    }

    /// Whether the host has teleported the vehicle, and its body has yet to jump.
    pub fn is_being_placed(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].placement.is_some()
    }

    /// What carries a replica: nothing, or a vehicle, which this peer may not have yet.
    pub fn carrier(&self, handle: Handle) -> Option<Option<Handle>> {
        self.vehicles[handle.0].mode.replica()?.carrier().map(|id| self.handle_of(id))
    }

    /// On the host: teleports a vehicle that another peer simulates.
    pub(super) fn order_placement(&mut self, id: u16, origin: Motion, local: f64) {
        let time = self.world_time(local);
        let Some(entry) = self.ledger.get_mut(id) else { return };
        entry.set_epoch(entry.epoch + 1);
        entry.watch = Watch::starting_at(origin.pose, time);
        let epoch = entry.epoch;
        self.broadcast(&Message::Place { id, epoch, time, motion: origin });
        self.place(id, Placement { time, origin, is_centre: false });
    }

    /// Diagnostics of one vehicle.
    pub fn vehicle_stats(&self, handle: Handle, local: f64) -> VehicleStats {
        let vehicle = &self.vehicles[handle.0];
        let replica = vehicle.mode.replica().map(|replica| replica.stats(self.world_time(local)));
        VehicleStats {
            replica: replica.unwrap_or_default(),
            collision_likelihood: vehicle.collision_likelihood(),
            ..vehicle.traffic
        }
    }

    /// Carries out the host's teleport of entry `id`, whose epoch has just changed.
    pub(super) fn place(&mut self, id: u16, placement: Placement) {
        let (handle, is_host) = (self.handle_of(id), self.is_host());
        if let Some(entry) = self.ledger.get_mut(id) {
            entry.placement = (is_host || handle.is_none()).then_some(placement);
        }
        let Some(vehicle) = handle.map(|handle| &mut self.vehicles[handle.0]) else { return };
        (vehicle.placement, vehicle.takeover, vehicle.mismatched_since) =
            (Some(placement), None, None);
        vehicle.forget_snapshots();
        if let Some(publisher) = vehicle.mode.publisher_mut() {
            *publisher = Publisher::default();
        }
    }

    fn moved(&mut self, handle: Handle, motion: Motion, jumped: bool, local: f64) {
        let vehicle = &self.vehicles[handle.0];
        let carried = vehicle.mode.carrier().is_some();
        let is_own = vehicle.mode.replica().is_none() || vehicle.is_predicted();
        let doubt = vehicle.mode.replica().map(|it| it.doubt(&vehicle.inputs.profile));
        let mover = Mover { motion, hull: vehicle.inputs.hull, is_own, doubt, time: local };
        self.movers[handle.0] = (motion.is_sane() && !carried).then_some(mover);
        if jumped {
            self.events.push_back(Event::Teleported(handle));
        }
    }
}
