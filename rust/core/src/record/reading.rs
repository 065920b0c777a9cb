//! Opening a file, or as much of it as is intact. All of it is checked, and none of it is unpacked.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::entry::{Entry, Piece, Tick, unpack};
use super::file::{
    self, HEADER_BYTES, MAGIC, MAX_STINTS, MAX_TIME, Origin, Stint, StoredVehicle, kind,
};
use super::index::{Index, IndexedVehicle, Offsets};
use super::legend::{StoredLegend, StoredReliable};
use super::packing::{self, Packed};
use super::{FORMAT_VERSION, Frame, MAX_FILE_BYTES, Received, Recording, rows};
use crate::model::{Hull, check_variant};

/// After this many damaged places the rest is given up, so that no file takes long to refuse.
const MAX_DAMAGED: usize = 2000;
/// More than a recorder can name, with those that are gone.
const MAX_VEHICLES: usize = 30_000;
const MAX_KEY_BYTES: usize = 1000;
const MAX_INCIDENTS: usize = 200_000;
/// The most memory that one vehicle may take when it is unpacked, or all that a ghost plays in turn.
/// That is over two hours of driving.
const MAX_TRACK_BYTES: usize = 256_000_000;
/// The same for all vehicles, which bounds the time that any work takes. A recorder of the largest
/// size holds about half of it.
const MAX_UNPACKED_BYTES: usize = 1_000_000_000;
/// What a list of values or a reliable value takes beside its content.
const LIST_BYTES: usize = 64;

/// Why a recording did not open whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileProblem {
    /// Nothing in it is a recording's.
    #[error("it is no vehicle recording. Choose a .vrec file that a VehicleNetwork has saved")]
    Foreign,
    /// It is beyond [`MAX_FILE_BYTES`].
    #[error(
        "it is larger than {} MB, which no recording is. Choose a .vrec file that a VehicleNetwork \
         has saved",
        MAX_FILE_BYTES / 1_000_000
    )]
    TooLarge,
    /// It has more of something than any game records.
    #[error(
        "it holds more than {0}, which is the most that is opened. Choose a .vrec file that a game \
         has saved, and record less at a time"
    )]
    Beyond(Limit),
    /// It has this later version.
    #[error(
        "it has format version {0}, and this release knows versions up to {FORMAT_VERSION}. The \
         parts that it knows are open; update the addon to see the rest"
    )]
    Newer(u16),
    /// This many places in it fail their check.
    #[error(
        "it is damaged in {0} place(s). What is intact is open; copy the file again, as binary, to \
         get the rest"
    )]
    Damaged(usize),
    /// Its end is missing.
    #[error("it is cut short. What is there is open; copy the file again to get the rest")]
    CutShort,
}

/// What a file can have too much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// Different vehicles.
    #[error("{MAX_VEHICLES} vehicles")]
    Vehicles,
    /// Incidents, of all vehicles together.
    #[error("{MAX_INCIDENTS} events")]
    Incidents,
    /// Memory for one vehicle.
    #[error("{} MB of one vehicle when unpacked", MAX_TRACK_BYTES / 1_000_000)]
    Track,
    /// Memory for all of them.
    #[error("{} MB when unpacked", MAX_UNPACKED_BYTES / 1_000_000)]
    Unpacked,
}

impl Recording {
    /// Whatever is intact in the file `bytes`, and what is wrong with the rest.
    pub fn read(bytes: Vec<u8>) -> (Self, Option<FileProblem>) {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return (Self::default(), Some(FileProblem::TooLarge));
        }
        let version = bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk);
        let version = version.map(|version| u16::from_le_bytes(*version));
        let (blocks, damaged) = find_blocks(&bytes, version.map_or(0, |_| HEADER_BYTES));
        let is_empty = blocks.iter().next().is_none();
        let ended = blocks.iter().any(|offset| file::block_at(&bytes, offset).0 == kind::END);
        let (recording, damaged) = match Reader::read(&bytes, blocks) {
            Ok((recording, unreadable)) => (recording, damaged + unreadable),
            Err(limit) => return (Self::default(), Some(FileProblem::Beyond(limit))),
        };
        let problem = match version {
            None if is_empty => return (Self::default(), Some(FileProblem::Foreign)),
            Some(newer) if newer > FORMAT_VERSION => Some(FileProblem::Newer(newer)),
            Some(_) if !ended && damaged <= 1 => Some(FileProblem::CutShort),
            Some(1..) if damaged == 0 => None,
            _ => Some(FileProblem::Damaged(damaged.max(1))),
        };
        (Self { bytes, ..recording }, problem)
    }
}

