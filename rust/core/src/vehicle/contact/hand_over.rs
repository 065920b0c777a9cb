//! How far local physics is trusted over the path, after something has acted on a replica.
//!
//! A crash, a boost pad and a blast are one case: a blow that the newest snapshot cannot know of.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::model::{Contact, Profile, Touch, UPRIGHT, WorldTime};
use crate::vehicle::axes::Shares;
use crate::vehicle::reconcile::Effect;
use crate::vehicle::tick::{Knowledge, Tick};

/// The two peers' blows may lie this many seconds apart and still be the same one.
const SAME_BLOW: f64 = 0.1;
/// A snapshot within this many seconds of a blow may have it in part.
const BLOW_TIME: f64 = 0.025;
/// A blow that changes the velocity by this much, in metres a second, upsets a vehicle for the whole
/// ramp time. After a lighter one, its driver is in charge again sooner.
const HARD_BLOW: f64 = 4.0;
/// A body that is this many metres from where its velocity led has been moved by the game.
const MOVED: f64 = 0.1;
/// A driver changes a vehicle's speed less sharply than its line, so along its way a jolt counts this
/// many times.
const SURGE_WEIGHT: f64 = 2.0;

/// A blow that no snapshot has told of yet.
#[derive(Clone, Copy, Debug)]
struct Hold {
    time: WorldTime,
    /// The authority's count of impacts before it.
    impacts: u8,
}

#[derive(Debug, Default)]
pub struct HandOver {
    holds: ArrayVec<Hold, 4>,
    /// When the body was last struck, and last touched.
    struck: Option<WorldTime>,
    touched: Option<WorldTime>,
    /// The share of the ramp that is left.
    upset: f64,
    /// The share of local physics in the last step, for a blow or a touch.
    trust: f64,
    /// What physics has added to the velocity in the last step without a blow.
    usual_gain: DVec3,
    /// Whether the game has given the body an impulse, however gentle, since the last tick.
    expects_blow: bool,
}

impl HandOver {
    pub fn trust(&self) -> f64 {
        self.trust
    }

    /// Has the next step count as a blow.
    pub fn expect_blow(&mut self) {
        self.expects_blow = true;
    }

    /// Notes any blow or touch in the last step. Returns the direction in which that has pushed the body.
    pub fn feel(
        &mut self,
        effect: &Effect,
        touch: &Touch,
        contacts: &[Contact],
        up: DVec3,
        knowledge: &Knowledge,
        tick: &Tick,
    ) -> Option<DVec3> {
        let Knowledge { time, known, .. } = knowledge;
        let level = |vector: DVec3| vector.reject_from_normalized(up);
        let blow = level(effect.gained.linear - self.usual_gain);
        let unexplained = level(effect.gained.linear - known.acceleration * tick.step);
        let strength = blow.length_squared().min(unexplained.length_squared()).sqrt();
        let limit = tick.profile.acceleration_limit * tick.step;
        let is_surge = || {
            let way = known.motion.velocity.linear.normalize_or_zero();
            blow.dot(way).abs().min(unexplained.dot(way).abs()) * SURGE_WEIGHT > limit
        };
        let is_struck = std::mem::take(&mut self.expects_blow)
            || !touch.impacts.is_empty()
            || strength > limit
            || (strength * SURGE_WEIGHT > limit && is_surge())
            || effect.displaced.linear.length_squared() > MOVED * MOVED;
        if is_struck {
            if self.struck.replace(*time).is_none_or(|last| *time - last > 2.0 * SAME_BLOW) {
                let _ = self.holds.try_push(Hold { time: *time, impacts: known.impacts });
            }
            self.upset = (self.upset + strength / HARD_BLOW).min(1.0);
        } else {
            self.usual_gain = effect.gained.linear;
            if touch.pressing || touch.stacked {
                self.touched = Some(*time);
            }
        }
        let pressed = (touch.pressing || touch.wall.is_some()).then(|| {
            let normals = contacts.iter().map(|contact| contact.normal);
            normals.filter(|it| it.dot(up).abs() < UPRIGHT).sum::<DVec3>().try_normalize()
        });
        pressed.flatten().or_else(|| is_struck.then(|| blow.try_normalize())?)
    }

    /// How far local physics is trusted in the last step, on each axis.
    pub fn advance(&mut self, knowledge: &Knowledge, tick: &Tick) -> Shares {
        let can_give_way =
            tick.profile.hand_over_enabled && !knowledge.known.activity.is_immovable();
        if can_give_way {
            self.trust = self.fade(knowledge.known_until, knowledge.time, tick);
        } else {
            *self = Self { usual_gain: self.usual_gain, ..Self::default() };
        }
        let mut trust = Shares::all(if knowledge.is_driven_here { 1.0 } else { self.trust });
        if can_give_way && tick.outlook.is_hitched {
            trust = Shares { along: 1.0, across: 1.0, yaw: 1.0, ..trust };
        } else if can_give_way && tick.outlook.is_in_convoy {
            trust.along = 1.0;
        }
        trust
    }

    /// Whether the estimate should wait for a later snapshot. Near a blow it cannot tell whether that
    /// is in the snapshot, and would count it twice or undo it.
    pub fn holds_back(&mut self, knowledge: &Knowledge, profile: &Profile) -> bool {
        let Knowledge { time, known_until, .. } = *knowledge;
        self.holds.retain(|hold| {
            let wait = if knowledge.known.impacts == hold.impacts { SAME_BLOW } else { BLOW_TIME };
            known_until < hold.time + wait || time - hold.time < profile.hold_time
        });
        self.holds.first().is_some_and(|hold| known_until > hold.time - BLOW_TIME)
    }

    /// Moves on to `time`, when all is known until `known`, and returns the trust.
    fn fade(&mut self, known: WorldTime, time: WorldTime, tick: &Tick) -> f64 {
        let Tick { profile, step, .. } = *tick;
        let known = known.max(time - profile.hold_limit);
        self.struck
            .take_if(|struck| known > *struck + BLOW_TIME && time - *struck > profile.hold_time);
        self.touched.take_if(|touched| known > *touched);
        self.holds.retain(|hold| time - hold.time < profile.hold_limit);
        if self.struck.is_some() {
            return 1.0;
        }
        self.upset = (self.upset - step / profile.ramp_time.max(step)).max(0.0);
        self.upset.max(if self.touched.is_some() { profile.touch_weight } else { 0.0 })
    }
}
