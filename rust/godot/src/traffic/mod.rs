//! `VehicleTraffic`. Nothing outside this folder depends on it, but for the editor's warnings.

mod batches;
mod car;
mod city;
mod lane;
mod model;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{INode3D, SceneMultiplayer};
use godot::prelude::*;
use vehicle_replica_core::model::WorldTime;
use vehicle_replica_core::traffic::{CarId, Radii};

#[cfg(feature = "editor")]
pub use lane::TrafficLane;

use crate::bridge::Hub;
use crate::mistakes;
use crate::nodes::VehicleNetwork;
use city::{City, Errand, MAX_PHYSICS_CARS};

/// Ticks for which a missing network, or other traffic on the host, may be a matter of loading.
const PATIENCE: u32 = 120;
/// The engine's classes that traffic needs, and that a game may not use anywhere else.
const CLASSES: [&str; 6] =
    ["Path3D", "Curve3D", "MultiMesh", "MultiMeshInstance3D", "ArrayMesh", "BoxMesh"];

/// Cars on the [TrafficLane] nodes under it, which cost no bandwidth until a player gets near.
///
/// Every peer works out the same distant cars from the seed and the shared clock. Near a player, a
/// car becomes a physics vehicle with a [VehicleReplica]. Give every peer this node at the same
/// path, with the same lanes. The game also needs a [VehicleNetwork].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct VehicleTraffic {
    /// Chooses the cars. Changing it, or adding or removing a lane, starts the traffic afresh.
    #[export]
    seed: i64,
    /// A car becomes a physics vehicle when it is this near to a player, or will be within 2 s.
    #[export(range = (10.0, 200.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = 30.0)]
    physics_radius: f64,
    /// Within this distance of a player, no wreck is removed and no car put back, and distant cars
    /// move in every frame.
    #[export(range = (10.0, 1000.0, 5.0, or_greater, suffix = "m"))]
    #[init(val = 200.0)]
    sight_radius: f64,
    /// Cars are drawn within this distance of the camera and of the vehicles that this peer drives.
    #[export(range = (10.0, 5000.0, 10.0, or_greater, suffix = "m"))]
    #[init(val = 1000.0)]
    draw_radius: f64,
    /// On the host: the most physics vehicles at a time. Further cars stay distant ones.
    #[export(range = (1.0, 1024.0, 1.0))]
    #[init(val = 128)]
    max_physics_cars: i64,
    /// Optional: `func(body: RigidBody3D, speed: float, turn_rate: float)`, which works a car's
    /// controls in place of the built-in bot. It is called in each tick on the peer that simulates
    /// the car, with the speed in m/s and the turn in rad/s to the left that keep it on its lane.
    #[var]
    #[init(val = Callable::invalid())]
    bot: Callable,

    running: Rc<Running>,
    lacks_classes: bool,
    base: Base<Node3D>,
}

/// Apart from the node, so that game code may call the node while this works.
#[derive(Default)]
struct Running {
    city: RefCell<City>,
    hub: RefCell<Option<Rc<Hub>>>,
    /// The seed that the city was made with; none if it must be made again.
    seed: Cell<Option<i64>>,
    /// The time of its last tick, and the seconds for which it has been paused offline.
    last_tick: Cell<f64>,
    paused: Cell<f64>,
    troubled_for: Cell<u32>,
    complaints: RefCell<Vec<String>>,
}

#[godot_api]
impl INode3D for VehicleTraffic {
    fn enter_tree(&mut self) {
        if let Some(problem) = crate::entry::lacking("traffic", &CLASSES) {
            self.lacks_classes = true;
            crate::complain(&self.to_gd().upcast(), problem);
        }
    }

    fn exit_tree(&mut self) {
        self.running.seed.set(None);
        self.running
            .city
            .try_borrow()
            .iter()
            .for_each(|city| city.withdraw(self.running.hub.take().as_deref()));
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, _delta: f64) {
        if !crate::editor::is_running() && !this.bind().lacks_classes {
            Self::tick(&this);
        }
    }

    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        let (running, radii) =
            (this.bind().running.clone(), (this.bind().sight_radius, this.bind().draw_radius));
        let Some(hub) = running.hub.borrow().clone() else { return };
        let (session, time) = (hub.session.borrow(), hub.time());
        // Interpolated bodies are drawn one tick behind.
        let local = if this.is_physics_interpolated_and_enabled() {
            time.now() - time.step
        } else {
            time.tick
        };
        let camera = this.get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let driven =
            session.fleet().nearby().movers().filter(|(handle, _)| session.is_driven_here(*handle));
        let eyes = driven.map(|(_, mover)| mover.motion.pose.position);
        let eyes: Vec<_> = eyes
            .chain(camera.map(|camera| hub.origin.to_core(camera.get_global_position())))
            .collect();
        if let Some(WorldTime(time)) = session.settled_time(local) {
            running.city.borrow_mut().draw(time - running.paused.get(), &eyes, radii);
        }
    }

    #[func(gd_self)]
    fn get_configuration_warnings(this: Gd<Self>) -> PackedStringArray {
        crate::editor::warnings_of(&this.upcast())
    }
}

