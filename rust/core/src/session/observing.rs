//! Feeding the flight recorder and the trajectory overlay.

use glam::DVec3;

use super::{Event, Handle, Inputs, Session};
use crate::collisions::Contact;
use crate::motion::{Motion, Pose};
use crate::recording::{Description, Following, Frame, Incident, Physics};
use crate::snapshot::Snapshot;
use crate::trajectory::{Sketch, Trajectory};
use crate::vehicle::ReplicaStats;
use crate::{HOST, PeerId};

/// A body that stays within this many metres and radians is recorded only now and then.
const STILL: (f64, f64) = (0.004, 0.002);
/// Seconds between the frames of such a body.
const STILL_INTERVAL: f64 = 1.0;

/// What is kept of one vehicle for the two.
#[derive(Debug, Default)]
pub(super) struct Observed {
    /// Its number in recordings.
    pub number: u32,
    /// The local time and the pose of its last recorded frame.
    last: Option<(f64, Pose)>,
    trajectory: Option<Box<Trajectory>>,
}

impl Observed {
    pub fn jump(&mut self) {
        self.trajectory.iter_mut().for_each(|trajectory| trajectory.jump());
    }
}

impl Session {
    /// The file of all that the recorder holds. `reason` is for whoever opens it.
    pub fn recording(&self, reason: &str) -> Vec<u8> {
        let present = self.all_handles().into_iter().map(|handle| self.describe(handle));
        self.recorder.file(self.last_id(), reason, present)
    }

    /// The reason for saving the recording at `local`, if a large correction or a violation has
    /// given one. Pass infinity when there will be no later call.
    pub fn poll_alarm(&mut self, local: f64) -> Option<String> {
        self.alarm.poll(local)
    }

    /// This peer's id, or the one that it had when it was last connected.
    pub fn last_id(&self) -> PeerId {
        self.last_id.max(HOST)
    }

    /// Where a vehicle's trajectory ends, while the settings ask for trajectories.
    pub fn trajectory_end(&self, handle: Handle) -> Option<DVec3> {
        let vehicle = self.vehicles.get(handle.0).filter(|vehicle| !vehicle.is_hidden())?;
        vehicle.observed.trajectory.as_ref()?.end()
    }

    /// What the overlay shows of a vehicle, likewise.
    pub fn sketch(&self, handle: Handle, local: f64) -> Option<Sketch> {
        let vehicle = self.vehicles.get(handle.0)?;
        let weight = vehicle.mode.replica().map(|it| it.stats(self.world_time(local)).local_weight);
        let Inputs { profile, hull, .. } = &vehicle.inputs;
        vehicle.observed.trajectory.as_ref()?.sketch(hull, profile.prediction, weight)
    }

    /// The largest of each figure among the replicas.
    pub fn worst_stats(&self, local: f64) -> ReplicaStats {
        let now = self.world_time(local);
        let all = self.vehicles.iter().filter_map(|(_, it)| Some(it.mode.replica()?.stats(now)));
        all.fold(ReplicaStats::default(), |worst, one| ReplicaStats {
            offset: worst.offset.max(one.offset),
            error: worst.error.max(one.error),
            local_weight: worst.local_weight.max(one.local_weight),
            ..worst
        })
    }

    pub(super) fn describe(&self, handle: Handle) -> Description {
        let vehicle = &self.vehicles[handle.0];
        let (number, hull) = (vehicle.observed.number, vehicle.inputs.hull);
        Description { number, key: vehicle.key.clone(), hull }
    }

