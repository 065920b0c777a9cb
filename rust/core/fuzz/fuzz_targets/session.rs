//! A whole session, as host or client, fed any bytes between its ticks: it does not panic, and
//! hands the physics engine only finite numbers.

#![no_main]

use vehicle_replica_core::motion::{Motion, Reading};
use vehicle_replica_core::session::{Handle, Lane, Session};
use vehicle_replica_core::vehicle::Steering;
use vehicle_replica_core::wire::{Header, Message, PacketWriter, VERSION};
use vehicle_replica_core::{HOST, PeerId};
use vehicle_replica_fuzz::sealed;

const STEP: f64 = 1.0 / 60.0;
const CLIENT: PeerId = 2;

// The first byte chooses the role. Then come steps: a byte of choices, a length, and the bytes.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((role, mut input)) = input.split_first() else { return };
    let mut machine = Machine::new(if role & 1 == 0 { HOST } else { CLIENT }, role & 4 != 0);
    machine.session.settings.checks.enforced = role & 2 != 0;
    while let [choices, length, rest @ ..] = input {
        let bytes;
        (bytes, input) = rest.split_at(rest.len().min((*length).into()));
        let from = PeerId::from(choices & 3) + 1;
        match choices >> 2 & 3 {
            0 => machine.receive(from, Lane::Reliable, bytes),
            1 => machine.receive(from, Lane::Reliable, &[&[VERSION], bytes].concat()),
            2 => machine.receive(from, Lane::Unreliable, &sealed(bytes)),
            _ => machine.receive_records(from, bytes),
        }
        (0..choices >> 4).for_each(|_| machine.tick());
    }
});

struct Machine {
    session: Session,
    bodies: Vec<(Handle, Motion)>,
    now: f64,
    sequence: u16,
}

impl Machine {
    /// One of three peers in a mesh, with a car each, which the host simulates if it is `served`.
    fn new(id: PeerId, served: bool) -> Self {
        let mut machine =
            Self { session: Session::default(), bodies: Vec::new(), now: 0.0, sequence: 0 };
        machine.session.connect(Some(id));
        machine.session.peer_in_reach(3);
        let greeting = match id {
            HOST => Message::Hello { sent: 0.0 },
            _ => Message::Welcome { hello_sent: 0.0, host_time: 0.0 },
        };
        for peer in (1..=3).filter(|peer| *peer != id) {
            machine.receive(peer, Lane::Reliable, &greeting.encode());
        }
        for authority in 1..=3 {
            let key = authority.to_string();
            let handle = machine.session.add_vehicle(&key, authority).unwrap();
            let inputs = machine.session.inputs_mut(handle);
            (inputs.expected_top_speed, inputs.starts_with_driver, inputs.control_count) =
                (50.0, true, 1);
            machine.session.set_served(handle, served);
            machine.bodies.push((handle, Motion::default()));
            if id != HOST {
                let id = authority as u16 - 1;
                let (driver, authority) = (authority, if served { HOST } else { authority });
                let entry = Message::Entry { id, key, authority, driver, epoch: 0 };
                machine.receive(HOST, Lane::Reliable, &entry.encode());
            }
        }
        machine.tick();
        machine
    }

    fn receive(&mut self, from: PeerId, lane: Lane, bytes: &[u8]) {
        self.session.receive(from, lane, bytes, self.now, self.now);
    }

    /// Puts an honest header in front.
    fn receive_records(&mut self, from: PeerId, records: &[u8]) {
        self.sequence += 1;
        let time = self.session.shared_time(self.now);
        let header = Header { sequence: self.sequence, time, sync: Some(0), ..Header::default() };
        let mut packet = PacketWriter::new(&header, Vec::new());
        packet.push(records);
        self.receive(from, Lane::Unreliable, &packet.finish());
    }

    fn tick(&mut self) {
        self.now += STEP;
        self.session.tick(self.now, STEP);
        for (handle, body) in &mut self.bodies {
            let reading = Reading { motion: *body, mass: 1200.0, ..Reading::default() };
            match self.session.step_body(*handle, &reading, self.now, STEP) {
                Steering::Leave | Steering::Sleep => {}
                Steering::Shift(motion) | Steering::Jump(motion) => *body = motion,
            }
            body.pose = body.pose.moved(body.velocity * STEP);
            assert!(body.pose.position.is_finite() && body.pose.rotation.is_finite());
            self.session.values(*handle, self.now);
            self.session.take_controls(*handle, [7].into_iter().collect(), self.now, STEP);
            self.session.obey_driver(*handle);
            assert!(
                self.session.take_state(*handle, STEP).is_none_or(|it| it.1.motion().is_sane())
            );
        }
        self.session.flush(self.now);
        while self.session.poll_transmit().is_some() || self.session.poll_event().is_some() {}
    }
}
