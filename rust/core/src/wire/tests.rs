use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{
    Activity, ControlRun, DriverReport, DropReason, Motion, Pose, SharedTime, Snapshot, State,
    Timing, Twist, Values,
};

fn snapshot() -> Snapshot {
    let motion = Motion {
        pose: Pose {
            position: DVec3::new(120.5, 0.75, -33.25),
            rotation: DQuat::from_rotation_y(1.0),
        },
        velocity: Twist { linear: DVec3::new(20.0, 0.0, -3.5), angular: DVec3::new(0.0, 0.4, 0.0) },
    };
    let acceleration = DVec3::new(-1.0, 0.0, 6.0);
    Snapshot { time: 100.25, motion, acceleration, impacts: 2, teleports: 1, ..Snapshot::default() }
}

fn record_of(snapshot: &Snapshot, values: &[i32]) -> Record {
    Record::new(5, 3, snapshot, &values.iter().copied().collect()).unwrap()
}

fn record() -> Record {
    record_of(&snapshot(), &[120, 0, -5])
}

/// The same car 0.2 s later, a little off its prediction, with its first value changed.
fn later_record() -> Record {
    let mut later = Snapshot { time: 100.45, ..snapshot() };
    later.motion.pose.position = DVec3::new(124.48, 0.75, -33.82);
    later.motion.pose.rotation = DQuat::from_rotation_y(1.085);
    later.motion.velocity.linear = DVec3::new(19.8, 0.0, -2.2);
    later.motion.velocity.angular.y = 0.45;
    later.acceleration.z = 7.0;
    record_of(&later, &[117, 0, -5])
}

fn seal(time: f64, encoded: &[u8]) -> Vec<u8> {
    let ack = Some(Ack { highest: 6, count: 3, used: 0b101 });
    let echo = Some(Echo { sequence: 6, held: 0.05, breaks: 1 });
    let header = Header { sequence: 7, time: SharedTime(time), echo, ack };
    let mut writer = PacketWriter::new(&header, Vec::new());
    assert!(writer.push(encoded));
    writer.finish()
}

fn packet(record: &Record, baseline: Option<&Record>) -> Vec<u8> {
    let (time, mut encoded) = (record.quantised.seconds(), Vec::new());
    record.encode(baseline.map(Record::as_baseline), SharedTime(time), &mut encoded);
    seal(time, &encoded)
}

fn first(bytes: &[u8], near: f64, baseline: Option<&Record>) -> Result<Content, DropReason> {
    let find =
        |_, _, time| baseline.filter(|it| it.quantised.time == time).map(Record::as_baseline);
    PacketReader::new(bytes, SharedTime(near))?.next(find).unwrap_or(Err(DropReason::Malformed))
}

fn first_record(bytes: &[u8], near: f64, baseline: Option<&Record>) -> Result<Record, DropReason> {
    let Content::Snapshot(record, _) = first(bytes, near, baseline)? else { panic!("no snapshot") };
    Ok(record)
}

#[test]
fn controls_and_reports_arrive_as_they_were_sent_and_a_cut_one_is_refused() {
    let samples = [[i32::MAX, 0, -3], [i32::MIN, 0, -2]].map(|it| it.into_iter().collect());
    let run = ControlRun { time: 0.25, step: 0.02, samples: samples.into_iter().collect() };
    let state = State::new(&snapshot().motion, [0.1]).map(|it| (-0.5, it));
    let timing = Some(Timing { delay: 0.125, copies: 3 });
    for sent in
        [Driving::Controls(run), Driving::Report(DriverReport { timing, gap: Some(-0.25), state })]
    {
        let mut bytes = Vec::new();
        sent.encode(300, SharedTime(0.0), &mut bytes);
        assert_eq!(first(&seal(0.0, &bytes), 0.0, None), Ok(Content::Driving(300, sent)));
        assert_eq!(
            first(&seal(0.0, &bytes[..bytes.len() - 1]), 0.0, None),
            Err(DropReason::Malformed)
        );
    }
}

#[test]
fn each_activity_and_any_up_arrive() {
    for activity in [Activity::Moving, Activity::Resting, Activity::Held, Activity::Guided] {
        let up = DVec3::new(-0.6, -0.8, 0.0);
        let sent = record_of(&Snapshot { time: 100.3, activity, up, ..snapshot() }, &[120, 0, -5]);
        let got = first_record(&packet(&sent, Some(&record())), 100.0, Some(&record())).unwrap();
        assert_eq!(got.snapshot().activity, activity);
        assert!(got.snapshot().up.distance(up) < 0.03, "{got:?}");
    }
}

