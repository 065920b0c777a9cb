//! The host's list of vehicles and who simulates each. Clients hold a copy.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::PeerId;
use crate::motion::Motion;
use crate::snapshot::Snapshot;
use crate::wire::{EPOCH_PERIOD, MAX_VEHICLES, Message};

/// The host's teleport of a vehicle that another peer simulates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub time: f64,
    /// Of the body's origin, since a new body's centre of mass is not known yet.
    pub origin: Motion,
}

/// One vehicle.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    pub authority: PeerId,
    pub epoch: u8,
    /// The latest snapshot, kept while this peer has no node for the vehicle.
    pub waiting: Option<Snapshot>,
    /// The host keeps it until the authority is heard from, and a client until it has the node.
    pub placement: Option<Placement>,
    /// On a client: whether a placement has come. A slow handshake repeats the last one.
    pub placed_once: bool,
    /// On a client that has freed its node: the host's time until which no new node may take over.
    pub closing_until: f64,
}

impl Entry {
    pub fn new(key: String, authority: PeerId, epoch: u8) -> Self {
        Self {
            key,
            authority,
            epoch,
            waiting: None,
            placement: None,
            placed_once: false,
            closing_until: 0.0,
        }
    }

    pub fn message(&self, id: u16) -> Message {
        Message::Entry { id, key: self.key.clone(), authority: self.authority, epoch: self.epoch }
    }

    pub fn placement_message(&self, id: u16) -> Option<Message> {
        self.placement.map(|Placement { time, origin }| Message::Place {
            id,
            epoch: self.epoch,
            time,
            motion: origin,
        })
    }

    /// Makes every snapshot that is still on its way stale.
    pub fn next_epoch(&mut self) {
        self.epoch = (self.epoch + 1) % EPOCH_PERIOD;
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    entries: BTreeMap<u16, Entry>,
    ids: HashMap<String, u16>,
    /// On the host: the ids of closed entries, oldest first, each with the epoch to go on from.
    retired: VecDeque<(u16, u8)>,
}

impl Ledger {
    pub fn get(&self, id: u16) -> Option<&Entry> {
        self.entries.get(&id)
    }

    pub fn get_mut(&mut self, id: u16) -> Option<&mut Entry> {
        self.entries.get_mut(&id)
    }

    pub fn id_of(&self, key: &str) -> Option<u16> {
        self.ids.get(key).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &Entry)> {
        self.entries.iter().map(|(id, entry)| (*id, entry))
    }

    /// On the host: opens an entry. A reused id gets a new epoch, so it inherits no packets.
    pub fn open(&mut self, key: &str, authority: PeerId) -> Option<u16> {
        let fresh = self.entries.len();
        let (id, epoch) =
            self.retired.pop_front().or((fresh < MAX_VEHICLES).then_some((fresh as u16, 0)))?;
        self.insert(id, Entry::new(key.to_owned(), authority, epoch));
        Some(id)
    }

    /// On the host: closes an entry and keeps its id for later.
    pub fn retire(&mut self, id: u16) {
        if let Some(mut entry) = self.remove(id) {
            entry.next_epoch();
            self.retired.push_back((id, entry.epoch));
        }
    }

    /// The id and the key must both be free, or belong together.
    pub fn insert(&mut self, id: u16, entry: Entry) {
        self.ids.insert(entry.key.clone(), id);
        self.entries.insert(id, entry);
    }

    pub fn remove(&mut self, id: u16) -> Option<Entry> {
        let entry = self.entries.remove(&id)?;
        self.ids.remove(&entry.key);
        Some(entry)
    }
}
