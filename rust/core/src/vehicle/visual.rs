//! The rotation of a node that shows a vehicle apart from its body, as on a sphere car.
//!
//! The game's script turns that node, so all is taken from how it has been seen to turn.

use std::collections::VecDeque;

use glam::{DMat2, DQuat, DVec2, DVec3};

use crate::model::{Channel, History, Interpolation, Item, ValueSample, Values, ease};

const ROTATION: Channel = Channel::symmetric(1.0, 0.001, Interpolation::None);
const SPIN: Channel = Channel::symmetric(50.0, 0.02, Interpolation::None);
const SWING: Channel = Channel::symmetric(100.0, 0.25, Interpolation::None);
/// A turn of more radians than this in one tick is no motion: the game has set the rotation.
const SET: f64 = 0.5;
/// In radians a second squared.
const SURPRISE: f64 = 5.0;
/// The longest that a turn is carried forward, in seconds.
const MAX_AHEAD: f64 = 0.6;
/// The time constants with which a replica, and a driver ahead of the server, make up for an error.
const CORRECTION_TIME: f64 = 0.02;
const AMENDMENT_TIME: f64 = 0.15;
/// Meanwhile it turns at most this many times as fast as the real one has, or else at this many radians
/// a second. Beyond this many radians it jumps.
const HASTE: f64 = 1.75;
const LEAST_HASTE: f64 = 1.0;
const LOST: f64 = 1.5;
/// The time constant with which the fit and the fastest turn are forgotten, in seconds.
const MEMORY: f64 = 10.0;
/// The shares of spin and swing that go on until the fit knows better, and how much evidence that takes,
/// in square radians.
const USUAL_SHARES: DVec2 = DVec2::new(1.0, 0.6);
const CAUTION: f64 = 0.05;

/// How the node turns at one time.
#[derive(Clone, Copy, Debug, Default)]
struct Turning {
    time: f64,
    rotation: DQuat,
    /// In radians a second, and the change of that in a second.
    spin: DVec3,
    swing: DVec3,
}

impl Turning {
    fn read(values: &Values, time: f64) -> Option<Self> {
        let steps = values.of(Item::VISUAL)?;
        let (spin, swing) = (SPIN.vector(&steps[4..]), SWING.vector(&steps[7..]));
        Some(Self { time, rotation: Channel::rotation(steps), spin, swing })
    }

    /// What its spin and its swing add until `time`, if all of each goes on.
    fn turns(&self, time: f64) -> [DVec3; 2] {
        let ahead = (time - self.time).clamp(0.0, MAX_AHEAD);
        [self.spin * ahead, self.swing * (0.5 * ahead * ahead)]
    }
}

/// A fading least-squares fit of how much of a turn goes on. A wheel is held, and a key is let go.
#[derive(Debug)]
struct Fit {
    recent: VecDeque<Turning>,
    turns: DMat2,
    outcomes: DVec2,
    /// In radians a second.
    fastest: f64,
}

impl Default for Fit {
    fn default() -> Self {
        Self { recent: VecDeque::new(), turns: DMat2::ZERO, outcomes: DVec2::ZERO, fastest: 0.0 }
    }
}

impl Fit {
    /// Takes what is known, which is now used at this `age`.
    fn learn(&mut self, known: Turning, age: f64) {
        self.recent.retain(|old| old.time <= known.time);
        let elapsed = self.recent.back().map_or(MEMORY, |last| known.time - last.time);
        if elapsed == 0.0 {
            return;
        }
        let kept = 1.0 - ease(elapsed, MEMORY);
        (self.turns, self.outcomes) = (self.turns * kept, self.outcomes * kept);
        self.fastest = known.spin.length().max(self.fastest * kept);
        while let Some(old) =
            self.recent.pop_front_if(|it| known.time - it.time >= age.min(MAX_AHEAD))
        {
            let ([one, two], outcome) = (old.turns(known.time), way(old.rotation, known.rotation));
            let times = |turn: DVec3| DVec2::new(one.dot(turn), two.dot(turn));
            self.turns += DMat2::from_cols(times(one), times(two));
            self.outcomes += times(outcome);
        }
        self.recent.push_back(known);
    }

    fn predict(&self, known: &Turning, time: f64) -> DQuat {
        let shares = (self.turns + DMat2::IDENTITY * CAUTION).inverse()
            * (self.outcomes + USUAL_SHARES * CAUTION);
        let ([by_spin, by_swing], shares) =
            (known.turns(time), shares.clamp(DVec2::ZERO, DVec2::splat(1.2)));
        turned(known.rotation, by_spin * shares.x + by_swing * shares.y)
    }
}

/// One vehicle's visual on one peer.
#[derive(Debug, Default)]
pub(super) struct Visual {
    /// As the last tick has left it, and as it was first seen.
    seen: Option<Turning>,
    first: Option<DQuat>,
    /// What it must take at its next chance.
    due: Option<DQuat>,
    /// On a replica: what it is to show in this tick, and what the script was given to start from.
    shown: Option<(DQuat, DQuat)>,
    /// What the script has added to that in the last tick.
    scripted: DVec3,
    fit: Fit,
    /// On a driver's peer: its past without the amendments, and the sum of those.
    past: History<DQuat>,
    amended: DQuat,
}

