//! A property of any plain type, which is sent whole whenever it changes.

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;

use super::binding::Property;

/// The deepest that arrays and dictionaries may be nested.
const MAX_DEPTH: u32 = 16;

pub struct Reliable {
    property: Property,
    pub path: GString,
}

impl Reliable {
    pub fn new(property: Property, path: &str) -> Result<Self, String> {
        if property.kind == VariantType::OBJECT || !is_plain(&property.get(), MAX_DEPTH) {
            return Err("it holds an object, and no object is ever made from network data. Send a path, a name or the numbers in it".into());
        }
        Ok(Self { property, path: path.into() })
    }

    /// Nothing if the value has come to hold an object.
    pub fn encode(&self) -> Option<PackedByteArray> {
        Some(self.property.get()).filter(|value| self.fits(value)).map(|value| var_to_bytes(&value))
    }

    /// The value in `bytes`, if it is plain data of the property's type.
    pub fn decode(&self, bytes: &[u8]) -> Option<Variant> {
        // The first byte is the type. Looking at it spares the engine most nonsense, which it logs.
        let typed = bytes.len() >= 8 && i32::from(bytes[0]) == self.property.kind.ord();
        typed.then(|| bytes_to_var(&bytes.into())).filter(|value| self.fits(value))
    }

    pub fn set(&self, value: &Variant) {
        self.property.set(value);
    }

    fn fits(&self, value: &Variant) -> bool {
        value.get_type() == self.property.kind && is_plain(value, MAX_DEPTH)
    }
}

fn is_plain(value: &Variant, depth: u32) -> bool {
    let inner = |value: Variant| depth > 0 && is_plain(&value, depth - 1);
    match value.get_type() {
        VariantType::OBJECT | VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => {
            false
        }
        VariantType::FLOAT => value.to::<f64>().is_finite(),
        VariantType::VECTOR3 => value.to::<Vector3>().is_finite(),
        VariantType::TRANSFORM3D => value.to::<Transform3D>().is_finite(),
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().all(inner),
        VariantType::DICTIONARY => {
            value.to::<AnyDictionary>().iter_shared().all(|(key, value)| inner(key) && inner(value))
        }
        _ => true,
    }
}
