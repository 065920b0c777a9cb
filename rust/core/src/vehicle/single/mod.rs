//! One vehicle's state and its changes of mode. `body` has its ticks, `values` all that travels with
//! its pose, `parts` its attached bodies, and `served` its part in server authority.

mod account;
mod blows;
mod body;
mod kinematic;
mod parts;
mod prop;
mod served;
mod step;
mod values;
mod visual;

pub(super) use body::{Bearer, Setting};

use super::driving::StepFunction;
use super::mode::{Mode, Transition};
use super::place::ParkingHold;
use super::publishing::{Audience, Publisher};
use super::reconcile::Amender;
use super::riding::Riding;
use super::towing::Part;
use super::visual::Visual;
use super::{Presence, Replica};
use crate::model::{
    Config, Handle, LocalTime, Moment, Outlook, Past, Placement, ReplicaStats, SharedTime,
    Snapshot, Values, VehicleId, WorldTime,
};

/// Diagnostics of one vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub struct VehicleStats {
    /// All zero on the authority.
    pub replica: ReplicaStats,
    /// The larger of the game's hint and the predictor's result.
    pub collision_likelihood: f64,
    /// Snapshots sent or received.
    pub snapshots: u64,
    /// Their size.
    pub bytes: u64,
    /// On the server: the ticks in which another peer has driven it.
    pub commanded_ticks: u64,
    /// How many of those ticks' own controls had not arrived.
    pub late_controls: u64,
}

/// What the ledger says of a vehicle, as far as it needs to know.
#[derive(Clone, Copy, Debug, Default)]
struct LedgerEntry {
    id: Option<VehicleId>,
    has_driver: bool,
    /// Whether its poses are relative to a carrier that other peers cannot be told of yet.
    is_muted: bool,
    /// The speed that the host holds it to, in metres a second.
    limit: Option<f64>,
}

/// One vehicle on one peer.
#[derive(Debug, Default)]
pub struct Vehicle {
    config: Config,
    /// Only [`Vehicle::transition`] changes which mode it is.
    mode: Mode,
    entry: LedgerEntry,
    body: body::BodyState,
    /// The values as they were last read on this peer. On a replica only their items matter.
    values: Box<Values>,
    /// Since when its authority's values have come from other lists.
    mismatched_since: Option<LocalTime>,
    parts: Vec<Part>,
    /// The vehicle that it is attached to.
    tug: Option<Handle>,
    riding: Riding,
    visual: Option<Box<Visual>>,
    function: Option<Box<StepFunction>>,
    amender: Option<Box<Amender>>,
    past: Past,
    blows: blows::Blows,
    /// For a prop: until when this peer's hits lay no claim to it.
    contested_until: LocalTime,
    stats: VehicleStats,
}

/// Questions.
impl Vehicle {
    /// What the game says of it.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Whether this peer simulates it.
    pub fn is_local(&self) -> bool {
        self.mode.replica().is_none()
    }

    /// Whether this peer drives it ahead of the server, and sends it the controls.
    pub fn is_predicted(&self) -> bool {
        self.mode.driver_end().is_some()
    }

    /// Whether it is simulated and driven elsewhere.
    pub fn is_following(&self) -> bool {
        matches!(self.mode, Mode::Replica(_))
    }

    /// Whether it is a replica that has had no pose yet.
    pub fn is_hidden(&self) -> bool {
        self.mode.replica().is_some_and(|replica| !replica.is_placed())
    }

    /// Whether it is simulated here, and is at rest or held.
    pub fn is_standing(&self) -> bool {
        self.mode.publisher().is_some_and(Publisher::is_standing)
    }

    /// The vehicle that its poses are relative to.
    pub(crate) fn carrier(&self) -> Option<VehicleId> {
        self.mode.carrier()
    }

    /// The vehicle that its authority's poses are relative to, if that is another peer.
    pub(crate) fn sent_carrier(&self) -> Option<VehicleId> {
        self.mode.replica()?.path().carrier
    }

    /// The speed that this peer must hold it to.
    pub(crate) fn speed_limit(&self) -> Option<f64> {
        if self.is_local() { None } else { self.entry.limit }
    }

    pub(crate) fn id(&self) -> Option<VehicleId> {
        self.entry.id
    }

    pub(crate) fn replica_stats(&self, now: WorldTime) -> Option<ReplicaStats> {
        self.mode.replica().map(|replica| replica.stats(now))
    }

