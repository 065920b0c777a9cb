//! Where the authority is during a collision, when dead reckoning cannot tell.
//!
//! Both peers simulate the same crash, so the replica's own motion is the best prediction there
//! is. Each snapshot is compared with what was believed at its time, and only the difference is
//! carried forward to now. If the crash went the same way on both peers, nothing is corrected.
//!
//! A vehicle that is driven here and simulated by the server is corrected in this way all the time.

use glam::{DQuat, DVec3};

use super::Touch;
use crate::driving::HISTORY;
use crate::following::Trail;
use crate::motion::{Motion, Twist};
use crate::snapshot::{Activity, Snapshot};

/// A snapshot within this many seconds of a jolt is not compared: with the blow on one side of
/// the comparison and not on the other, it would be counted twice or undone.
const JOLT_MARGIN: f64 = 0.025;
/// The time constant with which friction wears down a difference in velocity, in seconds.
const WEAR_TIME: f64 = 0.25;

/// While two vehicles touch, differences below these, in metres and metres a second, are let be.
/// Each peer's correction pushes the other's real vehicle, so the least bias would drive both
/// along.
const SLACK: (f64, f64) = (0.02, 0.06);

/// A driver's own vehicle is let be within these, which are about the precision of a snapshot: in
/// metres and radians, and those a second.
const OWN_SLACK: [(f64, f64); 2] = [(0.005, 0.002), (0.02, 0.01)];

/// Between these speeds across the body, in metres a second, its tyres go from gripping to sliding.
const SLIP: (f64, f64) = (0.3, 0.8);

/// What matters of a vehicle that is driven here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Own {
    /// For each axis, how far it is left to local physics.
    pub freedom: Twist,
    pub is_colliding: bool,
    pub is_ball: bool,
    /// The world time that passes in the coming step, as a multiple of it.
    pub pace: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Replay {
    /// The body's offset from the believed authority, and the rate of that.
    error: Twist,
    drift: Twist,
    /// What was believed of the authority, tick by tick.
    beliefs: Trail<Motion>,
    /// When the body was jolted, as far back as snapshots are still to come.
    jolts: Vec<f64>,
    /// The last snapshot that was looked at.
    seen_time: f64,
    seen_impacts: u8,
    /// How far each axis follows dead reckoning, which has each snapshot's news in it already.
    anchored: Twist,
}

impl Replay {
    /// Begins a collision, with the body carrying `correction`.
    pub fn start(&mut self, correction: Twist, known: &Snapshot) {
        (self.error, self.drift) = (Twist::ZERO, correction);
        (self.seen_time, self.seen_impacts) = (known.time, known.impacts);
        self.beliefs.clear();
        self.jolts.clear();
    }

    /// The authority's believed motion at `time`.
    pub fn estimate(
        &mut self,
        body: &Motion,
        touch: &Touch,
        known: &Snapshot,
        own: Option<Own>,
        time: f64,
        step: f64,
    ) -> Motion {
        if touch.jolted {
            self.jolts.push(time);
        }
        match own {
            Some(_) => self.beliefs.push_keeping(HISTORY, time, self.belief(body)),
            None => self.beliefs.push(time, self.belief(body)),
        }
        if known.time > self.seen_time {
            self.learn(body, known, touch.pressing || touch.stacked, own, time, step);
        }
        // In a silence, nothing else would bound the list.
        self.jolts.retain(|jolt| *jolt > (known.time - JOLT_MARGIN).max(time - 1.0));
        if let Some(Own { freedom, pace, is_ball, .. }) = own {
            self.error -= self.belief(body).velocity * ((pace - 1.0) * step);
            self.error = self.error.mix(Twist::ZERO, freedom);
            self.drift = self.drift.mix(Twist::ZERO, freedom);
            self.error.angular *= f64::from(!is_ball);
        }
        self.belief(body)
    }

    /// Notes that steering changed the body's velocity by `change` for the coming step.
    pub fn steered(&mut self, change: Twist, step: f64) {
        self.drift += change;
        self.error += self.drift * step;
    }

    /// Notes that a contact has changed the body's velocity by `change` in the last step. What that
    /// has stopped of the correction has not happened to the authority. To believe so would bounce
    /// the body off, harder with each snapshot.
    pub fn obstructed(&mut self, change: Twist, step: f64) {
        let stopped = change.against(self.drift);
        self.drift += stopped;
        self.error += stopped * step;
    }

    /// The same for the ground under a body. Its push and its friction, and their torques, each count
    /// only as far as the authority's own motion does not explain them.
    pub fn dragged(&mut self, body: &Motion, change: Twist, step: f64) {
        let own = body.velocity - change - self.drift;
        for others in [Twist::UPRIGHT, Twist::LEVEL] {
            let part = change.mix(Twist::ZERO, others);
            self.obstructed(part - part.against(own), step);
        }
    }

    /// Believes `path` rather than the body's own motion, by `share` on each axis.
    pub fn anchor(&mut self, body: &Motion, path: &Motion, share: Twist) {
        self.error = self.error.mix(body.pose.offset_from(&path.pose), share);
        self.drift = self.drift.mix(body.velocity - path.velocity, share);
        self.anchored = share;
    }

