use super::*;

const ROUGH: Conditions = Conditions {
    round_trip: 0.1,
    jitter: 0.5,
    loss: 0.2,
    loss_burst: 1.0,
    duplication: 0.1,
    reordering: 0.1,
};

/// Sends the numbers below 10,000, one each 10 ms, and returns them with their delays as they
/// arrive.
fn carry(link: &mut Link, delivery: Delivery) -> Vec<(u32, f64)> {
    let mut arrived = Vec::new();
    for tick in 0..110_000_u32 {
        let now = f64::from(tick) / 1000.0;
        if tick % 10 == 0 && tick < 100_000 {
            let bytes = (tick / 10).to_le_bytes().to_vec();
            link.send(2, Packet { from: 1, channel: 0, delivery, bytes }, now);
        }
        while let Some(packet) = link.receive(2, now) {
            let number = u32::from_le_bytes(packet.bytes.try_into().unwrap());
            arrived.push((number, now - f64::from(number) / 100.0));
        }
    }
    arrived
}

#[test]
fn a_seed_repeats_and_another_differs() {
    let run = |seed| carry(&mut Link::new(ROUGH, seed), Delivery::Unreliable);
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn delay_and_loss_are_as_set() {
    let conditions =
        Conditions { round_trip: 0.1, jitter: 0.1, loss: 0.02, ..Conditions::default() };
    let arrived = carry(&mut Link::new(conditions, 1), Delivery::Unreliable);
    assert!((9750..9850).contains(&arrived.len()));
    assert!(arrived.iter().all(|(_, delay)| (0.0449..0.0561).contains(delay)));
    assert!(arrived.iter().any(|(_, delay)| *delay < 0.047));
}

#[test]
fn unreliable_packets_are_duplicated_and_reordered() {
    let mut numbers: Vec<_> = carry(&mut Link::new(ROUGH, 1), Delivery::Unreliable)
        .iter()
        .map(|(number, _)| *number)
        .collect();
    assert!(!numbers.is_sorted());
    numbers.sort_unstable();
    assert!((700..900).contains(&numbers.windows(2).filter(|pair| pair[0] == pair[1]).count()));
}

#[test]
fn bursts_keep_the_loss_and_have_their_length() {
    let conditions = Conditions { loss: 0.2, loss_burst: 5.0, ..Conditions::default() };
    let arrived = carry(&mut Link::new(conditions, 1), Delivery::Ordered);
    let lost = 10_000 - arrived.len();
    let bursts = arrived.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1).count();
    assert!((1600..2400).contains(&lost));
    assert!((4.3..5.7).contains(&(lost as f64 / bursts as f64)));
}

#[test]
fn reliable_packets_are_late_but_never_lost_or_out_of_order() {
    let mut link = Link::new(ROUGH, 1);
    link.black_out(2.0);
    let arrived = carry(&mut link, Delivery::Reliable);
    assert!(arrived.iter().map(|(number, _)| *number).eq(0..10_000));
    assert!(arrived[0].1 > 2.0);
}

#[test]
fn a_blackout_loses_unreliable_packets() {
    let mut link = Link::new(Conditions::default(), 1);
    link.black_out(2.0);
    assert_eq!(carry(&mut link, Delivery::Unreliable)[0].0, 200);
}
