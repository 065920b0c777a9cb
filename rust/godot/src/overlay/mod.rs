//! The trajectory overlay of one network. Nothing of it exists while it is off.

mod drawing;

use std::collections::HashMap;

use godot::prelude::*;
use vehicle_replica_core::model::Handle;

use crate::bridge::Hub;
use drawing::{Drawing, Materials};

/// Only so many vehicles are drawn: those nearest to the camera.
const MAX_VEHICLES: usize = 32;

pub struct Overlay {
    materials: Materials,
    /// By replica.
    drawings: HashMap<InstanceId, Drawing>,
}

impl Overlay {
    pub fn new() -> Result<Self, String> {
        let classes = ["Label3D", "MeshInstance3D", "ArrayMesh", "StandardMaterial3D"];
        match crate::entry::lacking("show_trajectories", &classes) {
            Some(problem) => Err(problem),
            None => Ok(Self { materials: Materials::new(), drawings: HashMap::new() }),
        }
    }

    pub fn draw(&mut self, hub: &Hub) {
        let mut old = std::mem::take(&mut self.drawings);
        for (_, handle, replica) in nearest(hub) {
            let id = replica.instance_id();
            let mut drawing = old.remove(&id).unwrap_or_else(|| Drawing::new(replica));
            if let Some(sketch) = { hub.session.borrow().sketch(handle, hub.time().now()) } {
                drawing.show(&sketch, &hub.origin, &self.materials);
                self.drawings.insert(id, drawing);
            }
        }
    }
}

fn nearest(hub: &Hub) -> Vec<(f64, Handle, Gd<Node>)> {
    let mut all = Vec::new();
    for attachment in hub.attachments() {
        let replica = attachment.node().clone();
        let place = hub.session.borrow().trajectory_end(attachment.handle());
        if replica.is_inside_tree()
            && let Some(place) = place
        {
            let camera = replica.get_viewport().and_then(|viewport| viewport.get_camera_3d());
            let eye =
                camera.map_or(place, |camera| hub.origin.to_core(camera.get_global_position()));
            all.push((eye.distance(place), attachment.handle(), replica));
        }
    }
    all.sort_by(|one, two| one.0.total_cmp(&two.0));
    all.truncate(MAX_VEHICLES);
    all
}
