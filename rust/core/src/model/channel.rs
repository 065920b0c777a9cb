//! The ranges that give a vehicle's values their meaning.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, IVec4};

/// Most steps between zero and the end of a range.
const MAX_STEPS: f64 = 1e9;

/// How a value passes from one snapshot to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It keeps the earlier value.
    None,
    /// In a straight line.
    Linear,
    /// The short way round a circle of 2π.
    Angle,
}

/// Why a range cannot be a [`Channel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChannelError {
    /// The range is empty or not finite.
    #[error("its range is empty. Set min_value below max_value")]
    Range,
    /// The precision is not positive, or far too fine.
    #[error("its precision does not fit its range. Set it above a billionth of the largest value")]
    Precision,
}

/// The range and precision of one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    min: f64,
    max: f64,
    precision: f64,
    interpolation: Interpolation,
    /// Whether the lowest bit of its steps tells a fraction from a whole number.
    is_loose: bool,
}

impl Channel {
    /// Checks the range and the precision.
    pub fn new(
        min: f64,
        max: f64,
        precision: f64,
        interpolation: Interpolation,
    ) -> Result<Self, ChannelError> {
        if !(min.is_finite() && max.is_finite() && min < max) {
            return Err(ChannelError::Range);
        }
        if !(precision.is_finite() && precision * MAX_STEPS >= min.abs().max(max.abs())) {
            return Err(ChannelError::Precision);
        }
        Ok(Self { min, max, precision, interpolation, is_loose: false })
    }

    /// A channel for a script's variable, which may hold an integer now and a fraction later. Each
    /// arrives as what it was. Integers are exact, and step.
    pub fn loose(
        min: f64,
        max: f64,
        precision: f64,
        interpolation: Interpolation,
    ) -> Result<Self, ChannelError> {
        // A range that suits integers needs no precision of its own.
        let finest = (min.abs().max(max.abs()) / (MAX_STEPS - 1.0)).min(1.0);
        let precision = if precision > 0.0 { precision.max(finest) } else { precision };
        let channel = Self::new(min, max, precision, interpolation)?;
        Ok(Self { is_loose: true, ..channel })
    }

    /// The largest value that a channel with this `precision` can have.
    pub fn widest(precision: f64) -> f64 {
        precision * (MAX_STEPS - 1.0)
    }

    /// Whether `value` is beyond the range by more than a step, and so does not arrive as it is.
    pub fn clamps(&self, value: f64) -> bool {
        self.way(value, self.limit(value)).abs() > self.precision
    }

    /// A channel from `-limit` to `limit`, for ranges that are known to be sound.
    pub const fn symmetric(limit: f64, precision: f64, interpolation: Interpolation) -> Self {
        Self { min: -limit, max: limit, precision, interpolation, is_loose: false }
    }

    /// `value` in steps. NaN becomes the value at rest.
    pub fn quantise(&self, value: f64) -> i32 {
        let steps = self.limit(if value.is_finite() { value } else { 0.0 }) / self.precision;
        if self.is_loose { 2 * nearest(steps) } else { nearest(steps) }
    }

    /// The same for a `value` that is an integer.
    pub fn quantise_integer(&self, value: f64) -> i32 {
        let whole = self.limit(value).round();
        if self.is_loose && whole.abs() <= MAX_STEPS {
            2 * whole as i32 + 1
        } else {
            self.quantise(value)
        }
    }

    /// Whether it carries integers and fractions alike.
    pub fn is_loose(&self) -> bool {
        self.is_loose
    }

    /// The value of `steps`, which may be out of range.
    pub fn number(&self, steps: i32) -> f64 {
        match self.is_integer(steps) {
            true => f64::from(steps >> 1),
            false => f64::from(steps >> u8::from(self.is_loose)) * self.precision,
        }
    }

