//! All that travels with a vehicle's pose: its controls, its wheels and the game's own properties, in
//! that order. The core adds its own items after those.

mod binding;
mod commands;
mod property;
mod recorded;
mod reliable;
mod wheels;

use godot::classes::VehicleBody3D;
use godot::prelude::*;
use vehicle_replica_core::glam::DVec4;
use vehicle_replica_core::model::{
    Channel, Easing, Field, Interpolation, Item, Legend, NamedField, ValueSample, Values, Wheel,
};
use vehicle_replica_core::wire::MAX_RELIABLE_VALUES;

use super::direct::{Live, VehicleCalls};
use crate::resources::{PropertySettings, SyncedProperty};
use binding::Binding;
pub use property::{Fault, Property};
pub use recorded::RecordedValues;
pub use reliable::Reliable;
pub use wheels::{WheelNode, WheelState};

pub type Listed = Array<Option<Gd<SyncedProperty>>>;

/// The most numbers of a vehicle's controls, wheels and properties.
const ROOM: usize = 96;

/// A `VehicleBody3D`'s steering, engine force and brake.
const VEHICLE_CONTROLS: [Channel; 3] = [
    Channel::symmetric(std::f64::consts::PI, 0.002, Interpolation::Linear),
    Channel::symmetric(1e6, 1.0, Interpolation::Linear),
    Channel::symmetric(1e6, 0.05, Interpolation::Linear),
];

/// The place of the brake among those. It is held, so that a parked car stays on its hill.
const BRAKE: usize = 2;

/// A vehicle's values, found on its nodes.
#[derive(Default)]
pub struct Layout {
    /// The body, if its own three controls are used.
    vehicle: Option<Gd<VehicleBody3D>>,
    controls: Vec<Binding>,
    wheels: Vec<WheelNode>,
    properties: Vec<Binding>,
    pub reliable: Vec<Reliable>,
    /// What is listed and has not been found.
    missing: Vec<Item>,
    /// How many numbers there are, and one for each that is missing.
    width: usize,
    /// How many children the body had.
    children: i32,
}

impl Layout {
    /// Finds the listed properties. One that cannot be used is reported and left out. One that this
    /// layout has keeps its type, and may lose its node.
    pub fn find_again(
        &self,
        body: &Gd<Node3D>,
        (controls, properties): (&Listed, &Listed),
        report: impl FnMut(String),
    ) -> Self {
        let find = |listed: &PropertySettings| {
            let path = listed.path.as_str();
            let known = self.all().find(|(name, it)| **name == path && it.is_at(body, path));
            match known.map_or_else(|| Property::find(body, path), |(_, it)| Ok(it.clone())) {
                Err(_) if listed.reliable && self.reliable.iter().any(|it| it.path == path) => {
                    Ok(None)
                }
                Err(problem) => {
                    let old = self.all().find(|(name, _)| **name == path);
                    old.map(|(_, it)| Some(it.clone())).ok_or(problem)
                }
                Ok(found) => Ok(Some(found)),
            }
        };
        Self::find_with(body, controls, properties, find, report)
    }

    /// The same, with another way to `find` a property. That gives none for one that is known to be away.
    pub fn find_with(
        body: &Gd<Node3D>,
        controls: &Listed,
        properties: &Listed,
        find: impl Fn(&PropertySettings) -> Result<Option<Property>, String>,
        mut report: impl FnMut(String),
    ) -> Self {
        let vehicle = body.clone().try_cast::<VehicleBody3D>().ok().filter(|_| controls.is_empty());
        let mut layout =
            Self { width: if vehicle.is_some() { 3 } else { 0 }, vehicle, ..Self::default() };
        layout.children = body.get_child_count();
        for (list, name) in [(controls, "controls"), (properties, "synced_properties")] {
            let is_control = name == "controls";
            if !is_control {
                layout.wheels = WheelNode::find(body);
                layout.wheels.truncate((ROOM - layout.width) / 4);
                layout.width += layout.wheels.len() * 4;
            }
            for (index, listed) in list.iter_shared().enumerate() {
                let Some(listed) = listed else {
                    report(format!(
                        "{name}[{index}] is empty. Give it a SyncedProperty, or remove it"
                    ));
                    continue;
                };
                let mut listed = listed.bind().settings();
                listed.held |= body.is_class("VehicleBody3D") && listed.path == "brake";
                if let Some(number) = listed.unknown_interpolation {
                    report(format!(
                        "\"{}\" in {name} has the interpolation {number}, so a linear one is used. Set it to one of SyncedProperty's constants",
                        listed.path
                    ));
                }
                let (found, missing) =
                    find(&listed).map_or_else(|it| (None, Some(it)), |it| (it, None));
                if missing.is_some() && !listed.reliable && layout.width < ROOM {
                    layout.missing.push(Item::listed(&listed.description(), 0));
                    layout.width += 1;
                }
                let added = layout.add(found, &listed, is_control);
                if let Some(problem) = missing.or(added.err()) {
                    report(format!("\"{}\" in {name} is not sent: {problem}", listed.path));
                }
            }
        }
        layout
    }

