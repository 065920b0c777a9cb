//! The names of peers, players, vehicles and properties.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Footprint;

/// A peer's id in Godot's multiplayer API.
pub type PeerId = i32;

/// The peer that keeps the ledger and the clock, unless the game names another or it leaves.
pub const USUAL_HOST: PeerId = 1;

/// The driver of an empty seat.
pub const NOBODY: PeerId = 0;

/// A vehicle's number in the ledger, which is the same on every peer.
pub type VehicleId = u16;

/// Whether a peer is there, as far as this one can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// It is connected.
    Present,
    /// It counts as connected, but has long sent nothing.
    Silent,
    /// It has left.
    Gone,
    /// It has never been seen, and may still come.
    Unknown,
}

/// A digest of the name that the game has given a player. In a mesh every peer holds these, since
/// any may become the host, so the name itself is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerKey([u8; 16]);

impl PlayerKey {
    /// The key of the player with this `name`.
    pub fn of(name: &str) -> Self {
        let digest = Sha256::digest(name);
        Self(std::array::from_fn(|index| digest[index]))
    }
}

/// A digest of a reliable property's path, which names it whatever else a peer lists.
pub type PropertyName = u32;

/// The name of the property at `path`.
pub fn property_name(path: &str) -> PropertyName {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(path.as_bytes())
}

/// Names a vehicle on one peer, until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub(crate) usize);

impl Handle {
    /// A small number that no other vehicle has at the moment.
    pub fn index(self) -> usize {
        self.0
    }
}

/// One `T` for each vehicle. Indexing panics for a handle that has been removed.
#[derive(Debug)]
pub struct ByHandle<T>(Vec<Option<T>>);

impl<T> Default for ByHandle<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByHandle<T> {
    /// Gives a vehicle its `T`.
    pub fn insert(&mut self, handle: Handle, item: T) {
        self.0.resize_with(self.0.len().max(handle.0 + 1), || None);
        self.0[handle.0] = Some(item);
    }

    /// Takes it away.
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        self.0.get_mut(handle.0)?.take()
    }

    /// A vehicle's `T`, if it has one.
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.0.get(handle.0)?.as_ref()
    }

    /// The same, for changing.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.0.get_mut(handle.0)?.as_mut()
    }

    /// Adds the place of a vehicle's `T` to a footprint, without reading it.
    pub fn trace(&self, handle: Handle, footprint: &mut Footprint) {
        self.0.get(handle.0).inspect(|place| footprint.add(*place));
    }

    /// All, in order of their handles.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.0.iter().enumerate().filter_map(|(index, item)| Some((Handle(index), item.as_ref()?)))
    }

    /// The same, for changing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Handle, &mut T)> {
        let items = self.0.iter_mut().enumerate();
        items.filter_map(|(index, item)| Some((Handle(index), item.as_mut()?)))
    }
}

impl<T> Index<Handle> for ByHandle<T> {
    type Output = T;
    fn index(&self, handle: Handle) -> &T {
        self.get(handle).expect("a removed vehicle's handle is not used")
    }
}

impl<T> IndexMut<Handle> for ByHandle<T> {
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        self.get_mut(handle).expect("a removed vehicle's handle is not used")
    }
}
