//! A recording's file: a header, then blocks that can each be found and checked on their own.

use crc::{CRC_32_ISO_HDLC, Crc, Table};
use serde::{Deserialize, Serialize};

use super::entry::Vector;
use crate::model::PeerId;

/// The version that is written. Every older one is read.
pub const FORMAT_VERSION: u16 = 3;
/// The largest file that is opened: twice what the recorder can hold.
pub const MAX_FILE_BYTES: u64 = 128_000_000;

/// The line ending shows whether a tool has converted the file as text.
pub(super) const MAGIC: &[u8; 6] = b"VREC\r\n";
pub(super) const HEADER_BYTES: usize = MAGIC.len() + 2;
const MARKER: &[u8; 4] = b"\xF7BLK";
/// A block's content comes after its marker, kind and length.
pub(super) const CONTENT_OFFSET: usize = MARKER.len() + 3;
/// The latest time that is believed, in seconds.
pub(super) const MAX_TIME: f64 = 1e9;
/// The most stints in a file.
pub(super) const MAX_STINTS: usize = 1000;
static CHECKSUM: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);

/// The kinds of block. None ever changes its meaning, so any release reads those that it knows.
pub(super) mod kind {
    pub const ORIGIN: u8 = 1;
    pub const VEHICLES: u8 = 2;
    /// Like `ENTRIES`, with only the kinds of entry and incident that version 1 has.
    pub const FIRST_ENTRIES: u8 = 3;
    pub const END: u8 = 4;
    pub const ENTRIES: u8 = 5;
    pub const LEGEND: u8 = 6;
    pub const RELIABLE: u8 = 7;
    pub const STINTS: u8 = 8;
    pub const PACKED: u8 = 9;
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub peer: PeerId,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredVehicle {
    pub number: u32,
    pub key: String,
    pub centre: Vector,
    pub half_size: Vector,
}

/// The player's car from a time on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stint {
    pub from: f64,
    pub vehicle: u32,
}

pub(super) fn start() -> Vec<u8> {
    [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes()].concat()
}

/// `content` must be shorter than 64 kB.
pub(super) fn add_block(file: &mut Vec<u8>, kind: u8, content: &[u8]) {
    file.extend(MARKER);
    let checked = file.len();
    file.push(kind);
    file.extend((content.len() as u16).to_le_bytes());
    file.extend(content);
    let checksum = CHECKSUM.checksum(&file[checked..]);
    file.extend(checksum.to_le_bytes());
}

/// What follows the block at the start of `bytes`, if that is intact.
pub(super) fn skip_block(bytes: &[u8]) -> Option<&[u8]> {
    let block = bytes.strip_prefix(MARKER)?;
    let &[_, low, high] = block.first_chunk()?;
    let (checked, rest) =
        block.split_at_checked(3 + usize::from(u16::from_le_bytes([low, high])))?;
    let (checksum, rest) = rest.split_first_chunk()?;
    (CHECKSUM.checksum(checked) == u32::from_le_bytes(*checksum)).then_some(rest)
}

/// The kind and content of a block that has been found intact at `offset`.
pub(super) fn block_at(file: &[u8], offset: usize) -> (u8, &[u8]) {
    let block = &file[offset + MARKER.len()..];
    (block[0], &block[3..][..u16::from_le_bytes([block[1], block[2]]).into()])
}

/// The time that a block of entries begins with, and the entries.
pub(super) fn split_entries(content: &[u8]) -> Option<(f64, &[u8])> {
    let (start, entries) = content.split_first_chunk()?;
    Some((f64::from_le_bytes(*start), entries)).filter(|(start, _)| start.abs() < MAX_TIME)
}

/// `bytes` from the next place after their start where a block may begin.
pub(super) fn next_marker(bytes: &[u8]) -> &[u8] {
    let found = bytes.windows(MARKER.len()).skip(1).position(|window| window == MARKER);
    found.map_or(&[], |index| &bytes[index + 1..])
}