    fn add(
        &mut self,
        property: Option<Property>,
        listed: &PropertySettings,
        is_control: bool,
    ) -> Result<(), String> {
        if listed.reliable && is_control {
            return Err(
                "a control cannot be reliable. Switch that off, or move it to synced_properties"
                    .into(),
            );
        } else if listed.reliable && self.reliable.len() == MAX_RELIABLE_VALUES {
            return Err(format!(
                "at most {MAX_RELIABLE_VALUES} are reliable. Put several into one Dictionary"
            ));
        } else if listed.reliable {
            self.reliable.push(Reliable::new(property, &listed.path)?);
            return Ok(());
        }
        let Some(property) = property else { return Ok(()) };
        let binding = Binding::new(property, listed, is_control)?;
        if self.width + binding.width() > ROOM {
            return Err(format!(
                "a vehicle has room for {ROOM} numbers, 4 of them for each wheel. List fewer, or make some reliable"
            ));
        }
        self.width += binding.width();
        if is_control { &mut self.controls } else { &mut self.properties }.push(binding);
        Ok(())
    }

    /// Whether a wheel may have come or gone since it was found.
    pub fn has_other_wheels(&self, body: &Gd<Node3D>) -> bool {
        body.get_child_count() != self.children || self.wheels.iter().any(WheelNode::is_gone)
    }

    /// Whether a listed node is away, and so may have come since.
    pub fn lacks_nodes(&self) -> bool {
        !self.missing.is_empty()
            || self.reliable.iter().any(|it| it.property.is_none())
            || self.all().any(|(_, property)| !property.is_in_tree())
    }

    /// Whether its properties are those of `other`, in the same order.
    pub fn has_properties_of(&self, other: &Self) -> bool {
        self.properties.iter().map(|it| it.item).eq(other.properties.iter().map(|it| it.item))
    }

    /// What has been wrong with each property since the last call, by its path.
    pub fn take_faults(&self) -> impl Iterator<Item = (&GString, Fault)> {
        self.all().filter_map(|(path, property)| Some((path, property.take_fault()?)))
    }

    fn all(&self) -> impl Iterator<Item = (&GString, &Property)> {
        let numbers =
            self.controls.iter().chain(&self.properties).map(|it| (&it.name, &it.property));
        numbers.chain(self.reliable.iter().filter_map(|it| Some((&it.path, it.property.as_ref()?))))
    }

    /// Whether the game has listed any value, rather than only have a `VehicleBody3D`'s own.
    pub fn has_listed_values(&self) -> bool {
        !(self.controls.is_empty() && self.properties.is_empty() && self.reliable.is_empty())
    }

    pub fn has_predicted_values(&self) -> bool {
        self.fields().any(|(_, field)| field.easing == Easing::Predicted)
    }

    /// All values, which were `before` when they were last read.
    pub fn read(&self, before: &Values, standing: bool) -> Values {
        let mut values = Values::default();
        if self.vehicle.is_some() {
            values.begin(Item::CONTROLS);
            self.read_own_controls(&mut values);
        }
        self.controls.iter().for_each(|binding| binding.read_item(&mut values));
        if !self.wheels.is_empty() {
            let (item, old) = (self.wheels_item(), before.of(self.wheels_item()));
            values.begin(item);
            for (index, wheel) in self.wheels.iter().enumerate() {
                values.extend(wheel.read(standing).quantise(old.map(|old| &old[index * 4..])));
            }
        }
        self.properties.iter().for_each(|binding| binding.read_item(&mut values));
        self.missing.iter().for_each(|item| values.begin(*item));
        values
    }

