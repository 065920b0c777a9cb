//! Noticing that the `MultiplayerPeer` has come, gone or been replaced, and who has come and left.

use std::collections::BTreeMap;

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerPeer, OfflineMultiplayerPeer, Os};
use godot::prelude::*;
use vehicle_replica_core::model::{PeerId, USUAL_HOST};
use vehicle_replica_core::net::Transport;

use super::socket::{self, Socket};
use crate::bridge::Hub;

/// The metadata of a `MultiplayerPeer` in which a network that is freed leaves its host's id.
const LAST_HOST: &str = "_vehicle_replica_host";

/// The connection as last seen. It is polled, as not every change has a signal.
#[derive(Default)]
pub struct Connection {
    /// The `MultiplayerPeer` and its id, while that is connected.
    identity: Option<(InstanceId, PeerId)>,
    /// The peers that Godot lists. One that has been kicked by force stays listed, with no socket.
    others: BTreeMap<PeerId, Option<Socket>>,
}

impl Connection {
    /// Returns the peers that have left. `node` sends the RPCs.
    pub fn follow(&mut self, node: &Gd<Node>, hub: &Hub, configures_enet: bool) -> Vec<PeerId> {
        let api = node.get_multiplayer();
        hub.api.set(api.as_ref().map(Gd::instance_id));
        let peer = api
            .as_ref()
            .and_then(|api| api.get_multiplayer_peer())
            .filter(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED)
            .filter(|peer| peer.clone().try_cast::<OfflineMultiplayerPeer>().is_err());
        let listed = peer.as_ref().and(api).map(|api| api.get_peers()).unwrap_or_default();
        let identity = peer.as_ref().map(|peer| (peer.instance_id(), peer.get_unique_id()));
        let mut gone = Vec::new();
        if std::mem::replace(&mut self.identity, identity) != identity {
            gone.extend(
                std::mem::take(&mut self.others).into_keys().filter(|id| !listed.contains(*id)),
            );
            let transport = peer.as_ref().map(|peer| Transport {
                own_id: peer.get_unique_id(),
                // Without a relay, every peer in the list is a connection of our own.
                is_mesh: !peer.is_server_relay_supported(),
                max_bytes: socket::max_rpc_bytes(peer, node),
                secret_seed: (!socket::vouches_for_senders(peer)).then(random_seed),
            });
            if let Some(peer) = &peer {
                recall_host(peer.clone(), listed.as_slice(), hub);
            }
            hub.session.borrow_mut().connect(transport);
            hub.detour.borrow_mut().iter_mut().for_each(|detour| detour.retain(|_| false));
        } else {
            gone = self.drop_departed(listed.as_slice(), hub);
        }
        for (peer, &id) in
            peer.iter().flat_map(|peer| listed.as_slice().iter().map(move |id| (peer, id)))
        {
            self.others.entry(id).or_insert_with(|| {
                let socket =
                    Some(Socket::open(peer, id, configures_enet)).filter(Socket::is_open)?;
                hub.session.borrow_mut().peer_arrived(id);
                Some(socket)
            });
        }
        gone
    }

    /// For a network that is leaving the tree: tells the next one on this connection who the host is.
    pub fn leave_word(&self, hub: &Hub) {
        if let Some((id, _)) = self.identity
            && let Ok(mut peer) = Gd::<MultiplayerPeer>::try_from_instance_id(id)
        {
            peer.set_meta(LAST_HOST, &hub.session.borrow().host().to_variant());
        }
    }

    /// Whether ENet lets next to no unreliable packets through to some peer.
    pub fn is_starved(&self) -> bool {
        self.others.values().flatten().any(Socket::is_starved)
    }

    fn drop_departed(&mut self, listed: &[PeerId], hub: &Hub) -> Vec<PeerId> {
        let mut gone = Vec::new();
        self.others.retain(|id, socket| {
            let is_listed = listed.contains(id);
            gone.extend(socket.take_if(|socket| !(is_listed && socket.is_open())).map(|_| *id));
            is_listed
        });
        let (mut session, now) = (hub.session.borrow_mut(), hub.time().now());
        // The host comes last, so that none of the others is chosen in its place.
        gone.sort_by_key(|peer| *peer == session.host());
        gone.iter().for_each(|peer| session.peer_left(*peer, now));
        if let (Some(detour), false) = (&mut *hub.detour.borrow_mut(), gone.is_empty()) {
            detour.retain(|peer| !gone.contains(&peer));
        }
        gone
    }
}

fn random_seed() -> [u8; 32] {
    let entropy = Os::singleton().get_entropy(32);
    std::array::from_fn(|index| entropy.get(index).unwrap_or_default())
}

/// Names the host that the network before this one has left word of, unless that has gone or the game has
/// named another.
fn recall_host(mut peer: Gd<MultiplayerPeer>, others: &[PeerId], hub: &Hub) {
    if !peer.has_meta(LAST_HOST) {
        return;
    }
    let host = peer.get_meta(LAST_HOST).try_to().unwrap_or(USUAL_HOST);
    peer.remove_meta(LAST_HOST);
    let is_there = host == peer.get_unique_id() || others.contains(&host);
    let mut session = hub.session.borrow_mut();
    if is_there && session.is_offline() && session.host() == USUAL_HOST {
        _ = session.name_host(host, hub.time().now());
    }
}
