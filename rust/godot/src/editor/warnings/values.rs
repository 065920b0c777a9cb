//! Mistakes in a replica's controls and synced properties.

use std::f64::consts::TAU;

use godot::prelude::*;
use vehicle_replica_core::model::Interpolation;

use super::scene::Scene;
use super::scripts::{self, Declaration};
use crate::bridge::{Layout, Property};
use crate::nodes::VehicleReplica;
use crate::resources::PropertySettings;

pub fn check(
    replica: &Gd<VehicleReplica>,
    body: &Gd<Node3D>,
    scene: &Scene,
    found: &mut Vec<String>,
) {
    let (controls, properties) = {
        let replica = replica.bind();
        (replica.controls.clone(), replica.synced_properties.clone())
    };
    let find = |path: &str| find(body, path, scene);
    let find_listed = |listed: &PropertySettings| find(&listed.path).map(Some);
    let layout =
        Layout::find_with(body, &controls, &properties, find_listed, |problem| found.push(problem));
    let is_served = replica.bind().authority_mode == VehicleReplica::SERVER;
    let may_list = || scripts::may_contain(scene.lineage(&replica.clone().upcast()), ".controls");
    found.extend(layout.server_problem().filter(|_| is_served && !may_list()));

    let mut paths = Vec::new();
    for (index, listed) in controls.iter_shared().chain(properties.iter_shared()).enumerate() {
        let Some(listed) = listed.map(|it| it.bind().settings()) else { continue };
        let Ok((owner, name)) = Property::locate(body, &listed.path) else { continue };
        let problem = if name.is_empty() {
            None
        } else if paths.contains(&listed.path) {
            Some("is listed twice. Remove one of the two".into())
        } else if owner == body.clone().upcast() && super::body::is_motion(body, name) {
            Some("is part of the body's motion, which is sent anyway. Remove it".into())
        } else if listed.is_unbounded(index < controls.len()) {
            None
        } else {
            find(&listed.path)
                .ok()
                .and_then(|property| check_range(&property, &owner, name, &listed))
        };
        found.extend(problem.map(|problem| format!("\"{}\" {problem}", listed.path)));
        paths.push(listed.path);
    }
    if controls.is_empty() && is_driven_by_script(replica, body, scene) {
        found.push("its body's script reads Input and applies forces, but controls is empty, so a replica coasts through crashes. Keep the inputs in variables, and list those in controls".into());
    }
}

/// `Property::find` for a scene whose scripts do not run. What cannot be known passes for a number.
fn find(body: &Gd<Node3D>, path: &str, scene: &Scene) -> Result<Property, String> {
    let unknown = || Ok(Property::stand_in(body, VariantType::FLOAT));
    let (owner, name) = match Property::locate(body, path) {
        Ok((owner, _)) if !scene.contains(&owner) => return unknown(),
        Ok(place) => place,
        Err(_) if may_come_later(body, path, scene) => return unknown(),
        Err(problem) => return Err(problem),
    };
    Property::find(body, path).or_else(|problem| {
        let variable = name.split(':').next().unwrap_or(name);
        match scripts::declaration(&owner, variable) {
            _ if name.starts_with("metadata/") => unknown(),
            Declaration::Variable(entry) => match number(&entry, "type") {
                kind if kind == 0 || variable != name => unknown(),
                kind => Ok(Property::stand_in(body, VariantType::from_ord(kind))),
            },
            Declaration::Unknown if !name.is_empty() => unknown(),
            // A resource that is assigned in code.
            _ if variable != name && has_property(&owner, variable) => {
                match owner.get(variable).try_to::<Option<Gd<Object>>>() {
                    Ok(_) => unknown(),
                    Err(_) => Err(problem),
                }
            }
            _ => Err(problem),
        }
    })
}

/// Whether the node that `path` names is outside the scene, or may be added by a script.
fn may_come_later(body: &Gd<Node3D>, path: &str, scene: &Scene) -> bool {
    let body = body.clone().upcast();
    let steps_up = path.split(['/', ':']).take_while(|step| *step == "..").count();
    path.starts_with('/')
        || steps_up >= scene.lineage(&body).count()
        || scripts::may_contain(scene.lineage(&body), "add_child(")
}

