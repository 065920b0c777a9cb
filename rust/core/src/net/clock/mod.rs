//! The shared clock, which is the host's physics time as each peer estimates it, and world time.

mod estimator;
mod pace;
mod shared;
mod world;

use estimator::RoundTrip;
use pace::Pace;
use shared::SharedClock;
use world::{Aim, TickGrid, WorldClock};

use crate::model::{LocalTime, MAX_LEAD, Moment, SharedTime, Timing, WorldTime};
use crate::wire::{Header, Message, STAMP_UNIT, unwrap_near};

/// What the longest lead leaves to the error of the clock, in seconds.
const LEAD_MARGIN: f64 = 0.1;
/// The echo of an outward time wraps at 6.5 s. Taking the one nearest to this many seconds after the
/// homeward time puts the round trip between about -1 and 5.5 s.
const MIDDLE_ROUND_TRIP: f64 = 2.25;

/// Turns local time into shared time and world time. On the first host all three are the same.
/// A later one keeps the differences that it had as a client.
#[derive(Debug, Default)]
pub struct Clock {
    shared: SharedClock,
    world: WorldClock,
    pace: Pace,
    /// The host's ticks, as it has last told its clients.
    host_ticks: Option<TickGrid>,
    /// On a client: what the host has last said of how its controls arrive.
    timing: Option<Timing>,
    /// Whether a packet has come from the host.
    has_heard: bool,
    last_tick: LocalTime,
    step: f64,
}

impl Clock {
    /// The instant `local` on all clocks.
    pub fn at(&self, local: LocalTime) -> Moment {
        let shared = self.shared.offset();
        Moment {
            local,
            shared: SharedTime(local.0 + shared),
            world: WorldTime(local.0 + self.world.offset(local.0).unwrap_or(shared)),
            step: self.step,
            is_settling: self.shared.is_settling(),
            has_lead: self.world.has_lead(),
        }
    }

    /// The last tick.
    pub fn last_tick(&self) -> Moment {
        self.at(self.last_tick)
    }

    /// Whether a host's packets have set it.
    pub fn is_set(&self) -> bool {
        self.has_heard && !self.shared.is_settling()
    }

    /// Whether it has anything to go by: a host's welcome, or its own time as the host.
    pub fn has_begun(&self) -> bool {
        self.has_heard || self.shared.is_settling() || self.host_ticks.is_some()
    }

    /// The usual time that a packet takes to the host and back, in seconds.
    pub fn round_trip(&self) -> f64 {
        self.shared.round_trip()
    }

    /// On a client: what its controls must allow for on their way to the host.
    pub fn timing(&self) -> Timing {
        self.timing.unwrap_or_else(|| Timing::guess(self.round_trip(), self.step))
    }

    /// Takes the host's word on that.
    pub fn hear_timing(&mut self, timing: Option<Timing>) {
        self.timing = timing.or(self.timing);
    }

    /// How fast the game runs, here and on the host.
    pub fn pace_mut(&mut self) -> &mut Pace {
        &mut self.pace
    }

    /// Notes a tick.
    pub fn tick(&mut self, local: LocalTime, step: f64) {
        (self.last_tick, self.step) = (local, step);
    }

    /// Puts the last tick on one of the host's, at least `lead` seconds ahead if that
    /// is wanted. It `may_jump` there if nothing would show it.
    pub fn keep_world_time(&mut self, lead: Option<f64>, may_jump: bool) {
        if !self.is_set() || self.step == 0.0 {
            return;
        }
        let aim = Aim {
            shared: self.shared.offset(),
            is_steady: self.shared.is_steady(self.last_tick.0),
            grid: self.host_ticks.and_then(|ticks| ticks.shared_with(self.step)),
            lead: lead.map(|lead| lead.min(MAX_LEAD - LEAD_MARGIN)),
            may_jump,
        };
        self.world.follow(&aim, self.last_tick.0, self.step);
    }

    /// How long its estimate has been building up, in seconds.
    pub(super) fn age(&self, now: LocalTime) -> f64 {
        self.shared.age(now.0)
    }

    /// Forgets all that came from the host, or was told as the host.
    pub(super) fn forget_host(&mut self) {
        *self = Self { last_tick: self.last_tick, step: self.step, ..Self::default() };
    }

    /// On the host: notes its own ticks, and returns whether their length has changed.
    pub(super) fn note_own_ticks(&mut self) -> bool {
        let has_changed = self.host_ticks.is_none_or(|ticks| ticks.step != self.step);
        if has_changed {
            self.hear_ticks(self.last_tick().world.0, self.step);
        }
        has_changed
    }

    /// On the host: what tells a client of its ticks.
    pub(super) fn ticks_message(&self) -> Option<Message> {
        let time_scale = self.pace.own();
        self.host_ticks.map(|TickGrid { origin, step }| Message::Ticks { origin, step, time_scale })
    }

    pub(super) fn hear_ticks(&mut self, origin: f64, step: f64) {
        self.host_ticks = Some(TickGrid { origin, step });
    }

    /// Goes on as the host's.
    pub(super) fn take_over(&mut self) {
        self.shared.take_over();
        self.timing = None;
    }

    /// Starts from the handshake, unless the host `continues` the clock that this has followed.
    pub(super) fn hear_welcome(&mut self, trip: [f64; 3], continues: bool, now: LocalTime) {
        if continues {
            (self.timing, self.has_heard) = (None, true);
            return self.shared.resume(now.0);
        }
        let [hello_sent, host_time, arrival] = trip;
        let trip = RoundTrip { outward: host_time - hello_sent, homeward: host_time - arrival };
        self.shared.start(trip, now.0);
    }

    /// Takes the header of one of the host's packets.
    pub(super) fn hear_packet(&mut self, header: &Header, arrival: LocalTime, now: LocalTime) {
        let homeward = header.time.0 - arrival.0;
        let outward = header.sync.map(|echo| {
            let period = 65536.0 * STAMP_UNIT;
            unwrap_near(f64::from(echo) * STAMP_UNIT, period, homeward + MIDDLE_ROUND_TRIP)
        });
        self.has_heard = true;
        self.shared.heard(homeward, outward, now.0);
    }

    /// Slews on to `now`. Returns the size of the jump, if it had to make one.
    pub(super) fn advance(&mut self, now: LocalTime) -> Option<f64> {
        let jump = self.shared.advance(now.0)?;
        self.world.shift(jump, self.step);
        self.pace.note_jump();
        Some(jump)
    }
}
