//! The host's list of vehicles and who simulates each. Clients hold a copy.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::seat::Seat;
use crate::model::{Handle, NOBODY, Placement, SharedTime, VehicleId};
use crate::wire::{EPOCH_PERIOD, MAX_VEHICLES, Message};

/// One vehicle.
#[derive(Debug)]
pub(super) struct Entry {
    pub key: String,
    /// This peer's node for it.
    pub handle: Option<Handle>,
    /// The latest of each reliable property.
    pub values: BTreeMap<u8, Vec<u8>>,
    /// The host keeps it until the authority is heard from, and a client until it has the node.
    pub placement: Option<Placement>,
    /// On a client: whether a placement has come. A slow handshake repeats the last one.
    pub was_placed: bool,
    /// On a client that has freed its node: until when no new node may take over.
    pub closing_until: SharedTime,
    seat: Seat,
}

impl Entry {
    pub fn seat(&self) -> &Seat {
        &self.seat
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// By id.
    slots: Vec<Slot>,
    ids: HashMap<String, VehicleId>,
    /// The entries that have a driver.
    driven: BTreeSet<VehicleId>,
    /// On the host: the ids of closed entries, oldest first.
    retired: VecDeque<VehicleId>,
}

/// The epoch outlasts an entry, so that the next with its id inherits none of its packets.
#[derive(Debug, Default)]
struct Slot {
    entry: Option<Entry>,
    epoch: u8,
}

impl Ledger {
    pub fn get(&self, id: VehicleId) -> Option<&Entry> {
        self.slots.get(usize::from(id))?.entry.as_ref()
    }

    pub fn get_mut(&mut self, id: VehicleId) -> Option<&mut Entry> {
        self.slots.get_mut(usize::from(id))?.entry.as_mut()
    }

    pub fn id_of(&self, key: &str) -> Option<VehicleId> {
        self.ids.get(key).copied()
    }

    /// Every id that may be in use.
    pub fn ids(&self) -> std::ops::Range<VehicleId> {
        0..self.slots.len() as VehicleId
    }

    pub fn driven(&self) -> impl Iterator<Item = VehicleId> {
        self.driven.iter().copied()
    }

    pub fn epoch(&self, id: VehicleId) -> u8 {
        self.slots.get(usize::from(id)).map_or(0, |slot| slot.epoch)
    }

    /// Of an id that is or has been in use. Returns the epoch, wrapped.
    pub fn set_epoch(&mut self, id: VehicleId, epoch: u8) -> u8 {
        self.slots[usize::from(id)].epoch = epoch % EPOCH_PERIOD;
        self.epoch(id)
    }

    pub fn set_seat(&mut self, id: VehicleId, seat: Seat) {
        let has_driver = seat.driver != NOBODY;
        let Some(entry) = self.get_mut(id) else { return };
        entry.seat = seat;
        _ = if has_driver { self.driven.insert(id) } else { self.driven.remove(&id) };
    }

    /// On the host: an id for a new entry.
    pub fn free_id(&mut self) -> Option<VehicleId> {
        let fresh = self.slots.len();
        self.retired.pop_front().or((fresh < MAX_VEHICLES).then_some(fresh as VehicleId))
    }

    /// On the host: keeps the id of a closed entry for later.
    pub fn retire(&mut self, id: VehicleId) {
        self.retired.push_back(id);
    }

    /// The id and the key must both be free.
    pub fn open(&mut self, id: VehicleId, key: &str, seat: Seat) {
        self.ids.insert(key.to_owned(), id);
        self.slots.resize_with(self.slots.len().max(usize::from(id) + 1), Slot::default);
        self.slots[usize::from(id)].entry = Some(Entry {
            key: key.to_owned(),
            handle: None,
            values: BTreeMap::new(),
            placement: None,
            was_placed: false,
            closing_until: SharedTime::default(),
            seat: seat.clone(),
        });
        self.set_seat(id, seat);
    }

    pub fn close(&mut self, id: VehicleId) -> Option<Entry> {
        let entry = self.slots.get_mut(usize::from(id))?.entry.take()?;
        self.ids.remove(&entry.key);
        self.driven.remove(&id);
        Some(entry)
    }

    /// What tells a client of an entry's seat and epoch.
    pub fn message(&self, id: VehicleId) -> Option<Message> {
        let Entry { key, seat: Seat { authority, driver, .. }, .. } = self.get(id)?;
        let (key, epoch) = (key.clone(), self.epoch(id));
        Some(Message::Entry { id, key, authority: *authority, driver: *driver, epoch })
    }

    /// All that a peer who joins needs to know.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let entries = self.ids().filter_map(|id| Some((id, self.get(id)?)));
        entries.flat_map(move |(id, entry)| {
            let place = entry.placement.map(|Placement { time, origin, .. }| Message::Place {
                id,
                epoch: self.epoch(id),
                time: time.0,
                motion: origin,
            });
            let value = move |(index, bytes): (&u8, &Vec<u8>)| Message::Value {
                id,
                index: *index,
                bytes: bytes.clone(),
            };
            self.message(id).into_iter().chain(place).chain(entry.values.iter().map(value))
        })
    }
}
