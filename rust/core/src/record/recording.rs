//! An open recording, and the questions that it answers.

use super::file::Stint;
use super::index::{Index, IndexedVehicle};
use super::writing::{Name, Writer};
use super::{FileProblem, Incident, Track};
use crate::model::{Hull, PeerId};

/// What one peer saw. All times are world times, and poses are of the centre of mass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// The peer that made it; 0 if that is lost.
    pub peer: PeerId,
    /// Why it was saved, in words.
    pub reason: String,
    pub(super) bytes: Vec<u8>,
    pub(super) index: Index,
}

impl Recording {
    /// Its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The times of its first and last frames.
    pub fn span(&self) -> Option<(f64, f64)> {
        let spans = self.index.vehicles.iter().filter_map(|vehicle| vehicle.span);
        spans.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }

    /// Its vehicles' identities. The player's cars come first, from the last one driven, and then the
    /// rest that the peer simulated.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.index.vehicles.iter().map(|vehicle| vehicle.key.as_str())
    }

    /// A vehicle's size.
    pub fn hull(&self, key: &str) -> Option<Hull> {
        self.find(key).map(|vehicle| vehicle.hull)
    }

    /// Unpacks a vehicle.
    pub fn track(&self, key: &str) -> Option<Track> {
        self.find(key).map(|vehicle| self.index.track(&self.bytes, vehicle))
    }

    /// Unpacks one vehicle after another.
    pub fn tracks(&self) -> impl Iterator<Item = Track> {
        self.index.vehicles.iter().map(|vehicle| self.index.track(&self.bytes, vehicle))
    }

    /// What happened to each vehicle and when, in the order of [`Recording::keys`].
    pub fn incidents(&self) -> impl Iterator<Item = Vec<(f64, Incident)>> {
        self.index.vehicles.iter().map(|vehicle| self.index.incidents(&self.bytes, vehicle))
    }

    /// A recording of what `change` makes of each track.
    pub(crate) fn rewrite(&self, change: impl FnMut(Track) -> Track) -> Result<Self, FileProblem> {
        self.pack(&self.index.vehicles, &self.index.stints, change)
    }

    /// A recording of what `change` makes of some of its `vehicles`. Each of the `stints` names its
    /// vehicle by the place among those.
    pub(super) fn pack(
        &self,
        vehicles: &[IndexedVehicle],
        stints: &[Stint],
        mut change: impl FnMut(Track) -> Track,
    ) -> Result<Self, FileProblem> {
        let names =
            (0..).zip(vehicles).map(|(number, it)| Name { number, key: &it.key, hull: it.hull });
        let mut file = Writer::new(self.peer, &self.reason, names, stints);
        for (number, vehicle) in (0..).zip(vehicles) {
            let track = change(self.index.track(&self.bytes, vehicle));
            if !track.frames.is_empty() {
                file.track(number, &track);
            }
        }
        let (recording, problem) = Self::read(file.finish());
        problem.map_or(Ok(recording), Err)
    }

    pub(super) fn find(&self, key: &str) -> Option<&IndexedVehicle> {
        self.index.vehicles.iter().find(|vehicle| vehicle.key == key)
    }
}
