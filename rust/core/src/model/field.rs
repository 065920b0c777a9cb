//! One synced property among a vehicle's values, and the arithmetic of its numbers.

use glam::{DQuat, DVec4};

use super::{Channel, Item, ValueSample};

/// How a replica shows a property between the snapshots that bring it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    /// As it has last come.
    Stepped,
    /// On its way to that, and never beyond.
    Smooth,
    /// Carried forward to the present.
    Predicted,
}

/// What a vehicle's values mean, for whoever has only a recording of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    /// Its controls and synced properties.
    pub fields: Vec<NamedField>,
    /// The paths of its reliable properties.
    pub reliable: Vec<String>,
}

/// A control or a synced property, and where its numbers are.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedField {
    /// From the body.
    pub path: String,
    /// The item that has its numbers.
    pub item: Item,
    /// The index of the first among that item's.
    pub offset: usize,
    /// Their range and precision.
    pub channel: Channel,
    /// How many they are.
    pub width: usize,
    /// Whether they are a quaternion.
    pub is_rotation: bool,
}

/// What a synced property's numbers mean.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The range and precision of its numbers.
    pub channel: Channel,
    /// How many it has, up to 4.
    pub width: usize,
    /// Whether they are a quaternion, which is the same as its negative.
    pub is_rotation: bool,
    /// Whether it is an integer or a bool, which is never rounded.
    pub is_whole: bool,
    /// How it is shown.
    pub easing: Easing,
}

impl Field {
    /// Its numbers in `sample`, where they begin at `start`. Those that it lacks are at rest.
    pub fn read(&self, sample: &ValueSample, start: usize) -> DVec4 {
        if self.is_rotation {
            return sample.rotation(start, self.easing != Easing::Stepped).into();
        }
        let number = |at| {
            if at < self.width {
                sample.value(start + at, &self.channel)
            } else {
                self.channel.rest()
            }
        };
        DVec4::from_array(std::array::from_fn(number))
    }

    /// The short way between two of its values. For a rotation, that is an axis times an angle.
    pub fn way(&self, from: DVec4, to: DVec4) -> DVec4 {
        if !self.is_rotation {
            return DVec4::from_array(std::array::from_fn(|at| self.channel.way(from[at], to[at])));
        }
        let turn = DQuat::from_vec4(to) * DQuat::from_vec4(from).inverse();
        if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis().extend(0.0)
    }

    /// `value` after going such a `way`, as far as its range allows.
    pub fn moved(&self, value: DVec4, way: DVec4) -> DVec4 {
        if self.is_rotation {
            (DQuat::from_scaled_axis(way.truncate()) * DQuat::from_vec4(value)).normalize().into()
        } else {
            (value + way).map(|number| self.channel.limit(number))
        }
    }
}
