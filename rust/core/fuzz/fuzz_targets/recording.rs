//! Recordings: whatever opens is in range and in order, and can be played, cropped, run again and
//! exported.

#![no_main]

use vehicle_replica_core::model::Profile;
use vehicle_replica_core::record::{CropError, Recording};

use crc::{CRC_32_ISO_HDLC, Crc};

/// A block of rows of vehicle 0 whose columns are `plain`, which no fuzzer would deflate by chance.
fn packed(table: u8, plain: &[u8]) -> Vec<u8> {
    let deflated = miniz_oxide::deflate::compress_to_vec(plain, 0);
    let length = [deflated.len() as u8 | 0x80, (deflated.len() >> 7) as u8];
    [&[0, table][..], &length, &deflated].concat()
}

libfuzzer_sys::fuzz_target!(|input: (u8, f32, f32, &[u8], &[u8])| {
    let (choice, from, to, content, entries) = input;
    let _ = Recording::read(entries.to_vec());
    let mut file = b"VREC\r\n\x03\x00".to_vec();
    let chosen = match choice % 13 {
        kind @ ..10 => (kind, content.to_vec()),
        table => (9, packed(table - 10, content)),
    };
    for (kind, content) in [chosen, (5, [&[0; 8], entries].concat())] {
        let block = [&[kind][..], &(content.len() as u16).to_le_bytes(), &content].concat();
        let checksum = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&block);
        file.extend([&b"\xF7BLK"[..], &block, &checksum.to_le_bytes()].concat());
    }
    let recording = Recording::read(file).0;
    let (cropped, error) = recording.crop(from.into(), to.into(), "");
    assert!(!matches!(error, Some(CropError::File(_))), "{error:?}");
    for recording in [recording.rerun(&Profile::default()).unwrap(), cropped, recording] {
        if let Some(playback) = recording.playback("") {
            let (start, end) = playback.span();
            assert!(start <= end && playback.at(start).1.at(start).is_some());
        }
        for track in recording.tracks() {
            assert!(track.frames.iter().all(|frame| frame.motion.is_sane()));
            assert!(track.frames.is_sorted_by(|one, two| one.time < two.time));
            for time in track.frames.iter().map(|frame| frame.time + 0.004) {
                let still = track.at(time).unwrap();
                assert!(still.pose.position.is_finite() && still.pose.rotation.is_finite());
                assert!(still.visual.is_none_or(|rotation| rotation.is_finite()));
                assert!(track.part_at(time, 0, 1).is_none_or(|pose| pose.position.is_finite()));
                if let Some(values) = still.values {
                    values.wheel(0, values.earlier.wheel_count());
                }
            }
        }
        recording.write_csv(std::io::sink()).unwrap();
    }
});
