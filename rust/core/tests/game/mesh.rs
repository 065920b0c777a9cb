use vehicle_replica_core::model::{DropReason, Handle};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::session::Settings;
use vehicle_replica_core::wire::Message;

use crate::fixture::{Game, HOST};
use crate::packets::{forged, hello, record_count};

/// Three clients in reach of each other, and a car of client 2's.
fn mesh() -> (Game, Handle) {
    let mut game = Game::empty(0.1, 1, true);
    (1..=4).for_each(|id| _ = game.join(id, 60.0));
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

#[test]
fn snapshots_go_through_the_host_while_it_asks_for_that_or_enforces_checks() {
    let switches: [fn(&mut Settings, bool); 2] =
        [|it, on| it.routes_through_host = on, |it, on| it.rules.checks.enforced = on];
    for switch in switches {
        let (mut game, car) = mesh();
        for is_on in [true, false] {
            game.peer(HOST).session.configure_peer(|settings| switch(settings, is_on));
            game.run(2.0);
            let ways = [HOST, 2].map(|from| records_in_a_second(&mut game, from, 3) > 0);
            assert_eq!(ways, [is_on, !is_on]);
            assert!(game.gap(3, car).abs() < 0.1);
        }
    }
}

#[test]
fn a_client_cannot_get_round_the_host_by_itself() {
    let (mut game, _) = mesh();
    game.peer(HOST).session.configure_peer(|settings| settings.routes_through_host = true);
    game.run(1.0);
    game.peer(HOST).inject(2, Lane::Reliable, &Message::Direct { peer: 3, linked: true }.encode());
    let victim = game.peer(3);
    let before = victim.session.stats().dropped(DropReason::UnknownPeer);
    victim.inject(2, Lane::Reliable, &hello());
    victim.inject(2, Lane::Unreliable, &forged(1000, victim.session.at(victim.local).shared.0, 0));
    assert_eq!(victim.session.stats().dropped(DropReason::UnknownPeer), before + 2);
    assert!(records_in_a_second(&mut game, HOST, 3) >= 9);
}
