//! The steering that a replica shows: the driver's, carried a little ahead, and smooth.
//!
//! As it comes, it is a lag old and steps at the send rate.

use crate::model::{Intent, Snapshot, Values, ease};

/// The time constant with which the steering moves, in seconds.
const SMOOTHING_TIME: f64 = 0.03;
/// It moves at most this many times as fast as the real one has, or else by its whole lock in a second.
/// That is forgotten with this time constant, in seconds.
const HASTE: f64 = 1.4;
const MEMORY: f64 = 10.0;
/// Steering that is on its way is taken to go on for this many seconds.
const LEAD_TIME: f64 = 0.08;

#[derive(Debug, Default)]
pub struct ShownSteering {
    /// The index of the control among the values, and its steps.
    shown: Option<(usize, f64)>,
    /// The time of the last snapshot, and its steering.
    heard: (f64, f64),
    /// The most steps a second by which the real one has lately moved.
    fastest: f64,
}

impl ShownSteering {
    pub fn shown(&self) -> Option<(usize, f64)> {
        self.shown
    }

    /// Moves on by a `step`. `newest` has come with these `values` and this `intent`.
    pub fn advance(&mut self, newest: &Snapshot, values: &Values, intent: &Intent, step: f64) {
        let control = intent.steering.and_then(|it| Some((it, values.steps().get(it.index)?)));
        let (Some((control, &sent)), true) = (control, newest.activity.is_moving()) else {
            self.shown = None;
            return;
        };
        let sent = f64::from(sent);
        let (heard_at, heard) = std::mem::replace(&mut self.heard, (newest.time, sent));
        let Some((_, steps)) = self.shown.as_mut().filter(|it| it.0 == control.index) else {
            (self.shown, self.fastest) = (Some((control.index, sent)), 0.0);
            return;
        };
        let rate = (sent - heard).abs() / (newest.time - heard_at).max(step);
        self.fastest = rate.max(self.fastest * (1.0 - step / MEMORY));

        let latest = sent + (intent.latest_turn - intent.turn) * control.steps_per_turn;
        let ahead = latest + intent.turn_rate * LEAD_TIME * control.steps_per_turn;
        // A key that is let go stops in the middle.
        let most = control.most.max(sent.abs());
        let wanted = if ahead * latest > 0.0 { ahead.clamp(-most, most) } else { 0.0 };
        let (left, reach) = (wanted - *steps, (self.fastest * HASTE).max(most) * step);
        let eased = if left.abs() < 0.5 { left } else { left * ease(step, SMOOTHING_TIME) };
        *steps += eased.clamp(-reach, reach);
    }
}
