//! Bytes between the RPCs and the core, by way of a bad network if one is asked for.

use godot::classes::Os;
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::prelude::*;
use vehicle_replica_core::link::{Conditions, Detour, Direction};
use vehicle_replica_core::model::LocalTime;
use vehicle_replica_core::net::{Lane, Transmit};
use vehicle_replica_core::wire::Message;

use super::greeter::HELLO_RPC;
use super::{MESSAGE_RPC, PACKET_RPC, VehicleNetwork};
use crate::bridge::Hub;

/// The round trip in milliseconds, the jitter and the loss of each `BAD_NETWORK_` preset.
const PRESETS: [[f64; 3]; 4] =
    [[0.0; 3], [50.0, 0.1, 0.01], [100.0, 0.1, 0.02], [250.0, 0.2, 0.05]];

/// Lets any peer call a `method` of `node`.
pub(super) fn declare_rpc(node: &mut Gd<Node>, method: &str, lane: Lane) {
    let mode =
        if lane == Lane::Reliable { TransferMode::RELIABLE } else { TransferMode::UNRELIABLE };
    let config = vdict! { "rpc_mode" => RpcMode::ANY_PEER, "transfer_mode" => mode };
    node.rpc_config(method, &config.to_variant());
}

impl VehicleNetwork {
    /// What the bad network should add.
    pub(super) fn bad_conditions(
        &self,
        mut report: impl FnMut(&'static str, String),
    ) -> Conditions {
        let mut within = |name: &'static str, value: f64, most: f64| {
            if (0.0..=most).contains(&value) {
                return value;
            }
            report(name, format!("{name} is {value}, so 0 is used. Set it between 0 and {most}"));
            0.0
        };
        let choice =
            within("bad_network", self.bad_network.into(), Self::BAD_NETWORK_CUSTOM.into());
        let [round_trip_ms, jitter, loss] =
            PRESETS.get(choice as usize).copied().unwrap_or_else(|| {
                [
                    within("custom_round_trip_ms", self.custom_round_trip_ms, 2000.0),
                    within("custom_jitter", self.custom_jitter, 1.0),
                    within("custom_loss", self.custom_loss, 1.0),
                ]
            });
        Conditions { round_trip: round_trip_ms / 1000.0, jitter, loss, ..Conditions::default() }
    }

    /// Only a client applies it, in both directions. So a scene that all peers share adds the named
    /// round trip once, and a debug client can try it against any server.
    pub(super) fn apply_bad_network(&mut self, conditions: Conditions) {
        let is_client = !self.hub.session.borrow().is_host();
        let applies =
            is_client && conditions != Conditions::default() && Os::singleton().is_debug_build();
        let mut detour = self.hub.detour.borrow_mut();
        if applies && detour.is_none() {
            godot_print!(
                "{}: bad_network adds {:.0} ms and {:.0}% loss to vehicle traffic.",
                crate::describe(&self.to_gd().upcast()),
                conditions.round_trip * 1000.0,
                conditions.loss * 100.0
            );
            *detour = Some(Detour::new(self.hub.session.borrow().last_id() as u64));
        }
        let conditions = if applies { conditions } else { Conditions::default() };
        detour.iter_mut().for_each(|detour| detour.set_conditions(conditions));
        detour.take_if(|detour| detour.is_idle());
    }

    pub(super) fn receive(this: &Gd<Self>, lane: Lane, bytes: &PackedByteArray) {
        let Some(api) = this.get_multiplayer() else { return };
        let hub =
            if lane == Lane::Reliable { Self::connect(this) } else { this.bind().hub.clone() };
        let (from, now) = (api.get_remote_sender_id(), hub.time().now());
        let arrival = LocalTime((this.bind().last_frame.0.0 + now.0) / 2.0);
        match &mut *hub.detour.borrow_mut() {
            Some(detour) => {
                let traffic = Transmit { to: from, lane, bytes: bytes.to_vec() };
                detour.hold(Direction::In, traffic, arrival);
            }
            None => {
                hub.session.borrow_mut().handle_bytes(from, lane, bytes.as_slice(), arrival, now)
            }
        }
    }

    /// Lets in what the bad network has held back, `frame` seconds after the last call.
    pub(super) fn receive_held(hub: &Hub, frame: f64) {
        let (mut detour, now) = (hub.detour.borrow_mut(), hub.time().now());
        while let Some(held) = detour.as_mut().and_then(|detour| detour.release(Direction::In, now))
        {
            hub.session.borrow_mut().handle_bytes(
                held.to,
                held.lane,
                &held.bytes,
                now - frame / 2.0,
                now,
            );
        }
    }

    /// Sends all that is due, `frame` seconds after the last call.
    pub(super) fn transmit(this: &Gd<Self>, hub: &Hub, frame: f64) {
        let now = hub.time().now();
        while let Some(transmit) = { hub.session.borrow_mut().poll_transmit() } {
            if let Some(detour) = &mut *hub.detour.borrow_mut() {
                detour.hold(Direction::Out, transmit, now);
                continue;
            }
            Self::send(this, &transmit);
            hub.session.borrow_mut().recycle(transmit);
        }
        // In the nearest frame rather than the next, or the way out would be the slower one.
        let release =
            || hub.detour.borrow_mut().as_mut()?.release(Direction::Out, now + frame / 2.0);
        std::iter::from_fn(release).for_each(|held| Self::send(this, &held));
    }

    fn send(this: &Gd<Self>, transmit: &Transmit) {
        let network = this.clone().upcast();
        let (mut node, method) = match transmit.lane {
            Lane::Unreliable => (network, PACKET_RPC),
            Lane::Reliable if Message::is_hello(&transmit.bytes) => (
                this.bind().greeter.clone().filter(Gd::is_instance_valid).unwrap_or(network),
                HELLO_RPC,
            ),
            Lane::Reliable => (network, MESSAGE_RPC),
        };
        let bytes = PackedByteArray::from(transmit.bytes.as_slice());
        node.rpc_id(transmit.to.into(), method, &[bytes.to_variant()]);
    }
}
