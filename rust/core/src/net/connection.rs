//! The connection to one other peer: its packets' headers, its pacing, its stream of messages
//! and its share in the clock's round trips.

use super::allowance::Allowance;
use super::echoes::Echoes;
use super::punctuality::Punctuality;
use super::routes::Routes;
use super::schedule::MAX_INTERVAL;
use super::scoreboard::LossMeter;
use super::stream::Stream;
use super::window::{Order, Window};
use crate::model::{DropReason, LocalTime, Moment, SharedTime, Timing};
use crate::wire::{Header, MAX_PACKET_BYTES};

/// Seconds between packets when there is nothing to say but the time. It is seven frames at 60 a
/// second, so that they meet a slower peer's frames in every phase.
const KEEP_ALIVE: f64 = 0.11;
/// The same while the clock is new and wants many round trips.
const EAGER_KEEP_ALIVE: f64 = 0.016;
/// The least seconds between echoes once it is not.
const ECHO_INTERVAL: f64 = 0.09;
/// How long a clock counts as new, in seconds.
const EAGER_TIME: f64 = 3.0;
/// A peer that has sent nothing for this many seconds is lost, though its transport has not said so.
const LOST_TIME: f64 = 30.0;
/// Seconds between packets to such a peer.
const LOST_INTERVAL: f64 = 5.0;
/// A peer that has been silent for this many seconds, and sent this many bytes in them, gets no more
/// records. A browser keeps 64 kB for a hidden tab, and beyond that loses the game's own messages too.
const STALLED: (f64, f64) = (1.0, 16_000.0);
/// Packets follow each other within this many seconds, unless several are lost. A vehicle that sets off
/// is heard of in that time too.
const UNBROKEN: f64 = 0.3;
/// The byte budget can be saved up for this many seconds.
const BURST_TIME: f64 = 0.1;

#[derive(Debug)]
pub(super) struct Connection {
    greeted: LocalTime,
    last_heard: LocalTime,
    /// When it was last heard after a silence.
    last_break: LocalTime,
    /// Some between a client and its host.
    stream: Option<Stream>,
    window: Window,
    routes: Routes,
    next_sequence: u16,
    last_sent: LocalTime,
    budget: Allowance,
    /// The bytes of the packets since it was last heard.
    unanswered: f64,
    /// On the host: how the peer's controls arrive, and the last packet that had some.
    punctuality: Punctuality,
    last_timed: Option<u16>,
    echoes: Echoes,
    loss_meter: LossMeter,
    /// The times of the first and the last of the packets that have come without a break.
    unbroken: [SharedTime; 2],
    told_until: SharedTime,
}

impl Connection {
    pub fn new(now: LocalTime) -> Self {
        Self {
            greeted: now,
            last_heard: now,
            last_break: LocalTime::LONG_AGO,
            stream: None,
            window: Window::default(),
            routes: Routes::default(),
            next_sequence: 0,
            last_sent: LocalTime::LONG_AGO,
            budget: Allowance::default(),
            unanswered: 0.0,
            punctuality: Punctuality::default(),
            last_timed: None,
            echoes: Echoes::default(),
            loss_meter: LossMeter::default(),
            unbroken: [SharedTime::LONG_AGO; 2],
            told_until: SharedTime::LONG_AGO,
        }
    }

    /// The peer may have started afresh, and its sequence numbers with it.
    pub fn greet_again(&mut self, now: LocalTime) {
        (self.greeted, self.window, self.routes) = (now, Window::default(), Routes::default());
        self.echoes = Echoes::default();
    }

    /// Makes it the connection between a client and its host, with a new stream.
    pub fn join(&mut self) {
        self.stream = Some(Stream::default());
    }

    /// Undoes that. It still carries snapshots.
    pub fn leave(&mut self) {
        self.stream = None;
    }

