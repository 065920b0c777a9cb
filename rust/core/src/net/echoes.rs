//! The host's share in a client's round trips: telling it when its quickest packets have come.

use crate::model::LocalTime;
use crate::wire::{Echo, Header};

#[derive(Clone, Copy, Debug)]
struct Arrival {
    sequence: u16,
    time: LocalTime,
    /// That time less the packet's own. Only differences between packets mean anything.
    delay: f64,
}

/// On the host, for one client.
#[derive(Debug, Default)]
pub(super) struct Echoes {
    /// The quickest packet of this frame, and of the frames since the last echo.
    fresh: Option<Arrival>,
    quickest: Option<Arrival>,
    last_sent: Option<LocalTime>,
}

impl Echoes {
    pub fn note(&mut self, header: &Header, now: LocalTime) {
        let delay = now.0 - header.time.0;
        keep_quicker(&mut self.fresh, Arrival { sequence: header.sequence, time: now, delay });
    }

    /// The frame has ended, `overrun` seconds later than usual.
    pub fn end_frame(&mut self, overrun: f64) {
        if let Some(Arrival { sequence, time, delay }) = self.fresh.take() {
            let arrival = Arrival { sequence, time: time + overrun, delay: delay + overrun };
            keep_quicker(&mut self.quickest, arrival);
        }
    }

    /// The echo for a packet that leaves `now`, unless there has been one within `interval` seconds.
    pub fn poll(&mut self, now: LocalTime, interval: f64, breaks: u8) -> Option<Echo> {
        if self.last_sent.is_some_and(|last| now - last < interval) {
            return None;
        }
        let Arrival { sequence, time, .. } = self.quickest.take()?;
        self.last_sent = Some(now);
        Some(Echo { sequence, held: now - time, breaks })
    }
}

fn keep_quicker(kept: &mut Option<Arrival>, arrival: Arrival) {
    if kept.is_none_or(|kept| arrival.delay <= kept.delay) {
        *kept = Some(arrival);
    }
}
