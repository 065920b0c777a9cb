//! A host and a client of the core alone, with all that each allocates counted.

use allocation_counter::{AllocationInfo, measure, opt_out};
use vehicle_replica_core::glam::{DQuat, DVec3};
use vehicle_replica_core::link::{Conditions, Delivery, Link, Packet};
use vehicle_replica_core::model::{
    Handle, Item, LocalTime, Motion, PeerId, Pose, Reading, Steering, Twist, USUAL_HOST, Values,
};
use vehicle_replica_core::net::{Lane, Transport};
use vehicle_replica_core::session::Session;

const CLIENT: PeerId = 2;
const STEP: f64 = 1.0 / 60.0;
const RADIUS: f64 = 40.0;
const YAW_RATE: f64 = 0.4;

/// The host drives every car, each round a circle of its own.
pub struct Pair {
    link: Link,
    now: f64,
    machines: [Machine; 2],
}

struct Machine {
    id: PeerId,
    session: Session,
    uptime: f64,
    bodies: Vec<(Handle, Motion)>,
    heap: AllocationInfo,
}

impl Pair {
    /// The host has been up for `uptime`, and both keep `recorded` seconds.
    pub fn new(cars: usize, uptime: f64, recorded: f64) -> Self {
        let conditions =
            Conditions { round_trip: 0.1, jitter: 0.1, loss: 0.02, ..Conditions::default() };
        let mut machines =
            [Machine::new(USUAL_HOST, cars, uptime), Machine::new(CLIENT, cars, 0.0)];
        machines
            .iter_mut()
            .for_each(|it| it.session.configure_peer(|it| it.recording.seconds = recorded));
        Self { link: Link::new(conditions, 1), now: 0.0, machines }
    }

    /// The host's and the client's.
    pub fn heaps(&self) -> [AllocationInfo; 2] {
        self.machines.each_ref().map(|machine| machine.heap)
    }

    /// Runs on, and gives the replicas' mean gap in that time.
    pub fn run(&mut self, seconds: f64) -> f64 {
        let (ticks, mut total) = ((seconds / STEP).round(), 0.0);
        for _ in 0..ticks as u64 {
            self.now += STEP;
            for machine in &mut self.machines {
                let used = measure(|| machine.tick(&mut self.link, self.now));
                machine.heap += used;
            }
            for (index, (_, body)) in self.machines[1].bodies.iter().enumerate() {
                total += body.pose.position.distance(path(index, self.now + STEP).position);
            }
        }
        total / ticks / self.machines[1].bodies.len() as f64
    }
}

/// Half of them change.
fn values(changing: i32) -> Values {
    let mut values = Values::default();
    for item in [Item::CONTROLS, Item::wheels(4)] {
        values.begin(item);
        values
            .extend((0..item.width).map(|index| if index < item.width / 2 { changing } else { 0 }));
    }
    values
}

fn path(car: usize, time: f64) -> Pose {
    let rotation = DQuat::from_rotation_y(YAW_RATE * time + car as f64);
    let centre = DVec3::new((car % 10) as f64, 0.0, (car / 10) as f64) * (2.0 * RADIUS + 10.0);
    Pose { position: centre - rotation * DVec3::X * RADIUS, rotation }
}

impl Machine {
    fn new(id: PeerId, cars: usize, uptime: f64) -> Self {
        let (mut session, mut bodies) = (Session::default(), Vec::with_capacity(cars));
        let heap = measure(|| {
            session.configure_peer(|it| it.caps.each = 1e9);
            session.connect(Some(Transport::star(id)));
            session.peer_arrived(if id == USUAL_HOST { CLIENT } else { USUAL_HOST });
            for car in 0..cars {
                let handle = session
                    .add_vehicle(&format!("Level/Cars/Car{car}/Replica"), USUAL_HOST)
                    .expect("the keys are short and distinct");
                session.vehicle_mut(handle).set_values(&values(0));
                bodies.push((handle, Motion::default()));
            }
        });
        session.tick(LocalTime(uptime), STEP);
        Self { id, session, uptime, bodies, heap }
    }

    /// The link's own allocations are not counted.
    fn tick(&mut self, link: &mut Link, now: f64) {
        let local = LocalTime(self.uptime + now);
        self.step_bodies(now, local);
        self.session.tick(local, STEP);
        loop {
            let mut arrived = None;
            opt_out(|| arrived = link.receive(self.id, now));
            let Some(packet) = arrived else { break };
            let reliable = packet.delivery == Delivery::Reliable;
            let lane = if reliable { Lane::Reliable } else { Lane::Unreliable };
            self.session.handle_bytes(packet.from, lane, &packet.bytes, local - STEP / 2.0, local);
            opt_out(|| drop(packet));
        }
        self.session.flush(local);
        while let Some(transmit) = self.session.poll_transmit() {
            opt_out(|| {
                let reliable = transmit.lane == Lane::Reliable;
                let delivery = if reliable { Delivery::Reliable } else { Delivery::Unreliable };
                let bytes = transmit.bytes.clone();
                link.send(transmit.to, Packet { from: self.id, channel: 0, delivery, bytes }, now);
            });
            self.session.recycle(transmit);
        }
        while self.session.poll_event().is_some() {}
    }

    /// Stands in for a physics engine with no gravity and no contacts.
    fn step_bodies(&mut self, now: f64, local: LocalTime) {
        for (index, (handle, body)) in self.bodies.iter_mut().enumerate() {
            if self.id == USUAL_HOST {
                let pose = path(index, now);
                let velocity = pose.offset_from(&path(index, now - STEP)) * STEP.recip();
                *body = Motion { pose, velocity };
                self.session.vehicle_mut(*handle).set_values(&values((now.sin() * 100.0) as i32));
            }
            let reading = Reading { motion: *body, mass: 1200.0, ..Reading::default() };
            match self.session.step(*handle, &reading, local) {
                Steering::Leave => {}
                Steering::Sleep => body.velocity = Twist::ZERO,
                Steering::Shift(motion) | Steering::Jump(motion) => *body = motion,
            }
            body.pose = body.pose.moved(body.velocity * STEP);
            self.session.commands(*handle, local);
        }
    }
}
