//! What a wheel shows.

use super::{Channel, Interpolation};

/// How much faster than the ground a wheel with no grip at all spins, in radians a second.
const BURN_OUT_SPIN: f64 = 80.0;
/// From this much skid on, a braked wheel is locked.
const LOCKING_SKID: f64 = 0.1;

/// The state of one wheel, as effects need it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wheel {
    /// In radians a second, positive when rolling forward.
    pub spin: f64,
    /// From 0, gripping, to 1.
    pub skid: f64,
    /// Whether it touches the ground.
    pub in_contact: bool,
    /// Metres from the rest length, positive when compressed.
    pub suspension_travel: f64,
}

impl Wheel {
    /// The channels of its four numbers.
    pub const CHANNELS: [Channel; 4] = [
        Channel::symmetric(4000.0, 0.5, Interpolation::Linear),
        Channel::symmetric(5.0, 0.005, Interpolation::Linear),
        Channel::symmetric(1.0, 0.05, Interpolation::Linear),
        Channel::symmetric(1.0, 1.0, Interpolation::None),
    ];

    /// Adds what the engine does not simulate: its wheels always roll at the speed of the ground,
    /// while real ones lock under the brake and spin under power once their grip is gone.
    pub fn with_slip(mut self, engine_force: f64, brake: f64) -> Self {
        if !self.in_contact {
            self.skid = 0.0;
        } else if engine_force != 0.0 {
            self.spin += BURN_OUT_SPIN.copysign(engine_force) * self.skid;
        } else if brake > 0.0 {
            self.spin *= (1.0 - self.skid / LOCKING_SKID).max(0.0);
        }
        self
    }

    /// The wheel of a vehicle that stands still. Unless it spins under power, any slip is only the
    /// shaking of the brakes.
    pub fn standing(self, engine_force: f64) -> Self {
        if engine_force == 0.0 { Self { spin: 0.0, skid: 0.0, ..self } } else { self }
    }

    /// The wheel in steps of its channels. Those that change most come first, and a wheel at rest
    /// on the ground is nearly all zeros. A tremor about `before` is left out, so that it is not
    /// sent.
    pub fn quantise(&self, before: Option<&[i32]>) -> [i32; 4] {
        let numbers = [self.spin, self.suspension_travel, self.skid, f64::from(!self.in_contact)];
        let mut steps: [i32; 4] =
            std::array::from_fn(|at| Self::CHANNELS[at].quantise(numbers[at]));
        for (new, old) in steps[..2].iter_mut().zip(before.unwrap_or_default()) {
            if *new != 0 && new.abs_diff(*old) == 1 {
                *new = *old;
            }
        }
        steps
    }

    /// From the values of its channels.
    pub fn from_numbers([spin, suspension_travel, skid, airborne]: [f64; 4]) -> Self {
        Self { spin, skid: skid.max(0.0), in_contact: airborne < 0.5, suspension_travel }
    }
}
