//! What a session does with each vehicle's body, tick by tick.

use super::ledger::Placement;
use super::vehicle::Role;
use super::{Event, Handle, Inputs, Problem, Session, VehicleStats};
use crate::checks::Watch;
use crate::collisions::Mover;
use crate::following::{Pilot, Steering, Tick};
use crate::motion::{Motion, Pose, Reading, Twist};
use crate::recording::{Felt, Physics};
use crate::values::ValueSample;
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
        if self.local.is_none() || local < self.next_prediction {
            return;
        }
        self.next_prediction = local + PREDICTION_INTERVAL - step / 2.0;
        for (_, vehicle) in &mut self.vehicles {
            vehicle.predicted_likelihood = 0.0;
        }
        self.predictor.predict(&self.movers, |index, likelihood| {
            let highest = &mut self.vehicles[index].predicted_likelihood;
            *highest = highest.max(likelihood);
        });
    }

    /// Takes a simulated body's state at the start of a tick, and says how to steer it.
    pub fn step_body(
        &mut self,
        handle: Handle,
        reading: &Reading,
        local: f64,
        step: f64,
    ) -> Steering {
        let (now, pace) = (self.world_time(local), self.world.pace(local, step));
        let vehicle = &mut self.vehicles[handle.0];
        let (collision_likelihood, placement) =
            (vehicle.collision_likelihood(), vehicle.take_placement());
        let pilot = vehicle.pilot();
        let lacks_lead = pilot != Pilot::Remote && !self.world.has_lead();
        let Inputs { profile, hull, .. } = &vehicle.inputs;
        let touch = vehicle.sense.feel(reading, profile, local);
        self.events.extend(touch.impacts.iter().map(|impact| Event::Collided(handle, *impact)));

        let steering = match (&mut vehicle.role, placement) {
            (Role::Local(_), Some(place)) => Steering::Jump(place),
            (Role::Local(publisher), None) => {
                let (mut motion, takeover) = (reading.motion, vehicle.takeover.take());
                if let Some((glide, correction)) = takeover {
                    motion.velocity = glide.unwrap_or(motion.velocity - correction);
                }
                publisher.observe(motion, &touch, local, step, profile);
                takeover.map_or(Steering::Leave, |_| Steering::Drive {
                    velocity: motion.velocity,
                    nudge: Twist::ZERO,
                })
            }
            (Role::Replica(_), _) if self.clock.is_settling() || lacks_lead => Steering::Leave,
            (Role::Replica(follower), _) => {
                let is_free = |pose: &Pose| {
                    let others =
                        self.movers.iter().enumerate().filter(|(index, _)| *index != handle.0);
                    !others
                        .filter_map(|(_, other)| other.as_ref())
                        .any(|other| hull.overlaps(pose, &other.hull, &other.motion.pose))
                };
                let tick = Tick { now, step, pace, profile, collision_likelihood };
                follower.set_pilot(pilot);
                follower.steer(reading, &touch, &tick, is_free)
            }
        };
        if vehicle.is_hidden() {
            // With nothing to collide with, it would fall for as long as it waits.
            let nudge = Twist { linear: -reading.gravity * step, ..Twist::ZERO };
            self.movers[handle.0] = None;
            return Steering::Drive { velocity: Twist::ZERO, nudge };
        }
        let (motion, steered) = steering.outcome(reading.motion);
        let jumped = matches!(steering, Steering::Jump(_));
        let felt = Felt::new(&touch, reading.contacts);
        self.moved(handle, motion, jumped);
        let physics = Physics { steered, gravity: reading.gravity.y, felt };
        self.observe_frame(handle, motion, jumped, Some(physics), local);
        steering
    }

    /// For a body that physics does not move and that is now at `pose`: where to put it this tick.
    pub fn step_pose(&mut self, handle: Handle, pose: Pose, local: f64, step: f64) -> Option<Pose> {
        let now = self.world_time(local);
        let vehicle = &mut self.vehicles[handle.0];
        let (collision_likelihood, placement) =
            (vehicle.collision_likelihood(), vehicle.take_placement());
        let (motion, jumped) = match &mut vehicle.role {
            Role::Local(_) => (placement?, true),
            Role::Replica(_) if self.clock.is_settling() => return None,
            Role::Replica(follower) => {
                let (pace, profile) = (self.world.pace(local, step), &vehicle.inputs.profile);
                let tick = Tick { now, step, pace, profile, collision_likelihood };
                follower.set_pilot(Pilot::Remote);
                follower.glide(pose, &tick)?
            }
        };
        self.moved(handle, motion, jumped);
        self.observe_frame(handle, motion, jumped, None, local);
        Some(motion.pose)
    }

    /// Takes the pose of a local body that the game moves by its transform.
    pub fn observe_pose(&mut self, handle: Handle, pose: Pose, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        if let (Role::Local(publisher), None) = (&mut vehicle.role, vehicle.placement) {
            publisher.observe_pose(pose, local, &vehicle.inputs.profile);
            let motion = publisher.motion().unwrap_or_default();
            self.moved(handle, motion, false);
            self.observe_frame(handle, motion, false, None, local);
        }
    }

    /// Takes the pose of a local body that is paused or frozen.
    pub fn hold(&mut self, handle: Handle, pose: Pose, local: f64) {
        let vehicle = &mut self.vehicles[handle.0];
        if let (Role::Local(publisher), None) = (&mut vehicle.role, vehicle.placement) {
            publisher.hold(pose, local);
            let motion = Motion { pose, velocity: Twist::ZERO };
            self.moved(handle, motion, false);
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
        if let Role::Local(publisher) = &mut vehicle.role {
            publisher.teleported(motion, vehicle.inputs.centre_of_mass, local);
            vehicle.observed.jump();
            self.moved(handle, motion, true);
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
        let sample = vehicle.follower()?.values(now)?;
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
        match &self.vehicles[handle.0].role {
            Role::Local(publisher) => self.local.is_some() && publisher.wants_values(),
            Role::Replica(_) => false,
        }
    }

    /// Whether a local vehicle is at rest or held.
    pub fn is_standing(&self, handle: Handle) -> bool {
        matches!(&self.vehicles[handle.0].role, Role::Local(publisher) if publisher.is_standing())
    }

    /// The world time that a vehicle shows at `local`.
    pub fn shown_time(&self, handle: Handle, local: f64) -> f64 {
        self.world_time(local) - self.vehicle_stats(handle, local).follower.offset
    }

    /// Says what carries a local vehicle. Its poses are relative to that from now on, and are not
    /// sent until the carrier has a ledger entry.
    pub fn set_carrier(&mut self, handle: Handle, carrier: Option<Handle>) {
        let id = carrier.and_then(|carrier| self.vehicles[carrier.0].id);
        let vehicle = &mut self.vehicles[handle.0];
        vehicle.muted = carrier.is_some() && id.is_none();
        if let Role::Local(publisher) = &mut vehicle.role {
            publisher.set_carrier(id);
        }
    }

    /// Whether the host has teleported the vehicle, and its body has yet to jump.
    pub fn is_being_placed(&self, handle: Handle) -> bool {
        self.vehicles[handle.0].placement.is_some()
    }

    /// What carries a replica: nothing, or a vehicle, which this peer may not have yet.
    pub fn carrier(&self, handle: Handle) -> Option<Option<Handle>> {
        self.vehicles[handle.0].follower()?.carrier().map(|id| self.handle_of(id))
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
        let follower = vehicle.follower().map(|follower| follower.stats(self.world_time(local)));
        VehicleStats {
            follower: follower.unwrap_or_default(),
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
        match &mut vehicle.role {
            Role::Local(publisher) => **publisher = Default::default(),
            Role::Replica(follower) => follower.forget(),
        }
    }

    fn moved(&mut self, handle: Handle, motion: Motion, jumped: bool) {
        let vehicle = &self.vehicles[handle.0];
        let carried = vehicle.carrier().is_some();
        self.movers[handle.0] =
            (motion.is_sane() && !carried).then_some(Mover { motion, hull: vehicle.inputs.hull });
        if jumped {
            self.events.push_back(Event::Teleported(handle));
        }
    }
}
