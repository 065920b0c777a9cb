//! A vehicle's controls and properties as server authority and step functions need them.

use godot::prelude::*;
use vehicle_replica_core::model::{
    Command, Controls, Field, Item, MAX_CONTROLS, MAX_EXTRAS, State, ValueSample, Values,
};

use super::binding::Binding;
use super::{Layout, VEHICLE_CONTROLS};

const VEHICLE_CONTROL_NAMES: [&str; 3] = ["steering", "engine_force", "brake"];

impl Layout {
    /// How many numbers its controls are on the way to the server.
    pub fn control_count(&self) -> usize {
        self.control_width().min(MAX_CONTROLS)
    }

    /// What keeps the server from simulating the vehicle safely.
    pub fn server_problem(&self) -> Option<String> {
        if self.vehicle.is_some() {
            Some("authority_mode is SERVER, but the built-in controls have no range, so a driver could send any force. List steering, engine_force and brake in controls, each with its range: a button in its inspector does that".into())
        } else {
            (self.control_width() > MAX_CONTROLS).then(|| {
                format!("only {MAX_CONTROLS} numbers of its controls reach the server. List fewer")
            })
        }
    }

    /// What keeps a step function from getting all of the state.
    pub fn step_problem(&self) -> Option<String> {
        (self.in_state().count() < self.properties.len()).then(|| format!("only {MAX_EXTRAS} numbers of its synced_properties reach its step_function. List fewer, or make some reliable"))
    }

    /// What to say of synced property number `index`, which only the driver's peer changes.
    pub fn overruled_problem(&self, index: usize) -> Option<String> {
        let path = &self.properties.get(index)?.name;
        Some(format!(
            "\"{path}\" is changed on the driver's peer and never on the server, which undoes that. If the player sets it, move it from synced_properties to controls"
        ))
    }

    /// The controls as they stand.
    pub fn controls(&self) -> Controls {
        let mut values = Values::default();
        if self.vehicle.is_some() {
            self.read_own_controls(&mut values);
        }
        self.controls.iter().for_each(|binding| binding.read(&mut values));
        values.steps().iter().copied().take(MAX_CONTROLS).collect()
    }

    /// Writes a driver's controls, each within its range.
    pub fn obey(&self, command: &Command) {
        let (sample, mut end) = (sample_of(command), 0);
        self.write_controls_from(|item| {
            end += item.width;
            Some((sample.as_ref()?, end - item.width))
        });
    }

    /// The synced properties as they stand.
    pub fn read_properties(&self) -> Values {
        let mut values = Values::default();
        self.properties.iter().for_each(|binding| binding.read_item(&mut values));
        values
    }

    /// What their numbers mean.
    pub fn fields(&self) -> impl Iterator<Item = (Item, Field)> {
        self.properties.iter().map(|binding| (binding.item, binding.field()))
    }

    pub fn add_to_property(&self, index: usize, change: [f64; 4]) {
        self.properties[index].add(change);
    }

    /// The values of a command, by their paths.
    pub fn describe_controls(&self, command: &Command) -> VarDictionary {
        let (sample, mut controls) = (sample_of(command), VarDictionary::new());
        for (index, name) in
            VEHICLE_CONTROL_NAMES.iter().enumerate().filter(|_| self.vehicle.is_some())
        {
            controls.set(
                *name,
                sample.as_ref().map_or(0.0, |it| it.value(index, &VEHICLE_CONTROLS[index])),
            );
        }
        self.controls.iter().fold(0, |index, binding| {
            let value = match sample.as_ref() {
                None if binding.is_held => binding.property.get(),
                sample => binding.value(sample.zip(Some(index))),
            };
            controls.set(&binding.name, &value);
            index + binding.width()
        });
        controls
    }

    /// The numbers of the synced properties as they stand.
    pub fn extras(&self) -> impl Iterator<Item = f64> {
        self.in_state().flat_map(|(_, binding)| binding.numbers(&binding.property.get()))
    }

    /// The same among a snapshot's `values`, and the controls there.
    pub fn sent_state(&self, values: &Values) -> (impl Iterator<Item = f64> + use<'_>, Command) {
        let sample = ValueSample::held(values.clone());
        let extras = self.in_state().flat_map(move |(_, binding)| {
            binding.numbers(&binding.value(Some(&sample).zip(sample.start_of(binding.item))))
        });
        let steps = |item: Item| {
            let sent = values.of(item).unwrap_or_default().iter().copied();
            sent.chain(std::iter::repeat(0)).take(item.width)
        };
        let controls = self.control_items().flat_map(steps).take(MAX_CONTROLS).collect();
        (extras, Command { controls: Some(controls), provisional: false })
    }

    /// The same from a step function's result, or the path of one that is missing or not finite.
    pub fn extras_in(&self, state: &AnyDictionary) -> Result<Vec<f64>, String> {
        let mut extras = Vec::new();
        for (_, binding) in self.in_state() {
            let (first, path) = (extras.len(), || binding.name.to_string());
            extras.extend(binding.numbers(&state.get(&binding.name).ok_or_else(path)?));
            if !extras[first..].iter().all(|number| number.is_finite()) {
                return Err(path());
            }
        }
        Ok(extras)
    }

    pub fn describe_extras(&self, state: &State, into: &mut VarDictionary) {
        self.values_in(state).for_each(|(binding, value)| into.set(&binding.name, &value));
    }

    pub fn set_extras(&self, state: &State) {
        self.values_in(state).for_each(|(binding, value)| binding.property.set(&value));
    }

    fn values_in(&self, state: &State) -> impl Iterator<Item = (&Binding, Variant)> {
        self.in_state().map(|(start, binding)| {
            let number = |at| state.extras().nth(start + at).unwrap_or(0.0);
            (binding, binding.variant(std::array::from_fn(number)))
        })
    }

    /// The properties that fit in a state, each with the index of its first number.
    fn in_state(&self) -> impl Iterator<Item = (usize, &Binding)> {
        self.properties.iter().scan(0, |end, binding| {
            let start = std::mem::replace(end, *end + binding.width());
            (*end <= MAX_EXTRAS).then_some((start, binding))
        })
    }
}

fn sample_of(command: &Command) -> Option<ValueSample> {
    Some(ValueSample::held(command.controls.as_ref()?.iter().copied().collect()))
}
