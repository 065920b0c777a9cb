//! What a vehicle's controls ask of it, whatever they are called and whatever its script does.
//!
//! The authority learns how its sideways and forward acceleration change with each control, and sends
//! the result as an [`Intent`]. The controls tell of a turn about 0.1 s before the motion does.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::model::{Controls, Intent, LocalTime, Snapshot, SteeringControl, Values, ease};
use crate::vehicle::axes::LEAST_SPEED;
use crate::vehicle::learner::Learner;

/// It learns of this many numbers among the controls: the first that move.
const MAX_LEVERS: usize = 6;
/// A control is compared with the motion after it has been smoothed with this time constant, in seconds.
const ANSWER_TIME: f64 = 0.1;
/// Seconds between lessons.
const LESSON_INTERVAL: f64 = 0.05;
/// What a control at its largest counts for as a sign, and the most that an acceleration does.
const FULL: f64 = 30.0;
/// A wheel's angle asks for a turn that grows with the square of the speed. That sign counts fully at
/// this many metres a second.
const USUAL_SPEED: f64 = 20.0;
/// The time constant with which it learns which way the body faces, in seconds.
const NOSE_TIME: f64 = 5.0;
/// A control is the steering if it asks for this many metres a second squared at its largest.
const LEAST_STEERING: f64 = 0.5;
/// Another control steers too if it asks for this share of what that one does.
const RIVAL: f64 = 0.4;

/// One number among the controls, in its steps.
#[derive(Clone, Copy, Debug, Default)]
struct Lever {
    index: usize,
    /// The largest that it has been.
    most: f64,
    now: f64,
    /// Smoothed, and as that was at the last lesson.
    settled: f64,
    taught: f64,
    /// The latest that is known, which on a server is yet to act, and its change in a second.
    latest: f64,
    rate: f64,
}

/// The body at the last lesson.
#[derive(Clone, Copy, Debug)]
struct Lesson {
    time: f64,
    impacts: u8,
    speed: f64,
    /// To the left, and forwards.
    acceleration: [f64; 2],
}

#[derive(Debug, Default)]
pub struct ControlReader {
    /// The controls as they were last read, and when.
    last: Controls,
    time: LocalTime,
    levers: ArrayVec<Lever, MAX_LEVERS>,
    /// For each lever, what one step of it adds to the turn and to the surge at the present speed.
    effects: [[f64; 2]; MAX_LEVERS],
    /// The lever that has last turned it most, with the turn for each step. It is kept while it is slow.
    steering: Option<(usize, f64)>,
    /// None while it is slow or in reverse.
    lesson: Option<Lesson>,
    /// The mean direction of travel, in the body's own axes.
    nose: DVec3,
    learner: Learner<{ 2 * MAX_LEVERS }, 2>,
}

impl ControlReader {
    /// Takes the controls that the game has set at `time`. A server may know a later pair of ticks'
    /// controls, `ahead`, which are a `step` apart.
    pub fn read(
        &mut self,
        controls: &Controls,
        ahead: Option<[&Controls; 2]>,
        time: LocalTime,
        step: f64,
    ) {
        let elapsed = time - std::mem::replace(&mut self.time, time);
        if controls.len() != self.last.len() {
            *self = Self { last: controls.clone(), time, ..Self::default() };
        }
        for (index, (was, now)) in self.last.iter_mut().zip(controls).enumerate() {
            if *was != *now && self.levers.iter().all(|lever| lever.index != index) {
                let was = f64::from(*was);
                let lever = Lever {
                    index,
                    most: was.abs(),
                    now: was,
                    settled: was,
                    taught: was,
                    ..Lever::default()
                };
                let _ = self.levers.try_push(lever);
            }
            *was = *now;
        }
        let (share, elapsed) = (ease(elapsed, ANSWER_TIME), elapsed.max(step));
        for lever in &mut self.levers {
            let now = f64::from(controls[lever.index]);
            lever.most = lever.most.max(now.abs());
            lever.settled += (lever.now - lever.settled) * share;
            // What a driver has sent is not yet held to its range.
            let sent = |it: &Controls| {
                Some(f64::from(*it.get(lever.index)?).clamp(-lever.most, lever.most))
            };
            (lever.latest, lever.rate) = match ahead.map(|pair| pair.map(sent)) {
                Some([Some(before), Some(latest)]) => (latest, (latest - before) / step),
                _ => (now, (now - lever.now) / elapsed),
            };
            lever.now = now;
        }
    }

