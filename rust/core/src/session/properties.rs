//! Rare, large values, which travel reliably and which the host keeps for late joiners.

use super::{Event, Handle, Session};
use crate::checks::Violation;
use crate::wire::{DropReason, MAX_RELIABLE_VALUES, Message};
use crate::{HOST, PeerId};

impl Session {
    /// Whether this peer should send the vehicle's reliable values now. At first it waits for any
    /// that the host holds, which a player who returns must not overwrite.
    pub fn may_publish_values(&self, handle: Handle, local: f64) -> bool {
        let vehicle = &self.vehicles[handle.0];
        let settled =
            self.is_host() || self.peers.get(&HOST).is_some_and(|host| local - host.greeted > 0.5);
        vehicle.id.is_some() && vehicle.mode.replica().is_none() && settled
    }

    /// Sends the value of reliable property `index`, unless the ledger has it already.
    pub fn publish_value(&mut self, handle: Handle, index: u8, bytes: Vec<u8>) {
        if let Some(id) = self.vehicles[handle.0].id {
            self.spread_value(id, index, bytes, self.own_id());
        }
    }

    /// The game's verdict on the value in an [`Event::Value`] that came from client `peer`.
    pub fn judge_value(
        &mut self,
        handle: Handle,
        peer: PeerId,
        index: u8,
        bytes: Option<Vec<u8>>,
        local: f64,
    ) {
        let Some(id) = self.vehicles[handle.0].id.filter(|_| self.is_host()) else { return };
        match bytes {
            Some(bytes) => self.spread_value(id, index, bytes, peer),
            None => {
                self.count(Err(DropReason::Violation));
                self.accuse(id, peer, Violation::Property, local);
                self.restore_value(id, index, peer);
            }
        }
    }

    pub(super) fn receive_value(
        &mut self,
        from: PeerId,
        id: u16,
        index: u8,
        bytes: Vec<u8>,
        local: f64,
    ) -> Result<(), DropReason> {
        let is_host = self.is_host();
        let entry = self.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        let handle = entry.handle;
        if !is_host {
            entry.values.insert(index, bytes.clone());
        } else if from != entry.seat.authority {
            // Not a hijack: a value carries no epoch, and may be from just before a transfer.
            return Err(DropReason::NotAuthority);
        } else if bytes.len() > self.settings.max_reliable_bytes {
            self.accuse(id, from, Violation::Property, local);
            return Err(DropReason::Oversized);
        }
        self.events.extend(handle.map(|handle| Event::Value { handle, peer: from, index, bytes }));
        Ok(())
    }

    /// On the host: gives `peer` the ledger's values again, in place of any that it changed too
    /// late.
    pub(super) fn restore_values(&mut self, id: u16, peer: PeerId) {
        (0..MAX_RELIABLE_VALUES as u8).for_each(|index| self.restore_value(id, index, peer));
    }

    fn restore_value(&mut self, id: u16, index: u8, peer: PeerId) {
        let Some(bytes) = self.ledger.get(id).and_then(|entry| entry.values.get(&index)).cloned()
        else {
            return;
        };
        if peer == HOST {
            self.events.extend(self.handle_of(id).map(|handle| Event::Value {
                handle,
                peer,
                index,
                bytes,
            }));
        } else if self.peers.contains_key(&peer) {
            self.outbox.send_message(peer, &Message::Value { id, index, bytes });
        }
    }

    fn spread_value(&mut self, id: u16, index: u8, bytes: Vec<u8>, origin: PeerId) {
        let is_host = self.is_host();
        let Some(entry) =
            self.ledger.get_mut(id).filter(|entry| entry.values.get(&index) != Some(&bytes))
        else {
            return;
        };
        entry.values.insert(index, bytes.clone());
        let message = Message::Value { id, index, bytes };
        for peer in self.peers.keys().filter(|peer| **peer != origin && (is_host || **peer == HOST))
        {
            self.outbox.send_message(*peer, &message);
        }
    }
}
