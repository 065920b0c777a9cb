//! The steering that a replica shows: smooth, and what the turn that is seen would take.
//!
//! The authority's own steering is a lag old when it comes, and would step at the send rate.

use crate::model::{Intent, Nudge, Snapshot, Values, ease};

/// The time constant with which the steering moves, in seconds.
const SMOOTHING_TIME: f64 = 0.03;
/// It moves at most this many times as fast as the real one has, or else by its whole lock in a second.
/// That is forgotten with this time constant, in seconds.
const HASTE: f64 = 1.3;
const MEMORY: f64 = 10.0;
/// Wheels turn this many seconds before the body does.
const LEAD_TIME: f64 = 0.08;
/// Within this share of the lock it is the authority's own, so that a held key reads as held.
const SLACK: f64 = 0.06;

#[derive(Debug, Default)]
pub struct ShownSteering {
    nudge: Option<Nudge>,
    /// The time of the last snapshot, and its steering.
    heard: (f64, f64),
    /// The most steps a second by which the real one has lately moved.
    fastest: f64,
    yaw_rate: f64,
}

impl ShownSteering {
    pub fn nudge(&self) -> Option<Nudge> {
        self.nudge
    }

    /// Moves on by a `step` in which the body turns at `yaw_rate`. `newest` has come with these `values`
    /// and this `intent`. Only a `share` of the way from the authority's steering is gone.
    pub fn advance(
        &mut self,
        newest: &Snapshot,
        values: &Values,
        intent: &Intent,
        yaw_rate: f64,
        share: f64,
        step: f64,
    ) {
        let swing = (yaw_rate - std::mem::replace(&mut self.yaw_rate, yaw_rate)) / step;
        let control = intent.steering.and_then(|it| Some((it, values.steps().get(it.index)?)));
        let (Some((control, sent)), true) = (control, newest.activity.is_moving()) else {
            self.nudge = None;
            return;
        };
        let (sent, velocity) = (f64::from(*sent), newest.motion.velocity);
        let (heard_at, heard) = std::mem::replace(&mut self.heard, (newest.time, sent));
        let Some(nudge) = self.nudge.as_mut().filter(|it| it.index == control.index) else {
            self.nudge = Some(Nudge { index: control.index, steps: sent, share });
            self.fastest = 0.0;
            return;
        };
        let rate = (sent - heard).abs() / (newest.time - heard_at).max(step);
        self.fastest = rate.max(self.fastest * (1.0 - step / MEMORY));

        let gained = yaw_rate + swing * LEAD_TIME - velocity.angular.dot(newest.up);
        let turn = intent.settled_turn - intent.turn + gained * velocity.linear.length();
        let most = control.most.max(sent.abs());
        let (change, slack) = (turn * control.steps_per_turn, SLACK * most);
        let wanted = (sent + change - change.clamp(-slack, slack)).clamp(-most, most);
        let reach = (self.fastest * HASTE).max(most) * step;
        let left = wanted - nudge.steps;
        let eased = if left.abs() < 0.5 { left } else { left * ease(step, SMOOTHING_TIME) };
        (nudge.steps, nudge.share) = (nudge.steps + eased.clamp(-reach, reach), share);
    }
}
