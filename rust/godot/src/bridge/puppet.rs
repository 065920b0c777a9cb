//! The nodes of a ghost, moved by one track of a recording.

use std::cell::Cell;

use godot::classes::{Area3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use vehicle_replica_core::glam::DVec3;
use vehicle_replica_core::model::{Pose, Wheel};
use vehicle_replica_core::record::Track;

use super::values::RecordedValues;
use super::{Origin, convert};

/// Shared, and changed only through cells, so that game code may call back at any point.
pub struct Puppet {
    ghost: Gd<Node3D>,
    origin: Origin,
    /// In the body's own axes.
    centre_of_mass: DVec3,
    /// Where the ghost's own node is, seen from what the recording moves.
    mount: Transform3D,
    values: RecordedValues,
    /// The time and the frame that it last showed.
    shown: Cell<Option<(f64, usize)>>,
}

/// The nodes under a ghost that a replica there names.
pub struct Named {
    pub body: Gd<Node3D>,
    pub visual: Option<Gd<Node3D>>,
}

impl Puppet {
    /// With nothing `named`, the ghost and each of its children stand for the body.
    pub fn new(ghost: Gd<Node3D>, named: Option<Named>, track: &Track, origin: Origin) -> Self {
        let mut bodies: Vec<_> = named.iter().map(|it| it.body.clone()).collect();
        let children = ghost.get_children();
        bodies.extend(children.iter_shared().filter_map(|child| child.try_cast().ok()));
        bodies.push(ghost.clone());
        let rigid = bodies.iter().find_map(|body| body.clone().try_cast::<RigidBody3D>().ok());
        let own_centre = rigid.map_or(DVec3::ZERO, |it| convert::to_core(it.get_center_of_mass()));
        let mount = named.map_or(Transform3D::IDENTITY, |Named { body, visual }| {
            let basis = visual.as_ref().unwrap_or(&body).get_global_basis().orthonormalized();
            let moved = Transform3D::new(basis, body.get_global_position());
            moved.affine_inverse() * ghost.get_global_transform()
        });
        Self {
            values: RecordedValues::find(track, &ghost.clone().upcast(), &bodies),
            centre_of_mass: track.centre_of_mass.unwrap_or(own_centre),
            ghost,
            origin,
            mount,
            shown: Cell::default(),
        }
    }

    /// Takes all under `ghost` out of physics: bodies, areas and `_physics_process`. The engine puts
    /// a body or an area back when it next enters the tree.
    pub fn stop_physics(ghost: &Gd<Node>) {
        let mut server = PhysicsServer3D::singleton();
        for mut node in ghost.find_children_ex("*").owned(false).done().iter_shared() {
            node.set_physics_process(false);
            if let Ok(body) = node.clone().try_cast::<PhysicsBody3D>() {
                server.body_set_space(body.get_rid(), Rid::Invalid);
            } else if let Ok(area) = node.try_cast::<Area3D>() {
                server.area_set_space(area.get_rid(), Rid::Invalid);
            }
        }
    }

    /// Shows the vehicle at `time`. Unless it has `played` up to there, it leaves no streak.
    pub fn show(&self, track: &Track, time: f64, played: bool) {
        let Some(still) = track.at(time) else { return };
        let last = self.shown.replace(Some((time, still.frame)));
        let position = still.pose.shifted(-self.centre_of_mass).position;
        let pose = Pose { position, rotation: still.visual.unwrap_or(still.pose.rotation) };
        let mut ghost = self.ghost.clone();
        ghost.set_global_transform(self.origin.transform(&pose, DVec3::ZERO) * self.mount);
        if !played || last.is_none_or(|(_, frame)| track.jumps_between(frame, still.frame)) {
            ghost.reset_physics_interpolation();
        }
        if let Some(sample) = &still.values {
            self.values.show(sample, last.map_or(0.0, |(before, _)| time - before));
        }
        self.values.show_reliable(track, time);
    }

    pub fn wheel(track: &Track, time: f64, index: usize) -> Option<Wheel> {
        let sample = track.at(time)?.values?;
        sample.wheel(index, sample.earlier.wheel_count())
    }
}
