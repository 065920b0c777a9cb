//! Ghosts come from strangers. Files that are full of one kind of thing must open in little memory,
//! and whatever is then asked of them must stay within a bound.

use crc::{CRC_32_ISO_HDLC, Crc, Table};
use vehicle_replica_core::model::Profile;
use vehicle_replica_core::record::{FileProblem, Limit, Recording};

/// About how large each file is.
const FILE_BYTES: usize = 4_000_000;
/// What the manual allows for each vehicle, beside four times the file's size.
const VEHICLE_BYTES: u64 = 500;
/// What it allows for a vehicle that is unpacked.
const TRACK_BYTES: u64 = 256_000_000;

const ORIGIN: u8 = 1;
const VEHICLES: u8 = 2;
const FIRST_ENTRIES: u8 = 3;
const END: u8 = 4;
const ENTRIES: u8 = 5;
const LEGEND: u8 = 6;
const RELIABLE: u8 = 7;
const STINTS: u8 = 8;
const PACKED: u8 = 9;

/// The shortest that is valid: at the origin, with a quaternion and no velocity.
const MOTION: [u8; 13] = [0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0];

fn encode(value: impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(&value).unwrap()
}

fn block(kind: u8, content: &[u8]) -> Vec<u8> {
    static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);
    let length = u16::try_from(content.len()).unwrap().to_le_bytes();
    let checked = [&[kind][..], &length, content].concat();
    [&b"\xF7BLK"[..], &checked, &CHECKSUM.checksum(&checked).to_le_bytes()].concat()
}

fn frame(vehicle: usize) -> Vec<u8> {
    [&[1][..], &encode(vehicle), &MOTION, &[0]].concat()
}

fn time(microseconds: usize) -> Vec<u8> {
    encode((0_u8, microseconds as i32, 1_u32))
}

/// A file with one frame of vehicle 0, and then the blocks that `next` makes of a count.
fn file_of(size: usize, mut next: impl FnMut(usize) -> Vec<u8>) -> Vec<u8> {
    let mut file = b"VREC\r\n\x03\x00".to_vec();
    file.extend(block(ENTRIES, &[&[0; 8][..], &frame(0)].concat()));
    for count in 0.. {
        if file.len() >= size {
            break;
        }
        file.extend(next(count));
    }
    [file, block(END, &[])].concat()
}

/// A file of the entries that `next` makes of a count.
fn entries(kind: u8, size: usize, mut next: impl FnMut(usize) -> Vec<u8>) -> Vec<u8> {
    let mut counts = 1..;
    file_of(size, |_| {
        let mut content = vec![0; 8];
        while content.len() < 60_000 {
            content.extend(next(counts.next().unwrap()));
        }
        block(kind, &content)
    })
}

/// A block of 8,000 numbers in the least bytes that are allowed. Its rows are a microsecond apart,
/// and otherwise all like `row`.
fn packed(vehicle: usize, table: u8, row: &[i64], count: usize) -> Vec<u8> {
    let rows = 8000 / (row.len() + 1);
    let times = (0..rows).map(|index| if index == 0 { (count * rows) as i64 } else { 1 });
    let rest = row
        .iter()
        .flat_map(|number| (0..rows).map(move |index| if index == 0 { *number } else { 0 }));
    let numbers: Vec<_> = times.chain(rest).collect();
    let plain = encode((vec![row.len() as u16 + 1; rows], vec![1_u8; row.len() + 1], numbers));
    let mut bytes = miniz_oxide::deflate::compress_to_vec(&plain, 1);
    bytes.resize(1000, 0);
    block(PACKED, &encode((vehicle, table, bytes)))
}

fn packed_frames(vehicle: usize, count: usize) -> Vec<u8> {
    packed(vehicle, 0, &[1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0], count)
}

fn legend(reliable: Vec<String>) -> Vec<u8> {
    block(LEGEND, &encode((0_u32, [0; 3], Vec::<u8>::new(), reliable)))
}

fn peak<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut result = None;
    let bytes = allocation_counter::measure(|| result = Some(work())).bytes_max;
    (result.unwrap(), bytes)
}

/// Opens a file that names at most so many `vehicles`, and does all that a game can do with it.
fn try_out(file: &[u8], vehicles: u64) -> Option<FileProblem> {
    let ((recording, problem), opening) = peak(|| Recording::read(file.to_vec()));
    let allowed = 4 * file.len() as u64 + vehicles * VEHICLE_BYTES;
    assert!(opening <= allowed, "opening {} bytes takes {opening}", file.len());

    let (_, playing) = peak(|| recording.playback("").map(|it| it.at(0.1).1.at(0.1)));
    assert!(playing <= TRACK_BYTES, "a ghost takes {playing} bytes");
    let (_, rest) = peak(|| {
        recording.incidents().for_each(drop);
        recording.crop(0.0, 0.01, "");
        _ = recording.crop(0.0, 0.01, "").0.rerun(&Profile::default());
    });
    assert!(rest <= 2 * TRACK_BYTES, "cropping takes {rest} bytes");
    problem
}

fn beyond(limit: Limit) -> Option<FileProblem> {
    Some(FileProblem::Beyond(limit))
}

