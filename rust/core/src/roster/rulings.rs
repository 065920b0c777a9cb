//! What the host does about the police's findings, and the verdicts that it leaves to the game.

use super::checks::Failure;
use super::{Evidence, Host};
use crate::model::{
    DropReason, Event, LocalTime, Motion, PeerId, Snapshot, Twist, VehicleId, Verdict, Violation,
    WorldTime,
};
use crate::wire::Record;

/// A peer has heard of a teleport within this many seconds, even on a line with outages.
const UNHEARD_JUMP_TIME: f64 = 6.0;

impl Host<'_> {
    /// A client takes over a vehicle from the host, which `last` had it there.
    pub fn watch_from(&mut self, id: VehicleId, last: Option<Snapshot>) {
        let in_world = last.filter(|last| last.carrier.is_none());
        self.state.police.start_over(id, in_world.map(|it| (it.motion.pose, WorldTime(it.time))));
    }

    /// A client's next snapshot of a vehicle is from a new node.
    pub fn note_renewal(&mut self, id: VehicleId) {
        self.state.police.note_renewal(id);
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
        if let Some(pose) = evidence.towed_at {
            self.state.police.start_over(record.id, Some((pose, WorldTime(snapshot.time))));
            return Ok(true);
        }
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
        self.check((record.id, from, snapshot), evidence).map(|()| true)
    }

    /// The teleport that waits for the game's verdict, with its sender, unless its epoch is over.
    pub fn take_teleport(&mut self, id: VehicleId) -> Option<(PeerId, Record)> {
        let (peer, record) = *self.state.police.pending(id).take()?;
        (record.epoch == self.register.ledger.epoch(id)).then_some((peer, record))
    }

    /// Takes that verdict. If the game was not asked, the teleport is checked like any other move.
    pub fn judge_teleport(
        &mut self,
        (from, record): (PeerId, &Record),
        verdict: Verdict,
        evidence: &Evidence,
    ) -> Result<(), DropReason> {
        self.note_jump(record.id);
        let (id, snapshot, police) = (record.id, record.snapshot(), &mut self.state.police);
        let time = WorldTime(snapshot.time);
        match verdict {
            Verdict::Unasked => {}
            Verdict::Allowed => {
                police.start_over(id, snapshot.landing.map(|it| (it.origin, time - it.age)));
            }
            Verdict::Refused | Verdict::Unable => {
                if !self.rules.checks.enforced {
                    police.start_over(id, Some((snapshot.motion.pose, time)));
                }
                if verdict == Verdict::Refused {
                    self.accuse(id, from, Violation::Teleport);
                }
                return self.enforce(id);
            }
        }
        self.check((id, from, &snapshot), evidence)
    }

    /// Says why snapshots or controls from a peer that has no say over the vehicle are dropped. They
    /// are a hijack only if the peer, which knows all from before `informed_until`, must know that.
    pub fn refuse_intruder(
        &mut self,
        id: VehicleId,
        from: PeerId,
        informed_until: LocalTime,
    ) -> DropReason {
        if self.register.ledger.get(id).is_some_and(|entry| entry.changed >= informed_until) {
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
        (id, from, snapshot): (VehicleId, PeerId, &Snapshot),
        evidence: &Evidence,
    ) -> Result<(), DropReason> {
        // A passenger gets in or out where its own peer has the carrier, which may have jumped since.
        let since = WorldTime(snapshot.time - UNHEARD_JUMP_TIME);
        if let Some(carrier) = self.state.police.carrier_changed(id, snapshot.carrier)
            && self.has_jumped_since(carrier, since)
        {
            self.state.police.start_over(id, None);
        }
        match self.state.police.check(id, snapshot, evidence, &self.rules.checks) {
            Ok(()) => Ok(()),
            Err(Failure::TooSoon) => Err(DropReason::Stale),
            Err(Failure::Violation(violation)) => {
                self.accuse(id, from, violation);
                self.enforce(id)
            }
        }
    }

    /// After a failed check: if checks are enforced, puts the vehicle back and refuses.
    fn enforce(&mut self, id: VehicleId) -> Result<(), DropReason> {
        if !self.rules.checks.enforced {
            return Ok(());
        }
        if let Some(pose) = self.state.police.last_good(id) {
            self.put_back(id, Motion { pose, velocity: Twist::ZERO });
        }
        Err(DropReason::Violation)
    }
}
