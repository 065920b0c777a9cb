//! The host's impulses, each of which must act once on whichever peer comes to simulate the vehicle.
//!
//! They are numbered, and snapshots carry the number of the last that the authority has applied.

use super::Vehicle;
use crate::model::{Impulse, Twist, WorldTime};
use crate::vehicle::following::Replica;

/// A peer that takes a vehicle over knows of all that has happened to it more than this many seconds ago.
const MEMORY: f64 = 1.0;
/// A number that is further behind the last than this is taken for a new one, as after joining late.
const MAX_BEHIND: u8 = 16;

/// One that the host has given a vehicle which it simulated itself.
#[derive(Clone, Copy, Debug)]
struct Given {
    number: u8,
    impulse: Impulse,
    /// What it has added to the velocity.
    gain: Twist,
    time: WorldTime,
}

#[derive(Debug, Default)]
pub(super) struct Blows {
    /// The number of the last that the body has had.
    pub last: u8,
    /// Those that only snapshots have told the other peers of.
    untold: Vec<Given>,
}

impl Blows {
    fn count(&mut self, number: u8) {
        if !has(self.last, number) {
            self.last = number;
        }
    }
}

/// Whether a body whose `last` impulse had that number has had the one with `number`.
fn has(last: u8, number: u8) -> bool {
    last.wrapping_sub(number) < MAX_BEHIND
}

impl Vehicle {
    /// The number for the host's next impulse.
    pub(crate) fn next_impulse(&self) -> u8 {
        self.blows.last.wrapping_add(1)
    }

    /// Whether its body still needs the host's impulse with this `number`. A snapshot that shows it may
    /// have come first.
    pub(crate) fn lacks_impulse(&mut self, number: u8) -> bool {
        let shown = self.mode.replica().and_then(Replica::impulses_shown);
        let is_had = [Some(self.blows.last), shown].into_iter().flatten().any(|it| has(it, number));
        if is_had {
            self.blows.count(number);
        }
        !is_had
    }

    /// For a vehicle that this peer begins to simulate: counts those that its body has got from snapshots.
    pub(super) fn count_followed_impulses(&mut self) {
        if let Some(number) = self.mode.replica().and_then(Replica::impulses_followed) {
            self.blows.count(number);
        }
    }

    pub(crate) fn note_impulse(
        &mut self,
        number: Option<u8>,
        (impulse, gain): (Impulse, Twist),
        time: WorldTime,
    ) {
        let gravity = self.gravity();
        self.body.mooring = None;
        self.mode.publisher_mut().into_iter().for_each(|publisher| publisher.knock());
        let Some(number) = number else { return };
        self.blows.last = number;
        if let Some(replica) = self.mode.replica_mut() {
            replica.expect_impulse(number, gain, gravity, time);
        } else {
            let is_recent = |it: &Given| time - it.time < MEMORY && has(number, it.number);
            self.blows.untold.retain(is_recent);
            self.blows.untold.push(Given { number, impulse, gain, time });
        }
    }

    /// For a vehicle that this peer has just ceased to simulate: the impulses that its new authority may
    /// not have seen, with their numbers. The replica counts on them from now on.
    pub(crate) fn hand_on_impulses(&mut self, now: WorldTime) -> Vec<(u8, Impulse)> {
        let (gravity, mut untold) = (self.gravity(), std::mem::take(&mut self.blows.untold));
        untold.retain(|it| now - it.time < MEMORY);
        for it in &untold {
            self.mode.replica_mut().into_iter().for_each(|replica| {
                replica.expect_impulse(it.number, it.gain, gravity, it.time);
            });
        }
        untold.into_iter().map(|it| (it.number, it.impulse)).collect()
    }
}
