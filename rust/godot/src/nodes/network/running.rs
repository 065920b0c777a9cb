//! The loop that runs all of a peer's replicas.
//!
//! Game code runs at many points of it, and may kick a peer, close the connection or free the network.
//! So each step after such a point first looks whether the node still runs.

use std::rc::Rc;

use godot::classes::Engine;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use vehicle_replica_core::model::{Event, LocalTime};
use vehicle_replica_core::net::Lane;

use super::greeter::ReplicaGreeter;
use super::transport::declare_rpc;
use super::{MESSAGE_RPC, PACKET_RPC, VehicleNetwork};
use crate::bridge::Hub;
use crate::mistakes;
use crate::nodes::VehicleReplica;
use crate::overlay::Overlay;

const GROUP: &str = "_vehicle_networks";
/// Low enough to run before the game's own nodes, and leaving room for one that must be earlier.
const PRIORITY: i32 = -1_000_000;

impl VehicleNetwork {
    /// The hub of the network that shares `node`'s `MultiplayerAPI`.
    pub fn find_hub(node: &Gd<Node>) -> Option<Rc<Hub>> {
        let api = node.get_multiplayer();
        let networks = node.get_tree().get_nodes_in_group(GROUP);
        let network = networks.iter_shared().find(|network| network.get_multiplayer() == api)?;
        Some(Self::connect(&network.try_cast().ok()?))
    }

    /// Brings the session up to date with the `MultiplayerAPI`.
    pub(super) fn connect(this: &Gd<Self>) -> Rc<Hub> {
        this.clone().bind_mut().follow_connection();
        this.bind().hub.clone()
    }

    pub(super) fn follow_connection(&mut self) {
        let node = self.to_gd().upcast();
        let gone = self.connection.follow(&node, &self.hub, self.configure_enet);
        gone.iter().for_each(|peer| _ = self.avatars.remove(peer));
        self.fetch_inherited_settings();
    }

    pub(super) fn start(&mut self) {
        self.monitors.add(&self.hub);
        let (mut node, greeter) = (self.to_gd().upcast::<Node>(), self.greeter.take());
        let open_to_calls = self.base_mut();
        node.add_to_group(GROUP);
        node.set_process_mode(ProcessMode::ALWAYS);
        node.set_process_priority(PRIORITY);
        node.set_physics_process_priority(PRIORITY);
        declare_rpc(&mut node, PACKET_RPC, Lane::Unreliable);
        declare_rpc(&mut node, MESSAGE_RPC, Lane::Reliable);
        let greeter = greeter
            .filter(Gd::is_instance_valid)
            .unwrap_or_else(|| ReplicaGreeter::add_to(&mut node));
        drop(open_to_calls);
        self.greeter = Some(greeter);
    }

    pub(super) fn stop(mut this: Gd<Self>) {
        let hub = Self::connect(&this);
        hub.session.borrow_mut().say_goodbye(hub.time().now());
        Self::transmit(&this, &hub, f64::INFINITY);
        let mut network = this.bind_mut();
        network.connection.leave_word(&hub);
        (network.connection, network.stopwatch, network.overlay) = Default::default();
        network.monitors.remove();
        drop(network);
        hub.session.borrow_mut().connect(None);
        hub.detour.take();
        Self::autosave(&this, &hub, LocalTime::NEVER);
        Self::announce(&this, &hub);
        for attachment in hub.attachments().iter().filter(|it| it.node().is_instance_valid()) {
            VehicleReplica::of(attachment).bind_mut().leave();
        }
    }

    pub(super) fn tick(mut this: Gd<Self>, step: f64) {
        let hub = Self::connect(&this);
        hub.advance(step);
        let lost = this.bind_mut().stopwatch.tick(hub.time().tick, step);
        hub.session.borrow_mut().note_stall(lost);
        hub.session.borrow_mut().set_time_scale(Engine::singleton().get_time_scale());
        if step <= 0.0 || !Self::runs(&this) {
            return;
        }
        if hub.time().count == 2
            && Self::find_hub(&this.clone().upcast()).is_some_and(|first| !Rc::ptr_eq(&first, &hub))
        {
            crate::complain(&this.clone().upcast(), mistakes::SECOND_NETWORK);
        }
        // Authority that the ledger has changed must reach the nodes before they are asked for it.
        Self::announce(&this, &hub);
        if Self::runs(&this) {
            this.bind_mut().pass_settings();
            hub.tick(this.get_tree().is_paused());
            Self::announce(&this, &hub);
        }
    }

    pub(super) fn end_frame(mut this: Gd<Self>) {
        let hub = Self::connect(&this);
        let time = hub.time();
        this.bind_mut().stopwatch.end_frame(time.now());
        let (last_time, ticks) =
            std::mem::replace(&mut this.bind_mut().last_frame, (time.now(), time.count));
        if ticks != time.count {
            hub.capture(this.get_tree().is_paused());
        }
        let frame = time.now() - last_time;
        Self::receive_held(&hub, frame);
        // Verdicts on what has just arrived, so that it is forwarded in this frame.
        if Self::announce(&this, &hub) && Self::runs(&this) {
            Self::connect(&this);
        }
        hub.flush();
        if Self::runs(&this) {
            Self::transmit(&this, &hub, frame);
            Self::draw(&mut this, &hub);
            Self::autosave(&this, &hub, time.now());
        }
    }

    fn runs(this: &Gd<Self>) -> bool {
        this.is_instance_valid() && this.is_inside_tree()
    }

    fn draw(this: &mut Gd<Self>, hub: &Hub) {
        let overlay = this.bind_mut().overlay.take();
        if !this.bind().show_trajectories {
            return;
        }
        match overlay.map_or_else(Overlay::new, Ok) {
            Ok(mut overlay) => {
                overlay.draw(hub);
                this.bind_mut().overlay = Some(overlay);
            }
            Err(problem) => this.bind_mut().complain_once("show_trajectories", problem),
        }
    }

    /// Acts on the core's events, and returns whether there were any. What handlers cause in turn
    /// waits for the next call, so that a teleport in a `teleported` handler cannot hang the game.
    fn announce(this: &Gd<Self>, hub: &Hub) -> bool {
        let pending = hub.session.borrow().pending_events();
        for event in std::iter::from_fn(|| hub.session.borrow_mut().poll_event()).take(pending) {
            match (event.vehicle().and_then(|handle| hub.attachment(handle)), event) {
                _ if !this.is_instance_valid() => {}
                (Some(attachment), event) => VehicleReplica::handle_event(&attachment, event, this),
                (None, Event::HostChanged(from, to)) => {
                    this.clone().bind_mut().fetch_inherited_settings();
                    this.signals().host_changed().emit(from, to)
                }
                (None, Event::Problem(None, problem)) => {
                    crate::complain(&this.clone().upcast(), problem)
                }
                (None, _) => {}
            }
        }
        pending > 0
    }
}