    /// Notes a body at the start of a tick. `motion` is relative to its carrier, if it has one.
    pub(super) fn observe_frame(
        &mut self,
        handle: Handle,
        motion: Motion,
        jumped: bool,
        physics: Option<Physics>,
        local: f64,
    ) {
        let (now, carrier) = (self.world_time(local), self.vehicles[handle.0].mode.carrier());
        let Some(motion) = self.in_world(motion, carrier).filter(Motion::is_sane) else { return };
        let vehicle = &mut self.vehicles[handle.0];
        let following =
            vehicle.mode.replica().map(|replica| replica.stats(now)).map(|stats| Following {
                placed: (jumped && !stats.forced) || carrier.is_some(),
                physics,
                ..Following::new(&stats, vehicle.collision_likelihood())
            });
        let observed = &mut vehicle.observed;
        if self.settings.trajectories {
            jumped.then(|| observed.jump());
            observed.trajectory.get_or_insert_default().pass(motion.pose.position, now);
        } else {
            observed.trajectory = None;
        }
        if !self.recorder.is_on() {
            return;
        }
        let (error, weight) = following.map_or((0.0, 0.0), |it| (it.error, it.weight));
        if error > self.settings.recording.alarm_error {
            self.alarm.raise(local, || format!("\"{}\" was {error:.1} m off", vehicle.key));
        }
        let is_still = |(time, pose): &(f64, Pose)| {
            local - time < STILL_INTERVAL
                && motion.pose.position.distance_squared(pose.position) < STILL.0 * STILL.0
                && motion.pose.offset_from(pose).is_within(STILL.0, STILL.1)
        };
        // A weight of 1 may also be endless coasting.
        let is_colliding =
            (0.0 < weight && weight < 1.0) || physics.is_some_and(|it| it.felt.is_crash());
        if jumped || is_colliding || !observed.last.as_ref().is_some_and(is_still) {
            observed.last = Some((local, motion.pose));
            let (number, frame) =
                (observed.number, Frame { motion, following, ..Frame::default() });
            self.set_recorder_clock();
            self.recorder.frame(number, &frame, local);
        }
    }

    /// Notes a snapshot that a replica has taken. A passenger's say nothing of the world.
    pub(super) fn observe_snapshot(&mut self, handle: Handle, snapshot: &Snapshot, local: f64) {
        if snapshot.carrier.is_some() || self.clock.is_settling() {
            return;
        }
        self.set_recorder_clock();
        let now = self.world_time(local);
        let observed = &mut self.vehicles[handle.0].observed;
        observed.trajectory.iter_mut().for_each(|trajectory| trajectory.receive(snapshot, now));
        self.recorder.snapshot(observed.number, snapshot, local);
    }

    pub(super) fn observe_event(&mut self, event: &Event) {
        let (handle, incident) = match *event {
            Event::Collided(handle, contact) => {
                let Contact { position, normal, closing_speed, .. } = contact;
                (handle, Incident::Contact { position, normal, closing_speed })
            }
            Event::Teleported(handle) => (handle, Incident::Teleport),
            Event::DriverChanged(handle, from, to) => (handle, Incident::Driver(from, to)),
            Event::AuthorityChanged(handle, from, to) => (handle, Incident::Authority(from, to)),
            Event::Violation { handle, peer, violation, .. } => {
                (handle, Incident::Violation(peer, violation))
            }
            _ => return,
        };
        let (vehicle, local) = (&self.vehicles[handle.0], self.recorder.now().max(self.last_tick));
        if matches!(incident, Incident::Violation(..)) && self.recorder.is_on() {
            self.alarm.raise(local, || format!("\"{}\": {incident}", vehicle.key));
        }
        self.recorder.incident(vehicle.observed.number, &incident, local);
    }

    fn set_recorder_clock(&mut self) {
        let has_joined = self.host_heard != 0.0 && !self.clock.is_settling();
        let is_shared = self.local == Some(HOST) || has_joined;
        self.recorder.set_clock(is_shared.then(|| self.world_offset(self.last_tick)));
    }

    fn in_world(&self, motion: Motion, carrier: Option<u16>) -> Option<Motion> {
        let Some(carrier) = carrier else { return Some(motion) };
        let frame = self.movers[self.handle_of(carrier)?.0]?.motion;
        Some(Motion { pose: motion.pose.within(&frame.pose), ..frame })
    }
}
