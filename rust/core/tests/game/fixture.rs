//! Whole sessions, joined by the seeded link, in simulated time.

use std::collections::BTreeMap;

use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::link::{Conditions, Delivery, Link, Packet};
use vehicle_replica_core::model::{Event, Handle, LocalTime, Moment, PeerId, Pose};
use vehicle_replica_core::net::{Lane, Transmit, Transport};
use vehicle_replica_core::session::Session;
use vehicle_replica_core::vehicle::Writing;
use vehicle_replica_core::wire::Record;

use crate::packets::Listener;

pub const HOST: PeerId = vehicle_replica_core::model::USUAL_HOST;
/// Every vehicle drives along x at this speed, and is at the origin at time 0.
pub const SPEED: f64 = 20.0;

pub struct Machine {
    pub session: Session,
    pub local: LocalTime,
    pub step: f64,
    /// How fast its clock runs.
    pub pace: f64,
    /// The true time of its next tick. Adding to it stalls the machine.
    pub next_tick: f64,
    /// Whether it knows how long it has stalled, as a real machine does.
    pub notices_stalls: bool,
    /// The true time of its last tick.
    pub last_tick: f64,
    pub poses: BTreeMap<Handle, Pose>,
    pub events: Vec<Event>,
    /// The height of the vehicles that it simulates.
    pub altitude: f64,
    /// For each tick of a vehicle that another peer drives: its number, and its one control.
    pub obeyed: Vec<(i32, Option<i32>)>,
    /// Keeps its traffic, if there is one.
    pub tap: Option<Tap>,
    /// Whether what it gets ends in a secret.
    is_wary: bool,
}

#[derive(Default)]
pub struct Tap {
    pub sent: Vec<Transmit>,
    /// Each record that a replica has taken, with that vehicle.
    pub used: Vec<(Handle, Record)>,
    listener: Listener,
}

pub struct Game {
    pub link: Link,
    pub now: f64,
    pub machines: BTreeMap<PeerId, Machine>,
    /// The peers that will not trust their transport to name the sender.
    pub wary: Vec<PeerId>,
    is_mesh: bool,
}

impl Game {
    /// A host at 60 ticks a second that has been up for `uptime`.
    pub fn new(round_trip: f64, seed: u64, uptime: f64) -> Self {
        let mut game = Self::empty(round_trip, seed, false);
        game.join(HOST, 60.0).local = LocalTime(uptime);
        game
    }

    /// With no peer yet. In a mesh, each will be in reach of every other.
    pub fn empty(round_trip: f64, seed: u64, is_mesh: bool) -> Self {
        let link = Link::new(
            Conditions { round_trip, jitter: 0.1, loss: 0.02, ..Conditions::default() },
            seed,
        );
        Self { link, now: 0.0, machines: BTreeMap::new(), wary: Vec::new(), is_mesh }
    }

    pub fn join(&mut self, id: PeerId, tick_rate: f64) -> &mut Machine {
        let mut session = Session::default();
        let secret_seed = self.wary.contains(&id).then_some([(id as f64 + self.now) as u8; 32]);
        session.connect(Some(Transport {
            is_mesh: self.is_mesh,
            secret_seed,
            ..Transport::star(id)
        }));
        for (other, machine) in &mut self.machines {
            machine.session.peer_arrived(id);
            session.peer_arrived(*other);
        }
        let machine = Machine {
            session,
            local: LocalTime(0.0),
            step: tick_rate.recip(),
            pace: 1.0,
            next_tick: self.now,
            notices_stalls: true,
            last_tick: self.now,
            poses: BTreeMap::new(),
            events: Vec::new(),
            altitude: 0.0,
            obeyed: Vec::new(),
            tap: None,
            is_wary: secret_seed.is_some(),
        };
        self.machines.entry(id).insert_entry(machine).into_mut()
    }

    /// Disconnects a peer.
    pub fn leave(&mut self, id: PeerId) {
        self.machines.remove(&id);
        self.link.remove(id);
        for machine in self.machines.values_mut() {
            machine.session.peer_left(id, machine.local);
        }
    }

    /// Runs on, and gives the packets that `from` sends to `to` in that time.
    pub fn overhear(&mut self, from: PeerId, to: PeerId, seconds: f64) -> Vec<Vec<u8>> {
        self.peer(from).tap = Some(Tap::default());
        self.run(seconds);
        let sent = self.peer(from).tap.take().unwrap().sent.into_iter();
        sent.filter(|it| it.to == to && it.lane == Lane::Unreliable).map(|it| it.bytes).collect()
    }

    pub fn peer(&mut self, id: PeerId) -> &mut Machine {
        self.machines.get_mut(&id).unwrap()
    }

    /// Adds a vehicle on every peer. Its handle is the same on all, if they get the same vehicles.
    pub fn spawn(&mut self, key: &str, authority: PeerId) -> Handle {
        let add = |machine: &mut Machine| {
            let handle = machine.session.add_vehicle(key, authority).unwrap();
            machine.poses.insert(handle, Pose::default());
            handle
        };
        self.machines.values_mut().map(add).max().unwrap()
    }

