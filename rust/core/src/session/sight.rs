//! Keeping vehicles from the peers that may not see them.

use super::Session;
use crate::model::{Handle, PeerId};
use crate::roster::Viewers;
use crate::wire::Message;

impl Session {
    /// Says which peers may see a vehicle. It counts on the host.
    pub fn set_viewers(&mut self, handle: Handle, viewers: &Viewers) {
        if self.roster.set_viewers(handle, viewers) {
            self.has_secrets = true;
            self.pass_routing();
            self.pass_sight(handle);
        }
    }

    /// Call it whenever a vehicle's viewers, its seat or the clients have changed.
    pub(super) fn pass_sight(&mut self, handle: Handle) {
        let register = self.roster.register();
        if let Some(id) = register.id_of(handle).filter(|_| self.has_secrets && register.is_host())
        {
            self.net.set_sight(id, |peer| register.may_see(id, peer));
        }
    }

    /// Sends what a peer may have of a message.
    pub(super) fn send(&mut self, to: PeerId, message: Message) {
        self.roster.register().censor(message, to).inspect(|message| self.net.send(to, message));
    }

    /// On the host: the same for all clients but one.
    pub(super) fn broadcast(&mut self, message: &Message, except: PeerId) {
        if !self.has_secrets {
            return self.net.broadcast(message, except);
        }
        let clients: Vec<_> = self.net.clients().filter(|peer| *peer != except).collect();
        clients.into_iter().for_each(|peer| self.send(peer, message.clone()));
    }
}
