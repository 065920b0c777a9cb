//! The attached bodies under a ghost.

use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{CollisionShape3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::record::Track;

use crate::bridge::{Origin, convert};
use crate::nodes::VehicleReplica;

/// What a replica under a ghost lists in `attached_bodies`.
#[derive(Default)]
pub struct Trailers {
    /// None for an entry that is not under the ghost.
    listed: Vec<Option<Trailer>>,
    origin: Origin,
}

struct Trailer {
    body: Gd<RigidBody3D>,
    /// In the body's own axes.
    centre_of_mass: DVec3,
}

impl Trailers {
    pub fn find(ghost: &Gd<Node3D>, replica: &Gd<VehicleReplica>, origin: Origin) -> Self {
        // As variants, since an entry may have been freed.
        let listed = replica.get("attached_bodies").try_to::<AnyArray>();
        let trailer = |entry: Variant| {
            let body = entry.try_to::<Gd<RigidBody3D>>().ok()?;
            ghost
                .is_ancestor_of(&body)
                .then(|| Trailer { centre_of_mass: centre_of_mass(&body), body })
        };
        Self {
            listed: listed.iter().flat_map(|all| all.iter_shared()).map(trailer).collect(),
            origin,
        }
    }

    /// Puts each where it was at `time`. Unless it has `played` up to there, it leaves no streak.
    pub fn show(&self, track: &Track, time: f64, played: bool) {
        for (index, trailer) in self.listed.iter().enumerate() {
            if let Some(Trailer { body, centre_of_mass }) = trailer
                && body.is_instance_valid()
                && body.is_inside_tree()
                && let Some(pose) = track.part_at(time, index, self.listed.len())
            {
                let mut body = body.clone();
                body.set_global_transform(self.origin.transform(&pose, *centre_of_mass));
                if !played {
                    body.reset_physics_interpolation();
                }
            }
        }
    }
}

/// The engines work it out only for a body that takes part in physics. They weigh shapes by volume.
fn centre_of_mass(body: &Gd<RigidBody3D>) -> DVec3 {
    if body.get_center_of_mass_mode() == CenterOfMassMode::CUSTOM {
        return convert::to_core(body.get_center_of_mass());
    }
    let (mut moment, mut volume) = (Vector3::ZERO, 0.0);
    for child in body.get_children().iter_shared() {
        if let Ok(holder) = child.try_cast::<CollisionShape3D>()
            && !holder.is_disabled()
            && let Some(mesh) = holder.get_shape().and_then(|shape| shape.get_debug_mesh())
        {
            let bounds = mesh.get_aabb();
            moment += holder.get_transform() * bounds.center() * bounds.volume();
            volume += bounds.volume();
        }
    }
    if volume > 0.0 { convert::to_core(moment / volume) } else { DVec3::ZERO }
}
