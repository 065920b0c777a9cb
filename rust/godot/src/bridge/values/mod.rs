//! All that travels with a vehicle's pose: its controls, its wheels and the game's own properties, in
//! that order. The core adds the poses of its attached bodies.

mod binding;
mod commands;
mod property;
mod reliable;
mod wheels;

use godot::classes::VehicleBody3D;
use godot::prelude::*;
use vehicle_replica_core::glam::DVec4;
use vehicle_replica_core::model::{
    Channel, Easing, Field, Interpolation, MAX_VALUES, ValueSample, Values, Wheel,
};
use vehicle_replica_core::vehicle::PART_WIDTH;
use vehicle_replica_core::wire::MAX_RELIABLE_VALUES;

use super::direct::{Live, VehicleCalls};
use crate::resources::{PropertySettings, SyncedProperty};
use binding::Binding;
use property::Fault;
pub use property::Property;
pub use reliable::Reliable;
use wheels::WheelNode;
pub use wheels::WheelState;

pub type Listed = Array<Option<Gd<SyncedProperty>>>;

/// A `VehicleBody3D`'s steering, engine force and brake.
const VEHICLE_CONTROLS: [Channel; 3] = [
    Channel::symmetric(std::f64::consts::PI, 0.002, Interpolation::Linear),
    Channel::symmetric(1e6, 1.0, Interpolation::Linear),
    Channel::symmetric(1e6, 0.05, Interpolation::Linear),
];

/// A vehicle's values, found on its nodes.
#[derive(Default)]
pub struct Layout {
    /// The body, if its own three controls are used.
    vehicle: Option<Gd<VehicleBody3D>>,
    controls: Vec<Binding>,
    wheels: Vec<WheelNode>,
    properties: Vec<Binding>,
    pub reliable: Vec<Reliable>,
    /// How many numbers there are before those of the attached bodies.
    width: usize,
    digest: u16,
}

impl Layout {
    /// Finds the listed properties. One that cannot be used is reported and left out. One that this
    /// layout has keeps its type, and a reliable one may lose its node.
    pub fn find_again(
        &self,
        body: &Gd<Node3D>,
        (controls, properties): (&Listed, &Listed),
        parts: usize,
        report: impl FnMut(String),
    ) -> Self {
        let find = |listed: &PropertySettings| {
            let path = listed.path.as_str();
            let known = self.all().find(|(name, it)| **name == path && it.is_at(body, path));
            match known.map_or_else(|| Property::find(body, path), |(_, it)| Ok(it.clone())) {
                Err(_) if listed.reliable && self.reliable.iter().any(|it| it.path == path) => {
                    Ok(None)
                }
                found => found.map(Some),
            }
        };
        Self::find_with(body, controls, properties, parts, find, report)
    }

    /// The same, with another way to `find` a property. That gives none for one that is known to be away.
    pub fn find_with(
        body: &Gd<Node3D>,
        controls: &Listed,
        properties: &Listed,
        parts: usize,
        find: impl Fn(&PropertySettings) -> Result<Option<Property>, String>,
        mut report: impl FnMut(String),
    ) -> Self {
        let vehicle = body.clone().try_cast::<VehicleBody3D>().ok().filter(|_| controls.is_empty());
        let room = MAX_VALUES - parts * PART_WIDTH;
        let mut layout =
            Self { width: if vehicle.is_some() { 3 } else { 0 }, vehicle, ..Self::default() };
        let mut description = format!("{} {parts}", layout.width);
        for (list, name) in [(controls, "controls"), (properties, "synced_properties")] {
            let is_control = name == "controls";
            if !is_control {
                layout.wheels = WheelNode::find(body);
                layout.wheels.truncate((room - layout.width) / 4);
                layout.width += layout.wheels.len() * 4;
                description += &format!(" {} wheels", layout.wheels.len());
            }
            for (index, listed) in list.iter_shared().enumerate() {
                let Some(listed) = listed else {
                    report(format!(
                        "{name}[{index}] is empty. Give it a SyncedProperty, or remove it"
                    ));
                    continue;
                };
                let listed = listed.bind().settings();
                if let Some(number) = listed.unknown_interpolation {
                    report(format!(
                        "\"{}\" in {name} has the interpolation {number}, so a linear one is used. Set it to one of SyncedProperty's constants",
                        listed.path
                    ));
                }
                let (found, missing) =
                    find(&listed).map_or_else(|it| (None, Some(it)), |it| (it, None));
                let added = layout.add(found, &listed, is_control, room);
                if let Some(problem) = missing.or(added.err()) {
                    report(format!("\"{}\" in {name} is not sent: {problem}", listed.path));
                } else if !listed.reliable {
                    description += &format!(" {}", listed.description());
                }
            }
        }
        layout.digest = Values::layout_of(&description);
        layout
    }

