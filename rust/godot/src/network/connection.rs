//! Noticing that the `MultiplayerPeer` has come, gone or been replaced, and who has left.

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerApi, OfflineMultiplayerPeer};
use godot::prelude::*;
use vehicle_replica_core::session::Session;
use vehicle_replica_core::{HOST, PeerId};

/// The connection as last seen. It is polled, as not every change has a signal.
#[derive(Default)]
pub struct Connection {
    /// The `MultiplayerPeer` and its id, while online.
    identity: Option<(InstanceId, PeerId)>,
    others: PackedInt32Array,
}

impl Connection {
    pub fn follow(&mut self, api: Option<Gd<MultiplayerApi>>, session: &mut Session) {
        let peer = api.as_ref().and_then(|api| api.get_multiplayer_peer());
        let others = api.filter(|_| peer.is_some()).map(|api| api.get_peers()).unwrap_or_default();
        let identity = peer
            .filter(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED)
            .filter(|peer| peer.clone().try_cast::<OfflineMultiplayerPeer>().is_err())
            .map(|peer| (peer.instance_id(), peer.get_unique_id()))
            // A client that is still authenticating cannot reach the host yet.
            .filter(|(_, id)| *id == HOST || others.contains(HOST));
        if identity != self.identity {
            session.connect(identity.map(|(_, id)| id));
        } else {
            let gone =
                self.others.as_slice().iter().filter(|peer| !others.as_slice().contains(peer));
            gone.for_each(|peer| session.peer_left(*peer));
        }
        *self = Self { identity, others };
    }
}
