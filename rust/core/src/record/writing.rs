//! Putting a file together, from a recorder's entries or from tracks.

use glam::DVec3;

use super::entry::{Entry, StoredIncident, pack};
use super::file::{self, Origin, Stint, StoredVehicle, kind};
use super::legend::{StoredLegend, StoredReliable};
use super::packing::{self, Packed};
use super::{Track, rows};
use crate::model::{Hull, Legend, PeerId, PropertyName};

/// So many of the longest keys fit in a block.
const VEHICLES_PER_BLOCK: usize = 60;
/// The longest reason that is stored, in bytes.
const MAX_REASON_BYTES: usize = 2000;

/// What a file's list of vehicles says of one.
pub(super) struct Name<'a> {
    pub number: u32,
    pub key: &'a str,
    pub hull: Hull,
}

/// A file in the making.
pub(super) struct Writer {
    file: Vec<u8>,
    /// The blocks that stand at both ends, so that no one damaged place loses them.
    names: Vec<u8>,
}

impl Writer {
    pub fn new<'a>(
        peer: PeerId,
        reason: &str,
        vehicles: impl Iterator<Item = Name<'a>>,
        stints: &[Stint],
    ) -> Self {
        let mut names = Vec::new();
        let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned();
        file::add_block(&mut names, kind::ORIGIN, &encode(&Origin { peer, reason }));
        let stored = |Name { number, key, hull }| StoredVehicle {
            number,
            key: key.to_owned(),
            centre: pack(hull.centre),
            half_size: pack(hull.half_size),
        };
        for some in vehicles.map(stored).collect::<Vec<_>>().chunks(VEHICLES_PER_BLOCK) {
            file::add_block(&mut names, kind::VEHICLES, &encode(&some));
        }
        file::add_block(&mut names, kind::STINTS, &encode(&stints));
        Self { file: [&file::start()[..], &names].concat(), names }
    }

    pub fn legend(&mut self, vehicle: u32, centre_of_mass: DVec3, legend: &Legend) {
        self.block(kind::LEGEND, &StoredLegend::new(vehicle, centre_of_mass, legend));
    }

    pub fn reliable(&mut self, vehicle: u32, time: f64, name: PropertyName, bytes: &[u8]) {
        self.block(kind::RELIABLE, &StoredReliable { vehicle, time, name, bytes });
    }

    /// Adds a block of encoded entries, whose times count from `start`.
    pub fn entries(&mut self, start: f64, entries: &[u8]) {
        file::add_block(&mut self.file, kind::ENTRIES, &[&start.to_le_bytes(), entries].concat());
    }

    /// Adds all that is known of a vehicle, in as few bytes as it can.
    pub fn track(&mut self, vehicle: u32, track: &Track) {
        if let Some(centre_of_mass) = track.centre_of_mass {
            self.legend(vehicle, centre_of_mass, &track.legend);
        }
        for (time, name, bytes) in &track.reliable {
            self.reliable(vehicle, *time, *name, bytes);
        }
        for (time, incident) in &track.incidents {
            let incident = StoredIncident::new(incident);
            self.entries(*time, &encode(&Entry::Incident { vehicle, incident }));
        }
        self.table(vehicle, rows::FRAMES, track.frames.iter().map(rows::of_frame));
        self.table(vehicle, rows::SNAPSHOTS, track.snapshots.iter().map(rows::of_snapshot));
        let values = track.values.iter().map(|(time, steps)| rows::of_values(*time, steps));
        self.table(vehicle, rows::VALUES, values);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.file.extend(&self.names);
        file::add_block(&mut self.file, kind::END, &[]);
        self.file
    }

    fn table(&mut self, vehicle: u32, table: u8, rows: impl Iterator<Item = Vec<i64>>) {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let bytes = &packing::pack_some(&mut rows);
            self.block(kind::PACKED, &Packed { vehicle, table, bytes });
        }
    }

    fn block(&mut self, kind: u8, content: &impl serde::Serialize) {
        file::add_block(&mut self.file, kind, &encode(content));
    }
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}
