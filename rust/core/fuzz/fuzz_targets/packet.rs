//! Packets and their records: whatever is accepted is within the limits, and can be passed on
//! unchanged.

#![no_main]

use vehicle_replica_core::model::SharedTime;
use vehicle_replica_core::wire::{Content, PacketReader, PacketWriter, Record};
use vehicle_replica_fuzz::sealed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = PacketReader::new(bytes, SharedTime(0.0));
    let bytes = sealed(bytes);
    let Ok(mut packet) = PacketReader::new(&bytes, SharedTime(1000.0)) else { return };
    // Each record is what the next one builds on, whatever time that asks for.
    let mut latest: Option<Record> = None;
    while let Some(content) = packet.next(|_, _, _| latest.as_ref().map(Record::as_baseline)) {
        let Ok(Content::Snapshot(record, size)) = content else { continue };
        assert!(size > 0 && record.snapshot().is_sane());
        let baseline = latest.as_ref().map(Record::as_baseline);
        let (mut forwarded, mut encoded) = (PacketWriter::new(&packet.header, vec![]), vec![]);
        record.encode(baseline, packet.header.time, &mut encoded);
        assert!(forwarded.push(&encoded));
        let forwarded = forwarded.finish();
        let mut again = PacketReader::new(&forwarded, packet.header.time).unwrap();
        let Some(Ok(Content::Snapshot(copy, _))) = again.next(|_, _, _| baseline) else { panic!() };
        assert_eq!(copy.as_baseline(), record.as_baseline());
        latest = Some(record);
    }
});
