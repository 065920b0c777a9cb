//! Recordings: whatever opens is in range and in order, and can be played, run again and exported.

#![no_main]

use vehicle_replica_core::model::Profile;
use vehicle_replica_core::record::Recording;

use crc::{CRC_32_ISO_HDLC, Crc};

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8], &[u8])| {
    let (kind, content, entries) = input;
    let _ = Recording::read(entries);
    let mut file = b"VREC\r\n\x02\x00".to_vec();
    for (kind, content) in [(kind % 8, content), (5, &[&[0; 8], entries].concat())] {
        let block = [&[kind][..], &(content.len() as u16).to_le_bytes(), content].concat();
        let checksum = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&block);
        file.extend([&b"\xF7BLK"[..], &block, &checksum.to_le_bytes()].concat());
    }
    let recording = Recording::read(&file).0;
    for recording in [recording.rerun(&Profile::default()), recording] {
        for track in &recording.tracks {
            assert!(track.frames.iter().all(|frame| frame.motion.is_sane()));
            assert!(track.frames.is_sorted_by(|one, two| one.time < two.time));
            for still in track.frames.iter().filter_map(|frame| track.at(frame.time + 0.004)) {
                assert!(still.pose.position.is_finite() && still.pose.rotation.is_finite());
                assert!(still.visual.is_none_or(|rotation| rotation.is_finite()));
                still.values.inspect(|it| _ = it.wheel(0, it.earlier.wheel_count()));
            }
        }
        recording.write_csv(std::io::sink()).unwrap();
    }
});
