//! What the peers of one `SimulatedLink` share: the link, its time and who is connected.

use std::collections::{BTreeMap, VecDeque};

use godot::classes::Engine;
use godot::obj::Singleton;
use vehicle_replica_core::link::{Conditions, Link};
use vehicle_replica_core::model::{PeerId, USUAL_HOST};

/// A peer that has connected (true) or disconnected (false).
pub type Change = (PeerId, bool);

/// How the machine that a peer stands for differs from the one that all peers really run on.
#[derive(Clone, Copy, Default)]
pub struct Machine {
    /// Seconds by which its ticks come after the link's.
    pub phase: f64,
    /// Whether it draws no frame now, and so takes no packets.
    pub is_busy: bool,
}

pub struct Switchboard {
    pub link: Link,
    pub machines: BTreeMap<PeerId, Machine>,
    is_mesh: bool,
    time: f64,
    /// While the time follows the engine: the engine's count of ticks when it was last read.
    engine_ticks: Option<f64>,
    /// Each open peer, with the changes that it has still to hear of.
    open: BTreeMap<PeerId, VecDeque<Change>>,
    bytes_sent: BTreeMap<PeerId, u64>,
}

impl Default for Switchboard {
    fn default() -> Self {
        Self {
            link: Link::new(Conditions::default(), 0),
            machines: BTreeMap::new(),
            is_mesh: false,
            time: 0.0,
            engine_ticks: Some(engine_ticks()),
            open: BTreeMap::new(),
            bytes_sent: BTreeMap::new(),
        }
    }
}

impl Switchboard {
    pub fn now(&mut self) -> f64 {
        if let Some(last) = &mut self.engine_ticks {
            let (engine, ticks) = (Engine::singleton(), engine_ticks().max(*last));
            let step = engine.get_time_scale() / f64::from(engine.get_physics_ticks_per_second());
            self.time += (ticks - std::mem::replace(last, ticks)) * step;
        }
        self.time
    }

    pub fn is_mesh(&self) -> bool {
        self.is_mesh
    }

    /// Fails if that would change how open peers are connected.
    pub fn set_mesh(&mut self, is_mesh: bool) -> bool {
        if self.open.is_empty() {
            self.is_mesh = is_mesh;
        }
        self.is_mesh == is_mesh
    }

    pub fn machine(&self, id: PeerId) -> Machine {
        self.machines.get(&id).copied().unwrap_or_default()
    }

    pub fn advance(&mut self, seconds: f64) {
        self.time += seconds;
    }

    pub fn follows_engine(&self) -> bool {
        self.engine_ticks.is_some()
    }

    pub fn follow_engine(&mut self, follow: bool) {
        self.now();
        self.engine_ticks = follow.then(engine_ticks);
    }

    /// Opens peer `id`, unless it is open already.
    pub fn plug(&mut self, id: PeerId) -> bool {
        if self.open.contains_key(&id) {
            return false;
        }
        let changes = self.neighbours(id).into_iter().map(|other| (other, true)).collect();
        self.tell_neighbours(id, true);
        self.open.insert(id, changes);
        true
    }

    pub fn unplug(&mut self, id: PeerId) {
        if self.open.remove(&id).is_some() {
            self.link.remove(id);
            self.tell_neighbours(id, false);
        }
    }

    /// Ends the connection between two peers. Both hear of it.
    pub fn cut(&mut self, one: PeerId, two: PeerId) {
        for (id, other) in [(one, two), (two, one)] {
            self.open.get_mut(&id).into_iter().for_each(|it| it.push_back((other, false)));
        }
    }

    pub fn next_change(&mut self, id: PeerId) -> Option<Change> {
        self.open.get_mut(&id)?.pop_front()
    }

    pub fn count(&mut self, id: PeerId, bytes: usize) {
        *self.bytes_sent.entry(id).or_default() += bytes as u64;
    }

    pub fn bytes_sent(&self, id: PeerId) -> u64 {
        self.bytes_sent.get(&id).copied().unwrap_or(0)
    }

    fn neighbours(&self, id: PeerId) -> Vec<PeerId> {
        let is_linked = |other: &PeerId| self.is_mesh || [*other, id].contains(&USUAL_HOST);
        self.open.keys().copied().filter(|other| *other != id).filter(is_linked).collect()
    }

    fn tell_neighbours(&mut self, id: PeerId, connected: bool) {
        for other in self.neighbours(id) {
            self.open.entry(other).or_default().push_back((id, connected));
        }
    }
}

fn engine_ticks() -> f64 {
    let engine = Engine::singleton();
    let between = if engine.is_in_physics_frame() {
        0.0
    } else {
        engine.get_physics_interpolation_fraction()
    };
    engine.get_physics_frames() as f64 + between
}
