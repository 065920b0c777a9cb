//! What a `VehicleNetwork` shares with its replicas.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};

use godot::classes::Engine;
use godot::prelude::*;
use vehicle_replica_core::session::{Handle, Session};

use crate::replica::VehicleReplica;

/// Borrows of its fields never outlast a call into the core.
#[derive(Default)]
pub struct Hub {
    pub session: RefCell<Session>,
    pub time: Cell<PhysicsTime>,
    /// The `MultiplayerAPI` that it serves.
    pub api: Cell<Option<InstanceId>>,
    pub replicas: RefCell<BTreeMap<Handle, Gd<VehicleReplica>>>,
    /// The instance ids of the replicas' bodies.
    pub bodies: RefCell<HashSet<u64>>,
}

impl Hub {
    pub fn replica(&self, handle: Handle) -> Option<Gd<VehicleReplica>> {
        self.replicas.borrow().get(&handle).filter(|replica| replica.is_instance_valid()).cloned()
    }

    /// Visits every replica. `visit` may add and remove them.
    pub fn each_replica(&self, mut visit: impl FnMut(Gd<VehicleReplica>)) {
        let handles: Vec<Handle> = self.replicas.borrow().keys().copied().collect();
        handles.into_iter().filter_map(|handle| self.replica(handle)).for_each(&mut visit);
    }
}

/// The sum of this peer's physics steps. The wall clock plays no part, so `--fixed-fps` works.
#[derive(Clone, Copy, Default)]
pub struct PhysicsTime {
    /// The time of the last tick that the network has run.
    pub tick: f64,
    /// That tick's step; 0 before the first.
    pub step: f64,
    /// How many ticks it has run.
    pub count: u64,
    engine_frame: u64,
}

impl PhysicsTime {
    pub fn ticked(self, step: f64) -> Self {
        let engine_frame = Engine::singleton().get_physics_frames();
        Self { tick: self.next_tick(), step, count: self.count + 1, engine_frame }
    }

    /// The time of the coming tick. Body callbacks belong to it, as they run before any node.
    pub fn next_tick(&self) -> f64 {
        self.tick + self.step
    }

    /// The time of the tick under way, or of the frame between two ticks.
    pub fn now(&self) -> f64 {
        let engine = Engine::singleton();
        if !engine.is_in_physics_frame() {
            self.tick + self.step * engine.get_physics_interpolation_fraction()
        } else if engine.get_physics_frames() == self.engine_frame {
            self.tick
        } else {
            self.next_tick()
        }
    }
}
