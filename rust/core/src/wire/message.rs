//! The reliable messages: the handshake and the ledger.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{EPOCH_PERIOD, MAX_VEHICLES, VERSION};
use crate::model::{
    Crash, Crossing, DropReason, Excerpt, HostSettings, HostTerms, Impulse, ImpulseNumber, Motion,
    PeerId, PlayerKey, PropertyName, Refusal, VehicleId, Viewers,
};

/// The longest name of a vehicle, in bytes of UTF-8.
pub const MAX_KEY_BYTES: usize = 1000;
/// The largest value of a reliable property.
pub const MAX_RELIABLE_BYTES: usize = 1 << 16;
/// The longest message.
pub const MAX_MESSAGE_BYTES: usize = MAX_RELIABLE_BYTES + 16;
/// The most reliable properties of one vehicle.
pub const MAX_RELIABLE_VALUES: usize = 16;
/// The latest time on any clock, in seconds: thirty years.
const MAX_TIME: f64 = 1e9;
/// The lengths that a tick may have, in seconds.
const STEPS: std::ops::Range<f64> = 1e-6..100.0;

/// A number that only two peers know, and so proves to one that the other has sent it.
pub type Secret = [u8; 8];

/// Whom a peer takes for the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allegiance {
    /// That peer.
    pub host: PeerId,
    /// Whether it is the sender, and has taken over a game that was under way.
    pub is_heir: bool,
    /// How often the game had been handed over when that peer got it.
    pub term: u32,
}

/// What a welcome says of its sender's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Greeting {
    /// The hello's time.
    pub hello_sent: f64,
    /// The shared time.
    pub host_time: f64,
    /// The seconds that hosts have put the clock on by, in all, as they took the game over.
    pub skipped: f64,
    /// Whether it had not yet found the last host's time when it took the game over.
    pub is_rough: bool,
}

/// What the host knows of a peer. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// What the game has named its player.
    pub key: Option<PlayerKey>,
    /// Whether it holds the whole ledger, and so could take the host's place.
    pub can_inherit: bool,
}

/// A player's way to the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineQuality {
    /// In milliseconds.
    pub round_trip: u16,
    /// In thousandths of the packets.
    pub loss: u16,
}

