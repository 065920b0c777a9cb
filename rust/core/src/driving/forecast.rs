//! Another peer's vehicle with a step function, carried from its newest snapshot to the time that
//! is shown, with that snapshot's controls held.

use super::{Command, State, Surroundings};
use crate::snapshot::Snapshot;

/// The function's acceleration may differ from the snapshot's by this many m/s² and this share.
/// Beyond that something else acts on the vehicle, such as a runway, and dead reckoning is better.
const EXPLAINED: (f64, f64) = (2.5, 0.15);
/// The furthest that it goes past a snapshot, in seconds.
const REACH: f64 = 1.5;

/// One vehicle's forecast. It starts afresh with each snapshot.
#[derive(Debug, Default)]
pub struct Forecast {
    /// The time of the snapshot that it has started from.
    from: Option<f64>,
    /// Where it has got to; none if the function does not explain that snapshot.
    reached: Option<(State, Snapshot)>,
}

impl Forecast {
    /// Steps on towards `until`, as far as the frame has room, and says where that has led. The
    /// `extras` and the `command` are those of `newest`.
    pub fn advance(
        &mut self,
        newest: &Snapshot,
        (extras, command): (impl IntoIterator<Item = f64>, &Command),
        (until, step): (f64, f64),
        outside: &mut impl Surroundings,
    ) -> Option<&Snapshot> {
        if self.from.replace(newest.time) != Some(newest.time) {
            // A state has the velocity of the last step, which is half a step old.
            let mut motion = newest.motion;
            motion.velocity -= newest.gain(0.5 * step);
            self.reached = State::new(&motion, extras).map(|state| (state, *newest));
        }
        let end = until.min(newest.time + REACH) - 0.5 * step;
        while let Some((state, last)) =
            self.reached.take_if(|(_, last)| last.time < end && outside.may_replay())
        {
            let next = outside.step(&state, command)?;
            let gain = (next.motion().velocity - state.motion().velocity) / step;
            let mut ahead = Snapshot {
                time: last.time + step,
                motion: next.motion(),
                acceleration: gain.linear,
                yaw_acceleration: gain.angular.y,
                ..last
            };
            ahead.motion.velocity += gain * (0.5 * step);
            let is_sound = ahead.is_sane() && (last.time > newest.time || explains(&ahead, newest));
            self.reached = is_sound.then_some((next, ahead));
        }
        self.reached.as_ref().map(|(_, ahead)| ahead)
    }
}

fn explains(first_step: &Snapshot, measured: &Snapshot) -> bool {
    first_step.acceleration.distance(measured.acceleration)
        < EXPLAINED.0 + EXPLAINED.1 * measured.acceleration.length()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    const STEP: f64 = 0.01;

    /// Its thrust grows by its control in each step. The field is the steps that are left.
    struct Rocket(u32);

    impl Surroundings for Rocket {
        fn command(&mut self, _tick: i64) -> Command {
            Command::default()
        }

        fn step(&mut self, state: &State, command: &Command) -> Option<State> {
            let thrust = state.extras().next()? + f64::from(command.controls.as_ref()?[0]);
            let mut motion = state.motion();
            motion.velocity.linear.x += thrust * STEP;
            motion.pose = motion.pose.moved(motion.velocity * STEP);
            State::new(&motion, [thrust])
        }

        fn may_replay(&mut self) -> bool {
            self.0.checked_sub(1).map(|left| self.0 = left).is_some()
        }
    }

    /// The time and the acceleration that it reaches on its way to 0.3 s, from a thrust of 10.
    fn reach(forecast: &mut Forecast, measured: f64, steps: u32) -> Option<(f64, f64)> {
        let mut newest = Snapshot::default();
        newest.acceleration.x = measured;
        let command = Command { controls: Some([1].into_iter().collect()), provisional: false };
        let ahead = forecast.advance(&newest, ([10.0], &command), (0.3, STEP), &mut Rocket(steps));
        ahead.map(|ahead| (ahead.time, ahead.acceleration.x))
    }

    #[test]
    fn it_holds_the_controls_and_goes_on_in_the_next_frame() {
        let mut forecast = Forecast::default();
        for (time, acceleration) in [(0.2, 30.0), (0.3, 40.0)] {
            let reached = reach(&mut forecast, 10.0, 20).unwrap();
            assert_abs_diff_eq!(reached.0, time, epsilon = 1e-9);
            assert_abs_diff_eq!(reached.1, acceleration, epsilon = 1e-3);
        }
    }

    #[test]
    fn a_vehicle_that_something_else_holds_back_is_left_to_dead_reckoning() {
        assert_eq!(reach(&mut Forecast::default(), 0.0, 100), None);
    }
}
