//! The flight recorder and its files.

mod crop;
mod player;

use proptest::prelude::*;
use vehicle_replica_core::model::Profile;
use vehicle_replica_core::record::{FileProblem, Incident, Recording, Track};

use crate::fixture::{Game, HOST, SPEED};

/// A host that has been up for 100 s, a client, and a car of each.
fn played(seconds: f64) -> Game {
    let mut game = Game::new(0.1, 1, 100.0);
    game.join(2, 50.0);
    game.run(1.0);
    game.spawn("Host", HOST);
    game.spawn("Client", 2);
    game.run(seconds);
    game
}

/// As [`played`], with the client at the wheel of its car.
fn driven(seconds: f64) -> Game {
    let mut game = played(0.5);
    let host = game.peer(HOST);
    let car = *host.poses.keys().last().unwrap();
    host.session.assign_driver(car, 2, host.local).unwrap();
    game.run(seconds - 0.5);
    game
}

fn saved(game: &mut Game, peer: i32) -> Recording {
    let (recording, problem) = Recording::read(game.peer(peer).session.recording("Why"));
    assert_eq!(problem, None);
    recording
}

fn read(bytes: &[u8]) -> (Recording, Option<FileProblem>) {
    Recording::read(bytes.to_vec())
}

fn track(recording: &Recording, key: &str) -> Track {
    recording.track(key).unwrap()
}

fn frames(recording: &Recording) -> usize {
    recording.tracks().map(|track| track.frames.len()).sum()
}

