//! The shared clock, which is the host's time as each peer estimates it, and world time.
//!
//! Neither ever steps back within a game. A peer that has stalled jumps over the time that it has lost.
//! So does the host, and then no other clock needs to move.

mod estimator;
mod frames;
mod pace;
mod shared;
mod trips;
mod world;

use std::cell::Cell;

use estimator::RoundTrip;
use frames::Frames;
use pace::Pace;
use shared::SharedClock;
use trips::Trips;
use world::{Aim, TickGrid, WorldClock};

use crate::model::{LocalTime, MAX_LEAD, Moment, Problem, SharedTime, Timing, WorldTime};
use crate::wire::{Echo, Greeting, Header, Message};

/// What the longest lead leaves to the error of the clock, in seconds.
const LEAD_MARGIN: f64 = 0.1;

/// Turns local time into shared time and world time. On the first host all three are the same until it
/// stalls. A later one keeps the differences that it had as a client.
#[derive(Debug, Default)]
pub struct Clock {
    shared: SharedClock,
    world: WorldClock,
    pace: Pace,
    frames: Frames,
    trips: Trips,
    /// The host's ticks, as it has last told its clients.
    host_ticks: Option<TickGrid>,
    /// On a client: what the host has last said of how its controls arrive.
    timing: Option<Timing>,
    /// Whether a packet has come from the host.
    has_heard: bool,
    /// The best homeward time of this frame, and the handshake's round trip if that has ended in it.
    homeward: Option<f64>,
    handshake: Option<RoundTrip>,
    /// The [`Echo::breaks`] of this peer, and of the host.
    breaks: u8,
    host_breaks: Option<u8>,
    skipped: f64,
    /// When this peer's last stall ended.
    caught_up_at: SharedTime,
    /// Its last tick before a stall, be that one before it has joined.
    stalled_at: Option<LocalTime>,
    /// The latest world time that the game has been given.
    shown: Cell<f64>,
    last_tick: LocalTime,
    step: f64,
}

/// Reading it.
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

    /// The world time at `local` for the game. While the clock settles, this waits where that steps back.
    pub fn show(&self, local: LocalTime) -> WorldTime {
        self.shown.set(self.shown.get().max(self.at(local).world.0));
        WorldTime(self.shown.get())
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
        self.trips.usual()
    }

    /// On a client: what its controls must allow for on their way to the host.
    pub fn timing(&self) -> Timing {
        self.timing.unwrap_or_else(|| Timing::guess(self.round_trip(), self.step))
    }

    /// How long its estimate has been building up, in seconds.
    pub(super) fn age(&self, now: LocalTime) -> f64 {
        self.shared.age(now.0)
    }

    /// The seconds that hosts have put it on by, in all, as they took the game over.
    pub fn skipped(&self) -> f64 {
        self.skipped
    }

    /// Whether a packet that was `sent` then may have waited for the end of this peer's stall.
    pub(super) fn has_held_up(&self, sent: SharedTime) -> bool {
        sent < self.caught_up_at
    }

    /// The [`Echo::breaks`] of this peer.
    pub(super) fn breaks(&self) -> u8 {
        self.breaks
    }
}

/// What happens on this peer.
impl Clock {
    /// Notes a tick.
    pub fn tick(&mut self, local: LocalTime, step: f64) {
        (self.last_tick, self.step) = (local, step);
    }

    /// Takes how fast the game runs. Fails once if that has long differed from the host's.
    pub fn set_time_scale(&mut self, time_scale: f64) -> Result<(), Problem> {
        if self.pace.set_own(time_scale) {
            self.count_break();
            if let Some(estimator) = self.shared.estimator() {
                estimator.note_break();
            }
        }
        self.pace.take_problem().map_or(Ok(()), Err)
    }

