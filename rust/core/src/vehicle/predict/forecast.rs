//! Another peer's vehicle with a step function, carried from its newest snapshot to the time that
//! is shown, with that snapshot's controls held.

use crate::model::{Command, Snapshot, State, WorldTime};

/// The function's acceleration may differ from the snapshot's by this many m/s² and this share.
/// Beyond that something else acts on the vehicle, such as a runway, and dead reckoning is better.
const EXPLAINED_ACCELERATION: f64 = 2.5;
const EXPLAINED_SHARE: f64 = 0.15;
/// The furthest that it goes past a snapshot, in seconds.
const REACH: f64 = 1.5;

/// One vehicle's forecast. It starts afresh with each snapshot.
#[derive(Debug, Default)]
pub struct Forecast {
    /// The time of the snapshot that it has started from.
    from: Option<WorldTime>,
    /// The controls in that snapshot.
    command: Command,
    /// Where it has got to; none if the function does not explain that snapshot.
    reached: Option<(State, Snapshot)>,
}

impl Forecast {
    /// Starts from `newest`, unless it has already. `decode` gives the game's own numbers and the
    /// controls in its values.
    pub fn start<E: IntoIterator<Item = f64>>(
        &mut self,
        newest: &Snapshot,
        decode: impl FnOnce() -> (E, Command),
        step: f64,
    ) {
        if self.from.replace(newest.world_time()) != Some(newest.world_time()) {
            // A state has the velocity of the last step, which is half a step old.
            let (mut motion, (extras, command)) = (newest.motion, decode());
            motion.velocity -= newest.gain(0.5 * step);
            self.command = command;
            self.reached = State::new(&motion, extras).map(|state| (state, *newest));
        }
    }

    /// The next step to take on the way to `until`, if any.
    pub fn next_step(&self, until: WorldTime, step: f64) -> Option<(State, Command)> {
        let (state, last) = self.reached.as_ref()?;
        let end = until.min(self.from? + REACH) - 0.5 * step;
        (last.world_time() < end).then(|| (state.clone(), self.command.clone()))
    }

    /// Takes what that step has led to.
    pub fn advance(&mut self, next: Option<State>, step: f64) {
        let Some(((state, last), next)) = self.reached.take().zip(next) else { return };
        let gain = (next.motion().velocity - state.motion().velocity) / step;
        let mut ahead = Snapshot {
            time: last.time + step,
            motion: next.motion(),
            acceleration: gain.linear,
            yaw_acceleration: gain.angular.dot(last.up),
            ..last
        };
        ahead.motion.velocity += gain * (0.5 * step);
        let is_first = self.from == Some(last.world_time());
        let is_sound = ahead.is_sane() && (!is_first || explains(&ahead, &last));
        self.reached = is_sound.then_some((next, ahead));
    }

    /// Where the function has led, if it has taken a step that explains the snapshot.
    pub fn result(&self) -> Option<&Snapshot> {
        self.reached
            .as_ref()
            .map(|(_, ahead)| ahead)
            .filter(|it| Some(it.world_time()) != self.from)
    }
}

fn explains(first_step: &Snapshot, measured: &Snapshot) -> bool {
    first_step.acceleration.distance(measured.acceleration)
        < EXPLAINED_ACCELERATION + EXPLAINED_SHARE * measured.acceleration.length()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    const STEP: f64 = 0.01;

    /// Its thrust grows by its control in each step.
    fn rocket((state, command): (State, Command)) -> Option<State> {
        let thrust = state.extras().next()? + f64::from(command.controls.as_ref()?[0]);
        let mut motion = state.motion();
        motion.velocity.linear.x += thrust * STEP;
        motion.pose = motion.pose.moved(motion.velocity * STEP);
        State::new(&motion, [thrust])
    }

    /// The time and the acceleration that it reaches on its way to 0.3 s, from a thrust of 10.
    fn reach(forecast: &mut Forecast, measured: f64, steps: u32) -> Option<(f64, f64)> {
        let mut newest = Snapshot::default();
        newest.acceleration.x = measured;
        let command = Command { controls: Some([1].into_iter().collect()), provisional: false };
        forecast.start(&newest, || ([10.0], command), STEP);
        for _ in 0..steps {
            let Some(call) = forecast.next_step(WorldTime(0.3), STEP) else { break };
            forecast.advance(rocket(call), STEP);
        }
        forecast.result().map(|ahead| (ahead.time, ahead.acceleration.x))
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
