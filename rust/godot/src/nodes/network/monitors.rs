//! A network's figures among the debugger's monitors.

use std::rc::Rc;

use godot::classes::{Os, Performance};
use godot::prelude::*;
use vehicle_replica_core::model::{DropReason, LocalTime};
use vehicle_replica_core::session::Session;

use crate::bridge::Hub;

const CATEGORY: &str = "Vehicle Replica";
/// The least time over which a rate is taken, in seconds.
const RATE_TIME: f64 = 0.5;

type Figure = fn(&Session, LocalTime) -> f64;

const LEVELS: [(&str, Figure); 5] = [
    ("Offset (ms)", |session, now| session.worst_stats(now).offset * 1000.0),
    ("Error (cm)", |session, now| session.worst_stats(now).error * 100.0),
    ("Hand-over (%)", |session, now| session.worst_stats(now).local_weight * 100.0),
    ("Round trip (ms)", |session, _| session.stats().round_trip * 1000.0),
    ("Loss (%)", |session, _| session.stats().loss * 100.0),
];
/// Totals, which are shown as rates. A slash would end the category.
const RATES: [(&str, Figure); 3] = [
    ("Bytes sent per second", |session, _| session.stats().bytes_sent as f64),
    ("Bytes received per second", |session, _| session.stats().bytes_received as f64),
    ("Drops per second", |session, _| {
        let stats = session.stats();
        DropReason::ALL.iter().map(|(reason, _)| stats.dropped(*reason) as f64).sum()
    }),
];

/// The monitors of one network. They cost nothing until the debugger asks.
#[derive(Default)]
pub struct Monitors {
    ids: Vec<StringName>,
}

impl Monitors {
    /// Ids are global, so each further network in a process gets a numbered category.
    pub fn add(&mut self, hub: &Rc<Hub>) {
        let mut performance = Performance::singleton();
        let numbered = (2..).map(|number| format!("{CATEGORY} {number}"));
        let category = std::iter::once(CATEGORY.to_owned()).chain(numbered).find(|category| {
            !performance.has_custom_monitor(&format!("{category}/{}", LEVELS[0].0))
        });
        let Some(category) = category.filter(|_| Os::singleton().is_debug_build()) else { return };
        let levels = LEVELS.map(|(name, figure)| (name, figure, None));
        let rates = RATES.map(|(name, figure)| (name, figure, Some(Rate::default())));
        for (name, figure, mut rate) in levels.into_iter().chain(rates) {
            let (id, hub) = (StringName::from(&format!("{category}/{name}")), hub.clone());
            let read = Callable::from_fn(name, move |_| {
                let now = hub.time().now();
                let value = hub.session.try_borrow().map_or(0.0, |session| figure(&session, now));
                rate.as_mut().map_or(value, |rate| rate.of(value, now))
            });
            performance.add_custom_monitor(&id, &read);
            self.ids.push(id);
        }
    }

    pub fn remove(&mut self) {
        self.ids.drain(..).for_each(|id| Performance::singleton().remove_custom_monitor(&id));
    }
}

#[derive(Default)]
struct Rate {
    since: LocalTime,
    total: f64,
    last: f64,
}

impl Rate {
    fn of(&mut self, total: f64, now: LocalTime) -> f64 {
        if now - self.since >= RATE_TIME {
            *self = Self { since: now, total, last: (total - self.total) / (now - self.since) };
        }
        self.last
    }
}