    fn add(
        &mut self,
        property: Option<Property>,
        listed: &PropertySettings,
        is_control: bool,
        room: usize,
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
        let binding = Binding::new(property, listed)?;
        if self.width + binding.width() > room {
            return Err(format!(
                "a vehicle has room for {MAX_VALUES} numbers, 4 of them for each wheel. List fewer, or make some reliable"
            ));
        }
        self.width += binding.width();
        if is_control { &mut self.controls } else { &mut self.properties }.push(binding);
        Ok(())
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
        self.fields().any(|field| field.easing == Easing::Predicted)
    }

    /// All values, which were `before` when they were last read.
    pub fn read(&self, before: &Values, standing: bool) -> Values {
        let mut values = self.read_controls();
        for wheel in &self.wheels {
            let steps = wheel.read(standing).quantise(before.steps().get(values.steps().len()..));
            steps.into_iter().for_each(|steps| values.push(steps));
        }
        self.properties.iter().for_each(|binding| binding.read(&mut values));
        values
    }

    pub fn read_controls(&self) -> Values {
        let mut values = Values::new(self.digest);
        if let Some(body) = self.vehicle.as_ref().and_then(Live::new) {
            let numbers = [body.get_steering(), body.get_engine_force(), body.get_brake()];
            VEHICLE_CONTROLS
                .iter()
                .zip(numbers)
                .for_each(|(channel, number)| values.push(channel.quantise(number)));
        }
        self.controls.iter().for_each(|binding| binding.read(&mut values));
        values
    }

    /// Whether its controls are a `VehicleBody3D`'s own, which run no game code when they are set.
    pub fn has_own_controls(&self) -> bool {
        self.vehicle.is_some()
    }

    /// With no sample, or one that coasts, it puts them to rest.
    pub fn write_controls(&self, sample: Option<&ValueSample>) {
        let driving = sample.filter(|sample| !sample.coasting);
        if let Some(body) = self.vehicle.as_ref().and_then(Live::new) {
            let control =
                |index| driving.map_or(0.0, |it| it.value(index, &VEHICLE_CONTROLS[index]));
            body.set_steering(control(0));
            body.set_engine_force(control(1));
            body.set_brake(control(2));
        }
        self.controls.iter().fold(0, |index, binding| binding.write(driving, index));
    }

    /// `ease` takes a property's number and field, and the start of its numbers. It says what to show
    /// unless that is just what is in the sample.
    pub fn write_properties(
        &self,
        sample: &ValueSample,
        ease: impl Fn((usize, &Field), usize) -> Option<DVec4>,
    ) {
        let mut start = self.wheel_start() + self.wheels.len() * 4;
        for (index, binding) in self.properties.iter().enumerate() {
            match ease((index, &binding.field()), start) {
                Some(numbers) => binding.show(numbers),
                None => _ = binding.write(Some(sample), start),
            }
            start += binding.width();
        }
    }

    /// A wheel as in `sample`, or with none as the local physics has it.
    pub fn wheel(
        &self,
        index: usize,
        sample: Option<&ValueSample>,
        standing: bool,
    ) -> Option<Wheel> {
        let node = self.wheels.get(index)?;
        let Some(sample) = sample.filter(|sample| !sample.coasting) else {
            return Some(node.read(standing));
        };
        let start = self.wheel_start() + index * 4;
        Some(Wheel::from_numbers(std::array::from_fn(|at| {
            sample.value(start + at, &Wheel::CHANNELS[at])
        })))
    }

    fn wheel_start(&self) -> usize {
        self.controls.iter().map(Binding::width).sum::<usize>()
            + if self.vehicle.is_some() { 3 } else { 0 }
    }
}
