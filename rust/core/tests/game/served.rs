//! Vehicles that the host simulates for their drivers.

use vehicle_replica_core::model::{
    ControlRun, DriverReport, DropReason, Event, Handle, LocalTime, PeerId, SharedTime, Violation,
};
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::{Driving, Header, PacketWriter};

use crate::fixture::{Game, SPEED};
use crate::ledger::three_peers;
use crate::packets::record;

const STEP: f64 = 1.0 / 60.0;

/// Peer 2 drives. Its one control is the number of its tick.
fn served() -> (Game, Handle) {
    let mut game = three_peers();
    let car = game.spawn("car", 2);
    for machine in game.machines.values_mut() {
        machine.session.configure(car, |it| it.terms.is_served = true);
        machine.session.configure(car, |it| it.control_count = 1);
        machine.session.configure(car, |it| it.terms.starts_with_driver = true);
    }
    game.run(4.0);
    (game, car)
}

/// The share of the host's ticks, in the next `seconds`, that have their own controls.
fn on_time(game: &mut Game, seconds: f64) -> f64 {
    game.peer(1).obeyed.clear();
    game.run(seconds);
    let obeyed = &game.peer(1).obeyed;
    obeyed.iter().filter(|(tick, control)| Some(*tick) == *control).count() as f64
        / obeyed.len() as f64
}

fn forge(
    game: &mut Game,
    from: PeerId,
    reason: DropReason,
    write: impl Fn(SharedTime, &mut Vec<u8>),
) {
    let host = game.peer(1);
    let before = host.session.stats().dropped(reason);
    let sequence = game.overhear(from, 1, 0.2).pop().unwrap()[..2].try_into().unwrap();
    let host = game.peer(1);
    let sequence = u16::from_be_bytes(sequence) + 20;
    let header = Header { sequence, time: SharedTime(host.local.0), ..Header::default() };
    let (mut packet, mut bytes) = (PacketWriter::new(&header, Vec::new()), Vec::new());
    write(header.time, &mut bytes);
    packet.push(&bytes);
    host.inject(from, Lane::Unreliable, &packet.finish());
    assert_eq!(host.session.stats().dropped(reason), before + 1, "{reason:?}");
}

fn controls(ahead: f64) -> impl Fn(SharedTime, &mut Vec<u8>) {
    move |time, bytes| {
        let samples = [[-1].into_iter().collect()].into_iter().collect();
        Driving::Controls(ControlRun { time: time.0 + ahead, step: STEP, samples })
            .encode(0, time, bytes);
    }
}

#[test]
fn controls_reach_their_tick_and_the_driver_sees_others_at_its_own_time() {
    let (mut game, car) = served();
    let other = game.spawn("other", 1);
    assert!(
        game.peer(1).session.vehicle(car).is_local()
            && game.peer(2).session.vehicle(car).is_predicted()
    );
    assert!(on_time(&mut game, 100.0) > 0.999);
    let lead = game.peer(2).session.stats().lead;
    assert!((0.1..0.2).contains(&lead), "{lead}");
    assert!((game.gap(2, other) - lead * SPEED).abs() < 0.1 && game.gap(3, other).abs() < 0.1);
}

#[test]
fn the_lead_follows_the_link() {
    let (mut game, _) = served();
    let mut leads = Vec::new();
    for (jitter, loss) in [(0.0, 0.0), (0.8, 0.0), (0.8, 0.15)] {
        (game.link.conditions.jitter, game.link.conditions.loss) = (jitter, loss);
        game.run(60.0);
        assert!(on_time(&mut game, 60.0) > 0.995);
        leads.push(game.peer(2).session.stats().lead);
    }
    assert!(
        leads[0] < 0.11
            && leads[1] > leads[0] + 0.015
            && (leads[1] + 0.03..0.2).contains(&leads[2]),
        "{leads:?}"
    );
}

#[test]
fn a_fast_clock_gets_one_control_into_each_tick_like_any_other() {
    let (mut game, car) = served();
    game.peer(2).pace = 1.3;
    let count =
        |game: &mut Game| game.peer(1).session.vehicle_stats(car, LocalTime(0.0)).commanded_ticks;
    let before = count(&mut game);
    game.run(10.0);
    assert!((count(&mut game) - before).abs_diff(600) <= 1);
}

#[test]
fn states_and_others_controls_change_nothing_on_the_server() {
    let (mut game, car) = served();
    forge(&mut game, 3, DropReason::NotAuthority, controls(0.5));
    forge(&mut game, 2, DropReason::NotAuthority, |time, bytes| {
        record(0, time.0).encode(None, time, bytes);
    });
    assert!(on_time(&mut game, 2.0) > 0.95 && game.gap(1, car).abs() < 1e-6);
    assert!(game.peer(1).obeyed.iter().all(|(_, control)| *control != Some(-1)));
    let is_hijack =
        |it: &Event| matches!(it, Event::Violation { peer: 3, violation: Violation::Hijack, .. });
    assert!(game.peer(1).events.iter().any(is_hijack));
    forge(&mut game, 2, DropReason::Stale, controls(-0.72));
    forge(&mut served().0, 2, DropReason::FutureDated, controls(1.1));
    forge(&mut served().0, 2, DropReason::NotAuthority, |time, bytes| {
        Driving::Report(DriverReport::default()).encode(0, time, bytes);
    });
}

#[test]
fn a_driver_who_disconnects_leaves_the_seat_and_one_who_stalls_recovers() {
    let (mut game, car) = served();
    game.peer(2).next_tick += 0.5;
    game.run(2.0);
    assert!(on_time(&mut game, 5.0) > 0.99);
    game.peer(1).next_tick += 0.5;
    game.run(3.0);
    assert!(on_time(&mut game, 5.0) > 0.99);
    game.leave(2);
    game.run(1.0);
    assert_eq!(game.peer(3).session.driver(car), 0);
}
