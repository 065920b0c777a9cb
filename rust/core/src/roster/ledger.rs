//! The host's list of vehicles and who simulates each. Clients hold a copy.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::placing::Placing;
use super::remakes::NodeHistory;
use super::seat::Seat;
use super::values::Reliables;
use crate::model::{
    Handle, HostTerms, LocalTime, NOBODY, PeerId, Placement, SharedTime, VehicleId, Viewers,
};
use crate::wire::{EPOCH_PERIOD, MAX_VEHICLES, Message};

/// The id of a closed entry is not used again for this many seconds, so that nothing which is still
/// on its way for the old vehicle meets the new one.
const QUARANTINE: f64 = 5.0;
/// A new host skips this many epochs, which the last may have begun without its knowing.
const EPOCH_GAP: u8 = 5;

/// One vehicle.
#[derive(Debug)]
pub(super) struct Entry {
    pub key: String,
    /// This peer's node for it.
    pub handle: Option<Handle>,
    pub values: Reliables,
    /// The speed that the host holds it to, in metres a second.
    pub limit: Option<f64>,
    /// In a mesh: the host's settings for it.
    pub terms: Option<HostTerms>,
    /// The peer that it was spawned for.
    pub owner: PeerId,
    /// On the host: when it was opened or last changed hands, or as a prop last began an epoch.
    pub changed: LocalTime,
    /// The host keeps it until the authority is heard from, and a client until it has the node.
    pub placement: Option<Placement>,
    pub placing: Placing,
    pub nodes: NodeHistory,
    /// On a client that has freed its node: until when no new node may take over.
    pub closing_until: SharedTime,
    /// Whether its authority has freed its node, and the host has yet to begin an epoch for the next.
    pub is_released: bool,
    /// On a client: whether it has hit this prop, and simulates it before the host has agreed.
    pub is_claimed: bool,
    /// On a client: whether it may not see the vehicle.
    pub is_concealed: bool,
    /// Whether a snapshot of it has come.
    pub is_heard: bool,
    seat: Seat,
    /// On the host, and in a mesh on all peers.
    viewers: Viewers,
}

impl Entry {
    pub fn seat(&self) -> &Seat {
        &self.seat
    }

    pub fn viewers(&self) -> &Viewers {
        &self.viewers
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// By id.
    slots: Vec<Slot>,
    ids: HashMap<String, VehicleId>,
    /// The entries that have a driver.
    driven: BTreeSet<VehicleId>,
    /// The entries that not every peer may see.
    restricted: BTreeSet<VehicleId>,
    /// On the host, while there are such: the entry that each rides in or is hitched to.
    pub leads: BTreeMap<VehicleId, VehicleId>,
    /// On the host: the ids of closed entries with the times of that, oldest first.
    retired: VecDeque<(VehicleId, LocalTime)>,
}

/// The epoch outlasts an entry, so that the next with its id inherits none of its packets.
#[derive(Debug, Default)]
struct Slot {
    entry: Option<Entry>,
    epoch: u8,
    /// Whether the epoch is the last that this peer has heard of from the host before it.
    is_inherited: bool,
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

    /// The ids of all entries.
    pub fn ids(&self) -> Vec<VehicleId> {
        (0..self.slots.len() as VehicleId).filter(|id| self.get(*id).is_some()).collect()
    }

    pub fn driven(&self) -> impl Iterator<Item = VehicleId> {
        self.driven.iter().copied()
    }

    pub fn epoch(&self, id: VehicleId) -> u8 {
        self.slots.get(usize::from(id)).map_or(0, |slot| slot.epoch)
    }

    /// Of an id that is or has been in use. Returns the epoch, wrapped.
    pub fn set_epoch(&mut self, id: VehicleId, epoch: u8) -> u8 {
        let slot = &mut self.slots[usize::from(id)];
        (slot.epoch, slot.is_inherited) = (epoch % EPOCH_PERIOD, false);
        slot.epoch
    }

    /// One that no peer is in yet, of an id that is or has been in use.
    pub fn next_epoch(&self, id: VehicleId) -> u8 {
        let slot = &self.slots[usize::from(id)];
        slot.epoch + 1 + if slot.is_inherited { EPOCH_GAP } else { 0 }
    }

