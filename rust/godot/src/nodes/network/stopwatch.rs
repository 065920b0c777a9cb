//! How far the ticks fall behind real time.

use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;

/// The real time and the engine's count of ticks at the network's last tick.
#[derive(Default)]
pub struct Stopwatch(Option<(Instant, u64)>);

impl Stopwatch {
    /// The seconds by which this tick comes later than its `step` accounts for, or earlier. Ticks of
    /// the engine that the network has missed count too, since under `--fixed-fps` they take no time.
    pub fn lap(&mut self, step: f64) -> f64 {
        let (engine, now) = (Engine::singleton(), Instant::now());
        let tick = engine.get_physics_frames();
        let Some((then, last_tick)) = self.0.replace((now, tick)) else { return 0.0 };
        let real = (now - then).as_secs_f64() * engine.get_time_scale();
        match tick - last_tick {
            ..=1 => real - step,
            ticks => real.max(ticks as f64 * step) - step,
        }
    }
}
