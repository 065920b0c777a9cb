//! The flow of distant cars.

use std::collections::BTreeMap;

use proptest::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::Hull;
use vehicle_replica_core::traffic::{Car, Flow, Knot, Lane, LaneError, Route};

const CAR: Hull = Hull::cuboid(DVec3::ZERO, DVec3::new(0.9, 0.5, 2.1));

/// A smooth line through `points`.
fn knots(points: &[(f64, f64)], is_loop: bool) -> Vec<Knot> {
    let count = points.len();
    let at = |index: usize| DVec3::new(points[index % count].0, 0.0, points[index % count].1);
    let knot = |index: usize| {
        let is_inner = is_loop || (1..count - 1).contains(&index);
        let handle =
            if is_inner { (at(index + 1) - at(index + count - 1)) / 5.0 } else { DVec3::ZERO };
        Knot { before: at(index) - handle, position: at(index), after: at(index) + handle }
    };
    (0..count + usize::from(is_loop)).map(knot).collect()
}

fn lane(points: &[(f64, f64)], is_loop: bool, speed: f64, density: f64) -> Lane {
    let route = Route::new(&knots(points, is_loop), speed).unwrap();
    Lane { route, density, kinds: 3, car_length: 4.2, car_width: 1.8 }
}

/// Four streets each way, with a lane in each direction.
fn town(seed: u64) -> Flow {
    let mut lanes = Vec::new();
    for street in [-150.0, -50.0, 50.0, 150.0] {
        for way in [-1.0, 1.0] {
            let (side, end) = (street + 2.0 * way, 300.0 * way);
            lanes.push(lane(&[(side, -end), (side, end)], false, 12.0, 12.0));
            lanes.push(lane(&[(end, side), (-end, side)], false, 14.0, 12.0));
        }
    }
    Flow::new(lanes, seed).unwrap()
}

fn cars(flow: &Flow, time: f64) -> Vec<Car> {
    (0..flow.berths()).filter_map(|berth| flow.at(berth, time)).collect()
}

/// No two cars touch, and each moves as its velocity says.
fn check(flow: &Flow, from: f64) {
    let mut last = BTreeMap::new();
    for tick in 0..900 {
        let time = from + f64::from(tick) * 0.05;
        let now = cars(flow, time);
        for (index, car) in now.iter().enumerate() {
            let (pose, velocity) = (car.motion.pose, car.motion.velocity.linear);
            let is_near = |other: &&Car| other.motion.pose.position.distance(pose.position) < 5.0;
            for other in now[..index].iter().filter(is_near) {
                assert!(
                    !CAR.overlaps(&pose, &CAR, &other.motion.pose),
                    "{car:?} {other:?} at {time}"
                );
            }
            if let Some((position, before)) = last.insert(car.id, (pose.position, velocity)) {
                let surprise = pose.position - position - (velocity + before) * 0.025;
                assert!(surprise.length() < 0.06, "{car:?} jumps by {surprise} at {time}");
            }
        }
    }
}

#[test]
fn a_town_takes_turns_at_its_crossings_and_every_lane_gets_its_cars() {
    for seed in 0..3 {
        let flow = town(seed);
        check(&flow, 3e6);
        let shares: Vec<_> = flow.shares().collect();
        assert!(shares.iter().all(|share| *share > 0.5), "{shares:?}");
        let mean = (0..50).map(|at| cars(&flow, f64::from(at) * 37.0).len()).sum::<usize>() / 50;
        assert!((90..=125).contains(&mean), "{mean} cars, where the density asks for 115");
    }
}

#[test]
fn a_figure_of_eight_has_cars() {
    let eight =
        [(0.0, 0.0), (80.0, 60.0), (80.0, -60.0), (0.0, 0.0), (-80.0, 60.0), (-80.0, -60.0)];
    let flow = Flow::new(vec![lane(&eight, true, 10.0, 15.0)], 1).unwrap();
    assert!((8..=11).contains(&flow.berths()), "{}", flow.berths());
    check(&flow, 0.0);
}

#[test]
fn speeds_vary_and_a_bend_is_taken_slowly() {
    let oval = [(0.0, 0.0), (300.0, 0.0), (320.0, 20.0), (300.0, 40.0), (0.0, 40.0), (-20.0, 20.0)];
    let straight = lane(&[(0.0, 500.0), (2000.0, 500.0)], false, 20.0, 10.0);
    let flow = Flow::new(vec![straight, lane(&oval, true, 20.0, 20.0)], 1).unwrap();
    let speeds = |lane| {
        let all = (0..20).flat_map(|at| cars(&flow, f64::from(at)));
        let own = all.filter(|car| flow.kind(car.id.berth).unwrap().0 == lane);
        let speeds = own.map(|car| car.motion.velocity.linear.length());
        speeds.fold((f64::MAX, 0.0_f64), |(least, most), it| (least.min(it), most.max(it)))
    };
    let (least, most) = speeds(0);
    assert!((17.0..18.5).contains(&least) && (21.5..23.0).contains(&most), "{least} to {most}");
    assert!(speeds(1).0 < 9.0 && speeds(1).1 > 17.0, "{:?}", speeds(1));
}

/// Peers of one wire version must agree, so this changes only with that version.
#[test]
fn the_same_seed_gives_the_same_cars_on_every_platform() {
    assert_eq!(town(7).digest(), 5286198772105471328);
    assert_ne!(town(8).digest(), town(7).digest());
}

#[test]
fn a_bad_lane_is_refused() {
    let route = |points: &[(f64, f64)], speed| Route::new(&knots(points, false), speed).err();
    assert_eq!(route(&[(0.0, 0.0)], 10.0), Some(LaneError::Empty));
    assert_eq!(route(&[(0.0, 0.0), (0.0, 0.0)], 10.0), Some(LaneError::Length(0.0)));
    assert_eq!(route(&[(0.0, 0.0), (f64::NAN, 0.0)], 10.0), Some(LaneError::Place));
    assert_eq!(route(&[(0.0, 0.0), (99.0, 0.0)], 0.0), Some(LaneError::Speed(0.0)));
    assert!(matches!(route(&[(0.0, 0.0), (9e5, 0.0)], 10.0), Some(LaneError::Length(_))));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Loops, lanes that cross themselves, merges and densities far beyond what fits.
    #[test]
    fn cars_never_touch_on_any_tangle_of_lanes(
        lanes in prop::collection::vec(
            (prop::collection::vec(0.0..1.0, 5), 0.0..6.3, 2.0..30.0, 1.0..200.0, any::<bool>()),
            1..4,
        ),
        seed: u64,
    ) {
        let lanes = lanes.into_iter().map(|(radii, start, speed, density, is_loop)| {
            let turn = if is_loop && density > 100.0 { 0.8 } else { 0.4 } * std::f64::consts::PI;
            let corner = |(index, radius): (usize, &f64)| {
                let (sine, cosine) = f64::sin_cos(start + index as f64 * turn);
                (sine * (60.0 + 60.0 * radius), cosine * (60.0 + 60.0 * radius))
            };
            lane(&radii.iter().enumerate().map(corner).collect::<Vec<_>>(), is_loop, speed, density)
        });
        check(&Flow::new(lanes.collect(), seed).unwrap(), -10.0);
    }
}
