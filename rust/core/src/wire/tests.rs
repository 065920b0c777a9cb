use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::motion::{Motion, Pose, Twist};
use crate::snapshot::Snapshot;

fn record() -> Record {
    let motion = Motion {
        pose: Pose {
            position: DVec3::new(120.5, 0.75, -33.25),
            rotation: DQuat::from_rotation_y(1.0),
        },
        velocity: Twist { linear: DVec3::new(20.0, 0.0, -3.5), angular: DVec3::new(0.0, 0.4, 0.0) },
    };
    let snapshot = Snapshot {
        time: 100.25,
        motion,
        acceleration: DVec3::new(-1.0, 0.0, 6.0),
        impacts: 2,
        teleports: 1,
        values: [120, 0, -5].into_iter().collect(),
        ..Snapshot::default()
    };
    Record { id: 5, epoch: 3, snapshot }
}

#[test]
fn controls_and_reports_arrive_as_they_were_sent_and_a_cut_one_is_refused() {
    let samples = [[i32::MAX, 0, -3], [i32::MIN, 0, -2]].map(|it| it.into_iter().collect());
    let run = ControlRun { time: 0.25, step: 0.02, samples: samples.into_iter().collect() };
    let state = crate::driving::State::new(&record().snapshot.motion, [0.1]).map(|it| (-0.5, it));
    let timing = Some(crate::driving::Timing { delay: 0.125, copies: 3 });
    for sent in
        [Driving::Controls(run), Driving::Report(Report { timing, gap: Some(-0.25), state })]
    {
        let mut bytes = Vec::new();
        sent.encode(300, 0.0, &mut bytes);
        assert_eq!(Driving::decode(&mut &bytes[..], 0.0), Some(Ok((300, sent))));
        let cut = Driving::decode(&mut &bytes[..bytes.len() - 1], 0.0);
        assert_eq!(cut, Some(Err(DropReason::Malformed)));
    }
}

fn packet(record: &Record) -> Vec<u8> {
    packet_with(record, Sections::WHOLE)
}

fn packet_with(record: &Record, sections: Sections) -> Vec<u8> {
    let header =
        Header { sequence: 7, ack: 6, ack_bits: 3, time: record.snapshot.time, sync: Some(500) };
    let (mut writer, mut bytes) = (PacketWriter::new(&header, Vec::new()), Vec::new());
    record.encode(sections, header.time, &mut bytes).unwrap();
    assert!(writer.push(&bytes));
    writer.finish()
}

fn first_record(bytes: &[u8], near: f64) -> Result<Record, DropReason> {
    PacketReader::new(bytes, near)?
        .next_record(|_, _| None)
        .unwrap_or(Err(DropReason::Malformed))
        .map(|(record, _)| record)
}

const CHANGES: Sections = Sections { whole: false, values: 0b100 };

#[test]
fn the_bytes_are_those_in_the_specification() {
    let specification = include_str!("../../../../docs/wire-format.md");
    let entry = Message::Entry { id: 5, key: "Car".into(), authority: 2, driver: 2, epoch: 3 };
    for bytes in [packet(&record()), packet_with(&record(), CHANGES), entry.encode()] {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        assert!(specification.lines().any(|line| line == hex), "{hex}");
    }
}

#[test]
fn what_a_record_leaves_out_comes_from_the_one_before() {
    let mut base = record().snapshot;
    base.motion.pose.position += DVec3::new(-99.0, 24.0, 99.0);
    base.values = [7, 8, 9].into_iter().collect();
    let bytes = packet_with(&record(), CHANGES);
    let (got, _) =
        PacketReader::new(&bytes, 100.0).unwrap().next_record(|_, _| Some(&base)).unwrap().unwrap();
    assert_eq!(got.snapshot.values.steps(), [7, 8, -5]);
    assert!(
        got.snapshot.motion.pose.position.distance(record().snapshot.motion.pose.position) < 0.004
    );
    assert_eq!(first_record(&bytes, 100.0), Err(DropReason::Incomplete));
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    let bytes = packet(&record());
    for length in 0..bytes.len() {
        assert!(first_record(&bytes[..length], 100.0).is_err());
    }
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(first_record(&damaged, 100.0), Err(DropReason::Malformed));
    }
}

#[test]
fn values_that_are_not_finite_are_neither_sent_nor_accepted() {
    let mut broken = record();
    broken.snapshot.motion.velocity.linear.x = f64::NAN;
    assert_eq!(broken.encode(Sections::WHOLE, 0.0, &mut Vec::new()), Err(DropReason::OutOfRange));
    let place = Message::Place { id: 0, epoch: 0, time: 1.0, motion: broken.snapshot.motion };
    assert_eq!(Message::decode(&place.encode()), Err(DropReason::OutOfRange));
}

#[test]
fn another_version_is_told_apart_from_noise() {
    let mut hello = Message::Hello { sent: 1.0 }.encode();
    hello[0] += 1;
    assert_eq!(Message::decode(&hello), Err(DropReason::WrongVersion));
}

fn vector(limit: f64) -> impl Strategy<Value = DVec3> {
    [-limit..limit, -limit..limit, -limit..limit].prop_map(DVec3::from_array)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_record_keeps_its_precision_anywhere_and_at_any_time(
        id in 0..MAX_VEHICLES as u16,
        milliseconds in 0..40_u64 * 86_400_000,
        position in vector(500_000.0),
        turn in vector(4.0),
        velocity in vector(500.0),
    ) {
        let mut sent = Record { id, ..record() };
        sent.snapshot.time = milliseconds as f64 / 1000.0;
        sent.snapshot.motion.pose = Pose { position, rotation: DQuat::from_scaled_axis(turn) };
        sent.snapshot.motion.velocity.linear = velocity;
        let got = first_record(&packet(&sent), sent.snapshot.time + 50.0).unwrap();
        prop_assert_eq!((got.id, got.snapshot.values), (id, sent.snapshot.values));
        prop_assert!((got.snapshot.time - sent.snapshot.time).abs() < 1e-6);
        let (got, sent) = (got.snapshot.motion, sent.snapshot.motion);
        prop_assert!(got.pose.offset_from(&sent.pose).is_within(0.0035, 0.003));
        prop_assert!((got.velocity - sent.velocity).is_within(0.018, 0.009));
    }

    #[test]
    fn noise_never_decodes_to_anything_unsafe(bytes in prop::collection::vec(any::<u8>(), 0..120)) {
        let base = record().snapshot;
        if let Ok(record) = Record::decode(&mut bytes.as_slice(), 10.0, |_, _| Some(&base)) {
            prop_assert!(record.snapshot.is_sane());
        }
        if let Ok(Message::Place { motion, .. }) = Message::decode(&[&[VERSION, 5], &bytes[..]].concat()) {
            prop_assert!(motion.is_sane());
        }
    }
}
