use glam::DVec3;

use super::*;

fn driving(time: f64, x: f64, speed: f64) -> Snapshot {
    let mut snapshot = Snapshot { time, ..Snapshot::default() };
    (snapshot.motion.pose.position.x, snapshot.motion.velocity.linear) = (x, DVec3::X * speed);
    snapshot
}

fn x_at(past: &Past, time: f64) -> f64 {
    past.at(time).unwrap().0.motion.pose.position.x
}

#[test]
fn it_reaches_back_five_seconds_at_any_rate_within_its_memory() {
    assert!(size_of::<Mark>() * CAPACITY <= 8000);
    for rate in [2, 20, 24, 60, 240] {
        let mut past = Past::default();
        let times = (0..=10 * rate).map(|tick| f64::from(tick) / f64::from(rate));
        times.for_each(|time| past.note(&driving(time, time * time, 2.0 * time), 0.0));
        let then = 10.0 - PAST_LENGTH + 0.013;
        assert!((x_at(&past, then) - then * then).abs() < 0.002);
        assert!(past.at(10.01).is_none() && past.marks.capacity() == CAPACITY);
    }
}

#[test]
fn nothing_is_swept_across_a_teleport_however_short() {
    let mut past = Past::default();
    past.note(&driving(0.0, 0.0, 10.0), 0.0);
    past.note(&Snapshot { teleports: 1, ..driving(0.1, 2.0, 0.0) }, 0.0);
    let x = |time| (x_at(&past, time) * 100.0).round();
    assert_eq!([0.05, 0.099, 0.1].map(x), [50.0, 99.0, 200.0]);
}

#[test]
fn no_speed_comes_from_the_distance_across_a_gap() {
    let mut past = Past::default();
    past.note(&driving(0.0, 0.0, 10.0), 0.0);
    past.note(&Snapshot { impacts: 1, ..driving(0.08, 2.5, 12.0) }, 0.0);
    past.note(&Snapshot { impacts: 2, ..driving(1.0, 60.0, 14.0) }, 0.0);
    for time in (0..1000).map(|index| f64::from(index) / 1000.0) {
        let speed = past.at(time).unwrap().0.motion.velocity.linear.length();
        assert!((9.99..14.01).contains(&speed), "{speed} at {time}");
    }
}

#[test]
fn a_vehicle_does_not_swing_about_in_a_stall() {
    let mut past = Past::default();
    past.note_own(&driving(0.0, 0.0, 50.0));
    past.note_own(&driving(3.0, 0.8, 50.0));
    assert!((0..300).map(|index| x_at(&past, f64::from(index) / 100.0)).is_sorted());
}

/// What the host has of a drive along `x` after it has asked, if it has heard nothing from 1 to 4 s.
fn filled(x: impl Fn(f64) -> f64, teleport_at: f64) -> Past {
    let (mut own, mut heard) = (Past::default(), Past::default());
    for tick in 0..300 {
        let time = f64::from(tick) / 60.0;
        let snapshot =
            Snapshot { teleports: u8::from(time > teleport_at), ..driving(time, x(time), 10.0) };
        own.note_own(&snapshot);
        if tick % 3 == 0 && !(1.0..4.0).contains(&time) {
            heard.note(&snapshot, 0.05);
        }
    }
    let answer = own.excerpts(heard.ask(0.0).unwrap()).remove(0);
    assert!(answer.is_sane() && heard.ask(0.0).is_none());
    assert!(heard.fill(&answer, 30.0) && !heard.fill(&answer, 30.0));
    assert!(heard.ask(0.0).is_none());
    heard
}

/// A drive at 10 m/s that goes `metres` further and comes back between 1 and 4 s.
fn detour(metres: f64) -> impl Fn(f64) -> f64 {
    move |time| 10.0 * time + metres * (1.0 - ((time - 2.5) / 1.5).abs()).max(0.0)
}

#[test]
fn a_late_path_counts_if_it_is_possible_and_is_known_to_be_late() {
    let past = filled(detour(20.0), f64::INFINITY);
    assert!((x_at(&past, 2.0) - detour(20.0)(2.0)).abs() < 0.05);
    assert!((past.lateness(2.0, WorldTime(5.0)) - 2.0).abs() < 0.06);
    assert!(past.lateness(4.5, WorldTime(5.0)) < TOO_LATE);

    let past = filled(detour(60.0), f64::INFINITY);
    assert!(past.stretches_after(0.0).all(|it| it.end().state.motion.pose.position.x < 50.0));
}

#[test]
fn both_sides_of_a_teleport_in_a_gap_count() {
    let x = |time: f64| 10.0 * time + if time > 2.005 { 500.0 } else { 0.0 };
    let past = filled(x, 2.005);
    assert!([1.5, 1.99, 2.02, 3.0].iter().all(|time| (x_at(&past, *time) - x(*time)).abs() < 0.05));
    assert_eq!(past.stretches_after(0.0).filter(Stretch::has_jumped).count(), 1);
}

#[test]
fn ten_minutes_are_told_in_parts_that_count_once_the_last_has_come() {
    let (mut own, mut heard) = (Past::default(), Past::default());
    let x = |time: f64| 10.0 * time + 20.0 * (time / 10.0).sin();
    for time in (0..602 * 60).map(|tick| f64::from(tick) / 60.0) {
        let snapshot = driving(time, x(time), 10.0 + 2.0 * (time / 10.0).cos());
        own.keep_from(0.0, WorldTime(time));
        own.note_own(&snapshot);
        if !(1.0..601.0).contains(&time) {
            heard.note(&snapshot, 0.05);
        }
    }
    let parts = own.excerpts(heard.ask(0.0).unwrap());
    for part in &parts {
        assert!(heard.stretches_after(0.0).any(|it| it.is_gap()));
        assert!(part.is_sane() && heard.fill(part, 30.0) && !heard.fill(part, 30.0));
    }
    assert!(parts.len() > 10 && heard.stretches_after(0.0).all(|it| it.is_told()));
    assert!([2.0, 300.0, 600.0].iter().all(|time| (x_at(&heard, *time) - x(*time)).abs() < 0.01));
}

#[test]
fn an_answer_about_a_time_that_is_no_number_is_refused() {
    assert!(Excerpt::empty([1.0, 2.0]).is_sane());
    assert!(!Excerpt::empty([1.0, f64::NAN]).is_sane());
}
