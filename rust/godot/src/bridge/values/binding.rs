//! One listed property, as numbers.

use godot::prelude::*;
use vehicle_replica_core::glam::{DQuat, DVec4};
use vehicle_replica_core::model::{
    Channel, Easing, Field, Interpolation, Item, NamedField, ValueSample, Values,
};

use super::property::{Fault, Property};
use crate::resources::PropertySettings;

const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);

pub struct Binding {
    pub property: Property,
    /// Its path as listed.
    pub name: GString,
    pub item: Item,
    /// Whether it is a control that keeps its value with nobody at the controls.
    pub is_held: bool,
    channel: Channel,
    /// Whether it is sent as a quaternion.
    is_rotation: bool,
    easing: Easing,
}

impl Binding {
    pub fn new(
        property: Property,
        listed: &PropertySettings,
        is_control: bool,
    ) -> Result<Self, String> {
        let is_rotation = match property.kind {
            VariantType::QUATERNION | VariantType::BASIS => true,
            kind => kind == VariantType::VECTOR3 && listed.is_rotation,
        };
        let easing = match listed.interpolation {
            _ if property.is_whole() => Easing::Stepped,
            _ if listed.predicted => Easing::Predicted,
            Interpolation::None => Easing::Stepped,
            Interpolation::Linear | Interpolation::Angle => Easing::Smooth,
        };
        let range = |precision| match listed.is_unbounded(is_control) {
            true => (-Channel::widest(precision), Channel::widest(precision)),
            false => (listed.min, listed.max),
        };
        let channel = match property.kind {
            _ if is_rotation => Ok(ROTATION),
            VariantType::BOOL => Channel::new(0.0, 1.0, 1.0, Interpolation::None),
            _ if property.is_loose => {
                let is_unused = property.kind == VariantType::INT && listed.precision <= 0.0;
                let precision = if is_unused { 1.0 } else { listed.precision };
                let (min, max) = range(precision);
                Channel::loose(min, max, precision, listed.interpolation)
            }
            VariantType::INT => {
                let (min, max) = range(1.0);
                Channel::new(min, max, 1.0, Interpolation::None)
            }
            _ => {
                let (min, max) = range(listed.precision);
                Channel::new(min, max, listed.precision, listed.interpolation)
            }
        };
        let mut binding = Self {
            item: Item::listed(&listed.description(), 0),
            property,
            name: listed.path.as_str().into(),
            is_held: listed.held,
            channel: channel.map_err(|problem| problem.to_string())?,
            is_rotation,
            easing,
        };
        if binding.width() == 0 {
            return Err("it is no bool, number, vector of floats, colour or rotation. Switch on reliable to send any other type".into());
        }
        binding.item.width = binding.width();
        Ok(binding)
    }

    /// For a field of a recording. None if the property is of another size.
    pub fn recorded(property: Property, field: &NamedField) -> Option<Self> {
        let NamedField { ref path, item, channel, is_rotation, width, .. } = *field;
        let kinds = [VariantType::QUATERNION, VariantType::BASIS, VariantType::VECTOR3];
        let fits = !is_rotation || kinds.contains(&property.kind);
        let (name, easing) = (path.into(), Easing::Smooth);
        let binding = Self { property, name, item, is_held: false, channel, is_rotation, easing };
        (fits && width > 0 && binding.width() == width).then_some(binding)
    }

    pub fn named_field(&self) -> NamedField {
        let Self { item, channel, is_rotation, .. } = *self;
        let (path, width) = (self.name.to_string(), self.width());
        NamedField { path, item, offset: 0, channel, width, is_rotation }
    }

    pub fn width(&self) -> usize {
        match self.property.kind {
            _ if self.is_rotation => 4,
            VariantType::BOOL | VariantType::INT | VariantType::FLOAT => 1,
            VariantType::VECTOR2 => 2,
            VariantType::VECTOR3 => 3,
            VariantType::VECTOR4 | VariantType::COLOR => 4,
            _ => 0,
        }
    }

    /// Adds it with its heading, which is all there is of it while its node is away.
    pub fn read_item(&self, values: &mut Values) {
        if self.property.node().is_none() {
            return values.begin(self.item.away());
        }
        values.begin(self.item);
        self.read(values);
    }

    pub fn read(&self, values: &mut Values) {
        let value = self.property.read().unwrap_or_default();
        for number in self.numbers(&value) {
            if !number.is_finite() {
                self.property.note_fault(Fault::NotFinite);
            } else if !value.is_nil() && self.channel.clamps(number) {
                self.property
                    .note_fault(Fault::Clamped { value: number, range: self.channel.range() });
            }
            values.push(match value.get_type() {
                VariantType::INT => self.channel.quantise_integer(number),
                _ => self.channel.quantise(number),
            });
        }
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
            VariantType::VECTOR3 if self.is_rotation => {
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

    /// Writes the numbers of a sample from an index on, or with none the value at rest.
    pub fn write(&self, place: Option<(&ValueSample, usize)>) {
        self.property.set(&self.value(place));
    }

    /// Writes numbers that have been eased.
    pub fn show(&self, numbers: DVec4) {
        self.property.set(&self.variant_of(self.kind_for(false), numbers.to_array()));
    }

    pub fn field(&self) -> Field {
        let Self { channel, is_rotation, easing, .. } = *self;
        Field {
            channel,
            width: self.width(),
            is_rotation,
            is_whole: self.property.is_whole(),
            easing,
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
    pub fn value(&self, place: Option<(&ValueSample, usize)>) -> Variant {
        let is_integer = place.map(|(sample, index)| sample.is_integer(index, &self.channel));
        let kind = self.kind_for(is_integer.unwrap_or(self.property.kind == VariantType::INT));
        let rest = if self.is_rotation {
            DQuat::IDENTITY.into()
        } else {
            DVec4::splat(self.channel.rest())
        };
        self.variant_of(
            kind,
            place.map_or(rest, |(it, index)| self.field().read(it, index)).to_array(),
        )
    }

    /// The inverse of [`Binding::numbers`].
    pub fn variant(&self, numbers: [f64; 4]) -> Variant {
        let is_integer = self.property.is_loose
            && numbers[0].fract() == 0.0
            && self.property.get().get_type() == VariantType::INT;
        self.variant_of(self.kind_for(is_integer), numbers)
    }

    /// The type of a value, which for a script's number depends on whether that `is_integer`.
    fn kind_for(&self, is_integer: bool) -> VariantType {
        match self.property.is_loose {
            true if is_integer => VariantType::INT,
            true => VariantType::FLOAT,
            false => self.property.kind,
        }
    }

    fn variant_of(&self, kind: VariantType, numbers: [f64; 4]) -> Variant {
        let (number, part) = (|at: usize| numbers[at], |at: usize| numbers[at] as real);
        match (self.is_rotation, kind) {
            (true, kind) => {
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
