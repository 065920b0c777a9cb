//! The host's rulings on gates and crashes, and the accounts that they rest on.

use super::Session;
use crate::gates::{Gate, Runner};
use crate::journal::{Journal, LONGEST_WAIT, Ruling, SAME_CROSSING};
use crate::model::{
    Crash, Crossing, DropReason, Excerpt, Handle, Moment, NOBODY, PAST_LENGTH, PeerId, VehicleId,
    WorldTime,
};
use crate::net::Net;
use crate::referee::{Finding, Party};
use crate::roster::Register;
use crate::wire::Message;

/// A vehicle may be this many seconds of its travel from where the host shows it.
const SHOWN_DOUBT: f64 = 0.15;
/// A host that goes may have left the crashes of this many seconds unannounced.
const OPEN_CRASHES: f64 = 1.0;
/// A host may lack this many seconds of a client's path from before it was last heard. After a longer
/// silence of its own, that client has lost its vehicles.
const ANSWERABLE: f64 = 32.0;
/// When the host is back, a client forgets this many seconds in each, which leaves time for the question.
const FORGETTING: f64 = 2.0;

/// On every peer.
impl Session {
    /// Adds, moves or removes the gate whose name has this digest.
    pub fn set_gate(&mut self, name: u32, gate: Option<Gate>) {
        self.gates.set(name, gate, self.last_tick().world);
    }

    /// The host announces what has become certain. A client keeps what the host may ask for, and in a mesh
    /// what it would need as the next.
    pub(super) fn keep_rulings(&mut self, now: &Moment) {
        if self.is_host() {
            self.judge_gates(now);
            self.judge_crashes(now.world);
            self.answerable = now.world.0;
            return;
        }
        let missed = self.net.told_until(self.host()).0 - ANSWERABLE;
        self.answerable += (missed - self.answerable).clamp(0.0, FORGETTING * now.step);
        if self.net.is_mesh() {
            self.stand_by(now);
        }
    }

    /// This peer has joined a game at `now`.
    pub(super) fn begin_rulings(&mut self, now: WorldTime) {
        self.gates.join(now);
        self.answerable = now.0;
        (self.journal, self.referee) = (Journal::joining_at(now), Default::default());
    }

    /// The game has another host. If that is this peer, it looks at the last one's open cases again.
    pub(super) fn pass_rulings(&mut self, now: WorldTime) {
        self.gates.stand_down();
        self.referee.stand_down();
        if self.is_host() {
            for handle in self.register().all() {
                let since = self.journal.host_seen() - OPEN_CRASHES;
                self.fleet.get_mut(handle).past_mut().recall_impacts(since);
                self.look_into_impacts(handle, now);
            }
        }
    }

    /// On the host: has the referee look at the impacts that have just come into a vehicle's past.
    pub(super) fn look_into_impacts(&mut self, handle: Handle, now: WorldTime) {
        while let Some([since, time]) = self.fleet.get_mut(handle).past_mut().take_impact() {
            if self.is_host() {
                let seconds = (now.0 - since).clamp(0.0, PAST_LENGTH) + SHOWN_DOUBT;
                for other in self.fleet.within_reach(handle, seconds) {
                    self.referee.suspect(handle, other, time, now);
                }
            }
        }
    }

    fn stand_by(&mut self, now: &Moment) {
        self.journal.see_host(self.net.told_until(self.host()).0);
        let mut needed = self.journal.host_seen() - 2.0 * OPEN_CRASHES;
        if !self.gates.is_empty() {
            needed = needed.min(self.first_open_crossing());
            self.fleet.guess_at_silent_ones(now.world);
        } else if now.world.0 - needed < PAST_LENGTH / 2.0 + OPEN_CRASHES {
            return;
        }
        for past in self.fleet.pasts_mut() {
            past.keep_from(needed, now.world);
        }
    }

    /// The earliest time of a crossing that the last host may not have announced.
    fn first_open_crossing(&self) -> f64 {
        (self.journal.host_seen() - LONGEST_WAIT).max(self.journal.last_crossing() - SAME_CROSSING)
    }
}

/// On the host.
impl Session {
    /// A client has joined, perhaps from another host. The old ledger that it has then still names the
    /// vehicles, and to a client that is new in the game these rulings mean nothing.
    pub(super) fn repeat_rulings(&mut self, to: PeerId) {
        for past in self.fleet.pasts_mut() {
            past.forget_question();
        }
        if self.net.is_mesh() {
            self.send(to, Message::Repeats { since: self.journal.joined() });
            let rulings = self.journal.rulings().filter_map(|it| self.message_of(it));
            for message in rulings.collect::<Vec<_>>() {
                self.send(to, message);
            }
        }
    }

    /// Takes a client's answer about a gap in a vehicle's account.
    pub(super) fn hear_account(
        &mut self,
        from: PeerId,
        id: VehicleId,
        excerpt: &Excerpt,
    ) -> Result<(), DropReason> {
        let handle = self.register().handle_of(id).ok_or(DropReason::UnknownVehicle)?;
        if !self.is_host() || self.register().seat_of(handle).authority != from {
            return Err(DropReason::NotAuthority);
        }
        let vehicle = self.fleet.get_mut(handle);
        let limit = vehicle.speed_limit().unwrap_or(f64::INFINITY);
        if !vehicle.past_mut().fill(excerpt, limit) {
            return Err(DropReason::Stale);
        }
        self.look_into_impacts(handle, self.last_tick().world);
        Ok(())
    }

