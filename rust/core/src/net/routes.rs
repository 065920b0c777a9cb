//! What one peer has been sent of each vehicle, and what it has acknowledged.

use std::collections::VecDeque;

use super::feed::Mark;
use crate::model::{LocalTime, VehicleId};
use crate::wire::Ack;

/// A record is given up on after this many later packets.
const IN_FLIGHT_PACKETS: u16 = 512;
/// A peer that has missed more milliseconds of a vehicle's motion has lost track of it. A distant vehicle's
/// interval and a slow round trip are less.
const MISSED_MOTION: u32 = 1500;

/// One vehicle's snapshots on their way to one peer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    /// The serial number of the last that was sent, and when that was.
    pub sent: u32,
    pub last_sent: LocalTime,
    /// The newest that the peer is known to have.
    pub acked: Mark,
    /// How much of the vehicle's [`Mark::motion`] the peer knows of, by this route or another.
    pub followed: u32,
    /// On the host: whether the peer has been told that it may not see the vehicle.
    pub is_concealed: bool,
}

impl Default for Route {
    fn default() -> Self {
        let (last_sent, acked) = (LocalTime(-1e9), Mark::default());
        Self { sent: 0, last_sent, acked, followed: 0, is_concealed: false }
    }
}

impl Route {
    /// Whether the peer knows of nearly all of the vehicle's motion up to the `latest` record.
    pub fn has_followed(&self, latest: Mark) -> bool {
        latest.motion.wrapping_sub(self.followed) <= MISSED_MOTION
    }
}

#[derive(Debug)]
pub(super) struct Routes {
    /// By vehicle.
    routes: Vec<Route>,
    /// The records that the peer has not answered for, each with its packet.
    in_flight: VecDeque<(u16, VehicleId, Mark)>,
}

impl Default for Routes {
    fn default() -> Self {
        Self { routes: Vec::new(), in_flight: VecDeque::with_capacity(256) }
    }
}

impl Routes {
    pub fn get(&self, id: VehicleId) -> Route {
        self.routes.get(usize::from(id)).copied().unwrap_or_default()
    }

    /// Returns whether that is new. If so, the peer is taken to have none of the vehicle's records.
    pub fn set_concealed(&mut self, id: VehicleId, is_concealed: bool) -> bool {
        let is_new = self.get(id).is_concealed != is_concealed;
        if is_new {
            *self.get_mut(id) = Route { is_concealed, ..Route::default() };
            self.in_flight.retain(|(_, other, _)| *other != id);
        }
        is_new
    }

    fn get_mut(&mut self, id: VehicleId) -> &mut Route {
        self.routes.resize(self.routes.len().max(usize::from(id) + 1), Route::default());
        &mut self.routes[usize::from(id)]
    }

    /// Notes that packet `sequence` carries a record of vehicle `id`.
    pub fn note_sent(&mut self, sequence: u16, id: VehicleId, mark: Mark, now: LocalTime) {
        let route = self.get_mut(id);
        (route.sent, route.last_sent) = (mark.serial, now);
        let is_old = |(old, ..): &mut (u16, _, _)| sequence.wrapping_sub(*old) > IN_FLIGHT_PACKETS;
        while self.in_flight.pop_front_if(is_old).is_some() {}
        self.in_flight.push_back((sequence, id, mark));
    }

    /// Notes that the peer has a record without this route: it is its own, or has come directly.
    pub fn note_known(&mut self, id: VehicleId, mark: Mark) {
        self.get_mut(id).followed = mark.motion;
    }

    /// Takes the peer's word. A packet that it lacks stays in flight while later words cover it.
    pub fn note_ack(&mut self, ack: &Ack) {
        let age = |sequence: u16| i32::from(ack.highest.wrapping_sub(sequence) as i16);
        let is_used = |age: i32| age >= 0 && ack.used.unbounded_shr(age as u32) & 1 == 1;
        for (_, id, mark) in self
            .in_flight
            .iter()
            .take_while(|(sequence, ..)| age(*sequence) >= 0)
            .filter(|(sequence, ..)| is_used(age(*sequence)))
        {
            let route = &mut self.routes[usize::from(*id)];
            if mark.serial > route.acked.serial {
                (route.acked, route.followed) = (*mark, mark.motion);
            }
        }
        let is_settled = |(sequence, ..): &mut (u16, _, _)| {
            age(*sequence) >= ack.count as i32 || is_used(age(*sequence))
        };
        while self.in_flight.pop_front_if(is_settled).is_some() {}
    }
}
