//! A mesh whose host leaves, or is not peer 1.

use vehicle_replica_core::model::{
    Event, Handle, LocalTime, NOBODY, PeerId, Problem, property_name,
};
use vehicle_replica_core::roster::Listing;

use crate::fixture::{Game, HOST};

/// `var_to_bytes(number)`.
fn integer(number: u8) -> Vec<u8> {
    vec![2, 0, 0, 0, number, 0, 0, 0]
}

/// Each peer drives a car. Their own clocks are far apart, and so are their ticks.
pub fn mesh(ids: &[PeerId], seed: u64) -> (Game, Vec<Handle>) {
    let mut game = Game::empty(0.1, seed, true);
    for &id in ids {
        let machine = game.join(id, 60.0);
        (machine.local, machine.pace) =
            (LocalTime(f64::from(id) * 100.0), 1.0 + f64::from(id) * 1e-5);
        game.run(0.007);
    }
    let cars: Vec<_> = ids.iter().map(|id| game.spawn(&id.to_string(), *id)).collect();
    for machine in game.machines.values_mut() {
        for car in &cars {
            machine.session.configure(*car, |config| config.terms.starts_with_driver = true);
            machine
                .session
                .list_values(*car, vec![Listing { name: property_name("livery"), node: Some(1) }]);
        }
    }
    (game, cars)
}

pub fn hosts(game: &Game) -> Vec<PeerId> {
    game.machines.values().map(|machine| machine.session.host()).collect()
}

/// Runs on, and checks in each tick that no car hides or jumps and that no clock steps.
fn run_smoothly(game: &mut Game, cars: &[Handle], seconds: f64) {
    let clocks = |game: &Game| -> Vec<_> {
        let ticks = game.machines.values().map(|it| it.session.last_tick());
        ticks.flat_map(|it| [it.shared.0 - it.local.0, it.world.0 - it.local.0]).collect()
    };
    game.machines.values_mut().for_each(|machine| machine.events.clear());
    for _ in 0..(seconds * 60.0) as u32 {
        let before = clocks(game);
        game.run(1.0 / 60.0);
        for (before, after) in before.into_iter().zip(clocks(game)) {
            assert!((after - before).abs() < 0.002, "a clock has stepped by {}", after - before);
        }
        for (id, machine) in &game.machines {
            let is_bad = |it: &&Event| {
                matches!(it, Event::Teleported(_) | Event::Violation { .. } | Event::Problem(..))
            };
            assert_eq!(machine.events.iter().find(is_bad), None, "on {id}");
            assert!(cars.iter().all(|car| !machine.session.vehicle(*car).is_hidden()), "on {id}");
        }
    }
}

#[test]
fn the_lowest_id_takes_over_with_no_jump_of_a_car_or_the_clock() {
    for seed in 0..10 {
        let (mut game, cars) = mesh(&[1, 4, 6, 9], seed);
        game.run(5.0);
        for (gone, heir) in [(1, 4), (4, 6)] {
            game.leave(gone);
            run_smoothly(&mut game, &cars, 5.0);
            for (&id, machine) in &game.machines {
                assert!(machine.events.contains(&Event::HostChanged(gone, heir)), "on {id}");
                let seat = machine.session.register().seat_of(cars[0]);
                assert_eq!((seat.driver, seat.authority), (NOBODY, heir));
                assert_eq!(machine.session.driver(cars[3]), 9);
                assert!(game.clock_error(id).abs() < 0.005);
                assert!(cars.iter().all(|car| game.gap(id, *car).abs() < 0.4));
            }
        }
    }
}

#[test]
fn a_host_can_hand_the_game_over_and_stay() {
    let (mut game, cars) = mesh(&[1, 2, 3], 1);
    game.run(5.0);
    let host = game.peer(HOST);
    host.session.name_host(3, host.local).unwrap();
    run_smoothly(&mut game, &cars, 4.0);
    assert_eq!(hosts(&game), [3; 3]);
    assert!(
        game.peer(HOST).session.vehicle(cars[0]).is_local() && game.gap(2, cars[0]).abs() < 0.3
    );
}

