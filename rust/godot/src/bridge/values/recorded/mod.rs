//! A recording's values and wheels, on the nodes of a ghost.

mod permit;

use std::cell::Cell;

use godot::prelude::*;
use vehicle_replica_core::model::{NamedField, ValueSample};
use vehicle_replica_core::record::Track;

use self::permit::Permit;
use super::Reliable;
use super::binding::Binding;
use super::wheels::WheelNode;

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
    /// Follows each path from the first of `bodies` that has it, as far as a file may write there.
    pub fn find(track: &Track, ghost: &Gd<Node>, bodies: &[Gd<Node3D>]) -> Self {
        let permit = Permit::new(ghost, bodies);
        let field = |field: &NamedField| {
            let (property, range) = permit.numbers(&field.path)?;
            let field = field.within(*range.start(), *range.end())?;
            Some((Binding::recorded(property, &field)?, field.offset))
        };
        let reliable = |path: &String| {
            Some((Reliable::new(Some(permit.reliable(path)?), path).ok()?, Cell::default()))
        };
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
