//! What travels with a vehicle's pose: the game's values, and after them the core's own.

use glam::{DVec3, DVec4};

use super::Vehicle;
use crate::model::{
    Field, Item, LocalTime, Moment, Problem, Snapshot, ValueSample, Values, WorldTime,
};
use crate::vehicle::Writing;
use crate::vehicle::mode::Mode;
use crate::vehicle::publishing::{centre_shift, write_centre};

/// After this many seconds of values from other lists, that is reported. A game may set its
/// lists up a moment apart on each peer.
const LAYOUT_PATIENCE: f64 = 2.0;

impl Vehicle {
    /// The values as they were last read on this peer.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Takes the game's values as they stand.
    pub fn set_values(&mut self, values: &Values) {
        (*self.values).clone_from(values);
        if let Some(visual) = &self.visual {
            visual.write(&mut self.values);
        }
        self.parts.iter().for_each(|part| part.write(&mut self.values));
        if let Some(on_deck) = &self.body.on_deck {
            on_deck.write(&mut self.values);
        }
        if let Some(intent) = self.mode.publisher().and_then(|it| it.intent(values)) {
            intent.write(&mut self.values);
        }
        write_centre(self.centre_of_mass(), &mut self.values);
    }

    /// A `snapshot` that has come with these `values`, as one of this peer's centre of mass.
    pub(crate) fn recentred(&self, snapshot: Snapshot, values: &Values) -> Snapshot {
        let shift = centre_shift(values, self.centre_of_mass());
        let moved = (shift != DVec3::ZERO).then(|| snapshot.shifted(shift));
        moved.filter(Snapshot::is_sane).unwrap_or(snapshot)
    }

    /// Notes that its synced properties are others than before, and so in other places.
    pub fn renumber_properties(&mut self) {
        if let Some(replica) = self.mode.replica_mut() {
            replica.forget_easing();
        }
        self.amender = None;
    }

    /// On a replica: its authority's values at `now`, if any have come.
    pub fn sample(&self, now: WorldTime) -> Option<ValueSample> {
        self.mode.replica()?.values(now)
    }

    /// Takes the values of a snapshot that has arrived `now`, and fails once those have long come
    /// from other lists than its own.
    pub(crate) fn check_layout(&mut self, values: &Values, now: LocalTime) -> Result<(), Problem> {
        let is_wrong = !values.has_lists_of(&self.values);
        self.mismatched_since = is_wrong.then(|| self.mismatched_since.unwrap_or(now));
        match self.mismatched_since {
            Some(since) if now - since > LAYOUT_PATIENCE => Err(Problem::Layout),
            _ => Ok(()),
        }
    }

    /// What to do with the controls and the synced properties in the tick at `now`.
    pub(crate) fn writing(&mut self, now: &Moment) -> Writing {
        match &self.mode {
            Mode::Own(_) | Mode::Stepped(..) => Writing::Nothing,
            Mode::Commanded(..) => {
                self.obey_driver(now).map_or(Writing::Nothing, Writing::Controls)
            }
            Mode::Replica(_) => Writing::All,
            Mode::Predicted(replica, _) if replica.is_placed() => Writing::Amendments,
            Mode::Predicted(..) => Writing::Properties,
        }
    }

    /// On a replica: what to show of synced property number `index`, unless it steps. Its numbers begin at
    /// `start` in `sample`.
    pub fn ease(
        &mut self,
        index: usize,
        field: &Field,
        sample: &ValueSample,
        start: usize,
        now: &Moment,
    ) -> Option<DVec4> {
        self.mode.replica_mut()?.ease(index, field, sample, start, now, &self.config.profile)
    }

    /// On the driver's peer: takes its `own` synced properties as the last tick has left them. Gives
    /// the index of each of the `fields` that the server has otherwise, and what to add to it.
    pub fn amend(
        &mut self,
        own: Values,
        fields: impl Iterator<Item = (Item, Field)>,
        sample: Option<&ValueSample>,
        last_tick: &Moment,
    ) -> Vec<(usize, [f64; 4])> {
        let Some(replica) = self.mode.replica() else { return Vec::new() };
        let amender = self.amender.get_or_insert_default();
        amender.note(replica.shown_time(last_tick.world), own);
        let Some(ValueSample { earlier, time, .. }) = sample else { return Vec::new() };
        amender.compare(*time, earlier, fields, last_tick.step)
    }

    /// After that: the index of a field that the driver's script changes and the server never does, once.
    pub fn poll_overruled(&mut self) -> Option<usize> {
        self.amender.as_mut()?.poll_overruled()
    }
}
