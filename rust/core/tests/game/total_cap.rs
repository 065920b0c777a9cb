//! A host that may send only so much to all its clients together.

use vehicle_replica_core::model::{Handle, PeerId};
use vehicle_replica_core::net::Lane;

use crate::fixture::{Game, HOST, Tap};

const CLIENTS: std::ops::Range<PeerId> = 2..26;

/// The clients drive in threes, 4 m apart, with 60 m from each three to the next.
fn field(cap: Option<f64>) -> (Game, Vec<Handle>) {
    let mut game = Game::new(0.1, 1, 0.0);
    game.peer(HOST).session.configure_peer(|it| it.caps.total = cap);
    for id in CLIENTS {
        game.join(id, 60.0);
        game.run(0.007);
    }
    let mut cars = Vec::new();
    for (place, id) in (0..).zip(CLIENTS) {
        let car = game.spawn(&format!("car {id}"), id);
        game.peer(HOST).session.configure(car, |it| it.terms.starts_with_driver = true);
        // Or a car as steady as this would leave snapshots out.
        game.peer(id).session.configure(car, |it| it.profile.resend_error = 0.0);
        game.peer(id).poses.get_mut(&car).unwrap().position.z =
            f64::from(place / 3 * 60 + place % 3 * 4);
        cars.push(car);
    }
    (game, cars)
}

/// What the host sends in the next second, with 42 bytes of headers for each datagram.
fn second_of_upload(game: &mut Game) -> f64 {
    game.peer(HOST).tap = Some(Tap::default());
    game.run(1.0);
    let sent = game.peer(HOST).tap.take().unwrap().sent;
    sent.iter().map(|it| it.bytes.len() as f64 + 42.0).sum()
}

/// For each client and each car, the snapshots a second that it gets.
fn rates(game: &mut Game, cars: &[Handle]) -> Vec<Vec<f64>> {
    let counts = |game: &mut Game| -> Vec<Vec<u64>> {
        CLIENTS.map(|id| cars.iter().map(|car| game.peer(id).snapshots(*car)).collect()).collect()
    };
    let before = counts(game);
    game.run(5.0);
    let rate = |(new, old): (&u64, &u64)| (new - old) as f64 / 5.0;
    counts(game)
        .iter()
        .zip(&before)
        .map(|(new, old)| new.iter().zip(old).map(rate).collect())
        .collect()
}

#[test]
fn half_of_what_is_wanted_is_kept_to_and_costs_near_cars_little() {
    let (mut free, _) = field(None);
    free.run(6.0);
    let cap = second_of_upload(&mut free) / 2.0;
    let (mut game, cars) = field(Some(cap));
    for second in 0..8 {
        let sent = second_of_upload(&mut game);
        assert!(sent < 1.06 * cap && (second < 2 || sent > 0.9 * cap), "{sent} of {cap} bytes");
    }
    let (mut near, mut far) = (f64::INFINITY, f64::INFINITY);
    for (client, rates) in rates(&mut game, &cars).iter().enumerate() {
        for (car, rate) in rates.iter().enumerate().filter(|(car, _)| *car != client) {
            let slowest = if car / 3 == client / 3 { &mut near } else { &mut far };
            *slowest = slowest.min(*rate);
        }
    }
    assert!(near > 15.0 && far > 1.5, "{near} and {far} snapshots a second");
}

#[test]
fn a_download_keeps_to_the_cap_and_leaves_room_for_snapshots() {
    let mut game = Game::new(0.1, 1, 0.0);
    game.peer(HOST).session.configure_peer(|it| it.caps.total = Some(20_000.0));
    game.join(2, 60.0);
    let car = game.spawn("car", HOST);
    game.peer(HOST).session.configure(car, |it| it.profile.resend_error = 0.0);
    game.run(4.0);
    for index in 0..60 {
        game.peer(HOST).session.add_vehicle(&format!("{index:900}"), HOST).unwrap();
    }
    let before = game.peer(2).snapshots(car);
    game.peer(HOST).tap = Some(Tap::default());
    game.run(4.0);
    let sent = game.peer(HOST).tap.take().unwrap().sent;
    let bytes =
        |lane| sent.iter().filter(|it| it.lane == lane).map(|it| it.bytes.len()).sum::<usize>();
    assert!((30_000..43_000).contains(&bytes(Lane::Reliable)), "{}", bytes(Lane::Reliable));
    assert!(game.peer(2).snapshots(car) - before > 70);
}