#[test]
fn the_bytes_are_those_in_the_specification() {
    let specification = include_str!("../../../../docs/wire-format.md");
    let entry = Message::Entry { id: 5, key: "Car".into(), authority: 2, driver: 2, epoch: 3 };
    let all = [packet(&record(), None), packet(&later_record(), Some(&record())), entry.encode()];
    let hex = all.map(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    assert!(specification.contains(&hex.join("\n")), "{hex:#?}");
}

#[test]
fn a_record_needs_its_very_baseline_and_does_not_spoil_the_next_for_lack_of_it() {
    let bytes = packet(&later_record(), Some(&record()));
    assert_eq!(first_record(&bytes, 100.0, Some(&record())), Ok(later_record()));
    assert_eq!(first_record(&bytes, 100.0, None), Err(DropReason::Incomplete));

    let mut both = Vec::new();
    later_record().encode(Some(record().as_baseline()), SharedTime(100.5), &mut both);
    record().encode(None, SharedTime(100.5), &mut both);
    let bytes = seal(100.5, &both);
    let mut reader = PacketReader::new(&bytes, SharedTime(100.0)).unwrap();
    assert_eq!(reader.next(|_, _, _| None), Some(Err(DropReason::Incomplete)));
    assert!(
        matches!(reader.next(|_, _, _| None), Some(Ok(Content::Snapshot(it, _))) if it == record())
    );
}

#[test]
fn a_steady_tumble_in_free_fall_is_predicted_within_a_few_steps() {
    let at = |time: f64| {
        let (gravity, mut now) = (DVec3::NEG_Y * 9.75, Snapshot { time, ..snapshot() });
        let Twist { linear, angular } =
            Twist { angular: DVec3::new(2.0, -1.0, 3.0), ..now.motion.velocity };
        let moved = Twist { linear: linear + gravity * (time / 2.0), angular } * time;
        now.motion.pose = now.motion.pose.moved(moved);
        now.motion.velocity = Twist { linear: linear + gravity * time, angular };
        record_of(&Snapshot { acceleration: gravity, ..now }, &[])
    };
    for start in (0..40).map(|tenths| f64::from(tenths) / 10.0) {
        let mut bytes = Vec::new();
        at(start + 0.2).encode(Some(at(start).as_baseline()), SharedTime(start + 0.2), &mut bytes);
        assert!(bytes.len() <= 10, "{} bytes at {start} s", bytes.len());
    }
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    let bytes = packet(&record(), None);
    for length in 0..bytes.len() {
        assert!(first(&bytes[..length], 100.0, None).is_err());
    }
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(first(&damaged, 100.0, None), Err(DropReason::Malformed));
    }
}

#[test]
fn values_that_are_not_finite_are_neither_sent_nor_accepted() {
    let mut broken = snapshot();
    broken.motion.velocity.linear.x = f64::NAN;
    assert_eq!(Record::new(0, 0, &broken, &Values::default()), None);
    let place =
        Message::Place { id: 0, epoch: 0, time: 1.0, motion: broken.motion, is_centre: false };
    assert_eq!(Message::decode(&place.encode()), Err(DropReason::OutOfRange));
}

#[test]
fn another_version_is_told_apart_from_noise() {
    let allegiance = Allegiance { host: 1, is_heir: false, term: 0 };
    let mut hello = Message::Hello { sent: 1.0, allegiance }.encode();
    hello[0] += 1;
    assert_eq!(Message::decode(&hello), Err(DropReason::WrongVersion));
}

fn vector(limit: f64) -> impl Strategy<Value = DVec3> {
    [-limit..limit, -limit..limit, -limit..limit].prop_map(DVec3::from_array)
}

prop_compose! {
    fn any_snapshot()(
        position in vector(500_000.0),
        turn in vector(4.0),
        linear in vector(1000.0),
        angular in vector(250.0),
        acceleration in vector(250.0),
        activity in prop::sample::select(vec![Activity::Moving, Activity::Resting, Activity::Held]),
        impacts in 0..3_u8,
    ) -> Snapshot {
        let pose = Pose { position, rotation: DQuat::from_scaled_axis(turn) };
        let motion = Motion { pose, velocity: Twist { linear, angular } };
        Snapshot { motion, acceleration, activity, impacts, ..Snapshot::default() }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_record_keeps_its_precision_anywhere_and_at_any_time(
        id in 0..MAX_VEHICLES as u16,
        milliseconds in 0..40_u64 * 86_400_000,
        sent in any_snapshot(),
    ) {
        let sent = Snapshot { time: milliseconds as f64 / 1000.0, activity: Activity::Moving, ..sent };
        let record = Record::new(id, 0, &sent, &[7].into_iter().collect()).unwrap();
        let got = first_record(&packet(&record, None), sent.time + 50.0, None).unwrap();
        prop_assert_eq!(&got, &record);
        prop_assert!((got.snapshot().time - sent.time).abs() < 1e-6);
        let (got, sent) = (got.snapshot().motion, sent.motion);
        prop_assert!(got.pose.offset_from(&sent.pose).is_within(0.0035, 0.003));
        prop_assert!((got.velocity - sent.velocity).is_within(0.018, 0.009));
    }

    #[test]
    fn any_record_arrives_to_the_bit_on_any_baseline(
        base in any_snapshot(),
        next in any_snapshot(),
        span in -0.1..1.2,
        values: [[i32; 5]; 2],
    ) {
        let base = record_of(&base, &values[0]);
        let next = record_of(&Snapshot { time: span, ..next }, &values[1]);
        prop_assert_eq!(first_record(&packet(&next, Some(&base)), 0.0, Some(&base)), Ok(next));
    }

    #[test]
    fn noise_never_decodes_to_anything_unsafe(bytes in prop::collection::vec(any::<u8>(), 0..120)) {
        let (base, packet) = (record(), seal(10.0, &bytes));
        let mut reader = PacketReader::new(&packet, SharedTime(10.0)).unwrap();
        if let Some(Ok(Content::Snapshot(record, _))) = reader.next(|_, _, _| Some(base.as_baseline())) {
            prop_assert!(record.snapshot().is_sane());
        }
        if let Ok(Message::Place { motion, .. }) = Message::decode(&[&[VERSION, 5], &bytes[..]].concat()) {
            prop_assert!(motion.is_sane());
        }
    }
}