#[godot_api]
impl VehicleTraffic {
    /// A car has become a physics vehicle, on this peer. It is freed when it changes back.
    #[signal]
    fn car_spawned(body: Gd<Node3D>);

    /// Every car's [Transform3D] in the latest physics tick, near or far, by an id that is the same on
    /// every peer.
    #[func]
    fn get_cars(&self) -> VarDictionary {
        let hub = self.running.hub.borrow().clone();
        let time = hub
            .and_then(|hub| hub.session.borrow().settled_time(hub.time().of_bodies()))
            .map(|it| it.0);
        time.map(|time| self.list(time, true)).unwrap_or_default()
    }

    /// The same at any world `time`, if no player had been near.
    #[func]
    fn get_flow(&self, time: f64) -> VarDictionary {
        self.list(time, false)
    }

    /// The body of car `id` while it is a physics vehicle, or else null.
    #[func]
    fn get_body(&self, id: i64) -> Option<Gd<Node3D>> {
        self.running
            .city
            .try_borrow()
            .ok()?
            .body(CarId { berth: id as u32, trip: (id >> 32) as u32 })
    }
}

impl VehicleTraffic {
    fn lanes_changed(&self) {
        self.running.seed.set(None);
    }

    /// Empty for a car's own `_ready`, which runs while the traffic is changing.
    fn list(&self, time: f64, shows: bool) -> VarDictionary {
        let mut cars = VarDictionary::new();
        for city in self.running.city.try_borrow().iter().filter(|_| time.is_finite()) {
            for (id, transform) in city.transforms(time - self.running.paused.get(), shows) {
                cars.set(i64::from(id.trip) << 32 | i64::from(id.berth), transform);
            }
        }
        cars
    }

    fn tick(this: &Gd<Self>) {
        let (running, seed, bot, limits) = {
            let it = this.bind();
            let radii = Radii {
                physics: it.physics_radius.max(1.0),
                sight: it.sight_radius.max(it.physics_radius),
            };
            let most = it.max_physics_cars.clamp(0, MAX_PHYSICS_CARS as i64) as usize;
            (it.running.clone(), it.seed, it.bot.clone(), (radii, most))
        };
        let mut node = this.clone().upcast::<Node3D>();
        let found = VehicleNetwork::find_hub(&node.clone().upcast());
        let old = running.hub.replace(found.clone());
        let Some(hub) = found else {
            return running.trouble(this, Some(mistakes::NO_NETWORK.into()));
        };
        if running.seed.replace(Some(seed)) != Some(seed)
            || old.is_none_or(|old| !Rc::ptr_eq(&old, &hub))
        {
            running.city.take().close(Some(&hub));
            running.city.replace(City::new(&node, &key(&node), seed, &hub.origin));
        }
        let Some(WorldTime(time)) = hub.session.borrow().settled_time(hub.time().tick) else {
            return;
        };
        // Online, the shared clock runs on through a pause.
        let missed = time - running.last_tick.replace(time) - hub.time().step;
        let is_offline = hub.session.borrow().is_offline();
        running.paused.set(if is_offline { running.paused.get() + missed.max(0.0) } else { 0.0 });
        let time = time - running.paused.get();
        let mut city = running.city.borrow_mut();
        let errands = city.tick(&mut node, &hub, time, limits, bot.is_valid());
        let trouble = match city.mismatch {
            Some(mismatch) => Some(mismatch.to_string()),
            None if city.needs_bot() && !bot.is_valid() => Some("one of its cars is no VehicleBody3D with steered and driven wheels, so the built-in bot cannot drive it. Set bot".into()),
            None => city.has_overflowed().then(|| "more cars are near players than max_physics_cars, so some cannot be hit. Raise it, or lower physics_radius".into()),
        };
        drop(city);
        running.trouble(this, trouble);
        for errand in errands {
            match errand {
                Errand::Announce(body) if body.is_instance_valid() && this.is_instance_valid() => {
                    this.signals().car_spawned().emit(&body)
                }
                Errand::Drive(body, speed, turn_rate)
                    if body.is_instance_valid() && bot.is_valid() =>
                {
                    bot.call(vslice![body, speed, turn_rate]);
                }
                _ => {}
            }
        }
    }
}

impl Running {
    /// Logs a problem that lasts, once.
    fn trouble(&self, node: &Gd<VehicleTraffic>, problem: Option<String>) {
        self.troubled_for.set(if problem.is_some() {
            PATIENCE.min(self.troubled_for.get() + 1)
        } else {
            0
        });
        let is_new = |problem: &String| !self.complaints.borrow().contains(problem);
        if let Some(problem) =
            problem.filter(|it| self.troubled_for.get() == PATIENCE && is_new(it))
        {
            crate::complain(&node.clone().upcast(), &problem);
            self.complaints.borrow_mut().push(problem);
        }
    }
}

/// Its path under the multiplayer root.
fn key(node: &Gd<Node3D>) -> String {
    let api = node.get_multiplayer().and_then(|api| api.try_cast::<SceneMultiplayer>().ok());
    let root = api.and_then(|api| node.get_node_or_null(&api.get_root_path()));
    root.map_or_else(|| node.get_path(), |root| root.get_path_to(node)).to_string()
}
