//! `SyncedProperty`.

use godot::prelude::*;
use vehicle_replica_core::controls::{Channel, ChannelError, Interpolation};

/// A property that travels with a vehicle's pose.
///
/// It may be a `float`, `int`, `bool`, [Vector2] or [Vector3].
#[derive(GodotClass)]
#[class(init, base = Resource)]
pub struct SyncedProperty {
    /// The property's path from the body: `throttle` on the body itself, `Engine:gear` on its
    /// child, `..:horn` on its parent.
    #[export]
    pub path: GString,
    /// The least value, or least component of a vector. Whatever arrives is clamped to the range.
    #[export]
    #[init(val = -1.0)]
    min_value: f64,
    /// The greatest value, or greatest component of a vector.
    #[export]
    #[init(val = 1.0)]
    max_value: f64,
    /// The smallest change that is sent, in the property's own unit. Finer costs more bits.
    #[export(range = (0.0001, 1.0, 0.0001, or_greater))]
    #[init(val = 0.01)]
    precision: f64,
    /// How the value passes from one snapshot to the next. An `int` or `bool` always steps.
    #[export(enum = (None = 0, Linear = 1, Angle = 2))]
    #[init(val = Self::INTERPOLATION_LINEAR)]
    interpolation: i32,
}

#[godot_api]
impl SyncedProperty {
    /// The value steps.
    #[constant]
    const INTERPOLATION_NONE: i32 = 0;
    /// The value moves in a straight line.
    #[constant]
    const INTERPOLATION_LINEAR: i32 = 1;
    /// The value is in radians, and takes the short way round.
    #[constant]
    const INTERPOLATION_ANGLE: i32 = 2;
}

impl SyncedProperty {
    /// The channel of each number in a value of type `kind`.
    pub fn channel(&self, kind: VariantType) -> Result<Channel, ChannelError> {
        let interpolation = match self.interpolation {
            Self::INTERPOLATION_LINEAR => Interpolation::Linear,
            Self::INTERPOLATION_ANGLE => Interpolation::Angle,
            _ => Interpolation::None,
        };
        match kind {
            VariantType::BOOL => Channel::new(0.0, 1.0, 1.0, Interpolation::None),
            VariantType::INT => {
                Channel::new(self.min_value, self.max_value, 1.0, Interpolation::None)
            }
            _ => Channel::new(self.min_value, self.max_value, self.precision, interpolation),
        }
    }
}
