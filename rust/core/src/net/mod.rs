//! Getting records and messages to other peers: handshakes, acknowledgements, the byte budget and
//! the clock. It knows a vehicle only by its id.
//!
//! This file has [`Net`]'s state and its packets. `membership` has peers coming and going, and
//! `messages` the reliable lane.

mod allowance;
mod baselines;
mod clock;
mod connection;
mod echoes;
mod feed;
mod limits;
mod membership;
mod messages;
mod outbox;
mod peers;
mod punctuality;
mod rationing;
mod routes;
mod schedule;
mod scoreboard;
mod secrets;
mod stats;
mod stream;
mod succession;
mod uplink;
mod viewpoints;
mod window;

use glam::DVec3;

pub use clock::Clock;
pub use feed::Feeds;
pub use outbox::{Lane, Transmit};
pub use schedule::{Subject, Subjects};
pub use stats::Stats;
pub use succession::Continuity;

use connection::Connection;
use outbox::Outbox;
use peers::Peers;
use schedule::{Schedule, Turn};
use scoreboard::Scoreboard;
use succession::Succession;
use uplink::Uplink;
use viewpoints::Viewpoints;
use window::Order;

use crate::model::{
    Attendance, ControlRun, DropReason, LocalTime, Moment, PeerId, Problem, SharedTime, VehicleId,
    WorldTime,
};
use crate::wire::{Header, MAX_PACKET_BYTES, Message, PacketReader};

/// What carries this peer's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transport {
    /// This peer's id on it.
    pub own_id: PeerId,
    /// Whether each peer reaches every other by itself.
    pub is_mesh: bool,
    /// The most bytes that it takes at once.
    pub max_bytes: usize,
    /// Random bytes to make secrets from, if a peer could send in another's name.
    pub secret_seed: Option<[u8; 32]>,
}

impl Transport {
    /// One whose clients reach only the host, and that takes packets of any size.
    pub fn star(own_id: PeerId) -> Self {
        Self { own_id, is_mesh: false, max_bytes: MAX_PACKET_BYTES, secret_seed: None }
    }
}

/// How many bytes a second may be sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Caps {
    /// To any one peer, in packets.
    pub each: f64,
    /// To all together, with messages and the headers of every layer.
    pub total: Option<f64>,
}

/// What a message means to the rest of the peer, once the connections have had their part.
#[derive(Debug, PartialEq)]
pub enum Heard {
    /// Nothing.
    Nothing,
    /// On the host: the sender has joined, and needs the whole ledger.
    Joined,
    /// On the host: the sender has repeated its hello, and its connection has started afresh.
    Greeted,
    /// On a client: the host has answered, and its ledger follows.
    Welcomed {
        /// Whether that is of another game than the one that this peer has been in.
        has_lost_game: bool,
    },
    /// The sender's network node has gone.
    Left,
    /// The host's has, and its game with it.
    HostLeft,
    /// Something for the game's developer. It is said once.
    Problem(Problem),
    /// The message, which is between a client and its host, and within range.
    Message(Message),
}

/// One peer's side of all its connections. The default is offline.
#[derive(Debug, Default)]
pub struct Net {
    transport: Option<Transport>,
    succession: Succession,
    /// What has become of the game since [`Net::poll_change`] was last called.
    change: Option<Continuity>,
    /// When it is reported that the host is not among the peers.
    hostless_until: Option<LocalTime>,
    /// Whether clients send their snapshots to the host alone, even in a mesh.
    is_relayed: bool,
    is_host_silent: bool,
    /// Whether a host has left on this transport.
    has_lost_host: bool,
    peers: Peers,
    clock: Clock,
    feeds: Feeds,
    schedule: Schedule,
    viewpoints: Viewpoints,
    scoreboard: Scoreboard,
    outbox: Outbox,
    uplink: Uplink,
    stats: Stats,
}

/// Its state.
impl Net {
    /// This peer's id, while it is the host or has that in reach.
    pub fn own_id(&self) -> Option<PeerId> {
        let has_host = self.is_host() || self.peers.is_in_reach(self.host());
        self.transport.filter(|_| has_host).map(|transport| transport.own_id)
    }

    /// The peer that is the host, or that will be once it is connected.
    pub fn host(&self) -> PeerId {
        self.succession.host()
    }