#[test]
fn a_client_cannot_make_itself_the_host() {
    let (mut game, cars) = mesh(&[1, 2, 3], 1);
    game.run(5.0);
    let rebel = game.peer(3);
    rebel.session.name_host(3, rebel.local).unwrap();
    game.run(3.0);
    assert_eq!(hosts(&game)[..2], [1, 1]);
    assert!(game.gap(2, cars[0]).abs() < 0.3);
}

#[test]
fn with_no_peer_1_it_says_what_to_set_and_then_works() {
    let (mut game, mut cars) = mesh(&[5, 7, 8], 1);
    cars.push(game.spawn("parked", HOST));
    game.run(10.0);
    for machine in game.machines.values() {
        let problems = machine.events.iter().filter(|it| matches!(it, Event::Problem(..)));
        assert!(problems.eq(&[Event::Problem(None, Problem::NoHost(HOST))]));
    }
    let host = game.peer(7);
    host.session.name_host(7, host.local).unwrap();
    game.run(4.0);
    assert_eq!(hosts(&game), [7; 3]);
    assert_eq!(game.peer(5).session.register().seat_of(cars[3]).authority, 7);
    assert!(cars.iter().all(|car| game.gap(8, *car).abs() < 0.3));
}

#[test]
fn values_notices_and_kept_seats_outlast_the_host() {
    let (mut game, cars) = mesh(&[1, 2, 3, 4], 1);
    game.run(2.0);
    let (host, livery) = (game.peer(HOST), property_name("livery"));
    host.session.publish_value(cars[0], livery, integer(7)).unwrap();
    host.session.as_host(host.local, |host| host.post("weather", Some(3))).unwrap();
    for (peer, name) in [(1, "ada"), (4, "grace")] {
        host.session.as_host(host.local, |host| host.set_player_key(peer, name)).unwrap();
    }
    game.leave(4);
    game.run(2.0);
    game.leave(HOST);
    // The first host's player comes back under the same id, and is no host now.
    for (id, name, car) in [(1, "ada", cars[0]), (5, "grace", cars[3])] {
        let machine = game.join(id, 60.0);
        (1..=4).for_each(|key| _ = machine.session.add_vehicle(&key.to_string(), key));
        machine.session.list_values(cars[0], vec![Listing { name: livery, node: Some(1) }]);
        game.run(2.0);
        let heir = game.peer(2);
        heir.session.as_host(heir.local, |host| host.set_player_key(id, name)).unwrap();
        game.run(1.0);
        let machine = game.peer(id);
        assert!(machine.session.is_driven_here(car));
        assert!(machine.session.register().notices().under("weather").eq([("", 3)]));
        let value = Event::Value { handle: cars[0], client: None, name: livery, bytes: integer(7) };
        assert!(machine.events.contains(&value));
    }
    assert_eq!(hosts(&game), [2; 4]);
}

#[test]
fn a_request_that_went_to_a_dead_host_is_answered_by_the_next() {
    let (mut game, cars) = mesh(&[1, 2, 3], 1);
    game.run(3.0);
    game.peer(HOST).next_tick = f64::INFINITY;
    for (id, car) in [(2, cars[1]), (3, cars[2])] {
        let client = game.peer(id);
        client.session.use_seat(car, false, client.local);
    }
    game.run(3.0);
    game.leave(HOST);
    game.run(2.0);
    assert!(cars.iter().all(|car| game.peer(3).session.driver(*car) == NOBODY));
}

#[test]
fn peers_that_each_name_themselves_accuse_nobody() {
    for seed in 0..20 {
        let mut game = Game::empty(0.1, seed, true);
        for id in [6, 5, 4, 7].into_iter().cycle().skip(seed as usize).take(3) {
            let machine = game.join(id, 60.0);
            machine.session.name_host(id, machine.local).unwrap();
            game.run([0.0, 0.03, 0.12, 0.4, 40.0][seed as usize % 5]);
        }
        let ids: Vec<_> = game.machines.keys().copied().collect();
        ids.iter().for_each(|id| _ = game.spawn(&id.to_string(), *id));
        game.run(45.0);
        let events = || game.machines.values().flat_map(|machine| &machine.events);
        assert!(!events().any(|it| matches!(it, Event::Violation { .. })), "seed {seed}");
        let is_told = events().any(|it| matches!(it, Event::Problem(_, Problem::OtherHost(_))));
        assert!(is_told || hosts(&game).iter().all(|it| *it == hosts(&game)[0]), "seed {seed}");
    }
}
