//! An unreliable packet: a header, any number of records and a checksum.

use bitstream_io::{BigEndian, ByteRead, ByteReader};

use super::{Driving, DropReason, Record, VERSION, unwrap_near};
use crate::snapshot::Snapshot;

/// The longest packet. With Godot's and ENet's headers it stays below the size that ENet splits.
pub const MAX_PACKET_BYTES: usize = 1200;
/// The unit of the header's times, in seconds.
pub const STAMP_UNIT: f64 = 1e-4;

const CHECKSUM: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740);
const CHECKSUM_BYTES: usize = 2;
const HAS_SYNC: u8 = 1;

/// What every packet begins with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    /// Counts the packets from this sender to this receiver.
    pub sequence: u16,
    /// The highest sequence number that the sender has received.
    pub ack: u16,
    /// Bit `n` says that it has received `ack - n`.
    pub ack_bits: u16,
    /// When the packet was sent, on the shared clock.
    pub time: f64,
    /// In [`STAMP_UNIT`]s. To the host, the sender's local time; from it, the mean of its own time
    /// of arrival minus that, over the packets since it last said so.
    pub sync: Option<u16>,
}

/// Builds one packet.
#[derive(Debug)]
pub struct PacketWriter {
    bytes: Vec<u8>,
}

impl PacketWriter {
    /// Starts a packet, reusing the memory of `bytes`.
    pub fn new(header: &Header, mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        bytes.extend([VERSION, if header.sync.is_some() { HAS_SYNC } else { 0 }]);
        for field in [header.sequence, header.ack, header.ack_bits] {
            bytes.extend(field.to_be_bytes());
        }
        bytes.extend(((header.time / STAMP_UNIT).round() as i64 as u32).to_be_bytes());
        bytes.extend(header.sync.iter().flat_map(|sync| sync.to_be_bytes()));
        Self { bytes }
    }

    /// Adds an encoded [`Record`], if it fits.
    pub fn push(&mut self, record: &[u8]) -> bool {
        let fits = self.size() + record.len() <= MAX_PACKET_BYTES;
        if fits {
            self.bytes.extend_from_slice(record);
        }
        fits
    }

    /// Its size if it were finished now.
    pub fn size(&self) -> usize {
        self.bytes.len() + CHECKSUM_BYTES
    }

    /// The finished packet.
    pub fn finish(mut self) -> Vec<u8> {
        let checksum = CHECKSUM.checksum(&self.bytes);
        self.bytes.extend(checksum.to_be_bytes());
        self.bytes
    }
}

/// Reads one packet.
#[derive(Debug)]
pub struct PacketReader<'a> {
    /// The packet's header.
    pub header: Header,
    records: &'a [u8],
}

impl<'a> PacketReader<'a> {
    /// Checks the packet and reads its header, taking its time to be the one nearest to `near`.
    pub fn new(bytes: &'a [u8], near: f64) -> Result<Self, DropReason> {
        if bytes.len() > MAX_PACKET_BYTES {
            return Err(DropReason::Oversized);
        }
        let (mut records, checksum) = bytes.split_last_chunk().ok_or(DropReason::Malformed)?;
        if CHECKSUM.checksum(records) != u16::from_be_bytes(*checksum) {
            return Err(DropReason::Malformed);
        }
        let mut reader = ByteReader::endian(&mut records, BigEndian);
        if reader.read::<u8>()? != VERSION {
            return Err(DropReason::WrongVersion);
        }
        let flags: u8 = reader.read()?;
        if flags & !HAS_SYNC != 0 {
            return Err(DropReason::Malformed);
        }
        let header = Header {
            sequence: reader.read()?,
            ack: reader.read()?,
            ack_bits: reader.read()?,
            time: unwrap_near(reader.read::<u32>()?.into(), 2_f64.powi(32), near / STAMP_UNIT)
                * STAMP_UNIT,
            sync: (flags == HAS_SYNC).then(|| reader.read()).transpose()?,
        };
        Ok(Self { header, records })
    }

    /// The next record and its vehicle, if that is no snapshot. A bad one ends the packet.
    pub fn next_driving(&mut self) -> Option<Result<(u16, Driving), DropReason>> {
        Driving::decode(&mut self.records, self.header.time)
    }

    /// The next record and its size, or `None` at the end, which a malformed record also is.
    /// `latest` gives a vehicle's newest snapshot in an epoch, which fills in what was left out.
    pub fn next_record<'b>(
        &mut self,
        latest: impl FnOnce(u16, u8) -> Option<&'b Snapshot>,
    ) -> Option<Result<(Record, usize), DropReason>> {
        let before = self.records.len();
        let record =
            (before > 0).then(|| Record::decode(&mut self.records, self.header.time, latest))?;
        let size = before - self.records.len();
        if matches!(record, Err(DropReason::Malformed)) {
            self.records = &[];
        }
        Some(record.map(|record| (record, size)))
    }
}
