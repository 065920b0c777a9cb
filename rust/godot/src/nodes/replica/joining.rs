//! How a replica finds its body and its network, and lets go of them.

use std::rc::Rc;

use godot::classes::MultiplayerApi;
use godot::prelude::*;
use vehicle_replica_core::model::{Handle, USUAL_HOST};
use vehicle_replica_core::roster::AddError;

use super::VehicleReplica;
use crate::bridge::{Attachment, Hub, WheelState};
use crate::mistakes;
use crate::nodes::ghost::ReplicaGhost;
use crate::nodes::{VehicleNetwork, shared_path};

/// Failed attempts before it is an error. Until then the game may still be putting its scene
/// together, or freeing the level that had the same vehicle.
const PATIENCE: u32 = 4;

impl VehicleReplica {
    /// Joins the network if that is still to do, unless it is part of a ghost. On failure it tries again each tick.
    pub(super) fn join(mut this: Gd<Self>) {
        if crate::editor::is_running() || ReplicaGhost::above(&this).is_some() {
            return this.set_physics_process(false);
        }
        if this.is_inside_tree() && this.bind().attachment.is_none() {
            match Self::attach(&this) {
                Ok(attachment) => {
                    this.bind_mut().attachment = Some(attachment.clone());
                    this.bind_mut().failed_joins = 0;
                    this.bind().pass_viewers();
                    attachment.pass_settings();
                    attachment.show_at_first();
                }
                Err(problem) => {
                    let failures = this.bind().failed_joins.saturating_add(1);
                    this.bind_mut().failed_joins = failures;
                    if failures >= PATIENCE {
                        Self::complain_once(&this, &problem, &problem);
                    }
                }
            }
        }
        let waiting = this.bind().attachment.is_none();
        this.set_physics_process(waiting);
    }

    /// Leaves the network and gives the body back as it was.
    pub fn leave(&mut self) {
        if let Some(attachment) = self.attachment.take() {
            let mut base = self.base_mut();
            base.set_physics_process(true);
            attachment.release();
        }
    }

    /// The node that it moves.
    pub fn find_body(this: &Gd<Self>) -> Result<Gd<Node3D>, &'static str> {
        let listed = this.bind().get_body();
        let beside_its_body = |parent: Gd<Node>| {
            !parent.is_class("PhysicsBody3D")
                && parent.get_children().iter_shared().any(|child| child.is_class("RigidBody3D"))
        };
        if listed.is_none() && this.get_parent().is_some_and(beside_its_body) {
            return Err(mistakes::BESIDE_BODY);
        }
        listed.or_else(|| this.get_parent()?.try_cast().ok()).ok_or(mistakes::NO_BODY)
    }

    fn attach(this: &Gd<Self>) -> Result<Rc<Attachment>, String> {
        let body = Self::find_body(this)?;
        WheelState::note_mounts(&body);
        let api = this.get_multiplayer().ok_or(mistakes::NO_NETWORK)?;
        let key = Self::key(this, &api);
        let hub = VehicleNetwork::find_hub(&this.clone().upcast()).ok_or(mistakes::NO_NETWORK)?;
        if hub.has_body(body.instance_id().to_i64() as u64) {
            return Err(mistakes::SHARED_BODY.into());
        }
        let handle = add(&hub, &key).map_err(|error| mistakes::cannot_join(&key, error))?;
        Ok(Attachment::new((this.clone().upcast(), Box::new(this.clone())), body, hub, handle))
    }

    fn key(this: &Gd<Self>, api: &Gd<MultiplayerApi>) -> String {
        if this.bind().first_path.as_ref().is_none_or(|(under, _)| *under != api.instance_id()) {
            let path = shared_path(&this.clone().upcast(), api);
            this.clone().bind_mut().first_path = Some((api.instance_id(), path));
        }
        let replica = this.bind();
        match &replica.first_path {
            Some((_, path)) if replica.vehicle_id.is_empty() => path.clone(),
            _ => replica.vehicle_id.to_string(),
        }
    }
}

/// Adds a vehicle. One of the same key that is out of the tree, or about to be freed, makes way.
fn add(hub: &Hub, key: &str) -> Result<Handle, AddError> {
    let result = hub.session.borrow_mut().add_vehicle(key, USUAL_HOST);
    if let Err(AddError::Taken(holder)) = result
        && let Some(mut old) = hub
            .attachment(holder)
            .map(|old| VehicleReplica::of(&old))
            .filter(|old| !old.is_inside_tree() || old.is_queued_for_deletion())
    {
        old.bind_mut().leave();
        return hub.session.borrow_mut().add_vehicle(key, USUAL_HOST);
    }
    result
}
