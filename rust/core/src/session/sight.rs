//! Keeping vehicles from the peers that may not see them.

use std::collections::BTreeMap;

use super::Session;
use crate::model::{Handle, PeerId, VehicleId, Viewers};
use crate::wire::Message;

impl Session {
    /// Says which peers may see a vehicle. It counts on the host.
    pub fn set_viewers(&mut self, handle: Handle, viewers: Viewers) {
        let now = self.last_tick();
        self.with_roster(|roster| roster.set_viewers(handle, viewers, now));
    }

    /// Call it whenever an entry's viewers, its seat or the clients have changed.
    pub(super) fn pass_sight(&mut self, id: VehicleId) {
        self.bind_sight();
        self.pass_own_sight(id);
    }

    fn pass_own_sight(&mut self, id: VehicleId) {
        let register = self.roster.register();
        if register.is_host() {
            self.net.set_sight(id, |peer| register.may_see(id, peer));
        }
    }

    /// On the host: keeps passengers and hitched trailers from those who may not see their vehicles.
    pub(super) fn bind_sight(&mut self) {
        let (fleet, register) = (&self.fleet, self.roster.register());
        let leads = if register.is_host() && register.has_secrets() {
            let pairs = fleet.hitches().chain(fleet.rides());
            pairs.filter_map(|(lead, it)| fleet.get(it).id().zip(fleet.get(lead).id())).collect()
        } else {
            BTreeMap::new()
        };
        for id in self.roster.set_leads(leads) {
            self.pass_own_sight(id);
        }
    }

    /// Calls [`Session::pass_sight`] for all entries.
    pub(super) fn pass_all_sight(&mut self) {
        self.register().ids().into_iter().for_each(|id| self.pass_own_sight(id));
    }

    /// Sends what a peer may have of a message.
    pub(super) fn send(&mut self, to: PeerId, message: Message) {
        if let Some(message) = self.roster.register().censor(message, to) {
            self.net.send(to, &message);
        }
    }

    /// On the host: the same for all clients but one.
    pub(super) fn broadcast(&mut self, message: &Message, except: PeerId) {
        if !self.register().has_secrets() {
            return self.net.broadcast(message, except);
        }
        let clients: Vec<_> = self.net.clients().filter(|peer| *peer != except).collect();
        clients.into_iter().for_each(|peer| self.send(peer, message.clone()));
    }
}