    /// The vector of the first three `steps`, within the range.
    pub fn vector(&self, steps: &[i32]) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| self.limit(self.number(steps[axis]))))
    }

    /// The rotation whose quaternion is the first four. Always of unit length.
    pub fn rotation(steps: &[i32]) -> DQuat {
        let parts = IVec4::from_slice(steps).as_dvec4();
        parts.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    }

    /// Its least and its greatest value.
    pub fn range(&self) -> (f64, f64) {
        (self.min, self.max)
    }

    /// How its value passes from one snapshot to the next.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The size of a step.
    pub fn precision(&self) -> f64 {
        self.precision
    }

    /// The value with nobody at the controls: the one nearest to zero.
    pub fn rest(&self) -> f64 {
        self.limit(0.0)
    }

    /// The value `share` of the way between two received ones. Always within the range.
    pub fn between(&self, earlier: i32, later: i32, share: f64) -> f64 {
        let is_stepped = self.interpolation == Interpolation::None || self.is_integer(earlier);
        let share = if is_stepped { 0.0 } else { share };
        let [earlier, later] = [earlier, later].map(|steps| self.number(steps));
        self.limit(earlier + self.way(earlier, later) * share)
    }

    /// The value of `steps` with a `change` of any fraction of steps, unless it has no fractions.
    pub fn nudged(&self, steps: i32, change: f64) -> f64 {
        let is_stepped = self.interpolation == Interpolation::None || self.is_integer(steps);
        let step = if self.is_loose { self.precision / 2.0 } else { self.precision };
        self.limit(self.number(steps) + if is_stepped { 0.0 } else { change * step })
    }

    /// The change that leads from one value to another, the short way round if they are angles.
    pub(super) fn way(&self, from: f64, to: f64) -> f64 {
        let change = to - from;
        if self.interpolation == Interpolation::Angle && change.abs() > PI {
            (change + PI).rem_euclid(TAU) - PI
        } else {
            change
        }
    }

    /// `steps` with `change` added to their value.
    pub fn add(&self, steps: i32, change: f64) -> i32 {
        let sum = self.number(steps) + change;
        let stays_integer = self.is_integer(steps) && change.fract() == 0.0;
        if stays_integer { self.quantise_integer(sum) } else { self.quantise(sum) }
    }

    /// Whether `steps` are an integer's in a loose channel.
    pub fn is_integer(&self, steps: i32) -> bool {
        self.is_loose && steps & 1 == 1
    }

    pub(super) fn limit(&self, value: f64) -> f64 {
        let wraps = self.interpolation == Interpolation::Angle && self.max - self.min > TAU - 0.01;
        if wraps && !(self.min..=self.max).contains(&value) {
            (self.min + (value - self.min).rem_euclid(TAU)).min(self.max)
        } else {
            value.clamp(self.min, self.max)
        }
    }
}

/// The whole number that is nearest to `value`. `round` is a library call on plain x86-64, and several
/// times as slow.
pub(crate) fn nearest(value: f64) -> i32 {
    (value + 0.5_f64.copysign(value)) as i32
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn received_values_stay_in_range() {
        let channel = Channel::new(-1.0, 1.0, 0.01, Interpolation::Linear).unwrap();
        assert_eq!(channel.between(i32::MAX, i32::MAX, 0.5), 1.0);
        assert_eq!(channel.quantise(-7.0), -100);
        assert_eq!(channel.quantise(f64::NAN), 0);
    }

    #[test]
    fn angles_go_the_short_way_round() {
        let channel = Channel::new(-PI, PI, 0.001, Interpolation::Angle).unwrap();
        assert_abs_diff_eq!(channel.between(3000, -3000, 0.75), -3.0708, epsilon = 1e-3);
    }

    #[test]
    fn a_loose_channel_keeps_integers_whole_and_fractions_fine() {
        let channel = Channel::loose(-9.0, 9.0, 0.4, Interpolation::Linear).unwrap();
        let [gear, next] = [-3.0, 5.0].map(|it| channel.quantise_integer(it));
        assert_eq!([0.0, 0.9].map(|share| channel.between(gear, next, share)), [-3.0; 2]);
        let [left, right] = [-0.4, 1.2].map(|it| channel.quantise(it));
        assert_abs_diff_eq!(channel.between(left, right, 0.5), 0.4, epsilon = 1e-9);
        assert_eq!([gear, left].map(|steps| channel.is_integer(steps)), [true, false]);
    }

    #[test]
    fn nonsense_is_refused() {
        let channel = |min, max, precision| Channel::new(min, max, precision, Interpolation::None);
        assert_eq!(channel(1.0, 1.0, 0.1), Err(ChannelError::Range));
        assert_eq!(channel(f64::NAN, 1.0, 0.1), Err(ChannelError::Range));
        assert_eq!(channel(0.0, 1.0, 0.0), Err(ChannelError::Precision));
    }
}
