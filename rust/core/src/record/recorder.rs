//! The last seconds of a peer, in bounded memory and already in the form of the file.

use std::collections::VecDeque;

use super::entry::{
    Entry, MAX_ENTRY_BYTES, StoredFollowing, StoredIncident, StoredMotion, StoredSnapshot, nearest,
    pack,
};
use super::file::{self, Origin, StoredVehicle, kind};
use super::legend::{Reliables, StoredLegend};
use super::{Build, Frame, Incident};
use crate::model::{Legend, PeerId, Snapshot, Values};

/// A block ends at this size or after this many seconds, so that damage costs little.
const BLOCK_BYTES: usize = 16_000;
const BLOCK_TIME: f64 = 1.0;
const TIME_ENTRY_BYTES: usize = 11;
/// So many of the longest keys fit in a block.
const VEHICLES_PER_BLOCK: usize = 60;
/// The most vehicles that are remembered after they are gone.
const MAX_DEPARTED: usize = 4096;
/// The longest reason that is stored, in bytes.
const MAX_REASON_BYTES: usize = 2000;
/// The clock has jumped if its offset changes by more than this at once, in seconds.
const CLOCK_JUMP: f64 = 0.05;

/// How much is kept, and when it is worth saving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordingRules {
    /// How far back it reaches. 0 records nothing.
    pub seconds: f64,
    /// When this is full, the oldest goes sooner.
    pub max_bytes: usize,
    /// A replica that is further than this from its place, in metres, raises the alarm.
    pub alarm_error: f64,
}

impl RecordingRules {
    /// The most that `max_bytes` may be.
    pub const MAX_BYTES: usize = 64_000_000;
}

impl Default for RecordingRules {
    fn default() -> Self {
        Self { seconds: 30.0, max_bytes: 8_000_000, alarm_error: 2.0 }
    }
}

/// What a file says of a vehicle, apart from its entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    /// Unique in the session's whole life.
    pub number: u32,
    pub key: String,
    pub legend: Legend,
    pub reliable: Reliables,
}

#[derive(Debug, Default)]
pub(super) struct Recorder {
    rules: RecordingRules,
    /// The entries of all blocks, oldest first.
    bytes: VecDeque<u8>,
    blocks: VecDeque<Block>,
    departed: VecDeque<(f64, Description, Build)>,
    /// Recorded time minus local time, and whether that comes from a shared clock.
    clock: (f64, bool),
    /// The local time of the last entry.
    now: f64,
    step: f64,
    /// Room for one entry.
    scratch: Vec<u8>,
}

#[derive(Debug)]
struct Block {
    start: f64,
    length: usize,
}

impl Recorder {
    pub fn is_on(&self) -> bool {
        self.rules.seconds > 0.0
    }

    /// The local time of the last entry.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// Takes the settings and the length of a tick.
    pub fn tick(&mut self, rules: RecordingRules, step: f64) {
        self.step = step;
        if std::mem::replace(&mut self.rules, rules) != rules {
            self.drop_oldest(|all| !all.is_on() || all.bytes.len() > rules.max_bytes);
            self.bytes.shrink_to_fit();
        }
    }

    /// Takes shared time minus local time, or None while there is no shared clock.
    ///
    /// Time runs on through a disconnect, so that the recording still lines up with other peers'.
    /// What came before joining, or before a jump back, moves with the clock to stay in order.
    pub fn set_clock(&mut self, offset: Option<f64>) {
        let (old, was_shared) = self.clock;
        self.clock = (offset.unwrap_or(old), offset.is_some());
        let jump = self.clock.0 - old;
        if jump < -CLOCK_JUMP || (jump != 0.0 && !was_shared) {
            self.blocks.iter_mut().for_each(|block| block.start += jump);
        }
    }

    /// The frame's own time and step are not used.
    pub fn frame(&mut self, vehicle: u32, frame: &Frame, local: f64) {
        let following = frame.following.as_ref().map(StoredFollowing::new);
        let motion = StoredMotion::new(&frame.motion);
        self.add(&Entry::Frame { vehicle, motion, following }, local);
    }

    pub fn snapshot(&mut self, vehicle: u32, snapshot: &Snapshot, local: f64) {
        let snapshot = StoredSnapshot::new(snapshot, local + self.clock.0);
        self.add(&Entry::Snapshot { vehicle, snapshot }, local);
    }

    pub fn incident(&mut self, vehicle: u32, incident: &Incident, local: f64) {
        self.add(&Entry::Incident { vehicle, incident: StoredIncident::new(incident) }, local);
    }

    /// One that is `age` seconds old.
    pub fn earlier_incident(
        &mut self,
        vehicle: u32,
        (incident, age): (&Incident, f64),
        local: f64,
    ) {
        let (age, incident) = (nearest(age * 1e6), StoredIncident::new(incident));
        self.add(&Entry::EarlierIncident { vehicle, age, incident }, local);
    }

