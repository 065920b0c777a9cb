//! Where in a file each vehicle's parts are.
//!
//! Unpacked, a file takes many times its size. So an open one stays as it is, with four bytes for
//! each entry here, and only the vehicle that is asked for is unpacked.

use super::entry::{Entry, Piece, Tick, unpack};
use super::file::{self, Stint, kind};
use super::legend::{StoredLegend, StoredReliable};
use super::packing::{self, Packed};
use super::{Incident, Received, Track, rows};
use crate::model::Hull;

/// Places in a file, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Offsets(Vec<u32>);

impl Offsets {
    pub fn push(&mut self, offset: usize) {
        if self.0.len() == self.0.capacity() {
            // Doubling could make the index several times as large as the file.
            self.0.reserve_exact(self.0.len() / 4 + 1);
        }
        self.0.push(offset as u32);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|offset| *offset as usize)
    }

    fn last_before(&self, offset: usize) -> Option<usize> {
        let count = self.0.partition_point(|it| (*it as usize) < offset);
        Some(self.0[count.checked_sub(1)?] as usize)
    }
}

/// What is known of a vehicle before it is unpacked.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct IndexedVehicle {
    pub key: String,
    pub hull: Hull,
    /// The times of its first and last frames.
    pub span: Option<(f64, f64)>,
    /// Whether the peer simulated it in the last of those.
    pub is_authority: bool,
    pub frame_count: usize,
    pub snapshot_count: usize,
    /// The memory that its track takes, in bytes.
    pub weight: usize,
    /// Its frames, snapshots and values.
    pub entries: Offsets,
    pub incidents: Offsets,
    /// Its packed rows, legends and reliable values.
    pub blocks: Offsets,
}

/// Only what is intact and in range is in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Index {
    pub blocks: Offsets,
    /// The entries that give the time.
    pub times: Offsets,
    pub vehicles: Vec<IndexedVehicle>,
    /// Each names its vehicle by the place in `vehicles`.
    pub stints: Vec<Stint>,
}

impl Index {
    /// Unpacks a vehicle from the `file` that this is the index of.
    pub fn track(&self, file: &[u8], vehicle: &IndexedVehicle) -> Track {
        let mut track = Track {
            key: vehicle.key.clone(),
            hull: vehicle.hull,
            frames: Vec::with_capacity(vehicle.frame_count),
            snapshots: Vec::with_capacity(vehicle.snapshot_count),
            incidents: self.incidents(file, vehicle),
            ..Track::default()
        };
        for piece in vehicle.entries.iter().filter_map(|offset| self.piece(file, offset)) {
            add_piece(&mut track, piece);
        }
        for offset in vehicle.blocks.iter() {
            add_block(&mut track, file, offset);
        }
        track.reliable.sort_by(|one, two| one.1.cmp(&two.1).then(one.0.total_cmp(&two.0)));
        track
    }

    /// What happened to a vehicle, in order of time.
    pub fn incidents(&self, file: &[u8], vehicle: &IndexedVehicle) -> Vec<(f64, Incident)> {
        let incident = |offset| match self.piece(file, offset)? {
            Piece::Incident(time, incident) => Some((time, incident)),
            _ => None,
        };
        let mut incidents: Vec<_> = vehicle.incidents.iter().filter_map(incident).collect();
        incidents.sort_by(|one, two| one.0.total_cmp(&two.0));
        incidents
    }

    fn piece(&self, file: &[u8], offset: usize) -> Option<Piece> {
        let entry = |offset| postcard::from_bytes::<Entry>(&file[offset..]).ok();
        let block = self.blocks.last_before(offset)?;
        let (start, _) = file::split_entries(file::block_at(file, block).1)?;
        let time = self.times.last_before(offset).filter(|time| *time > block);
        let tick = match time.and_then(entry) {
            Some(Entry::Time { at, step }) => Tick::after(start, at, step),
            _ => Tick::after(start, 0, 0),
        };
        entry(offset)?.restore(tick)
    }
}

fn add_block(track: &mut Track, file: &[u8], offset: usize) -> Option<()> {
    match file::block_at(file, offset) {
        (kind::LEGEND, content) => {
            let stored: StoredLegend = postcard::from_bytes(content).ok()?;
            let centre_of_mass = unpack(stored.centre_of_mass);
            (track.legend, track.centre_of_mass) = (stored.restore()?, Some(centre_of_mass));
        }
        (kind::RELIABLE, content) => {
            let StoredReliable { time, name, bytes, .. } = postcard::from_bytes(content).ok()?;
            track.reliable.push((time, name, bytes.to_vec()));
        }
        (_, content) => {
            let Packed { table, bytes, .. } = postcard::from_bytes(content).ok()?;
            for piece in packing::unpack(bytes)?.iter().filter_map(|row| rows::restore(table, row))
            {
                add_piece(track, piece);
            }
        }
    }
    Some(())
}

/// Frames and values that would be out of order are left out.
fn add_piece(track: &mut Track, piece: Piece) {
    match piece {
        Piece::Frame(frame) if track.frames.last().is_none_or(|last| last.time < frame.time) => {
            track.frames.push(frame);
        }
        Piece::Snapshot { arrival, after_frames, snapshot } => {
            let after_frames = after_frames.unwrap_or(track.frames.len());
            track.snapshots.push(Received { arrival, after_frames, snapshot });
        }
        Piece::Values(time, steps) if track.values.last().is_none_or(|last| last.0 < time) => {
            track.values.push((time, steps));
        }
        _ => {}
    }
}
