//! A whole session, as host or client, fed any bytes between its ticks: it does not panic, and
//! hands the physics engine only finite numbers.

#![no_main]

use vehicle_replica_core::model::{
    Controls, Event, Handle, LocalTime, Motion, PeerId, Reading, State, Steering,
    USUAL_HOST as HOST, Verdict, Viewers,
};
use vehicle_replica_core::net::{Lane, Transport};
use vehicle_replica_core::roster::Listing;
use vehicle_replica_core::session::Session;
use vehicle_replica_core::vehicle::Request;
use vehicle_replica_core::wire::{Allegiance, Echo, Header, Message, PacketWriter, VERSION};
use vehicle_replica_fuzz::sealed;

const STEP: f64 = 1.0 / 60.0;
const CLIENT: PeerId = 2;

// The first byte chooses the role. Then come steps: a byte of choices, a length, and the bytes. With no
// bytes, a peer leaves or arrives.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((role, mut input)) = input.split_first() else { return };
    let mut machine = Machine::new(if role & 1 == 0 { HOST } else { CLIENT }, role & 4 != 0);
    machine.session.configure_peer(|it| it.rules.checks.enforced = role & 2 != 0);
    while let [choices, length, rest @ ..] = input {
        let bytes;
        (bytes, input) = rest.split_at(rest.len().min((*length).into()));
        let from = PeerId::from(choices & 3) + 1;
        match choices >> 2 & 3 {
            0 if bytes.is_empty() => machine.session.peer_left(from, machine.now),
            1 if bytes.is_empty() && from != machine.id => machine.session.peer_arrived(from),
            0 => machine.receive(from, Lane::Reliable, bytes),
            1 => machine.receive(from, Lane::Reliable, &[&[VERSION], bytes].concat()),
            2 => machine.receive(from, Lane::Unreliable, &sealed(bytes)),
            _ => machine.receive_records(from, bytes),
        }
        (0..choices >> 4).for_each(|_| machine.tick());
    }
});

struct Machine {
    id: PeerId,
    session: Session,
    bodies: Vec<(Handle, Motion)>,
    now: LocalTime,
    sequence: u16,
}

impl Machine {
    /// One of three peers in a mesh, with a car each, which the host simulates if it is `served`. Else
    /// the first is a prop.
    fn new(id: PeerId, served: bool) -> Self {
        let mut machine = Self {
            id,
            session: Session::default(),
            bodies: Vec::new(),
            now: LocalTime(0.0),
            sequence: 0,
        };
        machine.session.connect(Some(Transport { is_mesh: true, ..Transport::star(id) }));
        let allegiance = Allegiance { host: HOST, is_heir: false, term: 0 };
        let greeting = match id {
            HOST => Message::Hello { sent: 0.0, allegiance },
            _ => Message::Welcome { greeting: Default::default(), allegiance },
        };
        for peer in (1..=3).filter(|peer| *peer != id) {
            machine.session.peer_arrived(peer);
            machine.receive(peer, Lane::Reliable, &greeting.encode());
        }
        for authority in 1..=3 {
            let key = authority.to_string();
            let handle = machine.session.add_vehicle(&key, authority).unwrap();
            machine.session.configure(handle, |config| {
                (config.terms.expected_top_speed, config.control_count) = (50.0, 1);
                (config.terms.starts_with_driver, config.terms.is_served) = (true, served);
                if authority == HOST && !served {
                    (config.terms.starts_with_driver, config.terms.is_prop) = (false, true);
                }
                config.has_step_function = served && authority == CLIENT;
            });
            machine.session.list_values(handle, vec![Listing { name: 0, node: None }]);
            if served && authority == 3 {
                let viewers = Viewers { is_restricted: true, peers: [HOST].into() };
                machine.session.set_viewers(handle, viewers);
            }
            machine.bodies.push((handle, Motion::default()));
            if id != HOST {
                let id = authority as u16 - 1;
                let (driver, authority) = (authority, if served { HOST } else { authority });
                let entry = Message::Entry { id, key, authority, driver, epoch: 0 };
                machine.receive(HOST, Lane::Reliable, &entry.encode());
            }
        }
        if id != HOST {
            for message in [Message::Routing { is_relayed: false }, Message::Complete] {
                machine.receive(HOST, Lane::Reliable, &message.encode());
            }
        }
        machine.tick();
        machine
    }

    fn receive(&mut self, from: PeerId, lane: Lane, bytes: &[u8]) {
        self.session.handle_bytes(from, lane, bytes, self.now, self.now);
    }

    /// Puts an honest header in front.
    fn receive_records(&mut self, from: PeerId, records: &[u8]) {
        self.sequence += 1;
        let time = self.session.at(self.now).shared;
        let header = Header {
            sequence: self.sequence,
            time,
            echo: Some(Echo { sequence: self.sequence / 2, held: 0.0, breaks: 0 }),
            ..Header::default()
        };
        let mut packet = PacketWriter::new(&header, Vec::new());
        packet.push(records);
        self.receive(from, Lane::Unreliable, &packet.finish());
    }

    fn tick(&mut self) {
        self.now = self.now + STEP;
        self.session.tick(self.now, STEP);
        if self.sequence % 2 == 1 {
            self.session.note_touches(self.bodies[0].0, 1.0, &[self.bodies[1].0], self.now);
        }
        for (handle, body) in &mut self.bodies {
            let reading = Reading { motion: *body, mass: 1200.0, ..Reading::default() };
            match self.session.step(*handle, &reading, self.now) {
                Steering::Leave | Steering::Sleep => {}
                Steering::Shift(motion) | Steering::Jump(motion) => *body = motion,
            }
            body.pose = body.pose.moved(body.velocity * STEP);
            assert!(body.pose.position.is_finite() && body.pose.rotation.is_finite());
            self.session.commands(*handle, self.now);
            let (now, controls) = (self.session.at(self.now), Controls::from_iter([7]));
            self.session.take_controls(*handle, controls.clone(), self.now);
            let vehicle = self.session.vehicle_mut(*handle);
            if let Some(state) = State::new(body, []) {
                vehicle.begin_function(state, &controls, &now, &now);
            }
            while let Request::Step(state, _) = self.session.poll_request(*handle, &controls) {
                assert!(state.motion().is_sane());
                self.session.vehicle_mut(*handle).answer(Some(state));
            }
        }
        self.session.flush(self.now);
        while let Some(event) = self.session.poll_event() {
            match event {
                Event::TeleportAsked(handle, ..) => {
                    self.session.judge_teleport(handle, Verdict::Unasked, self.now)
                }
                Event::Value { handle, client: Some(client), name, bytes } => {
                    self.session.judge_value(
                        handle,
                        (client, name, bytes),
                        Verdict::Allowed,
                        self.now,
                    );
                }
                _ => {}
            }
        }
        while self.session.poll_transmit().is_some() {}
    }
}
