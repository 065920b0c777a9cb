//! All that a step function works on.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::{Motion, Pose, Twist};

/// The most numbers of its own that a game may keep in a state.
pub const MAX_EXTRAS: usize = 32;

/// The numbers of the velocity, the angular velocity and the quaternion.
const MOTION_NUMBERS: usize = 10;

/// Held as on the wire, so that a replay starts from the very same numbers. All but the position have
/// single precision, which 100 km out would be a centimetre.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    position: DVec3,
    numbers: ArrayVec<f32, { MOTION_NUMBERS + MAX_EXTRAS }>,
}

impl State {
    /// None unless it is safe for a physics engine. Extras beyond the limit are left out.
    pub fn new(motion: &Motion, extras: impl IntoIterator<Item = f64>) -> Option<Self> {
        let Motion { pose, velocity } = motion;
        let vectors = [velocity.linear, velocity.angular];
        let own = vectors.into_iter().flat_map(|it| it.to_array()).chain(pose.rotation.to_array());
        Self::from_numbers(pose.position, own.chain(extras).map(|it| it as f32))
    }

    /// The inverse of [`State::numbers`], with the same checks.
    pub fn from_numbers(position: DVec3, numbers: impl IntoIterator<Item = f32>) -> Option<Self> {
        let numbers = numbers.into_iter().take(MOTION_NUMBERS + MAX_EXTRAS).collect();
        let state = Self { position, numbers };
        let is_whole = state.numbers.len() >= MOTION_NUMBERS
            && state.numbers.iter().all(|number| number.is_finite());
        (is_whole && state.rotation().is_normalized() && state.motion().is_sane()).then_some(state)
    }

    /// The position; and the velocity, the angular velocity, the quaternion and the extras.
    pub fn numbers(&self) -> (DVec3, &[f32]) {
        (self.position, &self.numbers)
    }

    /// Of the centre of mass.
    pub fn motion(&self) -> Motion {
        let vector = |at: usize| DVec3::from(std::array::from_fn(|i| self.numbers[at + i].into()));
        Motion {
            pose: Pose { position: self.position, rotation: self.rotation().normalize() },
            velocity: Twist { linear: vector(0), angular: vector(3) },
        }
    }

    /// The game's own numbers.
    pub fn extras(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.numbers[MOTION_NUMBERS..].iter().map(|number| f64::from(*number))
    }

    /// Whether the two differ by no more than two platforms' rounding does. A game that is far out has
    /// shifted its origin, and so rounds its positions no more than near it.
    pub(crate) fn is_close_to(&self, other: &Self) -> bool {
        let is_close = |(one, two): (&f32, &f32)| (one - two).abs() <= 1e-5 + 2e-7 * one.abs();
        let rounding = (1e-5 + 2e-7 * self.position.length()).min(1e-3);
        self.position.abs_diff_eq(other.position, rounding)
            && self.numbers.len() == other.numbers.len()
            && self.numbers.iter().zip(&other.numbers).all(is_close)
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_array(std::array::from_fn(|index| self.numbers[6 + index].into()))
    }
}