fn csv(recording: &Recording) -> String {
    let mut bytes = Vec::new();
    recording.write_csv(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

static FILE: std::sync::LazyLock<Vec<u8>> =
    std::sync::LazyLock::new(|| played(10.0).peer(2).session.recording("Why"));

#[test]
fn two_peers_recordings_share_the_clock() {
    let mut game = played(5.0);
    for (peer, own, other) in [(HOST, "Host", "Client"), (2, "Client", "Host")] {
        let recording = saved(&mut game, peer);
        assert_eq!((recording.peer, recording.reason.as_str()), (peer, "Why"));
        assert_eq!(recording.keys().next(), Some(own));
        for frame in recording.tracks().flat_map(|it| it.frames).filter(|it| it.time > 103.0) {
            let off = frame.motion.pose.position.x - SPEED * (frame.time - 100.0);
            assert!(off.abs() < 0.5, "peer {peer} has a car {off} m off at {}", frame.time);
        }
        let snapshots = &track(&recording, other).snapshots;
        assert!((80..=110).contains(&snapshots.len()), "{}", snapshots.len());
        let ages = snapshots.iter().map(|it| it.arrival - it.snapshot.time);
        assert!(ages.filter(|age| (0.03..0.12).contains(age)).count() > 75);
        let incidents = &track(&recording, "Client").incidents;
        assert!(incidents.iter().any(|(_, it)| *it == Incident::Authority(0, 2)), "{incidents:?}");
    }
}

#[test]
fn a_file_for_a_bug_has_the_last_30_seconds() {
    let mut game = driven(70.0);
    assert!(saved(&mut game, 2).span().unwrap().0 < 102.0);
    let recording = read(&game.peer(2).session.recent_recording("Why")).0;
    for (start, end) in recording.tracks().filter_map(|track| track.span()) {
        assert!(
            (end - 171.0).abs() < 0.1 && (30.0..31.1).contains(&(end - start)),
            "{start} to {end}"
        );
    }
    assert_eq!(recording.keys().count(), 2);
}

#[test]
fn zero_seconds_switch_all_of_it_off() {
    let mut game = driven(5.0);
    game.peer(2).session.configure_peer(|it| it.recording.seconds = 0.0);
    game.run(1.0);
    assert_eq!(saved(&mut game, 2).span(), None);
}

#[test]
fn when_its_memory_is_full_the_oldest_goes() {
    let mut game = played(0.0);
    (0..20).for_each(|car| _ = game.spawn(&format!("Car{car}"), HOST));
    game.peer(2).session.configure_peer(|it| it.recording.max_bytes = 200_000);
    game.run(20.0);
    let size = game.peer(2).session.recording("").len();
    assert!((160_000..203_000).contains(&size), "{size}");
    let (start, end) = track(&saved(&mut game, 2), "Host").span().unwrap();
    assert!(end > 120.9 && start > 110.0, "{start} to {end}");
}

#[test]
fn it_survives_a_vehicle_and_a_connection_that_are_gone() {
    let mut game = played(3.0);
    let client = game.peer(2);
    let (car, _) = client.poses.pop_first().unwrap();
    client.session.remove_vehicle(car);
    client.session.connect(None);
    game.run(1.0);
    let recording = saved(&mut game, 2);
    let end = |key| track(&recording, key).frames.last().unwrap().time;
    assert_eq!(recording.peer, 2);
    assert!((end("Host") - 104.0).abs() < 0.1 && (end("Client") - 105.0).abs() < 0.1);
}

#[test]
fn a_file_that_is_cut_anywhere_opens_as_far_as_it_goes() {
    let (whole, mut last) = (frames(&read(&FILE).0), 0);
    for length in (8..FILE.len()).step_by(97).chain([FILE.len() - 1]) {
        let (recording, problem) = read(&FILE[..length]);
        assert_eq!(problem, Some(FileProblem::CutShort), "at {length}");
        assert!(frames(&recording) >= last);
        last = frames(&recording);
    }
    assert_eq!(last, whole);
}

#[test]
fn a_newer_file_says_so_and_opens_what_is_known() {
    let mut file = FILE.clone();
    file[6] = 4;
    let (recording, problem) = read(&file);
    assert_eq!(problem, Some(FileProblem::Newer(4)));
    assert!(recording.tracks().eq(read(&FILE).0.tracks()));
}

#[test]
fn another_kind_of_file_is_refused() {
    for bytes in [&b""[..], b"VREC", b"t,px,py,pz\n0,0,0,0\n"] {
        assert_eq!(read(bytes), (Recording::default(), Some(FileProblem::Foreign)));
    }
}

#[test]
fn a_file_of_format_version_1_opens_whole() {
    let (recording, problem) = read(include_bytes!("../../recordings/version-1.vrec"));
    assert_eq!(problem, None);
    let expected = include_str!("../../recordings/version-1.csv");
    assert!(csv(&recording).lines().eq(expected.lines()));
    let snapshots = &track(&recording, "Vehicle1/Replica").snapshots;
    let first = snapshots[0].snapshot;
    assert_eq!((snapshots.len(), first.motion.velocity.linear.x), (32, 16.66));
    assert!((first.time - 2.35).abs() < 1e-5 && (snapshots[0].arrival - 2.416667).abs() < 1e-5);
}

#[test]
fn a_file_of_format_version_2_opens_whole() {
    let (recording, problem) = read(include_bytes!("../../recordings/version-2.vrec"));
    let car = track(&recording, "Car/Replica");
    let paths: Vec<_> = car.legend.fields.iter().map(|field| field.path.as_str()).collect();
    assert_eq!((problem, paths), (None, vec!["steering", "engine_force", "brake", "aim"]));
    assert_eq!((car.centre_of_mass.unwrap().y, car.reliable.len()), (-0.3, 2));
    assert!(car.frames.len() >= 295 && car.values.len() >= 95);
}

#[test]
fn a_file_of_format_version_3_opens_whole() {
    let (recording, problem) = read(include_bytes!("../../recordings/version-3.vrec"));
    assert_eq!(problem, None);
    assert!(csv(&recording).lines().eq(include_str!("../../recordings/version-3.csv").lines()));
    assert_eq!(recording.playback("").unwrap().at(0.0).1.key, "Car/Replica");
    let car = track(&recording, "Car/Replica");
    assert_eq!((car.legend.fields.len(), car.reliable.len(), car.values.len()), (4, 2, 19));
    assert!(track(&recording, "Rival/Replica").snapshots.len() >= 10);
}

#[test]
fn names_stay_text_in_a_csv() {
    let mut game = played(0.0);
    game.spawn("=SUM(A1),\"x\"\n", HOST);
    game.run(0.1);
    assert!(csv(&saved(&mut game, HOST)).contains(",\"'=SUM(A1),\"\"x\"\"\n\",1,authority,"));
}

#[test]
fn another_profile_follows_the_same_snapshots_differently() {
    let recording = read(&FILE).0;
    let end = |recording: &Recording, key| {
        track(recording, key).frames.last().unwrap().motion.pose.position.x
    };
    let same = recording.rerun(&Profile::default()).unwrap();
    assert!((end(&same, "Host") - end(&recording, "Host")).abs() < 0.02);
    let late = Profile { offset_lag_share: 1.0, offset_max: 1.0, ..Profile::default() };
    let late = recording.rerun(&late).unwrap();
    assert!(end(&recording, "Host") - end(&late, "Host") > 0.8);
    assert_eq!(track(&late, "Client"), track(&recording, "Client"));
}

proptest! {
    #[test]
    fn one_damaged_byte_costs_at_most_a_second(place in 8..FILE.len(), bits in 1..=u8::MAX) {
        let mut file = FILE.clone();
        file[place] ^= bits;
        let (whole, (recording, problem)) = (read(&FILE).0, read(&file));
        prop_assert!(problem.is_some());
        prop_assert_eq!(recording.peer, 2);
        prop_assert!(frames(&recording) + 2 * 51 >= frames(&whole));
        for part in recording.tracks() {
            let all = &track(&whole, &part.key).frames;
            prop_assert!(part.frames.iter().step_by(20).all(|frame| all.contains(frame)));
        }
    }
}
