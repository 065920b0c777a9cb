use glam::{DQuat, DVec3};

use super::road::{Car, Frame, Road, STEP, Wiring, mean, taps};
use crate::model::{Intent, Motion, Prediction, Snapshot, Twist, WorldTime, predict};
use crate::vehicle::predict::{Learnt, Predictor};

fn gap_under_taps(wiring: Option<Wiring>) -> f64 {
    let (mut road, mut taps) = (Road::new(Car::at_speed(30.0), 7, false), taps(0.06));
    road.wiring = wiring;
    road.drive(8.0, &mut taps);
    mean(road.drive(30.0, taps).iter().map(Frame::gap))
}

#[test]
fn the_steering_is_read_wherever_it_is_listed_and_in_any_unit() {
    let blind = gap_under_taps(None);
    for wiring in [Wiring(0, 500.0), Wiring(2, -40_000.0)] {
        let gap = gap_under_taps(Some(wiring));
        assert!(gap < 0.6 * blind, "{gap} with {wiring:?}, and {blind} with no controls");
    }
}

#[test]
fn a_key_is_sent_in_the_tick_in_which_it_goes_down() {
    let mut road = Road::new(Car::at_speed(30.0), 7, false);
    road.drive(8.0, taps(0.06));
    for wait in 60..63 {
        road.drive(f64::from(wait) / 60.0, || 0.0);
        assert!(road.drive(0.2, || 0.02)[0].has_sent, "after {wait} ticks");
    }
}

/// A vehicle at 20 m/s whose `roll` goes so in time.
fn rolling(roll: &impl Fn(f64) -> f64, time: f64) -> Snapshot {
    let mut snapshot = Snapshot { time, ..Snapshot::default() };
    snapshot.motion.pose.position.z = 20.0 * time;
    snapshot.motion.pose.rotation = DQuat::from_rotation_z(roll(time));
    let rate = (roll(time + 1e-4) - roll(time)) / 1e-4;
    snapshot.motion.velocity = Twist { linear: DVec3::Z * 20.0, angular: DVec3::Z * rate };
    snapshot
}

/// The mean miss of the roll 0.3 s ahead in the last 10 of 60 s: as learnt, and if it simply went on.
fn roll_misses(roll: impl Fn(f64) -> f64) -> (f64, f64) {
    let (mut learnt, mut misses) = (Learnt::default(), Vec::new());
    for index in 0..1200 {
        let snapshot = rolling(&roll, f64::from(index) * 0.05);
        learnt.start(&snapshot, &Intent::default(), 0.3, []);
        let truth = rolling(&roll, snapshot.time + 0.3).motion.pose;
        let plain = snapshot.motion.pose.moved(snapshot.motion.velocity * 0.3);
        let poses = [learnt.pose_at(WorldTime(snapshot.time + 0.3)), plain];
        misses.push(poses.map(|pose| pose.offset_from(&truth).angular.length()));
    }
    let [learnt, plain] = [0, 1].map(|at| mean(misses[1000..].iter().map(|it| it[at])));
    (learnt, plain)
}

#[test]
fn a_sway_and_a_lean_are_learnt_and_a_steady_roll_goes_on() {
    let sway = |time: f64| 0.05 * (time * 10.0).sin();
    let lean = |time: f64| (1.5 * (time * 2.1).sin()).clamp(-0.7, 0.7);
    for ((learnt, plain), share) in [(roll_misses(sway), 0.7), (roll_misses(lean), 0.85)] {
        assert!(learnt < share * plain, "{learnt} against {plain}");
    }
    assert!(roll_misses(|time| 0.5 * time).0 < 0.002);
}

#[test]
fn one_tumble_is_forgotten() {
    let sway = |time: f64| 0.05 * (time * 10.0).sin();
    let tumble =
        |time: f64| sway(time) + std::f64::consts::TAU * (time - 2.0).clamp(0.0, 2.0) / 2.0;
    let (after_tumble, plain) = roll_misses(tumble);
    assert!(after_tumble < 0.5 * plain, "{after_tumble} against {plain}");
}

