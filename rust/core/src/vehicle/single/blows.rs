//! The host's impulses, each of which must act once on whichever peer comes to simulate the vehicle.
//!
//! The stream of messages brings each once, so the authority applies all that come. Only a replica can
//! have had one before, through a snapshot. For that they are numbered, and snapshots carry the number of
//! the last that the authority has applied.

use std::collections::VecDeque;

use glam::DVec3;

use super::Vehicle;
use crate::model::{Impulse, ImpulseNumber, Motion, Twist, WorldTime, shows_impulse};
use crate::vehicle::Replica;

/// A peer that takes a vehicle over knows of all that has happened to it more than this many seconds ago.
const MEMORY: f64 = 1.0;
/// The most impulses of that time that it is told of.
const MAX_UNTOLD: usize = 1000;

/// One that the host has given a vehicle which it simulated itself.
#[derive(Clone, Copy, Debug)]
struct Given {
    number: ImpulseNumber,
    impulse: Impulse,
    /// What it has added to the velocity.
    gain: Twist,
    time: WorldTime,
}

/// Impulses that a body has had as a replica, and that its last authority has not.
#[derive(Clone, Copy, Debug)]
struct Inherited {
    /// What they have added to the velocity, and the velocity that the body must have with them.
    gain: DVec3,
    velocity: DVec3,
}

#[derive(Debug, Default)]
pub(super) struct Blows {
    /// Until the first step after this peer has taken the body over.
    inherited: Option<Box<Inherited>>,
    /// The number of the last that the body has had.
    last: Option<ImpulseNumber>,
    /// The last that it had from snapshots before this peer took it over, while older ones may still come.
    followed: Option<ImpulseNumber>,
    /// The impulses that only snapshots have told the other peers of.
    untold: VecDeque<Given>,
}

impl Blows {
    /// The number for the body's snapshots.
    pub fn count(&self) -> ImpulseNumber {
        self.last.unwrap_or(0)
    }

    /// The velocity that a body with this one lacks of its inherited impulses, once. A replica's is an
    /// estimate, which a snapshot from before an impulse may have undone in part.
    pub fn take_shortfall(&mut self, velocity: DVec3) -> Option<DVec3> {
        let Inherited { gain, velocity: wanted } = *self.inherited.take()?;
        let share = (wanted - velocity).dot(gain) / gain.length_squared();
        (share > 0.0).then(|| gain * share.min(1.0))
    }
}

/// The later of two numbers, either of which may be unknown.
fn later(one: Option<ImpulseNumber>, two: Option<ImpulseNumber>) -> Option<ImpulseNumber> {
    one.into_iter().chain(two).reduce(|one, two| if shows_impulse(one, two) { one } else { two })
}

impl Vehicle {
    /// The number for the host's next impulse. It goes on from those of any host before.
    pub(crate) fn next_impulse(&self) -> ImpulseNumber {
        let shown = self.mode.replica().and_then(Replica::impulses_shown);
        later(self.blows.last, shown).unwrap_or(0).wrapping_add(1)
    }

    /// Notes that the host has just given the impulse with this `number`. On the authority no snapshot can
    /// have shown that, so if one seems to, the numbers have come round or are a new host's.
    pub(crate) fn note_fresh_impulse(&mut self, number: ImpulseNumber) {
        self.blows.followed.take_if(|followed| shows_impulse(*followed, number));
    }

    /// Whether its body still needs the host's impulse with this `number`. A snapshot that shows it may
    /// have come first.
    pub(crate) fn lacks_impulse(&self, number: ImpulseNumber) -> bool {
        let had = self.mode.replica().map_or(self.blows.followed, Replica::impulses_shown);
        had.is_none_or(|had| !shows_impulse(had, number))
    }

    /// Counts the impulses up to this `number` as had, since a teleport has undone them.
    pub(crate) fn skip_impulses(&mut self, number: ImpulseNumber) {
        self.blows.last = Some(number);
    }

    /// For a vehicle that this peer begins to simulate: counts those that its body has got from snapshots.
    pub(super) fn count_followed_impulses(&mut self) {
        if let Some(replica) = self.mode.replica() {
            self.blows.followed = replica.impulses_followed().or(replica.impulses_shown());
            self.blows.last = later(self.blows.last, self.blows.followed);
        }
    }

    /// For a replica that this peer takes over `now`: notes the impulses that only it has had.
    pub(super) fn inherit_impulses(&mut self, now: WorldTime) {
        let owed = self.mode.replica().and_then(|it| it.with_unconfirmed_impulses(now));
        self.blows.inherited = owed.map(|[gain, velocity]| Box::new(Inherited { gain, velocity }));
    }

    pub(crate) fn note_impulse(
        &mut self,
        number: Option<ImpulseNumber>,
        impulse: Impulse,
        gain: Twist,
        time: WorldTime,
    ) {
        let gravity = self.gravity();
        (self.body.parking, self.body.void) = (None, None);
        if let Some(publisher) = self.mode.publisher_mut() {
            publisher.knock();
        }
        if let Some(placement) = &mut self.body.placement {
            // The jump in the body's next step sets its velocity.
            let origin = Motion { velocity: placement.origin.velocity + gain, ..placement.origin };
            if origin.is_sane() {
                placement.origin = origin;
            }
        }
        if let Some(inherited) = &mut self.blows.inherited {
            inherited.velocity += gain.linear;
        }
        let Some(number) = number else { return };
        self.blows.last = Some(number);
        if let Some(replica) = self.mode.replica_mut() {
            replica.expect_impulse(number, gain, gravity, time);
        } else {
            let untold = &mut self.blows.untold;
            while untold.len() >= MAX_UNTOLD
                || untold.front().is_some_and(|it| time - it.time >= MEMORY)
            {
                untold.pop_front();
            }
            untold.push_back(Given { number, impulse, gain, time });
        }
    }

    /// For a vehicle that this peer has just ceased to simulate: the impulses that its new authority may
    /// not have seen, with their numbers. The replica counts on them from now on.
    pub(crate) fn hand_on_impulses(&mut self, now: WorldTime) -> Vec<(ImpulseNumber, Impulse)> {
        let (gravity, mut untold) = (self.gravity(), std::mem::take(&mut self.blows.untold));
        untold.retain(|it| now - it.time < MEMORY);
        if let Some(replica) = self.mode.replica_mut() {
            for it in &untold {
                replica.expect_impulse(it.number, it.gain, gravity, it.time);
            }
        }
        untold.into_iter().map(|it| (it.number, it.impulse)).collect()
    }
}
