use vehicle_replica_core::HOST;
use vehicle_replica_core::session::Handle;
use vehicle_replica_core::snapshot::Snapshot;
use vehicle_replica_core::values::Values;

use crate::fixture::Game;
use crate::packets::records;

/// Client 2 drives a car, and the host one at each of these distances to its side.
pub fn convoy(distances: impl IntoIterator<Item = f64>) -> (Game, Vec<Handle>) {
    let mut game = Game::new(0.1, 1, 0.0);
    game.link.conditions.loss = 0.0;
    game.join(2, 60.0);
    let own = game.spawn("own", 2);
    game.peer(HOST).session.inputs_mut(own).starts_with_driver = true;
    let spawn = |distance: f64| {
        let car = game.spawn(&format!("at {distance}"), HOST);
        game.peer(HOST).poses.get_mut(&car).unwrap().position.z = distance;
        car
    };
    let cars = distances.into_iter().map(spawn).collect();
    game.run(4.0);
    (game, cars)
}

fn counts(game: &mut Game, cars: &[Handle]) -> Vec<u64> {
    cars.iter().map(|car| game.peer(2).snapshots(*car)).collect()
}

#[test]
fn rates_fall_with_distance_but_not_below_two_a_second() {
    let (mut game, cars) = convoy([10.0, 45.0, 75.0, 100.0, 5000.0]);
    let before = counts(&mut game, &cars);
    game.run(10.0);
    let after = counts(&mut game, &cars);
    let rates: Vec<_> =
        after.iter().zip(before).map(|(new, old)| (new - old) as f64 / 10.0).collect();
    for (rate, expected) in rates.iter().zip([20.0, 20.0, 8.9, 5.0, 2.0]) {
        assert!((rate / expected - 1.0).abs() < 0.15, "{rates:?}");
    }
}

#[test]
fn a_tight_budget_is_kept_and_starves_no_car() {
    // Unchecked, these would take about 16 kB a second.
    let (mut game, cars) = convoy((1..=60).map(|index| f64::from(index * index) / 10.0));
    game.peer(HOST).session.settings.bytes_per_second = 4000.0;
    game.run(3.0);
    for _ in 0..5 {
        let before = counts(&mut game, &cars);
        let bytes: usize = game.overhear(HOST, 2, 4.0).iter().map(Vec::len).sum();
        assert!((14_000..=16_400).contains(&bytes), "{bytes} bytes in 4 s");
        let after = counts(&mut game, &cars);
        assert!(after.iter().zip(&before).all(|(new, old)| new > old), "{before:?} {after:?}");
    }
}

/// For each record that the host sends in `seconds`, which of its two values it carries.
fn carried(game: &mut Game, seconds: f64) -> Vec<[bool; 2]> {
    const LEFT_OUT: i32 = -999;
    let base = Snapshot { values: values([LEFT_OUT; 2]), ..Snapshot::default() };
    let packets = game.overhear(HOST, 2, seconds);
    let records = packets.iter().flat_map(|bytes| records(bytes, game.now, &base));
    records.map(|record| [0, 1].map(|at| record.snapshot.values.steps()[at] != LEFT_OUT)).collect()
}

fn values(steps: [i32; 2]) -> Values {
    let mut values = Values::new(1);
    steps.into_iter().for_each(|step| values.push(step));
    values
}

fn car_with_values() -> (Game, Handle) {
    let (mut game, cars) = convoy([10.0]);
    for id in [HOST, 2] {
        game.peer(id).session.inputs_mut(cars[0]).values = values([5, 6]);
    }
    game.run(1.0);
    (game, cars[0])
}

#[test]
fn unchanged_values_are_sent_only_in_the_refresh_once_a_second() {
    let records = carried(&mut car_with_values().0, 10.0);
    let count = |which| records.iter().filter(|record| **record == which).count();
    assert!((9..=10).contains(&count([true; 2])), "{records:?}");
    assert!(count([false; 2]) >= 189 && count([true; 2]) + count([false; 2]) == records.len());
}

#[test]
fn a_changed_value_is_sent_until_it_is_acknowledged() {
    let (mut game, car) = car_with_values();
    game.link.black_out(game.now + 0.7);
    game.peer(HOST).session.inputs_mut(car).values = values([5, 7]);
    let lost = carried(&mut game, 0.7);
    assert!(lost.len() >= 13 && lost.iter().all(|[_, changed]| *changed), "{lost:?}");
    assert!(lost.iter().filter(|[unchanged, _]| *unchanged).count() <= 1, "{lost:?}");
    game.run(0.4);
    let client = game.peer(2);
    assert_eq!(client.session.values(car, client.local).unwrap().later.steps(), [5, 7]);
    assert!(!carried(&mut game, 1.0).contains(&[false, true]));
}
