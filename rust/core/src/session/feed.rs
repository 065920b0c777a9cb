//! A vehicle's latest snapshot, and what each receiver has of it.
//!
//! Each snapshot has a serial number, and each value remembers the serial at which it last changed.
//! So one acknowledged serial for each receiver says what can be left out.

use crate::snapshot::{Activity, Snapshot};
use crate::values::MAX_VALUES;
use crate::wire::{NEAR_TRAVEL, Sections};

/// Seconds between whole records of a vehicle, whatever has been acknowledged.
const REFRESH: f64 = 1.0;

/// A point in a feed's history.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub serial: u32,
    /// The distance travelled until then, in units of [`NEAR_TRAVEL`].
    odometer: f64,
}

#[derive(Debug)]
pub(super) struct Feed {
    latest: Option<Snapshot>,
    mark: Mark,
    /// The serial since which a receiver needs a whole record.
    whole_since: u32,
    /// The serial of the last impact, teleport or stop, which must not wait.
    pub news: u32,
    changed: [u32; MAX_VALUES],
}

impl Default for Feed {
    fn default() -> Self {
        Self {
            latest: None,
            mark: Mark::default(),
            whole_since: 0,
            news: 0,
            changed: [0; MAX_VALUES],
        }
    }
}

impl Feed {
    pub fn latest(&self) -> Option<&Snapshot> {
        self.latest.as_ref()
    }

    pub fn mark(&self) -> Mark {
        self.mark
    }

    /// Forgets the snapshot. The serials go on, so that no receiver's knowledge needs resetting.
    pub fn clear(&mut self) {
        self.latest = None;
    }

    /// Moves the snapshot in time. It stays, since the sender goes on building on it.
    pub fn shift(&mut self, seconds: f64) {
        self.latest.iter_mut().for_each(|latest| latest.time += seconds);
    }

    pub fn push(&mut self, snapshot: &Snapshot) {
        self.mark.serial += 1;
        let serial = self.mark.serial;
        let key = |snapshot: &Snapshot| (snapshot.impacts, snapshot.teleports, snapshot.carrier);
        match &self.latest {
            Some(last) if key(last) == key(snapshot) && last.values.is_like(&snapshot.values) => {
                let moved = snapshot.motion.pose.position - last.motion.pose.position;
                self.mark.odometer += (moved.abs() / NEAR_TRAVEL).max_element();
                let pairs = last.values.steps().iter().zip(snapshot.values.steps());
                for (changed, _) in
                    self.changed.iter_mut().zip(pairs).filter(|(_, (old, new))| old != new)
                {
                    *changed = serial;
                }
                if last.activity != snapshot.activity {
                    self.news = serial;
                }
            }
            _ => (self.whole_since, self.news) = (serial, serial),
        }
        self.latest = Some(*snapshot);
    }

    /// What to send at `now` on `route`.
    pub fn sections(&self, route: &Route, now: f64) -> Sections {
        let count = self.latest.as_ref().map_or(0, |latest| latest.values.steps().len());
        if route.acked.serial < self.whole_since
            || self.mark.odometer - route.acked.odometer > 1.0
            || now - route.last_whole >= REFRESH
        {
            return Sections::WHOLE;
        }
        let changed = self.changed[..count]
            .iter()
            .enumerate()
            .filter(|(_, serial)| **serial > route.acked.serial);
        Sections { whole: false, values: changed.fold(0, |mask, (index, _)| mask | 1 << index) }
    }

    /// Whether the last word on a vehicle that has stopped has yet to be acknowledged on `route`.
    pub fn is_owed(&self, route: &Route) -> bool {
        route.acked.serial < self.mark.serial
            && self.latest.as_ref().is_some_and(|latest| latest.activity != Activity::Moving)
    }
}

/// One vehicle's snapshots on their way to one peer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub sent: u32,
    pub acked: Mark,
    pub last_sent: f64,
    pub last_whole: f64,
}

impl Default for Route {
    fn default() -> Self {
        Self { sent: 0, acked: Mark::default(), last_sent: -1e9, last_whole: -1e9 }
    }
}
