use approx::assert_abs_diff_eq;
use proptest::prelude::*;

use super::*;
use crate::model::LocalTime;
use crate::net::{Lane, Transmit};

const HOST: PeerId = 1;
const CLIENT: PeerId = 2;
/// Seconds between two probes, and how many make two minutes.
const STEP: f64 = 0.01;
const PROBES: usize = 12_000;

/// Sends a numbered packet every `STEP` for two minutes. Gives each one's number and delay, in the
/// order of their arrival.
fn probe(link: &mut Link, from: PeerId, to: PeerId, delivery: Delivery) -> Vec<(usize, f64)> {
    for number in 0..PROBES {
        let bytes = number.to_le_bytes().to_vec();
        link.send(to, Packet { from, channel: 0, delivery, bytes }, number as f64 * STEP);
    }
    let arrived = link.queues.remove(&to).unwrap_or_default().into_iter();
    let read = |(arrival, packet): (f64, Packet)| {
        let number = usize::from_le_bytes(packet.bytes.try_into().unwrap());
        (number, arrival - number as f64 * STEP)
    };
    arrived.map(read).collect()
}

/// The delay of each probe, or NaN if it is lost.
fn delays(link: &mut Link, from: PeerId, to: PeerId) -> Vec<f64> {
    let mut delays = vec![f64::NAN; PROBES];
    for (number, delay) in probe(link, from, to, Delivery::Unreliable) {
        delays[number] = delay;
    }
    delays
}

/// A link that adds nothing but the client's line.
fn link_with(line: Line, seed: u64) -> Link {
    let mut link = Link::new(Conditions::default(), seed);
    link.set_line(CLIENT, line, 0.0);
    link
}

fn link_with_trace(format: TraceFormat, up: &str, down: &str) -> Link {
    let mut link = Link::new(Conditions::default(), 1);
    let [up, down] = [up, down].map(|text| Trace::parse(format, text).unwrap());
    link.set_trace(CLIENT, up, down, 0.0);
    link
}

fn up_and_down(mut link: Link) -> [Vec<f64>; 2] {
    [delays(&mut link, CLIENT, HOST), delays(&mut link, HOST, CLIENT)]
}

/// Each stretch of probes whose delay `is_in`.
fn stretches(delays: &[f64], is_in: impl Fn(f64) -> bool) -> Vec<&[f64]> {
    delays.split(|delay| !is_in(*delay)).filter(|stretch| !stretch.is_empty()).collect()
}

fn most(delays: &[f64]) -> f64 {
    delays.iter().copied().fold(0.0, f64::max)
}

#[test]
fn wifi_holds_both_ways_for_a_moment_every_few_seconds() {
    let [up, down] = up_and_down(link_with(Line::Wifi, 1));
    assert_eq!(up, down);
    let scans = stretches(&up, |delay| delay > 0.0);
    assert_eq!(scans.len(), 30);
    assert!(scans.iter().all(|scan| (0.09..0.3).contains(&scan[0])));
}

#[test]
fn a_mobile_line_has_gaps_of_a_second_and_a_queue_that_varies() {
    let [up, down] = up_and_down(link_with(Line::Mobile, 1));
    assert_ne!(up, down);
    for delays in [up, down] {
        let gaps = stretches(&delays, |delay| delay > 0.06);
        assert_eq!(gaps.len(), 12);
        assert!(gaps.iter().all(|gap| (0.69..1.36).contains(&gap[0])));
        assert!(stretches(&delays, |delay| delay > 0.03).len() > 50);
        assert!(stretches(&delays, |delay| delay < 0.005).len() > 50);
    }
}

#[test]
fn a_congested_line_fills_one_direction_at_a_time() {
    let [up, down] = up_and_down(link_with(Line::Congested, 1));
    assert!(up.iter().zip(&down).all(|(up, down)| *up == 0.0 || *down == 0.0));
    for delays in [up, down] {
        let transfers = stretches(&delays, |delay| delay > 0.0);
        assert_eq!(transfers.len(), 5);
        for transfer in transfers {
            assert!((0.25..0.35).contains(&most(transfer)));
            assert!((5.0..8.4).contains(&(transfer.len() as f64 * STEP)));
        }
    }
}