    pub fn is_joined(&self) -> bool {
        self.stream.is_some()
    }

    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_ref()
    }

    pub fn stream_mut(&mut self) -> Option<&mut Stream> {
        self.stream.as_mut()
    }

    /// Whether the client has yet to show that it has had the host's answer.
    pub fn awaits_first_word(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| !stream.has_heard())
    }

    pub fn note_heard(&mut self, now: LocalTime) {
        self.unanswered = 0.0;
        if now - std::mem::replace(&mut self.last_heard, now) >= UNBROKEN {
            self.last_break = now;
        }
    }

    /// The seconds that this peer has `lost` in a stall are a silence too, though local time leaves them out.
    pub fn note_stall(&mut self, lost: f64) {
        if lost >= UNBROKEN {
            self.last_break = self.last_heard;
        }
    }

    pub fn last_heard(&self) -> LocalTime {
        self.last_heard
    }

    pub fn is_lost(&self, now: LocalTime) -> bool {
        now - self.last_heard > LOST_TIME
    }

    /// Whether the peer is lost, and has lately been sent a packet.
    pub fn is_resting(&self, now: LocalTime) -> bool {
        self.is_lost(now) && now - self.last_sent < LOST_INTERVAL
    }

    /// When the last greeting was.
    pub fn greeted(&self) -> LocalTime {
        self.greeted
    }

    pub fn routes(&self) -> &Routes {
        &self.routes
    }

    pub fn routes_mut(&mut self) -> &mut Routes {
        &mut self.routes
    }

    pub fn loss(&self) -> f64 {
        self.window.loss()
    }

    pub fn loss_meter(&mut self) -> &mut LossMeter {
        &mut self.loss_meter
    }

    pub fn echoes(&mut self) -> &mut Echoes {
        &mut self.echoes
    }

    /// The number of the next packet to the peer.
    pub fn next_sequence(&self) -> u16 {
        self.next_sequence
    }

    /// Takes the header of a packet that has come, unless it has come before or is too old to tell.
    pub fn admit(&mut self, header: &Header) -> Result<Order, DropReason> {
        let order = self.window.admit(header.sequence)?;
        match order {
            Order::Newest { missing } => {
                self.punctuality.count(missing);
                self.loss_meter.count(missing);
                self.extend_unbroken(header.time);
            }
            Order::Late => {
                self.punctuality.count_late();
                self.loss_meter.count_late();
            }
        }
        header.ack.inspect(|ack| self.routes.note_ack(ack));
        Ok(order)
    }

    /// Any of the peer's vehicles that had set off before this time would have been heard of.
    pub fn told_until(&self) -> SharedTime {
        self.told_until
    }

    /// Whether its packets are coming.
    pub fn is_heard(&self, now: LocalTime) -> bool {
        now - self.last_heard < UNBROKEN
    }

    /// Whether it is heard, and any silence has been over for long enough that even a distant
    /// vehicle has had a snapshot since.
    pub fn is_in_touch(&self, now: LocalTime) -> bool {
        self.is_heard(now) && self.last_heard - self.last_break > MAX_INTERVAL + UNBROKEN
    }

    fn extend_unbroken(&mut self, time: SharedTime) {
        let [first, last] = self.unbroken;
        self.unbroken = [if time - last > UNBROKEN { time } else { first }, time];
        if time - self.unbroken[0] > UNBROKEN {
            self.told_until = time - UNBROKEN;
        }
    }

    /// Notes that all records of an admitted packet were used.
    pub fn acknowledge(&mut self, sequence: u16, has_snapshots: bool) {
        self.window.acknowledge(sequence, has_snapshots);
    }

    /// On the host: notes the delay of packet `sequence`, however many records of controls it has.
    pub fn time_controls(&mut self, sequence: u16, delay: f64) {
        if self.last_timed.replace(sequence) != Some(sequence) {
            self.punctuality.arrived(delay);
        }
    }

    /// On the host: what the peer must allow for when it drives.
    pub fn timing(&self) -> Option<Timing> {
        self.punctuality.timing()
    }

    /// The bytes of records that may be sent now, at `rate` a second.
    pub fn budget(&mut self, rate: f64, now: LocalTime) -> f64 {
        let (silence, bytes) = STALLED;
        let left = self.budget.left(rate, (rate * BURST_TIME).max(MAX_PACKET_BYTES as f64), now);
        let is_stalled = now - self.last_heard > silence && self.unanswered > bytes;
        if is_stalled || self.is_lost(now) { 0.0 } else { left }
    }

    pub fn spend(&mut self, bytes: f64) {
        self.budget.spend(bytes);
        self.unanswered += bytes;
    }

    /// Whether a packet should go out even with no snapshot in it.
    pub fn is_due(&self, now: LocalTime, clock_age: f64) -> bool {
        let interval = if clock_age < EAGER_TIME { EAGER_KEEP_ALIVE } else { KEEP_ALIVE };
        now - self.last_sent >= interval - 1e-4 || self.window.is_pressing()
    }

    /// The header of a packet that leaves `now`, from a peer whose clock has had these `breaks`.
    pub fn next_header(&mut self, now: &Moment, breaks: u8) -> Header {
        let sequence = self.next_sequence;
        (self.next_sequence, self.last_sent) = (sequence.wrapping_add(1), now.local);
        let interval = if now.local - self.greeted < EAGER_TIME { 0.0 } else { ECHO_INTERVAL };
        let echo = self.echoes.poll(now.local, interval, breaks);
        Header { sequence, time: now.shared, echo, ack: self.window.take_ack() }
    }
}