/// New kinds go at the end, since a kind's place in this list is its number on the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// The sender is ready. If it names itself as the host, it claims that place.
    Hello {
        /// Its local time.
        sent: f64,
        /// Its host.
        allegiance: Allegiance,
    },
    /// The answer. The host's is followed by the whole ledger.
    Welcome {
        /// The sender's clock.
        greeting: Greeting,
        /// The sender's host.
        allegiance: Allegiance,
    },
    /// The sender's network node is going away.
    Goodbye,
    /// A ledger entry, new or changed.
    Entry {
        /// The vehicle's number in records.
        id: VehicleId,
        /// Its name on every peer.
        key: String,
        /// The peer that simulates it.
        authority: PeerId,
        /// The peer in its driver's seat, or 0.
        driver: PeerId,
        /// The epoch that its records must have.
        epoch: u8,
    },
    /// The host has freed its node of a vehicle.
    Close {
        /// Its number.
        id: VehicleId,
    },
    /// The host has teleported a vehicle that another peer simulates.
    Place {
        /// Its number.
        id: VehicleId,
        /// Its new epoch.
        epoch: u8,
        /// When, in world time.
        time: f64,
        /// Where its origin goes.
        motion: Motion,
        /// Whether that is its centre of mass instead, which is put back where a snapshot had it.
        is_centre: bool,
    },
    /// A client asks for a driver's seat, or leaves it.
    Seat {
        /// The vehicle's number.
        id: VehicleId,
        /// Whether it gets in.
        enter: bool,
    },
    /// The host refuses a seat.
    Refused {
        /// The vehicle's number.
        id: VehicleId,
        /// Why it does.
        reason: Refusal,
    },
    /// A reliable property has a new value.
    Value {
        /// The vehicle's number.
        id: VehicleId,
        /// The property.
        name: PropertyName,
        /// The value, as the engine serialises it.
        bytes: Vec<u8>,
    },
    /// In a mesh: the sender's snapshots reach this peer directly, and need no forwarding.
    Direct {
        /// The other client.
        peer: PeerId,
        /// Whether they do from now on.
        linked: bool,
    },
    /// The host posts a notice, or takes it down.
    Notice {
        /// Its name.
        name: String,
        /// What it says.
        value: Option<u64>,
    },
    /// When the host's ticks are.
    Ticks {
        /// The time of one of them.
        origin: f64,
        /// The seconds between them.
        step: f64,
        /// How fast its game runs, against real time.
        time_scale: f64,
    },
    /// A piece of the stream that carries the messages between a client and its host.
    Segment {
        /// Its place in the stream, from 0.
        number: u32,
        /// The piece.
        bytes: Vec<u8>,
    },
    /// Which segments have come.
    Receipt {
        /// The first that has not.
        next: u32,
        /// Bit `n` is set if segment `next + n` has.
        held: u64,
    },
    /// From the host: that was the whole ledger. From a client in a mesh: it has all of that.
    Complete,
    /// How the host wants snapshots to travel.
    Routing {
        /// Whether clients must send them to it alone.
        is_relayed: bool,
    },
    /// A vehicle may hit others at no more than this speed, or at any.
    Limit {
        /// The vehicle's number.
        id: VehicleId,
        /// In metres a second.
        speed: Option<f64>,
    },
    /// A client has freed its node of a vehicle that it simulates.
    Released {
        /// The vehicle's number.
        id: VehicleId,
    },
    /// In a mesh: what the next host must know of a peer.
    Player {
        /// The peer.
        peer: PeerId,
        /// All that is known of it.
        player: Player,
    },
    /// In a mesh: what the next host must know of a seat. The times are shared ones.
    Timers {
        /// The vehicle's number.
        id: VehicleId,
        /// When it goes to the host, after its driver has got out.
        returns_at: Option<f64>,
        /// The player that the seat is kept for, and until when.
        kept: Option<(PlayerKey, f64)>,
    },
    /// In a mesh: a vehicle's settings that count only on the host, for the next one.
    Terms {
        /// The vehicle's number.
        id: VehicleId,
        /// The settings.
        terms: HostTerms,
    },
    /// The host has timed a vehicle at a gate.
    Crossed {
        /// The vehicle's number.
        id: VehicleId,
        /// Where, when and which way.
        crossing: Crossing,
    },
    /// The host gives an impulse to a vehicle that another peer simulates. Every peer applies it.
    Impulse {
        /// The vehicle's number.
        id: VehicleId,
        /// Counts that vehicle's impulses.
        number: ImpulseNumber,
        /// The impulse.
        impulse: Impulse,
        /// Whether the host gave it while it simulated the vehicle itself, so that snapshots may have shown it.
        is_past: bool,
    },
    /// A further place that a peer looks from.
    Viewpoint {
        /// That peer.
        peer: PeerId,
        /// None if it no longer has one.
        position: Option<DVec3>,
    },
    /// The host has ruled that one vehicle has run into another.
    Crashed {
        /// The number of the one.
        first: VehicleId,
        /// That of the other.
        second: VehicleId,
        /// When, where and how hard.
        crash: Crash,
    },
    /// A client's vehicle has hit a prop, which that client has begun to simulate in the next epoch.
    Claim {
        /// The prop's number.
        id: VehicleId,
        /// The epoch that it was in.
        epoch: u8,
        /// The number of the vehicle.
        by: VehicleId,
        /// When, in world time.
        time: f64,
    },
    /// The host refuses that.
    Rebuffed {
        /// The prop's number.
        id: VehicleId,
    },
    /// The host has stopped sending this client a vehicle's motion, or does so again.
    Sight {
        /// The vehicle's number.
        id: VehicleId,
        /// Whether it has stopped.
        is_concealed: bool,
    },
    /// In a mesh: the host's settings, for the next one.
    Settings(HostSettings),
    /// In a mesh: who may see a vehicle, for the next host and for clients that send to each other.
    Viewers {
        /// The vehicle's number.
        id: VehicleId,
        /// Who may.
        viewers: Viewers,
    },
    /// A new host gives up an entry that it has no node for.
    Dropped {
        /// The vehicle's number.
        id: VehicleId,
    },
    /// A client's own round trip and loss, or the host's word on any client's.
    Line {
        /// That client.
        peer: PeerId,
        /// None once it has left.
        line: Option<LineQuality>,
    },
    /// The host lacks a part of the path of a vehicle that this client simulates.
    Ask {
        /// The vehicle's number.
        id: VehicleId,
        /// When that part begins and ends, in world time.
        times: [f64; 2],
    },
    /// The client's answer.
    Account {
        /// The vehicle's number.
        id: VehicleId,
        /// What it has of that part.
        excerpt: Excerpt,
    },
    /// The host of a mesh is about to repeat the rulings that it knows of.
    Repeats {
        /// The world time at which it has joined the game.
        since: f64,
    },
    /// A step in the exchange of secrets. It is the only message that never ends in one.
    Secret {
        /// What the receiver must end its packets and messages with.
        asked: Option<Secret>,
        /// What the sender was asked for in the message that this answers.
        shown: Option<Secret>,
    },
}

