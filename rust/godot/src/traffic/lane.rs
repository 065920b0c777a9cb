//! `TrafficLane`.

use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use vehicle_replica_core::traffic::{Knot, Lane, Route};

use super::VehicleTraffic;
use super::model::Model;
use crate::bridge::Origin;
use crate::bridge::convert::{self, to_core};

/// A line that traffic drives along, from its first point to its last.
///
/// Draw it on the road's surface, anywhere under a [VehicleTraffic]. If it ends where it starts,
/// its cars go round for ever; otherwise they appear and vanish at its ends.
#[derive(GodotClass)]
#[class(tool, init, base = Path3D)]
pub struct TrafficLane {
    /// The usual speed. Cars slow for bends, and each varies by up to 15%.
    #[export(range = (1.0, 70.0, 0.5, suffix = "m/s"))]
    #[init(val = 12.0)]
    speed: f64,
    /// Cars a kilometre. Crossings may leave room for fewer.
    #[export(range = (0.0, 100.0, 0.5, suffix = "/km"))]
    #[init(val = 15.0)]
    density: f64,
    /// The kinds of car. The root of each is a [VehicleBody3D] or [RigidBody3D]. List one twice to
    /// make it twice as common.
    #[export]
    vehicle_scenes: Array<Option<Gd<PackedScene>>>,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for TrafficLane {
    fn enter_tree(&mut self) {
        self.tell_traffic();
    }

    fn exit_tree(&mut self) {
        self.tell_traffic();
    }

    #[func(gd_self)]
    fn get_configuration_warnings(this: Gd<Self>) -> PackedStringArray {
        crate::editor::warnings_of(&this.upcast())
    }
}

impl TrafficLane {
    pub fn traffic(lane: &Gd<Node>) -> Option<Gd<VehicleTraffic>> {
        std::iter::successors(lane.get_parent(), |node| node.get_parent())
            .find_map(|node| node.try_cast().ok())
    }

    /// The lane for the core and the indices of its cars in `models`, which it adds to. With them
    /// or without, also what is wrong with it.
    pub fn read(
        this: &Gd<Self>,
        models: &mut Vec<Model>,
        origin: &Origin,
    ) -> (Option<(Lane, Vec<usize>)>, Vec<String>) {
        let (speed, density, scenes) = {
            let lane = this.bind();
            (lane.speed, lane.density, lane.vehicle_scenes.clone())
        };
        let mut problems = Vec::new();
        let route = Route::new(&knots(this, origin), speed)
            .map_err(|it| problems.push(it.to_string()))
            .ok();
        let mut kinds = Vec::new();
        for (index, scene) in scenes.iter_shared().enumerate() {
            let kind = scene
                .ok_or("is empty. Give it a scene, or remove it")
                .and_then(|it| Model::index(models, it));
            kinds.extend(kind.map_err(|it| problems.push(format!("vehicle_scenes[{index}] {it}"))));
        }
        if scenes.is_empty() {
            problems.push("it has no vehicle_scenes. Add a car's scene".into());
        }
        if !(0.0..=1000.0).contains(&density) {
            problems
                .push(format!("its density is {density}. Set it between 0 and 100 a kilometre"));
        }
        let largest =
            |axis: usize| kinds.iter().map(|kind| models[*kind].size[axis]).fold(0.0, f64::max);
        let lane =
            route.filter(|_| !kinds.is_empty() && (0.0..=1000.0).contains(&density)).map(|route| {
                Lane {
                    route,
                    density,
                    kinds: kinds.len(),
                    car_length: largest(2),
                    car_width: largest(0),
                }
            });
        if let Some(most) = lane.as_ref().map(Lane::capacity).filter(|most| density > *most) {
            problems.push(format!(
                "it is too dense: its cars and its tightest bend leave room for {:.0} a kilometre. Lower its density",
                most.floor()
            ));
        }
        (lane.map(|lane| (lane, kinds)), problems)
    }

    fn tell_traffic(&self) {
        if let Some(traffic) = Self::traffic(&self.to_gd().upcast()) {
            traffic.bind().lanes_changed();
        }
    }
}

/// In the world that all peers share. The product is made here, where it is the same on every platform.
fn knots(lane: &Gd<TrafficLane>, world: &Origin) -> Vec<Knot> {
    let Some(curve) = lane.get_curve() else { return Vec::new() };
    let place = lane.get_global_transform();
    let (axes, origin) = (convert::matrix(&place.basis), world.to_core(place.origin));
    // Rounding keeps the last bit of the engine's own products out of it.
    let world = |point: Vector3| ((axes * to_core(point) + origin) * 100.0 + 0.37).floor() / 100.0;
    let count = curve.get_point_count();
    let knot = |index: i32| {
        let position = curve.get_point_position(index % count);
        Knot {
            before: world(position + curve.get_point_in(index % count)),
            position: world(position),
            after: world(position + curve.get_point_out(index % count)),
        }
    };
    (0..count + i32::from(curve.is_closed() && count > 1)).map(knot).collect()
}
