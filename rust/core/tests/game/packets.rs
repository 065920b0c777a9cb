//! Reading and forging packets.

use vehicle_replica_core::model::{SharedTime, Snapshot, Values, VehicleId};
use vehicle_replica_core::wire::{
    Allegiance, Content, Header, Message, PacketReader, PacketWriter, Record,
};

use std::collections::HashMap;

/// The bytes of a header with no echo and no acknowledgement.
pub const BARE_HEADER: usize = 6;

/// Reads a stream of packets, as a receiver that has had all of them.
#[derive(Default)]
pub struct Listener(HashMap<(VehicleId, u8, i64), Record>);

impl Listener {
    /// The records in a packet sent at about `time`, each with its size.
    pub fn records(&mut self, bytes: &[u8], time: f64) -> Vec<(Record, usize)> {
        let (mut packet, mut records) =
            (PacketReader::new(bytes, SharedTime(time)).unwrap(), vec![]);
        while let Some(content) =
            packet.next(|id, epoch, time| self.0.get(&(id, epoch, time)).map(Record::as_baseline))
        {
            if let Ok(Content::Snapshot(record, size)) = content {
                self.0.insert((record.id, record.epoch, record.quantised.time), record.clone());
                records.push((record, size));
            }
        }
        records
    }
}

/// How many records a packet has, whatever they build on.
pub fn record_count(bytes: &[u8]) -> usize {
    let mut packet = PacketReader::new(bytes, SharedTime(0.0)).unwrap();
    std::iter::from_fn(|| packet.next(|_, _, _| None)).count()
}

/// A record that puts vehicle `id` at the origin at `time`.
pub fn record(id: VehicleId, time: f64) -> Record {
    Record::new(id, 0, &Snapshot { time, ..Snapshot::default() }, &Values::default()).unwrap()
}

/// A well-formed packet with `record`, whole.
pub fn packet(header: &Header, record: &Record) -> Vec<u8> {
    let (mut packet, mut bytes) = (PacketWriter::new(header, Vec::new()), Vec::new());
    record.encode(None, header.time, &mut bytes);
    packet.push(&bytes);
    packet.finish()
}

/// One that puts vehicle `id` at the origin at `time`.
pub fn forged(sequence: u16, time: f64, id: VehicleId) -> Vec<u8> {
    packet(&Header { sequence, time: SharedTime(time), ..Header::default() }, &record(id, time))
}

/// `bytes` with a valid checksum after them.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let checksum = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(bytes);
    [bytes, &checksum.to_be_bytes()].concat()
}

/// A client's hello to peer 1.
pub fn hello() -> Vec<u8> {
    let allegiance = Allegiance { host: 1, is_heir: false, term: 0 };
    Message::Hello { sent: 0.0, allegiance }.encode()
}