    fn belief(&self, body: &Motion) -> Motion {
        Motion { pose: body.pose.moved(self.error * -1.0), velocity: body.velocity - self.drift }
    }

    fn learn(
        &mut self,
        body: &Motion,
        known: &Snapshot,
        touching: bool,
        own: Option<Own>,
        time: f64,
        step: f64,
    ) {
        self.seen_time = known.time;
        let just_crashed =
            std::mem::replace(&mut self.seen_impacts, known.impacts) != known.impacts;
        let jolted = self.jolts.iter().any(|jolt| (jolt - known.time).abs() < JOLT_MARGIN);
        let Some(believed) = self.beliefs.at(known.time, Motion::lerp) else { return };
        let offset = known.motion.pose.offset_from(&believed.pose);
        let surprise = known.motion.velocity - known.gain(0.5 * step) - believed.velocity;
        if just_crashed || jolted {
            return;
        }
        if known.activity == Activity::Resting && self.jolts.iter().any(|jolt| *jolt > known.time) {
            return;
        }

        let [offset, surprise] = [offset, surprise].map(|it| it.mix(Twist::ZERO, self.anchored));
        let mut news = match touching {
            true => News::new(beyond(offset, (SLACK.0, 0.0)), beyond(surprise, (SLACK.1, 0.0))),
            false => News::new(offset, surprise),
        };
        if let Some(own) = own.filter(|own| own.is_ball) {
            news = news.for_ball(own.freedom);
        } else if let Some(own) = own.filter(|own| !own.is_colliding) {
            news = news.for_driver(&believed, own.freedom);
        }
        for (at, belief) in self.beliefs.entries_mut() {
            let (moved, sped) = news.effect(&believed, belief, at - known.time);
            *belief = Motion { pose: belief.pose.moved(moved), velocity: belief.velocity + sped };
        }
        let (moved, sped) = news.effect(&believed, &self.belief(body), time - known.time);
        self.error -= moved;
        self.drift -= sped;
    }
}

/// How a snapshot differs from what was believed at its time.
struct News {
    offset: Twist,
    /// The velocity that friction wears down, and that which stays.
    fading: Twist,
    lasting: Twist,
    /// How the path since then is turned.
    turn: DQuat,
}

impl News {
    fn new(offset: Twist, surprise: Twist) -> Self {
        Self { offset, fading: surprise, lasting: Twist::ZERO, turn: DQuat::IDENTITY }
    }

    /// A ball keeps whatever velocity it has, and may be turned any way.
    fn for_ball(&self, freedom: Twist) -> Self {
        let offset = Twist { angular: DVec3::ZERO, ..self.offset }.mix(Twist::ZERO, freedom);
        let lasting = beyond(self.fading.mix(Twist::ZERO, freedom), OWN_SLACK[1]);
        Self { lasting, ..Self::new(beyond(offset, OWN_SLACK[0]), Twist::ZERO) }
    }

    /// A vehicle that grips goes where it points, and its tyres resist only sideways motion.
    fn for_driver(&self, then: &Motion, freedom: Twist) -> Self {
        let offset = beyond(self.offset.mix(Twist::ZERO, freedom), OWN_SLACK[0]);
        let grip = freedom.linear.y;
        let along = (then.pose.rotation.inverse() * then.velocity.linear).abs();
        let sliding = ((along.x.min(along.z) - SLIP.0) / (SLIP.1 - SLIP.0)).clamp(0.0, 1.0);
        let turn = DQuat::from_rotation_y(offset.angular.y * grip * (1.0 - sliding));
        let mut surprise = self.fading;
        surprise.linear -= turn * then.velocity.linear - then.velocity.linear;
        let surprise = beyond(surprise.mix(Twist::ZERO, freedom), OWN_SLACK[1]);
        let ahead = (then.velocity.linear / 2.0).clamp_length_max(1.0);
        let linear = surprise.linear.lerp(ahead * surprise.linear.dot(ahead), grip);
        let lasting = Twist { linear, angular: DVec3::ZERO };
        Self { offset, fading: surprise - lasting, lasting, turn }
    }

    /// What it adds to the pose and the velocity of `belief`, which is `age` seconds after `then`.
    fn effect(&self, then: &Motion, belief: &Motion, age: f64) -> (Twist, Twist) {
        let left = (-age.max(0.0) / WEAR_TIME).exp();
        let swing = |vector| Twist { linear: self.turn * vector - vector, angular: DVec3::ZERO };
        let carried = self.fading * (WEAR_TIME * (1.0 - left)) + self.lasting * age.max(0.0);
        (
            self.offset + carried + swing(belief.pose.position - then.pose.position),
            self.fading * left + self.lasting + swing(belief.velocity.linear),
        )
    }
}

/// What is left of `difference` with `slack` taken off its two parts.
fn beyond(difference: Twist, slack: (f64, f64)) -> Twist {
    let Twist { linear, angular } = difference;
    Twist {
        linear: linear - linear.clamp_length_max(slack.0),
        angular: angular - angular.clamp_length_max(slack.1),
    }
}