#[test]
fn a_satellite_changes_its_delay_after_a_short_loss() {
    for delays in up_and_down(link_with(Line::Satellite, 1)) {
        let losses = stretches(&delays, f64::is_nan);
        assert_eq!(losses.len(), 8);
        assert!(losses.iter().all(|loss| (5..=15).contains(&loss.len())));
        let passes = stretches(&delays, f64::is_finite);
        for pass in &passes {
            assert!((0.01..0.05).contains(&pass[0]));
            assert_abs_diff_eq!(pass[0], most(pass), epsilon = 1e-9);
        }
        assert!(passes.windows(2).any(|pair| (pair[0][0] - pair[1][0]).abs() > 0.01));
    }
}

#[test]
fn a_line_repeats_for_its_seed_and_differs_for_another_seed_or_peer() {
    for line in &Line::ALL[1..] {
        let run = |mut link: Link, peer| probe(&mut link, peer, HOST, Delivery::Unreliable);
        let first = run(link_with(*line, 1), CLIENT);
        let mut reseeded = link_with(*line, 7);
        reseeded.reseed(1);
        assert_eq!(first, run(reseeded, CLIENT));
        assert_ne!(first, run(link_with(*line, 2), CLIENT));
        let mut crowded = link_with(*line, 1);
        crowded.set_line(3, *line, 0.0);
        assert_ne!(first, run(crowded, 3));
    }
}

#[test]
fn every_line_keeps_the_order_and_delivers_all_reliable_packets() {
    for line in &Line::ALL[1..] {
        let rough = || {
            let mut link = link_with(*line, 1);
            link.set_line(HOST, *line, 0.0);
            link.conditions =
                Conditions { round_trip: 0.1, jitter: 0.5, loss: 0.1, ..Conditions::default() };
            link
        };
        let unreliable = probe(&mut rough(), CLIENT, HOST, Delivery::Unreliable);
        assert!(unreliable.is_sorted_by_key(|(number, _)| *number), "{line:?}");
        let reliable = probe(&mut rough(), CLIENT, HOST, Delivery::Reliable);
        assert!(reliable.iter().map(|(number, _)| *number).eq(0..PROBES), "{line:?}");
    }
}

#[test]
fn a_packet_waits_on_its_senders_line_and_on_its_receivers() {
    let mut link = link_with_trace(TraceFormat::Delay, "10 1", "10 2");
    let [up, down] = ["10 40", "10 80"].map(|text| Trace::parse(TraceFormat::Delay, text).unwrap());
    link.set_trace(HOST, up, down, 0.0);
    link.conditions.round_trip = 0.2;
    let [to_host, to_client] = up_and_down(link);
    assert_abs_diff_eq!(most(&to_host), 0.181, epsilon = 1e-9);
    assert_abs_diff_eq!(most(&to_client), 0.142, epsilon = 1e-9);
}

#[test]
fn one_peers_gap_holds_up_nobody_else() {
    let mut link = link_with(Line::Mobile, 1);
    link.set_line(HOST, Line::Wifi, 0.0);
    assert!(most(&delays(&mut link, CLIENT, HOST)) > 0.7);
    assert!(most(&delays(&mut link, 3, HOST)) < 0.3);
}

#[test]
fn a_wired_line_changes_nothing() {
    let conditions =
        Conditions { round_trip: 0.1, jitter: 0.5, loss: 0.1, ..Conditions::default() };
    let mut rewired = Link::new(conditions, 1);
    rewired.set_line(CLIENT, Line::Mobile, 0.0);
    rewired.set_line(CLIENT, Line::Wired, 0.0);
    rewired.set_line(3, Line::Mobile, 0.0);
    let [plain, rewired] = [Link::new(conditions, 1), rewired]
        .map(|mut link| probe(&mut link, CLIENT, HOST, Delivery::Unreliable));
    assert_eq!(plain, rewired);
}

#[test]
fn one_peers_blackout_cuts_off_only_that_peer() {
    let mut link = Link::new(Conditions::default(), 1);
    link.black_out_peer(CLIENT, 2.0);
    assert_eq!(probe(&mut link, CLIENT, HOST, Delivery::Unreliable)[0], (200, 0.0));
    assert_eq!(probe(&mut link, HOST, CLIENT, Delivery::Unreliable)[0], (200, 0.0));
    assert_eq!(probe(&mut link, HOST, CLIENT, Delivery::Reliable)[0], (0, 2.0));
    assert_eq!(probe(&mut link, 3, HOST, Delivery::Unreliable)[0], (0, 0.0));
}

