//! `ReplicaGate`.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use vehicle_replica_core::gates::Gate;
use vehicle_replica_core::glam::{DVec2, DVec3};
use vehicle_replica_core::model::property_name;

use super::{VehicleNetwork, VehicleReplica, shared_path};
use crate::bridge::Hub;
use crate::mistakes;

/// Ticks with no network before that is an error. Until then the game may be putting its scene together.
const PATIENCE: u32 = 4;

/// A finish line or a checkpoint, which times vehicles by where they really were.
///
/// It is a rectangle in its own XY plane, centred on it. Give every peer one at the same path, and do not
/// move it during a race.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ReplicaGate {
    /// Its width and height. A vehicle's centre of mass must pass within that.
    #[export]
    #[init(val = Vector2::new(20.0, 10.0))]
    #[var(set)]
    size: Vector2,
    /// The network that knows of it, the digest of its path, and what that was last told.
    known: Option<(Weak<Hub>, u32, Option<Gate>)>,
    ticks_alone: u32,
    has_complained: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for ReplicaGate {
    fn physics_process(&mut self, _delta: f64) {
        if !crate::editor::is_running() {
            self.tell_network();
        }
    }

    fn exit_tree(&mut self) {
        if let Some((hub, name, _)) = self.known.take() {
            hub.upgrade().inspect(|hub| hub.set_gate(name, None));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = format!("{}.", mistakes::NO_AREA.replacen('i', "I", 1));
        crate::packed::collect((!self.has_area()).then(|| GString::from(&warning)))
    }
}

#[godot_api]
impl ReplicaGate {
    /// A vehicle has passed through, along the gate's +Z if it went `forwards`. It comes on every peer with
    /// the same `time`, which is a world time, and for all gates in order of that. So it comes about a round
    /// trip after the vehicle was seen to pass, or up to 10 s later while one that may be ahead is silent.
    #[signal]
    pub fn crossed(replica: Gd<VehicleReplica>, time: f64, forwards: bool);

    #[func]
    fn set_size(&mut self, size: Vector2) {
        self.size = size;
        self.base_mut().update_gizmos();
        self.base_mut().update_configuration_warnings();
    }
}

impl ReplicaGate {
    fn has_area(&self) -> bool {
        self.size.is_finite() && self.size.x > 0.0 && self.size.y > 0.0
    }

    fn tell_network(&mut self) {
        let node = self.to_gd().upcast::<Node>();
        if self.known.as_ref().is_none_or(|(hub, ..)| hub.strong_count() == 0) {
            let found = VehicleNetwork::find_hub(&node).zip(node.get_multiplayer());
            self.known = found.map(|(hub, api)| {
                (Rc::downgrade(&hub), property_name(&shared_path(&node, &api)), None)
            });
        }
        self.ticks_alone =
            if self.known.is_some() { 0 } else { self.ticks_alone.saturating_add(1) };
        let problem = match self.has_area() {
            true => (self.ticks_alone >= PATIENCE).then_some(mistakes::NO_NETWORK),
            false => Some(mistakes::NO_AREA),
        };
        if let Some(problem) =
            problem.filter(|_| !std::mem::replace(&mut self.has_complained, true))
        {
            crate::complain(&node, problem);
        }
        let (transform, has_area) = (self.base().get_global_transform(), self.has_area());
        let Some((hub, name, told)) = &mut self.known else { return };
        let (Some(hub), scale) = (hub.upgrade(), transform.basis.get_scale().abs()) else { return };
        let size = DVec2::new((self.size.x * scale.x).into(), (self.size.y * scale.y).into());
        let gate = has_area.then(|| Gate { pose: hub.origin.pose(&transform, DVec3::ZERO), size });
        if std::mem::replace(told, gate) != gate {
            hub.set_gate(*name, gate.map(|gate| (gate, node.instance_id())));
        }
    }
}
