use super::road::{Car, Frame, Road, largest, taps};

/// The largest gap of a driver's own car, from 1 s after it has heard of each of four pushes that only
/// the server has felt.
fn gap_after_pushes(car: Car, push: f64) -> f64 {
    let (mut road, mut taps) = (Road::new(car, 15, true), taps(0.02));
    road.drive(1.0, || 0.0);
    largest([1.0, -1.0, -1.0, 1.0].into_iter().map(|side| {
        road.real.motion.velocity.linear +=
            road.real.motion.pose.rotation * glam::DVec3::X * push * side;
        largest(road.drive(3.0, &mut taps)[75..].iter().map(Frame::gap))
    }))
}

#[test]
fn a_drivers_own_car_is_back_with_the_servers_a_second_after_a_push() {
    let gap = gap_after_pushes(Car::at_speed(25.0), 5.0);
    assert!(gap < 0.1, "{gap}");
}

#[test]
fn tyres_that_go_by_positions_do_not_make_a_correction_feed_itself() {
    let mut car = Car::at_speed(25.0);
    car.derives_speed = true;
    let gap = gap_after_pushes(car, 1.5);
    assert!(gap < 0.05, "{gap}");
}
