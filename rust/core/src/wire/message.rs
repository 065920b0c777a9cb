//! The reliable messages: the handshake and the ledger.

use serde::{Deserialize, Serialize};

use super::{EPOCH_PERIOD, MAX_VEHICLES, VERSION};
use crate::model::{DropReason, Motion, PeerId, Refusal, VehicleId};

/// The longest name of a vehicle, in bytes of UTF-8.
pub const MAX_KEY_BYTES: usize = 1000;
/// The largest value of a reliable property.
pub const MAX_RELIABLE_BYTES: usize = 1 << 16;
/// The most reliable properties of one vehicle.
pub const MAX_RELIABLE_VALUES: usize = 16;
/// The latest time on any clock, in seconds: thirty years.
const MAX_TIME: f64 = 1e9;
/// The lengths that a tick may have, in seconds.
const STEPS: std::ops::Range<f64> = 1e-6..100.0;

/// New kinds go at the end, since a kind's place in this list is its number on the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// A client is ready.
    Hello {
        /// Its local time.
        sent: f64,
    },
    /// The host's answer, which the whole ledger follows.
    Welcome {
        /// The hello's time.
        hello_sent: f64,
        /// The host's time.
        host_time: f64,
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
    /// The vehicle is gone.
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
        /// Which of its reliable properties.
        index: u8,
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
    },
}

impl Message {
    /// The version byte, then the message in postcard's format.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION])
            .expect("writing plain data to a vector cannot fail")
    }

    /// Reads a message and checks the range of every value in it.
    pub fn decode(bytes: &[u8]) -> Result<Self, DropReason> {
        let body = match bytes {
            _ if bytes.len() > MAX_RELIABLE_BYTES + 16 => return Err(DropReason::Oversized),
            [VERSION, body @ ..] => body,
            // In every version, a hello and a welcome are the first two kinds.
            [_, 0 | 1, ..] => return Err(DropReason::WrongVersion),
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
            Self::Hello { sent } => is_time(sent),
            Self::Welcome { hello_sent, host_time } => is_time(hello_sent) && is_time(host_time),
            Self::Goodbye
            | Self::Close { .. }
            | Self::Seat { .. }
            | Self::Refused { .. }
            | Self::Direct { .. } => true,
            Self::Ticks { origin, step } => is_time(origin) && STEPS.contains(step),
            Self::Notice { name, .. } => name.len() <= MAX_KEY_BYTES,
            Self::Value { index, .. } => usize::from(*index) < MAX_RELIABLE_VALUES,
            Self::Entry { id, key, authority, driver, epoch } => {
                is_vehicle(id, epoch)
                    && key.len() <= MAX_KEY_BYTES
                    && *authority > 0
                    && *driver >= 0
            }
            Self::Place { id, epoch, time, motion } => {
                is_vehicle(id, epoch) && is_time(time) && motion.is_sane()
            }
        }
    }
}