    pub(crate) fn stats(&self, outlook: Outlook, now: WorldTime) -> VehicleStats {
        VehicleStats {
            replica: self.replica_stats(now).unwrap_or_default(),
            collision_likelihood: self.with_hint(outlook).likelihood,
            ..self.stats
        }
    }

    /// How its bodies are to be. A passenger waits for a carrier that `is_missing` on this peer.
    pub(crate) fn presence(&self, is_missing: impl FnOnce(VehicleId) -> bool) -> Presence {
        let (carrier, by_transform) =
            (self.sent_carrier(), self.config.by_transform && !self.is_local());
        Presence {
            is_hidden: self.is_hidden() || carrier.is_some_and(is_missing),
            is_frozen: by_transform || carrier.is_some() || self.riding.frame().is_some(),
            are_parts_frozen: by_transform,
        }
    }

    /// Whether its nodes need anything in each tick but the steering of its body. The game's
    /// scripts may change its listed values on a replica, so those are written again and again.
    pub(super) fn needs_visits(&self) -> bool {
        let Config { has_listed_values, by_transform, .. } = self.config;
        self.mode.is_connected()
            || self.needs_controls()
            || self.is_hidden()
            || self.rides()
            || !self.parts.is_empty()
            || self.visual.is_some()
            || (!self.is_local() && (has_listed_values || by_transform))
    }

    /// `outlook` with the game's own guess at a collision.
    pub(crate) fn with_hint(&self, outlook: Outlook) -> Outlook {
        // `max` also turns a hint of NaN into the prediction.
        Outlook {
            likelihood: outlook.likelihood.max(self.config.collision_hint).min(1.0),
            ..outlook
        }
    }
}

/// What the game, the roster and the network tell it.
impl Vehicle {
    pub(crate) fn configure(&mut self, change: impl FnOnce(&mut Config)) {
        change(&mut self.config);
        if self.config.has_visual != self.visual.is_some() {
            self.visual = self.config.has_visual.then(Box::default);
        }
        if self.config.has_step_function != self.function.is_some() {
            self.function = self.config.has_step_function.then(Box::default);
            self.transition(Transition::Refit);
        }
    }

    /// It has no ledger entry, and this peer simulates it if it `is_own`. Its next entry may be of
    /// another track, so its past ends here.
    pub(crate) fn unlist(&mut self, is_own: bool) {
        (self.entry.id, self.past) = (None, Past::default());
        (self.body.placement, self.body.has_arrived) = (None, false);
        self.transition(if is_own {
            Transition::Simulate
        } else {
            Transition::Follow(Box::default())
        });
    }

    /// It has got entry `id`. The host may have placed it, and the `latest` record may have come.
    pub(crate) fn list(
        &mut self,
        id: VehicleId,
        is_own: bool,
        placement: Option<Placement>,
        latest: Option<(Snapshot, &Values)>,
    ) {
        (self.entry.id, self.body.placement) = (Some(id), placement);
        let latest = latest.map(|(snapshot, values)| (self.recentred(snapshot, values), values));
        self.blows = blows::Blows::default();
        self.past.change_hands();
        if let Some((snapshot, _)) = latest
            && !is_own
        {
            self.past.note(&snapshot, f64::MAX);
        }
        match self.mode.replica_mut() {
            // The host's teleport voids any that the game has made here.
            None if is_own && placement.is_some() => self.transition(Transition::Simulate),
            None if is_own => {}
            Some(_) if is_own => self.transition(Transition::Simulate),
            Some(replica) if replica.has_stand_in() => {
                if let Some((snapshot, values)) = latest {
                    replica.receive(&snapshot, values, SharedTime(snapshot.time));
                }
            }
            _ => {
                let mut replica = Box::<Replica>::default();
                if let Some((snapshot, values)) = latest {
                    replica.place_at(snapshot, values);
                }
                self.transition(Transition::Follow(replica));
            }
        }
    }

    /// It has a new authority, which `is_own` if that is this peer. If this peer has just stopped
    /// simulating it, this returns where it was left.
    pub(crate) fn transfer(
        &mut self,
        is_own: bool,
        last_tick: &Moment,
    ) -> Option<Option<Snapshot>> {
        self.past.change_hands();
        if is_own {
            self.inherit_impulses(last_tick.world);
            self.transition(Transition::Simulate);
        } else if let Some(replica) = self.mode.replica_mut() {
            replica.transfer();
        } else {
            self.note_contest(last_tick.local);
            let last = self.mode.publisher()?.last(last_tick);
            let replica = Replica::taking_over_from(last.map(|last| (last, &*self.values)));
            self.transition(Transition::Follow(Box::new(replica)));
            return Some(last);
        }
        None
    }

