use vehicle_replica_core::link::{Line, Trace, TraceFormat};
use vehicle_replica_core::model::{DropReason, PeerId};

use crate::fixture::{Game, HOST};

/// A client that joins at a time and tick phase that depend on the seed.
fn joined(round_trip: f64, tick_rate: f64, seed: u64, uptime: f64) -> Game {
    let mut game = Game::new(round_trip, seed, uptime);
    game.run(0.3 + seed as f64 * 0.0371);
    game.join(2, tick_rate);
    game
}

fn mean_error(seeds: u64, error: impl Fn(u64) -> f64) -> f64 {
    (0..seeds).map(|seed| error(seed).abs()).sum::<f64>() / seeds as f64
}

#[test]
fn it_is_within_3_ms_two_seconds_after_joining() {
    for tick_rate in [30.0, 60.0, 120.0] {
        let errors = [0.05, 0.1, 0.25].map(|round_trip| {
            mean_error(40, |seed| {
                let mut game = joined(round_trip, tick_rate, seed, 500.0);
                game.run(2.0);
                game.clock_error(2)
            })
        });
        println!("{tick_rate} ticks a second, at 50, 100 and 250 ms: {errors:.4?}");
        assert!(errors.iter().sum::<f64>() / 3.0 < 0.003);
        // At 50 ms the jitter is too small to reveal where in a frame a packet arrived. With frames
        // as rigid as these, that alone leaves about 3 ms.
        assert!(errors[1] < 0.003 && errors[2] < 0.003);
    }
}

#[test]
fn it_keeps_up_with_a_clock_that_runs_fast_and_never_jumps() {
    let mut game = joined(0.1, 60.0, 1, 0.0);
    game.peer(2).pace = 1.001;
    game.run(3.0);
    let errors = (0..600).map(|_| {
        game.run(1.0);
        game.clock_error(2).abs()
    });
    assert!(errors.sum::<f64>() / 600.0 < 0.003);
    assert_eq!(game.peer(2).session.stats().clock_jumps, 0);
}

#[test]
fn it_recovers_from_a_stall_of_any_length_on_either_side() {
    for stalled in [1, 2] {
        for stall in [0.03, 0.2, 1.0, 5.0, 6.55, 40.0] {
            let error = mean_error(10, |seed| {
                let mut game = joined(0.1, 60.0, seed, 0.0);
                game.run(5.0);
                game.peer(stalled).next_tick += stall;
                game.run(stall + 3.0);
                game.clock_error(2)
            });
            assert!(error < 0.003, "peer {stalled} for {stall} s: {error}");
        }
    }
}

#[test]
fn a_stall_at_any_moment_of_joining_leaves_no_error() {
    for (staller, length) in [(2, 0.05), (2, 2.0), (HOST, 0.05), (HOST, 2.0)] {
        for tick in 0..30 {
            let mut game = joined(0.15, 60.0, tick, 500.0);
            game.run(tick as f64 / 60.0);
            game.peer(staller).next_tick += length;
            game.run(length + 4.0);
            let error = game.clock_error(2);
            assert!(error.abs() < 0.01, "{staller} for {length} s in tick {tick}: {error}");
        }
    }
}