#[test]
fn files_full_of_one_kind_of_entry_open_in_little_memory() {
    let snapshot = [&[2, 0, 0][..], &MOTION, &[0; 7]].concat();
    let values = |count| [time(count), vec![4, 0, 0, 1, 0]].concat();
    for kind in [FIRST_ENTRIES, ENTRIES] {
        let kinds: [&dyn Fn(usize) -> Vec<u8>; 7] = [
            &|_| time(0),
            &|_| frame(0),
            &|count| [time(count), frame(0)].concat(),
            &|_| snapshot.clone(),
            &|_| vec![4, 0, 0, 0],
            &|_| vec![4, 0, 0, 1, 0],
            &values,
        ];
        for entry in kinds {
            assert_eq!(try_out(&entries(kind, FILE_BYTES, entry), 1), None);
        }
    }
}

#[test]
fn files_full_of_one_kind_of_block_open_in_little_memory() {
    let nil = vec![0_u8; 4];
    let blocks = [
        block(200, &[]),
        block(END, &[]),
        block(ORIGIN, &encode((1, "x".repeat(60_000)))),
        block(VEHICLES, &encode(vec![(0_u32, "", [0; 6]); 8000])),
        block(ENTRIES, &[0; 8]),
        block(RELIABLE, &encode((0_u32, 0.0, 0_u32, nil))),
        block(STINTS, &encode(vec![(0.0, 0_u32); 1000])),
        legend(vec![String::new(); 100]),
    ];
    for block in blocks {
        assert_eq!(try_out(&file_of(FILE_BYTES, |_| block.clone()), 1), None);
    }
}

#[test]
fn packed_rows_open_in_little_memory() {
    assert_eq!(try_out(&file_of(1_000_000, |count| packed_frames(0, count)), 1), None);
    assert_eq!(try_out(&file_of(500_000, |count| packed(0, 2, &[0], count)), 1), None);
}

#[test]
fn ticks_of_any_length_can_be_run_again() {
    let snapshot = [&[2, 0, 0][..], &MOTION, &[0; 7]].concat();
    let replica = [&[1, 0][..], &MOTION, &[1], &[0; 5], &[1], &[0; 9]].concat();
    for step in [1, u32::MAX] {
        let time = |count| encode((0_u8, count as i32, step));
        let tick = |count| [time(count), snapshot.clone(), replica.clone()].concat();
        let (recording, problem) = Recording::read(entries(ENTRIES, FILE_BYTES, tick));
        let (again, bytes) = peak(|| recording.rerun(&Profile::default()));
        assert_eq!((problem, again.unwrap().span()), (None, recording.span()));
        assert!(bytes <= TRACK_BYTES, "it takes {bytes} bytes");
    }
}

#[test]
fn too_many_events_are_refused() {
    for incident in [&[3, 0, 1][..], &[5, 0, 0, 1]] {
        let of_size = |size| entries(ENTRIES, size, |_| incident.to_vec());
        assert_eq!(try_out(&of_size(500_000), 1), None);
        assert_eq!(try_out(&of_size(FILE_BYTES), 1), beyond(Limit::Incidents));
    }
}

#[test]
fn too_many_vehicles_are_refused() {
    assert_eq!(try_out(&entries(ENTRIES, 400_000, frame), 25_000), None);
    assert_eq!(try_out(&entries(ENTRIES, FILE_BYTES, frame), 30_000), beyond(Limit::Vehicles));
    let names = |count: usize| {
        let names = (0..1000).map(|index| (0_u32, format!("{count} {index}"), [0; 6]));
        block(VEHICLES, &encode(names.collect::<Vec<_>>()))
    };
    assert_eq!(try_out(&file_of(FILE_BYTES, names), 30_000), beyond(Limit::Vehicles));
}

#[test]
fn what_would_unpack_into_too_much_is_refused() {
    let one = file_of(FILE_BYTES, |count| packed_frames(0, count));
    assert_eq!(try_out(&one, 1), beyond(Limit::Track));
    let many = file_of(10_000_000, |count| packed_frames(count % 10, count));
    assert_eq!(try_out(&many, 10), beyond(Limit::Unpacked));

    let mut in_turn = file_of(3_000_000, |count| packed_frames(count % 2, count));
    in_turn.extend(block(STINTS, &encode(vec![(0.0, 0_u32), (0.5, 1)])));
    assert_eq!(try_out(&in_turn, 2), beyond(Limit::Track));
}

#[test]
fn blocks_that_break_the_formats_limits_count_as_damage() {
    let zeros = miniz_oxide::deflate::compress_to_vec(&vec![0; 10_000_000], 6);
    let blocks = [
        legend(vec![String::new(); 60_000]),
        legend(vec!["x".repeat(60_000)]),
        block(VEHICLES, &encode(vec![(0_u32, "x".repeat(60_000), [0; 6])])),
        block(STINTS, &encode(vec![(0.0, 0_u32); 7000])),
        block(STINTS, &encode(vec![(f64::NAN, 0_u32)])),
        block(PACKED, &encode((0_u32, 0_u8, zeros))),
        b"\xF7BLK\x05\xFF\xFF".to_vec(),
    ];
    for block in blocks {
        let problem = try_out(&file_of(FILE_BYTES, |_| block.clone()), 1);
        assert!(matches!(problem, Some(FileProblem::Damaged(_))), "{problem:?}");
    }
}
