//! Seats and transfers: asking for them, and on the host deciding them.

use glam::DVec3;

use super::{Event, Handle, Session};
use crate::seats::{NOBODY, Seat, SeatRules, Whereabouts};
use crate::wire::Message;
use crate::{HOST, PeerId};

/// A call that only the host may make, made elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("only the host may do that. Call it where multiplayer.is_server() is true")]
pub struct NotHost;

impl Session {
    /// The peer in the vehicle's driver's seat, or [`NOBODY`].
    pub fn driver(&self, handle: Handle) -> PeerId {
        let vehicle = &self.vehicles[handle.0];
        match vehicle.id.and_then(|id| self.ledger.get(id)) {
            Some(entry) => entry.seat.driver,
            None => self.first_seat(handle).driver,
        }
    }

    /// Whether this peer is the vehicle's driver.
    pub fn is_driven_here(&self, handle: Handle) -> bool {
        self.driver(handle) == self.own_id()
    }

    /// Asks for the driver's seat, or leaves it. A vehicle with no entry yet asks once it has one.
    pub fn use_seat(&mut self, handle: Handle, enter: bool, local: f64) {
        self.list_new_vehicles(0.0);
        match self.vehicles[handle.0].id {
            None => self.vehicles[handle.0].seat_wish = Some(enter),
            Some(id) if self.is_host() => self.decide_seat(id, HOST, enter, local),
            Some(id) => self.outbox.send_message(HOST, &Message::Seat { id, enter }),
        }
    }

    /// Seats `driver` whatever the lock and the distance, or with [`NOBODY`] empties the seat.
    pub fn assign_driver(
        &mut self,
        handle: Handle,
        driver: PeerId,
        local: f64,
    ) -> Result<(), NotHost> {
        self.assign(handle, |seat, rules| match driver {
            NOBODY => seat.vacate(local, rules),
            _ => *seat = Seat::new(driver, driver),
        })
    }

    /// Has `authority` simulate the vehicle with nobody in its seat.
    pub fn assign_authority(&mut self, handle: Handle, authority: PeerId) -> Result<(), NotHost> {
        self.assign(handle, |seat, _| *seat = Seat::new(NOBODY, authority))
    }

    /// Names the player behind `peer`, who gets back any seat that was kept under that name.
    pub fn set_player_key(&mut self, peer: PeerId, key: &str) -> Result<(), NotHost> {
        self.is_host().then_some(()).ok_or(NotHost)?;
        self.player_keys.insert(peer, key.to_owned());
        for id in self.ledger.ids() {
            self.change_seat(id, |seat, _| seat.recognise(peer, key));
        }
        Ok(())
    }

    /// Says where `peer`'s avatar is, or that it has none. From the first call on, a peer needs an
    /// avatar to get a seat.
    pub fn set_avatar(&mut self, peer: PeerId, position: Option<DVec3>) {
        let avatars = self.avatars.get_or_insert_default();
        match position {
            Some(position) => avatars.insert(peer, position),
            None => avatars.remove(&peer),
        };
    }

    /// The seat that a vehicle's entry opens with.
    pub(super) fn first_seat(&self, handle: Handle) -> Seat {
        let vehicle = &self.vehicles[handle.0];
        let authority = if self.local.is_some() { vehicle.claimed.max(HOST) } else { HOST };
        Seat::new(
            if vehicle.inputs.starts_with_driver && !vehicle.orphaned { authority } else { NOBODY },
            if vehicle.served { HOST } else { authority },
        )
    }

    /// On the host: `peer` asks for a seat, or leaves it.
    pub(super) fn decide_seat(&mut self, id: u16, peer: PeerId, enter: bool, local: f64) {
        let Some(handle) = self.handle_of(id) else { return };
        if !enter {
            return self.change_seat(id, |seat, rules| {
                if seat.driver == peer {
                    seat.vacate(local, rules);
                }
            });
        }
        let place = self.position_of(id);
        let whereabouts = match self.avatars.as_ref().map(|avatars| avatars.get(&peer)) {
            None => Whereabouts::Anywhere,
            Some(None) => Whereabouts::Unknown,
            Some(Some(avatar)) => {
                Whereabouts::Away(place.map_or(f64::INFINITY, |place| place.distance(*avatar)))
            }
        };
        let (locked, mut result) = (self.vehicles[handle.0].inputs.seat_locked, Ok(()));
        self.change_seat(id, |seat, rules| result = seat.request(peer, locked, whereabouts, rules));
        match result {
            Ok(()) => {}
            Err(reason) if peer == HOST => {
                self.events.push_back(Event::SeatRefused(handle, reason))
            }
            Err(reason) => self.outbox.send_message(peer, &Message::Refused { id, reason }),
        }
    }

    /// On the host: lets the seats' timers run.
    pub(super) fn advance_seats(&mut self, local: f64) {
        for id in self.ledger.ids() {
            if self.ledger.get(id).is_some_and(|entry| entry.seat.is_due(local)) {
                self.change_seat(id, |seat, _| seat.advance(local));
            }
        }
    }

    /// On the host: changes a seat, and tells everyone if that changes the entry.
    pub(super) fn change_seat(&mut self, id: u16, change: impl FnOnce(&mut Seat, &SeatRules)) {
        let Some(entry) = self.ledger.get_mut(id) else { return };
        let before = (entry.seat.driver, entry.seat.authority);
        change(&mut entry.seat, &self.settings.seats);
        if entry.handle.is_some_and(|handle| self.vehicles[handle.0].served) {
            entry.seat.authority = HOST;
        }
        if before == (entry.seat.driver, entry.seat.authority) {
            return;
        }
        let transferred = before.1 != entry.seat.authority;
        if transferred {
            entry.set_epoch(entry.epoch + 1);
            entry.placement = None;
        }
        let message = entry.message(id);
        let authority = entry.seat.authority;
        self.broadcast(&message);
        self.follow_entry(id, transferred);
        if transferred {
            self.restore_values(id, before.1);
            self.hand_over_pose(id, authority);
        }
    }

    /// A peer that has never had a snapshot of the vehicle, such as a player who has just returned,
    /// must be told where it is.
    fn hand_over_pose(&mut self, id: u16, authority: PeerId) {
        let knows = authority == HOST
            || self.peers.get(&authority).is_some_and(|peer| peer.route(id).acked.serial > 0);
        let Some(handle) = self.handle_of(id).filter(|_| !knows) else { return };
        if let Some(mover) = self.movers[handle.0] {
            let mut origin = mover.motion;
            origin.pose.position -=
                origin.pose.rotation * self.vehicles[handle.0].inputs.centre_of_mass;
            self.order_placement(id, origin, self.last_tick);
        }
    }

    fn assign(
        &mut self,
        handle: Handle,
        change: impl FnOnce(&mut Seat, &SeatRules),
    ) -> Result<(), NotHost> {
        self.list_new_vehicles(0.0);
        let id = self.vehicles[handle.0].id.filter(|_| self.is_host()).ok_or(NotHost)?;
        self.change_seat(id, change);
        Ok(())
    }
}
