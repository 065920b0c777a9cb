//! How far local physics is trusted over dead reckoning, after something has acted on a replica.
//!
//! A crash, a boost pad and a blast are one case: a blow that the newest snapshot cannot know of.

use arrayvec::ArrayVec;

use crate::model::{Profile, Snapshot};

/// The two peers' blows may lie this many seconds apart and still be the same one.
const SAME_BLOW: f64 = 0.1;
/// A snapshot within this many seconds of a blow may have it in part.
const BLOW_TIME: f64 = 0.025;
/// A blow that changes the velocity by this much, in metres a second, upsets a vehicle for the whole
/// ramp time. After a lighter one, its driver is in charge again sooner.
const HARD_BLOW: f64 = 4.0;

/// A blow that no snapshot has told of yet.
#[derive(Clone, Copy, Debug)]
struct Hold {
    time: f64,
    /// The authority's count of impacts before it.
    impacts: u8,
}

#[derive(Debug, Default)]
pub(super) struct HandOver {
    holds: ArrayVec<Hold, 4>,
    /// When it was last struck, and last touched.
    struck: Option<f64>,
    touched: Option<f64>,
    /// The share of the ramp that is left.
    upset: f64,
}

impl HandOver {
    /// Notes a blow at `time` that has changed the velocity by `strength`.
    pub fn strike(&mut self, strength: f64, known: &Snapshot, time: f64) {
        let is_new = self.struck.replace(time).is_none_or(|last| time - last > 2.0 * SAME_BLOW);
        if is_new {
            let _ = self.holds.try_push(Hold { time, impacts: known.impacts });
        }
        self.upset = (self.upset + strength / HARD_BLOW).min(1.0);
    }

    /// Notes that it is against another body at `time`.
    pub fn touch(&mut self, time: f64) {
        self.touched = Some(time);
    }

    /// Moves on to `time`, when all is known until `known`. Returns the trust in this step.
    pub fn advance(&mut self, known: f64, time: f64, step: f64, profile: &Profile) -> f64 {
        let known = known.max(time - profile.hold_limit);
        self.struck
            .take_if(|struck| known > *struck + BLOW_TIME && time - *struck > profile.hold_time);
        self.touched.take_if(|touched| known > *touched);
        self.holds.retain(|hold| time - hold.time < profile.hold_limit);
        if self.struck.is_some() {
            return 1.0;
        }
        self.upset = (self.upset - step / profile.ramp_time.max(step)).max(0.0);
        let touching = if self.touched.is_some() { profile.touch_weight } else { 0.0 };
        self.upset.max(touching)
    }

    /// Whether the estimate should wait for a later snapshot than `known`. Near a blow it cannot
    /// tell whether that is in the snapshot, and would count it twice or undo it.
    pub fn holds_back(&mut self, known: &Snapshot, time: f64, profile: &Profile) -> bool {
        self.holds.retain(|hold| {
            let wait = if known.impacts == hold.impacts { SAME_BLOW } else { BLOW_TIME };
            known.time < hold.time + wait || time - hold.time < profile.hold_time
        });
        self.holds.first().is_some_and(|hold| known.time > hold.time - BLOW_TIME)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The trust each 10 ms, for a blow of `strength` at 0 s and a touch until `parted`.
    fn trusts(strength: f64, parted: f64, known_until: impl Fn(f64) -> f64) -> Vec<f64> {
        let profile = Profile { ramp_time: 0.6, ..Profile::default() };
        let mut hand_over = HandOver::default();
        hand_over.strike(strength, &Snapshot::default(), 0.0);
        let trust = |index| {
            let time = f64::from(index) / 100.0;
            if time < parted {
                hand_over.touch(time);
            }
            hand_over.advance(known_until(time), time, 0.01, &profile)
        };
        (0..300).map(trust).collect()
    }

    fn held_for(trusts: &[f64]) -> usize {
        trusts.iter().take_while(|trust| **trust == 1.0).count()
    }

    #[test]
    fn it_holds_until_news_of_the_blow_and_rubbing_does_not_renew_that() {
        let trusts = trusts(10.0, 2.0, |time| time - 0.3);
        assert_eq!(held_for(&trusts), 33);
        assert_eq!((trusts[150], trusts[250]), (0.8, 0.0));
    }

    #[test]
    fn the_ramp_is_as_long_as_the_blow_was_hard() {
        let ramp = |strength| trusts(strength, 0.0, |time| time).partition_point(|it| *it > 1e-9);
        assert_eq!((ramp(10.0), ramp(HARD_BLOW / 2.0)), (70, 40));
    }

    #[test]
    fn the_hold_ends_at_its_limit_in_silence() {
        assert_eq!(held_for(&trusts(10.0, 0.0, |_| -0.1)), 103);
    }

    #[test]
    fn a_snapshot_from_near_the_blow_is_used_only_if_it_is_known_to_have_that_or_not() {
        let is_held_back = |time, impacts| {
            let mut hand_over = HandOver::default();
            hand_over.strike(10.0, &Snapshot::default(), 0.0);
            let known = Snapshot { time, impacts, ..Snapshot::default() };
            hand_over.holds_back(&known, 0.3, &Profile::default())
        };
        assert!(!is_held_back(-0.05, 0), "before it");
        assert!(is_held_back(0.05, 0), "the authority's may be yet to come");
        assert!(!is_held_back(0.05, 1), "it has come");
        assert!(!is_held_back(0.15, 0), "there was none");
    }
}