    /// The values of a snapshot that is `age` seconds old.
    pub fn values(&mut self, vehicle: u32, (values, age): (&Values, f64), local: f64) {
        self.add(
            &Entry::Values { vehicle, age: nearest(age * 1e6), steps: values.steps().into() },
            local,
        );
    }

    /// Remembers a vehicle that is gone, for as long as its entries may last.
    pub fn depart(&mut self, vehicle: Description, build: Build) {
        let oldest = self.now - self.rules.seconds - 2.0 * BLOCK_TIME;
        while self.departed.front().is_some_and(|(when, ..)| *when < oldest)
            || self.departed.len() >= MAX_DEPARTED
        {
            self.departed.pop_front();
        }
        self.departed.extend(self.is_on().then_some((self.now, vehicle, build)));
    }

    /// The whole file. Names stand at both ends, so that no one damaged place loses them.
    pub fn file<'a>(
        &'a self,
        peer: PeerId,
        reason: &str,
        present: impl Iterator<Item = (&'a Description, Build)>,
    ) -> Vec<u8> {
        let mut names = Vec::new();
        let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned();
        file::add_block(&mut names, kind::ORIGIN, &encode(&Origin { peer, reason }));
        let all: Vec<_> =
            self.departed.iter().map(|(_, gone, build)| (gone, *build)).chain(present).collect();
        let vehicles: Vec<_> = (all.iter())
            .map(|(Description { number, key, .. }, Build { hull, .. })| StoredVehicle {
                number: *number,
                key: key.clone(),
                centre: pack(hull.centre),
                half_size: pack(hull.half_size),
            })
            .collect();
        for some in vehicles.chunks(VEHICLES_PER_BLOCK) {
            file::add_block(&mut names, kind::VEHICLES, &encode(&some));
        }

        let (mut file, mut bytes) = (file::start(), self.bytes.iter().copied());
        file.extend(&names);
        for (Description { number, legend, reliable, .. }, build) in &all {
            file::add_block(
                &mut file,
                kind::LEGEND,
                &encode(&StoredLegend::new(*number, build, legend)),
            );
            for value in reliable.stored(*number, self.clock.0) {
                file::add_block(&mut file, kind::RELIABLE, &encode(&value));
            }
        }
        for block in &self.blocks {
            let start = block.start.to_le_bytes().into_iter();
            let content: Vec<_> = start.chain(bytes.by_ref().take(block.length)).collect();
            file::add_block(&mut file, kind::ENTRIES, &content);
        }
        file.extend(&names);
        file::add_block(&mut file, kind::END, &[]);
        file
    }

    fn add(&mut self, entry: &Entry, local: f64) {
        if !self.is_on() {
            return;
        }
        let time = local + self.clock.0;
        let open = self.blocks.back().filter(|block| {
            block.length + MAX_ENTRY_BYTES + TIME_ENTRY_BYTES <= BLOCK_BYTES
                && (time - block.start).abs() < BLOCK_TIME
        });
        let start = open.map(|block| block.start);
        if start.is_none() {
            self.open_block(time);
        }
        if std::mem::replace(&mut self.now, local) != local || start.is_none() {
            let at = nearest((time - start.unwrap_or(time)) * 1e6);
            self.append(&Entry::Time { at, step: nearest(self.step * 1e6) as u32 });
        }
        self.append(entry);
    }

    fn open_block(&mut self, time: f64) {
        let RecordingRules { seconds, max_bytes, .. } = self.rules;
        self.drop_oldest(|all| {
            let end = all.blocks.get(1).map_or(time, |next| next.start);
            let end = end.min(all.blocks[0].start + BLOCK_TIME);
            end < time - seconds || all.bytes.len() + BLOCK_BYTES > max_bytes
        });
        let needed = self.bytes.len() + BLOCK_BYTES;
        if needed > self.bytes.capacity() {
            // Doubling leaves room, so that memory stays flat once the first seconds are full.
            self.bytes.reserve_exact((2 * needed).min(max_bytes).max(needed) - self.bytes.len());
        }
        self.blocks.push_back(Block { start: time, length: 0 });
    }

    fn drop_oldest(&mut self, must: impl Fn(&Self) -> bool) {
        while !self.blocks.is_empty() && must(self) {
            let length = self.blocks.pop_front().map_or(0, |block| block.length);
            self.bytes.drain(..length);
        }
    }

    fn append(&mut self, entry: &Entry) {
        self.scratch.resize(MAX_ENTRY_BYTES, 0);
        if let (Ok(bytes), Some(block)) =
            (postcard::to_slice(entry, &mut self.scratch), self.blocks.back_mut())
        {
            block.length += bytes.len();
            self.bytes.extend(&bytes[..]);
        }
    }
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}