#[test]
fn a_capacity_trace_holds_packets_until_the_next_chance_and_loops() {
    let [up, down] = up_and_down(link_with_trace(TraceFormat::Capacity, "0 0 0 1000", "2 2"));
    assert!((0.99..=1.0).contains(&most(&up)));
    assert_eq!(up.windows(2).filter(|pair| pair[1] > pair[0]).count(), 120);
    assert!(most(&down) <= 0.002);
}

#[test]
fn a_capacity_trace_sends_no_more_than_it_has_room_for() {
    let mut link = link_with_trace(TraceFormat::Capacity, "100 100", "100 100");
    for _ in 0..20 {
        let bytes = vec![0; 750 - 38];
        link.send(
            HOST,
            Packet { from: CLIENT, channel: 0, delivery: Delivery::Ordered, bytes },
            0.0,
        );
    }
    assert_eq!(std::iter::from_fn(|| link.receive(HOST, 0.5)).count(), 10);
}

#[test]
fn a_delay_trace_loses_its_lost_periods_but_no_reliable_packet() {
    let link = || link_with_trace(TraceFormat::Delay, "100 -1 30 30 -1", "100 30");
    let lost = delays(&mut link(), CLIENT, HOST).iter().filter(|delay| delay.is_nan()).count();
    assert_eq!(lost, PROBES / 2);
    let reliable = probe(&mut link(), CLIENT, HOST, Delivery::Reliable);
    let waits: Vec<_> = reliable.iter().map(|(_, delay)| *delay).collect();
    assert_eq!(waits.len(), PROBES);
    assert_abs_diff_eq!(most(&waits), 0.2 + 0.03 + MIN_RESEND_TIME, epsilon = STEP);
}

#[test]
fn a_bad_trace_is_refused_with_the_cause() {
    use TraceFormat::{Capacity, Delay};
    let too_long = "1 ".repeat(3_600_001);
    for (format, text, cause) in [
        (Capacity, "", "fewer than two numbers"),
        (Delay, "10", "fewer than two numbers"),
        (Capacity, &too_long, "more than 3600000 numbers"),
        (Capacity, "2 2\n2 2,5", "line 2 has \"2,5\""),
        (Capacity, "2 -1", "from 0 to 60000"),
        (Delay, "10 60001", "from -1 to 60000"),
        (Capacity, "0 0 0", "takes no time"),
        (Capacity, "0 2 4 4 9 11 14 20 21 25 30 31", "only rise"),
        (Delay, "0 12 12", "first number is 0"),
        (Delay, "10 -1 -1", "every period is lost"),
    ] {
        let message = Trace::parse(format, text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_detour_sends_up_its_line_and_receives_down_it() {
    let mut detour = Detour::new(1);
    // The probes so far, and for each direction those that have come through.
    let (mut sent, mut through) = (0, [0, 0]);
    let mut most_held = [0, 0];
    for now in (0..PROBES).map(|number| LocalTime(number as f64 * STEP)) {
        detour.set_line(Line::Congested, now);
        sent += 1;
        for (index, direction) in [Direction::Out, Direction::In].into_iter().enumerate() {
            detour.hold(
                direction,
                Transmit { to: HOST, lane: Lane::Unreliable, bytes: vec![] },
                now,
            );
            while let Some(traffic) = detour.release(direction, now) {
                assert_eq!(traffic.to, HOST);
                through[index] += 1;
            }
            most_held[index] = most_held[index].max(sent - through[index]);
        }
        assert!(through.contains(&sent), "both directions are held at {now:?}");
    }
    assert!(most_held.iter().all(|held| (25..=35).contains(held)), "{most_held:?}");
    assert!(!detour.is_idle());
}

proptest! {
    #[test]
    fn no_trace_line_or_time_panics(
        numbers in prop::collection::vec(-1..4, 0..8),
        line in prop::sample::select(&Line::ALL[..]),
        now in prop::num::f64::ANY,
    ) {
        let text: String = numbers.iter().map(|number| format!("{number} ")).collect();
        for format in [TraceFormat::Capacity, TraceFormat::Delay] {
            let mut link = link_with(line, 1);
            if let Ok(trace) = Trace::parse(format, &text) {
                link.set_trace(HOST, trace.clone(), trace, 0.0);
            }
            let packet = Packet { from: CLIENT, channel: 0, delivery: Delivery::Reliable, bytes: vec![] };
            link.send(HOST, packet, now);
        }
    }
}
