//! Client 3 sends the host bad input, while the host's and client 2's cars must keep moving.

use glam::DVec3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use vehicle_replica_core::model::{
    Crash, Crossing, DropReason, Handle, Impulse, Motion, SharedTime,
};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::{
    MAX_PACKET_BYTES, MAX_RELIABLE_BYTES, Message, PacketReader, VERSION,
};

use crate::fixture::{Game, HOST};
use crate::packets::{BARE_HEADER, forged, sealed};

/// The ledger's number of client 3's own car.
const OWN_CAR: u16 = 2;

pub struct Siege {
    pub game: Game,
    honest: [Handle; 2],
    /// What client 3 has really sent in the last second.
    genuine: Vec<Vec<u8>>,
    sequence: u16,
    size: usize,
}

impl Siege {
    pub fn new(seed: u64) -> Self {
        let mut game = Game::new(0.1, seed, 0.0);
        game.link.conditions.loss = 0.0;
        game.join(2, 60.0);
        game.join(3, 60.0);
        let honest = [game.spawn("host's", HOST), game.spawn("honest", 2)];
        game.spawn("own", 3);
        game.run(3.0);
        let genuine = game.overhear(3, HOST, 1.0);
        // From here on, the test speaks for it.
        game.peer(3).next_tick = f64::INFINITY;
        game.run(0.1);
        game.peer(HOST).events.clear();
        let sequence =
            PacketReader::new(genuine.last().unwrap(), SharedTime(0.0)).unwrap().header.sequence;
        let size = size(&game);
        Self { game, honest, genuine, sequence, size }
    }

    /// Sends without letting time pass, and gives the reasons whose counts have gone up.
    pub fn burst(&mut self, lane: Lane, bytes: &[u8]) -> Vec<DropReason> {
        let host = self.game.peer(HOST);
        let before = host.session.stats();
        host.inject(3, lane, bytes);
        let after = host.session.stats();
        let reasons = DropReason::ALL.into_iter().map(|(reason, _)| reason);
        reasons.filter(|reason| after.dropped(*reason) > before.dropped(*reason)).collect()
    }

    fn send(&mut self, lane: Lane, bytes: &[u8]) -> Vec<DropReason> {
        let reasons = self.burst(lane, bytes);
        self.game.run(0.005);
        reasons
    }

    fn forge(&mut self, ahead: f64, id: u16) -> Vec<u8> {
        self.sequence = self.sequence.wrapping_add(1);
        forged(self.sequence, self.game.peer(HOST).local.0 + ahead, id)
    }

    /// A genuine packet without its checksum, numbered as the next.
    fn next_genuine(&mut self, which: Index) -> Vec<u8> {
        let mut bytes = which.get(&self.genuine).clone();
        self.sequence += 1;
        bytes[..2].copy_from_slice(&self.sequence.to_be_bytes());
        bytes.truncate(bytes.len() - 2);
        bytes
    }

    pub fn assert_unharmed(mut self) {
        for _ in 0..5 {
            self.game.run(0.1);
            for (peer, car) in [(2, self.honest[0]), (HOST, self.honest[1])] {
                assert!(self.game.gap(peer, car).abs() < 0.15, "{}", self.game.gap(peer, car));
            }
        }
        let events = &self.game.peer(HOST).events;
        assert!(events.len() <= 30, "{} events, first {:?}", events.len(), events[0]);
        assert!(size(&self.game) < 2 * self.size, "{} from {}", size(&self.game), self.size);
    }
}

/// Stands in for the host's memory: its debug output lists every item of every collection.
fn size(game: &Game) -> usize {
    format!("{:?}", game.machines[&HOST].session).len()
}

