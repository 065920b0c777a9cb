use super::road::{Car, Frame, Road, STEP, largest, mean, taps};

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
fn the_wheels_turn_no_faster_than_the_real_ones_and_with_the_turn_that_is_seen() {
    let frames = tapped(Car::at_speed(30.0));
    let steps =
        frames.windows(2).map(|pair| (pair[1].shown.steering - pair[0].shown.steering).abs());
    let fastest = largest(steps);
    assert!(fastest < 1.8 * 0.06 * 8.0 * STEP, "{fastest}");
    // They cannot move before the news has come, and neither can the body.
    let agreement = |lead: usize| {
        let turn = |at: usize| frames[at + 1].shown.manner(&frames[at].shown).1;
        mean((0..1100).map(|at| frames[at + 10].shown.steering * turn(at + lead)))
    };
    let best = (0..20).max_by(|one, two| agreement(*one).total_cmp(&agreement(*two))).unwrap();
    assert!(best.abs_diff(10) <= 2, "{best}");
}

#[test]
fn a_held_key_is_shown_as_it_is() {
    let mut road = Road::new(Car::at_speed(30.0), 12, false);
    road.drive(8.0, taps(0.06));
    assert_eq!(road.drive(12.0, || 0.02).last().unwrap().shown.steering, 0.02);
}

#[test]
fn a_large_error_is_hurried() {
    let mut road = Road::new(Car::at_speed(0.0), 6, false);
    road.drive(2.0, || 0.0);
    road.real.motion.pose.position.z += 5.0;
    let gap = road.drive(1.5, || 0.0).last().unwrap().gap();
    assert!(gap < 0.5, "{gap}");
}
