//! Reading and forging packets.

use vehicle_replica_core::snapshot::Snapshot;
use vehicle_replica_core::wire::{Header, PacketReader, PacketWriter, Record, Sections};

/// The records in a packet sent at about `time`. What one leaves out comes from `base`.
pub fn records(bytes: &[u8], time: f64, base: &Snapshot) -> Vec<Record> {
    let mut packet = PacketReader::new(bytes, time).unwrap();
    std::iter::from_fn(|| packet.next_record(|_, _| Some(base))).map(|it| it.unwrap().0).collect()
}

/// A well-formed packet that puts vehicle `id` at the origin at `time`.
pub fn forged(sequence: u16, time: f64, id: u16) -> Vec<u8> {
    let header = Header { sequence, time, ..Header::default() };
    let record = Record { id, epoch: 0, snapshot: Snapshot { time, ..Snapshot::default() } };
    let (mut packet, mut bytes) = (PacketWriter::new(&header, Vec::new()), Vec::new());
    record.encode(Sections::WHOLE, time, &mut bytes).unwrap();
    packet.push(&bytes);
    packet.finish()
}

/// `bytes` with a valid checksum after them.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let checksum = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(bytes);
    [bytes, &checksum.to_be_bytes()].concat()
}