fn message(id: impl Strategy<Value = u16>) -> impl Strategy<Value = Message> {
    (id, 0..11).prop_map(|(id, kind)| match kind {
        0 => Message::Seat { id, enter: true },
        1 => Message::Value { id, name: 0, bytes: vec![7; 20] },
        2 => Message::Close { id },
        3 => {
            Message::Place { id, epoch: 1, time: 4.0, motion: Motion::default(), is_centre: false }
        }
        4 => Message::Crossed { id, crossing: Crossing { gate: 1, time: 4.0, is_forwards: true } },
        5 => Message::Impulse {
            id,
            number: 1,
            impulse: Impulse { push: DVec3::X, position: DVec3::ZERO },
            is_past: false,
        },
        6 => Message::Claim { id, epoch: 0, by: OWN_CAR, time: 4.0 },
        7 => Message::Rebuffed { id },
        8 => Message::Sight { id, is_concealed: true },
        9 => {
            let crash = Crash { time: 4.0, position: DVec3::ZERO, closing_speed: 9.0 };
            Message::Crashed { first: id, second: id ^ 1, crash }
        }
        _ => Message::Entry { id, key: "honest".into(), authority: 3, driver: 3, epoch: 1 },
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        max_shrink_iters: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_bytes_are_dropped(seed: u64, noise in vec(vec(any::<u8>(), 0..200), 100)) {
        let mut siege = Siege::new(seed);
        for bytes in noise {
            prop_assert_eq!(siege.send(Lane::Unreliable, &bytes), [DropReason::Malformed]);
            prop_assert_eq!(siege.send(Lane::Reliable, &bytes).len(), 1);
        }
        siege.assert_unharmed();
    }

    #[test]
    fn random_records_behind_a_good_header_are_dropped(
        seed: u64,
        noise in vec(vec(any::<u8>(), 40..1000), 50),
    ) {
        let mut siege = Siege::new(seed);
        for bytes in noise {
            let packet = [&siege.forge(0.0, OWN_CAR)[..BARE_HEADER], &bytes].concat();
            prop_assert!(!siege.send(Lane::Unreliable, &sealed(&packet)).is_empty());
        }
        siege.assert_unharmed();
    }

    #[test]
    fn truncated_input_is_malformed(
        seed: u64,
        cuts in vec((any::<Index>(), message(0..3_u16)), 50),
    ) {
        let mut siege = Siege::new(seed);
        for (cut, message) in cuts {
            let (packet, message) = (siege.forge(0.0, OWN_CAR), message.encode());
            // With a new checksum, somewhere in the record after the header.
            let resealed = sealed(&packet[..BARE_HEADER + 1 + cut.index(packet.len() - BARE_HEADER - 3)]);
            for (lane, bytes) in [
                (Lane::Unreliable, &packet[..cut.index(packet.len())]),
                (Lane::Unreliable, &resealed),
                (Lane::Reliable, &message[..cut.index(message.len())]),
            ] {
                prop_assert_eq!(siege.send(lane, bytes), [DropReason::Malformed]);
            }
        }
        siege.assert_unharmed();
    }

    #[test]
    fn a_flipped_bit_is_caught_and_with_a_valid_checksum_harms_nobody_else(
        seed: u64,
        flips in vec(any::<(Index, Index)>(), 200),
    ) {
        let mut siege = Siege::new(seed);
        for (which, bit) in flips {
            let mut bytes = siege.next_genuine(which);
            let (mut damaged, bit) = (sealed(&bytes), bit.index(bytes.len() * 8));
            bytes[bit / 8] ^= 1 << (bit % 8);
            damaged[bit / 8] ^= 1 << (bit % 8);
            prop_assert_eq!(siege.send(Lane::Unreliable, &damaged), [DropReason::Malformed]);
            siege.send(Lane::Unreliable, &sealed(&bytes));
        }
        siege.assert_unharmed();
    }

    #[test]
    fn viewpoints_in_any_name_and_number_harm_nobody(
        seed: u64,
        claims in vec((any::<i32>(), proptest::array::uniform3(proptest::num::f64::ANY)), 300),
    ) {
        let mut siege = Siege::new(seed);
        for (peer, position) in claims {
            let position = DVec3::from(position);
            let message = Message::Viewpoint { peer, position: Some(position) };
            let reasons = siege.send(Lane::Reliable, &message.encode());
            prop_assert_eq!(reasons.is_empty(), position.length() < Motion::MAX_DISTANCE);
        }
        siege.assert_unharmed();
    }

    #[test]
    fn oversized_input_is_dropped(seed: u64, excess in vec(1..50_000_usize, 5)) {
        let mut siege = Siege::new(seed);
        let limit = siege.game.peer(HOST).session.settings().rules.max_reliable_bytes;
        for excess in excess {
            let value = Message::Value { id: OWN_CAR, name: 0, bytes: vec![0; limit + excess] };
            for (lane, bytes) in [
                (Lane::Unreliable, sealed(&vec![VERSION; MAX_PACKET_BYTES + excess - 2])),
                (Lane::Reliable, vec![VERSION; MAX_RELIABLE_BYTES + 16 + excess]),
                (Lane::Reliable, value.encode()),
            ] {
                prop_assert_eq!(siege.send(lane, &bytes), [DropReason::Oversized]);
            }
        }
        siege.assert_unharmed();
    }

    #[test]
    fn replayed_packets_are_dropped(seed: u64, picks in vec(any::<Index>(), 50)) {
        let mut siege = Siege::new(seed);
        for reason in [DropReason::Duplicate, DropReason::Stale] {
            for pick in &picks {
                let bytes = pick.get(&siege.genuine).clone();
                prop_assert_eq!(siege.send(Lane::Unreliable, &bytes), [reason]);
            }
            // After this they are too far back to be remembered.
            siege.sequence += 200;
            let later = siege.forge(0.0, OWN_CAR);
            siege.send(Lane::Unreliable, &later);
        }
        siege.assert_unharmed();
    }

    #[test]
    fn future_dated_packets_are_dropped(seed: u64, powers in vec(-0.9..4.7_f64, 100)) {
        let mut siege = Siege::new(seed);
        for power in powers {
            let bytes = siege.forge(10_f64.powf(power), OWN_CAR);
            prop_assert_eq!(siege.send(Lane::Unreliable, &bytes), [DropReason::FutureDated]);
        }
        siege.assert_unharmed();
    }

    #[test]
    fn unknown_ids_are_dropped(
        seed: u64,
        input in vec((3..16_384_u16, message(3..16_384_u16)), 100),
    ) {
        let mut siege = Siege::new(seed);
        for (id, message) in input {
            let bytes = siege.forge(0.0, id);
            prop_assert_eq!(siege.send(Lane::Unreliable, &bytes), [DropReason::UnknownVehicle]);
            let reason = match message {
                Message::Seat { .. } | Message::Value { .. } | Message::Claim { .. } => DropReason::UnknownVehicle,
                _ => DropReason::NotAuthority,
            };
            prop_assert_eq!(siege.send(Lane::Reliable, &message.encode()), [reason]);
        }
        siege.assert_unharmed();
    }

    #[test]
    fn a_flood_of_hijacks_is_cut_off_at_the_stated_rates(seed: u64, per_tick in 80..160_usize) {
        let mut siege = Siege::new(seed);
        let close = Message::Close { id: 1 }.encode();
        let mut heard = [0, 0];
        for _ in 0..120 {
            for _ in 0..per_tick {
                let packet = siege.forge(0.0, 1);
                let input = [(Lane::Unreliable, &packet), (Lane::Reliable, &close)];
                for (heard, (lane, bytes)) in heard.iter_mut().zip(input) {
                    let reasons = siege.burst(lane, bytes);
                    *heard += usize::from(reasons != [DropReason::Flood]);
                    prop_assert!(matches!(reasons[..], [DropReason::Flood | DropReason::NotAuthority]));
                }
            }
            siege.game.run(1.0 / 60.0);
        }
        // A burst of 2,000 of each, and two seconds at 2,000 and at 200 a second.
        prop_assert!((5800..=6000).contains(&heard[0]) && (2300..=2400).contains(&heard[1]), "{heard:?}");
        siege.assert_unharmed();
    }
}
