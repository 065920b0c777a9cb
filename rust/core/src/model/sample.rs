//! A replica's values at the time that it shows.

use glam::DQuat;

use super::{Channel, Item, Values, Wheel, WorldTime};

/// The values on either side of the time that a replica shows.
#[derive(Clone, Debug)]
pub struct ValueSample {
    /// From the snapshot before.
    pub earlier: Values,
    /// From the snapshot after, if that has come and has the same items.
    pub later: Option<Values>,
    /// How far between them, from 0 to 1.
    pub share: f64,
    /// The time of the snapshot before.
    pub time: WorldTime,
    /// Whether snapshots have stopped, so that the controls should be at rest.
    pub coasting: bool,
    /// The index of the steering, and the steps that it shows beyond the newest snapshot.
    pub steering: Option<(usize, f64)>,
}

impl ValueSample {
    /// Of values that stay as they are.
    pub fn held(values: Values) -> Self {
        Self {
            earlier: values,
            later: None,
            share: 0.0,
            time: WorldTime(0.0),
            coasting: false,
            steering: None,
        }
    }

    /// The values that it is heading for.
    pub fn latest(&self) -> &Values {
        self.later.as_ref().unwrap_or(&self.earlier)
    }

    /// The index of the first number of `item`, if the authority has sent that.
    pub fn start_of(&self, item: Item) -> Option<usize> {
        self.earlier.start_of(item)
    }

    /// The value of number `index`, or its rest value if the authority did not send it.
    pub fn value(&self, index: usize, channel: &Channel) -> f64 {
        match (self.earlier.steps().get(index), self.latest().steps().get(index)) {
            (Some(&earlier), Some(&later)) => match self.steering {
                Some((at, steps)) if at == index && self.later.is_none() => {
                    channel.nudged(earlier, steps - f64::from(earlier))
                }
                _ => channel.between(earlier, later, self.share),
            },
            _ => channel.rest(),
        }
    }

    /// Wheel number `index`, if the authority has sent `count` wheels.
    pub fn wheel(&self, index: usize, count: usize) -> Option<Wheel> {
        let start = self.start_of(Item::wheels(count)).filter(|_| index < count)? + index * 4;
        Some(Wheel::from_numbers(std::array::from_fn(|at| {
            self.value(start + at, &Wheel::CHANNELS[at])
        })))
    }

    /// Whether number `index` was an integer in a [loose](Channel::loose) channel.
    pub fn is_integer(&self, index: usize, channel: &Channel) -> bool {
        self.earlier.steps().get(index).is_some_and(|steps| channel.is_integer(*steps))
    }

    /// The rotation whose quaternion is the four numbers from `index` on. Always of unit length.
    pub fn rotation(&self, index: usize, interpolated: bool) -> DQuat {
        let [earlier, later] = [&self.earlier, self.latest()].map(|values| {
            Channel::rotation(values.steps().get(index..index + 4).unwrap_or(&[0; 4]))
        });
        if interpolated { earlier.slerp(later, self.share).normalize() } else { earlier }
    }
}
