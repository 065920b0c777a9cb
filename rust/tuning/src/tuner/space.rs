//! Which of a profile's values are searched, and over what range.
//!
//! The sending values are left out, so that no error can be bought with bandwidth. So are those
//! that staged runs say nothing about, such as `teleport_distance`.

use vehicle_replica_core::model::Profile;

use std::collections::BTreeMap;

/// A `ReplicaProfile`'s properties by name. A choice is its index, and a switch is 0 or 1.
pub type Values = BTreeMap<String, f64>;

/// A property with a few settings.
pub struct Choice {
    pub name: &'static str,
    pub labels: &'static [&'static str],
    /// The first that the search may pick.
    first: usize,
}

pub const CHOICES: [Choice; 3] = [
    Choice { name: "prediction", labels: &["Straight", "Yaw Rate", "Acceleration"], first: 0 },
    Choice { name: "smoothing", labels: &["Velocity Blend", "Spring"], first: 0 },
    Choice { name: "hand_over_enabled", labels: &["Off", "On"], first: 1 },
];

/// A number's range, as 0 to 1. It is searched by its logarithm, after adding `knee`.
struct Axis {
    name: &'static str,
    least: f64,
    most: f64,
    knee: f64,
    /// The inspector's steps in one unit.
    steps: f64,
}

const fn axis(name: &'static str, least: f64, most: f64, knee: f64, steps: f64) -> Axis {
    Axis { name, least, most, knee, steps }
}

const AXES: [Axis; 13] = [
    axis("prediction_limit", 0.1, 1.0, 0.0, 100.0),
    axis("acceleration_limit", 10.0, 150.0, 0.0, 1.0),
    axis("offset_lag_share", 0.0, 1.5, 0.2, 100.0),
    axis("offset_extra", 0.0, 0.2, 0.02, 1000.0),
    axis("offset_slow_extra", 0.0, 0.2, 0.03, 1000.0),
    axis("offset_collision_cut", 0.0, 1.0, 2.0, 100.0),
    axis("blend_time", 0.05, 1.5, 0.0, 100.0),
    axis("slide_speed", 0.1, 5.0, 0.0, 20.0),
    axis("ground_tolerance", 0.0, 1.0, 0.1, 100.0),
    axis("hold_time", 0.0, 0.6, 0.1, 100.0),
    axis("hold_limit", 0.1, 3.0, 0.0, 100.0),
    axis("touch_weight", 0.0, 1.0, 2.0, 100.0),
    axis("ramp_time", 0.05, 4.0, 0.1, 100.0),
];

impl Axis {
    fn span(&self) -> f64 {
        ((self.most + self.knee) / (self.least + self.knee)).ln()
    }

    fn place_of(&self, value: f64) -> f64 {
        let value = value.max(self.least).min(self.most);
        ((value + self.knee) / (self.least + self.knee)).ln() / self.span()
    }

    fn value_at(&self, place: f64) -> f64 {
        let value = (self.least + self.knee) * (place.clamp(0.0, 1.0) * self.span()).exp();
        ((value - self.knee) * self.steps).round().abs() / self.steps
    }
}

/// The point of the search space that is nearest to `values`.
pub fn point_of(values: &Values) -> Vec<f64> {
    AXES.iter().map(|axis| axis.place_of(values[axis.name])).collect()
}

/// `base` with the numbers at `point`. Beyond the space, they are those at its edge.
pub fn values_at(point: &[f64], base: &Values) -> Values {
    let mut values = base.clone();
    values.extend(AXES.iter().zip(point).map(|(axis, at)| (axis.name.into(), axis.value_at(*at))));
    values
}

/// Each setting of a choice that `values` does not have.
pub fn other_choices(values: &Values) -> Vec<(&'static str, f64)> {
    let settings = |choice: &Choice| {
        let name = choice.name;
        (choice.first..choice.labels.len()).map(move |index| (name, index as f64))
    };
    CHOICES.iter().flat_map(settings).filter(|(name, index)| values[*name] != *index).collect()
}

/// Each number in which `values` differs from `start`, with the value that `start` has.
pub fn ways_back(values: &Values, start: &Values) -> Vec<(&'static str, f64)> {
    let originals = AXES.iter().map(|axis| (axis.name, start[axis.name]));
    originals.filter(|(name, original)| values[*name] != *original).collect()
}

/// The most that [`other_choices`] and [`ways_back`] give together.
pub const SINGLE_CHANGES: usize = AXES.len() + 4;

/// Refuses a starting profile that the game would not use as it is.
pub fn check(values: &Values) -> Result<(), String> {
    let mut profile = Profile::default();
    for (name, value) in values {
        if let Some(number) = profile.number_mut(name) {
            *number = *value;
        }
    }
    let mut result = Ok(());
    let mut refuse = |name: &str, range: String| {
        result = Err(format!("the starting profile's {name} is {}. Set it {range}", values[name]));
    };
    profile.repair(|problem| refuse(problem.name, problem.range()));
    for choice in &CHOICES {
        if !(0.0..choice.labels.len() as f64).contains(&values[choice.name]) {
            refuse(choice.name, format!("to one of {}", choice.labels.join(", ")));
        }
    }
    result
}

/// `base`, with every searched value at its default.
pub fn defaults(base: &Values) -> Values {
    let mut profile = Profile::default();
    let mut values = base.clone();
    let settings =
        [profile.prediction as u8, profile.smoothing as u8, profile.hand_over_enabled.into()];
    values.extend(CHOICES.iter().zip(settings).map(|(one, index)| (one.name.into(), index.into())));
    for axis in &AXES {
        values.extend(profile.number_mut(axis.name).map(|number| (axis.name.into(), *number)));
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_are_a_point_of_the_space() {
        let defaults = defaults(&Values::new());
        assert_eq!(values_at(&point_of(&defaults), &defaults), defaults);
    }

    #[test]
    fn a_starting_value_out_of_range_is_named() {
        let mut values = defaults(&Values::new());
        assert_eq!(check(&values), Ok(()));
        values.insert("blend_time".into(), 9.0);
        assert!(check(&values).unwrap_err().ends_with("is 9. Set it between 0.02 and 2 s"));
    }

    #[test]
    fn every_point_is_a_valid_profile_that_sends_as_before() {
        let base = Values::from([("send_rate".into(), 7.0), ("resend_error".into(), 0.5)]);
        for place in [-9.0, 0.37, 9.0] {
            let values = values_at(&[place; AXES.len()], &base);
            let mut profile = Profile::default();
            values.iter().for_each(|(name, value)| *profile.number_mut(name).unwrap() = *value);
            profile.repair(|problem| panic!("{problem}"));
            assert_eq!((profile.send_rate, profile.resend_error), (7.0, 0.5));
        }
    }
}
