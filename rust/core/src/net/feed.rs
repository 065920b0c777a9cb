//! Each vehicle's latest record, whether it was made here or has arrived, and the ones before it.

use super::baselines::Baselines;
use super::routes::Route;
use crate::model::{DropReason, Problem, Snapshot, Values, VehicleId};
use crate::wire::{Baseline, Record};

/// Names one record of a feed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    /// Counts the feed's records, from 1.
    pub serial: u32,
    /// In milliseconds.
    time: i64,
    /// For how many milliseconds the vehicle has moved up to then, in all. It wraps round.
    pub motion: u32,
}

impl Mark {
    /// Whether it names a record, which is later than that many `seconds` however its time was rounded.
    pub fn is_after(self, seconds: f64) -> bool {
        self.serial > 0 && (self.time - 1) as f64 > seconds * 1000.0
    }
}

/// One vehicle's records.
#[derive(Debug, Default)]
pub(super) struct Feed {
    epoch: u8,
    latest: Option<Record>,
    serial: u32,
    /// The [`Mark::motion`] of the latest record.
    motion: u32,
    /// The time of the last record of any epoch, if the vehicle moves in that.
    moving_at: Option<i64>,
    /// The serial number of the last impact, teleport or stop, which must not wait.
    news: u32,
    baselines: Baselines,
    /// The highest time among the baselines, which saves looking for a later one.
    baselines_until: Option<i64>,
    /// Acknowledgements up to this serial number are of records that have been forgotten.
    forgotten: u32,
    /// While this peer runs ahead of the ledger's epoch: that one, with its baselines.
    set_aside: Option<Box<(u8, Baselines, Option<i64>)>>,
}

impl Feed {
    pub fn latest(&self) -> Option<&Record> {
        self.latest.as_ref()
    }

    pub fn mark(&self) -> Mark {
        let time = self.latest.as_ref().map_or(0, |latest| latest.quantised.time);
        Mark { serial: self.serial, time, motion: self.motion }
    }

    pub fn news(&self) -> u32 {
        self.news
    }

    /// What a record on `route` may build on. One that is sent again builds on nothing, since the
    /// first try may have failed for lack of its baseline.
    pub fn baseline_for(&self, route: &Route) -> Option<Baseline<'_>> {
        let is_usable = route.acked.serial > self.forgotten && route.sent != self.serial;
        is_usable.then(|| self.baselines.find(route.acked.time))?
    }

    fn advance(&mut self, record: &Record) {
        self.serial += 1;
        let time = record.quantised.time;
        let moved = self.moving_at.map_or(0, |last| (time - last).max(0));
        self.motion = self.motion.wrapping_add(moved as u32);
        self.moving_at = record.quantised.activity.is_moving().then_some(time);
        let is_routine = self.latest.as_ref().is_some_and(|last| {
            last.quantised.milestones == record.quantised.milestones
                && last.quantised.activity == record.quantised.activity
                && last.values.is_like(&record.values)
        });
        if !is_routine {
            self.news = self.serial;
        }
        self.latest = Some(record.clone());
    }

    fn is_past_baselines(&self, record: &Record) -> bool {
        self.baselines_until < Some(record.quantised.time)
    }

    fn keep(&mut self, record: &Record) {
        self.baselines_until = self.baselines_until.max(Some(record.quantised.time));
        self.baselines.keep(record);
    }

    fn forget_baselines(&mut self) {
        self.baselines.clear();
        (self.baselines_until, self.forgotten) = (None, self.serial);
    }
}

/// The feeds of all vehicles. An id keeps its feed when another vehicle gets it, so that serial
/// numbers go on and no peer's acknowledgements need resetting.
#[derive(Debug, Default)]
pub struct Feeds {
    feeds: Vec<Feed>,
    /// For each: whether some peer may have yet to get its latest record.
    unsent: Vec<bool>,
}

impl Feeds {
    /// A vehicle's latest record in its present epoch.
    pub fn latest(&self, id: VehicleId) -> Option<&Record> {
        self.get(id)?.latest()
    }

    /// Whether `record` is later than that.
    pub fn is_newest(&self, record: &Record) -> bool {
        self.latest(record.id).is_none_or(|latest| latest.quantised.time < record.quantised.time)
    }