impl Visual {
    /// Has it take `rotation` at once, and stand.
    pub fn jump(&mut self, rotation: DQuat) {
        self.start_afresh();
        self.due = Some(rotation);
        self.seen
            .iter_mut()
            .for_each(|it| *it = Turning { time: it.time, rotation, ..Turning::default() });
    }

    /// The same for the rotation that it had at first.
    pub fn go_home(&mut self) {
        self.first.into_iter().for_each(|first| self.jump(first));
    }

    /// Has it take the next rotation that it is sent as that is.
    pub fn start_afresh(&mut self) {
        (self.shown, self.past, self.amended) = Default::default();
        self.fit.recent.clear();
    }

    pub fn take_due(&mut self) -> Option<DQuat> {
        self.shown = None;
        self.due.take()
    }

    /// For a replica, before the game's script runs in the tick that shows `time`: the rotation from
    /// which the script is likely to end at the right one.
    pub fn follow(&mut self, sample: &ValueSample, time: f64, step: f64) -> Option<DQuat> {
        let (last, Some(known)) = (self.shown, Turning::read(&sample.earlier, sample.time)) else {
            return self.take_due();
        };
        self.due = None;
        let aim = if sample.later.is_some() {
            sample.rotation(sample.start_of(Item::VISUAL)?, true)
        } else {
            self.fit.learn(known, time - known.time + step);
            self.fit.predict(&known, time)
        };
        let shown = match last.map(|(last, _)| (last, way(last, aim))) {
            Some((last, whole)) if whole.length() < LOST && sample.later.is_none() => {
                let own = way(self.fit.predict(&known, time - step), aim);
                let turn = own + (whole - own) * ease(step, CORRECTION_TIME);
                turned(
                    last,
                    turn.clamp_length_max((self.fit.fastest * HASTE).max(LEAST_HASTE) * step),
                )
            }
            _ => aim,
        };
        Some(self.shown.insert((shown, turned(shown, -self.scripted))).1)
    }

    /// For a driver ahead of the server, whose script has left it at `rotation` in the tick at `time`:
    /// takes out some of what it was off by at the time of `sample`.
    pub fn amend(
        &mut self,
        rotation: DQuat,
        sample: &ValueSample,
        (time, step): (f64, f64),
    ) -> DQuat {
        let Some(sent) = Turning::read(&sample.earlier, sample.time) else { return rotation };
        if self.past.newest().is_none_or(|(last, _)| *last >= time) {
            self.past = History::default();
        }
        self.past.push(time, self.amended.inverse() * rotation);
        let Some(then) = self.past.at(sent.time, |one, two, share| one.slerp(*two, share)) else {
            return rotation;
        };
        let change = way(self.amended * then, sent.rotation) * ease(step, AMENDMENT_TIME);
        self.amended = turned(self.amended, change);
        turned(rotation, change)
    }

    /// Takes the `rotation` that the game's script has left in the tick at `time`, and returns the one
    /// to show.
    pub fn settle(&mut self, rotation: DQuat, time: f64) -> DQuat {
        self.first.get_or_insert(rotation);
        let rotation = self.shown.map_or(rotation, |(shown, given)| {
            self.scripted =
                Some(way(given, rotation)).filter(|it| it.length() < SET).unwrap_or_default();
            shown
        });
        let mut now = Turning { time, rotation, ..Turning::default() };
        if let Some(last) = self.seen.filter(|last| last.time < time) {
            let (turn, step) = (way(last.rotation, rotation), time - last.time);
            if turn.length() < SET {
                (now.spin, now.swing) = (turn / step, (turn / step - last.spin) / step);
            }
        }
        self.seen.insert(now).rotation
    }

    /// Whether it turns otherwise than the `sent` values let replicas expect, as when a key goes down.
    pub fn is_surprising(&self, sent: &Values) -> bool {
        let both = self.seen.zip(Turning::read(sent, 0.0));
        both.is_some_and(|(now, sent)| now.swing.distance(sent.swing) > SURPRISE)
    }

    /// Adds it to the vehicle's values.
    pub fn write(&self, values: &mut Values) {
        let Some(Turning { rotation, spin, swing, .. }) = self.seen else {
            return values.begin(Item::VISUAL.away());
        };
        values.begin(Item::VISUAL);
        values.extend(rotation.to_array().map(|it| ROTATION.quantise(it)));
        values.extend(spin.to_array().map(|it| SPIN.quantise(it)));
        values.extend(swing.to_array().map(|it| SWING.quantise(it)));
    }
}

/// The short way between two rotations, as an axis times an angle.
fn way(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
}

fn turned(rotation: DQuat, way: DVec3) -> DQuat {
    (DQuat::from_scaled_axis(way) * rotation).normalize()
}
