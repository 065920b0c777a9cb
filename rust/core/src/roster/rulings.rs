//! What the host does about the police's findings, and the verdicts that it leaves to the game.

use super::{Evidence, Host};
use crate::model::{
    DropReason, Event, Motion, PeerId, Snapshot, Twist, VehicleId, Violation, WorldTime,
};
use crate::wire::Record;

impl Host<'_> {
    /// A packet from `from` is stamped `ahead` seconds after the host's clock.
    pub fn suspect_stall(
        &mut self,
        from: PeerId,
        ahead: f64,
        clients: impl Iterator<Item = PeerId>,
    ) {
        self.state.police.suspect_stall((from, ahead), clients, self.now.local);
    }

    /// A client takes over a vehicle from the host, which `last` had it there.
    pub fn watch_from(&mut self, id: VehicleId, last: Option<Snapshot>) {
        let in_world = last.filter(|last| last.carrier.is_none());
        self.state.police.start_over(id, in_world.map(|it| (it.motion.pose, WorldTime(it.time))));
    }

    /// Checks the newest record of a client's vehicle. Returns whether to use it now. If not, it is
    /// a teleport, and the game is asked.
    pub fn examine(
        &mut self,
        from: PeerId,
        (record, snapshot): (&Record, &Snapshot),
        evidence: &Evidence,
    ) -> Result<bool, DropReason> {
        let Some(handle) = self.register.handle_of(record.id) else { return Ok(true) };
        let pending = self.state.police.pending(record.id);
        if pending.is_some() {
            return Err(DropReason::Stale);
        }
        if let Some(pose) = evidence.pose
            && snapshot.teleports != evidence.teleports
        {
            *pending = Some(Box::new((from, record.clone())));
            let origin = snapshot.landing.map(|landing| landing.origin);
            let origin = origin.unwrap_or(pose.shifted(-evidence.centre_of_mass));
            self.register.announce(Event::TeleportAsked(handle, from, origin));
            return Ok(false);
        }
        let verdict = self.check(record.id, snapshot, evidence);
        self.sentence(record.id, from, verdict, evidence).map(|()| true)
    }

    /// The teleport that waits for the game's verdict, with its sender, unless its epoch is over.
    pub fn take_teleport(&mut self, id: VehicleId) -> Option<(PeerId, Record)> {
        let (peer, record) = *self.state.police.pending(id).take()?;
        (record.epoch == self.register.ledger.epoch(id)).then_some((peer, record))
    }

    /// Takes that verdict. With none, the teleport is checked like any other move.
    pub fn judge_teleport(
        &mut self,
        (from, record): (PeerId, &Record),
        allowed: Option<bool>,
        evidence: &Evidence,
    ) -> Result<(), DropReason> {
        let (id, snapshot, police) = (record.id, record.snapshot(), &mut self.state.police);
        let time = WorldTime(snapshot.time);
        if allowed == Some(false) {
            if !self.rules.checks.enforced {
                police.start_over(id, Some((snapshot.motion.pose, time)));
            }
            return self.sentence(id, from, Err(Violation::Teleport), evidence);
        } else if allowed == Some(true) {
            police.start_over(id, snapshot.landing.map(|it| (it.origin, time - it.age)));
        }
        let verdict = self.check(id, &snapshot, evidence);
        self.sentence(id, from, verdict, evidence)
    }

    /// Says why controls from a peer that does not drive the vehicle are dropped.
    pub fn refuse_controls(&mut self, id: VehicleId, from: PeerId) -> DropReason {
        if self.state.police.is_parting(id, from, self.now.local) {
            return DropReason::Stale;
        }
        self.accuse(id, from, Violation::Hijack);
        DropReason::NotAuthority
    }

    /// Reports a violation, unless the same has just been reported.
    pub(super) fn accuse(&mut self, id: VehicleId, peer: PeerId, violation: Violation) {
        if let Some(handle) = self.register.handle_of(id)
            && let Some(first) = self.state.police.book(id, violation, self.now.local)
        {
            self.register.announce(Event::Violation { handle, peer, violation, first });
        }
    }

    fn check(
        &mut self,
        id: VehicleId,
        snapshot: &Snapshot,
        evidence: &Evidence,
    ) -> Result<(), Violation> {
        self.state.police.check((id, snapshot), evidence, &self.rules.checks, self.now.local)
    }

    /// Reports a failed check. If checks are enforced, it puts the vehicle back and refuses.
    fn sentence(
        &mut self,
        id: VehicleId,
        peer: PeerId,
        verdict: Result<(), Violation>,
        evidence: &Evidence,
    ) -> Result<(), DropReason> {
        let Err(violation) = verdict else { return Ok(()) };
        self.accuse(id, peer, violation);
        if !self.rules.checks.enforced {
            return Ok(());
        }
        if let Some(pose) = self.state.police.last_good(id) {
            let pose = pose.shifted(-evidence.centre_of_mass);
            self.place(id, Motion { pose, velocity: Twist::ZERO });
        }
        Err(DropReason::Violation)
    }
}