fn check_range(
    property: &Property,
    owner: &Gd<Node>,
    name: &str,
    listed: &PropertySettings,
) -> Option<String> {
    let PropertySettings { min, max, precision, .. } = *listed;
    let is_rotation = listed.is_rotation && property.kind == VariantType::VECTOR3;
    let is_ranged =
        !matches!(property.kind, VariantType::BOOL | VariantType::QUATERNION | VariantType::BASIS);
    if listed.reliable || is_rotation || !is_ranged || min >= max {
        return None;
    }
    let is_force = ["engine_force", "brake"].contains(&name)
        && (owner.is_class("VehicleBody3D") || owner.is_class("VehicleWheel3D"));
    let slack = precision.abs().max(1e-6);
    let beyond = numbers(&property.get())
        .into_iter()
        .chain(exported_range(owner, name).into_iter().flatten())
        .find(|value| *value < min - slack || *value > max + slack);
    let cause = match beyond {
        Some(value) => format!("can be {}", value as f32),
        None if is_force && max <= 1.0 => "is a force".into(),
        None if listed.interpolation == Interpolation::Angle && max - min < TAU - 0.01 => {
            "is an angle that goes right round".into()
        }
        None if property.kind != VariantType::INT && precision > max - min => {
            return Some("has a precision that is wider than its range. Make it finer".into());
        }
        None => return None,
    };
    Some(format!("{cause}, but is clamped to {min} to {max}. Widen its min_value and max_value"))
}

fn numbers(value: &Variant) -> Vec<f64> {
    let parts = match value.get_type() {
        VariantType::INT | VariantType::FLOAT => {
            return value.try_to_relaxed().into_iter().collect();
        }
        VariantType::VECTOR2 => value.to::<Vector2>().to_array().to_vec(),
        VariantType::VECTOR3 => value.to::<Vector3>().to_array().to_vec(),
        VariantType::VECTOR4 => value.to::<Vector4>().to_array().to_vec(),
        VariantType::COLOR => {
            let Color { r, g, b, a } = value.to();
            vec![r, g, b, a]
        }
        _ => Vec::new(),
    };
    parts.into_iter().map(f64::from).collect()
}

/// The bounds of a variable's `@export_range`.
fn exported_range(owner: &Gd<Node>, name: &str) -> Option<[f64; 2]> {
    const RANGE_HINT: i32 = 1;
    let Declaration::Variable(entry) = scripts::declaration(owner, name) else { return None };
    let hint =
        entry.get("hint_string").filter(|_| number(&entry, "hint") == RANGE_HINT)?.to_string();
    let unit = if hint.contains("radians") { 1f64.to_radians() } else { 1.0 };
    let mut bounds = hint.split(',').map(|bound| Some(bound.trim().parse::<f64>().ok()? * unit));
    Some([bounds.next()??, bounds.next()??])
}

fn is_driven_by_script(replica: &Gd<VehicleReplica>, body: &Gd<Node3D>, scene: &Scene) -> bool {
    // A sphere car's script is on the node that has both the body and the replica.
    let scripted = || [Some(body.clone().upcast()), replica.get_parent()].into_iter().flatten();
    let has = |code: &str| scripts::contain(scripted(), code);
    body.is_class("RigidBody3D")
        && !body.is_class("VehicleBody3D")
        && has("Input.")
        && ["apply_force(", "apply_central_force(", "apply_torque("].into_iter().any(has)
        && !scripts::may_contain(scene.lineage(&replica.clone().upcast()), "controls")
}

fn has_property(node: &Gd<Node>, name: &str) -> bool {
    let named = |entry: VarDictionary| entry.get("name").is_some_and(|own| own.to_string() == name);
    node.get_property_list().iter_shared().any(named)
}

fn number(entry: &VarDictionary, key: &str) -> i32 {
    entry.get(key).and_then(|value| value.try_to().ok()).unwrap_or(0)
}
