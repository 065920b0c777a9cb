//! Reading the driver's inputs on the authority, and writing them on replicas.

use godot::classes::VehicleBody3D;
use godot::prelude::*;
use vehicle_replica_core::controls::{
    Channel, ControlSample, ControlValues, Interpolation, MAX_CONTROLS,
};

use crate::synced_property::SyncedProperty;

/// Steering, engine force and brake: the largest magnitude and the precision of each.
const VEHICLE_RANGES: [(f64, f64); 3] = [(std::f64::consts::PI, 0.0005), (1e6, 0.1), (1e6, 0.01)];

/// A vehicle's controls, found on its nodes.
#[derive(Default)]
pub enum Controls {
    #[default]
    None,
    /// The three that every `VehicleBody3D` has.
    Vehicle(Gd<VehicleBody3D>, [Channel; 3]),
    Listed(Vec<Binding>),
}

pub struct Binding {
    owner: Gd<Node>,
    property: NodePath,
    kind: VariantType,
    channel: Channel,
}

impl Controls {
    /// Finds the `listed` properties. One that cannot be used is reported and left out.
    pub fn find(
        body: &Gd<Node3D>,
        listed: &Array<Option<Gd<SyncedProperty>>>,
        mut report: impl FnMut(String),
    ) -> Self {
        if listed.is_empty() {
            let channels = VEHICLE_RANGES.map(|(limit, precision)| {
                Channel::new(-limit, limit, precision, Interpolation::Linear)
                    .expect("the built-in ranges are sound")
            });
            return body
                .clone()
                .try_cast()
                .map_or(Self::None, |vehicle| Self::Vehicle(vehicle, channels));
        }
        let mut bindings: Vec<Binding> = Vec::new();
        for (index, property) in listed.iter_shared().enumerate() {
            let Some(property) = property else {
                report(format!(
                    "controls[{index}] is empty. Give it a SyncedProperty, or remove it"
                ));
                continue;
            };
            let path = property.bind().path.to_string();
            let used: usize = bindings.iter().map(Binding::width).sum();
            match Binding::find(body, &path, &property) {
                Ok(binding) if used + binding.width() <= MAX_CONTROLS => bindings.push(binding),
                Ok(_) => report(format!(
                    "control \"{path}\" is not sent: controls hold at most {MAX_CONTROLS} numbers. List fewer"
                )),
                Err(problem) => report(format!("control \"{path}\" is not sent: {problem}")),
            }
        }
        Self::Listed(bindings)
    }

    pub fn read(&self) -> ControlValues {
        match self {
            Self::None => ControlValues::default(),
            Self::Vehicle(body, channels) => {
                let values = [body.get_steering(), body.get_engine_force(), body.get_brake()];
                channels
                    .iter()
                    .zip(values)
                    .map(|(channel, value)| channel.quantise(value.into()))
                    .collect()
            }
            Self::Listed(bindings) => bindings.iter().flat_map(Binding::read).collect(),
        }
    }

    /// Writes `sample`, or puts the controls to rest.
    pub fn write(&self, sample: Option<&ControlSample>) {
        let mut index = 0;
        let mut next = |channel: &Channel| {
            index += 1;
            sample.map_or(channel.rest(), |sample| sample.value(index - 1, channel))
        };
        match self {
            Self::None => {}
            Self::Vehicle(body, [steering, engine, brake]) => {
                let mut body = body.clone();
                body.set_steering(next(steering) as f32);
                body.set_engine_force(next(engine) as f32);
                body.set_brake(next(brake) as f32);
            }
            Self::Listed(bindings) => bindings.iter().for_each(|binding| binding.write(&mut next)),
        }
    }
}

impl Binding {
    fn find(body: &Gd<Node3D>, path: &str, listed: &Gd<SyncedProperty>) -> Result<Self, String> {
        let (node, property) = path.split_once(':').unwrap_or(("", path));
        let owner = match node {
            "" => body.clone().upcast(),
            _ => body.get_node_or_null(node).ok_or_else(|| {
                format!("the body has no node \"{node}\". Write the path as \"property\" or \"Node:property\"")
            })?,
        };
        let property = NodePath::from(&format!(":{property}"));
        let kind = owner.get_indexed(&property).get_type();
        let channel = listed.bind().channel(kind).map_err(|problem| problem.to_string())?;
        let binding = Self { owner, property, kind, channel };
        match (kind, binding.width()) {
            (VariantType::NIL, _) => Err("there is no such property, or it is null. Check its spelling, and give it a type".into()),
            (_, 0) => Err("it is no float, int, bool, Vector2 or Vector3. List a property of one of those types".into()),
            _ => Ok(binding),
        }
    }

    fn width(&self) -> usize {
        match self.kind {
            VariantType::BOOL | VariantType::INT | VariantType::FLOAT => 1,
            VariantType::VECTOR2 => 2,
            VariantType::VECTOR3 => 3,
            _ => 0,
        }
    }

    fn read(&self) -> impl Iterator<Item = i32> {
        let value = if self.owner.is_instance_valid() {
            self.owner.get_indexed(&self.property)
        } else {
            Variant::nil()
        };
        let numbers = match value.get_type() {
            VariantType::VECTOR2 => {
                let Vector2 { x, y } = value.to();
                [x.into(), y.into(), 0.0]
            }
            VariantType::VECTOR3 => value.to::<Vector3>().to_array().map(f64::from),
            _ => [value.try_to_relaxed().unwrap_or(0.0), 0.0, 0.0],
        };
        numbers.into_iter().take(self.width()).map(|number| self.channel.quantise(number))
    }

    fn write(&self, mut next: impl FnMut(&Channel) -> f64) {
        let mut next = || next(&self.channel);
        let value = match self.kind {
            VariantType::BOOL => (next() > 0.5).to_variant(),
            VariantType::INT => (next().round() as i64).to_variant(),
            VariantType::VECTOR2 => Vector2::new(next() as real, next() as real).to_variant(),
            VariantType::VECTOR3 => {
                Vector3::new(next() as real, next() as real, next() as real).to_variant()
            }
            _ => next().to_variant(),
        };
        if self.owner.is_instance_valid() {
            self.owner.clone().set_indexed(&self.property, &value);
        }
    }
}
