//! Which peers may see a vehicle.

use std::collections::BTreeMap;

use super::{Change, Client, Host, Register, Roster};
use crate::model::{DropReason, Handle, Moment, PeerId, VehicleId, Viewers};
use crate::wire::Message;

impl Roster {
    /// Takes a vehicle's viewers, which count on the host.
    pub fn set_viewers(&mut self, handle: Handle, viewers: Viewers, now: Moment) {
        self.register.member_mut(handle).viewers = viewers;
        if let (Some(id), Ok(mut host)) = (self.register.id_of(handle), self.host(now)) {
            host.publish_viewers(id);
        }
    }

    /// Takes the entry that each rides in or is hitched to. Returns all that do so, or have until now.
    pub fn set_leads(&mut self, leads: BTreeMap<VehicleId, VehicleId>) -> Vec<VehicleId> {
        let old = std::mem::replace(&mut self.register.ledger.leads, leads);
        old.into_keys().chain(self.register.ledger.leads.keys().copied()).collect()
    }
}

impl Host<'_> {
    /// Puts a vehicle's viewers into its entry, and tells any heirs, if they have changed.
    pub(super) fn publish_viewers(&mut self, id: VehicleId) {
        let Some(entry) = self.register.ledger.get(id) else { return };
        let Some(handle) = entry.handle else { return };
        let viewers = self.register.viewers(handle).clone();
        if viewers != *entry.viewers() {
            self.register.ledger.set_viewers(id, viewers.clone());
            self.register.push(Change::Viewed(id));
            if self.register.has_heirs() {
                self.broadcast(Message::Viewers { id, viewers });
            }
        }
    }
}

impl Register {
    /// A vehicle's viewers, as the game has set them here or a host before this one had them.
    pub fn viewers(&self, handle: Handle) -> &Viewers {
        &self.member(handle).viewers
    }

    /// Whether any vehicle is kept from some peers.
    pub fn has_secrets(&self) -> bool {
        self.ledger.has_secrets()
    }

    /// Whether `peer` may know where an entry's vehicle is. The host, its driver and its authority
    /// always may. Any other must also be allowed to see all that it rides in or is hitched to.
    pub fn may_see(&self, id: VehicleId, peer: PeerId) -> bool {
        let leads = &self.ledger.leads;
        let train = std::iter::successors(Some(id), |id| leads.get(id).copied());
        // Clients name the carriers, so they may form a ring.
        for entry in train.take(leads.len() + 1).map_while(|id| self.ledger.get(id)) {
            if [self.host(), entry.seat().driver, entry.seat().authority].contains(&peer) {
                break;
            } else if !entry.viewers().include(peer) {
                return false;
            }
        }
        true
    }

    /// The ids of all entries.
    pub fn ids(&self) -> Vec<VehicleId> {
        self.ledger.ids()
    }

    /// On the host: what `peer` may have of a message.
    pub fn censor(&self, message: Message, peer: PeerId) -> Option<Message> {
        match message {
            _ if message.locates().into_iter().flatten().all(|id| self.may_see(id, peer)) => {
                Some(message)
            }
            // The peer must still learn of the new epoch.
            Message::Place { id, .. } => self.ledger.message(id),
            _ => None,
        }
    }
}

impl Client<'_> {
    pub(super) fn learn_sight(
        &mut self,
        id: VehicleId,
        is_concealed: bool,
    ) -> Result<(), DropReason> {
        let entry = self.register.ledger.get_mut(id).ok_or(DropReason::UnknownVehicle)?;
        entry.is_concealed = is_concealed;
        if is_concealed {
            entry.placement = None;
            self.register.drop_claim(id);
            self.register.begin_epoch(id, self.register.ledger.epoch(id));
            self.register
                .handle_of(id)
                .into_iter()
                .for_each(|it| self.register.push(Change::Concealed(it)));
        }
        Ok(())
    }
}