/// The intact blocks from `start` on, and the number of damaged places between them.
fn find_blocks(bytes: &[u8], start: usize) -> (Offsets, usize) {
    let (mut blocks, mut damaged, mut rest) = (Offsets::default(), 0, &bytes[start..]);
    while !rest.is_empty() && damaged < MAX_DAMAGED {
        if let Some(after) = file::skip_block(rest) {
            blocks.push(bytes.len() - rest.len());
            rest = after;
        } else {
            (rest, damaged) = (file::next_marker(rest), damaged + 1);
        }
    }
    (blocks, damaged)
}

/// Why the rest of a block is not read.
enum Stop {
    Unreadable,
    Beyond(Limit),
}

impl From<postcard::Error> for Stop {
    fn from(_: postcard::Error) -> Self {
        Self::Unreadable
    }
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    by_number: BTreeMap<u32, usize>,
    by_key: HashMap<String, usize>,
    stints: Vec<Stint>,
    incidents: usize,
    weight: usize,
}

impl Reader {
    /// A recording that lacks only its bytes, and the number of blocks that make no sense.
    fn read(bytes: &[u8], blocks: Offsets) -> Result<(Recording, usize), Limit> {
        let (mut reader, mut unreadable) = (Self::default(), 0);
        // Names come first wherever they stand, so that a vehicle that was made anew has one track.
        for wants_names in [true, false] {
            for offset in blocks.iter() {
                let (kind, content) = file::block_at(bytes, offset);
                if unreadable >= MAX_DAMAGED || (kind == kind::VEHICLES) != wants_names {
                    continue;
                }
                match reader.block(kind, content, offset) {
                    Ok(()) => {}
                    Err(Stop::Unreadable) => unreadable += 1,
                    Err(Stop::Beyond(limit)) => return Err(limit),
                }
            }
        }
        reader.recording.index.blocks = blocks;
        Ok((reader.finish()?, unreadable))
    }

