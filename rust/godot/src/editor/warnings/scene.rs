//! The scene that is being edited.

use std::cell::OnceCell;

use godot::classes::MultiplayerSynchronizer;
use godot::classes::node::ProcessThreadGroup;
use godot::prelude::*;

use super::{project, scripts};
use crate::nodes::VehicleReplica;

/// The nodes that warnings depend on, found once for all of them.
pub struct Scene {
    pub root: Gd<Node>,
    pub replicas: Vec<Gd<VehicleReplica>>,
    /// What each of `replicas` moves.
    bodies: Vec<Option<Gd<Node3D>>>,
    pub networks: Vec<Gd<Node>>,
    /// Both `VehicleTraffic` and `TrafficLane`.
    pub traffic: Vec<Gd<Node>>,
    pub synchronizers: Vec<Gd<MultiplayerSynchronizer>>,
    has_network: OnceCell<bool>,
}

impl Scene {
    pub fn survey(root: Gd<Node>) -> Self {
        let replicas = find(&root, "VehicleReplica");
        Self {
            bodies: replicas
                .iter()
                .map(|replica| VehicleReplica::find_body(replica).ok())
                .collect(),
            networks: find(&root, "VehicleNetwork"),
            traffic: [find(&root, "VehicleTraffic"), find(&root, "TrafficLane")].concat(),
            synchronizers: match replicas.is_empty() {
                true => Vec::new(),
                false => find(&root, "MultiplayerSynchronizer"),
            },
            has_network: OnceCell::new(),
            replicas,
            root,
        }
    }

    pub fn contains(&self, node: &Gd<Node>) -> bool {
        *node == self.root || self.root.is_ancestor_of(node)
    }

    /// Whether the Scene dock has a row for `node`.
    pub fn shows(&self, node: &Gd<Node>) -> bool {
        *node == self.root
            || node
                .get_owner()
                .is_some_and(|owner| owner == self.root || self.root.is_editable_instance(&owner))
    }

    /// Whether this scene, or anything else in the project, may give the game a network.
    pub fn has_network(&self) -> bool {
        *self.has_network.get_or_init(|| {
            !self.networks.is_empty()
                || project::has_network(&self.root.get_scene_file_path().to_string())
        })
    }

    /// How many replicas move `body`.
    pub fn replicas_of(&self, body: &Gd<Node3D>) -> usize {
        self.bodies.iter().flatten().filter(|other| *other == body).count()
    }

    /// Whether two nodes will share a `MultiplayerAPI`, as far as can be told.
    pub fn is_one_game(&self, one: &Gd<Node>, other: &Gd<Node>) -> bool {
        one.get_viewport() == other.get_viewport()
            && !scripts::may_contain(self.lineage(one), "set_multiplayer(")
    }

    /// `node` and its ancestors, up to the scene's root.
    pub fn lineage(&self, node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
        std::iter::successors(Some(node.clone()), |node| node.get_parent())
            .take_while(|node| self.contains(node))
    }
}

/// `node` and all below it that are of `class`.
pub fn find<T: Inherits<Node>>(node: &Gd<Node>, class: &str) -> Vec<Gd<T>> {
    let below = node.find_children_ex("*").type_(class).owned(false).done();
    let own = node.is_class(class).then(|| node.clone());
    own.into_iter().chain(below.iter_shared()).filter_map(|node| node.try_cast().ok()).collect()
}

pub fn check_thread(node: &Gd<Node>) -> Option<String> {
    let owner = std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .find(|node| node.get_process_thread_group() != ProcessThreadGroup::INHERIT)?;
    (owner.get_process_thread_group() == ProcessThreadGroup::SUB_THREAD).then(|| {
        format!(
            "it is processed on a sub-thread, which is not supported. Set the thread group of \"{}\" to Inherit or Main Thread",
            owner.get_name()
        )
    })
}
