//! A mesh's game is passed on again and again, and always ends with one host.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vehicle_replica_core::model::{Event, Handle, PeerId, Pose, Verdict};

use crate::fixture::{Game, HOST};
use crate::hosts::{hosts, mesh};

const TICK: f64 = 1.0 / 60.0;

/// Has `from` pass the game on, once it has become the host.
fn pass(game: &mut Game, from: PeerId, to: PeerId, delay: f64) {
    let deadline = game.now + 10.0;
    while game.peer(from).session.host() != from {
        assert!(game.now < deadline, "{from} never became the host: {:?}", hosts(game));
        game.run(TICK);
    }
    game.run(delay);
    let host = game.peer(from);
    host.session.name_host(to, host.local).unwrap();
}

/// Adds a peer that has the cars of these `drivers`.
fn join(game: &mut Game, id: PeerId, drivers: &[PeerId]) {
    let machine = game.join(id, 60.0);
    for &driver in drivers {
        let car = machine.session.add_vehicle(&driver.to_string(), driver).unwrap();
        machine.poses.insert(car, Pose::default());
    }
}

/// Checks that all follow one host, whose ledger reaches them, and that nobody has complained.
fn assert_one_game(game: &mut Game, cars: &[Handle], label: &str) -> PeerId {
    for _ in 0..8 {
        game.run(1.0);
        // The cars of a peer that has stalled make up the way in one jump.
        for machine in game.machines.values_mut() {
            for car in cars {
                machine.session.judge_teleport(*car, Verdict::Allowed, machine.local);
            }
        }
    }
    let all = hosts(game);
    assert!(all.iter().all(|host| *host == all[0]), "{label}: hosts {all:?}");
    let host = game.peer(all[0]);
    host.session.as_host(host.local, |host| host.post("roll call", Some(1))).unwrap();
    game.run(2.0);
    for (&id, machine) in &game.machines {
        let notices = machine.session.register().notices();
        assert_eq!(notices.under("roll call").count(), 1, "{label}: {id} hears no host");
        let is_bad = |it: &&Event| matches!(it, Event::Violation { .. } | Event::Problem(..));
        assert_eq!(machine.events.iter().find(is_bad), None, "{label}: on {id}");
        let error = game.clock_error(id);
        assert!(error.abs() < 0.01, "{label}: the clock of {id} is off by {error} s");
        for car in cars {
            let gap = game.gap_at_same_time(id, *car);
            assert!(gap.abs() < 0.2, "{label}: {id} has {car:?} {gap} m off");
        }
    }
    all[0]
}

#[test]
fn the_last_peer_that_is_named_hosts_however_quick_the_passes() {
    let chains: [&[PeerId]; 5] =
        [&[2, 3], &[2, 1], &[3, 2, 1], &[4, 3, 2], &[2, 1, 2, 1, 4, 1, 3, 4]];
    for chain in chains {
        for (seed, delay) in (0..).zip([0.0, 0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.1]) {
            let (mut game, cars) = mesh(&[1, 2, 3, 4], seed);
            game.run(3.0);
            let mut host = HOST;
            for &next in chain {
                pass(&mut game, host, next, delay);
                host = next;
            }
            let label = format!("{chain:?} after {delay} s");
            assert_eq!(assert_one_game(&mut game, &cars, &label), host, "{label}");
        }
    }
}

#[test]
fn a_game_that_is_passed_to_a_peer_who_is_still_joining_goes_on() {
    let (mut game, cars) = mesh(&[1, 2, 3], 1);
    game.run(3.0);
    let host = game.peer(HOST);
    host.session.as_host(host.local, |host| host.post("weather", Some(3))).unwrap();
    join(&mut game, 4, &[1, 2, 3]);
    pass(&mut game, HOST, 4, 0.0);
    assert_eq!(assert_one_game(&mut game, &cars, "to a newcomer"), 4);
    assert!(game.peer(2).session.register().notices().under("weather").eq([("", 3)]));
}

#[test]
fn one_host_is_left_though_peers_join_leave_and_stall_between_the_passes() {
    for seed in 0..300 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let (mut game, cars) = mesh(&[1, 3, 5, 7, 9], seed);
        game.run(3.0);
        let mut newcomers = vec![2, 8, 4];
        for _ in 0..8 {
            let ids: Vec<_> = game.machines.keys().copied().collect();
            let anyone = ids[random.random_range(0..ids.len())];
            match random.random_range(0..10) {
                0 if ids.len() > 3 => game.leave(anyone),
                1 if !newcomers.is_empty() => {
                    join(&mut game, newcomers.remove(0), &[1, 3, 5, 7, 9])
                }
                2 => game.peer(anyone).next_tick += random.random_range(0.1..2.0),
                _ => {
                    let mut machines = game.machines.iter_mut();
                    if let Some((_, host)) = machines.find(|(id, it)| it.session.host() == **id) {
                        host.session.name_host(anyone, host.local).unwrap();
                    }
                }
            }
            game.run(random.random_range(0.0..0.25));
        }
        assert_one_game(&mut game, &cars, &format!("seed {seed}"));
    }
}
