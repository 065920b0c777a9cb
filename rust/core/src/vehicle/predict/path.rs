//! One vehicle's snapshots as a continuous path, by the best predictor that it has.

use glam::DVec3;

use super::buffer::{Arrival, SnapshotBuffer};
use super::cadence::Cadence;
use super::deck::DeckPath;
use super::{Learnt, Predictor};
use crate::model::{
    Activity, Arc, Footprint, Ground, Intent, Motion, Prediction, SharedTime, Snapshot,
    ValueSample, Values, VehicleId, WorldTime,
};
use crate::vehicle::Tick;
use crate::vehicle::publishing::{DeckMotion, centre_shift};

/// What a snapshot has done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reception {
    /// Nothing: it is a duplicate, or from before a teleport.
    Useless,
    Continued,
    /// The path starts anew somewhere else.
    Jumped,
    /// The vehicle has got out of its carrier, and goes on from there.
    Alighted,
}

/// What carries a path on beyond its newest snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Source {
    #[default]
    Arc,
    Learnt,
    /// The arc from where the vehicle's step function has carried that snapshot.
    Forecast,
}

#[derive(Debug, Default)]
pub struct Path {
    buffer: SnapshotBuffer<Values>,
    prediction: Prediction,
    source: Source,
    arc: Option<Arc>,
    /// It keeps what it has learnt while it is not the source.
    learnt: Option<Box<Learnt>>,
    /// What the controls in the newest snapshot ask for.
    intent: Intent,
    /// Some while the authority is on a deck.
    deck: Option<Box<DeckPath>>,
    pub cadence: Cadence,
    /// The vehicle that the snapshots are relative to.
    pub carrier: Option<VehicleId>,
    /// This peer's centre of mass, in the body's own axes. All poses here are of that point.
    centre: DVec3,
    /// The time of the last snapshot before the last teleport.
    teleported_after: Option<WorldTime>,
    has_changed: bool,
}

impl Path {
    /// Takes a snapshot that has arrived `now`.
    pub fn receive(&mut self, snapshot: &Snapshot, values: &Values, now: SharedTime) -> Reception {
        let (time, newest) = (snapshot.world_time(), self.newest().copied());
        let is_same_count = newest.map(|newest| newest.teleports == snapshot.teleports);
        let mut reception = Reception::Continued;
        if self.teleported_after.is_some_and(|last| time <= last) {
            return Reception::Useless;
        } else if snapshot.carrier != self.carrier || is_same_count == Some(false) {
            if newest.is_some_and(|newest| time < newest.world_time()) {
                self.teleported_after = None;
                return Reception::Useless;
            }
            let has_alighted = snapshot.carrier.is_none() && is_same_count == Some(true);
            reception = if has_alighted { Reception::Alighted } else { Reception::Jumped };
            self.forget();
            (self.carrier, self.teleported_after) =
                (snapshot.carrier, newest.map(|it| it.world_time()));
        }
        let arrival = self.insert(*snapshot, values);
        if arrival == Arrival::Duplicate {
            return Reception::Useless;
        }
        let last = newest.filter(|it| arrival == Arrival::Newest && it.activity.is_moving());
        self.cadence.arrived(now.0 - snapshot.time, last.map(|it| snapshot.time - it.time));
        reception
    }

    /// Adds a snapshot that no authority has sent.
    pub fn assume(&mut self, snapshot: Snapshot, values: &Values) {
        self.insert(snapshot, values);
    }

    /// Learns from the newest snapshot, and predicts by that. It will be used at about this `age`,
    /// next to real vehicles in the directions of the `rivals`.
    pub fn learn(&mut self, age: f64, rivals: impl IntoIterator<Item = DVec3>) {
        let Some((newest, _)) = self.buffer.newest() else { return };
        if self.prediction == Prediction::Acceleration
            && self.source == Source::Arc
            && (self.learnt.is_some() || newest.activity.is_moving())
        {
            self.learnt.get_or_insert_default().start(newest, &self.intent, age, rivals);
            self.source = Source::Learnt;
        }
    }

    /// Predicts from `forecast`, to which a step function has carried the newest snapshot.
    pub fn follow_forecast(&mut self, forecast: &Snapshot) {
        self.arc = Some(Arc::new(forecast, self.prediction));
        (self.source, self.has_changed) = (Source::Forecast, true);
    }

    pub fn set_prediction(&mut self, prediction: Prediction) {
        if std::mem::replace(&mut self.prediction, prediction) != prediction {
            self.start_from_newest();
        }
    }

    /// Says which centre of mass the snapshots that it has are of.
    pub fn assume_centre(&mut self, centre: DVec3) {
        self.centre = centre;
    }

    /// Takes this peer's centre of mass, and returns how far that has moved in the body.
    pub fn set_centre(&mut self, centre: DVec3) -> DVec3 {
        let shift = centre - std::mem::replace(&mut self.centre, centre);
        if shift != DVec3::ZERO {
            self.buffer.snapshots_mut().for_each(|it| *it = it.shifted(shift));
            if let Some(deck) = &mut self.deck {
                deck.shift_centre(shift);
            }
            self.start_from_newest();
        }
        shift
    }

