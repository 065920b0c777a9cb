//! One listed property, as numbers.

use godot::prelude::*;
use vehicle_replica_core::glam::{DQuat, DVec4};
use vehicle_replica_core::model::{Channel, Interpolation, ValueSample, Values};
use vehicle_replica_core::vehicle::Field;

use crate::resources::PropertySettings;

const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);

/// A property of a node, which may be freed at any time.
pub struct Property {
    owner: Gd<Node>,
    path: NodePath,
    pub kind: VariantType,
}

impl Property {
    /// The node that `path` leads to, and the rest of the path.
    pub fn locate<'a>(body: &Gd<Node3D>, path: &'a str) -> Result<(Gd<Node>, &'a str), String> {
        let (node, property) = path.split_once(':').unwrap_or(("", path));
        let owner = match node {
            "" => body.clone().upcast(),
            _ => body.get_node_or_null(node).ok_or_else(|| {
                format!("the body has no node \"{node}\". Write the path as \"property\" or \"Node:property\"")
            })?,
        };
        Ok((owner, property))
    }

    /// A property with a type and no value, for a script that is not running.
    #[cfg(feature = "editor")]
    pub fn stand_in(body: &Gd<Node3D>, kind: VariantType) -> Self {
        Self { owner: body.clone().upcast(), path: NodePath::default(), kind }
    }

    pub fn find(body: &Gd<Node3D>, path: &str) -> Result<Self, String> {
        let (owner, property) = Self::locate(body, path)?;
        if property.is_empty() {
            return Err(
                "it names no property. Write the path as \"property\" or \"Node:property\"".into(),
            );
        }
        let path = NodePath::from(&format!(":{property}"));
        match owner.get_indexed(&path).get_type() {
            VariantType::NIL => Err(
                "there is no such property, or it is null. Check its spelling, and give it a type"
                    .into(),
            ),
            kind => Ok(Self { owner, path, kind }),
        }
    }

    pub fn get(&self) -> Variant {
        if self.owner.is_instance_valid() {
            self.owner.get_indexed(&self.path)
        } else {
            Variant::nil()
        }
    }

    pub fn set(&self, value: &Variant) {
        if self.owner.is_instance_valid() {
            self.owner.clone().set_indexed(&self.path, value);
        }
    }
}

pub struct Binding {
    pub property: Property,
    /// Its path as listed.
    pub name: GString,
    channel: Channel,
    /// For a rotation, which is sent as a quaternion: whether it is interpolated.
    rotation: Option<bool>,
}

impl Binding {
    pub fn new(property: Property, listed: &PropertySettings) -> Result<Self, String> {
        let rotation = match property.kind {
            VariantType::QUATERNION | VariantType::BASIS => {
                Some(listed.interpolation != Interpolation::None)
            }
            VariantType::VECTOR3 if listed.is_rotation => Some(true),
            _ => None,
        };
        let channel = match property.kind {
            _ if rotation.is_some() => Ok(ROTATION),
            VariantType::BOOL => Channel::new(0.0, 1.0, 1.0, Interpolation::None),
            VariantType::INT => Channel::new(listed.min, listed.max, 1.0, Interpolation::None),
            _ => Channel::new(listed.min, listed.max, listed.precision, listed.interpolation),
        };
        let binding = Self {
            property,
            name: listed.path.as_str().into(),
            channel: channel.map_err(|problem| problem.to_string())?,
            rotation,
        };
        if binding.width() == 0 {
            return Err("it is no bool, number, vector, colour or rotation. Switch on reliable to send any other type".into());
        }
        Ok(binding)
    }

    pub fn width(&self) -> usize {
        match self.property.kind {
            _ if self.rotation.is_some() => 4,
            VariantType::BOOL | VariantType::INT | VariantType::FLOAT => 1,
            VariantType::VECTOR2 => 2,
            VariantType::VECTOR3 => 3,
            VariantType::VECTOR4 | VariantType::COLOR => 4,
            _ => 0,
        }
    }

    pub fn read(&self, values: &mut Values) {
        let numbers = self.numbers(&self.property.get());
        numbers.for_each(|number| values.push(self.channel.quantise(number)));
    }

