//! The size of a body, and what is around it.

use godot::classes::{
    BoxShape3D, CollisionObject3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, RigidBody3D, Shape3D,
};
use godot::prelude::*;
use vehicle_replica_core::model::Hull;

use crate::bridge::convert::to_core;

/// The most bodies that are looked at around one. Among more, it is taken to rest on some.
const MAX_BODIES: usize = 32;

/// The box around all enabled shapes, about the body's origin.
pub fn bounds(body: &Gd<CollisionObject3D>) -> Option<Hull> {
    let boxes = shapes(body).filter_map(|(place, shape)| Some(place * extent(shape)?));
    let all = boxes.reduce(|all, one| all.merge(one))?;
    let is_round = shapes(body).map(|(_, shape)| shape.is_class("SphereShape3D")).eq([true]);
    Some(Hull { centre: to_core(all.center()), half_size: to_core(all.size) / 2.0, is_round })
}

/// The enabled ones, each with its place on the body.
fn shapes(body: &Gd<CollisionObject3D>) -> impl Iterator<Item = (Transform3D, Gd<Shape3D>)> {
    let owners = body.clone().get_shape_owners().to_vec().into_iter().map(|owner| owner as u32);
    owners.filter(|owner| !body.is_shape_owner_disabled(*owner)).flat_map(move |owner| {
        (0..body.shape_owner_get_shape_count(owner)).filter_map(move |index| {
            Some((body.shape_owner_get_transform(owner), body.shape_owner_get_shape(owner, index)?))
        })
    })
}

fn extent(shape: Gd<Shape3D>) -> Option<Aabb> {
    match shape.try_cast::<BoxShape3D>() {
        Ok(cuboid) => Some(Aabb::new(cuboid.get_size() / -2.0, cuboid.get_size())),
        Err(other) => Some(other.get_debug_mesh()?.get_aabb()),
    }
}

/// The first other body on the line between two points, among those that `body` collides with.
pub fn first_hit(body: &Gd<CollisionObject3D>, ends: [Vector3; 2]) -> Option<Gd<Object>> {
    cast(body, ends, &array![body.get_rid()])?.get("collider")?.try_to().ok()
}

/// The point and the normal of the first of those that is no rigid body.
pub fn first_scenery(body: &Gd<CollisionObject3D>, ends: [Vector3; 2]) -> Option<[Vector3; 2]> {
    let hit = hits(body, |seen| cast(body, ends, seen))
        .find(|hit| hit.at("collider").try_to::<Gd<RigidBody3D>>().is_err())?;
    Some([hit.at("position").to(), hit.at("normal").to()])
}

/// What a `query` finds besides `body`, one at a time. It is given those to leave out.
fn hits(
    body: &Gd<CollisionObject3D>,
    mut query: impl FnMut(&Array<Rid>) -> Option<VarDictionary>,
) -> impl Iterator<Item = VarDictionary> {
    let mut seen = array![body.get_rid()];
    let next = move || {
        let hit = query(&seen)?;
        seen.push(hit.get("rid")?.to::<Rid>());
        Some(hit)
    };
    std::iter::from_fn(next).take(MAX_BODIES)
}

fn cast(
    body: &Gd<CollisionObject3D>,
    [from, to]: [Vector3; 2],
    exclude: &Array<Rid>,
) -> Option<VarDictionary> {
    let mut space = body.get_world_3d()?.get_direct_space_state()?;
    let query = PhysicsRayQueryParameters3D::create_ex(from, to)
        .collision_mask(body.get_collision_mask())
        .exclude(exclude)
        .done()?;
    (from + to).is_finite().then(|| space.intersect_ray(&query))
}

/// Whether another body is within `shape` at `place`, and is one that `counts`.
pub fn is_near(
    body: &Gd<CollisionObject3D>,
    place: Transform3D,
    probe: &Probe,
    mut counts: impl FnMut(&Gd<Node>) -> bool,
) -> bool {
    let Some(mut space) = body.get_world_3d().and_then(|world| world.get_direct_space_state())
    else {
        return true;
    };
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    query.set_shape_rid(probe.0);
    query.set_transform(place);
    // One at a time, since the first is nearly always the ground.
    let found = hits(body, |seen| {
        query.set_exclude(seen);
        space.intersect_shape_ex(&query).max_results(1).done().front()
    });
    found.enumerate().any(|(index, hit)| {
        index + 1 == MAX_BODIES || hit.at("collider").try_to().ok().is_none_or(|it| counts(&it))
    })
}

/// A shape to look with. It is the physics server's own, since a template may lack a `Shape3D` class that
/// the game does not use.
pub struct Probe(Rid);

impl Probe {
    pub fn sphere(radius: f64) -> Self {
        Self::new(PhysicsServer3D::singleton().sphere_shape_create(), &radius.to_variant())
    }

    pub fn cuboid(half_size: Vector3) -> Self {
        Self::new(PhysicsServer3D::singleton().box_shape_create(), &half_size.to_variant())
    }

    fn new(shape: Rid, size: &Variant) -> Self {
        PhysicsServer3D::singleton().shape_set_data(shape, size);
        Self(shape)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}
