//! A property of any plain type, which is sent whole whenever it changes.

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use vehicle_replica_core::model::{Flaw, MAX_DEPTH, PropertyName, property_name};
use vehicle_replica_core::roster::Listing;

use super::property::{Fault, Property};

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
        let property = self.property.as_ref()?;
        let value = property.read()?;
        if !is_within(&value, MAX_DEPTH) {
            property.note_fault(Fault::TooDeep);
            return None;
        }
        Some(var_to_bytes(&value))
    }

    /// The value in `bytes`, which the core has checked, if it is of the property's type.
    pub fn decode(&self, bytes: &[u8]) -> Option<Variant> {
        let value = bytes_to_var(&crate::packed::from_slice(bytes));
        self.property.as_ref().is_none_or(|it| it.fits(value.get_type())).then_some(value)
    }

    pub fn set(&self, value: &Variant) {
        let Some(property) = &self.property else { return };
        let original = property.original.take().unwrap_or_else(|| property.get());
        property.original.replace(Some(original));
        property.set(value);
    }

    /// Undoes all calls of [`Reliable::set`].
    pub fn restore(&self) {
        if let Some(property) = &self.property {
            property.original.take().inspect(|original| property.set(original));
        }
    }
}

/// Whether containers are nested at most `depth` deep. For one that holds itself, the engine would log
/// a thousand errors.
fn is_within(value: &Variant, depth: u32) -> bool {
    let inner = |value: Variant| depth > 0 && is_within(&value, depth - 1);
    match value.get_type() {
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().all(inner),
        VariantType::DICTIONARY => {
            value.to::<AnyDictionary>().iter_shared().all(|(key, value)| inner(key) && inner(value))
        }
        _ => true,
    }
}
