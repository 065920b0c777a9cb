use vehicle_replica_core::model::{DropReason, HOST, Handle};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::Message;

use crate::fixture::Game;
use crate::ledger::three_peers;
use crate::packets::{forged, record_count};

/// Three clients in reach of each other, and a car of client 2's.
fn mesh() -> (Game, Handle) {
    let mut game = three_peers();
    game.join(4, 60.0);
    game.mesh();
    let car = game.spawn("car", 2);
    game.run(4.0);
    (game, car)
}

fn records_in_a_second(game: &mut Game, from: i32, to: i32) -> usize {
    let packets = game.overhear(from, to, 1.0);
    packets.iter().map(|bytes| record_count(bytes)).sum()
}

#[test]
fn snapshots_go_directly_and_are_not_forwarded() {
    let (mut game, car) = mesh();
    for client in [3, 4] {
        assert!(records_in_a_second(&mut game, 2, client) >= 9);
        assert_eq!(records_in_a_second(&mut game, HOST, client), 0);
    }
    assert_eq!(records_in_a_second(&mut game, 3, 4), 0);
    assert!([HOST, 3, 4].iter().all(|id| game.gap(*id, car).abs() < 0.1));
}

#[test]
fn the_host_forwards_again_when_a_direct_link_breaks() {
    let (mut game, car) = mesh();
    for (id, other) in [(2, 3), (3, 2)] {
        let client = game.peer(id);
        client.session.peer_left(other, client.local);
    }
    game.run(0.5);
    assert!(records_in_a_second(&mut game, HOST, 3) >= 9);
    assert_eq!(records_in_a_second(&mut game, HOST, 4), 0);
    assert!(game.gap(3, car).abs() < 0.1);
}

#[test]
fn each_receiver_checks_the_ledger() {
    let (mut game, car) = mesh();
    let entry = Message::Entry { id: 0, key: "car".into(), authority: 4, driver: 4, epoch: 0 };
    for id in [HOST, 2, 3] {
        let peer = game.peer(id);
        let before = peer.session.stats().dropped(DropReason::NotAuthority);
        peer.inject(4, Lane::Reliable, &entry.encode());
        peer.inject(4, Lane::Unreliable, &forged(1000, peer.session.at(peer.local).shared.0, 0));
        assert_eq!(peer.session.stats().dropped(DropReason::NotAuthority), before + 2, "on {id}");
    }
    game.run(0.1);
    assert!(game.peer(2).session.vehicle(car).is_local() && game.gap(3, car).abs() < 0.1);
}