    /// The numbers that `value` is made of.
    pub fn numbers(&self, value: &Variant) -> impl Iterator<Item = f64> + use<> {
        let turn = |basis: Basis| {
            crate::bridge::convert::pose(
                &Transform3D::new(basis, Vector3::ZERO),
                Default::default(),
            )
            .rotation
            .to_array()
        };
        let numbers = match value.get_type() {
            VariantType::VECTOR2 => {
                [value.to::<Vector2>().x, value.to::<Vector2>().y, 0.0, 0.0].map(f64::from)
            }
            VariantType::VECTOR3 if self.rotation.is_some() => {
                turn(Basis::from_euler(EulerOrder::YXZ, value.to()))
            }
            VariantType::VECTOR3 => {
                crate::bridge::convert::to_core(value.to()).extend(0.0).to_array()
            }
            VariantType::VECTOR4 => value.to::<Vector4>().to_array().map(f64::from),
            VariantType::BASIS => turn(value.to()),
            VariantType::QUATERNION => {
                let Quaternion { x, y, z, w } = value.to();
                [x, y, z, w].map(f64::from)
            }
            VariantType::COLOR => {
                let Color { r, g, b, a } = value.to();
                [r, g, b, a].map(f64::from)
            }
            VariantType::BOOL => [u8::from(value.booleanize()).into(), 0.0, 0.0, 0.0],
            _ => [value.try_to_relaxed().unwrap_or(0.0), 0.0, 0.0, 0.0],
        };
        numbers.into_iter().take(self.width())
    }

    /// Writes the numbers from `index` on, or with no sample the value at rest. Returns the next
    /// index.
    pub fn write(&self, sample: Option<&ValueSample>, index: usize) -> usize {
        self.property.set(&self.value(sample, index));
        index + self.width()
    }

    pub fn field(&self) -> Field {
        let is_whole = matches!(self.property.kind, VariantType::BOOL | VariantType::INT);
        Field {
            channel: self.channel,
            width: self.width(),
            is_rotation: self.rotation.is_some(),
            is_whole,
        }
    }

    /// Adds `change` to the numbers that the property is made of.
    pub fn add(&self, mut change: [f64; 4]) {
        change
            .iter_mut()
            .zip(self.numbers(&self.property.get()))
            .for_each(|(sum, now)| *sum += now);
        self.property.set(&self.variant(change));
    }

    /// The value that [`Binding::write`] writes.
    pub fn value(&self, sample: Option<&ValueSample>, index: usize) -> Variant {
        self.variant(match (sample, self.rotation) {
            (None, Some(_)) => DQuat::IDENTITY.to_array(),
            (None, None) => [self.channel.rest(); 4],
            (Some(sample), Some(interpolated)) => sample.rotation(index, interpolated).to_array(),
            (Some(sample), None) => {
                std::array::from_fn(|at| sample.value(index + at, &self.channel))
            }
        })
    }

    /// The inverse of [`Binding::numbers`].
    pub fn variant(&self, numbers: [f64; 4]) -> Variant {
        let (number, part) = (|at: usize| numbers[at], |at: usize| numbers[at] as real);
        match (self.rotation, self.property.kind) {
            (Some(_), kind) => {
                let turn = DVec4::from(numbers).normalize_or(DVec4::W);
                let [x, y, z, w] = turn.to_array().map(|part| part as real);
                let turn = Quaternion::new(x, y, z, w);
                match kind {
                    VariantType::QUATERNION => turn.to_variant(),
                    VariantType::BASIS => Basis::from_quaternion(turn).to_variant(),
                    _ => turn.get_euler().to_variant(),
                }
            }
            (_, VariantType::BOOL) => (number(0) > 0.5).to_variant(),
            (_, VariantType::INT) => (number(0).round() as i64).to_variant(),
            (_, VariantType::VECTOR2) => Vector2::new(part(0), part(1)).to_variant(),
            (_, VariantType::VECTOR3) => Vector3::new(part(0), part(1), part(2)).to_variant(),
            (_, VariantType::VECTOR4) => {
                Vector4::new(part(0), part(1), part(2), part(3)).to_variant()
            }
            (_, VariantType::COLOR) => {
                Color::from_rgba(part(0), part(1), part(2), part(3)).to_variant()
            }
            _ => number(0).to_variant(),
        }
    }
}