    /// Whether its clock is of no game yet: it is connected, and has yet to hear from a host.
    pub fn awaits_time(&self) -> bool {
        let is_alone = self.transport.is_none() || (self.has_lost_host && self.own_id().is_none());
        !(is_alone || self.is_host() || self.clock.has_begun())
    }

    /// Whether each peer reaches every other by itself.
    pub fn is_mesh(&self) -> bool {
        self.transport.is_some_and(|transport| transport.is_mesh)
    }

    /// Whether there is anyone to send snapshots to.
    pub fn has_peers(&self) -> bool {
        !self.peers.all().is_empty()
    }

    /// Whether this peer exchanges packets with `peer`.
    pub fn is_greeted(&self, peer: PeerId) -> bool {
        self.peers.all().contains_key(&peer)
    }

    /// On a client: whether a host has answered, and its game goes on.
    pub fn has_joined(&self) -> bool {
        self.peers.is_joined(self.host()) || self.succession.shares_game()
    }

    /// Whether `peer` is there.
    pub fn attendance(&self, peer: PeerId, now: LocalTime) -> Attendance {
        match self.transport {
            Some(transport) if transport.own_id != peer => self.peers.attendance(peer, now),
            _ => Attendance::Present,
        }
    }

    /// Any of `peer`'s vehicles that had set off before this time would have been heard of.
    pub fn told_until(&self, peer: PeerId) -> SharedTime {
        self.peers.all().get(&peer).map_or(SharedTime::LONG_AGO, Connection::told_until)
    }

    /// Whether `peer` knows where a vehicle is: it has acknowledged a record from later than `after`, and
    /// has missed little of the motion since.
    pub fn has_kept_track(&self, peer: PeerId, id: VehicleId, after: WorldTime) -> bool {
        self.peers.all().get(&peer).zip(self.feeds.get(id)).is_some_and(|(connection, feed)| {
            let route = connection.routes().get(id);
            route.acked.is_after(after.0) && route.has_followed(feed.mark())
        })
    }

    /// On the host: whether client `from` sends its snapshots to `to` by itself.
    pub fn is_direct(&self, from: PeerId, to: PeerId) -> bool {
        self.peers.is_direct(from, to)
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

    /// Names a further place that this peer looks from, or none.
    pub fn set_viewpoint(&mut self, position: Option<DVec3>) {
        self.viewpoints.set_own(position);
    }

    /// Those that other peers have named.
    pub fn viewpoints(&self) -> impl Iterator<Item = (PeerId, DVec3)> {
        self.viewpoints.others()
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

    fn is_host(&self) -> bool {
        self.transport.is_some_and(|transport| transport.own_id == self.host())
    }
}

/// Receiving.
impl Net {
    /// Counts bytes that have come, and gives those of them that are to be read.
    pub fn admit<'a>(
        &mut self,
        from: PeerId,
        lane: Lane,
        bytes: &'a [u8],
        now: LocalTime,
    ) -> Result<Option<&'a [u8]>, DropReason> {
        self.begin_frame(now);
        self.stats.bytes_received += bytes.len() as u64;
        let is_from_host = from == self.host();
        if self.transport.is_some() && !(is_from_host || self.is_host() || self.is_mesh()) {
            return Err(DropReason::NotAuthority);
        }
        let neighbour = self.peers.neighbour(from).ok_or(DropReason::UnknownPeer)?;
        let answer = |message: &Message| self.outbox.send_message(from, message);
        let content = match neighbour.secrets.verify(lane, bytes, now, answer) {
            Ok(Some(content)) => content,
            Ok(None) => {
                // A hello, or its answer, may have been dropped for lack of the secret.
                neighbour.hurry();
                return Ok(None);
            }
            // Another version may know of no secrets, and all that comes of its greeting is a report.
            Err(_) if lane == Lane::Reliable && Message::is_foreign(bytes) => {
                return Ok(Some(bytes));
            }
            Err(reason) => return Err(reason),
        };
        let admitted =
            if is_from_host { Ok(()) } else { neighbour.limits.admit(lane, content.len(), now) };
        if let Some(connection) = self.peers.get_mut(from) {
            connection.note_heard(now);
        }
        admitted.map(|()| Some(content))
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
        let (host, is_host) = (self.host(), self.is_host());
        let connection = self.peers.get_mut(from).ok_or(DropReason::UnknownPeer)?;
        let packet = PacketReader::new(bytes, self.clock.at(now).shared)?;
        let is_newest = connection.admit(&packet.header)? != Order::Late;
        if is_host {
            connection.echoes().note(&packet.header, now);
        } else if is_newest && connection.is_joined() && from == host {
            self.clock.hear_packet(&packet.header, arrival, now);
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
        if !self.clock.has_held_up(header.time)
            && let Some(connection) = self.peers.get_mut(from)
        {
            connection.time_controls(header.sequence, tick.world.0 + tick.step - header.time.0);
        }
    }
}

/// Keeping time, and sending.
impl Net {
    /// Slews the clock.
    pub fn advance_clock(&mut self, now: LocalTime) {
        self.begin_frame(now);
        self.stats.clock_jumps += u64::from(self.clock.advance(now));
    }

