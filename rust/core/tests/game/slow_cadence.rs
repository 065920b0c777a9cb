use vehicle_replica_core::model::Handle;

use crate::bandwidth::convoy;
use crate::fixture::{Game, HOST};

fn assert_smooth(mut game: Game, cars: &[Handle]) {
    let mut worst = 0.0_f64;
    for _ in 0..200 {
        game.run(0.1);
        worst = cars.iter().map(|car| game.gap(2, *car).abs()).fold(worst, f64::max);
    }
    assert!(worst < 1.0, "{worst} m off on a straight line");
}

#[test]
fn a_car_that_is_suddenly_far_away_keeps_moving_between_snapshots() {
    let (mut game, cars) = convoy([10.0]);
    game.peer(HOST).session.configure(cars[0], |it| it.profile.full_rate_distance = 1.0);
    assert_smooth(game, &cars);
}

#[test]
fn cars_keep_moving_when_the_budget_tightens() {
    let (mut game, cars) = convoy((1..=60).map(|index| f64::from(index * index) / 10.0));
    game.peer(HOST).session.configure_peer(|it| it.caps.each = 4000.0);
    // The first long interval is a silence like any other, in which a replica stops predicting.
    game.run(8.0);
    assert_smooth(game, &cars);
}
