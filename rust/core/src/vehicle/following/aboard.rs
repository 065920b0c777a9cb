//! Following a vehicle that stands or drives on something that moves.
//!
//! Its path is then its motion relative to the deck, on top of this peer's own deck. That is right
//! even when the deck is a replica, and so in a slightly different place on each peer. Decks have no
//! names: the one under the replica is the right one if both paths agree.

use super::SnapshotBuffer;
use crate::model::{Deck, History, Pose, Prediction, Snapshot, Values};

/// The two paths agree within this many metres, and this many seconds of travel.
const AGREEMENT: f64 = 2.0;
const AGREEMENT_TIME: f64 = 0.1;
/// A deck that moves by less than this many metres and radians in a tick stands still.
const STILL: f64 = 1e-4;

#[derive(Debug, Default)]
pub(super) struct Aboard {
    /// The snapshots as seen from the authority's deck.
    berths: SnapshotBuffer,
    /// The engine's id of this peer's deck, and where that has been.
    deck: Option<u64>,
    past: History<Pose>,
    is_deck_moving: bool,
    /// Whether it is known to be the authority's deck.
    is_same_deck: bool,
}

impl Aboard {
    /// Takes a snapshot that is relative to the deck.
    pub fn receive(&mut self, berth: Snapshot) {
        self.berths.insert(berth, &Values::default());
    }

    /// Notes what is under the body at `time`. `known` is the last snapshot before, in the world.
    /// Returns whether the path begins or ceases to go by the deck.
    pub fn observe(&mut self, deck: Option<Deck>, known: &Snapshot, time: f64, step: f64) -> bool {
        let was_leading = self.is_same_deck;
        let is_void = self.past.newest().is_some_and(|(last, _)| *last >= time);
        if std::mem::replace(&mut self.deck, deck.map(|it| it.id)) != self.deck || is_void {
            (self.past, self.is_same_deck) = Default::default();
        }
        self.berths.forget_before(time - 2.0 * step);
        let Some(Deck { pose, .. }) = deck else { return was_leading };
        self.is_deck_moving =
            self.past.newest().is_some_and(|(_, it)| !pose.offset_from(it).is_within(STILL, STILL));
        self.past.push(time, pose);
        let then = self.past.at(known.time, Pose::lerp).or((!self.is_deck_moving).then_some(pose));
        if let Some((then, berth)) = then.zip(self.berths.at_or_before(time))
            && berth.time == known.time
            && (!self.is_same_deck || known.activity.is_moving())
        {
            let apart = berth.motion.pose.within(&then).position - known.motion.pose.position;
            let slack = AGREEMENT + known.motion.velocity.linear.length() * AGREEMENT_TIME;
            self.is_same_deck = apart.length() < slack;
        }
        was_leading != self.is_same_deck
    }

    /// Whether the path goes by the deck.
    pub fn leads(&self) -> bool {
        self.is_same_deck
    }

    pub fn is_deck_moving(&self) -> bool {
        self.is_deck_moving
    }

    /// That path.
    pub fn pose_at(&self, time: f64, prediction: Prediction) -> Pose {
        let nearest = || {
            let oldest = self.past.oldest().filter(|(first, _)| time <= *first);
            oldest.or(self.past.newest()).map(|(_, pose)| *pose).unwrap_or_default()
        };
        let deck = self.past.at(time, Pose::lerp).unwrap_or_else(nearest);
        self.berths.pose_at(time, prediction).within(&deck)
    }
}
