use vehicle_replica_core::model::{
    DropReason, Event, Motion, PeerId, Problem, SharedTime, Violation,
};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::{Header, Message, Record, VERSION};

use crate::fixture::Game;
use crate::ledger::three_peers;
use crate::packets::{hello, packet, record};

/// Hands the host a well-formed packet from `from`, and checks that it is dropped for `reason`.
fn expect_drop(reason: DropReason, from: PeerId, forge: impl Fn(&mut Header, &mut Record)) {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    game.run(3.0);
    let host = game.peer(1);
    let before = host.session.stats().dropped(reason);
    let mut header = Header { sequence: 200, time: SharedTime(host.local.0), ..Header::default() };
    let mut record = record(0, host.local.0);
    forge(&mut header, &mut record);
    host.inject(from, Lane::Unreliable, &packet(&header, &record));
    assert_eq!(host.session.stats().dropped(reason), before + 1);
    game.run(0.2);
    assert!(game.gap(1, car).abs() < 0.1 && game.gap(3, car).abs() < 0.1);
}

#[test]
fn well_formed_packets_are_checked_against_the_ledger_and_the_clock() {
    expect_drop(DropReason::NotAuthority, 3, |_, _| {});
    expect_drop(DropReason::UnknownPeer, 9, |_, _| {});
    expect_drop(DropReason::UnknownVehicle, 2, |_, record| record.id = 77);
    expect_drop(DropReason::Stale, 2, |_, record| record.epoch = 5);
    expect_drop(DropReason::Stale, 2, |_, record| record.quantised.time -= 10_000);
    expect_drop(DropReason::FutureDated, 2, |_, record| record.quantised.time += 10_000);
    expect_drop(DropReason::FutureDated, 2, |header, _| header.time.0 += 10.0);
}

/// Has peer 3 send a snapshot of the first vehicle in this `epoch`, and says whether the host reports that.
fn is_hijack(game: &mut Game, epoch: u8) -> bool {
    let host = game.peer(1);
    let header = Header { sequence: 200, time: SharedTime(host.local.0), ..Header::default() };
    let mut record = record(0, host.local.0);
    record.epoch = epoch;
    host.inject(3, Lane::Unreliable, &packet(&header, &record));
    game.run(0.1);
    let is_report =
        |it: &Event| matches!(it, Event::Violation { peer: 3, violation: Violation::Hijack, .. });
    game.peer(1).events.iter().any(is_report)
}

#[test]
fn a_teleport_excuses_no_hijack_of_a_car() {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    game.run(3.0);
    let host = game.peer(1);
    host.session.teleport(car, Motion::default(), host.local).unwrap();
    assert!(is_hijack(&mut game, 1));
}

#[test]
fn a_snapshot_of_a_ball_that_nobody_has_claimed_is_a_hijack() {
    let mut game = three_peers();
    let ball = game.spawn("ball", 1);
    for machine in game.machines.values_mut() {
        machine.session.configure(ball, |config| config.terms.is_prop = true);
    }
    game.run(3.0);
    assert!(is_hijack(&mut game, 0));
}

#[test]
fn duplicates_and_reordering_do_no_harm() {
    let mut game = three_peers();
    (game.link.conditions.duplication, game.link.conditions.reordering) = (0.3, 0.1);
    let car = game.spawn("car", 2);
    game.run(5.0);
    assert!(game.peer(1).session.stats().dropped(DropReason::Duplicate) > 20);
    assert!(game.gap(3, car).abs() < 0.2);
}

#[test]
fn only_the_host_writes_the_ledger() {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    game.run(1.0);
    let entry =
        Message::Entry { id: 0, key: "car".into(), authority: 3, driver: 3, epoch: 1 }.encode();
    for target in [1, 2] {
        let peer = game.peer(target);
        peer.session.handle_bytes(3, Lane::Reliable, &entry, peer.local, peer.local);
        assert_eq!(peer.session.stats().dropped(DropReason::NotAuthority), 1);
    }
    assert!(game.peer(2).session.vehicle(car).is_local());
}

#[test]
fn a_flood_is_cut_off() {
    let mut game = three_peers();
    game.run(1.0);
    let host = game.peer(1);
    for _ in 0..10_000 {
        host.session.handle_bytes(3, Lane::Unreliable, &[0; 20], host.local, host.local);
    }
    assert!(host.session.stats().dropped(DropReason::Flood) >= 8000);
}

#[test]
fn another_version_is_reported_once() {
    let mut game = three_peers();
    game.peer(1).session.peer_arrived(9);
    let mut hello = hello();
    hello[0] = VERSION + 1;
    for _ in 0..3 {
        game.peer(1).inject(9, Lane::Reliable, &hello);
    }
    game.run(0.1);
    assert_eq!(
        game.peer(1).events,
        [Event::Problem(None, Problem::Version { peer: 9, version: VERSION + 1, ours: VERSION })]
    );
}

#[test]
fn acknowledgements_measure_the_loss() {
    let mut game = three_peers();
    game.link.conditions.loss = 0.3;
    game.spawn("car", 2);
    game.run(20.0);
    assert!((0.15..0.45).contains(&game.peer(2).session.stats().loss));
}