    fn block(&mut self, kind: u8, content: &[u8], offset: usize) -> Result<(), Stop> {
        match kind {
            kind::ORIGIN => {
                let Origin { peer, reason } = postcard::from_bytes(content)?;
                (self.recording.peer, self.recording.reason) = (peer, printable(&reason));
            }
            kind::VEHICLES => {
                for vehicle in postcard::from_bytes::<Vec<StoredVehicle>>(content)? {
                    require(vehicle.key.len() <= MAX_KEY_BYTES)?;
                    let index = self.name(vehicle.number, printable(&vehicle.key))?;
                    let half_size = unpack(vehicle.half_size).abs();
                    self.listing(index).hull = Hull::cuboid(unpack(vehicle.centre), half_size);
                }
            }
            kind::STINTS => {
                let stints: Vec<Stint> = postcard::from_bytes(content)?;
                require(stints.len() <= MAX_STINTS)?;
                require(stints.iter().all(|stint| stint.from.abs() < MAX_TIME))?;
                require(stints.is_sorted_by_key(|stint| stint.from))?;
                self.stints = stints;
            }
            kind::LEGEND => {
                let legend: StoredLegend = postcard::from_bytes(content)?;
                let index = self.find(legend.vehicle)?;
                legend.restore().ok_or(Stop::Unreadable)?;
                self.listing(index).blocks.push(offset);
                self.weigh(index, content.len())?;
            }
            kind::RELIABLE => {
                let StoredReliable { vehicle, time, bytes, .. } = postcard::from_bytes(content)?;
                require(check_variant(bytes).is_ok() && time.abs() < MAX_TIME)?;
                let index = self.find(vehicle)?;
                self.listing(index).blocks.push(offset);
                self.weigh(index, 2 * LIST_BYTES + bytes.len())?;
            }
            kind::PACKED => {
                let Packed { vehicle, table, bytes } = postcard::from_bytes(content)?;
                let (index, rows) = (self.find(vehicle)?, packing::unpack(bytes));
                let rows = rows.ok_or(Stop::Unreadable)?;
                for piece in rows.iter().filter_map(|row| rows::restore(table, row)) {
                    self.count(index, &piece)?;
                }
                self.listing(index).blocks.push(offset);
            }
            kind::FIRST_ENTRIES | kind::ENTRIES => {
                let (start, entries) = file::split_entries(content).ok_or(Stop::Unreadable)?;
                self.entries(start, entries, offset + file::CONTENT_OFFSET + content.len())?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the entries of a block from the time `start`, which end at the offset `end`.
    fn entries(&mut self, start: f64, mut bytes: &[u8], end: usize) -> Result<(), Stop> {
        let mut tick = Tick::after(start, 0, 0);
        while !bytes.is_empty() {
            let offset = end - bytes.len();
            let (entry, rest) = postcard::take_from_bytes::<Entry>(bytes)?;
            bytes = rest;
            if let Entry::Time { at, step } = entry {
                tick = Tick::after(start, at, step);
                self.recording.index.times.push(offset);
            } else if let (Some(vehicle), Some(piece)) = (entry.vehicle(), entry.restore(tick)) {
                let index = self.find(vehicle)?;
                self.count(index, &piece)?;
                match piece {
                    Piece::Incident(..) => self.listing(index).incidents.push(offset),
                    _ => self.listing(index).entries.push(offset),
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, index: usize, piece: &Piece) -> Result<(), Stop> {
        let listing = self.listing(index);
        let weight = match piece {
            Piece::Frame(frame) => {
                if listing.span.is_none_or(|(_, end)| end < frame.time) {
                    listing.span = Some((listing.span.map_or(frame.time, |it| it.0), frame.time));
                    listing.is_authority = frame.following.is_none();
                }
                listing.frame_count += 1;
                size_of::<Frame>()
            }
            Piece::Snapshot { .. } => {
                listing.snapshot_count += 1;
                size_of::<Received>()
            }
            Piece::Values(_, steps) => LIST_BYTES + size_of_val(&**steps),
            Piece::Incident(..) => {
                self.incidents += 1;
                0
            }
        };
        if self.incidents > MAX_INCIDENTS {
            return Err(Stop::Beyond(Limit::Incidents));
        }
        self.weigh(index, weight)
    }

    /// Adds to the memory that a vehicle takes when it is unpacked.
    fn weigh(&mut self, index: usize, bytes: usize) -> Result<(), Stop> {
        self.weight += bytes;
        self.listing(index).weight += bytes;
        if self.listing(index).weight > MAX_TRACK_BYTES {
            Err(Stop::Beyond(Limit::Track))
        } else if self.weight > MAX_UNPACKED_BYTES {
            Err(Stop::Beyond(Limit::Unpacked))
        } else {
            Ok(())
        }
    }

    fn listing(&mut self, index: usize) -> &mut IndexedVehicle {
        &mut self.recording.index.vehicles[index]
    }

    /// The index of the vehicle with this number.
    fn find(&mut self, number: u32) -> Result<usize, Stop> {
        match self.by_number.get(&number) {
            Some(index) => Ok(*index),
            None => self.name(number, format!("(vehicle {number}, whose id is lost)")),
        }
    }

    fn name(&mut self, number: u32, key: String) -> Result<usize, Stop> {
        let vehicles = &mut self.recording.index.vehicles;
        let index = *self.by_key.entry(key).or_insert_with_key(|key| {
            vehicles.push(IndexedVehicle { key: key.clone(), ..IndexedVehicle::default() });
            vehicles.len() - 1
        });
        self.by_number.insert(number, index);
        if self.by_number.len().max(vehicles.len()) > MAX_VEHICLES {
            return Err(Stop::Beyond(Limit::Vehicles));
        }
        Ok(index)
    }

    /// Leaves out the vehicles with no frames, and puts the rest in order.
    fn finish(mut self) -> Result<Recording, Limit> {
        let Index { vehicles, stints, .. } = &mut self.recording.index;
        let ends = self.stints.iter().skip(1).map(|next| next.from).chain([f64::INFINITY]);
        let recorded = |(stint, until): (&Stint, f64)| {
            let index = *self.by_number.get(&stint.vehicle)?;
            let (start, end) = vehicles[index].span?;
            (start < until && end >= stint.from).then(|| (stint.from, vehicles[index].key.clone()))
        };
        let driven: Vec<_> = self.stints.iter().zip(ends).filter_map(recorded).collect();
        let last_stints: HashMap<_, _> =
            driven.iter().enumerate().map(|(stint, (_, key))| (key, stint)).collect();
        vehicles.retain(|it| it.span.is_some());
        vehicles.sort_by_cached_key(|it| Reverse((last_stints.get(&it.key), it.is_authority)));

        let cars = &vehicles[..last_stints.len()];
        if cars.iter().map(|car| car.weight).sum::<usize>() > MAX_TRACK_BYTES {
            return Err(Limit::Track);
        }
        let renumbered = |(from, key): &(f64, String)| {
            Some(Stint { from: *from, vehicle: cars.iter().position(|it| it.key == *key)? as u32 })
        };
        *stints = driven.iter().filter_map(renumbered).collect();
        Ok(self.recording)
    }
}

fn require(condition: bool) -> Result<(), Stop> {
    if condition { Ok(()) } else { Err(Stop::Unreadable) }
}

/// The engine's strings cannot hold a zero.
fn printable(text: &str) -> String {
    text.replace('\0', " ")
}