impl Message {
    /// The version byte, then the message in postcard's format.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION])
            .expect("writing plain data to a vector cannot fail")
    }

    /// Whether `bytes` are an encoded hello, whose receiver may have no network node yet.
    pub fn is_hello(bytes: &[u8]) -> bool {
        bytes.starts_with(&[VERSION, 0])
    }

    /// Whether `bytes` are another version's hello or welcome, which are the first two kinds in all.
    pub fn is_foreign(bytes: &[u8]) -> bool {
        matches!(bytes, [version, 0 | 1, ..] if *version != VERSION)
    }

    /// Whether `bytes` are an encoded [`Message::Secret`].
    pub fn is_secret(bytes: &[u8]) -> bool {
        bytes.starts_with(&[VERSION, 35])
    }

    /// The vehicles whose whereabouts it gives away.
    pub fn locates(&self) -> [Option<VehicleId>; 2] {
        match *self {
            Self::Place { id, .. } | Self::Crossed { id, .. } | Self::Impulse { id, .. } => {
                [Some(id), None]
            }
            Self::Crashed { first, second, .. } => [Some(first), Some(second)],
            _ => [None; 2],
        }
    }

    /// Reads a message and checks the range of every value in it.
    pub fn decode(bytes: &[u8]) -> Result<Self, DropReason> {
        let body = match bytes {
            _ if bytes.len() > MAX_MESSAGE_BYTES => return Err(DropReason::Oversized),
            [VERSION, body @ ..] => body,
            _ if Self::is_foreign(bytes) => return Err(DropReason::WrongVersion),
            _ => return Err(DropReason::Malformed),
        };
        match postcard::take_from_bytes::<Self>(body) {
            Ok((message, [])) if message.is_sane() => Ok(message),
            Ok((_, [])) => Err(DropReason::OutOfRange),
            _ => Err(DropReason::Malformed),
        }
    }

    fn is_sane(&self) -> bool {
        let is_time = |time: &f64| time.abs() < MAX_TIME;
        let is_vehicle =
            |id: &u16, epoch: &u8| usize::from(*id) < MAX_VEHICLES && *epoch < EPOCH_PERIOD;
        match self {
            Self::Hello { sent, allegiance } => is_time(sent) && allegiance.host > 0,
            Self::Welcome { greeting: Greeting { hello_sent, host_time, skipped, .. }, .. } => {
                [hello_sent, host_time, skipped].into_iter().all(is_time)
            }
            Self::Goodbye
            | Self::Secret { .. }
            | Self::Close { .. }
            | Self::Dropped { .. }
            | Self::Seat { .. }
            | Self::Refused { .. }
            | Self::Value { .. }
            | Self::Segment { .. }
            | Self::Receipt { .. }
            | Self::Complete
            | Self::Routing { .. }
            | Self::Released { .. }
            | Self::Player { .. }
            | Self::Rebuffed { .. }
            | Self::Sight { .. }
            | Self::Direct { .. } => true,
            Self::Line { line, .. } => line.is_none_or(|line| line.loss <= 1000),
            Self::Ask { times, .. } => times.iter().all(is_time),
            Self::Account { excerpt, .. } => excerpt.is_sane(),
            Self::Repeats { since } => is_time(since),
            Self::Claim { id, epoch, time, .. } => is_vehicle(id, epoch) && is_time(time),
            Self::Crashed { first, second, crash: Crash { time, position, closing_speed } } => {
                first != second
                    && is_time(time)
                    && position.length() < 2.0 * Motion::MAX_DISTANCE
                    && closing_speed.is_finite()
            }
            Self::Crossed { crossing, .. } => is_time(&crossing.time),
            Self::Impulse { impulse, .. } => impulse.is_sane(),
            Self::Viewpoint { position, .. } => {
                position.is_none_or(|it| it.length() < Motion::MAX_DISTANCE)
            }
            Self::Terms { terms, .. } => terms.expected_top_speed >= 0.0,
            Self::Settings(settings) => settings.is_sane(),
            Self::Viewers { viewers, .. } => viewers.peers.len() <= Viewers::MAX_PEERS,
            Self::Limit { speed, .. } => speed.is_none_or(|speed| speed > 0.0),
            Self::Timers { returns_at, kept, .. } => {
                returns_at.iter().chain(kept.as_ref().map(|it| &it.1)).all(|time| !time.is_nan())
            }
            Self::Ticks { origin, step, time_scale } => {
                is_time(origin) && STEPS.contains(step) && time_scale.is_finite()
            }
            Self::Notice { name, .. } => name.len() <= MAX_KEY_BYTES,
            Self::Entry { id, key, authority, driver, epoch } => {
                is_vehicle(id, epoch)
                    && key.len() <= MAX_KEY_BYTES
                    && *authority > 0
                    && *driver >= 0
            }
            Self::Place { id, epoch, time, motion, .. } => {
                is_vehicle(id, epoch) && is_time(time) && motion.is_sane()
            }
        }
    }
}
