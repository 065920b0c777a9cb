//! Props changing hands by a hit.
//!
//! A client does not wait for the host. It simulates the prop at once, and sends its snapshots in the
//! epoch that the host begins if it agrees. So those count from the moment that the claim arrives. Of two
//! claims in one epoch the first to arrive wins, and the loser goes back to following.

use super::{Change, Host, Register, Roster};
use crate::model::{DropReason, Handle, Moment, NOBODY, PeerId, VehicleId};
use crate::wire::{EPOCH_PERIOD, Message};

impl Roster {
    /// This peer's vehicle `by` has hit a prop that another simulates. Returns whether that is this peer's now.
    pub fn claim_prop(&mut self, prop: Handle, by: Handle, now: Moment) -> bool {
        let (register, host) = (&self.register, self.register.host());
        let (Some(id), Some(hitter)) = (register.id_of(prop), register.id_of(by)) else {
            return false;
        };
        // Props take each other only from the host, or two players' would never settle.
        if !self.has_ledger()
            || (register.member(by).terms.is_prop && register.seat_of(prop).authority != host)
        {
            return false;
        }
        if let Ok(mut it) = self.host(now) {
            it.assign_authority(id, host);
            return true;
        }
        let epoch = self.register.ledger.epoch(id);
        self.register.ledger.get_mut(id).into_iter().for_each(|entry| entry.is_claimed = true);
        self.register
            .push(Change::Send(host, Message::Claim { id, epoch, by: hitter, time: now.world.0 }));
        self.register.push(Change::EpochAnticipated(id, (epoch + 1) % EPOCH_PERIOD));
        self.register.push(Change::Transferred { handle: prop, is_own: true });
        true
    }
}

impl Register {
    /// On a client: follows a prop again, if it has claimed that.
    pub(super) fn drop_claim(&mut self, id: VehicleId) {
        if self.ledger.get_mut(id).is_some_and(|entry| std::mem::take(&mut entry.is_claimed)) {
            self.begin_epoch(id, self.ledger.epoch(id));
            self.follow_entry(id, true);
        }
    }
}

impl Host<'_> {
    /// Client `from` claims a prop in `epoch`, for a hit by vehicle `by`, which `is_plausible` if the two
    /// were within reach.
    pub fn judge_claim(
        &mut self,
        from: PeerId,
        (id, epoch): (VehicleId, u8),
        by: VehicleId,
        is_plausible: bool,
    ) -> Result<(), DropReason> {
        let driver = self.register.seat(id).ok_or(DropReason::UnknownVehicle)?.driver;
        if epoch != self.register.ledger.epoch(id) {
            // The news of that is on its way.
            return Err(DropReason::Stale);
        }
        let is_its =
            self.register.seat(by).is_some_and(|it| [it.driver, it.authority].contains(&from));
        if !(is_plausible
            && is_its
            && by != id
            && driver == NOBODY
            && self.register.may_see(id, from))
        {
            self.register.push(Change::Send(from, Message::Rebuffed { id }));
            return Err(DropReason::NotAuthority);
        }
        self.assign_authority(id, from);
        Ok(())
    }
}
