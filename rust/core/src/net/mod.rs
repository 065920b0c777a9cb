//! Getting records and messages to other peers: handshakes, acknowledgements, the byte budget and
//! the clock. It knows a vehicle only by its id.

mod allowance;
mod baselines;
mod clock;
mod connection;
mod feed;
mod limits;
mod outbox;
mod peers;
mod punctuality;
mod routes;
mod schedule;
mod stats;
mod window;

use glam::DVec3;

pub use clock::Clock;
pub use feed::Feeds;
pub use outbox::{Lane, Transmit};
pub use schedule::{Subject, Subjects};
pub use stats::Stats;

use connection::Connection;
use outbox::Outbox;
use peers::Peers;
use schedule::{Schedule, Turn};

use crate::model::{ControlRun, DropReason, HOST, LocalTime, Moment, NOBODY, PeerId, VehicleId};
use crate::wire::{Header, Message, PacketReader};

/// What a message means to the rest of the peer, once the connections have had their part.
#[derive(Debug, PartialEq)]
pub enum Heard {
    /// Nothing.
    Nothing,
    /// On the host: the sender has joined, and needs the whole ledger.
    Joined,
    /// The sender's network node has gone.
    Left,
    /// The sender speaks this other version. It is said once.
    Stranger(u8),
    /// The message, which is from a greeted peer and within range.
    Message(Message),
}

/// One peer's side of all its connections. The default is offline.
#[derive(Debug, Default)]
pub struct Net {
    peers: Peers,
    clock: Clock,
    feeds: Feeds,
    schedule: Schedule,
    outbox: Outbox,
    stats: Stats,
}

/// Its state.
impl Net {
    /// This peer's id, while it is connected.
    pub fn own_id(&self) -> Option<PeerId> {
        self.peers.own_id()
    }

    /// The peers that have been greeted.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.all().keys().copied()
    }

    /// When `peer` was greeted, if it has been.
    pub fn greeted(&self, peer: PeerId) -> Option<LocalTime> {
        self.peers.all().get(&peer).map(Connection::greeted)
    }

    /// Whether `peer` has ever acknowledged a record with this id.
    pub fn has_acknowledged(&self, peer: PeerId, id: VehicleId) -> bool {
        self.peers.all().get(&peer).is_some_and(|it| it.routes().get(id).acked.serial > 0)
    }

    /// The three clocks.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The three clocks, for keeping.
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }

    /// Each vehicle's latest records.
    pub fn feeds(&self) -> &Feeds {
        &self.feeds
    }

    /// The same, for adding to.
    pub fn feeds_mut(&mut self) -> &mut Feeds {
        &mut self.feeds
    }

    /// Counters and measurements.
    pub fn stats(&self) -> Stats {
        let tick = self.clock.last_tick();
        Stats {
            peers: self.peers.all().len(),
            round_trip: self.clock.round_trip(),
            lead: if tick.has_lead { tick.lead().max(0.0) } else { 0.0 },
            loss: self.peers.all().values().map(Connection::loss).fold(0.0, f64::max),
            ..self.stats
        }
    }
}

/// Peers coming and going.
impl Net {
    /// Starts afresh as peer `own_id`, or offline.
    pub fn connect(&mut self, own_id: Option<PeerId>) {
        (self.peers, self.outbox) = (Peers::new(own_id), Outbox::default());
        self.forget_host();
    }

    /// In a mesh: another client can be reached directly, so snapshots go to it that way.
    pub fn note_in_reach(&mut self, peer: PeerId) {
        self.peers.note_in_reach(peer);
    }

    /// A peer has disconnected.
    pub fn disconnect(&mut self, peer: PeerId) {
        self.peers.forget_limits(peer);
        self.part_from(peer);
    }

    fn part_from(&mut self, peer: PeerId) {
        self.outbox.cancel(peer);
        if self.peers.part_from(peer) && self.greeted(HOST).is_some() {
            self.outbox.send_message(HOST, &Message::Direct { peer, linked: false });
        }
    }