    /// Its seat has been confirmed, or `is_new`. This peer `is_an_end` if the controls cross the
    /// network from or to here.
    pub(crate) fn seat(&mut self, has_driver: bool, is_an_end: bool, is_new: bool) {
        self.entry.has_driver = has_driver;
        if is_new || !self.mode.is_connected() {
            self.transition(if is_an_end { Transition::Connect } else { Transition::Disconnect });
        }
    }

    /// This peer may no longer see it. It hides, and starts afresh when it is heard of again.
    pub(crate) fn conceal(&mut self) {
        if self.is_following() {
            (self.past, self.body.placement) = (Past::default(), None);
            self.transition(Transition::Follow(Box::default()));
        }
    }

    pub(crate) fn set_limit(&mut self, limit: Option<f64>) {
        self.entry.limit = limit;
    }

    /// Has it jump in its next tick, whatever it has said or heard before.
    pub(crate) fn place(&mut self, placement: Placement) {
        (self.body.placement, self.body.takeover) = (Some(placement), None);
        self.mismatched_since = None;
        self.body.parking = self.body.parking.take().and_then(|it| it.after_jump());
        if let Some(replica) = self.mode.replica_mut() {
            replica.path_mut().forget();
        }
        self.past.note_placement(placement.time);
        if let Some(publisher) = self.mode.publisher_mut() {
            *publisher = Publisher::default();
        }
    }

    /// Takes a snapshot of `size` bytes. Returns whether it was of use.
    pub(crate) fn receive(
        &mut self,
        snapshot: &Snapshot,
        values: &Values,
        size: usize,
        now: SharedTime,
    ) -> bool {
        let is_used = self.mode.replica_mut().is_some_and(|it| it.receive(snapshot, values, now));
        if is_used {
            self.count(size);
            self.past.note(snapshot, now.0 - snapshot.time);
        }
        is_used
    }

    /// For a replica that stands where every peer knows it should: shows it without waiting, and
    /// has it follow `snapshot` until a real one comes.
    pub fn follow_stand_in(&mut self, snapshot: Snapshot) {
        if let Some(replica) = self.mode.replica_mut()
            && (replica.has_stand_in() || !replica.is_placed())
        {
            replica.follow_stand_in(snapshot, &self.values);
        }
    }

    /// The snapshot that is due, if any, with its entry. `phase` is as in [`Audience`].
    pub(super) fn poll_snapshot(
        &mut self,
        outlook: Outlook,
        phase: f64,
        last_tick: &Moment,
    ) -> Option<(VehicleId, Snapshot)> {
        let LedgerEntry { id: Some(id), is_muted: false, .. } = self.entry else { return None };
        let audience = Audience {
            has_driver: self.mode.is_connected(),
            is_near: outlook != Outlook::default(),
            predicts_values: self.config.has_predicted_values,
            phase,
        };
        let publisher = self.mode.publisher_mut()?;
        Some((id, publisher.poll(&self.values, audience, last_tick, &self.config.profile)?))
    }

    /// Whether there may be one.
    pub(super) fn may_send(&self) -> bool {
        self.mode.publisher().is_some_and(|publisher| publisher.may_send(&self.config.profile))
    }

    /// Counts a snapshot that has been sent or received.
    pub(crate) fn count(&mut self, bytes: usize) {
        self.stats.snapshots += 1;
        self.stats.bytes += bytes as u64;
    }

    fn transition(&mut self, mut transition: Transition) {
        if let Transition::Follow(replica) = &mut transition {
            replica.path_mut().assume_centre(self.centre_of_mass());
        }
        if matches!(transition, Transition::Simulate) {
            self.count_followed_impulses();
            let place = self.mode.replica().and_then(Replica::resting_place);
            self.body.parking = place.map(|pose| Box::new(ParkingHold::at(pose)));
            let is_rolling = self.mode.replica().is_some_and(Replica::is_rolling);
            let may_fall = (is_rolling && !self.is_loose()) || self.body.slider.is_some();
            self.body.void = may_fall.then(Box::default);
            self.body.takeover = self.mode.replica().and_then(Replica::glide_velocity);
        }
        self.mode = std::mem::take(&mut self.mode).after(transition, self.function.is_some());
    }
}