    /// Forgets all snapshots.
    pub fn forget(&mut self) {
        self.buffer.clear();
        (self.arc, self.teleported_after, self.source) = (None, None, Source::Arc);
        if let Some(deck) = &mut self.deck {
            deck.forget();
        }
        if let Some(learnt) = &mut self.learnt {
            learnt.interrupt();
        }
    }

    /// Moves on to the tick that shows `time`, with `ground` under the body. Returns the last snapshot
    /// before then, and whether the path has changed since the last tick.
    pub fn advance(
        &mut self,
        time: WorldTime,
        tick: &Tick,
        ground: &Ground,
    ) -> Option<(Snapshot, bool)> {
        self.forget_before(time - 2.0 * tick.step);
        let mut known = *self.snapshot_at(time)?;
        if let Some(deck) = &mut self.deck {
            self.has_changed |= deck.observe(ground, &known, time, tick);
            if deck.leads() {
                known.motion.pose = deck.motion_at(known.world_time(), self.prediction).pose;
                if deck.is_moving() && known.activity == Activity::Resting {
                    known.activity = Activity::Moving;
                }
            }
        }
        Some((known, std::mem::take(&mut self.has_changed)))
    }

    pub fn forget_before(&mut self, time: WorldTime) {
        self.buffer.forget_before(time);
    }

    pub fn newest(&self) -> Option<&Snapshot> {
        self.buffer.newest().map(|(snapshot, _)| snapshot)
    }

    pub fn newest_values(&self) -> Option<&Values> {
        self.buffer.newest().map(|(_, values)| values)
    }

    pub fn intent(&self) -> &Intent {
        &self.intent
    }

    /// The last snapshot at or before `time`, or else the first.
    pub fn snapshot_at(&self, time: WorldTime) -> Option<&Snapshot> {
        self.buffer.around(time).map(|((earlier, _), _)| earlier)
    }

    /// The values at `time`. They are never predicted.
    pub fn values_at(&self, time: WorldTime) -> Option<ValueSample> {
        let ((from, earlier), later) = self.buffer.around(time)?;
        let later = later.filter(|(_, later)| later.is_like(earlier));
        Some(ValueSample {
            later: later.map(|(_, later)| later.clone()),
            share: later.map_or(0.0, |(to, _)| (time - from.world_time()) / (to.time - from.time)),
            time: from.world_time(),
            ..ValueSample::held(earlier.clone())
        })
    }

    /// Whether it needs to be told what is under the body.
    pub fn is_on_deck(&self) -> bool {
        self.deck.is_some()
    }

    /// Its velocity over the deck at `time`, while it goes by one.
    pub fn velocity_on_deck(&self, time: WorldTime) -> Option<DVec3> {
        self.deck.as_ref().filter(|it| it.leads())?.own_velocity(time, self.prediction)
    }

    /// See [`Learnt::swerving`]. No other predictor keeps count of that.
    pub fn swerving(&self) -> f64 {
        self.learnt.as_ref().map_or(0.0, |it| it.swerving())
    }

    /// Adds the memory that its next step reads.
    pub fn trace(&self, footprint: &mut Footprint) {
        if let Some(newest) = self.buffer.newest() {
            footprint.add(newest);
        }
        if let Some(learnt) = &self.learnt {
            learnt.trace(footprint);
        }
    }

    fn insert(&mut self, snapshot: Snapshot, values: &Values) -> Arrival {
        let arrival = self.buffer.insert(snapshot, values.clone());
        match arrival {
            Arrival::Newest => self.start_from_newest(),
            Arrival::Late => self.has_changed = true,
            Arrival::Duplicate => return arrival,
        }
        if let Some(on_deck) = DeckMotion::read(&snapshot, values) {
            let on_deck = on_deck.shifted(centre_shift(values, self.centre));
            self.deck.get_or_insert_default().receive(on_deck);
        } else if arrival == Arrival::Newest {
            self.deck = None;
        }
        arrival
    }

    fn start_from_newest(&mut self) {
        self.arc = self.newest().map(|newest| Arc::new(newest, self.prediction));
        self.intent = self.newest_values().map(Intent::read).unwrap_or_default();
        (self.source, self.has_changed) = (Source::Arc, true);
    }
}

/// With no snapshot, it stands at the origin.
impl Predictor for Path {
    fn motion_at(&self, time: WorldTime) -> Motion {
        let is_ahead = self.newest().is_some_and(|newest| time > newest.world_time());
        match (&self.deck, &self.learnt, &self.arc) {
            (Some(deck), ..) if deck.leads() => deck.motion_at(time, self.prediction),
            (_, Some(learnt), _) if is_ahead && self.source == Source::Learnt => {
                learnt.motion_at(time)
            }
            (.., Some(arc)) if is_ahead => arc.motion_at(time),
            _ => self.buffer.sample(time, self.prediction).unwrap_or_default(),
        }
    }
}