    fn forget_host(&mut self) {
        self.peers.part_from_all();
        self.clock.forget_host();
        self.feeds = Feeds::default();
    }
}

/// Receiving.
impl Net {
    /// Counts bytes that have come, and says whether to read them.
    pub fn admit(
        &mut self,
        from: PeerId,
        lane: Lane,
        size: usize,
        now: LocalTime,
    ) -> Result<(), DropReason> {
        self.stats.bytes_received += size as u64;
        self.peers.admit(from, lane, size, now)
    }

    /// Counts something that has come and was not used.
    pub fn count_drop(&mut self, reason: DropReason) {
        self.stats.dropped[reason as usize] += 1;
    }

    /// Checks a packet and takes in its header.
    pub fn open_packet<'a>(
        &mut self,
        from: PeerId,
        bytes: &'a [u8],
        arrival: LocalTime,
        now: LocalTime,
    ) -> Result<PacketReader<'a>, DropReason> {
        let connection = self.peers.get_mut(from).ok_or(DropReason::UnknownPeer)?;
        let packet = PacketReader::new(bytes, self.clock.at(now).shared)?;
        connection.admit(&packet.header)?;
        if from == HOST {
            self.clock.hear_packet(&packet.header, arrival, now);
        } else if let Some(sync) = packet.header.sync {
            connection.time_outward(sync, arrival);
        }
        Ok(packet)
    }

    /// Notes that all records of an opened packet were used.
    pub fn acknowledge(&mut self, from: PeerId, header: &Header, has_snapshots: bool) {
        if let Some(connection) = self.peers.get_mut(from) {
            connection.acknowledge(header.sequence, has_snapshots);
        }
    }

    /// On the host: notes how long before the next tick a packet with controls was sent.
    pub fn time_controls(&mut self, from: PeerId, header: &Header) {
        let tick = self.clock.last_tick();
        if let Some(connection) = self.peers.get_mut(from) {
            connection.time_controls(header.sequence, tick.shared + tick.step - header.time);
        }
    }

    /// Reads a message, and deals with it if it is about the connection.
    pub fn open_message(
        &mut self,
        from: PeerId,
        bytes: &[u8],
        arrival: LocalTime,
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        let is_host = self.peers.is_host();
        match Message::decode(bytes) {
            Err(DropReason::WrongVersion) if self.peers.meet_stranger(from) => {
                self.count_drop(DropReason::WrongVersion);
                if is_host {
                    // The answer lets the other side report it too.
                    let welcome = Message::Welcome { hello_sent: 0.0, host_time: 0.0 };
                    self.outbox.send_message(from, &welcome);
                }
                return Ok(Heard::Stranger(bytes[0]));
            }
            Err(reason) => return Err(reason),
            Ok(Message::Hello { sent }) => return self.welcome(from, sent, arrival, now),
            Ok(Message::Welcome { hello_sent, host_time }) => {
                self.peers.hear_welcome(from, now)?;
                self.feeds.offer_all();
                if from == HOST {
                    self.clock.hear_welcome([hello_sent, host_time, arrival.0], now);
                } else {
                    self.outbox.send_message(HOST, &Message::Direct { peer: from, linked: true });
                }
            }
            Ok(_) if self.greeted(from).is_none() => return Err(DropReason::UnknownPeer),
            Ok(Message::Goodbye) => {
                if from == HOST {
                    self.forget_host()
                } else {
                    self.part_from(from)
                }
                self.peers.await_return(from, now);
                return Ok(Heard::Left);
            }
            Ok(Message::Ticks { origin, step }) if from == HOST => {
                self.clock.hear_ticks(origin, step);
            }
            Ok(Message::Direct { peer, linked }) if is_host => {
                self.peers.hear_direct(from, peer, linked);
                self.feeds.offer_all();
            }
            Ok(message) => return Ok(Heard::Message(message)),
        }
        Ok(Heard::Nothing)
    }

    fn welcome(
        &mut self,
        client: PeerId,
        hello_sent: f64,
        arrival: LocalTime,
        now: LocalTime,
    ) -> Result<Heard, DropReason> {
        self.peers.hear_hello(client, now)?;
        self.feeds.offer_all();
        let host_time = (arrival.0 + now.0) / 2.0;
        self.outbox.send_message(client, &Message::Welcome { hello_sent, host_time });
        if !self.peers.is_host() {
            return Ok(Heard::Nothing);
        }
        self.clock.ticks_message().inspect(|ticks| self.outbox.send_message(client, ticks));
        Ok(Heard::Joined)
    }
}

