//! Cutting a stretch out of a recording.

use proptest::prelude::*;
use vehicle_replica_core::record::{CropError, NotKept, Recording};

use super::{FILE, csv, read, track};

const RELEASED: [&[u8]; 3] = [
    include_bytes!("../../recordings/version-1.vrec"),
    include_bytes!("../../recordings/version-2.vrec"),
    include_bytes!("../../recordings/version-3.vrec"),
];

fn reopened(recording: &Recording) -> Recording {
    let (again, problem) = read(recording.bytes());
    assert_eq!(problem, None);
    again
}

#[test]
fn with_no_bounds_it_loses_nothing_of_any_version() {
    for file in RELEASED.into_iter().chain([&FILE[..]]) {
        let whole = read(file).0;
        let (cropped, error) = whole.crop(f64::NEG_INFINITY, f64::INFINITY, "");
        let cropped = reopened(&cropped);
        assert_eq!((error, cropped.peer, &cropped.reason), (None, whole.peer, &whole.reason));
        assert!(cropped.keys().eq(whole.keys()));
        assert!(cropped.bytes().len() <= file.len());
        assert_eq!(csv(&cropped).lines().count(), csv(&whole).lines().count());
        for (mut after, before) in cropped.tracks().zip(whole.tracks()) {
            // A quaternion is rounded anew, which may change its last digit.
            let motions = before.frames.iter().map(|it| it.motion);
            let motions = motions.chain(before.snapshots.iter().map(|it| it.snapshot.motion));
            let frames = after.frames.iter_mut().map(|it| &mut it.motion);
            let copies = frames.chain(after.snapshots.iter_mut().map(|it| &mut it.snapshot.motion));
            for (copy, motion) in copies.zip(motions) {
                assert!(copy.pose.rotation.abs_diff_eq(motion.pose.rotation, 1e-4));
                copy.pose.rotation = motion.pose.rotation;
            }
            assert!(after == before, "{} has changed", before.key);
        }
    }
}

#[test]
fn it_keeps_only_its_time_and_its_vehicle() {
    let (cropped, error) = read(&FILE).0.crop(104.013, 106.5, "Host");
    assert_eq!((error, cropped.span()), (None, Some((104.013, 106.5))));
    assert!(cropped.keys().eq(["Host"]));
    let host = track(&cropped, "Host");
    assert!(host.incidents.is_empty() && (45..=55).contains(&host.snapshots.len()));
    for received in &host.snapshots {
        assert!((host.frames[received.after_frames - 1].time - received.arrival).abs() < 0.021);
    }
}

#[test]
fn it_says_what_it_lacks() {
    let whole = read(&FILE).0;
    let error = |from, to, key| whole.crop(from, to, key).1.unwrap();
    for key in ["", "Client"] {
        assert!(matches!(error(50.0, 105.0, key), CropError::NotKept(NotKept::Before { .. })));
        assert!(matches!(error(105.0, 112.0, key), CropError::NotKept(NotKept::After { .. })));
        assert_eq!(whole.crop(50.0, 105.0, key).0.span().unwrap().1, 105.0);
        assert_eq!(whole.crop(1e300, 1e301, key).0.span(), None);
    }
    assert_eq!(error(105.0, 104.0, ""), CropError::Times(105.0, 104.0));
    assert!(matches!(error(f64::NAN, 104.0, ""), CropError::Times(..)));
    assert!(matches!(error(f64::INFINITY, f64::INFINITY, ""), CropError::NotKept(_)));
    assert_eq!(error(104.0, 105.0, "Lorry"), CropError::NoSuchVehicle("Lorry".into()));
    assert_eq!(Recording::default().crop(0.0, 1.0, "").1, Some(CropError::Empty));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn any_stretch_of_any_version_plays_as_in_the_whole(
        version in 0..RELEASED.len(), one in 0.0..1.0, two in 0.0..1.0_f64
    ) {
        for before in read(RELEASED[version]).0.tracks() {
            let (start, end) = before.span().unwrap();
            let [from, to] = [two.min(one), two.max(one)].map(|it| start + it * (end - start));
            let (cropped, error) = read(RELEASED[version]).0.crop(from, to, &before.key);
            prop_assert_eq!(error, None);
            let after = track(&reopened(&cropped), &before.key);
            for time in (0..=50).map(|step| from + (to - from) * f64::from(step) / 50.0) {
                let [old, new] = [&before, &after].map(|track| track.at(time).unwrap());
                prop_assert!(new.pose.offset_from(&old.pose).is_within(0.002, 0.001));
                prop_assert_eq!(new.values.map(|it| it.earlier), old.values.map(|it| it.earlier));
                for (_, name, _) in &before.reliable {
                    let [old, new] = [&before, &after]
                        .map(|track| &track.reliable[track.reliable_at(*name, time).unwrap()].2);
                    prop_assert_eq!(old, new);
                }
            }
        }
    }
}
