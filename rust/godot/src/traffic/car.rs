//! A traffic car while it is a physics vehicle.

use std::rc::Rc;

use godot::classes::{PhysicsRayQueryParameters3D, RigidBody3D, VehicleBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Hull, Motion, Mover, NOBODY, PeerId, Pose, Twist};
use vehicle_replica_core::traffic::{Chassis, Guidance, LaneKeeper, Route};

use super::model::Model;
use crate::bridge::Attachment;
use crate::bridge::Hub;
use crate::bridge::convert::{to_core, to_godot};
use crate::nodes::VehicleReplica;

/// The longest ray along the lane, in metres. A longer one would cut the corner of a bend.
const RAY_LENGTH: f64 = 7.0;

pub struct PhysicsCar {
    pub serial: u32,
    pub body: Gd<RigidBody3D>,
    replica: Gd<VehicleReplica>,
    pub keeper: LaneKeeper,
    /// Whether this peer has shown it in the flow, and so knows where it is without being told.
    pub was_shown: bool,
    /// Whether its body has been visible. The end of its ledger entry hides it again.
    pub has_appeared: bool,
    /// How far ahead scenery blocked it at the last look.
    pub wall: Option<f64>,
}

impl PhysicsCar {
    /// Adds one at `place` on its lane, under `parent`, as vehicle `key` of `authority`.
    pub fn spawn(
        model: &Model,
        place: &Motion,
        (name, key, serial): (&str, &str, u32),
        authority: PeerId,
        parent: &mut Gd<Node3D>,
    ) -> Option<Self> {
        let mut body = model.scene.try_instantiate_as::<RigidBody3D>()?;
        let own = body.find_children_ex("*").type_("VehicleReplica").owned(false).done();
        let is_its = |it: &Gd<VehicleReplica>| {
            VehicleReplica::find_body(it).is_ok_and(|found| found == body.clone().upcast())
        };
        let own = own.iter_shared().filter_map(|it| it.try_cast().ok()).find(is_its);
        let mut replica = own.unwrap_or_else(|| {
            let mut replica = VehicleReplica::new_alloc();
            replica.set_name("VehicleReplica");
            body.add_child(&replica);
            replica
        });
        replica.set("vehicle_id", &key.to_variant());
        replica.set("starts_with_driver", &false.to_variant());
        body.set_name(name);
        body.set_transform(
            parent.get_global_transform().affine_inverse() * model.transform(&place.pose),
        );
        body.set_linear_velocity(to_godot(place.velocity.linear));
        body.set_angular_velocity(to_godot(place.velocity.angular));
        body.set_multiplayer_authority(authority);
        parent.add_child(&body);
        // A player's car takes its authority from its name, and may serve as traffic too.
        body.set_multiplayer_authority(authority);
        let car = Self {
            serial,
            body,
            replica,
            keeper: LaneKeeper::default(),
            was_shown: false,
            has_appeared: false,
            wall: None,
        };
        if let Some(attachment) = car.attachment() {
            attachment.call(|session, _, _| session.list_vehicles());
        }
        Some(car)
    }

    /// Whether it is there to be seen.
    pub fn is_shown(&self) -> bool {
        self.attachment().is_some_and(|it| !it.is_hidden()) && self.body.is_visible()
    }

    /// None once the game has freed it.
    pub fn attachment(&self) -> Option<Rc<Attachment>> {
        let is_there = self.body.is_instance_valid()
            && self.replica.is_instance_valid()
            && self.body.is_inside_tree();
        is_there.then(|| VehicleReplica::attachment(&self.replica))?
    }

    /// Of the point on the ground under its middle, facing +Z.
    pub fn motion(&self, model: &Model) -> Motion {
        let velocity = Twist { linear: to_core(self.body.get_linear_velocity()), ..Twist::ZERO };
        Motion { pose: model.place(&self.body.get_global_transform()), velocity }
    }

    /// One with a driver is left to the game.
    pub fn free(mut self) {
        let driver =
            self.attachment().and_then(|it| it.ask(|session, handle, _| session.driver(handle)));
        if self.body.is_instance_valid() && driver.unwrap_or(NOBODY) == NOBODY {
            self.body.get_parent().iter_mut().for_each(|parent| parent.remove_child(&self.body));
            self.body.queue_free();
        }
    }

    /// Looks along the lane for scenery and props. The core knows of the vehicles.
    pub fn look_ahead(
        &mut self,
        route: &Route,
        distance: f64,
        own: &Mover,
        height: f64,
        hub: &Hub,
    ) {
        let Some(mut space) = self.body.get_world_3d().and_then(|it| it.get_direct_space_state())
        else {
            return;
        };
        let outlook = LaneKeeper::outlook(own);
        let rays = (outlook / RAY_LENGTH).ceil();
        let point = |ray: f64| {
            hub.origin.to_godot(
                route.motion(distance + outlook * ray / rays, 0.0).pose.position
                    + DVec3::Y * height,
            )
        };
        let mut query = PhysicsRayQueryParameters3D::new_gd();
        query.set_collision_mask(self.body.get_collision_mask());
        query.set_exclude(&array![self.body.get_rid()]);
        self.wall = (0..rays as u32).map(f64::from).find_map(|ray| {
            query.set_from(point(ray));
            query.set_to(point(ray + 1.0));
            let hit = space.intersect_ray(&query);
            let vector = |key: &str| hit.get(key)?.try_to::<Vector3>().ok();
            let other = hit.get("collider_id")?.try_to::<i64>().ok()?;
            let is_wall = vector("normal")?.y < 0.7 && !hub.has_body(other as u64);
            is_wall.then_some(
                outlook * ray / rays + f64::from(vector("position")?.distance_to(point(ray))),
            )
        });
    }

    /// Works a `VehicleBody3D`'s own controls.
    pub fn drive(&mut self, chassis: Chassis, guidance: Guidance, speed: f64, step: f64) {
        let Ok(mut car) = self.body.clone().try_cast::<VehicleBody3D>() else { return };
        let state =
            godot::classes::PhysicsServer3D::singleton().body_get_direct_state(car.get_rid());
        let drag = state.map_or(0.0, |state| f64::from(state.get_total_linear_damp())) * speed;
        let slope = f64::from(car.get_global_basis().col_c().y) * chassis.facing * 9.8;
        let wanted = self.keeper.accelerate(speed, guidance.speed, step) + drag + slope;
        let (engine_force, brake) = chassis.pedals(wanted * f64::from(car.get_mass()), step);
        let steering = chassis.steering(guidance.curvature, car.get_steering().into(), step);
        car.set_engine_force(engine_force as f32);
        car.set_brake(brake as f32);
        car.set_steering(steering as f32);
    }
}

/// A car as the bot needs it: about its middle.
pub fn mover(model: &Model, place: &Motion) -> Mover {
    let pose = Pose { position: DVec3::Y * model.height, ..Pose::default() }.within(&place.pose);
    Mover {
        motion: Motion { pose, ..*place },
        hull: Hull::cuboid(DVec3::ZERO, model.size / 2.0),
        ..Mover::default()
    }
}
