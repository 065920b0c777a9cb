//! Every tunable of a vehicle, with its default and range.

mod tunables;

/// How a replica carries the newest snapshot forward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prediction {
    /// At constant velocity.
    Straight,
    /// Round a circle, at the body's yaw rate. Wrong in a drift.
    YawRate,
    /// Along the arc that the authority's measured acceleration gives.
    #[default]
    Acceleration,
}

/// How a replica takes out the error that a new snapshot reveals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Smoothing {
    /// Projective velocity blending.
    VelocityBlend,
    /// A critically damped spring, which never steps the velocity.
    #[default]
    Spring,
}

/// A tunable outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {value}, so {used} is used. Set it {}", self.range())]
pub struct OutOfRange {
    /// The tunable.
    pub name: &'static str,
    value: f64,
    used: f64,
    min: f64,
    max: f64,
    unit: &'static str,
}

impl OutOfRange {
    /// The values that are allowed, in words.
    pub fn range(&self) -> String {
        format!("between {} and {} {}", self.min, self.max, self.unit)
    }
}

macro_rules! define_profile {
    ($($([$group:tt])? $(#[doc = $doc:tt])+
        $name:ident = $default:tt, ($min:tt, $max:tt, $step:tt), $unit:tt;)*) => {
        /// The tunables of one vehicle. The default suits a car.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Profile {
            /// How the newest snapshot is carried forward.
            pub prediction: Prediction,
            /// How errors are taken out.
            pub smoothing: Smoothing,
            /// Whether local physics takes over in a collision.
            pub hand_over_enabled: bool,
            /// Whether staying in the air is honest.
            pub can_fly: bool,
            $($(#[doc = $doc])+ pub $name: f64,)*
        }

        impl Default for Profile {
            fn default() -> Self {
                Self {
                    prediction: Prediction::default(),
                    smoothing: Smoothing::default(),
                    hand_over_enabled: true,
                    can_fly: false,
                    $($name: $default,)*
                }
            }
        }

        impl Profile {
            /// Puts each value that is out of range back to its default, and reports it.
            pub fn repair(&mut self, mut report: impl FnMut(OutOfRange)) {
                // The slack forgives a bound that went through a 32-bit float.
                $(if !($min * (1.0 - 1e-6)..=$max * (1.0 + 1e-6)).contains(&self.$name) {
                    report(OutOfRange {
                        name: stringify!($name),
                        value: self.$name,
                        used: $default,
                        min: $min,
                        max: $max,
                        unit: $unit,
                    });
                    self.$name = $default;
                }
                self.$name = self.$name.clamp($min, $max);)*
            }

            /// The numeric tunable called `name`.
            pub fn number_mut(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}
crate::with_tunables!(define_profile);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nonsense_is_named_and_replaced() {
        let mut profile = Profile { send_rate: -5.0, blend_time: f64::NAN, ..Profile::default() };
        let mut messages = Vec::new();
        profile.repair(|problem| messages.push(problem.to_string()));
        assert_eq!(profile, Profile::default());
        assert_eq!(messages.len(), 2);
        assert_eq!(messages[0], "send_rate is -5, so 20 is used. Set it between 1 and 60 Hz");
    }
}
