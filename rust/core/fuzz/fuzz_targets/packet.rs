//! Packets and their records: whatever is accepted is within the limits.

#![no_main]

use vehicle_replica_core::snapshot::Snapshot;
use vehicle_replica_core::wire::{PacketReader, Sections};
use vehicle_replica_fuzz::sealed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = PacketReader::new(bytes, 0.0);
    let bytes = sealed(bytes);
    let Ok(mut packet) = PacketReader::new(&bytes, 1000.0) else { return };
    // Each record is what the next one builds on.
    let mut latest: Option<Snapshot> = None;
    while let Some(result) = packet.next_record(|_, _| latest.as_ref()) {
        let Ok((record, size)) = result else { continue };
        assert!(size > 0 && record.snapshot.is_sane());
        assert!(record.snapshot.motion.pose.rotation.is_normalized());
        // The host must be able to forward it.
        record.encode(Sections::WHOLE, packet.header.time, &mut Vec::new()).unwrap();
        latest = Some(record.snapshot);
    }
});
