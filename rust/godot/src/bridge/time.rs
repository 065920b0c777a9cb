//! A peer's local time.

use godot::classes::Engine;
use godot::prelude::*;
use vehicle_replica_core::model::LocalTime;

/// The sum of this peer's physics steps. The wall clock plays no part, so `--fixed-fps` works.
#[derive(Clone, Copy, Default)]
pub struct PhysicsTime {
    /// The time of the last tick that the network has run.
    pub tick: LocalTime,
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
    pub fn next_tick(&self) -> LocalTime {
        self.tick + self.step
    }

    /// The time that the bodies' transforms are of.
    pub fn of_bodies(&self) -> LocalTime {
        if Engine::singleton().is_in_physics_frame() { self.now() } else { self.tick }
    }

    /// Whether the network has begun a tick that is not over.
    pub fn is_in_tick(&self) -> bool {
        let engine = Engine::singleton();
        engine.is_in_physics_frame() && engine.get_physics_frames() == self.engine_frame
    }

    /// The time of the tick under way, or of the frame between two ticks.
    pub fn now(&self) -> LocalTime {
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
