//! Which peers may see a vehicle.

use std::collections::BTreeSet;

use super::{Change, Client, Register, Roster};
use crate::model::{DropReason, Handle, PeerId, VehicleId};
use crate::wire::Message;

/// The only peers that may see a vehicle, or none if all may.
pub type Viewers = Option<BTreeSet<PeerId>>;

impl Roster {
    /// Takes a vehicle's viewers, which count on the host. Returns whether they are others than before.
    pub fn set_viewers(&mut self, handle: Handle, viewers: &Viewers) -> bool {
        let known = &mut self.register.member_mut(handle).viewers;
        let is_new = known != viewers;
        known.clone_from(viewers);
        is_new
    }
}

impl Register {
    /// On the host: whether `peer` may know where an entry's vehicle is. Its driver and its authority
    /// always may.
    pub fn may_see(&self, id: VehicleId, peer: PeerId) -> bool {
        let viewers = self.handle_of(id).and_then(|handle| self.member(handle).viewers.as_ref());
        viewers.is_none_or(|viewers| viewers.contains(&peer))
            || self.seat(id).is_some_and(|seat| [seat.driver, seat.authority].contains(&peer))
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