    /// Puts the last tick on one of the host's, at least `lead` seconds ahead if that
    /// is wanted. It `may_jump` ahead to there if nothing would show it.
    pub fn keep_world_time(&mut self, lead: Option<f64>, may_jump: bool) {
        if !self.has_begun() || self.shared.is_settling() || self.step == 0.0 {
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

    /// Notes that this peer has stalled since its last tick.
    pub(super) fn note_stall(&mut self) {
        self.stalled_at = Some(self.last_tick);
    }

    /// Jumps over the seconds that this peer has `lost` in a stall.
    pub(super) fn catch_up(&mut self, lost: f64) {
        self.shared.catch_up(lost);
        self.trips.catch_up(lost);
        self.world.shift(lost, self.shared.offset(), self.step);
        self.caught_up_at = self.last_tick().shared + self.step;
        self.count_break();
    }

    /// If a new frame has begun at `now`, takes in what has arrived in the last one, and returns by how
    /// many seconds that has overrun.
    pub(super) fn begin_frame(&mut self, now: LocalTime) -> Option<f64> {
        let overrun = self.frames.begin(now)?;
        if let Some((homeward, estimator)) = self.homeward.take().zip(self.shared.estimator()) {
            estimator.add_homeward(homeward - overrun);
        }
        if let Some(trip) = self.handshake.take() {
            self.add_trip(RoundTrip { homeward: trip.homeward - overrun, ..trip });
        }
        Some(overrun)
    }

    /// Notes that the packets to the host up to the one before `next` have left by `now`.
    pub(super) fn note_departures(&mut self, next: u16, now: LocalTime) {
        if let Some(estimator) = self.shared.estimator() {
            self.trips.depart(next, now.0, estimator.homeward());
        }
    }

    /// Slews on to `now`. Returns whether it had to jump.
    pub(super) fn advance(&mut self, now: LocalTime) -> bool {
        let Some(jump) = self.shared.advance(now.0) else { return false };
        self.world.shift(jump, self.shared.offset(), self.step);
        true
    }

    fn count_break(&mut self) {
        self.breaks = (self.breaks + 1) % Echo::BREAK_PERIOD;
    }

    fn add_trip(&mut self, trip: RoundTrip) {
        let Some(estimator) = self.shared.estimator() else { return };
        let push = estimator.add(trip, self.pace.own());
        if !self.shared.is_settling() {
            self.pace.note_correction(push);
        }
        self.shared.count_trip();
    }
}

/// The host, and what it says.
impl Clock {
    /// Takes the host's word on how this peer's controls arrive.
    pub fn hear_timing(&mut self, timing: Option<Timing>) {
        self.timing = timing.or(self.timing);
    }

    /// Forgets all that came from the host, or was told as the host. The time runs on.
    pub(super) fn forget_host(&mut self) {
        self.shared.run_free();
        self.forget_line();
        (self.host_ticks, self.has_heard, self.pace) = Default::default();
        self.shared.catch_up(self.last_tick().lead());
        self.world = WorldClock::default();
    }

    /// On the host: notes its own ticks, and returns whether their length has changed.
    pub(super) fn note_own_ticks(&mut self) -> bool {
        let has_changed = self.host_ticks.is_none_or(|ticks| ticks.step != self.step);
        if has_changed {
            self.host_ticks = Some(TickGrid { origin: self.last_tick().world.0, step: self.step });
        }
        has_changed
    }

    /// On the host: what tells a client of its ticks.
    pub(super) fn ticks_message(&self) -> Option<Message> {
        let time_scale = self.pace.own();
        self.host_ticks.map(|TickGrid { origin, step }| Message::Ticks { origin, step, time_scale })
    }

    pub(super) fn hear_ticks(&mut self, origin: f64, step: f64, time_scale: f64) {
        self.host_ticks = Some(TickGrid { origin, step });
        self.pace.hear_host(time_scale);
    }

    /// Goes on as the host's. If this peer's world has run ahead for a server, the shared clock skips to
    /// that. To wait for it would let the vehicles drive on while no time passes.
    pub(super) fn take_over(&mut self) {
        self.shared.run_free();
        self.forget_line();
        if self.world.has_lead() {
            let lead = self.last_tick().lead().max(0.0);
            self.shared.catch_up(lead);
            self.skipped += lead;
        }
    }

    /// The answer to a hello that was sent at `hello_sent` on its sender's clock.
    pub(super) fn greeting(&self, hello_sent: f64, now: LocalTime) -> Greeting {
        let (host_time, is_rough) = (self.at(now).shared.0, self.shared.is_rough());
        Greeting { hello_sent, host_time, skipped: self.skipped, is_rough }
    }

    /// Starts from the handshake, unless the host `continues` the clock that this has followed.
    pub(super) fn hear_welcome(
        &mut self,
        Greeting { hello_sent, host_time, skipped, is_rough }: Greeting,
        continues: bool,
        now: LocalTime,
    ) {
        self.forget_line();
        let skip = (skipped - std::mem::replace(&mut self.skipped, skipped)).max(0.0);
        if continues {
            self.shared.catch_up(skip);
            if skip > 0.0 && !self.world.has_lead() {
                self.world.shift(skip, self.shared.offset(), self.step);
            }
            self.has_heard = true;
            return self.shared.resume(now.0, is_rough);
        }
        let (homeward, outward) = (host_time - now.0, host_time - hello_sent);
        // Local time leaves out a stall, so a handshake with one in it seems quicker than the line is.
        let is_whole = self.stalled_at.is_none_or(|tick| tick.0 + self.step <= hello_sent);
        let trip = RoundTrip { homeward, outward, sent: hello_sent, caught_up: 0.0 };
        self.handshake = is_whole.then_some(trip);
        self.homeward = Some(homeward);
        self.shared.start(homeward, now.0);
        (self.world, self.shown, self.caught_up_at) = Default::default();
    }

    /// Takes the header of the host's newest packet, which has been waiting to be read since about
    /// `arrival`.
    pub(super) fn hear_packet(&mut self, header: &Header, arrival: LocalTime, now: LocalTime) {
        self.has_heard = true;
        let homeward = header.time.0 - now.0;
        self.homeward = Some(self.homeward.map_or(homeward, |best| best.max(homeward)));
        let Some(echo) = header.echo else { return };
        if self.host_breaks.replace(echo.breaks).is_some_and(|last| last != echo.breaks)
            && let Some(estimator) = self.shared.estimator()
        {
            estimator.note_break();
        }
        if let Some(trip) = self.trips.complete(echo, header.time.0, now.0, 2.0 * (now - arrival)) {
            self.add_trip(trip);
        }
    }

    fn forget_line(&mut self) {
        (self.trips, self.timing, self.host_breaks) = Default::default();
        (self.homeward, self.handshake) = (None, None);
    }
}
