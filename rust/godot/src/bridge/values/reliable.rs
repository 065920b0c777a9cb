//! A property of any plain type, which is sent whole whenever it changes.

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use vehicle_replica_core::model::{PropertyName, property_name};
use vehicle_replica_core::roster::Listing;
use vehicle_replica_core::wire::Flaw;

use super::property::Property;

pub struct Reliable {
    /// None while this peer lacks its node. The host still passes its values on.
    pub(super) property: Option<Property>,
    pub path: GString,
    name: PropertyName,
}

impl Reliable {
    pub fn new(property: Option<Property>, path: &str) -> Result<Self, String> {
        if property.as_ref().is_some_and(|it| it.kind == VariantType::OBJECT) {
            return Err(Flaw::Object.to_string());
        }
        Ok(Self { property, path: path.into(), name: property_name(path) })
    }

    pub fn listing(&self) -> Listing {
        Listing { name: self.name, node: self.property.as_ref().and_then(Property::node) }
    }

    /// None if there is no value to send.
    pub fn encode(&self) -> Option<PackedByteArray> {
        Some(var_to_bytes(&self.property.as_ref()?.read()?))
    }

    /// The value in `bytes`, which the core has checked, if it is of the property's type.
    pub fn decode(&self, bytes: &[u8]) -> Option<Variant> {
        let value = bytes_to_var(&bytes.into());
        self.property.as_ref().is_none_or(|it| it.fits(value.get_type())).then_some(value)
    }

    pub fn set(&self, value: &Variant) {
        self.property.iter().for_each(|property| property.set(value));
    }
}