    fn read_own_controls(&self, values: &mut Values) {
        let body = self.vehicle.as_ref().and_then(Live::new);
        let numbers = body.map(|it| [it.get_steering(), it.get_engine_force(), it.get_brake()]);
        let numbers = VEHICLE_CONTROLS.iter().zip(numbers.unwrap_or_default());
        values.extend(numbers.map(|(channel, number)| channel.quantise(number)));
    }

    /// Whether its controls are a `VehicleBody3D`'s own, which run no game code when they are set.
    pub fn has_own_controls(&self) -> bool {
        self.vehicle.is_some()
    }

    /// It puts those to rest that are not in `sample`, and all if that coasts, unless they are held.
    pub fn write_controls(&self, sample: Option<&ValueSample>) {
        self.write_controls_from(|item| sample.zip(sample?.start_of(item)));
    }

    /// `find` is asked for each of their items in turn, and says where its numbers begin.
    fn write_controls_from<'a>(
        &self,
        mut find: impl FnMut(Item) -> Option<(&'a ValueSample, usize)>,
    ) {
        if let Some(body) = self.vehicle.as_ref().and_then(Live::new) {
            let found = find(Item::CONTROLS);
            let control = |at| match found {
                Some((it, start)) if at == BRAKE || !it.coasting => {
                    Some(it.value(start + at, &VEHICLE_CONTROLS[at]))
                }
                _ => (at != BRAKE).then_some(0.0),
            };
            let changed = |at, now: f64| control(at).filter(|it| *it as real != now as real);
            if let Some(angle) = changed(0, body.get_steering()) {
                body.set_steering(angle);
            }
            if let Some(force) = changed(1, body.get_engine_force()) {
                body.set_engine_force(force);
            }
            if let Some(brake) = changed(BRAKE, body.get_brake()) {
                body.set_brake(brake);
            }
        }
        for binding in &self.controls {
            match find(binding.item) {
                None if binding.is_held => {}
                found => binding.write(found.filter(|(it, _)| binding.is_held || !it.coasting)),
            }
        }
    }

    /// `ease` takes a property's number and field, and the start of its numbers. It says what to show
    /// unless that is just what is in the sample. One that is not in it is left as it is.
    pub fn write_properties(
        &self,
        sample: &ValueSample,
        ease: impl Fn(usize, &Field, usize) -> Option<DVec4>,
    ) {
        for (index, binding) in self.properties.iter().enumerate() {
            let Some(start) = sample.start_of(binding.item) else { continue };
            match ease(index, &binding.field(), start) {
                Some(numbers) => binding.show(numbers),
                None => binding.write(Some((sample, start))),
            }
        }
    }

    /// A wheel as in `sample` if that has the same wheels, and else as the local physics has it.
    pub fn wheel(
        &self,
        index: usize,
        sample: Option<&ValueSample>,
        standing: bool,
    ) -> Option<Wheel> {
        let (node, sample) = (self.wheels.get(index)?, sample.filter(|sample| !sample.coasting));
        let sent = sample.and_then(|sample| sample.wheel(index, self.wheels.len()));
        sent.or_else(|| Some(node.read(standing)))
    }

    /// What a recording must say of its values.
    pub fn legend(&self) -> Legend {
        let own = self.vehicle.iter().flat_map(|_| 0..3).map(|offset| NamedField {
            path: ["steering", "engine_force", "brake"][offset].into(),
            item: Item::CONTROLS,
            offset,
            channel: VEHICLE_CONTROLS[offset],
            width: 1,
            is_rotation: false,
        });
        let listed = self.controls.iter().chain(&self.properties).map(Binding::named_field);
        Legend {
            fields: own.chain(listed).collect(),
            reliable: self.reliable.iter().map(|it| it.path.to_string()).collect(),
        }
    }

    fn wheels_item(&self) -> Item {
        Item::wheels(self.wheels.len())
    }

    /// How many numbers its controls are.
    fn control_width(&self) -> usize {
        self.control_items().map(|item| item.width).sum()
    }

    fn control_items(&self) -> impl Iterator<Item = Item> {
        let own = self.vehicle.as_ref().map(|_| Item::CONTROLS);
        own.into_iter().chain(self.controls.iter().map(|binding| binding.item))
    }
}
