//! An unreliable packet: a header, any number of records and a checksum.

use std::io;

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};

use super::bits::read_id;
use super::driving::MARK;
use super::{Baseline, Driving, Record, unwrap_near};
use crate::model::{DropReason, SharedTime, VehicleId};

/// The longest packet. With Godot's and ENet's headers it stays below the size that ENet splits.
pub const MAX_PACKET_BYTES: usize = 1200;
/// The unit of the header's times, in seconds.
pub(super) const STAMP_UNIT: f64 = 1e-4;

const CHECKSUM: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740);
const CHECKSUM_BYTES: usize = 2;
/// The header's time wraps after 30 hours.
const TIME_BITS: u32 = 30;
/// The longest [`Echo::held`], in [`STAMP_UNIT`]s.
const MAX_HELD: u16 = (1 << 14) - 1;

/// What every packet begins with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    /// Counts the packets from this sender to this receiver.
    pub sequence: u16,
    /// When the packet was sent.
    pub time: SharedTime,
    /// In some of the host's packets.
    pub echo: Option<Echo>,
    /// None while no snapshots come the other way.
    pub ack: Option<Ack>,
}

/// When one of the receiver's packets has reached the host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo {
    /// That packet's number.
    pub sequence: u16,
    /// The seconds from its arrival until this packet was sent, up to 1.6.
    pub held: f64,
    /// Counts the host's stalls and changes of time scale, modulo [`Echo::BREAK_PERIOD`].
    pub breaks: u8,
}

impl Echo {
    /// Where the count of breaks wraps.
    pub const BREAK_PERIOD: u8 = 4;
}

/// Which of the latest packets from the other side have come, with all their records used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ack {
    /// The highest sequence number that has come.
    pub highest: u16,
    /// How many packets it speaks of, from 1 to 128.
    pub count: u32,
    /// Bit `n` stands for packet `highest - n`. Those from `count` up are 0.
    pub used: u128,
}

impl Ack {
    /// Of `count` packets that were all used.
    pub fn all(highest: u16, count: u32) -> Self {
        Self { highest, count, used: u128::MAX >> (u128::BITS - count) }
    }
}

/// One record of either kind.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a box would be an allocation for each record")]
pub enum Content {
    /// A snapshot, with its size in bytes.
    Snapshot(Record, usize),
    /// Controls or a report, with their vehicle.
    Driving(VehicleId, Driving),
}

/// Builds one packet.
#[derive(Debug)]
pub struct PacketWriter {
    bytes: Vec<u8>,
    max_size: usize,
}

impl PacketWriter {
    /// Starts a packet, reusing the memory of `bytes`.
    pub fn new(header: &Header, mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        write_header(&mut BitWriter::endian(&mut bytes, BigEndian), header)
            .expect("each field of a header fits its bits");
        Self { bytes, max_size: MAX_PACKET_BYTES }
    }

    /// The same packet, for a transport that takes at most `size` bytes.
    pub fn within(self, size: usize) -> Self {
        Self { max_size: size.min(self.max_size), ..self }
    }

    /// Adds an encoded record, if it fits.
    pub fn push(&mut self, record: &[u8]) -> bool {
        let fits = self.size() + record.len() <= self.max_size;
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
    pub fn new(bytes: &'a [u8], near: SharedTime) -> Result<Self, DropReason> {
        if bytes.len() > MAX_PACKET_BYTES {
            return Err(DropReason::Oversized);
        }
        let (mut records, checksum) = bytes.split_last_chunk().ok_or(DropReason::Malformed)?;
        if CHECKSUM.checksum(records) != u16::from_be_bytes(*checksum) {
            return Err(DropReason::Malformed);
        }
        let header = read_header(&mut BitReader::endian(&mut records, BigEndian), near)?;
        Ok(Self { header, records })
    }

    /// The next record, or `None` at the end, which a malformed record also is. `find` gives the
    /// baseline of a vehicle in an epoch at a time.
    pub fn next<'b>(
        &mut self,
        find: impl FnOnce(VehicleId, u8, i64) -> Option<Baseline<'b>>,
    ) -> Option<Result<Content, DropReason>> {
        if self.records.is_empty() {
            return None;
        }
        let content = self.read(find);
        if matches!(content, Err(DropReason::Malformed)) {
            self.records = &[];
        }
        Some(content)
    }

    fn read<'b>(
        &mut self,
        find: impl FnOnce(VehicleId, u8, i64) -> Option<Baseline<'b>>,
    ) -> Result<Content, DropReason> {
        let (before, sent) = (self.records.len(), self.header.time);
        let bits = &mut BitReader::endian(&mut self.records, BigEndian);
        let (id, epoch, activity) = (read_id(bits)?, bits.read::<4, u8>()?, bits.read::<2, u8>()?);
        if activity == MARK {
            // It has its kind where a snapshot has its epoch.
            return Ok(Content::Driving(id, Driving::read(bits, epoch, sent.0)?));
        }
        let record = Record::read(bits, (id, epoch, activity), sent, |time| find(id, epoch, time))?;
        Ok(Content::Snapshot(record, before - self.records.len()))
    }
}

/// `seconds` in [`STAMP_UNIT`]s.
pub(super) fn stamp_of(seconds: f64) -> i64 {
    (seconds / STAMP_UNIT).round() as i64
}

fn write_header(bits: &mut impl BitWrite, header: &Header) -> io::Result<()> {
    bits.write::<16, u16>(header.sequence)?;
    bits.write_bit(header.echo.is_some())?;
    bits.write_bit(header.ack.is_some())?;
    bits.write::<TIME_BITS, u32>(stamp_of(header.time.0).rem_euclid(1 << TIME_BITS) as u32)?;
    if let Some(Echo { sequence, held, breaks }) = header.echo {
        bits.write::<16, u16>(sequence)?;
        bits.write::<14, u16>(MAX_HELD.min((held / STAMP_UNIT).round() as u16))?;
        bits.write::<2, u8>(breaks)?;
    }
    if let Some(ack) = header.ack {
        let has_gaps = ack != Ack::all(ack.highest, ack.count);
        bits.write::<16, u16>(ack.highest)?;
        bits.write::<7, u32>(ack.count - 1)?;
        bits.write_bit(has_gaps)?;
        if has_gaps {
            bits.write_var(ack.count, ack.used)?;
        }
    }
    bits.byte_align()
}

fn read_header(bits: &mut impl BitRead, near: SharedTime) -> io::Result<Header> {
    let sequence = bits.read::<16, u16>()?;
    let (has_echo, has_ack) = (bits.read_bit()?, bits.read_bit()?);
    let (stamp, period) = (bits.read::<TIME_BITS, u32>()?.into(), f64::from(1 << TIME_BITS));
    let time = SharedTime(unwrap_near(stamp, period, near.0 / STAMP_UNIT) * STAMP_UNIT);
    let mut header = Header { sequence, time, echo: None, ack: None };
    if has_echo {
        let (sequence, held) = (bits.read::<16, u16>()?, bits.read::<14, u16>()?);
        let breaks = bits.read::<2, u8>()?;
        header.echo = Some(Echo { sequence, held: f64::from(held) * STAMP_UNIT, breaks });
    }
    if has_ack {
        let ack = header.ack.insert(Ack::all(bits.read::<16, u16>()?, bits.read::<7, u32>()? + 1));
        if bits.read_bit()? {
            ack.used = bits.read_var(ack.count)?;
        }
    }
    Ok(header)
}
