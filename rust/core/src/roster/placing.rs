//! The host's teleports, and seeing to it that whoever comes to simulate a vehicle starts where that is.

use super::{Change, Host};
use crate::model::{Motion, PeerId, Placement, Pose, Twist, VehicleId, WorldTime};
use crate::wire::Message;

/// For this many seconds after the host has put a vehicle on its start, a new node begins there too.
/// Later that would be a short cut.
const START_TIME: f64 = 60.0;

/// On the host: where an entry's vehicle has been put. Clients have one too, so it is kept small.
#[derive(Clone, Debug, Default)]
pub(super) struct Placing {
    /// The game's last teleport.
    teleport: Option<Box<Placement>>,
    /// A teleport that was meant for a node which its authority may not have made yet.
    start: Option<Box<Placement>>,
    /// When it appeared, or last made a jump that only snapshots tell of.
    pub jumped: WorldTime,
    /// The epoch of the last snapshot that has come.
    pub heard_epoch: u8,
}

impl Placing {
    /// For an entry that opens in that epoch.
    pub fn in_epoch(heard_epoch: u8) -> Self {
        Self { heard_epoch, ..Self::default() }
    }
}

impl Host<'_> {
    /// Teleports the origin of a vehicle that another peer simulates.
    pub fn place(&mut self, id: VehicleId, origin: Motion) {
        let placement = Placement { time: self.now.world, origin, is_centre: false };
        self.remember_teleport(id, placement);
        self.impose_place(id, placement);
    }

    /// Notes the teleport of one that the host simulates.
    pub fn note_teleport(&mut self, id: VehicleId, origin: Motion) {
        self.remember_teleport(id, Placement { time: self.now.world, origin, is_centre: false });
        self.note_jump(id);
    }

    /// Tells a vehicle's new authority that its centre of mass is at `shown`, with that `velocity`. A body
    /// shows a teleport only after its next step.
    pub fn entrust(&mut self, id: VehicleId, shown: Option<Pose>, velocity: Twist) {
        let Some(entry) = self.register.ledger.get(id) else { return };
        let time = self.now.world;
        let (pose, is_centre) = match (&entry.placing.teleport, shown) {
            (Some(teleport), _) if time - teleport.time < self.now.step / 2.0 => {
                (teleport.origin.pose, false)
            }
            (_, Some(shown)) => (shown, true),
            (_, None) => return,
        };
        self.impose_place(id, Placement { time, origin: Motion { pose, velocity }, is_centre });
    }

    /// Puts its centre of mass back to where it has been seen.
    pub(super) fn put_back(&mut self, id: VehicleId, centre: Motion) {
        self.impose_place(id, Placement { time: self.now.world, origin: centre, is_centre: true });
    }

    pub(super) fn note_jump(&mut self, id: VehicleId) {
        if let Some(entry) = self.register.ledger.get_mut(id) {
            entry.placing.jumped = self.now.world;
        }
    }

    /// Whether a vehicle has been teleported, by anyone, after `time`.
    pub(super) fn has_jumped_since(&self, id: VehicleId, time: WorldTime) -> bool {
        self.register.ledger.get(id).is_some_and(|entry| {
            entry.placing.jumped > time
                || entry.placing.teleport.as_ref().is_some_and(|it| it.time > time)
        })
    }

    /// A client has made its node of a vehicle anew. A teleport that the old one may have taken is for
    /// the new one too.
    pub(super) fn start_new_node(&mut self, id: VehicleId) {
        let (time, Some(entry)) = (self.now.world, self.register.ledger.get_mut(id)) else {
            return;
        };
        let start = entry.placing.start.take().filter(|it| time - it.time < START_TIME);
        match entry.placement.or(start.as_deref().copied()) {
            Some(placement) => self.impose_place(id, Placement { time, ..placement }),
            None => self.register.push(Change::Renewed(id)),
        }
    }

    /// An entry's authority is about to be `authority`. The host's own snapshots supersede a teleport that
    /// no client has confirmed, but a client that is reloading must still get it.
    pub(super) fn pass_placement(&mut self, id: VehicleId, authority: PeerId) {
        if authority == self.register.own_id()
            && let Some(entry) = self.register.ledger.get_mut(id)
            && let Some(placement) = entry.placement.take()
            && entry.seat().is_awaited()
        {
            entry.placing.start = Some(Box::new(placement));
        }
    }

    fn remember_teleport(&mut self, id: VehicleId, placement: Placement) {
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        let is_start = !entry.is_heard || entry.seat().is_awaited();
        entry.placing.teleport = Some(Box::new(placement));
        entry.placing.start = is_start.then(|| Box::new(placement));
    }

    fn impose_place(&mut self, id: VehicleId, placement: Placement) {
        let Placement { time, origin, is_centre } = placement;
        let Some(entry) = self.register.ledger.get_mut(id) else { return };
        entry.placement = Some(placement);
        let (handle, heard_epoch) = (entry.handle, entry.placing.heard_epoch);
        self.state.police.start_over(id, Some((origin.pose, time)));
        self.outdate_snapshots(id);
        if self.register.ledger.epoch(id) == heard_epoch {
            // The count has come round, and an authority on a stalled line still sends in that epoch.
            self.outdate_snapshots(id);
        }
        let epoch = self.register.ledger.epoch(id);
        self.broadcast(Message::Place { id, epoch, time: time.0, motion: origin, is_centre });
        if let Some(handle) = handle {
            self.register.push(Change::Placed(handle, placement));
        }
    }
}
