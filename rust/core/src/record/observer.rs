//! Feeding the flight recorder and the trajectory overlay with what a peer's steps come to.

use super::alarm::Alarm;
use super::player::{Driving, Player};
use super::recorder::{Description, Extent, Recorder, RecordingRules, Role, Subject};
use super::trajectory::Trajectory;
use super::{Build, Frame, Incident};
use crate::model::{
    ByHandle, Contact, Crash, Event, Footprint, Handle, Legend, LocalTime, Moment, PeerId, Pose,
    PropertyName, Snapshot, Values,
};

/// A body that stays within this many metres and radians is recorded only now and then.
const STILL_DISTANCE: f64 = 0.004;
const STILL_ANGLE: f64 = 0.002;
/// Seconds between the frames of such a body.
const STILL_INTERVAL: f64 = 1.0;
/// Seconds between the values of a vehicle that sends no snapshots, a little under three ticks at 60 a second.
const VALUES_INTERVAL: f64 = 0.049;

/// What is kept of one vehicle.
#[derive(Debug)]
struct Observed {
    subject: Subject,
    /// The last time at which this peer was not its driver.
    last_undriven: Option<LocalTime>,
    description: Box<Description>,
    values_due: LocalTime,
    /// The time and the pose of its last recorded frame.
    last: Option<(LocalTime, Pose)>,
    trajectory: Option<Box<Trajectory>>,
}

/// Watches all of a peer's vehicles, and changes nothing about them.
#[derive(Debug, Default)]
pub struct Observer {
    rules: RecordingRules,
    keeps_trajectories: bool,
    vehicles: ByHandle<Observed>,
    /// How many vehicles there have ever been.
    added: u32,
    recorder: Recorder,
    player: Player,
    alarm: Alarm,
}

impl Observer {
    /// Takes the settings. Trajectories are kept only for the overlay.
    pub fn configure(&mut self, rules: RecordingRules, keeps_trajectories: bool) {
        if self.keeps_trajectories && !keeps_trajectories {
            self.vehicles.iter_mut().for_each(|(_, vehicle)| vehicle.trajectory = None);
        }
        (self.rules, self.keeps_trajectories) = (rules, keeps_trajectories);
    }

    /// Whether it has any use for frames and snapshots.
    pub fn is_watching(&self) -> bool {
        self.keeps_trajectories || self.recorder.is_on()
    }

    /// Takes the length of a tick.
    pub fn tick(&mut self, step: f64) {
        self.recorder.tick(self.rules, step);
    }

    /// Takes world time minus local time, or none while there is no shared clock.
    pub fn set_clock(&mut self, offset: Option<f64>) {
        self.recorder.set_clock(offset);
    }

    /// Starts watching the vehicle that every peer knows as `key`.
    pub fn add(&mut self, handle: Handle, key: &str) {
        self.added = self.added.wrapping_add(1);
        let vehicle = Observed {
            subject: Subject::new(self.added),
            last_undriven: None,
            description: Box::new(Description { key: key.to_owned(), ..Description::default() }),
            values_due: LocalTime::LONG_AGO,
            last: None,
            trajectory: None,
        };
        self.vehicles.insert(handle, vehicle);
    }

    /// Stops watching a vehicle.
    pub fn remove(&mut self, handle: Handle, build: Build) {
        if let Some(vehicle) = self.vehicles.remove(handle) {
            self.player.leave(vehicle.subject.number);
            self.recorder.depart(&vehicle.subject, *vehicle.description, build);
        }
    }

    /// Takes what a vehicle's values mean.
    pub fn set_legend(&mut self, handle: Handle, legend: Legend) {
        self.vehicles[handle].description.legend = legend;
    }

    /// Ends a vehicle's trajectory, so that no line leads across the map.
    pub fn note_jump(&mut self, handle: Handle) {
        self.vehicles[handle].trajectory.iter_mut().for_each(|trajectory| trajectory.jump());
    }

    /// Notes whether this peer is a vehicle's driver, which decides how long that is kept.
    pub fn note_driving(&mut self, handle: Handle, driving: Option<Driving>, now: LocalTime) {
        let vehicle = &mut self.vehicles[handle];
        let number = vehicle.subject.number;
        if let Some(driving) = driving {
            self.player.drive(number, driving, vehicle.last_undriven);
        } else {
            self.player.leave(number);
            vehicle.last_undriven = Some(now);
        }
        let role = match driving {
            _ if self.player.car() == Some(number) => Role::Player,
            Some(_) => Role::Driven,
            None => Role::Other,
        };
        self.recorder.set_role(&mut vehicle.subject, role, now.0);
    }

    /// Notes a body at the start of a tick. The frame's own time and step are not used.
    pub fn note_frame(&mut self, handle: Handle, frame: &Frame, is_eventful: bool, now: &Moment) {
        let (vehicle, pose) = (&mut self.vehicles[handle], frame.motion.pose);
        if self.keeps_trajectories {
            vehicle.trajectory.get_or_insert_default().pass(pose.position, now.world.0);
        }
        if !self.recorder.is_on() {
            return;
        }
        let (error, weight) = frame.following.map_or((0.0, 0.0), |it| (it.error, it.weight));
        if error > self.rules.alarm_error {
            self.alarm.raise(now.local.0, || {
                format!("\"{}\" was {error:.1} m off", vehicle.description.key)
            });
        }
        let is_still = vehicle.last.is_some_and(|(time, last)| {
            now.local - time < STILL_INTERVAL
                && pose.position.distance_squared(last.position) < STILL_DISTANCE * STILL_DISTANCE
                && pose.offset_from(&last).is_within(STILL_DISTANCE, STILL_ANGLE)
        });
        // A weight of 1 may also be endless coasting.
        if is_eventful || (0.0 < weight && weight < 1.0) || !is_still {
            vehicle.last = Some((now.local, pose));
            self.recorder.frame(&mut vehicle.subject, frame, now.local.0);
        }
    }

