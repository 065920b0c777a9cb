//! The `MultiplayerPeer` at one end of a `SimulatedLink`.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{IMultiplayerPeerExtension, MultiplayerPeerExtension};
use godot::global::Error;
use godot::prelude::*;
use vehicle_replica_core::link::{Delivery, Packet};
use vehicle_replica_core::model::{PeerId, USUAL_HOST};

use super::switchboard::Switchboard;

const MODES: [(TransferMode, Delivery); 3] = [
    (TransferMode::UNRELIABLE, Delivery::Unreliable),
    (TransferMode::UNRELIABLE_ORDERED, Delivery::Ordered),
    (TransferMode::RELIABLE, Delivery::Reliable),
];

/// A peer of a [SimulatedLink]. Get one from [method SimulatedLink.create_peer].
#[derive(GodotClass)]
#[class(tool, no_init, internal, base = MultiplayerPeerExtension)]
pub struct SimulatedPeer {
    id: PeerId,
    is_mesh: bool,
    board: Rc<RefCell<Switchboard>>,
    status: ConnectionStatus,
    connected: BTreeSet<PeerId>,
    refusing: bool,
    inbox: VecDeque<Packet>,
    target: PeerId,
    channel: i32,
    mode: TransferMode,
    base: Base<MultiplayerPeerExtension>,
}

impl SimulatedPeer {
    pub fn create(id: PeerId, board: Rc<RefCell<Switchboard>>) -> Gd<Self> {
        let is_mesh = board.borrow().is_mesh();
        Gd::from_init_fn(|base| Self {
            id,
            is_mesh,
            board,
            status: if is_mesh || id == USUAL_HOST {
                ConnectionStatus::CONNECTED
            } else {
                ConnectionStatus::CONNECTING
            },
            connected: BTreeSet::new(),
            refusing: false,
            inbox: VecDeque::new(),
            target: 0,
            channel: 0,
            mode: TransferMode::RELIABLE,
            base,
        })
    }

    fn hear(&mut self, other: PeerId, connected: bool) {
        if connected && self.refusing {
            self.board.borrow_mut().cut(self.id, other);
        } else if connected {
            self.status = ConnectionStatus::CONNECTED;
            self.connected.insert(other);
            self.announce("peer_connected", other);
        } else if self.connected.remove(&other) {
            self.inbox.retain(|packet| packet.from != other);
            self.announce("peer_disconnected", other);
            if other == USUAL_HOST && !self.is_mesh {
                self.close();
            }
        }
    }

    /// A handler may drop the game's last reference to this peer, while the engine is still polling
    /// it. So it holds one of its own until the frame is over.
    fn announce(&mut self, signal: &str, other: PeerId) {
        self.to_gd().run_deferred_gd({
            let kept = self.to_gd();
            move |_| drop(kept)
        });
        self.base_mut().emit_signal(signal, &[other.to_variant()]);
    }
}

impl Drop for SimulatedPeer {
    fn drop(&mut self) {
        self.close();
    }
}

#[godot_api]
impl IMultiplayerPeerExtension for SimulatedPeer {
    fn poll(&mut self) {
        while self.status != ConnectionStatus::DISCONNECTED {
            let Some((other, connected)) = self.board.borrow_mut().next_change(self.id) else {
                break;
            };
            self.hear(other, connected);
        }
        let mut board = self.board.borrow_mut();
        let machine = board.machine(self.id);
        let now = board.now() + machine.phase;
        if self.status == ConnectionStatus::CONNECTED && !machine.is_busy {
            let arrived = std::iter::from_fn(|| board.link.receive(self.id, now));
            self.inbox.extend(arrived.filter(|packet| self.connected.contains(&packet.from)));
        }
    }

    fn put_packet_script(&mut self, bytes: PackedByteArray) -> Error {
        if self.status != ConnectionStatus::CONNECTED {
            return Error::ERR_UNCONFIGURED;
        }
        let delivery = MODES
            .iter()
            .find(|(mode, _)| *mode == self.mode)
            .map_or(Delivery::Reliable, |pair| pair.1);
        let mut board = self.board.borrow_mut();
        let now = board.now() + board.machine(self.id).phase;
        // A target of 0 is everyone, and a negative one everyone but that peer.
        for &to in self
            .connected
            .iter()
            .filter(|to| self.target == **to || (self.target <= 0 && self.target != -**to))
        {
            board.count(self.id, bytes.len());
            board.link.send(
                to,
                Packet { from: self.id, channel: self.channel, delivery, bytes: bytes.to_vec() },
                now,
            );
        }
        Error::OK
    }

    fn get_packet_script(&mut self) -> PackedByteArray {
        self.inbox
            .pop_front()
            .map(|packet| crate::packed::from_slice(&packet.bytes))
            .unwrap_or_default()
    }

    fn get_available_packet_count(&self) -> i32 {
        self.inbox.len() as i32
    }

    fn get_max_packet_size(&self) -> i32 {
        1 << 24
    }

    fn get_packet_peer(&self) -> i32 {
        self.inbox.front().map_or(0, |packet| packet.from)
    }

    fn get_packet_channel(&self) -> i32 {
        self.inbox.front().map_or(0, |packet| packet.channel)
    }

    fn get_packet_mode(&self) -> TransferMode {
        let next = self.inbox.front().map(|packet| packet.delivery);
        MODES
            .iter()
            .find(|(_, delivery)| Some(*delivery) == next)
            .map_or(TransferMode::RELIABLE, |pair| pair.0)
    }

    fn set_transfer_channel(&mut self, channel: i32) {
        self.channel = channel;
    }

    fn get_transfer_channel(&self) -> i32 {
        self.channel
    }

    fn set_transfer_mode(&mut self, mode: TransferMode) {
        self.mode = mode;
    }

    fn get_transfer_mode(&self) -> TransferMode {
        self.mode
    }

    fn set_target_peer(&mut self, peer: i32) {
        self.target = peer;
    }

    fn set_refuse_new_connections(&mut self, refusing: bool) {
        self.refusing = refusing;
    }

    fn is_refusing_new_connections(&self) -> bool {
        self.refusing
    }

    fn is_server(&self) -> bool {
        self.id == USUAL_HOST
    }

    fn is_server_relay_supported(&self) -> bool {
        !self.is_mesh
    }

    fn get_unique_id(&self) -> i32 {
        self.id
    }

    fn get_connection_status(&self) -> ConnectionStatus {
        self.status
    }

    fn disconnect_peer(&mut self, peer: i32, _force: bool) {
        if self.is_mesh || self.id == USUAL_HOST {
            self.board.borrow_mut().cut(self.id, peer);
        } else {
            self.close();
        }
    }

    fn close(&mut self) {
        if std::mem::replace(&mut self.status, ConnectionStatus::DISCONNECTED)
            != ConnectionStatus::DISCONNECTED
        {
            self.connected.clear();
            self.inbox.clear();
            self.board.borrow_mut().unplug(self.id);
        }
    }
}
