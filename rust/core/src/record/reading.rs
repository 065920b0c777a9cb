//! Opening a file, or as much of it as is intact.

use std::collections::{BTreeMap, HashMap};

use super::entry::{Entry, StoredFollowing, unpack};
use super::file::{self, HEADER_BYTES, MAGIC, Origin, StoredVehicle, kind};
use super::legend::{StoredLegend, StoredReliable};
use super::{FORMAT_VERSION, Frame, MAX_FILE_BYTES, Received, Recording, Track};
use crate::model::{Hull, MAX_VALUES, check_variant};

/// After this many damaged places the rest is given up, so that no file takes long to refuse.
const MAX_DAMAGED: usize = 2000;
/// The most vehicles that are read: several times what a recorder can name.
const MAX_TRACKS: usize = 100_000;
/// The latest time that is believed, in seconds.
const MAX_TIME: f64 = 1e10;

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

impl Recording {
    /// Whatever is intact in the file `bytes`, and what is wrong with the rest.
    pub fn read(bytes: &[u8]) -> (Self, Option<FileProblem>) {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return (Self::default(), Some(FileProblem::TooLarge));
        }
        let version = bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk);
        let version = version.map(|version| u16::from_le_bytes(*version));
        let mut rest = if version.is_some() { &bytes[HEADER_BYTES..] } else { bytes };
        let (mut blocks, mut damaged) = (Vec::new(), 0);
        while !rest.is_empty() && damaged < MAX_DAMAGED {
            if let Some((kind, content, after)) = file::take_block(rest) {
                blocks.push((kind, content));
                rest = after;
            } else {
                (rest, damaged) = (file::next_marker(rest), damaged + 1);
            }
        }
        let mut reader = Reader::default();
        // Names come first wherever they stand, so that a vehicle that was made anew has one track.
        for wanted in [
            kind::ORIGIN,
            kind::VEHICLES,
            kind::FIRST_ENTRIES,
            kind::ENTRIES,
            kind::LEGEND,
            kind::RELIABLE,
        ] {
            for (kind, content) in blocks.iter().filter(|(kind, _)| *kind == wanted) {
                damaged += usize::from(reader.block(*kind, content).is_none());
            }
        }
        let ended = blocks.iter().any(|(kind, _)| *kind == kind::END);
        let problem = match version {
            None if blocks.is_empty() => Some(FileProblem::Foreign),
            Some(newer) if newer > FORMAT_VERSION => Some(FileProblem::Newer(newer)),
            Some(_) if !ended && damaged <= 1 => Some(FileProblem::CutShort),
            Some(1..) if damaged == 0 => None,
            _ => Some(FileProblem::Damaged(damaged.max(1))),
        };
        (reader.finish(), problem)
    }
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    by_number: BTreeMap<u32, usize>,
    by_key: HashMap<String, usize>,
}

impl Reader {
    fn block(&mut self, kind: u8, content: &[u8]) -> Option<()> {
        match kind {
            kind::ORIGIN => {
                let Origin { peer, reason } = postcard::from_bytes(content).ok()?;
                (self.recording.peer, self.recording.reason) = (peer, reason);
            }
            kind::VEHICLES => {
                for vehicle in postcard::from_bytes::<Vec<StoredVehicle>>(content).ok()? {
                    let half_size = unpack(vehicle.half_size).abs();
                    self.name(vehicle.number, vehicle.key)?.hull =
                        Hull { centre: unpack(vehicle.centre), half_size };
                }
            }
            kind::LEGEND => {
                let legend: StoredLegend = postcard::from_bytes(content).ok()?;
                let (track, centre) = (self.track(legend.vehicle)?, unpack(legend.centre_of_mass));
                (track.legend, track.centre_of_mass) = (legend.restore()?, Some(centre));
            }
            kind::RELIABLE => {
                let StoredReliable { vehicle, time, name, bytes } =
                    postcard::from_bytes(content).ok()?;
                check_variant(&bytes).ok().filter(|_| time.abs() < MAX_TIME)?;
                self.track(vehicle)?.reliable.push((time, name, bytes));
            }
            _ => {
                let (start, entries) = content.split_first_chunk()?;
                self.entries(f64::from_le_bytes(*start), entries)?;
            }
        }
        Some(())
    }

    fn entries(&mut self, start: f64, mut bytes: &[u8]) -> Option<()> {
        let (mut time, mut step) = (Some(start).filter(|start| start.abs() < MAX_TIME)?, 0.0);
        while !bytes.is_empty() {
            let entry;
            (entry, bytes) = postcard::take_from_bytes(bytes).ok()?;
            match entry {
                Entry::Time { at, step: length } => {
                    (time, step) = (start + f64::from(at) / 1e6, f64::from(length) / 1e6);
                }
                Entry::Frame { vehicle, motion, following } => {
                    let frames = &mut self.track(vehicle)?.frames;
                    let following = following.as_ref().map(StoredFollowing::restore);
                    let frame =
                        motion.restore().map(|motion| Frame { time, step, motion, following });
                    let is_later = frames.last().is_none_or(|last| last.time < time);
                    if is_later {
                        frames.extend(frame);
                    }
                }
                Entry::Snapshot { vehicle, snapshot } => {
                    let track = self.track(vehicle)?;
                    let after_frames = track.frames.len();
                    let received = |snapshot| Received { arrival: time, after_frames, snapshot };
                    track.snapshots.extend(snapshot.restore(time).map(received));
                }
                Entry::Incident { vehicle, incident } => {
                    self.track(vehicle)?.incidents.push((time, incident.restore()?));
                }
                Entry::EarlierIncident { vehicle, age, incident } => {
                    let time = time - f64::from(age) / 1e6;
                    self.track(vehicle)?.incidents.push((time, incident.restore()?));
                }
                Entry::Values { vehicle, age, steps } => {
                    let (values, time) =
                        (&mut self.track(vehicle)?.values, time - f64::from(age) / 1e6);
                    if steps.len() <= MAX_VALUES && values.last().is_none_or(|last| last.0 < time) {
                        values.push((time, steps.into()));
                    }
                }
            }
        }
        Some(())
    }

    fn track(&mut self, number: u32) -> Option<&mut Track> {
        match self.by_number.get(&number) {
            Some(index) => self.recording.tracks.get_mut(*index),
            None => self.name(number, format!("(vehicle {number}, whose id is lost)")),
        }
    }

    fn name(&mut self, number: u32, key: String) -> Option<&mut Track> {
        if self.by_number.len() >= MAX_TRACKS {
            return None;
        }
        let tracks = &mut self.recording.tracks;
        let index = *self.by_key.entry(key).or_insert_with_key(|key| {
            tracks.push(Track { key: key.clone(), ..Track::default() });
            tracks.len() - 1
        });
        self.by_number.insert(number, index);
        tracks.get_mut(index)
    }

    fn finish(mut self) -> Recording {
        let tracks = &mut self.recording.tracks;
        tracks.retain(|track| !track.frames.is_empty());
        for track in tracks.iter_mut() {
            track.incidents.sort_by(|one, two| one.0.total_cmp(&two.0));
        }
        tracks
            .sort_by_key(|track| track.frames.last().is_some_and(|last| last.following.is_some()));
        self.recording
    }
}
