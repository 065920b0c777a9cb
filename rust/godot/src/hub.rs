//! What a `VehicleNetwork` shares with its replicas.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use godot::classes::Engine;
use godot::prelude::*;
use vehicle_replica_core::link::Detour;
use vehicle_replica_core::session::{Handle, Session};

use crate::exceptions::Exceptions;
use crate::replica::Attachment;

/// Borrows of its fields never outlast a call into the core.
#[derive(Default)]
pub struct Hub {
    pub session: RefCell<Session>,
    pub time: Cell<PhysicsTime>,
    /// The bad network, while there is one.
    pub detour: RefCell<Option<Detour>>,
    /// The `MultiplayerAPI` that it serves.
    pub api: Cell<Option<InstanceId>>,
    /// How many more steps all step functions together may replay in this frame.
    pub replay_steps: Cell<u32>,
    /// By handle.
    attachments: RefCell<Vec<Option<Rc<Attachment>>>>,
    /// The instance ids of the replicas' bodies.
    pub bodies: RefCell<HashSet<u64>>,
    exceptions: RefCell<Exceptions>,
}

impl Hub {
    pub fn attachment(&self, handle: Handle) -> Option<Rc<Attachment>> {
        self.attachments.borrow().get(handle.index())?.clone()
    }

    pub fn set_attachment(&self, handle: Handle, attachment: Option<Rc<Attachment>>) {
        let mut all = self.attachments.borrow_mut();
        let length = all.len().max(handle.index() + 1);
        all.resize(length, None);
        all[handle.index()] = attachment;
    }

    /// Has the engine pass the vehicles through each other that the core wants it to, and no others.
    pub fn keep_exceptions(&self) {
        let (session, attachments) = (self.session.borrow(), self.attachments.borrow());
        let body = |index: usize| attachments.get(index)?.as_ref()?.rigid_body();
        self.exceptions.borrow_mut().keep(session.passing_pairs(), body);
    }

    /// Visits every attachment. `visit` may add and remove them.
    pub fn each_attachment(&self, mut visit: impl FnMut(&Attachment)) {
        let count = self.attachments.borrow().len();
        for index in 0..count {
            let attachment = self.attachments.borrow()[index].clone();
            attachment.as_deref().map(&mut visit);
        }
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

    /// The time that the bodies' transforms are of.
    pub fn of_bodies(&self) -> f64 {
        if Engine::singleton().is_in_physics_frame() { self.now() } else { self.tick }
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
