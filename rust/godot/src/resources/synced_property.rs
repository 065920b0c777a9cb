//! `SyncedProperty`.

use godot::prelude::*;
use vehicle_replica_core::model::Interpolation;

/// A property that travels with a vehicle's pose.
///
/// It may be a `bool`, a number, a vector, a [Color], a [Quaternion] or a [Basis], or with
/// [member reliable] any plain data.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct SyncedProperty {
    /// The property's path from the body: `throttle` on the body itself, `Engine:gear` on its
    /// child, `..:horn` on its parent.
    #[export]
    path: GString,
    /// The least value, or least component of a vector. Whatever arrives is clamped to the range.
    /// A synced property whose range is left at -1 to 1 has none, but a control always has one.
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
    #[export(enum = (None = 0, Linear = 1, Angle = 2, Rotation = 3))]
    #[init(val = Self::INTERPOLATION_LINEAR)]
    interpolation: i32,
    /// Whether replicas carry the value forward to the present, as for a turret. It then overshoots
    /// when it stops or turns. Otherwise it moves smoothly between the values that have come. It does
    /// nothing for a control, an `int` or a `bool`.
    #[export]
    predicted: bool,
    /// Whether a control keeps its value when the driver leaves or falls silent, as a handbrake, a gear
    /// lever or the ignition does. A [VehicleBody3D]'s `brake` always does.
    #[export]
    held: bool,
    /// For a rare, large value such as a livery. It is sent whole and reliably whenever it changes,
    /// and may be of any type that holds no object. Range, precision and interpolation do not
    /// apply.
    #[export]
    reliable: bool,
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
    /// The value is a rotation: a [Quaternion], a [Basis], or Euler angles in a [Vector3].
    #[constant]
    const INTERPOLATION_ROTATION: i32 = 3;
}

/// A copy of a `SyncedProperty`.
pub struct PropertySettings {
    pub path: String,
    pub min: f64,
    pub max: f64,
    pub precision: f64,
    pub interpolation: Interpolation,
    pub is_rotation: bool,
    pub predicted: bool,
    pub held: bool,
    /// The number in `interpolation`, if that is none of the constants.
    pub unknown_interpolation: Option<i32>,
    pub reliable: bool,
}

impl PropertySettings {
    /// Whether its range was never set, and need not be. A control's is all that limits a driver.
    pub fn is_unbounded(&self, is_control: bool) -> bool {
        // A saved resource cannot tell these defaults from the same numbers typed in. With a bad
        // precision, the range is left as it is, so that the precision gets the blame.
        !is_control && (self.min, self.max) == (-1.0, 1.0) && self.precision > 0.0
    }

    /// All that peers must agree on, as it goes into the digest of a vehicle's layout.
    pub fn description(&self) -> String {
        let Self { path, min, max, precision, .. } = self;
        let kind = match self.interpolation {
            _ if self.is_rotation => "rotation",
            Interpolation::None => "none",
            Interpolation::Linear => "linear",
            Interpolation::Angle => "angle",
        };
        format!("{path} {min} {max} {precision} {kind}")
    }
}

impl SyncedProperty {
    pub fn settings(&self) -> PropertySettings {
        PropertySettings {
            path: self.path.to_string(),
            min: self.min_value,
            max: self.max_value,
            precision: self.precision,
            interpolation: match self.interpolation {
                Self::INTERPOLATION_NONE => Interpolation::None,
                Self::INTERPOLATION_ANGLE => Interpolation::Angle,
                _ => Interpolation::Linear,
            },
            is_rotation: self.interpolation == Self::INTERPOLATION_ROTATION,
            predicted: self.predicted,
            held: self.held,
            unknown_interpolation: Some(self.interpolation).filter(|it| {
                !(Self::INTERPOLATION_NONE..=Self::INTERPOLATION_ROTATION).contains(it)
            }),
            reliable: self.reliable,
        }
    }
}
