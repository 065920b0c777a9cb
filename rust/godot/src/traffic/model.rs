//! One kind of traffic car: its size, where it stands over its lane, and its look from afar.

use godot::classes::{
    ArrayMesh, BoxMesh, Mesh, MeshInstance3D, RigidBody3D, SurfaceTool, VehicleWheel3D,
};
use godot::prelude::*;
use vehicle_replica_core::glam::{DQuat, DVec3};
use vehicle_replica_core::model::Pose;
use vehicle_replica_core::traffic::Chassis;

use crate::bridge::Origin;
use crate::bridge::convert::{self, to_godot};

const GRAVITY: f64 = 9.8;
const MAX_LENGTH: f64 = 30.0;

pub struct Model {
    /// Of the world that its cars are in.
    pub origin: Origin,
    pub scene: Gd<PackedScene>,
    /// Width, height and length, in whole centimetres.
    pub size: DVec3,
    /// The body's origin, from the point of the lane under its middle.
    pub mount: Pose,
    /// How high that middle is.
    pub height: f64,
    /// For a `VehicleBody3D` that can be steered and driven.
    pub chassis: Option<Chassis>,
}

impl Model {
    /// The place of `scene` in `models`, to which it is added if need be.
    pub fn index(models: &mut Vec<Self>, scene: Gd<PackedScene>) -> Result<usize, &'static str> {
        if let Some(index) = models.iter().position(|model| model.scene == scene) {
            return Ok(index);
        }
        let root =
            scene.instantiate().ok_or("cannot be instantiated. Open it, and mend its errors")?;
        let body = root.clone().try_cast().map_err(
            |_| "has another root than a VehicleBody3D or RigidBody3D. Make the body its root",
        );
        let model = body.and_then(|body| Self::measure(scene, &body));
        root.free();
        models.push(model?);
        Ok(models.len() - 1)
    }

    /// The body's transform over `place` on its lane.
    pub fn transform(&self, place: &Pose) -> Transform3D {
        self.origin.transform(&self.mount.within(place), DVec3::ZERO)
    }

    /// The inverse.
    pub fn place(&self, transform: &Transform3D) -> Pose {
        Pose::default().relative_to(&self.mount).within(&self.origin.pose(transform, DVec3::ZERO))
    }

    /// All the meshes of the scene in one, or else a box.
    pub fn mesh(&self) -> Gd<Mesh> {
        let mut whole = ArrayMesh::new_gd();
        if let Some(root) = self.scene.instantiate() {
            let mut tools = Vec::new();
            collect(&root, Transform3D::IDENTITY, wheels_of(&root).len(), &mut tools);
            for (material, mut tool) in tools {
                tool.set_material(material.as_ref());
                tool.commit_ex().existing(&whole).done();
            }
            root.free();
        }
        if whole.get_surface_count() == 0 {
            let (mut cuboid, mut tool) = (BoxMesh::new_gd(), SurfaceTool::new_gd());
            cuboid.set_size(to_godot(self.size));
            let middle = Pose { position: DVec3::Y * self.height, ..Pose::default() }
                .relative_to(&self.mount);
            tool.append_from(&cuboid, 0, convert::transform(&middle, DVec3::ZERO));
            whole = tool.commit().unwrap_or(whole);
        }
        whole.upcast()
    }

    fn measure(scene: Gd<PackedScene>, body: &Gd<RigidBody3D>) -> Result<Self, &'static str> {
        let hull = crate::bridge::bounds(&body.clone().upcast())
            .ok_or("has no collision shape. Add a CollisionShape3D to its body")?;
        let size = (hull.half_size * 200.0).round() / 100.0;
        if !(size.is_finite() && size.max_element() <= MAX_LENGTH) {
            return Err("is over 30 m long. Use a shorter vehicle");
        }
        let wheels = wheels_of(&body.clone().upcast());
        let mean = |figure: &dyn Fn(&Gd<VehicleWheel3D>) -> Option<f64>| {
            let figures: Vec<_> = wheels.iter().filter_map(figure).collect();
            (!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64)
        };
        let axle = |steers| {
            mean(&|it| (it.is_used_as_steering() == steers).then(|| it.get_position().z.into()))
        };
        let driven_wheels =
            wheels.iter().filter(|wheel| wheel.is_used_as_traction()).count() as f64;
        let chassis =
            axle(true).zip(axle(false)).filter(|_| driven_wheels > 0.0).map(|(front, rear)| {
                Chassis {
                    wheelbase: (front - rear).abs(),
                    wheels: wheels.len() as f64,
                    driven_wheels,
                    facing: (front - rear).signum(),
                }
            });
        let on_wheels = mean(&|it| {
            Some(drop_of(it, wheels.len()) + f64::from(it.get_radius() - it.get_position().y))
        });
        let as_placed = Some(f64::from(body.get_position().y)).filter(|height| *height > 0.0);
        let ride = on_wheels.or(as_placed).unwrap_or(hull.half_size.y - hull.centre.y);
        let is_reversed = chassis.is_some_and(|chassis| chassis.facing < 0.0);
        let rotation =
            if is_reversed { DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { DQuat::IDENTITY };
        let mount = Pose { position: (rotation * -hull.centre).with_y(ride), rotation };
        Ok(Self {
            origin: Origin::default(),
            scene,
            size,
            mount,
            height: ride + hull.centre.y,
            chassis,
        })
    }
}

fn wheels_of(body: &Gd<Node>) -> Vec<Gd<VehicleWheel3D>> {
    body.get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}

/// How far below its mount a wheel is when the car stands on `count` of them.
fn drop_of(wheel: &Gd<VehicleWheel3D>, count: usize) -> f64 {
    let sag = GRAVITY / (count as f64 * f64::from(wheel.get_suspension_stiffness()));
    (f64::from(wheel.get_suspension_rest_length()) - sag).max(0.0)
}

type Tools = Vec<(Option<Gd<godot::classes::Material>>, Gd<SurfaceTool>)>;

/// Adds the visible meshes below `node`, with one surface for each material.
fn collect(node: &Gd<Node>, place: Transform3D, wheels: usize, tools: &mut Tools) {
    for child in node.get_children().iter_shared().filter_map(|it| it.try_cast::<Node3D>().ok()) {
        let mut own = child.get_transform();
        if let Ok(wheel) = child.clone().try_cast::<VehicleWheel3D>() {
            own.origin.y -= drop_of(&wheel, wheels) as real;
        }
        if !child.is_visible() {
            continue;
        }
        let look = child.clone().try_cast::<MeshInstance3D>().ok();
        for (look, mesh) in look.and_then(|look| Some((look.clone(), look.get_mesh()?))).iter() {
            for surface in 0..mesh.get_surface_count() {
                let material = look.get_active_material(surface);
                let index =
                    tools.iter().position(|(known, _)| *known == material).unwrap_or_else(|| {
                        tools.push((material, SurfaceTool::new_gd()));
                        tools.len() - 1
                    });
                // A surface with indices cannot take one without.
                let mut part = SurfaceTool::new_gd();
                part.create_from(mesh, surface);
                part.index();
                if let Some(part) = part.commit() {
                    tools[index].1.append_from(&part, 0, place * own);
                }
            }
        }
        collect(&child.upcast(), place * own, wheels, tools);
    }
}