    /// Notes a snapshot that a replica has taken. A passenger's say nothing of the world.
    pub fn note_snapshot(&mut self, handle: Handle, snapshot: &Snapshot, now: &Moment) {
        if snapshot.carrier.is_none() && !now.is_settling {
            let vehicle = &mut self.vehicles[handle];
            vehicle.trajectory.iter_mut().for_each(|it| it.receive(snapshot, now.world.0));
            self.recorder.snapshot(&mut vehicle.subject, snapshot, now.local.0);
        }
    }

    /// For a vehicle that sends no snapshots: whether its values should be noted in this frame.
    pub fn wants_values(&mut self, handle: Handle, now: LocalTime) -> bool {
        let due = &mut self.vehicles[handle].values_due;
        let is_due = self.recorder.is_on() && now >= *due;
        if is_due {
            *due = now + VALUES_INTERVAL;
        }
        is_due
    }

    /// Notes a vehicle's values, which are of this world time.
    pub fn note_values(&mut self, handle: Handle, (values, time): (&Values, f64), now: &Moment) {
        if !values.steps().is_empty() && self.recorder.is_on() {
            let subject = &mut self.vehicles[handle].subject;
            self.recorder.values(subject, values, now.world.0 - time, now.local.0);
        }
    }

    /// Notes the value of a reliable property, if it is new.
    pub fn note_reliable(&mut self, handle: Handle, value: (PropertyName, &[u8]), now: LocalTime) {
        if self.rules.seconds > 0.0 {
            let (vehicle, (name, bytes)) = (&mut self.vehicles[handle], value);
            let kept = self.recorder.kept_times(&vehicle.subject, now.0);
            vehicle.description.reliable.note(name, bytes, kept);
        }
    }

    /// Notes an event that has come after `last_tick`. The host's verdicts go in at their own times.
    pub fn note_event(&mut self, event: &Event, last_tick: &Moment) {
        let (handle, incident) = match *event {
            Event::Collided(handle, Contact { position, normal, closing_speed, .. }) => {
                (handle, Incident::Contact { position, normal, closing_speed })
            }
            Event::Teleported(handle) => (handle, Incident::Teleport),
            Event::DriverChanged(handle, from, to) => (handle, Incident::Driver(from, to)),
            Event::AuthorityChanged(handle, from, to) => (handle, Incident::Authority(from, to)),
            Event::Violation { handle, peer, violation, .. } => {
                (handle, Incident::Violation(peer, violation))
            }
            Event::Lagging(handle, is_lagging) => (handle, Incident::Lagging(is_lagging)),
            Event::Crossed(handle, it) => {
                return self.note_verdict(
                    handle,
                    &Incident::Crossing(it.is_forwards),
                    it.time,
                    last_tick,
                );
            }
            Event::Crashed(first, second, Crash { time, position, closing_speed }) => {
                for handle in [first, second] {
                    let crash =
                        Incident::Crash { position, closing_speed, is_first: handle == first };
                    self.note_verdict(handle, &crash, time, last_tick);
                }
                return;
            }
            Event::Value { handle, client: None, name, ref bytes } => {
                return self.note_reliable(handle, (name, bytes), last_tick.local);
            }
            _ => return,
        };
        self.note_incident(handle, &incident, last_tick.local);
    }

    /// Notes what has happened to a vehicle after `last_tick`.
    pub fn note_incident(&mut self, handle: Handle, incident: &Incident, last_tick: LocalTime) {
        let (vehicle, time) = (&mut self.vehicles[handle], self.recorder.now().max(last_tick.0));
        if matches!(incident, Incident::Violation(..)) && self.recorder.is_on() {
            self.alarm.raise(time, || format!("\"{}\": {incident}", vehicle.description.key));
        }
        self.recorder.incident(&mut vehicle.subject, incident, time);
    }

    fn note_verdict(&mut self, handle: Handle, incident: &Incident, time: f64, last_tick: &Moment) {
        let (subject, age) = (&mut self.vehicles[handle].subject, last_tick.world.0 - time);
        self.recorder.earlier_incident(subject, incident, age, last_tick.local.0);
    }

    /// The reason for saving the recording `now`, if a large correction or a violation has given
    /// one. Pass [`LocalTime::NEVER`] when there will be no later call.
    pub fn poll_alarm(&mut self, now: LocalTime) -> Option<String> {
        self.alarm.poll(now.0)
    }

    /// A file of what the recorder of `peer` holds. `reason` is for whoever opens it.
    pub fn file(
        &self,
        peer: PeerId,
        reason: &str,
        extent: Extent,
        build_of: impl Fn(Handle) -> Build,
    ) -> Vec<u8> {
        let present = self
            .vehicles
            .iter()
            .map(|(handle, it)| (it.subject.number, &*it.description, build_of(handle)));
        self.recorder.file(peer, reason, extent, present)
    }

    /// Adds the memory that it reads for a vehicle's next frame.
    pub fn trace(&self, handle: Handle, footprint: &mut Footprint) {
        self.vehicles.trace(handle, footprint);
    }

    /// A vehicle's recent path, while trajectories are kept.
    pub fn trajectory(&self, handle: Handle) -> Option<&Trajectory> {
        self.vehicles.get(handle)?.trajectory.as_deref()
    }
}
