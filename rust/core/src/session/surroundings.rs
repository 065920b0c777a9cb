//! What a part of the game that adds vehicles of its own needs to know and to do.

use super::{Handle, Session};
use crate::collisions::Mover;
use crate::motion::{Motion, Pose};
use crate::seats::NOBODY;
use crate::snapshot::Snapshot;
use crate::{HOST, PeerId};

impl Session {
    /// The time that this peer's world shows at `local`, once the clock is good enough to tell.
    pub fn settled_time(&self, local: f64) -> Option<f64> {
        let has_joined = self.peers.contains_key(&HOST) && !self.clock.is_settling();
        (self.is_host() || has_joined).then(|| self.world_time(local))
    }

    /// Whether it is neither a host nor a client.
    pub fn is_offline(&self) -> bool {
        self.local.is_none()
    }

    /// Gives new vehicles their ledger entries now, rather than in the next tick.
    pub fn list_vehicles(&mut self) {
        self.list_new_vehicles(0.0);
    }

    /// Every body that is in the world.
    pub fn movers(&self) -> impl Iterator<Item = (Handle, &Mover)> {
        let movers = self.movers.iter().enumerate();
        movers.filter_map(|(index, mover)| Some((Handle(index), mover.as_ref()?)))
    }

    /// One of them.
    pub fn mover(&self, handle: Handle) -> Option<&Mover> {
        self.movers.get(handle.0)?.as_ref()
    }

    /// The vehicles that have a driver, and the avatars, each with the peer that simulates it.
    pub fn players(&self) -> impl Iterator<Item = (PeerId, Motion)> {
        let driven = self.ledger.iter().filter(|(_, entry)| entry.seat.driver != NOBODY);
        let driven =
            driven.filter_map(|(_, it)| Some((it.seat.authority, self.mover(it.handle?)?.motion)));
        let avatars = self.avatars.iter().flatten().map(|(peer, position)| {
            (
                *peer,
                Motion {
                    pose: Pose { position: *position, ..Pose::default() },
                    ..Motion::default()
                },
            )
        });
        driven.chain(avatars).filter(|(peer, _)| *peer == HOST || self.peers.contains_key(peer))
    }

    /// The peer that simulates a vehicle.
    pub fn authority(&self, handle: Handle) -> PeerId {
        let entry = self.vehicles[handle.0].id.and_then(|id| self.ledger.get(id));
        entry.map_or_else(|| self.first_seat(handle).authority, |entry| entry.seat.authority)
    }

    /// Whether a vehicle is a replica whose present authority has sent nothing of it.
    pub fn is_unheard(&self, handle: Handle) -> bool {
        let entry = self.vehicles[handle.0].id.and_then(|id| self.ledger.get(id));
        !self.is_local(handle) && entry.is_none_or(|entry| entry.feed.latest().is_none())
    }

    /// For a replica that stands where every peer knows it should: shows it without waiting, and
    /// has it follow `snapshot` until a real one comes.
    pub fn foretell(&mut self, handle: Handle, snapshot: Snapshot) {
        let vehicle = &mut self.vehicles[handle.0];
        if let Some(replica) = vehicle.mode.replica_mut()
            && (replica.is_foretold() || !replica.is_placed())
        {
            replica.foretell(Snapshot { values: vehicle.inputs.values, ..snapshot });
        }
    }
}