    pub fn run(&mut self, seconds: f64) {
        let end = self.now + seconds;
        while let Some((&id, machine)) = self
            .machines
            .iter_mut()
            .filter(|(_, machine)| machine.next_tick <= end)
            .min_by(|one, two| one.1.next_tick.total_cmp(&two.1.next_tick))
        {
            machine.tick(id, &mut self.link);
        }
        self.now = end;
    }

    /// How far `id`'s shared clock is ahead of the host's.
    pub fn clock_error(&self, id: PeerId) -> f64 {
        self.moment(id).shared - self.moment(self.machines[&id].session.host()).shared
    }

    /// How far ahead `id` shows a vehicle of where its authority has it at the same world time.
    pub fn gap_at_same_time(&self, id: PeerId, vehicle: Handle) -> f64 {
        let authority = self.machines[&id].session.register().seat_of(vehicle).authority;
        self.gap(id, vehicle) - SPEED * (self.moment(id).world - self.moment(authority).world)
    }

    fn moment(&self, id: PeerId) -> Moment {
        let machine = &self.machines[&id];
        machine.session.at(machine.local + (self.now - machine.last_tick) * machine.pace)
    }

    /// How far ahead of its true place `id` shows a vehicle.
    pub fn gap(&self, id: PeerId, vehicle: Handle) -> f64 {
        let machine = &self.machines[&id];
        machine.poses[&vehicle].position.x - SPEED * machine.last_tick
    }
}

impl Machine {
    /// Hands it bytes that have not come through the link.
    pub fn inject(&mut self, from: PeerId, lane: Lane, bytes: &[u8]) {
        self.session.handle_bytes(from, lane, bytes, self.local, self.local);
    }

    /// How many snapshots of a vehicle it has sent or used.
    pub fn snapshots(&self, vehicle: Handle) -> u64 {
        self.session.vehicle_stats(vehicle, self.local).snapshots
    }

    fn tick(&mut self, id: PeerId, link: &mut Link) {
        let waited = self.next_tick - std::mem::replace(&mut self.last_tick, self.next_tick);
        let lost = waited * self.pace - self.step;
        self.next_tick += self.step / self.pace;
        if lost > self.step / 2.0 && self.notices_stalls {
            self.session.note_stall(lost);
        }
        self.local = self.local + self.step;
        self.session.tick(self.local, self.step);
        for (&handle, pose) in &mut self.poses {
            if self.session.vehicle(handle).is_local() {
                pose.position = DVec3::new(SPEED * self.last_tick, self.altitude, pose.position.z);
                self.session.observe(handle, *pose, false, self.local);
            }
            *pose = self
                .session
                .glide(handle, *pose, None, self.local)
                .map_or(*pose, |it| it.motion.pose);
            let now = self.session.at(self.local);
            let tick = now.tick() as i32;
            self.session.take_controls(handle, [tick].into_iter().collect(), now.local);
            if let Writing::Controls(command) = self.session.commands(handle, self.local).writing {
                self.obeyed.push((tick, command.controls.map(|controls| controls[0])));
            }
        }
        while let Some(packet) = link.receive(id, self.last_tick) {
            let lane = if packet.delivery == Delivery::Reliable {
                Lane::Reliable
            } else {
                Lane::Unreliable
            };
            let watched = self.poses.keys().filter(|_| self.tap.is_some());
            let before: Vec<_> = watched.map(|car| (*car, self.snapshots(*car))).collect();
            self.session.handle_bytes(
                packet.from,
                lane,
                &packet.bytes,
                self.local - self.step / 2.0,
                self.local,
            );
            let used: Vec<_> =
                before.into_iter().filter(|it| self.snapshots(it.0) > it.1).collect();
            let is_plain_packet = lane == Lane::Unreliable && !self.is_wary;
            if let Some(tap) = self.tap.as_mut().filter(|_| is_plain_packet) {
                for (record, _) in tap.listener.records(&packet.bytes, self.last_tick) {
                    let car = used.iter().find(|(car, _)| car.index() == usize::from(record.id));
                    tap.used.extend(car.map(|(car, _)| (*car, record)));
                }
            }
        }
        self.session.flush(self.local);
        while let Some(transmit) = self.session.poll_transmit() {
            self.tap.iter_mut().for_each(|tap| tap.sent.push(transmit.clone()));
            let delivery = if transmit.lane == Lane::Reliable {
                Delivery::Reliable
            } else {
                Delivery::Unreliable
            };
            link.send(
                transmit.to,
                Packet { from: id, channel: 0, delivery, bytes: transmit.bytes },
                self.last_tick,
            );
        }
        self.events.extend(std::iter::from_fn(|| self.session.poll_event()));
    }
}