    fn judge_gates(&mut self, now: &Moment) {
        if self.gates.is_empty() {
            return;
        }
        self.fleet.guess_at_silent_ones(now.world);
        let start = self.first_open_crossing();
        let runners = self.fleet.iter().map(|(handle, vehicle)| Runner {
            handle,
            past: vehicle.past(),
            told_until: told_until(&self.net, self.roster.register(), handle),
        });
        self.gates.follow(runners, start, now);
        while let Some((handle, crossing)) = self.gates.poll() {
            self.announce(Ruling::Crossed(handle, crossing));
        }
        for (handle, time) in self.gates.gaps().collect::<Vec<_>>() {
            self.fleet.get_mut(handle).past_mut().keep_from(time, now.world);
            self.ask(handle, time);
        }
    }

    fn judge_crashes(&mut self, now: WorldTime) {
        for walker in self.fleet.endangered() {
            for other in self.fleet.within_reach(walker, SHOWN_DOUBT) {
                self.referee.suspect(walker, other, now.0, now);
            }
        }
        let party = |handle| {
            let vehicle = self.fleet.get(handle);
            Party {
                past: vehicle.past(),
                told_until: told_until(&self.net, self.roster.register(), handle),
                hull: vehicle.hull(),
                is_on_foot: vehicle.is_on_foot(),
                impact_speed: vehicle.config().profile.impact_speed,
                speed_limit: vehicle.speed_limit().unwrap_or(f64::INFINITY),
            }
        };
        for finding in self.referee.judge(party, now) {
            match finding {
                Finding::Crash([first, second], crash) => {
                    self.announce(Ruling::Crashed(first, second, crash));
                }
                Finding::Gap(handle, time) => self.ask(handle, time),
            }
        }
    }

    /// Asks a vehicle's authority about the gaps in its account that end after `time`.
    fn ask(&mut self, handle: Handle, time: f64) {
        let vehicle = self.fleet.get_mut(handle);
        if let Some(id) = vehicle.id()
            && let Some(times) = vehicle.past_mut().ask(time)
        {
            self.send(self.register().seat_of(handle).authority, Message::Ask { id, times });
        }
    }

    fn announce(&mut self, found: Ruling) {
        let Some(ruling) = self.journal.enter(found) else { return };
        if let Some(message) = self.message_of(ruling) {
            self.broadcast(&message, NOBODY);
        }
        self.events.push(ruling.into());
    }

    fn message_of(&self, ruling: Ruling) -> Option<Message> {
        let id = |handle| self.fleet.get(handle).id();
        Some(match ruling {
            Ruling::Crossed(handle, crossing) => Message::Crossed { id: id(handle)?, crossing },
            Ruling::Crashed(first, second, crash) => {
                Message::Crashed { first: id(first)?, second: id(second)?, crash }
            }
        })
    }
}

/// Had a vehicle set off before this time, the host would have heard of that.
fn told_until(net: &Net, register: &Register, handle: Handle) -> f64 {
    match register.id_of(handle).and_then(|id| register.seat(id)) {
        Some(seat) if net.own_id().is_some_and(|own_id| own_id != seat.authority) => {
            net.told_until(seat.authority).0
        }
        _ => f64::INFINITY,
    }
}

/// On a client.
impl Session {
    /// The host, which has been in the game `since` then, is about to repeat its rulings.
    pub(super) fn expect_repeats(&mut self, from: PeerId, since: f64) -> Result<(), DropReason> {
        if from != self.host() {
            return Err(DropReason::NotAuthority);
        }
        self.journal.expect_repeats(since);
        Ok(())
    }

    pub(super) fn hear_crash(
        &mut self,
        from: PeerId,
        pair: [VehicleId; 2],
        crash: Crash,
    ) -> Result<(), DropReason> {
        let [first, second] = pair.map(|id| self.hosts_word_on(from, id));
        self.hear_ruling(Ruling::Crashed(first?, second?, crash));
        Ok(())
    }

    pub(super) fn hear_crossing(
        &mut self,
        from: PeerId,
        id: VehicleId,
        crossing: Crossing,
    ) -> Result<(), DropReason> {
        self.hear_ruling(Ruling::Crossed(self.hosts_word_on(from, id)?, crossing));
        Ok(())
    }

    /// Answers the host's question about a vehicle's path between two `times`.
    pub(super) fn answer(
        &mut self,
        from: PeerId,
        id: VehicleId,
        times: [f64; 2],
    ) -> Result<(), DropReason> {
        let excerpts = match self.hosts_word_on(from, id) {
            Ok(handle) => self.fleet.get(handle).past().excerpts(times),
            Err(DropReason::UnknownVehicle) => vec![Excerpt::empty(times)],
            Err(reason) => return Err(reason),
        };
        for excerpt in excerpts {
            self.send(from, Message::Account { id, excerpt });
        }
        Ok(())
    }

    fn hear_ruling(&mut self, ruling: Ruling) {
        // Only repeats come before a host's ledger.
        if self.journal.hear(ruling, !self.roster.has_ledger()) {
            self.events.push(ruling.into());
        }
    }
}
