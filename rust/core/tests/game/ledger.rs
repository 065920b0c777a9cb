use vehicle_replica_core::model::{Event, Problem};

use crate::fixture::Game;

pub fn three_peers() -> Game {
    let mut game = Game::new(0.1, 1, 0.0);
    game.join(2, 60.0);
    game.join(3, 60.0);
    game
}

#[test]
fn the_host_forwards_a_clients_vehicle() {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    assert!(game.peer(3).session.vehicle(car).is_hidden());
    game.run(3.0);
    assert!(game.gap(1, car).abs() < 0.1 && game.gap(3, car).abs() < 0.1);
}

#[test]
fn a_client_cannot_take_a_vehicle() {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    game.run(1.0);
    game.peer(3).events.clear();
    game.peer(3).session.claim(car, 3);
    game.run(1.0);
    assert!(!game.peer(3).session.vehicle(car).is_local());
    assert_eq!(game.peer(3).events, [Event::Authority(car, 2)]);
}

#[test]
fn the_host_can_give_a_vehicle_to_another_peer() {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    game.run(2.0);
    game.peer(1).session.claim(car, 3);
    game.run(2.0);
    assert_eq!(
        [1, 2, 3].map(|id| game.peer(id).session.vehicle(car).is_local()),
        [false, false, true]
    );
    assert!(game.gap(2, car).abs() < 0.1);
}

#[test]
fn a_vehicle_that_the_host_does_not_have_is_reported_once() {
    let mut game = three_peers();
    let car = game.peer(2).session.add_vehicle("misnamed", 1).unwrap();
    game.run(30.0);
    assert_eq!(game.peer(2).events, [Event::Problem(Some(car), Problem::Unlisted)]);
}

#[test]
fn many_vehicles_are_split_over_packets_and_all_arrive() {
    let mut game = three_peers();
    let cars: Vec<_> = (0..300).map(|index| game.spawn(&format!("car {index}"), 2)).collect();
    game.run(3.0);
    assert!(cars.iter().all(|car| game.gap(3, *car).abs() < 0.1));
}

#[test]
fn nothing_is_sent_offline() {
    let mut game = three_peers();
    game.peer(2).session.connect(None);
    let car = game.spawn("car", 1);
    game.run(1.0);
    assert!(game.peer(2).session.vehicle(car).is_local());
    assert_eq!(game.peer(2).session.stats().bytes_sent, 0);
}
