use glam::DVec3;

use super::*;
use crate::model::{Snapshot, Violation};

/// The first violation in 20 s of a path, and when. The expected top speed is 50 m/s.
fn first(
    unsupported: bool,
    impacts: impl Fn(f64) -> u8,
    path: impl Fn(f64) -> DVec3,
) -> Option<(Violation, f64)> {
    let mut watch = Watch::default();
    (0..400).map(|index| f64::from(index) / 20.0).find_map(|time| {
        let mut snapshot = Snapshot { time, impacts: impacts(time), ..Snapshot::default() };
        snapshot.motion.pose.position = path(time);
        snapshot.motion.velocity.linear = (path(time + 1e-6) - path(time)) / 1e-6;
        let around =
            Surroundings { expected_top_speed: 50.0, unsupported, ..Surroundings::default() };
        let result = watch.follow(&snapshot, snapshot.motion.pose, around, &CheckRules::default());
        result.err().map(|violation| (violation, time))
    })
}

fn on_the_ground(distance: impl Fn(f64) -> f64) -> Option<Violation> {
    first(false, |_| 0, |time| DVec3::X * distance(time)).map(|(violation, _)| violation)
}

#[test]
fn speed_counts_from_1_6_times_the_expected() {
    assert_eq!(on_the_ground(|time| 79.0 * time), None);
    assert_eq!(on_the_ground(|time| 81.0 * time), Some(Violation::Speed));
}

#[test]
fn a_jump_counts_from_60_m_and_many_short_ones_add_up() {
    assert_eq!(on_the_ground(|time| if time > 5.01 { 55.0 } else { 0.0 }), None);
    assert_eq!(on_the_ground(|time| if time > 5.01 { 70.0 } else { 0.0 }), Some(Violation::Jump));
    assert_eq!(on_the_ground(|time| (time * 2.0 + 0.01).floor() * 55.0), Some(Violation::Speed));
}

#[test]
fn a_crash_excuses_slowing_down_and_nothing_else() {
    let thrown = |time: f64| DVec3::X * 1000.0 * (1.0 - (-0.1 * (time - 1.0).max(0.0)).exp());
    assert_eq!(first(false, |time| u8::from(time > 0.99), thrown), None);
    assert!(first(false, |_| 0, thrown).is_some());
    assert!(
        first(false, |time| (time * 20.0) as u8 % 16, |time| DVec3::X * (100.0 + time) * time)
            .is_some()
    );
}

#[test]
fn hovering_counts_after_3_s_and_a_long_jump_does_not() {
    let (violation, time) = first(true, |_| 0, |time| DVec3::new(10.0 * time, 30.0, 0.0)).unwrap();
    assert!(violation == Violation::Hover && (3.0..3.2).contains(&time));
    assert_eq!(
        first(true, |_| 0, |time| DVec3::new(30.0 * time, (40.0 - 4.9 * time) * time, 0.0)),
        None
    );
    assert!(first(true, |_| 0, |time| DVec3::Y * (30.0 + (time * 4.0).sin())).is_some());
}
