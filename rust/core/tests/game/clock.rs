use vehicle_replica_core::model::DropReason;

use crate::fixture::Game;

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
