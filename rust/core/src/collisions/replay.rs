//! Where the authority is during a collision, when dead reckoning cannot tell.
//!
//! Both peers simulate the same crash, so the replica's own motion is the best prediction there
//! is. Each snapshot is compared with what was believed at its time, and only the difference is
//! carried forward to now. If the crash went the same way on both peers, nothing is corrected.

use super::Touch;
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
        time: f64,
        step: f64,
    ) -> Motion {
        if touch.jolted {
            self.jolts.push(time);
        }
        self.beliefs.push(time, self.belief(body));
        if known.time > self.seen_time {
            self.learn(known, touch.pressing || touch.stacked, time, step);
        }
        // In a silence, nothing else would bound the list.
        self.jolts.retain(|jolt| *jolt > (known.time - JOLT_MARGIN).max(time - 1.0));
        self.belief(body)
    }

    /// Notes that steering changed the body's velocity by `change` for the coming step.
    pub fn steered(&mut self, change: Twist, step: f64) {
        self.drift += change;
        self.error += self.drift * step;
    }

    fn belief(&self, body: &Motion) -> Motion {
        Motion { pose: body.pose.moved(self.error * -1.0), velocity: body.velocity - self.drift }
    }

    fn learn(&mut self, known: &Snapshot, touching: bool, time: f64, step: f64) {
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

        let (offset, surprise) = if touching {
            (beyond(offset, SLACK.0), beyond(surprise, SLACK.1))
        } else {
            (offset, surprise)
        };
        let shift = |at: f64| {
            let left = ((known.time - at).min(0.0) / WEAR_TIME).exp();
            (offset + surprise * (WEAR_TIME * (1.0 - left)), surprise * left)
        };
        for (at, belief) in self.beliefs.entries_mut() {
            let (moved, sped) = shift(at);
            *belief = Motion { pose: belief.pose.moved(moved), velocity: belief.velocity + sped };
        }
        let (moved, sped) = shift(time);
        self.error -= moved;
        self.drift -= sped;
    }
}

/// What is left of `difference` with `slack` taken off its linear part.
fn beyond(difference: Twist, slack: f64) -> Twist {
    Twist { linear: difference.linear - difference.linear.clamp_length_max(slack), ..difference }
}
