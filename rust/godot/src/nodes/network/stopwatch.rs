//! Noticing the time that this peer loses in a stall.
//!
//! After a hitch, Godot runs up to `max_physics_steps_per_frame` ticks at once and drops the rest. The
//! wall clock is asked only after such a frame, so it plays no part under `--fixed-fps`.

use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use vehicle_replica_core::model::LocalTime;

/// When a frame began, on the wall clock and in physics time.
#[derive(Clone, Copy)]
struct FrameStart {
    wall: Instant,
    local: LocalTime,
}

#[derive(Default)]
pub struct Stopwatch {
    /// The engine's count of ticks at the network's last one.
    last_tick: Option<u64>,
    /// When the first tick of this frame began, and how many it has had.
    first_tick: Option<Instant>,
    ticks: i32,
    /// The last two frames. A frame with no tick is seen only at its end, which may be after its hitch.
    frames: [Option<FrameStart>; 2],
    /// The loss that the test kit has named for the next tick.
    named: Option<f64>,
}

impl Stopwatch {
    /// Takes the seconds `lost` before the next tick, in place of any that it would measure.
    pub fn name_loss(&mut self, lost: f64) {
        self.named = Some(lost);
    }

    /// The seconds that have been lost before the tick at `now`, whose length is `step`.
    pub fn tick(&mut self, now: LocalTime, step: f64) -> f64 {
        let engine = Engine::singleton();
        let (tick, began) =
            (engine.get_physics_frames(), self.first_tick.unwrap_or_else(Instant::now));
        let missed = self.last_tick.replace(tick).map_or(0, |last| (tick - last).saturating_sub(1));
        (self.first_tick, self.ticks) = (Some(began), self.ticks + 1);
        if let Some(lost) = self.named.take() {
            return lost;
        } else if missed > 0 {
            // The engine has run on without the network, as when a test stalls one of several peers.
            self.frames = [None; 2];
            return missed as f64 * step;
        } else if self.ticks != engine.get_max_physics_steps_per_frame() || step <= 0.0 {
            return 0.0;
        }
        let local = now + step * engine.get_physics_interpolation_fraction();
        let lost_since = |then: &FrameStart| {
            (began - then.wall).as_secs_f64() * engine.get_time_scale() - (local - then.local)
        };
        let lost = self.frames.iter().flatten().map(lost_since).fold(0.0, f64::max);
        self.frames = [None; 2];
        (lost / step).round() * step
    }

    /// The frame whose physics time is `local` is at its end.
    pub fn end_frame(&mut self, local: LocalTime) {
        let wall = self.first_tick.take().unwrap_or_else(Instant::now);
        (self.frames, self.ticks) = ([self.frames[1], Some(FrameStart { wall, local })], 0);
    }
}
