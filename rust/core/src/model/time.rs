//! The three clocks. Each has a type, so that times of two clocks cannot be mixed up.

use std::ops::{Add, Sub};

macro_rules! clocks {
    ($($(#[$doc:meta])+ $name:ident;)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        pub struct $name(pub f64);

        impl $name {
            /// Before any other time.
            pub const LONG_AGO: Self = Self(f64::NEG_INFINITY);
            /// After any other time.
            pub const NEVER: Self = Self(f64::INFINITY);

            /// The later of the two.
            pub fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }

            /// The earlier of the two.
            pub fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }
        }

        impl Add<f64> for $name {
            type Output = Self;
            fn add(self, seconds: f64) -> Self {
                Self(self.0 + seconds)
            }
        }

        impl Sub<f64> for $name {
            type Output = Self;
            fn sub(self, seconds: f64) -> Self {
                Self(self.0 - seconds)
            }
        }

        impl Sub for $name {
            type Output = f64;
            fn sub(self, earlier: Self) -> f64 {
                self.0 - earlier.0
            }
        }
    )+};
}

clocks! {
    /// The sum of this peer's own physics steps, in seconds. It never jumps, so timers run on it.
    LocalTime;
    /// The first host's local time, as this peer estimates it. Packets are stamped with it.
    SharedTime;
    /// The time that this peer's bodies are at: shared time, put on one of the host's ticks, and
    /// ahead of it by any lead. Snapshots and controls are stamped with it.
    WorldTime;
}

/// One instant on all three clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// On this peer's own clock.
    pub local: LocalTime,
    /// On the host's.
    pub shared: SharedTime,
    /// As this peer's bodies show it.
    pub world: WorldTime,
    /// The length of a tick, in seconds; 0 before the first.
    pub step: f64,
    /// Whether the shared clock is still too rough to stamp or to sample snapshots by.
    pub is_settling: bool,
    /// Whether world time runs ahead of the shared clock for the sake of a server.
    pub has_lead: bool,
}

impl Moment {
    /// How far world time is ahead of the shared clock, in seconds.
    pub fn lead(&self) -> f64 {
        self.world.0 - self.shared.0
    }

    /// The number of its tick, which is the same on a driver's peer and the server.
    pub fn tick(&self) -> i64 {
        super::tick_at(self.world.0, self.step)
    }
}

/// The share of a gap that closes in `step` when it decays with `time_constant`.
pub fn ease(step: f64, time_constant: f64) -> f64 {
    if time_constant > 0.0 { 1.0 - (-step / time_constant).exp() } else { 1.0 }
}
