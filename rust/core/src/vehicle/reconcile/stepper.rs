//! A vehicle that supplies its own step function, and so can be replayed exactly.
//!
//! The function's states are the truth, and the body is shifted onto them as any replica is.
//! Whatever the engine or the game does to the body besides, such as a collision, is noted as an
//! [`Interference`], which a replay adds again in the same tick.

use super::History;
use super::interference::{Interference, Touched};
use crate::model::{Command, Motion, REPLAY_REACH, State, Twist};
use crate::vehicle::correct::Spring;

/// The most steps that one vehicle replays in a tick. A longer replay goes on in the next.
const MAX_REPLAY: u32 = 48;
/// The most ticks that it keeps, however short they are.
const CAPACITY: i64 = 2048;
/// After a gap of more ticks than this, it starts afresh from the body.
const MAX_GAP: i64 = 8;

#[derive(Debug)]
struct Entry {
    /// At the start of the tick, with its interference.
    state: State,
    interference: Option<Box<Interference>>,
    /// For the step from here. None until that is taken.
    command: Option<Command>,
}

impl Entry {
    fn new(state: State) -> Self {
        Self { state, interference: None, command: None }
    }
}

/// Keeps one vehicle's states. In each tick it is told to [begin](Stepper::begin), asked for
/// [steps](Stepper::next_step) until it has none, and told to [finish](Stepper::finish).
#[derive(Debug, Default)]
pub struct Stepper {
    step: f64,
    history: History<Entry, i64>,
    /// The tick whose state is right while those after it are not.
    replaying: Option<i64>,
    /// The server's word, until a replay is free to start from it.
    told: Option<(i64, State)>,
    /// How the body has gone into the last step, and the extras that the game was given.
    given: Option<(Motion, State)>,
    correction: Twist,
    /// The tick that is under way, and how many more steps may be replayed in it.
    tick: i64,
    replays_left: u32,
}

impl Stepper {
    /// On the driver's peer: takes the server's state at the start of `tick`.
    pub fn correct(&mut self, tick: i64, state: State) {
        self.told = Some((tick, state));
    }

    /// On the server: the latest state that no control can change any more, and its tick.
    pub fn settled(&self) -> Option<(i64, &State)> {
        let is_open = |entry: &Entry| entry.command.as_ref().is_none_or(|it| it.provisional);
        // The last entry has yet to get its interference.
        let open = self.history.iter().find(|(_, entry)| is_open(entry))?.0.min(self.last() - 1);
        let tick = open.min(self.replaying.unwrap_or(i64::MAX));
        Some((tick, &self.history.get(tick)?.state))
    }

    /// Takes the body at the start of `tick`, as a state. `command` says what the vehicle is told
    /// to do in the step from a tick.
    pub fn begin(
        &mut self,
        body: &State,
        touched: &Touched,
        tick: i64,
        step: f64,
        command: impl Fn(i64) -> Command,
    ) {
        let is_alike = |(_, given): &(_, State)| given.extras().len() == body.extras().len();
        let follows = step == self.step && (-1..=MAX_GAP).contains(&(tick - self.last()));
        match self.given.take().filter(|given| follows && is_alike(given)) {
            Some(given) => self.feel(body, touched, &given),
            None => {
                *self = Self { step, ..Self::default() };
                self.history.push(tick, Entry::new(body.clone()));
            }
        }
        (self.tick, self.replays_left) = (tick, MAX_REPLAY);
        self.revise(command);
    }

    /// The next step to take, if any: first those of a replay, while the frame `has_room` for them.
    pub fn next_step(
        &mut self,
        command: impl Fn(i64) -> Command,
        has_room: impl FnOnce() -> bool,
    ) -> Option<(State, Command)> {
        if self.replays_left > 0
            && let Some(tick) = self.replaying
        {
            match self.history.get(tick) {
                Some(Entry { state, command: Some(command), .. }) => {
                    if has_room() {
                        return Some((state.clone(), command.clone()));
                    }
                }
                _ => self.replaying = None,
            }
        }
        self.replays_left = 0;
        let from = Some(self.last()).filter(|last| *last <= self.tick)?;
        let entry = self.history.get_mut(from)?;
        Some((entry.state.clone(), entry.command.insert(command(from)).clone()))
    }

    /// Takes what that step has led to.
    pub fn advance(&mut self, state: State) {
        match self.replaying {
            Some(tick) if self.replays_left > 0 => {
                let Some(next) = self.history.get_mut(tick + 1) else { return };
                next.state = next.interference.as_ref().map(|it| it.apply(&state)).unwrap_or(state);
                (self.replaying, self.replays_left) = (Some(tick + 1), self.replays_left - 1);
            }
            _ => self.history.push(self.last() + 1, Entry::new(state)),
        }
    }

