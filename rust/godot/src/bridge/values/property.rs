//! A listed property on its node.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::global::type_string;
use godot::prelude::*;
use vehicle_replica_core::model::Flaw;

/// Why a property's value cannot be sent as it is.
#[derive(Clone, Copy)]
pub enum Fault {
    /// It has changed from the first type to the second.
    Retyped(VariantType, VariantType),
    NotFinite,
    TooDeep,
    Clamped {
        value: f64,
        range: (f64, f64),
    },
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Retyped(first, second) => {
                let [first, second] = [first, second].map(|kind| type_string(kind.ord().into()));
                write!(
                    out,
                    "it has changed its type from {first} to {second}. Give the variable a type"
                )
            }
            Self::Clamped { value, range: (min, max) } => {
                let [value, min, max] = [value, min, max].map(|it| (it * 1e6).round() / 1e6);
                write!(
                    out,
                    "is {value}, but is clamped to {min} to {max}. Widen its min_value and max_value"
                )
            }
            Self::TooDeep => Flaw::TooDeep.fmt(out),
            Self::NotFinite => out.write_str(
                "it is NAN or INF, so its value at rest goes instead. Find where that comes from",
            ),
        }
    }
}

/// A property of a node, which may be freed at any time.
#[derive(Clone)]
pub struct Property {
    /// Shared, since the handle of a freed node cannot be copied.
    owner: Rc<Gd<Node>>,
    path: NodePath,
    /// The type that it had when it was first found.
    pub kind: VariantType,
    /// Whether it is a script's number, which may be an `int` now and a `float` later.
    pub is_loose: bool,
    fault: Cell<Option<Fault>>,
    /// For a reliable one: what it was before another peer's value first came.
    pub(super) original: RefCell<Option<Variant>>,
}

impl Property {
    /// The node that `path` leads to, and the rest of the path.
    pub fn locate<'a>(body: &Gd<Node3D>, path: &'a str) -> Result<(Gd<Node>, &'a str), String> {
        let (node, property) = path.split_once(':').unwrap_or(("", path));
        let owner = match node {
            "" => body.clone().upcast(),
            _ => body.get_node_or_null(node).ok_or_else(|| {
                format!("the body has no node \"{node}\". Write the path as \"property\" or \"Node:property\", and a part of the body's own as \":property:part\"")
            })?,
        };
        Ok((owner, property))
    }

    /// A property with a type and no value, for a script that is not running.
    #[cfg(feature = "editor")]
    pub fn stand_in(body: &Gd<Node3D>, kind: VariantType) -> Self {
        Self {
            owner: Rc::new(body.clone().upcast()),
            path: NodePath::default(),
            kind,
            is_loose: false,
            fault: Cell::default(),
            original: RefCell::default(),
        }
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
            kind => {
                let name = property.split(':').next().unwrap_or(property);
                let getter = ClassDb::singleton()
                    .class_get_property_getter(&StringName::from(&owner.get_class()), name);
                let is_loose = is_number(kind) && getter.is_empty();
                Ok(Self {
                    owner: Rc::new(owner),
                    path,
                    kind,
                    is_loose,
                    fault: Cell::default(),
                    original: RefCell::default(),
                })
            }
        }
    }

    /// The instance id of its node, unless that has been freed.
    pub fn node(&self) -> Option<u64> {
        self.owner.is_instance_valid().then(|| self.owner.instance_id().to_i64() as u64)
    }

    pub fn is_in_tree(&self) -> bool {
        self.owner.is_instance_valid() && self.owner.is_inside_tree()
    }

    /// Whether `path` from `body` still leads to its node.
    pub fn is_at(&self, body: &Gd<Node3D>, path: &str) -> bool {
        self.owner.is_instance_valid()
            && Self::locate(body, path).is_ok_and(|(node, _)| node == *self.owner)
    }

    /// Whether it can never hold a fraction.
    pub fn is_whole(&self) -> bool {
        !self.is_loose && matches!(self.kind, VariantType::BOOL | VariantType::INT)
    }

    /// Whether it can hold a value of this type.
    pub fn fits(&self, kind: VariantType) -> bool {
        kind == self.kind || (self.is_loose && is_number(kind))
    }

    /// Its value, for sending. None if its node has been freed, or it has changed its type.
    pub fn read(&self) -> Option<Variant> {
        let value = self.owner.is_instance_valid().then(|| self.get())?;
        if !self.fits(value.get_type()) {
            self.note_fault(Fault::Retyped(self.kind, value.get_type()));
            return None;
        }
        Some(value)
    }

    pub fn note_fault(&self, fault: Fault) {
        self.fault.set(Some(fault));
    }

    /// What has been wrong with it since the last call.
    pub fn take_fault(&self) -> Option<Fault> {
        self.fault.take()
    }

    pub fn get(&self) -> Variant {
        if self.owner.is_instance_valid() {
            self.owner.get_indexed(&self.path)
        } else {
            Variant::nil()
        }
    }

    /// A value that it has already is not set again, which spares the game's setter.
    pub fn set(&self, value: &Variant) {
        let now = self.get();
        let is_same = now.get_type() == value.get_type() && now == *value;
        if !is_same && self.owner.is_instance_valid() {
            Gd::clone(&self.owner).set_indexed(&self.path, value);
        }
    }
}

fn is_number(kind: VariantType) -> bool {
    matches!(kind, VariantType::INT | VariantType::FLOAT)
}
