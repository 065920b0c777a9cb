//! What honest players do is never taken for cheating, with checks enforced.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use vehicle_replica_core::model::{
    DropReason, Event, Handle, NOBODY, PeerId, Pose, SeatTerms, Violation,
};
use vehicle_replica_core::net::Lane;

use crate::fixture::{Game, HOST, Machine, SPEED};
use crate::ledger::three_peers;
use crate::packets::forged;

const CARS: usize = 4;

fn violations(game: &mut Game) -> Vec<(PeerId, Violation)> {
    let violation = |event| match event {
        Event::Violation { peer, violation, .. } => Some((peer, violation)),
        _ => None,
    };
    game.machines.values_mut().flat_map(|it| it.events.drain(..)).filter_map(violation).collect()
}

/// Players come, go, crash and come back, change seats, stall and reload, and so does the host.
struct Churn {
    game: Game,
    random: Pcg64Mcg,
    is_served: bool,
    next_id: PeerId,
    /// Each car's key and first authority. Its handle is its index.
    cars: Vec<(String, PeerId)>,
    /// What each peer has yet to do, and when: renew a car's node, or notice that a peer has gone.
    pending: Vec<(f64, PeerId, Result<usize, PeerId>)>,
}

impl Churn {
    fn join(&mut self, player: PeerId) {
        let id = self.next_id;
        self.next_id += 1;
        let machine = self.game.join(id, 60.0);
        machine.pace += self.random.random_range(-2e-4..2e-4);
        machine
            .session
            .configure_peer(|it| (it.rules.checks.enforced, it.recording.seconds) = (true, 0.0));
        self.cars.iter().for_each(|car| add(machine, car, self.is_served));
        let host = self.game.peer(HOST);
        host.session
            .as_host(host.local, |host| host.set_player_key(id, &player.to_string()))
            .unwrap();
    }

    fn act(&mut self) {
        let (ids, now): (Vec<_>, _) = (self.game.machines.keys().copied().collect(), self.game.now);
        let (anyone, client) = (
            ids[self.random.random_range(0..ids.len())],
            ids[self.random.random_range(1..ids.len())],
        );
        let index = self.random.random_range(0..CARS);
        let (choice, delay) = (self.random.random_range(0..30), self.random.random_range(0.0..4.0));
        let machine = self.game.peer(if choice < 20 { anyone } else { HOST });
        let car = handle(machine, index);
        match choice {
            0..18 => machine.session.use_seat(car, choice < 11, machine.local),
            18..20 => machine.next_tick += delay,
            20..24 => machine.session.assign_driver(car, anyone, machine.local).unwrap(),
            24..27 => {
                // A new car for someone, who may have gone already, or the same car anew.
                if choice > 24 {
                    self.cars[index] = (
                        format!("{now}"),
                        if choice == 25 { anyone } else { self.next_id - 5 }.max(HOST),
                    );
                }
                let delays = ids
                    .iter()
                    .map(|id| (now + self.random.random_range(0.0..delay), *id, Ok(index)));
                self.pending.extend(delays);
            }
            _ => {
                self.game.machines.remove(&client);
                self.game.link.remove(client);
                self.pending.push((now + delay, HOST, Err(client)));
                self.join(client % 3);
            }
        }
    }

    fn run(&mut self, seconds: f64) {
        self.game.run(seconds);
        for (_, id, job) in self.pending.extract_if(.., |(time, ..)| *time <= self.game.now) {
            match (self.game.machines.get_mut(&id), job) {
                (Some(machine), Ok(index)) => {
                    machine.session.remove_vehicle(handle(machine, index));
                    add(machine, &self.cars[index], self.is_served);
                }
                (Some(machine), Err(gone)) => machine.session.peer_left(gone, machine.local),
                (None, _) => {}
            }
        }
        assert_eq!(violations(&mut self.game), [], "after {:.1} s", self.game.now);
    }
}