    /// The record that one of `epoch` names by its `time` in milliseconds.
    pub fn baseline(&self, id: VehicleId, epoch: u8, time: i64) -> Option<Baseline<'_>> {
        self.get(id).filter(|feed| feed.epoch == epoch)?.baselines.find(time)
    }

    /// Voids all that is known of a vehicle's motion.
    pub fn begin_epoch(&mut self, id: VehicleId, epoch: u8) {
        let feed = self.get_mut(id);
        feed.latest = None;
        let set_aside = feed.set_aside.take();
        if std::mem::replace(&mut feed.epoch, epoch) != epoch || set_aside.is_some() {
            feed.forget_baselines();
        }
        if let Some((_, baselines, until)) = set_aside.map(|it| *it).filter(|it| it.0 == epoch) {
            (feed.baselines, feed.baselines_until) = (baselines, until);
        }
    }

    /// The same for an epoch that the host has yet to begin. If it does not, the old one can go on.
    pub fn anticipate_epoch(&mut self, id: VehicleId, epoch: u8) {
        let feed = self.get_mut(id);
        let old = (feed.epoch, std::mem::take(&mut feed.baselines), feed.baselines_until);
        self.begin_epoch(id, epoch);
        self.get_mut(id).set_aside = Some(Box::new(old));
    }

    /// Whether no peer has yet to get a vehicle's latest record, or to acknowledge that it has stopped.
    pub fn is_delivered(&self, id: VehicleId) -> bool {
        self.latest(id).is_some() && !self.unsent[usize::from(id)]
    }

    /// Takes a snapshot of a vehicle that this peer simulates, unless it is beyond the limits.
    pub fn publish(
        &mut self,
        id: VehicleId,
        snapshot: &Snapshot,
        values: &Values,
    ) -> Result<(), Problem> {
        let feed = self.get_mut(id);
        let record = Record::new(id, feed.epoch, snapshot, values).ok_or(Problem::Unsendable)?;
        if !feed.is_past_baselines(&record) {
            // A time would come twice, as it can while the clock is held back.
            feed.forget_baselines();
        }
        feed.keep(&record);
        feed.advance(&record);
        self.unsent[usize::from(id)] = true;
        Ok(())
    }

    /// Keeps a record that has arrived, for its sender to build on, unless another has its time.
    pub fn remember(&mut self, record: &Record) -> Result<(), DropReason> {
        let feed = self.get_mut(record.id);
        let is_past = feed.is_past_baselines(record);
        match (!is_past).then(|| feed.baselines.find(record.quantised.time)).flatten() {
            None => feed.keep(record),
            Some(known) if known == record.as_baseline() => {}
            Some(_) => return Err(DropReason::Duplicate),
        }
        Ok(())
    }

    /// Makes a record that has passed every check the latest, if it is. The host passes it on.
    pub fn accept(&mut self, record: &Record, passes_on: bool) {
        if self.is_newest(record) {
            self.get_mut(record.id).advance(record);
            self.unsent[usize::from(record.id)] |= passes_on;
        }
    }

    pub(super) fn get(&self, id: VehicleId) -> Option<&Feed> {
        self.feeds.get(usize::from(id))
    }

    /// Has all feeds looked at again, for a peer that may lack any of them.
    pub(super) fn offer_all(&mut self) {
        self.unsent.fill(true);
    }

    /// Has one feed looked at again in the next frame.
    pub(super) fn offer(&mut self, id: VehicleId) {
        self.unsent.get_mut(usize::from(id)).into_iter().for_each(|unsent| *unsent = true);
    }

    /// The feeds that some peer may be waiting for, each once.
    pub(super) fn take_unsent(&mut self) -> impl Iterator<Item = (VehicleId, &Feed)> {
        let unsent = (0..).zip(&mut self.unsent).zip(&self.feeds);
        unsent.filter_map(|((id, unsent), feed)| std::mem::take(unsent).then_some((id, feed)))
    }

    fn get_mut(&mut self, id: VehicleId) -> &mut Feed {
        let index = usize::from(id);
        if index >= self.feeds.len() {
            self.feeds.resize_with(index + 1, Feed::default);
            self.unsent.resize(index + 1, false);
        }
        &mut self.feeds[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshot(time: f64, x: f64) -> Snapshot {
        let mut snapshot = Snapshot { time, ..Snapshot::default() };
        snapshot.motion.pose.position.x = x;
        snapshot
    }

    #[test]
    fn a_time_that_comes_twice_is_never_built_on() {
        let (mut sender, mut receiver) = (Feeds::default(), Feeds::default());
        sender.publish(0, &snapshot(1.0, 0.0), &Values::default()).unwrap();
        receiver.remember(sender.latest(0).unwrap()).unwrap();
        let route = Route { sent: 1, acked: sender.get(0).unwrap().mark(), ..Route::default() };
        sender.publish(0, &snapshot(1.05, 1.0), &Values::default()).unwrap();
        assert!(sender.get(0).unwrap().baseline_for(&route).is_some());

        sender.publish(0, &snapshot(1.0, 2.0), &Values::default()).unwrap();
        assert_eq!(receiver.remember(sender.latest(0).unwrap()), Err(DropReason::Duplicate));
        sender.publish(0, &snapshot(1.05, 3.0), &Values::default()).unwrap();
        assert!(sender.get(0).unwrap().baseline_for(&route).is_none());
    }
}