/// The largest error of a client's clock in the next `seconds`.
fn worst_error(game: &mut Game, id: PeerId, seconds: f64) -> f64 {
    let errors = (0..(seconds * 20.0) as u32).map(|_| {
        game.run(0.05);
        game.clock_error(id).abs()
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn it_is_within_10_ms_on_every_line_with_drift_and_stalls() {
    for line in Line::ALL {
        let errors = (0..12).map(|seed| {
            let mut game = joined(0.04 + 0.02 * seed as f64, 60.0, seed, 0.0);
            game.peer(2).pace = 1.0 + 2e-4 * (seed as f64 / 5.5 - 1.0);
            game.run(2.0);
            game.link.set_line(2, line, game.now);
            let mut worst = worst_error(&mut game, 2, 30.0);
            for (index, stall) in [0.1, 0.3, 0.72, 2.0, 5.0, 0.31].into_iter().enumerate() {
                game.peer(1 + index as PeerId % 2).next_tick += stall;
                game.run(stall + 0.05);
                worst = worst.max(worst_error(&mut game, 2, 15.0));
            }
            worst
        });
        let worst = errors.fold(0.0, f64::max);
        println!("{line:?}: {:.1} ms", worst * 1000.0);
        assert!(worst < 0.01, "{line:?}: {worst}");
    }
}

#[test]
fn it_follows_drift_through_minutes_of_delay() {
    for pace in [0.9998, 1.0002] {
        let mut game = joined(0.1, 60.0, 1, 0.0);
        game.peer(2).pace = pace;
        game.run(300.0);
        game.link.conditions.round_trip = 0.6;
        let worst = worst_error(&mut game, 2, 120.0);
        assert!(worst < 0.01, "at {pace}: {worst}");
    }
}

#[test]
fn a_queue_does_not_move_it_as_the_host_changes() {
    for seed in 0..20 {
        let mut game = Game::empty(0.1, seed, true);
        (1..=3).for_each(|id| {
            game.join(id, 60.0);
            game.run(0.31 + 0.002 * seed as f64);
        });
        game.run(3.0);
        game.link.set_line(3, Line::Congested, game.now);
        game.run(seed as f64);
        game.leave(HOST);
        let worst = worst_error(&mut game, 3, 20.0);
        assert!(worst < 0.01, "seed {seed}: {worst}");
    }
}

/// Runs on, and fails if any peer's world time steps back.
fn run_forwards(game: &mut Game, seconds: f64) {
    let times = |game: &Game| -> Vec<_> {
        game.machines.values().map(|it| it.session.world_time(it.local)).collect()
    };
    let ticks = |game: &Game| game.machines[&2].session.last_tick();
    for _ in 0..(seconds * 120.0) as u32 {
        let (before, tick) = (times(game), ticks(game));
        game.run(1.0 / 120.0);
        assert!(before.iter().zip(times(game)).all(|(old, new)| new >= *old), "at {}", game.now);
        let has_settled = !tick.is_settling && before[1] > 0.0;
        assert!(!has_settled || ticks(game).world > tick.world - 0.009, "at {}", game.now);
    }
}

#[test]
fn world_time_never_steps_back_and_finds_the_host_after_stalls_that_nobody_has_measured() {
    for stalled in [1, 2] {
        for stall in [0.2, 1.0, 5.0] {
            let error = mean_error(10, |seed| {
                let mut game = joined(0.1, 60.0, seed, 0.0);
                run_forwards(&mut game, 5.0);
                game.peer(stalled).notices_stalls = false;
                game.peer(stalled).next_tick += stall;
                run_forwards(&mut game, 2.2 * stall + 4.0);
                game.clock_error(2)
            });
            assert!(error < 0.003, "peer {stalled} for {stall} s: {error}");
        }
    }
}

#[test]
fn world_time_runs_on_when_the_host_has_gone() {
    let mut game = joined(0.1, 60.0, 1, 500.0);
    game.run(3.0);
    let before = game.peer(2).session.last_tick().world;
    game.leave(HOST);
    game.run(1.0);
    assert!((game.peer(2).session.last_tick().world - before - 1.0).abs() < 0.02);
}

#[test]
fn every_peer_knows_each_players_round_trip_and_loss() {
    let mut game = joined(0.2, 60.0, 1, 0.0);
    game.link.conditions.loss = 0.1;
    game.run(30.0);
    game.join(3, 60.0);
    game.run(3.0);
    for id in 1..=3 {
        let session = &game.peer(id).session;
        let (line, hosts) = (session.line_quality(2), session.line_quality(HOST));
        assert!(
            (185..215).contains(&line.round_trip) && (60..140).contains(&line.loss),
            "{line:?}"
        );
        assert!(session.line_quality(3).round_trip > 0 && hosts.round_trip == 0);
    }
    game.leave(2);
    game.run(3.0);
    assert_eq!(game.peer(3).session.line_quality(2).round_trip, 0);
}

#[test]
fn a_spell_of_delayed_packets_does_not_move_it() {
    let mut game = joined(0.1, 60.0, 1, 0.0);
    game.run(5.0);
    let before = game.clock_error(2);
    game.link.conditions.reordering = 0.3;
    game.run(5.0);
    assert!((game.clock_error(2) - before).abs() < 0.003);
}

#[test]
fn thirty_days_of_uptime_cost_no_precision() {
    let gap = |uptime| {
        let mut game = joined(0.1, 60.0, 1, uptime);
        let car = game.spawn("car", 1);
        game.run(5.0);
        game.gap(2, car)
    };
    // The second crosses the moment at which the header's time wraps for the sixth time.
    assert!((gap(0.0) - gap(6.0 * 429_496.729_6 - 3.0)).abs() < 0.005);
}

#[test]
fn snapshots_keep_coming_while_a_slow_client_loses_time() {
    let mut game = joined(0.1, 60.0, 1, 0.0);
    game.spawn("car", 1);
    game.run(3.0);
    for _ in 0..20 {
        game.peer(2).next_tick += 0.2;
        game.run(0.4);
    }
    let stats = game.peer(2).session.stats();
    assert!(stats.clock_jumps > 10);
    assert_eq!(stats.dropped(DropReason::Incomplete), 0);
}

#[test]
fn a_download_that_gets_ever_slower_does_not_hold_it_back() {
    let mut game = joined(0.06, 60.0, 1, 0.0);
    game.run(4.0);
    for delay in (0..3000).step_by(10) {
        let [up, down] = [0, delay].map(|ms| Trace::parse(TraceFormat::Delay, &format!("10 {ms}")));
        game.link.set_trace(2, up.unwrap(), down.unwrap(), game.now);
        let worst = worst_error(&mut game, 2, 0.1);
        assert!(worst < 0.01, "{worst} with {delay} ms");
    }
}
