//! A recording's values and wheels, on the nodes of a ghost.

use std::cell::Cell;

use godot::prelude::*;
use vehicle_replica_core::model::{NamedField, ValueSample};
use vehicle_replica_core::record::Track;

use super::binding::Binding;
use super::wheels::WheelNode;
use super::{Property, Reliable};

/// Those of a track's values that the nodes have a place for.
pub struct RecordedValues {
    /// Each with the index of its first number in its item.
    fields: Vec<(Binding, usize)>,
    /// Each with the index of the value that it shows.
    reliable: Vec<(Reliable, Cell<Option<usize>>)>,
    /// Each with the angle that it has rolled by.
    wheels: Vec<(WheelNode, Cell<f64>)>,
}

impl RecordedValues {
    /// Follows each path from the first of `bodies` that has it. A file may come from anyone, so a
    /// path must stay within `ghost` and away from scripts.
    pub fn find(track: &Track, ghost: &Gd<Node>, bodies: &[Gd<Node3D>]) -> Self {
        let find = |path: &str| {
            bodies.iter().find_map(|body| {
                let (node, property) = Property::locate(body, path).ok()?;
                let is_within = node == *ghost || ghost.is_ancestor_of(&node);
                let is_code = property.split(':').any(|name| name == "script");
                (is_within && !is_code).then(|| Property::find(body, path).ok())?
            })
        };
        let field = |it: &NamedField| Some((Binding::recorded(find(&it.path)?, it)?, it.offset));
        let reliable =
            |path: &String| Some((Reliable::new(Some(find(path)?), path).ok()?, Cell::default()));
        let wheels = bodies.iter().map(WheelNode::find).find(|wheels| !wheels.is_empty());
        Self {
            fields: track.legend.fields.iter().filter_map(field).collect(),
            reliable: track.legend.reliable.iter().filter_map(reliable).collect(),
            wheels: wheels.into_iter().flatten().map(|it| (it, Cell::default())).collect(),
        }
    }

    /// Writes `sample`, which is `elapsed` seconds after the last.
    pub fn show(&self, sample: &ValueSample, elapsed: f64) {
        for (binding, offset) in &self.fields {
            if let Some(start) = sample.start_of(binding.item) {
                binding.write(Some((sample, start + offset)));
            }
        }
        for (index, (node, angle)) in self.wheels.iter().enumerate() {
            if let Some(wheel) = sample.wheel(index, sample.earlier.wheel_count()) {
                angle.set((angle.get() + wheel.spin * elapsed) % std::f64::consts::TAU);
                node.show(&wheel, angle.get());
            }
        }
    }

    /// Writes the reliable values that have changed by `time`.
    pub fn show_reliable(&self, track: &Track, time: f64) {
        for (property, shown) in &self.reliable {
            let index = track.reliable_at(property.listing().name, time);
            if let Some(index) = index.filter(|_| shown.replace(index) != index) {
                property.decode(&track.reliable[index].2).inspect(|value| property.set(value));
            }
        }
    }
}
