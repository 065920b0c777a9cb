//! The warnings in the scene tree.
//!
//! A game may finish its scene in code. So where a script might put a mistake right, nothing is
//! said, and the checks at run time remain.

mod body;
mod links;
mod network;
mod profile;
mod project;
mod scene;
mod scripts;
mod traffic;
mod values;

use std::collections::HashMap;

use godot::prelude::*;

use crate::nodes::VehicleReplica;
use scene::Scene;

/// The warnings of one of the addon's nodes.
pub fn of(node: &Gd<Node>) -> PackedStringArray {
    let root = node.is_inside_tree().then(|| node.get_tree().get_edited_scene_root()).flatten();
    let problems = root.map(|root| problems(node, &Scene::survey(root))).unwrap_or_default();
    crate::packed::collect(problems.iter().map(|problem| GString::from(&sentence(problem))))
}

/// Has the editor ask again for the warnings that have changed.
#[derive(Default)]
pub struct Watch {
    known: HashMap<InstanceId, Vec<String>>,
}

impl Watch {
    pub fn look_at(&mut self, root: Option<Gd<Node>>) {
        let before = std::mem::take(&mut self.known);
        let Some(scene) = root.map(Scene::survey) else { return };
        let replicas = scene.replicas.iter().map(|replica| replica.clone().upcast());
        for mut node in replicas
            .chain(scene.networks.clone())
            .chain(scene.traffic.clone())
            .filter(|node| scene.shows(node))
        {
            let now = problems(&node, &scene);
            if before.get(&node.instance_id()) != Some(&now) {
                node.update_configuration_warnings();
            }
            self.known.insert(node.instance_id(), now);
        }
    }
}

/// Each gives the cause and the fix, in the form that the errors at run time have.
fn problems(node: &Gd<Node>, scene: &Scene) -> Vec<String> {
    let mut found = Vec::new();
    match node.clone().try_cast::<VehicleReplica>() {
        Ok(replica) => {
            let body = body::check(&replica, scene, &mut found);
            network::check_replica(&replica, scene, &mut found);
            links::check(&replica, body.as_ref(), &mut found);
            profile::check(&replica, &mut found);
            if let Some(body) = &body {
                values::check(&replica, body, scene, &mut found);
            }
        }
        Err(node) if !node.is_class("VehicleNetwork") => traffic::check(&node, scene, &mut found),
        Err(node) => network::check(&node, scene, &mut found),
    }
    found.extend(scene::check_thread(node));
    found
}

/// Adds the full stop, and a capital unless the first word is a name from the API.
fn sentence(problem: &str) -> String {
    let word = problem.split(' ').next().unwrap_or_default();
    let is_plain = word.chars().all(|letter| letter.is_ascii_lowercase());
    match problem.split_at_checked(1).filter(|_| is_plain) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => format!("{problem}."),
    }
}
