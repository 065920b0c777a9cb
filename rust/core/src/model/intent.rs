//! What a vehicle's controls ask of it, as that travels among its values.

use super::{Channel, Interpolation, Item, Values};

const ACCELERATION: Channel = Channel::symmetric(60.0, 0.25, Interpolation::None);
const RATE: Channel = Channel::symmetric(150.0, 5.0, Interpolation::None);
/// The steering's effect is sent as its logarithm, with this many steps to a doubling.
const STEPS_A_DOUBLING: f64 = 4.0;

/// Turns are accelerations to the left of the way, in metres a second squared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// By the controls in the snapshot.
    pub turn: f64,
    /// By the latest that the authority has. A server has some that are yet to act.
    pub latest_turn: f64,
    /// The change of that in a second.
    pub turn_rate: f64,
    /// The forward acceleration that the latest ask for, beyond what the vehicle has answered.
    pub surge: f64,
    /// The control that turns it most, if that is known.
    pub steering: Option<SteeringControl>,
}

/// The control that a vehicle is steered by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteeringControl {
    /// Its place among the values.
    pub index: usize,
    /// How many of its steps ask for a turn of 1.
    pub steps_per_turn: f64,
    /// The most steps that it has had.
    pub most: f64,
}

impl Intent {
    /// Adds it to a vehicle's values. What changes most comes first.
    pub fn write(&self, values: &mut Values) {
        let [turn, latest, surge] =
            [self.turn, self.latest_turn, self.surge].map(|it| ACCELERATION.quantise(it));
        values.begin(Item::INTENT);
        values.extend([turn, latest - turn, RATE.quantise(self.turn_rate), surge]);
        values.extend(self.steering.map_or(
            [0; 3],
            |SteeringControl { index, steps_per_turn, most }| {
                let scale = (steps_per_turn.abs().log2() * STEPS_A_DOUBLING).round() as i32;
                [scale, (most * steps_per_turn.signum()) as i32, index as i32]
            },
        ));
    }

    /// The one among a snapshot's `values`, within its ranges. It asks for nothing if there is none.
    pub fn read(values: &Values) -> Self {
        let Some(&[turn, latest, rate, surge, scale, most, index]) = values.of(Item::INTENT) else {
            return Self::default();
        };
        let acceleration = |steps| ACCELERATION.between(steps, steps, 0.0);
        let steps_per_turn = (f64::from(scale.clamp(-128, 128)) / STEPS_A_DOUBLING).exp2();
        let steering =
            usize::try_from(index).ok().filter(|_| most != 0).map(|index| SteeringControl {
                index,
                steps_per_turn: steps_per_turn.copysign(most.into()),
                most: f64::from(most).abs(),
            });
        Self {
            turn: acceleration(turn),
            latest_turn: acceleration(turn.saturating_add(latest)),
            turn_rate: RATE.between(rate, rate, 0.0),
            surge: acceleration(surge),
            steering,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_arrives_as_it_was_sent() {
        let steering = Some(SteeringControl { index: 2, steps_per_turn: -4.0, most: 30.0 });
        let intent = Intent { turn: 1.5, latest_turn: 9.0, turn_rate: 40.0, surge: -7.0, steering };
        let mut values = Values::default();
        intent.write(&mut values);
        assert_eq!(Intent::read(&values), intent);
    }

    #[test]
    fn forged_numbers_stay_in_range() {
        for number in [i32::MIN, i32::MAX] {
            let values = std::iter::once(Item::INTENT.heading()).chain([number; 7]).collect();
            let intent = Intent::read(&values);
            assert_eq!(
                [intent.turn, intent.latest_turn, intent.turn_rate].map(f64::abs),
                [60.0, 60.0, 150.0]
            );
            assert!(intent.steering.is_none_or(|it| it.steps_per_turn.is_normal()));
        }
    }
}
