//! The path of a vehicle that stands or drives on something that moves.
//!
//! It is the vehicle's motion relative to the deck, on top of this peer's own deck. That is right
//! even when the deck is a replica, and so in a slightly different place on each peer. Decks have no
//! names: the one under the replica is the right one if this path agrees with the snapshots.

use glam::DVec3;

use super::buffer::SnapshotBuffer;
use crate::model::{Deck, Ground, Motion, Pose, Prediction, Snapshot, Twist, WorldTime};
use crate::vehicle::Tick;
use crate::vehicle::reconcile::{History, LONGEST_LAG};

/// The two agree within this many metres, and this many seconds of travel.
const AGREEMENT: f64 = 2.0;
const AGREEMENT_TIME: f64 = 0.1;
/// A deck that moves by less than this many metres and radians in a tick stands still.
const STILL: f64 = 1e-4;

#[derive(Debug, Default)]
pub(super) struct DeckPath {
    /// The snapshots as seen from the authority's deck.
    snapshots: SnapshotBuffer<()>,
    /// The engine's id of this peer's deck, and where that has been.
    id: Option<u64>,
    past: History<Pose>,
    is_moving: bool,
    is_same_deck: bool,
}

impl DeckPath {
    /// Takes a snapshot that is relative to the deck.
    pub fn receive(&mut self, snapshot: Snapshot) {
        self.snapshots.insert(snapshot, ());
    }

    /// Forgets the snapshots, but not where the deck has been. A new authority's are of the same one.
    pub fn forget(&mut self) {
        self.snapshots.clear();
        self.is_same_deck = false;
    }

    /// Notes that the centre of mass has moved in the body.
    pub fn shift_centre(&mut self, shift: DVec3) {
        self.snapshots.snapshots_mut().for_each(|it| *it = it.shifted(shift));
    }

    /// Notes what is under the body at `time`. `known` is the last snapshot before, in the world.
    /// Returns whether this path begins or ceases to lead.
    pub fn observe(
        &mut self,
        ground: &Ground,
        known: &Snapshot,
        time: WorldTime,
        tick: &Tick,
    ) -> bool {
        let deck = if let Ground::Deck(deck) = ground { Some(*deck) } else { None };
        let was_leading = self.is_same_deck;
        let is_void = self.past.newest().is_some_and(|(last, _)| *last >= time);
        if std::mem::replace(&mut self.id, deck.map(|it| it.id)) != self.id || is_void {
            (self.past, self.is_same_deck) = Default::default();
        }
        self.snapshots.forget_before(time - 2.0 * tick.step);
        let Some(Deck { pose, .. }) = deck else { return was_leading };
        self.is_moving =
            self.past.newest().is_some_and(|(_, it)| !pose.offset_from(it).is_within(STILL, STILL));
        self.past.forget_before(time - LONGEST_LAG);
        self.past.push(time, pose);
        let then = self.deck_at(known.world_time());
        if let Some((then, ((on_deck, ()), _))) = then.zip(self.snapshots.around(time))
            && on_deck.time == known.time
            && (!self.is_same_deck || known.activity.is_moving())
        {
            let apart = on_deck.motion.pose.within(&then).position - known.motion.pose.position;
            // A body that shows the past stands on the deck of the present.
            let seconds = AGREEMENT_TIME + (tick.now - time);
            let slack = AGREEMENT + known.motion.velocity.linear.length() * seconds;
            self.is_same_deck = apart.length() < slack;
        }
        was_leading != self.is_same_deck
    }

    /// Whether this peer's deck is known to be the authority's.
    pub fn leads(&self) -> bool {
        self.is_same_deck
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// In the world.
    pub fn motion_at(&self, time: WorldTime, prediction: Prediction) -> Motion {
        let on_deck = self.snapshots.sample(time, prediction).unwrap_or_default();
        let deck = self.deck_at(time).unwrap_or_default();
        let Twist { linear, angular } = on_deck.velocity;
        let own = Twist { linear: deck.rotation * linear, angular: deck.rotation * angular };
        Motion { pose: on_deck.pose.within(&deck), velocity: own + self.velocity_at(&on_deck.pose) }
    }

    /// The body's velocity over the deck, in the world's axes.
    pub fn own_velocity(&self, time: WorldTime, prediction: Prediction) -> Option<DVec3> {
        let (on_deck, (_, deck)) =
            self.snapshots.sample(time, prediction).zip(self.past.newest())?;
        Some(deck.rotation * on_deck.velocity.linear)
    }

    /// Where this peer's deck is at `time`. Beyond what has been seen of it, it goes as it did in the last
    /// tick. None until it has been seen twice.
    fn deck_at(&self, time: WorldTime) -> Option<Pose> {
        let mut past = self.past.iter().rev();
        let ((end, to), (start, from)) = past.next().zip(past.next())?;
        let (since, nearest) = if time > *end {
            (*end, to)
        } else {
            self.past.iter().next().map(|it| (it.0, &it.1))?
        };
        let beyond = || nearest.moved(to.offset_from(from) * ((time - since) / (*end - *start)));
        Some(self.past.at(time, Pose::lerp).unwrap_or_else(beyond))
    }

    /// The velocity of the deck's point at `pose`, in the last tick.
    fn velocity_at(&self, pose: &Pose) -> Twist {
        let mut past = self.past.iter().rev();
        let Some(((end, to), (start, from))) = past.next().zip(past.next()) else {
            return Twist::ZERO;
        };
        pose.within(to).offset_from(&pose.within(from)) / (*end - *start)
    }
}
