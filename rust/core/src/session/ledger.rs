//! The host's list of vehicles and who simulates each. Clients hold a copy.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::Handle;
use super::feed::Feed;
use crate::checks::Watch;
use crate::motion::Motion;
use crate::seats::Seat;
use crate::wire::{EPOCH_PERIOD, MAX_VEHICLES, Message};

/// The host's teleport of a vehicle that another peer simulates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub time: f64,
    /// Of the body's origin, since a new body's centre of mass is not known yet.
    pub origin: Motion,
    /// Whether it is of the centre of mass after all, having come from a snapshot.
    pub is_centre: bool,
}

/// One vehicle.
#[derive(Debug)]
pub(super) struct Entry {
    pub key: String,
    pub seat: Seat,
    pub epoch: u8,
    /// This peer's node for it.
    pub handle: Option<Handle>,
    pub feed: Feed,
    /// The latest of each reliable property.
    pub values: BTreeMap<u8, Vec<u8>>,
    /// The host keeps it until the authority is heard from, and a client until it has the node.
    pub placement: Option<Placement>,
    /// On a client: whether a placement has come. A slow handshake repeats the last one.
    pub placed_once: bool,
    /// On a client that has freed its node: the host's time until which no new node may take over.
    pub closing_until: f64,
    /// On the host.
    pub watch: Watch,
}

impl Entry {
    pub fn message(&self, id: u16) -> Message {
        let Seat { authority, driver, .. } = self.seat;
        Message::Entry { id, key: self.key.clone(), authority, driver, epoch: self.epoch }
    }

    /// All that a peer who joins needs to know of it.
    pub fn messages(&self, id: u16) -> impl Iterator<Item = Message> {
        let place = self.placement.map(|Placement { time, origin, .. }| Message::Place {
            id,
            epoch: self.epoch,
            time,
            motion: origin,
        });
        let values = self.values.iter().map(move |(index, bytes)| Message::Value {
            id,
            index: *index,
            bytes: bytes.clone(),
        });
        std::iter::once(self.message(id)).chain(place).chain(values)
    }

    /// Makes every snapshot that is still on its way stale.
    pub fn set_epoch(&mut self, epoch: u8) {
        self.epoch = epoch % EPOCH_PERIOD;
        self.feed.clear();
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// By id.
    slots: Vec<Slot>,
    ids: HashMap<String, u16>,
    /// On the host: the ids of closed entries, oldest first.
    retired: VecDeque<u16>,
}

/// A closed entry stays, so that the next with its id carries on its epoch and its serials, and so
/// inherits neither packets nor acknowledgements.
#[derive(Debug, Default)]
struct Slot {
    entry: Option<Box<Entry>>,
    open: bool,
}

impl Ledger {
    pub fn get(&self, id: u16) -> Option<&Entry> {
        self.slots.get(usize::from(id)).filter(|slot| slot.open)?.entry.as_deref()
    }

    pub fn get_mut(&mut self, id: u16) -> Option<&mut Entry> {
        self.slots.get_mut(usize::from(id)).filter(|slot| slot.open)?.entry.as_deref_mut()
    }

    pub fn id_of(&self, key: &str) -> Option<u16> {
        self.ids.get(key).copied()
    }

    /// Every id that may be in use.
    pub fn ids(&self) -> std::ops::Range<u16> {
        0..self.slots.len() as u16
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &Entry)> {
        self.ids().filter_map(|id| Some((id, self.get(id)?)))
    }

    /// On the host: opens an entry with an id of its choosing.
    pub fn open(&mut self, key: &str, seat: Seat) -> Option<u16> {
        let fresh = self.slots.len();
        let id = self.retired.pop_front().or((fresh < MAX_VEHICLES).then_some(fresh as u16))?;
        self.insert(id, key, seat);
        Some(id)
    }

    /// On the host: closes an entry and keeps its id for later.
    pub fn retire(&mut self, id: u16) {
        self.close(id);
        self.retired.push_back(id);
    }

    /// The id and the key must both be free.
    pub fn insert(&mut self, id: u16, key: &str, seat: Seat) -> &mut Entry {
        self.ids.insert(key.to_owned(), id);
        if self.slots.len() <= id.into() {
            self.slots.resize_with(usize::from(id) + 1, Slot::default);
        }
        let slot = &mut self.slots[usize::from(id)];
        let (epoch, feed) =
            slot.entry.take().map_or_else(Default::default, |old| (old.epoch, old.feed));
        slot.open = true;
        slot.entry.insert(Box::new(Entry {
            key: key.to_owned(),
            seat,
            epoch,
            handle: None,
            feed,
            values: BTreeMap::new(),
            placement: None,
            placed_once: false,
            closing_until: 0.0,
            watch: Watch::default(),
        }))
    }

    /// Returns the node that the entry had here.
    pub fn close(&mut self, id: u16) -> Option<Handle> {
        let entry = self.get_mut(id)?;
        entry.set_epoch(entry.epoch + 1);
        entry.values.clear();
        let (key, handle) = (std::mem::take(&mut entry.key), entry.handle);
        self.ids.remove(&key);
        self.slots[usize::from(id)].open = false;
        handle
    }
}
