//! `ReplicaProfile`, made from the core's list of tunables.

use godot::prelude::*;
use vehicle_replica_core::model::{Prediction, Profile, Smoothing};

macro_rules! define_resource {
    ($($([$group:tt])? $(#[doc = $doc:tt])+
        $name:ident = $default:tt, ($min:tt, $max:tt, $step:tt), $unit:tt;)*) => {
        /// How a [VehicleReplica] sends, follows and crashes.
        ///
        /// The defaults suit a car, and `addons/vehicle_replica/presets` has more. Give a vehicle
        /// the same profile on every peer. Edits apply at once in a running game.
        #[derive(GodotClass)]
        #[class(tool, init, base = Resource)]
        pub struct ReplicaProfile {
            /// Whether a replica is a dynamic body, or is frozen and moved by its transform. That
            /// is cheaper, but others hit it as they would a moving wall. A body that is no
            /// [RigidBody3D] is always moved by its transform.
            #[export(enum = (Physics = 0, Transform = 1))]
            movement: i32,
            /// How the newest snapshot is carried forward: in a straight line, round a circle at
            /// the body's yaw rate, or along the arc of its measured acceleration. Only the last
            /// is right in a drift and under braking.
            #[export]
            #[var(hint = ENUM, hint_string = "Straight,Yaw Rate,Acceleration")]
            #[init(val = Self::PREDICTION_ACCELERATION)]
            prediction: i32,
            /// How errors are taken out: by projective velocity blending, or by a critically damped
            /// spring, which keeps the speed more even.
            #[export]
            #[var(hint = ENUM, hint_string = "Velocity Blend,Spring")]
            #[init(val = Self::SMOOTHING_SPRING)]
            smoothing: i32,
            /// Whether local physics takes over in a collision. Without it a replica drives on
            /// through whatever it hits, and both shoot apart.
            #[export]
            #[init(val = true)]
            hand_over_enabled: bool,
            /// Whether staying in the air is honest. If not, the host reports a vehicle that
            /// hovers. Boats need it too, as water is nothing solid.
            #[export]
            can_fly: bool,
            $(
                $(#[export_group(name = $group)])?
                $(#[doc = $doc])+
                #[export(range = ($min, $max, $step, suffix = $unit))]
                #[init(val = $default)]
                $name: f64,
            )*
        }

        impl ReplicaProfile {
            fn numbers(&self) -> Profile {
                let Self { hand_over_enabled, can_fly, .. } = *self;
                Profile { $($name: self.$name,)* hand_over_enabled, can_fly, ..Profile::default() }
            }
        }
    };
}
vehicle_replica_core::with_tunables!(define_resource);

#[godot_api]
impl ReplicaProfile {
    /// A replica is a dynamic body, steered by velocity.
    #[constant]
    const MOVEMENT_PHYSICS: i32 = 0;
    /// A replica is frozen and moved by its transform.
    #[constant]
    const MOVEMENT_TRANSFORM: i32 = 1;
    /// Predicts at constant velocity.
    #[constant]
    const PREDICTION_STRAIGHT: i32 = 0;
    /// Predicts round a circle at the body's yaw rate.
    #[constant]
    const PREDICTION_YAW_RATE: i32 = 1;
    /// Predicts from the authority's measured acceleration.
    #[constant]
    const PREDICTION_ACCELERATION: i32 = 2;
    /// Projective velocity blending.
    #[constant]
    const SMOOTHING_VELOCITY_BLEND: i32 = 0;
    /// A critically damped spring.
    #[constant]
    const SMOOTHING_SPRING: i32 = 1;
}

/// A profile's values as they stand, to tell by whether it has been edited.
#[derive(PartialEq)]
pub struct ProfileEdition(Profile, [i32; 3]);

/// A profile's values, all within range.
#[derive(Default)]
pub struct Tuning {
    pub profile: Profile,
    pub by_transform: bool,
}

impl ReplicaProfile {
    pub fn edition(&self) -> ProfileEdition {
        ProfileEdition(self.numbers(), [self.movement, self.prediction, self.smoothing])
    }

    /// The values to use. Each one that makes no sense is replaced, and reported by name.
    pub fn tuning(&self, mut report: impl FnMut(&'static str, String)) -> Tuning {
        let mut profile = self.numbers();
        profile.repair(|problem| report(problem.name, problem.to_string()));
        let mut choose = |name: &'static str, value: i32, count: i32, default: i32| {
            if (0..count).contains(&value) {
                return value as usize;
            }
            let prefix = name.to_uppercase();
            report(
                name,
                format!(
                    "{name} is {value}, so the default is used. Set it to one of ReplicaProfile's {prefix}_ constants"
                ),
            );
            default as usize
        };
        profile.prediction = [Prediction::Straight, Prediction::YawRate, Prediction::Acceleration]
            [choose("prediction", self.prediction, 3, Self::PREDICTION_ACCELERATION)];
        profile.smoothing = [Smoothing::VelocityBlend, Smoothing::Spring]
            [choose("smoothing", self.smoothing, 2, Self::SMOOTHING_SPRING)];
        let movement = choose("movement", self.movement, 2, Self::MOVEMENT_PHYSICS);
        Tuning { profile, by_transform: movement == Self::MOVEMENT_TRANSFORM as usize }
    }
}