    /// Has the clock jump over the seconds that this peer has `lost` in a stall, if others share it.
    pub fn catch_up(&mut self, lost: f64) {
        self.clock.note_stall();
        self.peers.all_mut().for_each(|(_, connection)| connection.note_stall(lost));
        // The host of a mesh may have gone meanwhile, and left it connected to none of the others yet.
        let has_company = self.succession.shares_game() && self.peers.neighbours().next().is_some();
        if self.has_peers() || has_company {
            self.clock.catch_up(lost);
            self.stats.clock_jumps += 1;
        }
    }

    fn begin_frame(&mut self, now: LocalTime) {
        if let Some(overrun) = self.clock.begin_frame(now) {
            for (_, connection) in self.peers.all_mut() {
                connection.echoes().end_frame(overrun);
            }
        }
    }

    /// Limits what is sent from now on.
    pub fn set_caps(&mut self, caps: Caps) {
        self.schedule.set_cap(caps.each);
        self.uplink.set_cap(caps.total);
    }

    /// On a client: sends the controls of the vehicles that it drives.
    pub fn send_controls(
        &mut self,
        runs: impl Iterator<Item = (VehicleId, ControlRun)>,
        now: &Moment,
    ) {
        let host = self.host();
        if let Some(connection) = self.peers.get_mut(host) {
            self.schedule.pack_controls(runs, (host, connection), now, &mut self.outbox);
        }
    }

    /// Sends each peer the records that are due for it. `viewpoints` are in order of their peers.
    pub fn send_records(
        &mut self,
        subjects: &mut impl Subjects,
        viewpoints: &[(PeerId, DVec3)],
        now: &Moment,
    ) {
        let (Some(own_id), host, is_host) = (self.own_id(), self.host(), self.is_host()) else {
            return;
        };
        self.schedule.collect(&mut self.feeds, subjects);
        self.peers.each_mut((own_id, is_host), |to, connection, is_carried| {
            let first = viewpoints.partition_point(|(peer, _)| *peer < to);
            let eyes = viewpoints[first..].iter().take_while(|(peer, _)| *peer == to);
            let is_sent = |id, authority| is_carried(authority) && subjects.may_see(id, to);
            self.schedule.choose(connection, eyes.map(|(_, eye)| *eye), is_sent, now.local);
        });
        self.schedule.ration(self.uplink.left(now.local));
        let breaks = self.clock.breaks();
        for (index, (to, connection)) in self.peers.all_mut().enumerate() {
            let clock_age = match (is_host, to == host) {
                (true, _) => now.local - connection.greeted(),
                (_, true) => self.clock.age(now.local),
                _ => f64::INFINITY,
            };
            if !connection.is_resting(now.local) {
                let turn = Turn { index, to, own_id, connection, clock_age, breaks, now };
                self.schedule.pack(turn, &self.feeds, subjects, &mut self.outbox);
            }
        }
        self.schedule.finish(&mut self.feeds);
        if let Some(connection) = self.peers.get_mut(host) {
            self.clock.note_departures(connection.next_sequence(), now.local);
        }
    }

    /// The next bytes to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        let mut transmit = self.outbox.pop()?;
        if let Some(neighbour) = self.peers.neighbour(transmit.to) {
            neighbour.secrets.seal(transmit.lane, &mut transmit.bytes);
        }
        self.stats.bytes_sent += transmit.bytes.len() as u64;
        self.uplink.spend(transmit.bytes.len());
        Some(transmit)
    }

    /// Takes back a sent packet's memory, so that sending allocates nothing.
    pub fn recycle(&mut self, transmit: Transmit) {
        self.outbox.recycle(transmit);
    }
}