/// Keeping time, and sending.
impl Net {
    /// On the host: tells the clients when its ticks are, if their length has changed.
    pub fn announce_ticks(&mut self) {
        if self.clock.note_own_ticks() {
            self.clock.ticks_message().inspect(|ticks| self.broadcast(ticks, NOBODY));
        }
    }

    /// Slews the clock. Returns whether it has jumped back, so that the snapshots at hand would seem
    /// to be from the future.
    pub fn advance_clock(&mut self, now: LocalTime) -> bool {
        let Some(jump) = self.clock.advance(now) else { return false };
        self.stats.clock_jumps += 1;
        self.feeds.shift(jump.min(0.0));
        jump < 0.0
    }

    /// Sends a message to a greeted peer.
    pub fn send(&mut self, to: PeerId, message: &Message) {
        if self.greeted(to).is_some() {
            self.outbox.send_message(to, message);
        }
    }

    /// Sends a message to all greeted peers but one.
    pub fn broadcast(&mut self, message: &Message, except: PeerId) {
        for peer in self.peers.all().keys().filter(|peer| **peer != except) {
            self.outbox.send_message(*peer, message);
        }
    }

    /// On a client: says hello to those who have not answered yet.
    pub fn say_hellos(&mut self, now: LocalTime) {
        if !self.peers.is_host() {
            self.peers.say_hellos(now, &mut self.outbox);
        }
    }

    /// On a client: sends the controls of the vehicles that it drives.
    pub fn send_controls(
        &mut self,
        runs: impl Iterator<Item = (VehicleId, ControlRun)>,
        now: &Moment,
    ) {
        if let Some(host) = self.peers.get_mut(HOST) {
            self.schedule.pack_controls(runs, host, now, &mut self.outbox);
        }
    }

    /// Sends each peer the records that are due for it. `viewpoints` are in order of their peers.
    pub fn send_records(
        &mut self,
        subjects: &mut impl Subjects,
        viewpoints: &[(PeerId, DVec3)],
        bytes_per_second: f64,
        now: &Moment,
    ) {
        let own_id = self.own_id().unwrap_or(HOST);
        self.schedule.collect(&mut self.feeds, subjects);
        self.peers.each_mut(|to, connection, is_carried| {
            let clock_age = match (own_id, to) {
                (HOST, _) => now.local - connection.greeted(),
                (_, HOST) => self.clock.age(now.local),
                _ => f64::INFINITY,
            };
            let first = viewpoints.partition_point(|(peer, _)| *peer < to);
            let eyes = viewpoints[first..].iter().take_while(|(peer, _)| *peer == to);
            let turn = Turn { to, own_id, connection, clock_age, bytes_per_second, now };
            self.schedule.choose(&turn, eyes.map(|(_, eye)| *eye), is_carried);
            self.schedule.pack(turn, &self.feeds, subjects, &mut self.outbox);
        });
        self.schedule.finish(&mut self.feeds);
    }

    /// The next bytes to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop().inspect(|transmit| self.stats.bytes_sent += transmit.bytes.len() as u64)
    }

    /// Takes back a sent packet's memory, so that sending allocates nothing.
    pub fn recycle(&mut self, transmit: Transmit) {
        self.outbox.recycle(transmit);
    }
}