fn handle(machine: &Machine, index: usize) -> Handle {
    *machine.poses.keys().nth(index).unwrap()
}

fn add(machine: &mut Machine, (key, authority): &(String, PeerId), is_served: bool) {
    let car = machine.session.add_vehicle(key, *authority).unwrap();
    let terms = SeatTerms {
        is_prop: false,
        is_served,
        starts_with_driver: true,
        is_locked: false,
        expected_top_speed: SPEED,
    };
    machine.session.configure(car, |config| (config.terms, config.control_count) = (terms, 1));
    let mut pose = Pose::default();
    (pose.position.x, pose.position.z) = (SPEED * machine.last_tick, 20.0 * car.index() as f64);
    machine.poses.insert(car, pose);
}

fn churn_for_an_hour(is_served: bool) {
    let (game, random) = (Game::empty(0.15, 3, false), Pcg64Mcg::seed_from_u64(3));
    let cars = (1..=CARS as PeerId).map(|id| (id.to_string(), id)).collect();
    let mut churn = Churn { game, random, is_served, next_id: HOST, cars, pending: Vec::new() };
    (churn.game.link.conditions.loss, churn.game.link.conditions.reordering) = (0.05, 0.02);
    (0..4).for_each(|player| churn.join(player - 1));
    while churn.game.now < 3600.0 {
        churn.act();
        (0..churn.random.random_range(1..40)).for_each(|_| churn.run(0.05));
    }
    (0..200).for_each(|_| churn.run(0.05));
    for (&id, machine) in &churn.game.machines {
        assert!(machine.poses.keys().all(|car| churn.game.gap(id, *car).abs() < 8.0), "on {id}");
    }
    assert!(churn.next_id > 200);
}

#[test]
fn an_hour_of_churn_raises_no_violation_where_drivers_simulate() {
    churn_for_an_hour(false);
}

#[test]
fn an_hour_of_churn_raises_no_violation_where_the_server_does() {
    churn_for_an_hour(true);
}

/// Three peers and a car that `driver` drives.
fn driven_by(driver: PeerId) -> (Game, Handle) {
    let mut game = three_peers();
    game.peer(HOST).session.configure_peer(|it| it.rules.checks.enforced = true);
    game.machines.values_mut().for_each(|it| add(it, &("car".into(), driver), false));
    let car = handle(game.peer(HOST), 0);
    game.run(4.0);
    (game, car)
}

#[test]
fn a_client_cannot_make_up_a_stall_of_the_host() {
    let (mut game, _) = driven_by(2);
    game.leave(3);
    let host = game.peer(HOST);
    host.inject(2, Lane::Unreliable, &forged(2000, host.local.0 + 20.0, 0));
    assert_eq!(host.session.stats().dropped(DropReason::FutureDated), 1);
    host.inject(2, Lane::Unreliable, &forged(2001, host.local.0 + 0.05, 0));
    game.run(0.02);
    assert_eq!(violations(&mut game), [(2, Violation::Jump)]);
}

#[test]
fn the_host_has_a_vehicle_until_its_peer_turns_up() {
    let (mut game, car) = driven_by(4);
    let seat = |game: &mut Game| game.peer(2).session.register().seat_of(car);
    assert_eq!((seat(&mut game).driver, seat(&mut game).authority), (NOBODY, HOST));
    add(game.join(4, 60.0), &("car".into(), 4), false);
    game.run(2.0);
    assert_eq!((seat(&mut game).driver, seat(&mut game).authority), (4, 4));
}

#[test]
fn the_host_has_a_vehicle_while_its_peer_is_silent_for_half_a_minute() {
    let (mut game, car) = driven_by(2);
    game.peer(2).next_tick += 40.0;
    let drivers = [29.0, 2.0, 15.0].map(|seconds| {
        game.run(seconds);
        game.peer(3).session.driver(car)
    });
    assert_eq!(drivers, [2, NOBODY, 2]);
}