    /// Learns from the body as it is in `snapshot`.
    pub fn learn(&mut self, snapshot: &Snapshot) {
        if self.lesson.is_some_and(|last| snapshot.time - last.time < 0.9 * LESSON_INTERVAL) {
            return;
        }
        let (up, velocity) = (snapshot.up, snapshot.motion.velocity.linear);
        let (side, speed) = up.cross(velocity).normalize_and_length();
        let way = snapshot.motion.pose.rotation.inverse() * side.cross(up);
        let last = self.lesson.take();
        if speed > LEAST_SPEED {
            self.nose = self.nose.lerp(way, LESSON_INTERVAL / NOSE_TIME);
        }
        // A ball has no nose, and so no reverse.
        if speed < LEAST_SPEED || self.nose.dot(way) < -0.5 {
            self.effects = Default::default();
            return;
        }
        let acceleration = [side, side.cross(up)].map(|axis| snapshot.acceleration.dot(axis));
        self.lesson =
            Some(Lesson { time: snapshot.time, impacts: snapshot.impacts, speed, acceleration });
        let by_speed = |speed: f64| [1.0, (speed / USUAL_SPEED).powi(2)];
        let has_moved =
            self.levers.iter().any(|it| (it.settled - it.taught).abs() > 0.01 * it.most);
        if let Some(last) = last
            .filter(|last| has_moved && last.impacts == snapshot.impacts && !snapshot.is_falling())
        {
            let signs = std::array::from_fn(|at| {
                self.levers.get(at / 2).map_or(0.0, |it| {
                    (it.settled * by_speed(speed)[at % 2]
                        - it.taught * by_speed(last.speed)[at % 2])
                        * FULL
                        / it.most
                })
            });
            let change =
                [0, 1].map(|at| (acceleration[at] - last.acceleration[at]).clamp(-FULL, FULL));
            self.learner.learn(&signs, change, snapshot.time - last.time);
        }
        for (at, lever) in self.levers.iter_mut().enumerate() {
            let mut signs = [0.0; 2 * MAX_LEVERS];
            signs[2 * at..][..2].copy_from_slice(&by_speed(speed).map(|it| it * FULL / lever.most));
            (self.effects[at], lever.taught) = (self.learner.expect(&signs), lever.settled);
        }
        // A throttle seems to steer a little, and is worked so abruptly that its rate would drown the steering's.
        let full_turn = |at: &usize| (self.levers[*at].most * self.effects[*at][0]).abs();
        let strongest = (0..self.levers.len())
            .max_by(|one, two| full_turn(one).total_cmp(&full_turn(two)))
            .filter(|at| full_turn(at) > LEAST_STEERING);
        let least = strongest.map_or(f64::INFINITY, |at| full_turn(&at) * RIVAL);
        self.steering = strongest.map(|at| (at, self.effects[at][0])).or(self.steering);
        for (lever, [turn, _]) in self.levers.iter().zip(&mut self.effects) {
            *turn *= f64::from((lever.most * *turn).abs() >= least);
        }
    }

    /// The turn that the latest controls ask for, its change in a second, and the surge.
    pub fn asked(&self) -> [f64; 3] {
        [self.sum(0, |it| it.latest), self.sum(0, |it| it.rate), self.sum(1, |it| it.latest)]
    }

    /// `values` are the game's, which begin with the controls.
    pub fn intent(&self, values: &Values) -> Intent {
        let steering = self.steering.and_then(|(at, effect)| {
            let lever = &self.levers[at];
            let index = values.index_of_number(lever.index)?;
            let control =
                SteeringControl { index, steps_per_turn: effect.recip(), most: lever.most };
            (f64::from(values.steps()[index]) == lever.now).then_some(control)
        });
        Intent {
            turn: self.sum(0, |it| it.now),
            latest_turn: self.sum(0, |it| it.latest),
            turn_rate: self.sum(0, |it| it.rate),
            surge: self.sum(1, |it| it.latest - it.settled),
            steering,
        }
    }

    /// The turn, which is `outcome` 0, or the surge, if each lever has these `steps`.
    fn sum(&self, outcome: usize, steps: impl Fn(&Lever) -> f64) -> f64 {
        self.levers
            .iter()
            .zip(&self.effects)
            .map(|(lever, effect)| steps(lever) * effect[outcome])
            .sum()
    }
}