#[test]
fn a_jet_that_rolls_into_a_turn_of_8_g_is_not_predicted_wide() {
    let (mut learnt, mut snapshot) = (Learnt::default(), Snapshot::default());
    snapshot.motion.velocity.linear.z = 400.0;
    let mut miss = 0.0;
    for index in 0..200 {
        let Twist { linear, angular } = &mut snapshot.motion.velocity;
        angular.y = if index < 10 { 0.0 } else { 0.2 };
        snapshot.acceleration = angular.cross(*linear);
        learnt.start(&snapshot, &Intent::default(), 0.2, []);
        let truth = predict(&snapshot, Prediction::Acceleration, 0.2).pose.position;
        miss = learnt.pose_at(snapshot.world_time() + 0.2).position.distance(truth);
        snapshot.motion = predict(&snapshot, Prediction::Acceleration, 0.05);
        snapshot.time += 0.05;
    }
    assert!(miss < 0.02, "{miss}");
}

#[test]
fn a_tank_that_turns_on_the_spot_is_not_predicted_to_spin_on() {
    let (mut learnt, mut keys) = (Learnt::default(), taps(1.2));
    let mut snapshot = Snapshot::default();
    let mut snapshots = Vec::new();
    for _ in 0..1800 {
        let Motion { pose, velocity } = &mut snapshot.motion;
        snapshot.yaw_acceleration = (keys() - velocity.angular.y) * 30.0;
        velocity.angular.y += snapshot.yaw_acceleration * STEP;
        (*pose, snapshot.time) = (pose.moved(*velocity * STEP), snapshot.time + STEP);
        snapshots.push(snapshot);
    }
    let misses = snapshots.windows(13).step_by(2).map(|run| {
        learnt.start(&run[0], &Intent::default(), 0.2, []);
        let plain = predict(&run[0], Prediction::Acceleration, 0.2).pose;
        [learnt.pose_at(run[12].world_time()), plain]
            .map(|pose| pose.offset_from(&run[12].motion.pose).angular.length())
    });
    let misses: Vec<_> = misses.collect();
    let [learnt, plain] = [0, 1].map(|at| mean(misses[300..].iter().map(|it| it[at])));
    assert!(learnt < 0.8 * plain, "{learnt} against {plain}");
}

#[test]
fn a_swerve_that_has_just_begun_goes_on_before_anything_is_learnt() {
    let mut snapshot = Snapshot { yaw_acceleration: 4.0, ..Snapshot::default() };
    snapshot.motion.velocity.linear.z = 20.0;
    let mut learnt = Learnt::default();
    learnt.start(&snapshot, &Intent::default(), 0.2, []);
    let yaw_rate = learnt.motion_at(WorldTime(0.2)).velocity.angular.y;
    assert!((0.3..0.5).contains(&yaw_rate), "{yaw_rate}");
}

#[test]
fn only_a_swerve_towards_a_real_car_is_held_back() {
    let mut snapshot = Snapshot { yaw_acceleration: 4.0, ..Snapshot::default() };
    snapshot.motion.velocity.linear.z = 20.0;
    let swerved = Snapshot { time: 0.05, acceleration: DVec3::X * 8.0, ..snapshot };
    let aside = |rivals: &[DVec3]| {
        let mut learnt = Learnt::default();
        for snapshot in [&snapshot, &swerved] {
            learnt.start(snapshot, &Intent::default(), 0.2, rivals.iter().copied());
        }
        learnt.pose_at(WorldTime(0.25)).position.x
    };
    let free = aside(&[]);
    assert!(aside(&[DVec3::NEG_X, DVec3::X]) < 0.7 * free, "between two");
    assert!(aside(&[DVec3::Y]) < 0.7 * free, "under one");
    assert_eq!(aside(&[DVec3::NEG_X]), free, "away from one");
    assert_eq!(aside(&[DVec3::Z]), free, "behind one");
}
