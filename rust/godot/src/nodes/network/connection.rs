//! Noticing that the `MultiplayerPeer` has come, gone or been replaced, and who has left.

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerApi, OfflineMultiplayerPeer};
use godot::prelude::*;
use vehicle_replica_core::model::{HOST, PeerId};

use crate::bridge::Hub;

/// The connection as last seen. It is polled, as not every change has a signal.
#[derive(Default)]
pub struct Connection {
    /// The `MultiplayerPeer` and its id, while online.
    identity: Option<(InstanceId, PeerId)>,
    others: PackedInt32Array,
}

impl Connection {
    /// Returns the peers that have left.
    pub fn follow(&mut self, api: Option<Gd<MultiplayerApi>>, hub: &Hub) -> Vec<PeerId> {
        let (mut session, now) = (hub.session.borrow_mut(), hub.time().now());
        let peer = api.as_ref().and_then(|api| api.get_multiplayer_peer());
        let others = peer.as_ref().and(api).map(|api| api.get_peers()).unwrap_or_default();
        // Without a relay, every peer in the list is a connection of our own.
        let is_mesh = peer.as_ref().is_some_and(|peer| !peer.is_server_relay_supported());
        let identity = peer
            .filter(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED)
            .filter(|peer| peer.clone().try_cast::<OfflineMultiplayerPeer>().is_err())
            .map(|peer| (peer.instance_id(), peer.get_unique_id()))
            // A client that is still authenticating cannot reach the host yet.
            .filter(|(_, id)| *id == HOST || others.contains(HOST));
        let gone: Vec<_> = self
            .others
            .as_slice()
            .iter()
            .copied()
            .filter(|peer| !others.as_slice().contains(peer))
            .collect();
        if identity != self.identity {
            session.connect(identity.map(|(_, id)| id));
        } else {
            gone.iter().for_each(|peer| session.peer_left(*peer, now));
        }
        if let Some(detour) = &mut *hub.detour.borrow_mut() {
            detour.retain(|peer| identity == self.identity && others.contains(peer));
        }
        if is_mesh {
            others.as_slice().iter().for_each(|peer| session.peer_in_reach(*peer));
        }
        *self = Self { identity, others };
        gone
    }
}
