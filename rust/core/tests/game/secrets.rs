//! Transports on which a peer can send in another's name.

use vehicle_replica_core::model::{DropReason, Event, Handle, PeerId, Problem};
use vehicle_replica_core::net::{Lane, Transmit, Transport};
use vehicle_replica_core::wire::{Allegiance, Message, VERSION};

use crate::fixture::{Game, HOST, Tap};

/// Peers 1 to 3, each with a car.
fn game(wary: &[PeerId], is_mesh: bool) -> (Game, [Handle; 3]) {
    let mut game = Game::empty(0.1, 1, is_mesh);
    game.wary = wary.to_vec();
    for id in 1..=3 {
        game.join(id, 60.0);
    }
    let cars = [1, 2, 3].map(|id| game.spawn(&format!("car {id}"), id));
    (game, cars)
}

/// Whether each peer now gets snapshots of each other's car.
fn all_follow(game: &mut Game, cars: &[Handle]) -> bool {
    let counts = |game: &mut Game| -> Vec<u64> {
        let machines = game.machines.values();
        machines.flat_map(|it| cars.iter().map(|car| it.snapshots(*car))).collect()
    };
    let before = counts(game);
    game.run(1.0);
    counts(game).iter().zip(before).all(|(new, old)| *new >= old + 5)
}

fn hello(host: PeerId, term: u32) -> Vec<u8> {
    Message::Hello { sent: 0.0, allegiance: Allegiance { host, is_heir: true, term } }.encode()
}

#[test]
fn peers_play_together_whichever_of_them_ask_for_secrets() {
    for is_mesh in [false, true] {
        for wary in [&[1, 2, 3][..], &[1], &[2], &[2, 3]] {
            let (mut game, cars) = game(wary, is_mesh);
            game.link.conditions.loss = 0.0;
            game.run(0.6);
            assert!(game.peer(2).session.stats().peers > 0, "{wary:?} joins late");
            game.run(3.0);
            assert!(all_follow(&mut game, &cars), "{wary:?}");
        }
    }
}

#[test]
fn only_a_receiver_that_asks_for_a_secret_pays_for_one() {
    let smallest = |wary: &[PeerId]| {
        let mut game = Game::empty(0.1, 1, false);
        game.wary = wary.to_vec();
        game.join(1, 60.0);
        game.join(2, 60.0);
        game.run(5.0);
        game.overhear(2, HOST, 2.0).iter().map(Vec::len).min().unwrap()
    };
    assert_eq!([smallest(&[2]), smallest(&[1])], [smallest(&[]), smallest(&[]) + 8]);
}

/// Client 3 repeats all that it sends in the name of each other peer, and adds what would do most harm.
/// Returns how often that has changed a peer's host, its connections, or who has peer 2's `car`.
fn pose(game: &mut Game, car: Handle, seconds: f64) -> usize {
    let beliefs = |game: &mut Game| {
        [HOST, 2].map(|id| {
            let session = &game.peer(id).session;
            (session.host(), session.stats().peers, session.register().seat_of(car).authority)
        })
    };
    let mut changes = 0;
    for _ in 0..(seconds * 10.0) as usize {
        game.peer(3).tap = Some(Tap::default());
        game.run(0.1);
        let mut sent = game.peer(3).tap.take().unwrap().sent;
        let mut foreign = hello(1, 0);
        foreign[0] = VERSION + 1;
        let secret = Message::Secret { asked: Some([7; 8]), shown: Some([7; 8]) };
        let entry =
            Message::Entry { id: 1, key: "car 2".into(), authority: 3, driver: 3, epoch: 5 };
        let harm =
            [entry.encode(), Message::Goodbye.encode(), hello(3, 9), secret.encode(), foreign];
        sent.extend(harm.map(|bytes| Transmit { to: 0, lane: Lane::Reliable, bytes }));
        for Transmit { lane, bytes, .. } in sent {
            let before = beliefs(game);
            game.peer(HOST).inject(2, lane, &bytes);
            game.peer(2).inject(HOST, lane, &bytes);
            changes += usize::from(beliefs(game) != before);
        }
    }
    changes
}

#[test]
fn a_client_that_poses_as_others_from_the_start_changes_nothing() {
    for is_mesh in [false, true] {
        let (mut game, cars) = game(&[1, 2, 3], is_mesh);
        assert_eq!(pose(&mut game, cars[1], 6.0), 0);
        assert!(all_follow(&mut game, &cars));
        for id in [HOST, 2] {
            let session = &game.peer(id).session;
            assert_eq!((session.host(), session.register().seat_of(cars[1]).authority), (HOST, 2));
            assert!(session.stats().dropped(DropReason::Unverified) > 200);
        }
    }
}

#[test]
fn the_same_posing_works_where_nobody_asks_for_secrets() {
    let (mut game, cars) = game(&[], false);
    game.run(3.0);
    let changes = pose(&mut game, cars[1], 0.1);
    assert_eq!(game.peer(2).session.register().seat_of(cars[1]).authority, 3);
    assert!(changes > 0);
}

#[test]
fn a_peer_with_a_new_network_node_gets_and_gives_new_secrets() {
    for (wary, renewed) in [(&[1, 2, 3][..], 1), (&[1, 2, 3], 2), (&[1], 2), (&[2], 1), (&[1], 1)] {
        let (mut game, cars) = game(wary, false);
        game.run(3.0);
        let Game { machines, wary, .. } = &mut game;
        let machine = machines.get_mut(&renewed).unwrap();
        machine.session.say_goodbye(machine.local);
        let secret_seed = wary.contains(&renewed).then_some([99; 32]);
        game.run(0.02);
        let session = &mut game.peer(renewed).session;
        session.connect(Some(Transport { secret_seed, ..Transport::star(renewed) }));
        (1..=3).filter(|id| *id != renewed).for_each(|id| session.peer_arrived(id));
        game.run(5.0);
        let before = game.peer(2).snapshots(cars[0]);
        game.run(1.0);
        assert!(game.peer(2).snapshots(cars[0]) > before, "{:?}, {renewed}", game.wary);
    }
}

#[test]
fn another_version_is_reported_though_it_shows_no_secret() {
    let (mut game, _) = game(&[1], false);
    let mut foreign = hello(1, 0);
    foreign[0] = VERSION - 1;
    game.peer(HOST).inject(2, Lane::Reliable, &foreign);
    game.run(0.02);
    let problem = Problem::Version { peer: 2, version: VERSION - 1, ours: VERSION };
    assert!(game.peer(HOST).events.contains(&Event::Problem(None, problem)));
}

#[test]
fn a_flood_in_anothers_name_is_not_passed_on_to_that_peer() {
    let (mut game, _) = game(&[1], false);
    game.run(2.0);
    for _ in 0..10_000 {
        game.peer(HOST).inject(2, Lane::Reliable, &Message::Goodbye.encode());
    }
    let answers = std::iter::from_fn(|| game.peer(HOST).session.poll_transmit()).count();
    assert!((1..=200).contains(&answers), "{answers}");
}
