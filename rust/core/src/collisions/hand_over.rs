//! How much of a replica's motion belongs to local physics, around a collision.

use super::Touch;
use crate::profile::Profile;
use crate::snapshot::{Activity, Snapshot};

/// The two peers' impacts may lie this many seconds apart and still be the same crash.
const SAME_CRASH: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    /// All local, until the authority's account of the latest impact arrives.
    Holding {
        since: f64,
        impact: f64,
        /// The authority's count of impacts before this one.
        counted: u8,
    },
    /// Mostly local, until a snapshot from after the last touch arrives.
    Touching {
        /// Whether a hold has run into its limit. A chain of impacts then starts no further one.
        timed_out: bool,
    },
    Ramping {
        since: f64,
    },
}

/// The weight of local physics: 1 on impact, mostly local while touching, then a ramp to 0.
#[derive(Debug, Default)]
pub struct HandOver {
    phase: Phase,
    last_touch: f64,
    weight: f64,
    replay_share: f64,
}

impl HandOver {
    /// Whether the replica is on pure dead reckoning.
    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Idle
    }

    /// The share of the correction that is withheld, from 0 to 1.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// How far local physics rather than dead reckoning carries snapshots forward, from 0 to 1.
    pub fn replay_share(&self) -> f64 {
        self.replay_share
    }

    /// Moves on to `time`, where `known` is the latest snapshot.
    pub fn advance(&mut self, touch: &Touch, known: &Snapshot, time: f64, profile: &Profile) {
        if !profile.hand_over_enabled {
            *self = Self::default();
            return;
        }
        self.begin(touch, known, time);
        self.end(known, time, profile);
        self.replay_share = match self.phase {
            Phase::Idle => 0.0,
            Phase::Holding { .. } | Phase::Touching { .. } => 1.0,
            Phase::Ramping { since } => 1.0 - (time - since) / profile.ramp_time.max(1e-6),
        };
        self.weight = match self.phase {
            Phase::Holding { .. } => 1.0,
            _ => profile.touch_weight * self.replay_share,
        };
    }

    fn begin(&mut self, touch: &Touch, known: &Snapshot, time: f64) {
        let crashed = !touch.impacts.is_empty();
        if crashed || touch.pressing || touch.jolted || touch.stacked {
            self.last_touch = time;
        }
        let hold = |since| Phase::Holding { since, impact: time, counted: known.impacts };
        self.phase = match self.phase {
            Phase::Touching { timed_out: true } => self.phase,
            Phase::Holding { since, .. } if crashed => hold(since),
            _ if crashed => hold(time),
            Phase::Idle | Phase::Ramping { .. } if touch.pressing => {
                Phase::Touching { timed_out: false }
            }
            phase => phase,
        };
    }

    fn end(&mut self, known: &Snapshot, time: f64, profile: &Profile) {
        // A held authority cannot be moved, so there is no news to wait for.
        let told_until = if known.activity == Activity::Held { time } else { known.time };
        self.phase = match self.phase {
            Phase::Holding { since, impact, counted } if time - since >= profile.hold_time => {
                let crashed_too = known.impacts != counted && told_until > impact - SAME_CRASH;
                let timed_out = time - since >= profile.hold_limit;
                if crashed_too || told_until > impact + SAME_CRASH || timed_out {
                    Phase::Touching { timed_out }
                } else {
                    self.phase
                }
            }
            Phase::Touching { .. }
                if time > self.last_touch
                    && (told_until > self.last_touch
                        || time - self.last_touch > profile.hold_limit) =>
            {
                Phase::Ramping { since: time }
            }
            Phase::Ramping { since } if time - since >= profile.ramp_time => Phase::Idle,
            phase => phase,
        };
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::collisions::{Contact, Obstruction};

    /// The weight each 10 ms, for an impact at 0 s and a touch until `parted`.
    fn weights(profile: &Profile, parted: f64, known: impl Fn(f64) -> Snapshot) -> Vec<f64> {
        let mut hand_over = HandOver::default();
        let contact = Contact {
            other: 1,
            kind: Obstruction::Vehicle,
            position: DVec3::ZERO,
            normal: DVec3::X,
            closing_speed: 30.0,
        };
        (0..300)
            .map(|index| {
                let time = f64::from(index) / 100.0;
                let mut touch = Touch { pressing: time <= parted, ..Touch::default() };
                touch.impacts.extend((index == 0).then_some(contact));
                hand_over.advance(&touch, &known(time), time, profile);
                hand_over.weight()
            })
            .collect()
    }

    fn lagging(lag: f64, crashes: bool) -> impl Fn(f64) -> Snapshot {
        move |time| Snapshot {
            time: time - lag,
            impacts: u8::from(crashes && time >= lag),
            ..Snapshot::default()
        }
    }

    fn held_for(weights: &[f64]) -> usize {
        weights.iter().take_while(|weight| **weight == 1.0).count()
    }

    #[test]
    fn it_holds_then_stays_mostly_local_then_ramps_back() {
        let weights =
            weights(&Profile { ramp_time: 0.6, ..Profile::default() }, 0.5, lagging(0.05, true));
        assert_eq!(held_for(&weights), 10);
        assert_eq!(weights[40], 0.8);
        assert!(weights[85] > 0.3 && weights[85] < 0.5);
        assert_eq!(weights[120], 0.0);
    }

    #[test]
    fn the_hold_waits_for_the_authority_however_late() {
        assert_eq!(held_for(&weights(&Profile::default(), 0.0, lagging(0.4, true))), 40);
    }

    #[test]
    fn the_hold_ends_when_the_authority_is_past_the_impact_without_it() {
        assert_eq!(held_for(&weights(&Profile::default(), 0.0, lagging(0.205, false))), 31);
    }

    #[test]
    fn the_hold_ends_at_its_limit_in_silence() {
        let profile = Profile { ramp_time: 0.6, ..Profile::default() };
        let weights = weights(&profile, 0.0, |_| lagging(0.1, false)(0.0));
        assert_eq!(held_for(&weights), 100);
        assert_eq!(weights[200], 0.0);
    }
}
