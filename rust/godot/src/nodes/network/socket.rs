//! What Godot's own transports say of a connection, beyond what every `MultiplayerPeer` does.

use godot::classes::enet_packet_peer::{PeerState, PeerStatistic};
use godot::classes::web_socket_peer::State;
use godot::classes::{
    ENetMultiplayerPeer, ENetPacketPeer, MultiplayerPeer, WebRtcMultiplayerPeer,
    WebSocketMultiplayerPeer, WebSocketPeer,
};
use godot::prelude::*;
use vehicle_replica_core::model::{PeerId, USUAL_HOST};

/// The least among the largest packets of the transports that games use: Epic Online Services'.
/// Godot does not pass on what a native transport says of its own.
const SAFE_PACKET_BYTES: usize = 1164;
/// The most that Godot adds to an RPC's bytes, beside the path of its node.
const RPC_HEADER_BYTES: usize = 16;
/// ENet's own interval for measuring the round trip, in milliseconds.
const THROTTLE_INTERVAL: i32 = 5000;

/// The transports that know by themselves who has sent a packet. Epic's take the packet's word for it.
const VOUCHING: [&str; 6] = [
    "ENetMultiplayerPeer",
    "NakamaMultiplayerPeer",
    "SimulatedPeer",
    "SteamMultiplayerPeer",
    "WebRTCMultiplayerPeer",
    "WebSocketMultiplayerPeer",
];

/// The way to one other peer.
pub enum Socket {
    ENet(Gd<ENetPacketPeer>),
    Web(Gd<WebSocketPeer>),
    WebRtc(Gd<WebRtcMultiplayerPeer>, PeerId),
    /// The peer was kicked before this could be asked for.
    Closed,
    /// Of another transport, or through a relay.
    Unknown,
}

impl Socket {
    /// If it `configures_enet`, that no longer discards packets whenever the round trip rises.
    pub fn open(peer: &Gd<MultiplayerPeer>, id: PeerId, configures_enet: bool) -> Self {
        if peer.is_server_relay_supported() && ![id, peer.get_unique_id()].contains(&USUAL_HOST) {
            return Self::Unknown;
        }
        let socket = match_class! { peer.clone(),
            enet @ ENetMultiplayerPeer => enet.get_peer(id).map(Self::ENet),
            web @ WebSocketMultiplayerPeer => web.get_peer(id).map(Self::Web),
            rtc @ WebRtcMultiplayerPeer => Some(Self::WebRtc(rtc, id)),
            _ => return Self::Unknown,
        };
        if let (Some(Self::ENet(enet)), true) = (&socket, configures_enet) {
            let full = ENetPacketPeer::PACKET_THROTTLE_SCALE;
            enet.clone().throttle_configure(THROTTLE_INTERVAL, full, 0);
        }
        socket.unwrap_or(Self::Closed)
    }

    /// A kick by force has no signal, and shows only here.
    pub fn is_open(&self) -> bool {
        match self {
            Self::ENet(enet) => enet.get_state() == PeerState::CONNECTED,
            Self::Web(web) => web.get_ready_state() == State::OPEN,
            Self::WebRtc(rtc, id) => rtc.clone().has_peer(*id),
            Self::Closed => false,
            Self::Unknown => true,
        }
    }

    /// Whether ENet's bandwidth limit lets at most one unreliable packet in 16 through.
    pub fn is_starved(&self) -> bool {
        let Self::ENet(enet) = self else { return false };
        enet.is_active() && enet.clone().get_statistic(PeerStatistic::PACKET_THROTTLE_LIMIT) <= 1.0
    }
}

/// Whether `peer` is known to let nobody send in another's name.
pub fn vouches_for_senders(peer: &Gd<MultiplayerPeer>) -> bool {
    let script_class = peer.get_script().map(|script| script.get_global_name().to_string());
    let mut classes = script_class.into_iter().chain([peer.get_class().to_string()]);
    classes.any(|class| VOUCHING.contains(&class.as_str()))
}

/// The most bytes that `node` can send over `peer` in one RPC.
pub fn max_rpc_bytes(peer: &Gd<MultiplayerPeer>, node: &Gd<Node>) -> usize {
    let stated = match peer.clone().try_cast::<WebSocketMultiplayerPeer>() {
        Ok(web) => Some(web.get_outbound_buffer_size() / 2),
        Err(mut peer) if peer.get_script().is_some() && peer.has_method("_get_max_packet_size") => {
            peer.call("_get_max_packet_size", &[]).try_to().ok()
        }
        Err(_) => None,
    };
    let stated = stated.and_then(|size| usize::try_from(size).ok()).filter(|size| *size > 0);
    let framing = RPC_HEADER_BYTES + node.get_path().to_string().len();
    stated.unwrap_or(usize::MAX).min(SAFE_PACKET_BYTES).saturating_sub(framing)
}
