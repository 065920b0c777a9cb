//! Which properties a recording may write on a ghost.
//!
//! A file may come from anyone, and names its own paths. Through a node's `owner` or `multiplayer`, or
//! a shared resource, a path could reach the whole game. So the game's own scene has the say.

use std::ops::RangeInclusive;

use godot::prelude::*;

use crate::bridge::values::Property;
use crate::resources::{PropertySettings, SyncedProperty};

/// A `VehicleBody3D` sends these with no listing.
const VEHICLE_CONTROLS: [&str; 3] = ["steering", "engine_force", "brake"];
/// The engine's properties that only change how a node looks.
const LOOKS: [&str; 6] =
    ["visible", "transparency", "modulate", "emitting", "light_color", "light_energy"];
/// Those that move it, which are harmless only within a range.
const PLACES: [&str; 6] =
    ["position", "rotation", "rotation_degrees", "quaternion", "basis", "scale"];
const COMPONENTS: [&str; 8] = ["x", "y", "z", "w", "r", "g", "b", "a"];
/// For a number that the scene gives no range.
const ANY_NUMBER: RangeInclusive<f64> = -1e9..=1e9;

pub struct Permit<'a> {
    ghost: &'a Gd<Node>,
    bodies: &'a [Gd<Node3D>],
    /// The controls and synced properties of the first replica under the ghost.
    listed: Vec<PropertySettings>,
}

impl<'a> Permit<'a> {
    pub fn new(ghost: &'a Gd<Node>, bodies: &'a [Gd<Node3D>]) -> Self {
        let replicas = ghost.find_children_ex("*").type_("VehicleReplica").owned(false).done();
        let mut listed = Vec::new();
        for list in ["controls", "synced_properties"] {
            let list = replicas.front().map(|replica| replica.get(list)).unwrap_or_default();
            let list: Array<Option<Gd<SyncedProperty>>> = list.try_to().unwrap_or_default();
            listed.extend(list.iter_shared().flatten().map(|entry| entry.bind().settings()));
        }
        Self { ghost, bodies, listed }
    }

    /// The property at `path` if a file may write numbers to it, and their range.
    pub fn numbers(&self, path: &str) -> Option<(Property, RangeInclusive<f64>)> {
        let Some(listed) = self.listed.iter().find(|it| it.path == path) else {
            let control = self.find(path, |_, _| VEHICLE_CONTROLS.contains(&path));
            let property = control.or_else(|| self.unlisted(path, &[LOOKS, PLACES].concat()))?;
            return Some((property, ANY_NUMBER));
        };
        let property = self.find(path, |_, _| !listed.reliable)?;
        let has_range = !listed.is_rotation
            && ![VariantType::BOOL, VariantType::QUATERNION, VariantType::BASIS]
                .contains(&property.kind);
        Some((property, if has_range { listed.min..=listed.max } else { -1.0..=1.0 }))
    }

    /// The property at `path`, if a file may write any value of its type to it.
    pub fn reliable(&self, path: &str) -> Option<Property> {
        match self.listed.iter().find(|it| it.path == path) {
            Some(listed) => self.find(path, |_, _| listed.reliable),
            None => self.unlisted(path, &LOOKS),
        }
    }

    /// A scene that lists nothing, such as a bare model, offers its scripts' public variables and the
    /// `harmless` properties of the engine.
    fn unlisted(&self, path: &str, harmless: &[&str]) -> Option<Property> {
        if !self.listed.is_empty() {
            return None;
        }
        self.find(path, |node, property| match property.split_once(':') {
            None => harmless.contains(&property) || is_public_variable(node, property),
            // A part of an object or a dictionary may be shared with the rest of the game.
            Some((name, part)) => {
                (harmless.contains(&name) || is_public_variable(node, name))
                    && COMPONENTS.contains(&part)
                    && ![VariantType::OBJECT, VariantType::DICTIONARY]
                        .contains(&node.get(name).get_type())
            }
        })
    }

    /// Follows `path` from the first body that has it, within the ghost.
    fn find(&self, path: &str, is_allowed: impl Fn(&Gd<Node>, &str) -> bool) -> Option<Property> {
        self.bodies.iter().find_map(|body| {
            let (node, property) = Property::locate(body, path).ok()?;
            let is_within = node == *self.ghost || self.ghost.is_ancestor_of(&node);
            (is_within && is_allowed(&node, property)).then(|| Property::find(body, path).ok())?
        })
    }
}

/// Whether the script of `node` declares `name`, and not as its own business.
fn is_public_variable(node: &Gd<Node>, name: &str) -> bool {
    let Some(script) = node.get_script().filter(|_| !name.starts_with('_')) else { return false };
    let name = name.to_variant();
    script
        .get_script_property_list()
        .iter_shared()
        .any(|entry| entry.get("name").as_ref() == Some(&name))
}
