//! Vehicles that are attached to others, or stand on them.

use super::Fleet;
use crate::model::{Ground, Handle, LocalTime, Pose};
use crate::vehicle::PartListing;

/// A vehicle can be a deck for another if its radius is this many times the other's.
const DECK_SIZE: f64 = 1.5;

impl Fleet {
    /// Takes a vehicle's attached bodies.
    pub fn set_parts(
        &mut self,
        handle: Handle,
        listings: &[PartListing],
        key_of: impl Fn(Handle) -> String,
    ) {
        self.unhitch(handle);
        let mut listings = listings.to_vec();
        for listing in &mut listings {
            // Two vehicles that list each other would both wait to be towed.
            let mut tugs = std::iter::successors(Some(handle), |it| self.get(*it).tug());
            if listing.own.is_some_and(|own| tugs.any(|tug| tug == own)) {
                listing.body = None;
            }
            listing.own = listing.body.and(listing.own);
        }
        self.wake(handle).set_parts(&listings, key_of);
        for trailer in self.get(handle).towed().collect::<Vec<_>>() {
            self.wake(trailer).set_tug(Some(handle));
            self.trailers.insert(trailer);
        }
    }

    /// Each vehicle that another is attached to, with that other.
    pub fn hitches(&self) -> impl Iterator<Item = (Handle, Handle)> {
        self.trailers.iter().filter_map(|trailer| Some((self.get(*trailer).tug()?, *trailer)))
    }

    /// Lets go of all that is attached to a vehicle.
    pub(super) fn unhitch(&mut self, tug: Handle) {
        let is_its = |trailer: &Handle| self.vehicles[*trailer].tug() == Some(tug);
        for trailer in self.trailers.extract_if(.., is_its).collect::<Vec<_>>() {
            self.wake(trailer).set_tug(None);
        }
    }

    /// If a vehicle is attached to another: whether that has had a pose.
    pub(super) fn is_tug_placed(&self, handle: Handle) -> Option<bool> {
        self.get(handle).tug().map(|tug| !self.get(tug).is_hidden())
    }

    /// Whether a vehicle is new, and may have been spawned on one that has had no pose yet.
    pub(super) fn may_deck_appear(&mut self, handle: Handle, now: LocalTime) -> bool {
        if !self.get(handle).is_new_here() {
            return false;
        }
        self.largest_hidden.take_if(|(_, asked)| *asked != now);
        let (largest, _) = *self.largest_hidden.get_or_insert_with(|| {
            let hidden = self.vehicles.iter().filter(|(_, it)| it.is_hidden());
            (hidden.map(|(_, it)| it.hull().radius()).fold(0.0, f64::max), now)
        });
        largest > self.get(handle).hull().radius() * DECK_SIZE
    }

    /// Whether one vehicle is large enough for another to stand on.
    pub fn can_be_deck(&self, deck: Handle, load: Handle) -> bool {
        self.get(deck).hull().radius() > self.get(load).hull().radius() * DECK_SIZE
    }

    /// If the `ground` is a vehicle's: its pose before and after its last correction.
    pub(super) fn shift_of(&self, ground: &Ground) -> Option<(Pose, Pose)> {
        let Ground::Deck(deck) = ground else { return None };
        let (owner, part) = deck.owner?;
        self.vehicles.get(owner)?.last_shift(part)
    }
}
