use glam::{DQuat, DVec3};

use super::road::{Car, Frame, Road, STEP, largest, mean, taps};
use crate::model::Twist;

/// 20 s under taps at a lag of 200 ms.
fn tapped(car: Car) -> Vec<Frame> {
    let (mut road, mut taps) = (Road::new(car, 12, false), taps(0.06));
    road.drive(8.0, &mut taps);
    road.drive(20.0, taps)
}

/// The largest slide and the mean yaw rate.
fn manner(frames: &[Frame], car: impl Fn(&Frame) -> Car) -> (f64, f64) {
    let all = || frames.windows(2).map(|pair| car(&pair[1]).manner(&car(&pair[0])));
    (largest(all().map(|it| it.0.abs())), mean(all().map(|it| it.1.abs())))
}

#[test]
fn a_car_takes_its_error_out_by_steering() {
    let frames = tapped(Car::at_speed(30.0));
    let (real, shown) = (manner(&frames, |it| it.real), manner(&frames, |it| it.shown));
    assert!(shown.0 < real.0 + 0.7 && shown.1 < real.1 * 1.9, "{shown:?} against {real:?}");
    assert!(mean(frames.iter().map(Frame::gap)) < 0.32);
}

#[test]
fn a_vehicle_that_slides_is_shifted_and_not_turned() {
    let mut hovercraft = Car::at_speed(20.0);
    (hovercraft.grip, hovercraft.motion.velocity.linear.x) = (0.0, 6.0);
    let mut road = Road::new(hovercraft, 12, false);
    road.drive(4.0, || 0.0);
    road.real.motion.velocity.linear.x += 2.0;
    let frames = road.drive(2.0, || 0.0);
    let (worst, left) = (largest(frames.iter().map(Frame::gap)), frames[119].gap());
    assert!(worst > 0.4 && left < 0.05, "{worst}, then {left}");
    assert!(manner(&frames, |it| it.shown).1 < 0.005);
}

#[test]
fn the_wheels_turn_little_faster_than_the_real_ones_and_no_later_than_the_news() {
    let frames = tapped(Car::at_speed(30.0));
    let steps =
        frames.windows(2).map(|pair| (pair[1].shown.steering - pair[0].shown.steering).abs());
    let fastest = largest(steps);
    assert!(fastest < 1.5 * 0.06 * 8.0 * STEP, "{fastest}");
    let error = |late: usize| {
        mean(
            (0..1100).map(|at| (frames[at + late].shown.steering - frames[at].real.steering).abs()),
        )
    };
    let late = (0..20).min_by(|one, two| error(*one).total_cmp(&error(*two))).unwrap();
    assert!(late <= 13, "{late} ticks late");
}

#[test]
fn the_wheels_show_the_keys_and_nothing_else() {
    let mut road = Road::new(Car::at_speed(30.0), 12, false);
    road.drive(8.0, taps(0.06));
    assert_eq!(road.drive(12.0, || 0.02).last().unwrap().shown.steering, 0.02);
    let mut frames = road.drive(1.0, || 0.0);
    assert!(frames.iter().all(|it| it.shown.steering >= 0.0), "it shows opposite lock");
    road.real.motion.velocity.angular.y += 1.0;
    frames = road.drive(2.0, || 0.0);
    assert!(frames.iter().all(|it| it.shown.steering == 0.0), "a knock turns the wheels");
}

#[test]
fn a_drivers_own_car_does_not_chase_the_rounding_of_snapshots() {
    let mut road = Road::new(Car::at_speed(30.0), 12, true);
    road.drive(8.0, taps(0.06));
    road.drive(4.0, || 0.0);
    let heading = road.real.motion.pose.rotation;
    road.real.motion.pose.rotation = DQuat::from_rotation_y(0.001) * heading;
    let frames = road.drive(1.0, || 0.0);
    let turn = |pair: &[Frame]| pair[1].shown.manner(&pair[0].shown).1.abs();
    let fastest = largest(frames.windows(2).map(turn));
    assert!(fastest < 0.011, "{fastest}");
}

#[test]
fn a_large_error_is_hurried() {
    let mut road = Road::new(Car::at_speed(0.0), 6, false);
    road.drive(2.0, || 0.0);
    road.real.motion.pose.position.z += 5.0;
    let gap = road.drive(1.5, || 0.0).last().unwrap().gap();
    assert!(gap < 0.5, "{gap}");
}

#[test]
fn a_wrong_heading_is_taken_out_sooner_than_a_wrong_place() {
    let mut road = Road::new(Car::at_speed(0.0), 6, false);
    road.real.motion.velocity.angular.y = 0.5;
    (road.real.grip, road.shown.grip) = (0.0, 0.0);
    road.drive(2.0, || 0.0);
    let error = Twist { linear: DVec3::X * 0.05, angular: DVec3::Y * 0.05 };
    road.real.motion.pose = road.real.motion.pose.moved(error);
    let last = *road.drive(0.35, || 0.0).last().unwrap();
    let Twist { linear, angular } = last.shown.motion.pose.offset_from(&last.real.motion.pose);
    assert!(angular.length() < 0.5 * linear.length(), "{angular} against {linear}");
}
