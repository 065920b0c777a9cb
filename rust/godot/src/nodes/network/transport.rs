//! Bytes between the RPCs and the core, by way of a bad network if one is asked for.

use godot::classes::Os;
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::TransferMode;
use godot::prelude::*;
use vehicle_replica_core::link::{Conditions, Detour, Direction, Line};
use vehicle_replica_core::model::LocalTime;
use vehicle_replica_core::net::{Lane, Transmit};
use vehicle_replica_core::wire::Message;

use super::greeter::HELLO_RPC;
use super::{MESSAGE_RPC, PACKET_RPC, VehicleNetwork};
use crate::bridge::Hub;

/// What `bad_network` adds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BadNetwork {
    conditions: Conditions,
    line: Line,
}

impl BadNetwork {
    fn wired(round_trip_ms: f64, jitter: f64, loss: f64) -> Self {
        let round_trip = round_trip_ms / 1000.0;
        let conditions = Conditions { round_trip, jitter, loss, ..Conditions::default() };
        Self { conditions, line: Line::Wired }
    }
}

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
    ) -> BadNetwork {
        let mut within = |name: &'static str, value: f64, most: f64| {
            if (0.0..=most).contains(&value) {
                return value;
            }
            report(name, format!("{name} is {value}, so 0 is used. Set it between 0 and {most}"));
            0.0
        };
        let last = Self::BAD_NETWORK_SATELLITE;
        let good = BadNetwork::wired(50.0, 0.1, 0.01);
        match within("bad_network", self.bad_network.into(), last.into()) as i32 {
            Self::BAD_NETWORK_GOOD => good,
            Self::BAD_NETWORK_AVERAGE => BadNetwork::wired(100.0, 0.1, 0.02),
            Self::BAD_NETWORK_POOR => BadNetwork::wired(250.0, 0.2, 0.05),
            Self::BAD_NETWORK_CUSTOM => BadNetwork::wired(
                within("custom_round_trip_ms", self.custom_round_trip_ms, 2000.0),
                within("custom_jitter", self.custom_jitter, 1.0),
                within("custom_loss", self.custom_loss, 1.0),
            ),
            Self::BAD_NETWORK_WIFI => BadNetwork { line: Line::Wifi, ..good },
            Self::BAD_NETWORK_MOBILE => BadNetwork { line: Line::Mobile, ..good },
            Self::BAD_NETWORK_CONGESTED => BadNetwork { line: Line::Congested, ..good },
            Self::BAD_NETWORK_SATELLITE => BadNetwork { line: Line::Satellite, ..good },
            _ => BadNetwork::default(),
        }
    }

    /// Only a client applies it, in both directions. So a scene that all peers share adds the named
    /// round trip once, and a debug client can try it against any server.
    pub(super) fn apply_bad_network(&mut self, wanted: BadNetwork) {
        let is_client = !self.hub.session.borrow().is_host();
        let applies =
            is_client && wanted != BadNetwork::default() && Os::singleton().is_debug_build();
        let mut detour = self.hub.detour.borrow_mut();
        if applies && detour.is_none() {
            let line = match wanted.line {
                Line::Wired => String::new(),
                line => format!("a {} line, ", line.name()),
            };
            godot_print!(
                "{}: bad_network adds {line}{:.0} ms and {:.0}% loss to vehicle traffic.",
                crate::describe(&self.to_gd().upcast()),
                wanted.conditions.round_trip * 1000.0,
                wanted.conditions.loss * 100.0
            );
            *detour = Some(Detour::new(self.hub.session.borrow().last_id() as u64));
        }
        if let Some(detour) = &mut *detour {
            let applied = if applies { wanted } else { BadNetwork::default() };
            detour.set_conditions(applied.conditions);
            detour.set_line(applied.line, self.hub.time().now());
        }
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
        let bytes = crate::packed::from_slice(&transmit.bytes);
        node.rpc_id(transmit.to.into(), method, &[bytes.to_variant()]);
    }
}