    pub fn set_seat(&mut self, id: VehicleId, seat: Seat) {
        let has_driver = seat.driver != NOBODY;
        let Some(entry) = self.get_mut(id) else { return };
        entry.seat = seat;
        _ = if has_driver { self.driven.insert(id) } else { self.driven.remove(&id) };
    }

    pub fn set_viewers(&mut self, id: VehicleId, viewers: Viewers) {
        let is_restricted = viewers.is_restricted;
        let Some(entry) = self.get_mut(id) else { return };
        entry.viewers = viewers;
        _ = if is_restricted { self.restricted.insert(id) } else { self.restricted.remove(&id) };
    }

    pub fn has_secrets(&self) -> bool {
        !self.restricted.is_empty()
    }

    /// On the host: an id for a new entry.
    pub fn free_id(&mut self, now: LocalTime) -> Option<VehicleId> {
        let fresh = (self.slots.len() < MAX_VEHICLES).then_some(self.slots.len() as VehicleId);
        let is_usable =
            |(_, since): &mut (_, LocalTime)| fresh.is_none() || now - *since > QUARANTINE;
        self.retired.pop_front_if(is_usable).map(|(id, _)| id).or(fresh)
    }

    /// On the host: keeps the id of a closed entry for later.
    pub fn retire(&mut self, id: VehicleId, now: LocalTime) {
        self.retired.push_back((id, now));
    }

    /// On a new host: retires all ids that are not in use, and mistrusts the epochs.
    pub fn inherit(&mut self, now: LocalTime) {
        self.slots.iter_mut().for_each(|slot| slot.is_inherited = true);
        let unused = (0..).zip(&self.slots).filter(|(_, slot)| slot.entry.is_none());
        self.retired = unused.map(|(id, _)| (id, now)).collect();
    }

    /// The id and the key must both be free.
    pub fn open(&mut self, id: VehicleId, key: &str, seat: Seat) {
        self.ids.insert(key.to_owned(), id);
        self.slots.resize_with(self.slots.len().max(usize::from(id) + 1), Slot::default);
        self.slots[usize::from(id)].entry = Some(Entry {
            key: key.to_owned(),
            handle: None,
            values: Reliables::default(),
            limit: None,
            changed: LocalTime::default(),
            placement: None,
            placing: Placing::in_epoch(self.epoch(id)),
            nodes: NodeHistory::default(),
            closing_until: SharedTime::default(),
            owner: if seat.driver == NOBODY { seat.authority } else { seat.driver },
            terms: None,
            is_released: false,
            is_claimed: false,
            is_concealed: false,
            is_heard: false,
            seat: seat.clone(),
            viewers: Viewers::default(),
        });
        self.set_seat(id, seat);
    }

    pub fn close(&mut self, id: VehicleId) -> Option<Entry> {
        let entry = self.slots.get_mut(usize::from(id))?.entry.take()?;
        self.ids.remove(&entry.key);
        self.driven.remove(&id);
        self.restricted.remove(&id);
        Some(entry)
    }

    /// What tells a client of an entry's seat and epoch.
    pub fn message(&self, id: VehicleId) -> Option<Message> {
        let Entry { key, seat: Seat { authority, driver, .. }, .. } = self.get(id)?;
        let (key, epoch) = (key.clone(), self.epoch(id));
        Some(Message::Entry { id, key, authority: *authority, driver: *driver, epoch })
    }

    /// All that a peer who joins needs to know of an entry.
    pub fn messages(&self, id: VehicleId) -> Vec<Message> {
        let Some(entry) = self.get(id) else { return Vec::new() };
        let limit = entry.limit.map(|speed| Message::Limit { id, speed: Some(speed) });
        let terms = entry.terms.map(|terms| {
            [Message::Terms { id, terms }, Message::Viewers { id, viewers: entry.viewers.clone() }]
        });
        let place = entry.placement.map(|Placement { time, origin, is_centre }| Message::Place {
            is_centre,
            id,
            epoch: self.epoch(id),
            time: time.0,
            motion: origin,
        });
        let values = entry.values.messages(id);
        self.message(id)
            .into_iter()
            .chain(limit)
            .chain(terms.into_iter().flatten())
            .chain(place)
            .chain(values)
            .collect()
    }
}
