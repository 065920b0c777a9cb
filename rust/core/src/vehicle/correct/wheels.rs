//! The steering that a replica shows: smooth, and what the turn that is seen would take.
//!
//! The authority's own steering is a lag old when it comes, and would step at the send rate.

use crate::model::{Intent, Snapshot, Values, ease};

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
    /// In the steps of the control.
    steps: Option<f64>,
    /// The most steps a second by which the real one has lately moved.
    fastest: f64,
    yaw_rate: f64,
    /// The index of the control among the values, and the steps to add to it there.
    nudge: Option<(usize, f64)>,
}

impl ShownSteering {
    pub fn nudge(&self) -> Option<(usize, f64)> {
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
        let control = intent.steering.filter(|_| newest.activity.is_moving());
        let Some((control, sent)) = control.and_then(|it| Some((it, values.steps().get(it.index)?)))
        else {
            (self.steps, self.nudge) = (None, None);
            return;
        };
        let (sent, velocity) = (f64::from(*sent), newest.motion.velocity);
        let gained = yaw_rate + swing * LEAD_TIME - velocity.angular.dot(newest.up);
        let turn = intent.settled_turn - intent.turn + gained * velocity.linear.length();
        let most = control.most.max(sent.abs());
        let (change, slack) = (turn * control.steps_per_turn, SLACK * most);
        let wanted = (sent + change - change.clamp(-slack, slack)).clamp(-most, most);
        let steps = self.steps.get_or_insert(sent);
        self.fastest = (intent.turn_rate * control.steps_per_turn).abs().max(self.fastest * (1.0 - step / MEMORY));
        let reach = (self.fastest * HASTE).max(most) * step;
        *steps += ((wanted - *steps) * ease(step, SMOOTHING_TIME)).clamp(-reach, reach);
        let nudge = (*steps - sent) * share;
        self.nudge = (nudge.abs() > 0.5).then_some((control.index, nudge));
    }
}