    /// Returns the motion to give the body, and the state that it is heading for. Corrections take
    /// about `blend_time`.
    pub fn finish(
        &mut self,
        body: &State,
        touched: &Touched,
        blend_time: f64,
    ) -> Option<(Motion, State)> {
        let (tick, step) = (self.tick, self.step);
        self.history.forget_before(self.last() - ((REPLAY_REACH / step) as i64).clamp(4, CAPACITY));

        let here = self.history.get(tick)?.state.motion().pose;
        let next = self.history.get(tick + 1)?.state.clone();
        let pose = body.motion().pose;
        let (spring, error) =
            (Spring::new(Spring::rate_for(blend_time), step), pose.offset_from(&here));
        let advance = |error, drift| spring.advance(error, drift, f64::INFINITY);
        self.correction = Twist {
            linear: touched.along_scenery(advance(error.linear, self.correction.linear)),
            angular: advance(error.angular, self.correction.angular),
        };
        let pose = pose.moved(self.correction * step);
        let velocity = next.motion().pose.offset_from(&here) / step;
        self.given = Some((Motion { pose, velocity }, next.clone()));
        self.given.clone()
    }

    /// The tick of the last entry.
    fn last(&self) -> i64 {
        self.history.newest().map_or(self.tick, |(tick, _)| *tick)
    }

    fn feel(&mut self, body: &State, touched: &Touched, given: &(Motion, State)) {
        let interference = Interference::feel(body, touched, given, self.step);
        if let Some((entry, interference)) = self.history.get_mut(self.last()).zip(interference) {
            entry.state = interference.apply(&entry.state);
            entry.interference = Some(Box::new(interference));
        }
    }

    /// Finds the first tick that has gone otherwise than was thought.
    fn revise(&mut self, command: impl Fn(i64) -> Command) {
        for (tick, entry) in self.history.iter_mut() {
            if let Some(old) = entry.command.as_mut().filter(|old| old.provisional) {
                let new = command(tick);
                if new.controls != old.controls {
                    self.replaying = Some(self.replaying.map_or(tick, |from| from.min(tick)));
                }
                *old = new;
            }
        }
        let Some((tick, state)) = self.told.take_if(|_| self.replaying.is_none()) else { return };
        if let Some(entry) = self.history.get_mut(tick)
            && entry.state.extras().len() == state.extras().len()
            && !entry.state.is_close_to(&state)
        {
            (entry.state, self.replaying) = (state, Some(tick));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 1.0 / 60.0;

    /// A body with drag and one control, its thrust. Controls from tick `known` on are yet to come.
    struct Sledge {
        body: Motion,
        known: i64,
        steps: u32,
        stepper: Option<Stepper>,
    }

    impl Sledge {
        fn command(&self, tick: i64) -> Command {
            let controls = (tick < self.known).then(|| [(tick % 40) as i32].into_iter().collect());
            Command { provisional: controls.is_none(), controls }
        }

        fn step(&mut self, state: &State, command: &Command) -> Option<State> {
            self.steps += 1;
            let (mut motion, thrust) =
                (state.motion(), command.controls.as_ref().map_or(0, |it| it[0]));
            motion.velocity.linear.x += (f64::from(thrust) - motion.velocity.linear.x) * STEP;
            motion.pose = motion.pose.moved(motion.velocity * STEP);
            State::new(&motion, [])
        }

        fn new(known: i64) -> Self {
            Self { body: Motion::default(), known, steps: 0, stepper: Some(Stepper::default()) }
        }

        /// Returns the last state, and the most steps in one tick.
        fn run(&mut self, ticks: std::ops::Range<i64>) -> (State, u32) {
            let (mut stepper, mut most, mut last) = (self.stepper.take().unwrap(), 0, None);
            for tick in ticks {
                let body = State::new(&self.body, []).unwrap();
                stepper.begin(&body, &Touched::default(), tick, STEP, |it| self.command(it));
                while let Some((state, command)) = stepper.next_step(|it| self.command(it), || true)
                {
                    stepper.advance(self.step(&state, &command).unwrap());
                }
                let (Motion { pose, velocity }, next) =
                    stepper.finish(&body, &Touched::default(), 0.25).unwrap();
                self.body = Motion { pose: pose.moved(velocity * STEP), velocity };
                (most, last) = (most.max(std::mem::take(&mut self.steps)), Some(next));
            }
            self.stepper = Some(stepper);
            (last.unwrap(), most)
        }
    }

    #[test]
    fn late_controls_end_in_the_very_same_state_and_a_long_replay_is_spread_out() {
        let (mut prompt, mut late) = (Sledge::new(i64::MAX), Sledge::new(20));
        late.run(0..280);
        assert_eq!(late.stepper.as_ref().unwrap().settled().unwrap().0, 20);
        late.known = i64::MAX;
        assert_eq!(late.run(280..400), (prompt.run(0..400).0, MAX_REPLAY + 1));
        assert!(late.body.pose.position.distance(prompt.body.pose.position) < 0.01);
    }

    #[test]
    fn a_driver_learns_of_a_push_by_replaying_from_the_servers_state() {
        let (mut server, mut driver) = (Sledge::new(i64::MAX), Sledge::new(i64::MAX));
        server.run(0..30);
        server.body.velocity.linear.z += 5.0;
        server.run(30..40);
        driver.run(0..60);
        let (tick, state) = server.stepper.as_ref().unwrap().settled().unwrap();
        driver.stepper.as_mut().unwrap().correct(tick, state.clone());
        let (theirs, ours) = (server.run(40..61).0, driver.run(60..61).0);
        assert!(theirs == ours && ours.motion().pose.position.z > 2.0);
        assert!(driver.body.pose.position.z < 0.2, "it has jumped");
    }
}
