use vehicle_replica_core::model::{DropReason, Handle, Values};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::Message;

use crate::fixture::{Game, HOST};
use crate::packets::Listener;

/// Client 2 drives a car, and the host one at each of these distances to its side.
pub fn convoy(distances: impl IntoIterator<Item = f64>) -> (Game, Vec<Handle>) {
    let mut game = Game::new(0.1, 1, 0.0);
    game.link.conditions.loss = 0.0;
    game.join(2, 60.0);
    let own = game.spawn("own", 2);
    game.peer(HOST).session.configure(own, |it| it.terms.starts_with_driver = true);
    let spawn = |distance: f64| {
        let car = game.spawn(&format!("at {distance}"), HOST);
        // Or a car as steady as this would leave snapshots out.
        game.peer(HOST).session.configure(car, |it| it.profile.resend_error = 0.0);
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
    game.peer(HOST).session.configure_peer(|it| it.caps.each = 4000.0);
    game.run(3.0);
    for _ in 0..5 {
        let before = counts(&mut game, &cars);
        let bytes: usize = game.overhear(HOST, 2, 4.0).iter().map(Vec::len).sum();
        assert!((14_000..=16_400).contains(&bytes), "{bytes} bytes in 4 s");
        let after = counts(&mut game, &cars);
        assert!(after.iter().zip(&before).all(|(new, old)| new > old), "{before:?} {after:?}");
    }
}

fn values(steps: [i32; 2]) -> Values {
    steps.into_iter().collect()
}

/// A host's car with two values that client 2 is sent, and a listener that has heard all of that.
fn car_with_values() -> (Game, Handle, Listener) {
    let (mut game, cars) = convoy([10.0]);
    for id in [HOST, 2] {
        game.peer(id).session.vehicle_mut(cars[0]).set_values(&values([5000, 6000]));
    }
    let mut listener = Listener::default();
    sizes(&mut game, &mut listener, 1.0);
    (game, cars[0], listener)
}

/// The size of each record that the host sends in `seconds`.
fn sizes(game: &mut Game, listener: &mut Listener, seconds: f64) -> Vec<usize> {
    let packets = game.overhear(HOST, 2, seconds);
    packets.iter().flat_map(|bytes| listener.records(bytes, game.now)).map(|it| it.1).collect()
}

fn shown_values(game: &mut Game, car: Handle) -> Vec<i32> {
    let session = &game.peer(2).session;
    session.vehicle(car).sample(session.last_tick().world).unwrap().latest().steps()[..2].to_vec()
}

#[test]
fn what_the_receiver_can_predict_costs_next_to_nothing_despite_loss_and_reordering() {
    let (mut game, car, mut listener) = car_with_values();
    (game.link.conditions.loss, game.link.conditions.reordering) = (0.1, 0.1);
    let sizes = sizes(&mut game, &mut listener, 20.0);
    assert!(sizes.len() >= 399 && sizes.iter().all(|size| *size <= 10), "{sizes:?}");
    assert_eq!(game.peer(2).session.stats().dropped(DropReason::Incomplete), 0);
    assert!(game.gap(2, car).abs() < 0.1);
}

#[test]
fn the_first_record_after_an_outage_of_any_length_is_used() {
    for outage in [0.3, 0.7, 1.0, 1.3, 5.0] {
        let (mut game, car, _) = car_with_values();
        // The client's own car stops on the host meanwhile, and the other must not count as far.
        game.peer(HOST).session.configure(car, |it| it.profile.full_rate_distance = 500.0);
        game.link.black_out(game.now + outage);
        game.peer(HOST).session.vehicle_mut(car).set_values(&values([5000, 7]));
        game.run(outage + 0.15);
        assert_eq!(shown_values(&mut game, car), [5000, 7], "after {outage} s");
        assert_eq!(game.peer(2).session.stats().dropped(DropReason::Incomplete), 0);
    }
}

#[test]
fn a_receiver_that_has_lost_its_baselines_is_back_within_a_second() {
    let (mut game, car, _) = car_with_values();
    // An epoch that comes and goes, unknown to the sender, empties them.
    for epoch in [1, 0] {
        let entry =
            Message::Entry { id: 1, key: "at 10".into(), authority: HOST, driver: 0, epoch };
        game.peer(2).inject(HOST, Lane::Reliable, &entry.encode());
    }
    game.peer(HOST).session.vehicle_mut(car).set_values(&values([5000, 7]));
    game.run(1.1);
    assert!(game.peer(2).session.stats().dropped(DropReason::Incomplete) > 0);
    assert_eq!(shown_values(&mut game, car), [5000, 7]);
}

#[test]
fn a_peer_that_stops_for_ten_minutes_is_sent_less_than_a_browser_keeps_and_then_goes_on() {
    let (mut game, cars) = convoy((1..=30).map(f64::from));
    game.peer(2).next_tick += 600.0;
    let bytes: usize = game.overhear(HOST, 2, 599.0).iter().map(Vec::len).sum();
    assert!(bytes < 24_000, "{bytes} bytes");
    game.run(2.0);
    let before = counts(&mut game, &cars);
    game.run(1.0);
    assert!(counts(&mut game, &cars).iter().zip(before).all(|(new, old)| *new > old));
}
