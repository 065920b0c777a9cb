//! The cap on all that this peer sends, to all others together.

use super::allowance::Allowance;
use crate::model::LocalTime;
use crate::wire::MAX_PACKET_BYTES;

/// What Godot, ENet, UDP and IPv4 add to each packet or message, in bytes.
pub(super) const FRAMING_BYTES: f64 = 42.0;
/// The cap can be saved up for this many seconds.
const BURST_TIME: f64 = 0.05;
/// The share of it that the streams of messages may take, so that a download leaves room for snapshots.
const STREAM_SHARE: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Uplink {
    /// In bytes a second.
    cap: Option<f64>,
    all: Allowance,
    streams: Allowance,
}

impl Uplink {
    pub fn set_cap(&mut self, cap: Option<f64>) {
        if std::mem::replace(&mut self.cap, cap).is_none() {
            (self.all, self.streams) = Default::default();
        }
    }

    /// The bytes that may be sent now, framing included.
    pub fn left(&mut self, now: LocalTime) -> f64 {
        self.cap.map_or(f64::INFINITY, |cap| self.all.left(cap, burst(cap), now))
    }

    /// Counts a packet or a message that has left.
    pub fn spend(&mut self, bytes: usize) {
        self.all.spend(bytes as f64 + FRAMING_BYTES);
    }

    /// Whether a segment of a stream may go now, which this then counts against the streams' share.
    pub fn admit_segment(&mut self, bytes: usize, now: LocalTime) -> bool {
        let Some(rate) = self.cap.map(|cap| cap * STREAM_SHARE) else { return true };
        let has_room = self.streams.left(rate, burst(rate), now) > 0.0;
        if has_room {
            self.streams.spend(bytes as f64 + FRAMING_BYTES);
        }
        has_room
    }
}

fn burst(rate: f64) -> f64 {
    (rate * BURST_TIME).max(MAX_PACKET_BYTES as f64)
}
