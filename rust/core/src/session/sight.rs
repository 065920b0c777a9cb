//! Keeping vehicles from the peers that may not see them.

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
        let register = self.roster.register();
        if register.is_host() {
            self.net.set_sight(id, |peer| register.may_see(id, peer));
        }
    }

    /// Does that for all entries.
    pub(super) fn pass_all_sight(&mut self) {
        self.register().ids().into_iter().for_each(|id| self.pass_sight(id));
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
