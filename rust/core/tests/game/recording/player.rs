//! Which car a ghost plays, and for how long that is kept.

use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Config, Handle, Hull, PeerId};
use vehicle_replica_core::record::{NotKept, RecordingRules};

use super::{saved, track};
use crate::fixture::{Game, HOST, SPEED};

const CLIENT: PeerId = 2;

fn game() -> Game {
    let mut game = Game::new(0.1, 1, 0.0);
    game.join(CLIENT, 60.0);
    game.run(1.0);
    game
}

/// Something of a car's size, which `change` then makes what it is.
fn spawn(game: &mut Game, key: &str, authority: PeerId, change: fn(&mut Config)) -> Handle {
    let handle = game.spawn(key, authority);
    for machine in game.machines.values_mut() {
        machine.session.configure(handle, |config| {
            config.bounds = Some(Hull::cuboid(DVec3::ZERO, DVec3::new(0.9, 0.5, 2.1)));
            config.terms.starts_with_driver = true;
            change(config);
        });
    }
    handle
}

fn car(config: &mut Config) {
    config.control_count = 1;
}

fn empty_car(config: &mut Config) {
    (config.control_count, config.terms.starts_with_driver) = (1, false);
}

fn served_car(config: &mut Config) {
    empty_car(config);
    config.terms.is_served = true;
}

fn ball(config: &mut Config) {
    config.terms.is_prop = true;
}

fn person(config: &mut Config) {
    config.bounds = Some(Hull::default());
}

fn use_seat(game: &mut Game, handle: Handle, enter: bool) {
    let client = game.peer(CLIENT);
    client.session.use_seat(handle, enter, client.local);
}

fn assign(game: &mut Game, handle: Handle, driver: PeerId) {
    let host = game.peer(HOST);
    host.session.assign_driver(handle, driver, host.local).unwrap();
}

/// The key of what a peer's ghost plays at `time`, which must have been kept.
fn played_at(game: &mut Game, peer: PeerId, time: f64) -> String {
    let playback = saved(game, peer).playback("").unwrap();
    assert_eq!(playback.check(time), Ok(()));
    let track = playback.at(time).1;
    let off = track.at(time).unwrap().pose.position.x - SPEED * time;
    assert!(off.abs() < 2.0, "it is {off} m off");
    track.key.clone()
}

#[test]
fn it_is_the_driven_car_among_props_bots_and_people() {
    let mut game = game();
    spawn(&mut game, "Ball", HOST, ball);
    spawn(&mut game, "Bot", HOST, empty_car);
    spawn(&mut game, "Crate", HOST, |_| {});
    spawn(&mut game, "Walker", HOST, person);
    spawn(&mut game, "Car", HOST, car);
    spawn(&mut game, "Second player", HOST, car);
    game.run(40.0);
    assert_eq!(played_at(&mut game, HOST, 2.0), "Car");
    let recording = saved(&mut game, HOST);
    assert_eq!(recording.keys().next(), Some("Car"));
    assert_eq!(track(&recording, "Second player").check(2.0), Ok(()));
    assert!(matches!(track(&recording, "Bot").check(2.0), Err(NotKept::Before { .. })));
}

#[test]
fn under_server_authority_each_peer_has_its_own() {
    let mut game = game();
    let cars = ["Rival", "Client's", "Host's"].map(|key| spawn(&mut game, key, HOST, served_car));
    game.run(0.5);
    assign(&mut game, cars[1], CLIENT);
    assign(&mut game, cars[2], HOST);
    game.run(40.0);
    assert_eq!(played_at(&mut game, HOST, 4.0), "Host's");
    assert_eq!(played_at(&mut game, CLIENT, 4.0), "Client's");
}

#[test]
fn it_follows_a_player_from_car_to_car() {
    let mut game = game();
    spawn(&mut game, "Walker", CLIENT, person);
    let first = spawn(&mut game, "First", CLIENT, car);
    let second = spawn(&mut game, "Second", HOST, empty_car);
    game.run(10.0);
    use_seat(&mut game, second, true);
    game.run(10.0);
    use_seat(&mut game, first, false);
    use_seat(&mut game, second, false);
    game.run(40.0);
    let played = [5.0, 15.0, 25.0].map(|time| played_at(&mut game, CLIENT, time));
    assert_eq!(played, ["First", "Second", "Second"]);
    let recording = saved(&mut game, CLIENT);
    assert_eq!(recording.keys().next(), Some("Second"));
    assert_eq!(recording.crop(3.0, 8.0, "").0.keys().next(), Some("First"));
    let both = recording.crop(5.0, 15.0, "").0.playback("").unwrap();
    assert_eq!([6.0, 14.0].map(|time| both.at(time).1.key.as_str()), ["First", "Second"]);
    assert_eq!(both.span(), (5.0, 15.0));
}

#[test]
fn a_car_that_is_long_gone_still_plays() {
    let mut game = game();
    let wreck = spawn(&mut game, "Wreck", HOST, car);
    game.run(5.0);
    for machine in game.machines.values_mut() {
        machine.poses.remove(&wreck);
        machine.session.remove_vehicle(wreck);
    }
    spawn(&mut game, "New", HOST, car);
    game.run(60.0);
    assert_eq!([3.0, 9.0].map(|time| played_at(&mut game, HOST, time)), ["Wreck", "New"]);
}

#[test]
fn changing_seats_loses_no_tick() {
    let mut game = game();
    let cars = ["One", "Two"].map(|key| spawn(&mut game, key, HOST, empty_car));
    for turn in 0..40 {
        game.run(0.3);
        assign(&mut game, cars[turn % 2], if turn % 3 == 0 { 0 } else { HOST });
    }
    for track in saved(&mut game, HOST).tracks() {
        assert!(track.frames.len() >= 719, "{} frames", track.frames.len());
    }
}

#[test]
fn a_lap_of_ten_minutes_is_kept_in_a_field_that_fills_the_memory() {
    let rules = RecordingRules::default();
    let mut game = Game::new(0.1, 1, 0.0);
    spawn(&mut game, "Car", HOST, car);
    for bot in 0..12 {
        spawn(&mut game, &format!("Bot that the host is the driver of {bot}"), HOST, car);
    }
    game.run(580.0);
    for rival in 0..300 {
        spawn(&mut game, &format!("Rival {rival}"), HOST, empty_car);
    }
    game.run(40.0);
    assert_eq!(played_at(&mut game, HOST, 0.1), "Car");
    let size = game.peer(HOST).session.recording("").len();
    assert!((rules.max_bytes * 9 / 10..rules.max_bytes * 101 / 100).contains(&size), "{size}");
}

#[test]
fn its_memory_stops_growing_after_eleven_minutes() {
    let mut game = Game::new(0.1, 1, 0.0);
    spawn(&mut game, "Car", HOST, car);
    game.run(800.0);
    let recording = saved(&mut game, HOST);
    let (start, end) = recording.span().unwrap();
    assert!((660.0..661.1).contains(&(end - start)), "{start} to {end}");
    assert!(matches!(recording.playback("").unwrap().check(100.0), Err(NotKept::Before { .. })));
}
